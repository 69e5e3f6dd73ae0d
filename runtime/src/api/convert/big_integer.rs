//! num-bigint's integers.

use num_bigint::{BigInt, BigUint};

use super::number::{hexadecimal, index};
use super::{FromPython, IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

macro_rules! big_integers {
    ($($ty:ident)*) => {$(
        impl<'py> IntoPython<'py> for &$ty {
            const TYPE_HINT: TypeHint = TypeHint::new("int");

            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                match i64::try_from(self) {
                    Ok(small) => small.into_python(py),
                    // Python limits the length of decimal text, but not of hexadecimal.
                    Err(_) => CApi::PyLong_Type(py)?.call((self.to_str_radix(16), 16)),
                }
            }
        }

        impl<'py> IntoPython<'py> for $ty {
            const TYPE_HINT: TypeHint = TypeHint::new("int");

            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                (&self).into_python(py)
            }
        }

        impl FromPython<'_> for $ty {
            const TYPE_HINT: TypeHint = TypeHint::new("int");

            fn from_python(object: &Object<'_>) -> Result<Self> {
                let name = stringify!($ty);
                let digits = hexadecimal(&index(object, name)?)?;
                // Only a minus sign can be refused, by `BigUint`.
                Self::parse_bytes(digits.as_bytes(), 16).ok_or_else(|| {
                    Error::overflow_error(format!("expected an integer that fits in {name}, got a negative one"))
                })
            }
        }
    )*};
}
big_integers!(BigInt BigUint);
