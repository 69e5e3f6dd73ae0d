//! Classes of Python's library that conversions make instances of.

use std::ffi::CStr;

use crate::capi::plain;
use crate::error::Result;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

#[cfg(any(feature = "serde", feature = "uuid"))]
pub(super) static UUID: CachedClass = CachedClass::new(c"uuid", c"UUID");

/// `module.name`, imported at its first use.
pub(super) struct CachedClass {
    module: &'static CStr,
    name: &'static CStr,
    class: OnceCell<Handle>,
}

impl CachedClass {
    pub const fn new(module: &'static CStr, name: &'static CStr) -> Self {
        Self {
            module,
            name,
            class: OnceCell::new(),
        }
    }

    pub fn get<'py>(&self, py: Python<'py>) -> Result<&Object<'py>> {
        if let Some(class) = self.class.get() {
            return Ok(class.bind(py));
        }
        // The import may let other threads run, so it happens before the cell is locked.
        let class = plain::member(py, self.module, self.name)?.unbind();
        Ok(self.class.get_or_init(|| class).bind(py))
    }

    /// Whether the object's real type is this class or derives from it.
    pub fn has_instance(&self, object: &Object<'_>) -> Result<bool> {
        Ok(object.has_base(self.get(object.py())?.as_ptr().cast()))
    }
}
