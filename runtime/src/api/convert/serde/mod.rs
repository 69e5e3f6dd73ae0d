//! Any serde type, as the dicts and lists that `json` would use.

mod access;
mod de;
mod record;
mod ser;
mod target;
mod text;

use std::fmt;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::api::{FromPython, IntoPython};
use crate::error::{Error, Result};
use crate::object::{Object, Python};

/// Converts the value inside with serde. Needs the `serde` feature.
///
/// ```
/// use python_capi::{Python, Serde};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Point { x: i32, y: i32 }
///
/// Python::attach(|py| {
///     let flip = py.eval("lambda p: {'x': p['y'], 'y': p['x']}")?;
///     let Serde(point): Serde<Point> = flip.call((Serde(Point { x: 1, y: 2 }),))?.extract()?;
///     assert_eq!((point.x, point.y), (2, 1));
///     Ok(())
/// }).unwrap();
/// ```
///
/// A struct or map is a `dict`, a sequence a `list` and a tuple a `tuple`. An enum's variant is its
/// name, or `{name: contents}`. Reading refuses anything nested deeper than 128, so a list that
/// contains itself is an error.
///
/// A struct is also read from a dataclass, a named tuple, an attrs or pydantic object or a
/// `SimpleNamespace`, and a variant from a member of an `enum.Enum`. Times, durations, paths, UUIDs
/// and decimals are read by the rules of their direct conversions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<'py, T: Serialize> IntoPython<'py> for Serde<T> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        ser::to_object(py, &self.0)
    }
}

impl<T: DeserializeOwned> FromPython<'_> for Serde<T> {
    fn from_python(object: &Object<'_>) -> Result<Self> {
        de::Reader::new(object)
            .read(PhantomData)
            .map(Self)
            .map_err(|Fault(error)| error)
    }
}

/// Keeps serde's traits off the public error type.
#[derive(Debug)]
struct Fault(Error);

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Fault {}

impl serde::ser::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::value_error(message.to_string()))
    }
}

impl serde::de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::value_error(message.to_string()))
    }

    fn invalid_type(got: serde::de::Unexpected<'_>, expected: &dyn serde::de::Expected) -> Self {
        Self(Error::type_error(format!("expected {expected}, got {got}")))
    }
}
