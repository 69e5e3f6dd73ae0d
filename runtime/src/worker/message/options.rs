//! Refuses `Some(None)` and `Some(())`. MessagePack has one `nil`, so they would arrive as `None`.

use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};

pub fn check(value: &impl Serialize) -> Result<(), String> {
    let outcome = value.serialize(IsNil);
    outcome.map(drop).map_err(|error| error.to_string())
}

/// Visits a whole value, and says whether it is written as `nil`.
struct IsNil;

type Outcome<T = bool> = Result<T, Error>;

macro_rules! methods {
    ($result:ty = $value:expr; $($name:ident($($parameter:ty),*))*) => {$(
        #[inline]
        fn $name(self, $(_: $parameter),*) -> Outcome<$result> {
            Ok($value)
        }
    )*};
}

impl Serializer for IsNil {
    type Ok = bool;
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    methods! { bool = true; serialize_none() serialize_unit() }
    methods! { bool = false;
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_bool(bool) serialize_f32(f32) serialize_f64(f64) serialize_char(char)
        serialize_str(&str) serialize_bytes(&[u8])
        serialize_unit_struct(&str) serialize_unit_variant(&str, u32, &str)
    }
    methods! { Self = Self;
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_struct(&str, usize) serialize_struct_variant(&str, u32, &str, usize)
        serialize_tuple_struct(&str, usize) serialize_tuple_variant(&str, u32, &str, usize)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        match value.serialize(Self)? {
            false => Ok(false),
            true => Err(ser::Error::custom(
                "`Some` of `None`, `()` or a null would arrive as `None`; use an enum of your own",
            )),
        }
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Outcome {
        value.serialize(Self)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, _: &str, value: &T) -> Outcome
    where
        T: Serialize + ?Sized,
    {
        value.serialize(Self).map(|_| false)
    }
}

macro_rules! collections {
    ($($trait:ident: $($name:ident($($key:ty)?))*;)*) => {$(
        impl ser::$trait for IsNil {
            type Ok = bool;
            type Error = Error;

            $(fn $name<T: Serialize + ?Sized>(&mut self, $(_: $key,)? item: &T) -> Outcome<()> {
                item.serialize(Self).map(drop)
            })*

            methods! { bool = false; end() }
        }
    )*};
}

collections! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key() serialize_value();
    SerializeStruct: serialize_field(&str);
    SerializeStructVariant: serialize_field(&str);
}
