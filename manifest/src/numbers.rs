//! Entries that are numbers and not symbols: the offsets of fields, and constants.

use std::fmt;

use crate::{ByBuild, Class, Targets, Type, Width, Wrapper};

/// A member of a C struct.
#[derive(Clone, Debug)]
pub struct Field {
    /// The struct's C name.
    pub structure: String,
    /// The member, as `offsetof` takes it.
    pub member: ByBuild<String>,
    /// Its type. Only a private entry can do without.
    pub ty: Option<Type>,
    /// Its distance from the struct's start, in bytes.
    pub offset: ByBuild<u32>,
    /// Whether `is` says that the struct is an object's, which starts with a header.
    pub is_of_an_object: bool,
    /// Where the offsets hold.
    pub targets: Targets,
    /// Headers that define the struct, besides `Python.h`.
    pub headers: Vec<String>,
    /// Its reader, as a function of one parameter, if the entry says `safe` or `unsafe`.
    pub wrapper: Option<Wrapper>,
}

/// A macro or an enumerator of C.
#[derive(Clone, Debug)]
pub struct Constant {
    /// Its type in Rust.
    pub ty: Type,
    /// Its value, which fits the type.
    pub value: ByBuild<Number>,
    /// The C expression that has this value.
    pub c: ByBuild<String>,
    /// Where values by build hold.
    pub targets: Targets,
    /// Headers that `c` needs besides `Python.h`.
    pub headers: Vec<String>,
}

/// A number in a manifest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A whole one.
    Integer(i128),
    /// A finite one.
    Float(f64),
}

impl Number {
    /// The same number as a value of `ty`, if that can hold it on every platform.
    pub fn as_value_of(self, ty: &Type) -> Option<Self> {
        match (self, ty.canonical()?) {
            (Self::Integer(value), (name, Class::Integer(width))) => {
                let bits = match (name, width) {
                    // Their sign differs by platform.
                    ("c_char", _) => return (0..1 << 7).contains(&value).then_some(self),
                    ("wchar_t", _) => return (0..1 << 16).contains(&value).then_some(self),
                    (_, Width::Bytes(bytes)) => 8 * bytes,
                    (_, Width::Platform) => 32,
                };
                let is_signed = name.starts_with('i') || name == "c_long";
                let low = if is_signed { -(1 << (bits - 1)) } else { 0 };
                (low..low + (1 << bits)).contains(&value).then_some(self)
            }
            (Self::Integer(value), (_, Class::Float(bytes))) => {
                let float = if bytes == 4 {
                    f64::from(value as f32)
                } else {
                    value as f64
                };
                (float as i128 == value).then_some(Self::Float(float))
            }
            (Self::Float(value), (_, Class::Float(bytes))) => {
                (bytes == 8 || (value as f32).is_finite()).then_some(self)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}
