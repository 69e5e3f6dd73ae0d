//! `Uuid`, as `uuid.UUID`.

use uuid::Uuid;

use super::class_cache::UUID;
use super::{FromPython, IntoPython, TypeHint};
use crate::error::{Error, Result};
use crate::object::{Object, Python};

impl<'py> IntoPython<'py> for Uuid {
    const TYPE_HINT: TypeHint = TypeHint::new("uuid.UUID");

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        UUID.get(py)?
            .call_with((), [("bytes", &self.as_bytes()[..])])
    }
}

impl FromPython<'_> for Uuid {
    const TYPE_HINT: TypeHint = TypeHint::new("uuid.UUID");

    fn from_python(object: &Object<'_>) -> Result<Self> {
        if !UUID.has_instance(object)? {
            return Err(Error::expected("a UUID", object));
        }
        object.getattr("bytes")?.extract().map(Self::from_bytes)
    }
}
