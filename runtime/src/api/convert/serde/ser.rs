//! Serde values to objects.

use serde::ser::{self, Serialize};

use super::{Fault, text};
use crate::api::IntoPython;
use crate::api::convert::decimal;
use crate::api::convert::map::check_distinct;
use crate::api::convert::sequence::with_capacity;
use crate::api::name_cache::with_name;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

type Written<T> = Result<T, Fault>;

/// With `arbitrary_precision`, serde_json writes a number as a struct of this name, whose one field
/// has this name too and holds the digits.
const JSON_NUMBER: &str = "$serde_json::private::Number";

pub(super) fn to_object<'py>(
    py: Python<'py>,
    value: &(impl Serialize + ?Sized),
) -> Result<Object<'py>> {
    value.serialize(Writer(py)).map_err(|Fault(error)| error)
}

struct Writer<'py>(Python<'py>);

/// `{variant: contents}` for an enum, and otherwise the contents.
fn tagged<'py>(variant: Option<&str>, contents: Object<'py>) -> Written<Object<'py>> {
    Ok(match variant {
        Some(variant) => contents.py().dict([(variant, &contents)])?,
        None => contents,
    })
}

/// An `int` or a `float`, as without that feature, or a `Decimal` if a `float` would lose digits.
fn json_number<'py>(digits: &Object<'py>) -> Result<Object<'py>> {
    let (py, spelling) = (digits.py(), digits.as_str()?);
    if !spelling.contains(['.', 'e', 'E']) {
        return CApi::PyNumber_Long(py, digits);
    }
    let number = decimal::parse(py, spelling)?;
    match spelling.parse() {
        Ok(float) if text::prints_as(float, &number)? => float.into_python(py),
        _ => Ok(number),
    }
}

macro_rules! scalars {
    ($($method:ident: $ty:ty),*) => {$(
        fn $method(self, value: $ty) -> Written<Object<'py>> {
            Ok(value.into_python(self.0)?)
        }
    )*};
}

impl<'py> Writer<'py> {
    fn items(self, variant: Option<&'static str>, length: usize) -> Written<Items<'py>> {
        Ok(Items {
            py: self.0,
            variant,
            items: with_capacity(length)?,
        })
    }

    #[inline]
    fn pairs(self, variant: Option<&'static str>) -> Written<Pairs<'py>> {
        Ok(Pairs {
            variant,
            dict: self.0.empty_dict()?,
            key: None,
            count: 0,
            is_json_number: false,
        })
    }
}

impl<'py> ser::Serializer for Writer<'py> {
    type Ok = Object<'py>;
    type Error = Fault;
    type SerializeSeq = Items<'py>;
    type SerializeTuple = Items<'py>;
    type SerializeTupleStruct = Items<'py>;
    type SerializeTupleVariant = Items<'py>;
    type SerializeMap = Pairs<'py>;
    type SerializeStruct = Pairs<'py>;
    type SerializeStructVariant = Pairs<'py>;

    scalars! {
        serialize_bool: bool, serialize_char: char, serialize_str: &str, serialize_bytes: &[u8],
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128,
        serialize_f32: f32, serialize_f64: f64
    }

    fn serialize_none(self) -> Written<Object<'py>> {
        Ok(self.0.none()?)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written<Object<'py>> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Written<Object<'py>> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Written<Object<'py>> {
        self.serialize_none()
    }

    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
    ) -> Written<Object<'py>> {
        Ok(with_name(self.0, variant, |name| Ok(name.clone()))?)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Written<Object<'py>> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written<Object<'py>> {
        tagged(Some(variant), value.serialize(self)?)
    }

    fn serialize_seq(self, length: Option<usize>) -> Written<Items<'py>> {
        self.items(None, length.unwrap_or(0))
    }

    fn serialize_tuple(self, length: usize) -> Written<Items<'py>> {
        self.items(None, length)
    }

    fn serialize_tuple_struct(self, _: &'static str, length: usize) -> Written<Items<'py>> {
        self.items(None, length)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Written<Items<'py>> {
        self.items(Some(variant), length)
    }

    fn serialize_map(self, _: Option<usize>) -> Written<Pairs<'py>> {
        self.pairs(None)
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Written<Pairs<'py>> {
        let is_json_number = name == JSON_NUMBER;
        if name.starts_with('$') && name.contains("private") && !is_json_number {
            return Err(Fault(Error::type_error(format!(
                "expected plain data, got `{name}`, which only its own format understands; parse it, or make it text"
            ))));
        }
        Ok(Pairs {
            is_json_number,
            ..self.pairs(None)?
        })
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Written<Pairs<'py>> {
        self.pairs(Some(variant))
    }
}

struct Items<'py> {
    py: Python<'py>,
    variant: Option<&'static str>,
    items: Vec<Object<'py>>,
}

macro_rules! items {
    ($($kind:ident $method:ident $container:ident),*) => {$(
        impl<'py> ser::$kind for Items<'py> {
            type Ok = Object<'py>;
            type Error = Fault;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Written<()> {
                let index = self.items.len();
                self.items.push(to_object(self.py, value).map_err(|error| error.at_index(index))?);
                Ok(())
            }

            fn end(self) -> Written<Object<'py>> {
                tagged(self.variant, self.py.$container(self.items)?)
            }
        }
    )*};
}

items! {
    SerializeSeq serialize_element list, SerializeTuple serialize_element tuple,
    SerializeTupleStruct serialize_field tuple, SerializeTupleVariant serialize_field tuple
}

struct Pairs<'py> {
    variant: Option<&'static str>,
    dict: Object<'py>,
    /// The key whose value comes next.
    key: Option<Object<'py>>,
    /// How many pairs have been written.
    count: usize,
    is_json_number: bool,
}

impl<'py> Pairs<'py> {
    fn insert(&mut self, key: &Object<'py>, value: &(impl Serialize + ?Sized)) -> Result<()> {
        let py = self.dict.py();
        let value = to_object(py, value).map_err(|error| error.at(format_args!("[{key:?}]")))?;
        self.count += 1;
        CApi::PyDict_SetItem(py, &self.dict, key, &value)
    }
}

impl<'py> ser::SerializeMap for Pairs<'py> {
    type Ok = Object<'py>;
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written<()> {
        self.key = Some(to_object(self.dict.py(), key)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written<()> {
        let key = self
            .key
            .take()
            .ok_or_else(|| Error::value_error("a value was given before its key"))?;
        Ok(self.insert(&key, value)?)
    }

    fn end(self) -> Written<Object<'py>> {
        if self.is_json_number {
            return Ok(json_number(&self.dict.get_item(JSON_NUMBER)?)?);
        }
        check_distinct(self.dict.len()?, self.count)?;
        tagged(self.variant, self.dict)
    }
}

macro_rules! fields {
    ($($kind:ident),*) => {$(
        impl<'py> ser::$kind for Pairs<'py> {
            type Ok = Object<'py>;
            type Error = Fault;

            // Inlined, so that the compiler finds the name's place in the cache.
            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Written<()> {
                Ok(with_name(self.dict.py(), name, |key| self.insert(key, value))?)
            }

            fn end(self) -> Written<Object<'py>> {
                ser::SerializeMap::end(self)
            }
        }
    )*};
}

fields!(SerializeStruct, SerializeStructVariant);
