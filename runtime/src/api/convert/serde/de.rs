//! Objects to serde values.

use std::fmt::Arguments;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::{Fault, record};
use crate::api::convert::map::{is_mapping, is_set, pairs};
use crate::api::convert::numpy;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::Object;

const MAX_DEPTH: usize = 128;

type Read<T> = Result<T, Fault>;

#[derive(Clone, Copy)]
pub(super) struct Reader<'a, 'py> {
    object: &'a Object<'py>,
    depth: usize,
}

impl<'a, 'py> Reader<'a, 'py> {
    pub fn new(object: &'a Object<'py>) -> Self {
        Self { object, depth: 0 }
    }

    /// The depth of what this object contains.
    fn deeper(self) -> Result<usize> {
        if self.depth == MAX_DEPTH {
            return Err(Error::value_error(format!(
                "the value is nested deeper than {MAX_DEPTH}, or contains itself,"
            )));
        }
        Ok(self.depth + 1)
    }

    fn pairs(self) -> Result<Pairs<'py>> {
        self.reading(pairs(self.object)?, false)
    }

    fn fields(self) -> Result<Option<Pairs<'py>>> {
        let fields = record::fields(self.object)?;
        fields.map(|fields| self.reading(fields, true)).transpose()
    }

    fn reading(
        self,
        pairs: Vec<(Object<'py>, Object<'py>)>,
        are_attributes: bool,
    ) -> Result<Pairs<'py>> {
        Ok(Pairs {
            pairs: pairs.into_iter(),
            are_attributes,
            current: None,
            depth: self.deeper()?,
        })
    }

    /// Reads an object of no built-in type for a visitor that takes whatever comes.
    fn foreign<'de, V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let object = self.object;
        let expected = || (&visitor as &dyn de::Expected).to_string();
        let scalar = numpy::scalar(object)?;
        if !scalar.is(object) {
            let (object, depth) = (&scalar, self.deeper()?);
            Reader { object, depth }.deserialize_any(visitor)
        } else if is_set(object)? || CApi::PySequence_Check(object.py(), object)? {
            self.deserialize_seq(visitor)
        } else if numpy::scalar_kind(object)? == Some('b') {
            self.deserialize_bool(visitor)
        } else if object.hasattr("__index__")? {
            self.integer(visitor)
        } else if let Some(text) = record::text(object)? {
            visitor.visit_string(text)
        } else if let Some(variant) = record::variant(object, &[])? {
            visitor.visit_string(variant)
        } else if let Some(fields) = self.fields()? {
            visitor.visit_map(fields)
        } else if !object.hasattr("__float__")? {
            Err(Error::expected(&expected(), object).into())
        } else if let Some(digits) = decimal_digits(object, expected)? {
            visitor.visit_str(&digits)
        } else {
            let value: f64 = object.extract()?;
            if value.is_nan() || object.eq(value)? {
                return visitor.visit_f64(value);
            }
            Err(would_round(object, &expected()).into())
        }
    }

    fn integer<'de, V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let object = self.object;
        if let Ok(value) = object.extract() {
            visitor.visit_i64(value)
        } else if let Ok(value) = object.extract() {
            visitor.visit_u64(value)
        } else if let Ok(value) = object.extract() {
            visitor.visit_u128(value)
        } else {
            visitor.visit_i128(object.extract()?)
        }
    }
}

/// The text of a `Decimal`, if the visitor is that of a decimal type.
///
/// Serde has no decimals. Types such as `rust_decimal`'s ask for anything and parse text, and only
/// what they say they expect tells them from a type that would keep the text as a string.
fn decimal_digits(object: &Object<'_>, expected: impl Fn() -> String) -> Result<Option<String>> {
    /// `rust_decimal` rounds a longer number in silence.
    const MAX_DIGITS: usize = 28;
    if !numpy::is_instance_of(object, "decimal", "Decimal")?
        || !expected().to_lowercase().contains("decimal")
    {
        return Ok(None);
    }
    let text: String = CApi::PyObject_Str(object.py(), object)?.extract()?;
    let digits = text
        .trim_start_matches(['-', '0'])
        .matches(|c: char| c.is_ascii_digit());
    if digits.count() > MAX_DIGITS {
        return Err(would_round(object, &expected()));
    }
    Ok(Some(text))
}

fn would_round(object: &Object<'_>, expected: &str) -> Error {
    Error::value_error(format!(
        "expected {expected}, got {object:?}, which would be rounded; round it first, or pass its str()"
    ))
}

fn read<'de, T: DeserializeSeed<'de>>(
    seed: T,
    object: &Object<'_>,
    depth: usize,
    step: Arguments<'_>,
) -> Read<T::Value> {
    seed.deserialize(Reader { object, depth })
        .map_err(|Fault(error)| Fault(error.at(step)))
}

macro_rules! scalars {
    ($($method:ident $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            visitor.$visit(self.object.extract()?)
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
        deserialize_bool visit_bool, deserialize_char visit_char, deserialize_byte_buf visit_byte_buf,
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32, deserialize_i64 visit_i64,
        deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32, deserialize_u64 visit_u64,
        deserialize_i128 visit_i128, deserialize_u128 visit_u128, deserialize_f32 visit_f32, deserialize_f64 visit_f64
    }

    same_as! {
        deserialize_string() deserialize_str,
        deserialize_bytes() deserialize_byte_buf, deserialize_unit_struct(&'static str) deserialize_unit,
        deserialize_tuple(usize) deserialize_seq, deserialize_tuple_struct(&'static str, usize) deserialize_seq,
        deserialize_struct(&'static str, &'static [&'static str]) deserialize_map
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let (object, symbols) = (self.object, CApi::symbols());
        match () {
            () if object.is_none() => visitor.visit_unit(),
            () if object.is_a(symbols.PyBool_Type()) => self.deserialize_bool(visitor),
            () if object.is_a(symbols.PyLong_Type()) => self.integer(visitor),
            () if object.is_a(symbols.PyFloat_Type()) => self.deserialize_f64(visitor),
            () if object.is_a(symbols.PyUnicode_Type()) => self.deserialize_str(visitor),
            () if object.is_a(symbols.PyBytes_Type())
                || object.is_a(symbols.PyByteArray_Type()) =>
            {
                self.deserialize_bytes(visitor)
            }
            () if is_mapping(object)? => self.deserialize_map(visitor),
            () => self.foreign(visitor),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let object = self.object;
        if let Ok(text) = object.as_str() {
            return visitor.visit_str(text);
        }
        let expected = || (&visitor as &dyn de::Expected).to_string();
        let text = if let Some(text) = record::text(object)? {
            text
        } else if let Some(digits) = decimal_digits(object, expected)? {
            digits
        } else if numpy::is_instance_of(object, "decimal", "Decimal")? {
            CApi::PyObject_Str(object.py(), object)?.extract()?
        } else {
            object.extract()?
        };
        visitor.visit_string(text)
    }

    /// A field's name, or the tag of an enum that has it among its fields.
    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if !self.object.is_a(CApi::symbols().PyUnicode_Type())
            && let Some(variant) = record::variant(self.object, &[])?
        {
            return visitor.visit_string(variant);
        }
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.object.is_none() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.object.extract::<()>()?;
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
        let items: Vec<Object<'_>> = if is_set(object)? {
            CApi::PySequence_List(object.py(), object)?.extract()?
        } else {
            object.extract()?
        };
        let mut reader = Items {
            items: &items,
            taken: 0,
            depth: self.deeper()?,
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

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if is_mapping(self.object)? {
            return visitor.visit_map(self.pairs()?);
        }
        let fields = self.fields()?;
        visitor.visit_map(fields.ok_or_else(|| {
            Error::expected("a mapping, or a record such as a dataclass", self.object)
        })?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        if !self.object.is_exactly(CApi::symbols().PyUnicode_Type())
            && let Some(variant) = record::variant(self.object, variants)?
        {
            return visitor.visit_enum(variant.into_deserializer());
        }
        if self.object.is_a(CApi::symbols().PyUnicode_Type()) {
            return visitor.visit_enum(self.object.as_str()?.into_deserializer());
        }
        if !is_mapping(self.object)? || self.object.len()? != 1 {
            return Err(Error::expected(
                &format!("a variant of {name}: its name, a member of an Enum, or a dict with that one key"),
                self.object,
            )
            .into());
        }
        visitor.visit_enum(MapAccessDeserializer::new(self.pairs()?))
    }
}

struct Items<'a, 'py> {
    items: &'a [Object<'py>],
    taken: usize,
    depth: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        let index = self.taken;
        let Some(item) = self.items.get(index) else {
            return Ok(None);
        };
        self.taken += 1;
        read(seed, item, self.depth, format_args!("[{index}]")).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.taken)
    }
}

struct Pairs<'py> {
    pairs: std::vec::IntoIter<(Object<'py>, Object<'py>)>,
    /// Whether a place is written `.key`, and not `['key']`.
    are_attributes: bool,
    current: Option<(Object<'py>, Object<'py>)>,
    depth: usize,
}

impl<'de> de::MapAccess<'de> for Pairs<'_> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Read<Option<K::Value>> {
        self.current = self.pairs.next();
        let Some((key, _)) = &self.current else {
            return Ok(None);
        };
        read(seed, key, self.depth, format_args!("[key {key:?}]")).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Read<V::Value> {
        let (key, value) = self
            .current
            .as_ref()
            .ok_or_else(|| Error::value_error("a value was asked for before its key"))?;
        match self.are_attributes {
            true => read(seed, value, self.depth, format_args!(".{key}")),
            false => read(seed, value, self.depth, format_args!("[{key:?}]")),
        }
    }
}
