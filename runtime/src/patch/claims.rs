//! Keeping two copies of this crate in one process from patching the same thing.
//!
//! Each would save the other's slots as the type's own, and put them back after they were reverted.
//! So all copies list their live patches in one dict, `sys._python_capi_patches`. Later releases
//! must keep its form: from `"COPY NUMBER"` to `(class, name)`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::class::Class;
use super::descendants::Descendant;
use super::slots::TypeSlots;
use crate::api::IntoPython;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

/// Numbers the claims. Its address names this copy of the crate.
static COUNT: AtomicUsize = AtomicUsize::new(0);

/// One patch's line in the list.
#[derive(Clone, Copy)]
pub(super) struct Claim(usize);

impl Claim {
    /// Lists a patch, unless another copy has one of that attribute, or of a slot that this one
    /// changes in any of `descendants`.
    pub fn new(class: &Class<'_>, name: &str, descendants: &[Descendant<'_>]) -> Result<Self> {
        let (py, claim) = (class.py(), Self(COUNT.fetch_add(1, Relaxed)));
        // Listed before the search, so that two copies which patch at once cannot miss each other.
        let line = (class.object(), name).into_python(py)?;
        CApi::PyDict_SetItem(py, table(py)?, &claim.key(py)?, &line)?;
        refuse_overlap(class, name, descendants).inspect_err(|_| claim.release(py))?;
        Ok(claim)
    }

    /// Doing so twice does nothing.
    pub fn release(self, py: Python<'_>) {
        if let (Ok(table), Ok(key)) = (table(py), self.key(py)) {
            _ = CApi::PyDict_DelItem(py, table, &key);
        }
    }

    fn key(self, py: Python<'_>) -> Result<Object<'_>> {
        format!("{:p} {}", &COUNT, self.0).into_python(py)
    }
}

fn table(py: Python<'_>) -> Result<&Object<'_>> {
    static TABLE: OnceCell<Handle> = OnceCell::new();
    let find = || {
        let names = CApi::PyModule_GetDict(py, &py.import("sys")?)?;
        let key = "_python_capi_patches".into_python(py)?;
        CApi::PyDict_SetDefault(py, &names, &key, &py.empty_dict()?).map(Handle::new)
    };
    Ok(TABLE.get_or_try_init(py, find)?.bind(py))
}

fn refuse_overlap(class: &Class<'_>, name: &str, descendants: &[Descendant<'_>]) -> Result<()> {
    let (py, own) = (class.py(), format!("{:p} ", &COUNT));
    let slots = TypeSlots::get(py)?;
    let lines: Vec<(String, (Object<'_>, String))> =
        CApi::PyDict_Items(py, table(py)?)?.extract()?;
    for (_, (other, other_name)) in lines.iter().filter(|(key, _)| !key.starts_with(&own)) {
        let mut overlaps = other.is(class.object()) && other_name == name;
        if slots.of(name).iter().any(|slot| slot.serves(other_name)) {
            for descendant in descendants {
                overlaps |= CApi::PyType_IsSubtype(py, descendant.class.object(), other)?;
            }
        }
        if overlaps {
            let message = format!(
                "cannot patch {name} while another library in this process has patched {}.{other_name}; revert that first",
                other.class_name()
            );
            return Err(Error::unsupported(message));
        }
    }
    Ok(())
}
