//! `uuid.UUID`, which `Serde` also meets without the crate's feature.

use crate::error::Result;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

pub(super) fn class(py: Python<'_>) -> Result<&Object<'_>> {
    static CLASS: OnceCell<Handle> = OnceCell::new();
    CLASS.import(py, "uuid", "UUID")
}

#[cfg(feature = "uuid")]
mod conversions {
    use uuid::Uuid;

    use super::{Object, Python, Result, class};
    use crate::api::{FromPython, IntoPython, TypeHint};
    use crate::error::Error;

    impl<'py> IntoPython<'py> for Uuid {
        const TYPE_HINT: TypeHint = TypeHint::new("uuid.UUID");

        fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
            class(py)?.call_with((), [("bytes", &self.as_bytes()[..])])
        }
    }

    impl FromPython<'_> for Uuid {
        const TYPE_HINT: TypeHint = TypeHint::new("uuid.UUID");

        fn from_python(object: &Object<'_>) -> Result<Self> {
            if !object.is_of(class(object.py())?) {
                return Err(Error::expected("a UUID", object));
            }
            object.getattr("bytes")?.extract().map(Self::from_bytes)
        }
    }
}
