//! A pass over a value before it is encoded, which finds what MessagePack would not carry.

use std::cell::Cell;

use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};

/// Encoding and decoding recurse, so deeper values could overflow the stack.
pub const MAX_DEPTH: usize = 128;
/// This pass also counts each `Some` and newtype. The decoder makes the exact check.
const MAX_STEPS: usize = 4 * MAX_DEPTH;

pub fn too_deep() -> String {
    format!("it nests more than {MAX_DEPTH} deep")
}

/// Gives the number of 128-bit integers in the value, or the reason to refuse it.
pub fn survey(value: &impl Serialize) -> Result<usize, String> {
    let wide_integers = &Cell::new(0);
    let outcome = value.serialize(IsNil {
        steps: 0,
        wide_integers,
    });
    (outcome.map(|_| wide_integers.get())).map_err(|error| error.to_string())
}

/// Visits a whole value, and says whether it is written as `nil`.
#[derive(Clone, Copy)]
struct IsNil<'a> {
    steps: usize,
    wide_integers: &'a Cell<usize>,
}

type Outcome<T = bool> = Result<T, Error>;

impl IsNil<'_> {
    #[inline]
    fn descend(self, value: &(impl Serialize + ?Sized)) -> Outcome {
        match self.steps {
            MAX_STEPS => Err(ser::Error::custom(too_deep())),
            steps => value.serialize(Self {
                steps: steps + 1,
                ..self
            }),
        }
    }

    fn count_wide_integer(self) -> bool {
        self.wide_integers.set(self.wide_integers.get() + 1);
        false
    }
}

macro_rules! methods {
    ($result:ty = $value:expr; $($name:ident($($parameter:ty),*))*) => {$(
        #[inline]
        fn $name(self, $(_: $parameter),*) -> Outcome<$result> {
            Ok($value(self))
        }
    )*};
}

impl Serializer for IsNil<'_> {
    type Ok = bool;
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    methods! { bool = |_| true; serialize_none() serialize_unit() }
    methods! { bool = Self::count_wide_integer; serialize_i128(i128) serialize_u128(u128) }
    methods! { bool = |_| false;
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_bool(bool) serialize_f32(f32) serialize_f64(f64) serialize_char(char)
        serialize_str(&str) serialize_bytes(&[u8])
        serialize_unit_struct(&str) serialize_unit_variant(&str, u32, &str)
    }
    methods! { Self = std::convert::identity;
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_struct(&str, usize) serialize_struct_variant(&str, u32, &str, usize)
        serialize_tuple_struct(&str, usize) serialize_tuple_variant(&str, u32, &str, usize)
    }

    /// MessagePack has only one `nil`.
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        match self.descend(value)? {
            false => Ok(false),
            true => Err(ser::Error::custom(
                "`Some` of `None`, `()` or a null would arrive as `None`; use an enum of your own",
            )),
        }
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Outcome {
        self.descend(value)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, _: &str, value: &T) -> Outcome
    where
        T: Serialize + ?Sized,
    {
        self.descend(value).map(|_| false)
    }
}

macro_rules! collections {
    ($($trait:ident: $($name:ident($($key:ty)?))*;)*) => {$(
        impl ser::$trait for IsNil<'_> {
            type Ok = bool;
            type Error = Error;

            $(fn $name<T: Serialize + ?Sized>(&mut self, $(_: $key,)? item: &T) -> Outcome<()> {
                self.descend(item).map(drop)
            })*

            methods! { bool = |_| false; end() }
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
