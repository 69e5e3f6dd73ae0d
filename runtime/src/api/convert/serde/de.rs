//! Objects to serde values.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::{Debug, Write};
use std::time::{Duration, SystemTime};

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::access::{Items, Pairs};
use super::ser::to_object;
use super::target::Target;
use super::{Fault, record, text};
use crate::api::IntoPython;
use crate::api::convert::map::{is_mapping, is_set, items};
use crate::api::convert::time::seconds_and_nanoseconds;
use crate::api::convert::{decimal, numpy};
use crate::api::packages::is_builtin;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::Object;

const MAX_DEPTH: usize = 128;

pub(super) type Read<T> = Result<T, Fault>;

#[derive(Clone, Copy)]
pub(super) struct Reader<'a, 'py> {
    object: &'a Object<'py>,
    depth: usize,
    /// Inside a key: a record of what serde is given, by which keys are compared.
    notes: Option<&'a RefCell<String>>,
}

impl<'a, 'py> Reader<'a, 'py> {
    pub fn new(object: &'a Object<'py>) -> Self {
        Self {
            object,
            depth: 0,
            notes: None,
        }
    }

    /// A reader of `object`, which this one's object contains or stands for.
    #[inline]
    pub fn inner(self, object: &'a Object<'py>) -> Result<Self> {
        #[cold]
        fn too_deep() -> Error {
            Error::value_error(format!(
                "the value is nested deeper than {MAX_DEPTH}, or contains itself,"
            ))
        }
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        Ok(Self {
            object,
            depth: self.depth + 1,
            notes: self.notes,
        })
    }

    pub fn noting_in(self, notes: &'a RefCell<String>) -> Self {
        let notes = Some(notes);
        Self { notes, ..self }
    }

    #[inline]
    pub fn note(self, given: &(impl Debug + ?Sized)) {
        if let Some(notes) = self.notes {
            _ = write!(notes.borrow_mut(), "{given:?},");
        }
    }

    /// Where the reading of every value starts.
    #[inline(always)]
    pub fn read<'de, T: DeserializeSeed<'de>>(self, seed: T) -> Read<T::Value> {
        // Keys, and many values, are text.
        match self.object.is_exactly(CApi::symbols().PyUnicode_Type()) || is_builtin(self.object) {
            true => seed.deserialize(self),
            false => self.read_other(seed),
        }
    }

    #[inline(never)]
    fn read_other<'de, T: DeserializeSeed<'de>>(self, seed: T) -> Read<T::Value> {
        let object = self.object;
        if let Some(root) = record::root(object)? {
            self.inner(&root)?.read(seed)
        } else if Target::of::<T::Value>() == Target::TIME_DELTA {
            // Its visitor is that of a plain pair, so only the seed tells.
            let pair = seconds_and_nanoseconds(object)?.into_python(object.py())?;
            seed.deserialize(self.inner(&pair)?)
        } else {
            seed.deserialize(self)
        }
    }

    /// The pairs of a mapping, or the fields of a record.
    fn pairs(self, are_keys_compared: bool) -> Result<Option<Pairs<'a, 'py>>> {
        let are_attributes = !is_mapping(self.object)?;
        let pairs = match are_attributes {
            true => record::fields(self.object)?,
            false => Some(items(self.object)?),
        };
        Ok(pairs.map(|pairs| Pairs {
            parent: self,
            pairs: pairs.into_iter(),
            are_attributes,
            current: None,
            keys: are_keys_compared.then(HashMap::new),
        }))
    }

    fn map<'de, V: Visitor<'de>>(self, visitor: V, are_keys_compared: bool) -> Read<V::Value> {
        let refusal = || Error::expected("a mapping, or a record such as a dataclass", self.object);
        visitor.visit_map(self.pairs(are_keys_compared)?.ok_or_else(refusal)?)
    }

    fn sequence<'de, V: Visitor<'de>>(self, visitor: V, items: &Object<'py>) -> Read<V::Value> {
        let target = Target::of::<V::Value>();
        let is_for_set = target.is_set() || target == Target::BUFFER && is_set(self.object)?;
        let items: Vec<Object<'_>> = items.extract()?;
        self.note(&items.len());
        let mut reader = Items {
            parent: self,
            items: &items,
            taken: 0,
            members: is_for_set.then(HashMap::new),
        };
        let value = visitor.visit_seq(&mut reader)?;
        if reader.taken < items.len() {
            return Err(Error::value_error(format!(
                "expected a sequence of {} items, got {}",
                reader.taken,
                items.len()
            ))
            .into());
        }
        Ok(value)
    }

    /// Not from a set, which has no order to fill the places in.
    fn tuple<'de, V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.sequence(visitor, self.object)
    }

    #[inline(always)]
    fn text<'de, V: Visitor<'de>>(self, visitor: V, text: &str) -> Read<V::Value> {
        if self.notes.is_some() {
            self.note(&Target::of::<V::Value>().normalise(text));
        }
        visitor.visit_str(text)
    }

    fn float<'de, V: Visitor<'de>>(self, visitor: V, value: f64) -> Read<V::Value> {
        if !value.is_finite() && Target::of::<V::Value>() == Target::JSON {
            return Err(Error::value_error(format!(
                "expected a finite number, since JSON has no other, got {value}; replace it with None"
            ))
            .into());
        }
        self.note(&value);
        visitor.visit_f64(value)
    }

    fn integer<'de, V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let object = self.object;
        if let Ok(value) = object.extract() {
            self.note(&value);
            visitor.visit_i64(value)
        } else if object.extract::<u64>().is_ok() {
            self.deserialize_u64(visitor)
        } else if object.extract::<u128>().is_ok() {
            self.deserialize_u128(visitor)
        } else {
            self.deserialize_i128(visitor)
        }
    }

    /// Reads an object of no built-in type for a visitor that takes whatever comes.
    fn foreign<'de, V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let (object, is_buffered) = (self.object, Target::of::<V::Value>() == Target::BUFFER);
        let expected = &visitor as &dyn de::Expected;
        let scalar = numpy::scalar(object)?;
        if !scalar.is(object) {
            self.inner(&scalar)?.deserialize_any(visitor)
        } else if is_buffered && let Some(fields) = self.pairs(false)? {
            // From a buffered sequence, a struct would take a named tuple's fields by position.
            visitor.visit_map(fields)
        } else if is_set(object)? || CApi::PySequence_Check(object.py(), object)? {
            self.deserialize_seq(visitor)
        } else if numpy::scalar_kind(object)? == Some('b') {
            self.deserialize_bool(visitor)
        } else if object.hasattr("__index__")? {
            self.integer(visitor)
        } else if let Some(text) = text::of(object)? {
            self.text(visitor, &text)
        } else if let Some(variant) = record::variant(object, &[])? {
            self.text(visitor, &variant)
        } else if let Some(fields) = self.pairs(false)? {
            visitor.visit_map(fields)
        } else if !object.hasattr("__float__")? {
            Err(Error::expected(&expected.to_string(), object).into())
        } else {
            let value: f64 = object.extract()?;
            // A decimal type takes the digits that a buffered float prints.
            let may_be_decimal = is_buffered && object.is_of(decimal::class(object.py())?);
            if value.is_nan()
                || object.eq(value)? && (!may_be_decimal || text::prints_as(value, object)?)
            {
                return self.float(visitor, value);
            }
            Err(Error::value_error(format!(
                "expected {expected}, got {object:?}, which would be rounded; round it first, or pass its str()"
            ))
            .into())
        }
    }
}

macro_rules! scalars {
    ($($method:ident $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            let value = self.object.extract()?;
            self.note(&value);
            visitor.$visit(value)
        }
    )*};
}

macro_rules! same_as {
    ($($method:ident($($unused:ty),*) $target:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Read<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_, '_> {
    type Error = Fault;

    scalars! {
        deserialize_bool visit_bool, deserialize_char visit_char, deserialize_f32 visit_f32,
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32, deserialize_i64 visit_i64,
        deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32, deserialize_u64 visit_u64,
        deserialize_i128 visit_i128, deserialize_u128 visit_u128
    }

    same_as! {
        deserialize_string() deserialize_str,
        deserialize_bytes() deserialize_byte_buf, deserialize_unit_struct(&'static str) deserialize_unit,
        deserialize_tuple(usize) tuple, deserialize_tuple_struct(&'static str, usize) tuple
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let (object, symbols) = (self.object, CApi::symbols());
        if let Some(text) = text::for_decimal_type(Target::of::<V::Value>(), object)? {
            return self.text(visitor, &text);
        }
        match () {
            () if object.is_none() => self.deserialize_unit(visitor),
            () if object.is_a(symbols.PyBool_Type()) => self.deserialize_bool(visitor),
            () if object.is_a(symbols.PyLong_Type()) => self.integer(visitor),
            () if object.is_a(symbols.PyFloat_Type()) => self.deserialize_f64(visitor),
            () if object.is_a(symbols.PyUnicode_Type()) => self.text(visitor, object.as_str()?),
            () if object.is_a(symbols.PyBytes_Type())
                || object.is_a(symbols.PyByteArray_Type()) =>
            {
                self.deserialize_bytes(visitor)
            }
            () if is_mapping(object)? => self.deserialize_map(visitor),
            () => self.foreign(visitor),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        // With some of its features `rust_decimal` asks for a float, though it takes text.
        if !self.object.is_a(CApi::symbols().PyFloat_Type())
            && let Some(text) = text::for_decimal_type(Target::of::<V::Value>(), self.object)?
        {
            return self.text(visitor, &text);
        }
        self.float(visitor, self.object.extract()?)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let bytes: Vec<u8> = self.object.extract()?;
        // Serde's `String` takes bytes too, so they are compared with text.
        match str::from_utf8(&bytes) {
            Ok(text) => self.note(text),
            Err(_) => self.note(&bytes),
        }
        visitor.visit_byte_buf(bytes)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let (object, target) = (self.object, Target::of::<V::Value>());
        let text = if target == Target::PATH {
            text::path(object)?
        } else if let Some(text) = text::for_decimal_type(target, object)? {
            text
        } else if object.is_a(CApi::symbols().PyUnicode_Type()) {
            return self.text(visitor, object.as_str()?);
        } else if let Some(text) = text::of(object)? {
            text
        } else if let Some(text) = text::of_decimal(object)? {
            text
        } else {
            record::text_value(object)?.map_or_else(|| object.extract(), Ok)?
        };
        self.text(visitor, &text)
    }

    /// A field's name, or the tag of an enum that has it among its fields.
    #[inline]
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.object.is_a(CApi::symbols().PyUnicode_Type()) {
            self.text(visitor, self.object.as_str()?)
        } else if let Some(variant) = record::variant(self.object, &[])? {
            self.text(visitor, &variant)
        } else {
            self.deserialize_str(visitor)
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.object.is_none() {
            self.note(&());
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.note(&self.object.extract::<()>()?);
        visitor.visit_unit()
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let object = self.object;
        match is_set(object)? {
            true => self.sequence(visitor, &CApi::PySequence_List(object.py(), object)?),
            false => self.sequence(visitor, object),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.map(visitor, true)
    }

    /// The standard library's times are converted directly, and then written as serde writes them.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let (py, object) = (self.object.py(), self.object);
        let written = match (name, fields) {
            ("Duration", ["secs", "nanos"]) if CApi::PyDelta_Check(py, object)? => {
                to_object(py, &object.extract::<Duration>()?)?
            }
            ("SystemTime", ["secs_since_epoch", _]) if CApi::PyDateTime_Check(py, object)? => {
                to_object(py, &object.extract::<SystemTime>()?)?
            }
            _ => return self.map(visitor, false),
        };
        self.inner(&written)?.map(visitor, false)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let (object, symbols) = (self.object, CApi::symbols());
        if name == "OsString" && variants == ["Unix", "Windows"] && !is_mapping(object)? {
            let written = to_object(object.py(), &object.extract::<OsString>()?)?;
            return self
                .inner(&written)?
                .deserialize_enum(name, variants, visitor);
        }
        let member = match object.is_exactly(symbols.PyUnicode_Type()) {
            true => None,
            false => record::variant(object, variants)?,
        };
        if member.is_some() || object.is_a(symbols.PyUnicode_Type()) {
            let variant = member.as_deref().map_or_else(|| object.as_str(), Ok)?;
            self.note(variant);
            return visitor.visit_enum(variant.into_deserializer());
        }
        match self.pairs(false)? {
            Some(pairs) if !pairs.are_attributes && pairs.pairs.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(pairs))
            }
            _ => Err(Error::expected(
                &format!("a variant of {name}: its name, a member of an Enum, or a dict with that one key"),
                object,
            )
            .into()),
        }
    }
}
