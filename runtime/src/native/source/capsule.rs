//! Capsules named by a C declaration, as Cython exports functions and SciPy passes them.

use super::description::{NativeSource, checked};
use super::{cffi, ctypes};
use crate::api::packages::{is_instance, loaded};
use crate::capi::{CApi, plain};
use crate::error::{Error, Result};
use crate::native::declaration;
use crate::object::Object;

/// The modules whose exported functions are all declared `nogil`.
const NOGIL_MODULES: [&str; 3] = [
    "scipy.special.cython_special",
    "scipy.linalg.cython_blas",
    "scipy.linalg.cython_lapack",
];

pub(super) fn capsule(capsule: &Object<'_>) -> Result<Option<NativeSource>> {
    if !capsule.is_exactly(CApi::symbols().PyCapsule_Type()) {
        return Ok(None);
    }
    let code = checked(plain::capsule_pointer(capsule)?.as_ptr());
    let declaration = match CApi::PyCapsule_GetName(capsule.py(), capsule)? {
        Some(name) => declaration::parse(&name),
        None => Err(Error::type_error(
            "the signature of this capsule is unknown: name it like \"double (double)\"",
        )),
    };
    Ok(Some(NativeSource {
        // The name does not say whether a Cython function is `nogil`, and one that is not would crash.
        attaches: !is_known_nogil(capsule)?,
        ..NativeSource::new(code, declaration)
    }))
}

fn is_known_nogil(capsule: &Object<'_>) -> Result<bool> {
    for module in NOGIL_MODULES {
        if let Some(exports) = loaded(capsule, module, "__pyx_capi__")?
            && exports.call_method("values", ())?.contains(capsule)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A `LowLevelCallable` is a tuple: SciPy's capsule, the function that it came from, and the user data.
pub(super) fn low_level_callable(object: &Object<'_>) -> Result<Option<NativeSource>> {
    if !is_instance(object, "scipy._lib._ccallback", "LowLevelCallable")? {
        return Ok(None);
    }
    let py = object.py();
    let made = CApi::PyTuple_GetItem(py, object, 0)?;
    let Some(source) = capsule(&made)? else {
        return Ok(None);
    };
    let function = CApi::PyTuple_GetItem(py, object, 1)?;
    let origin = [
        ctypes::function,
        cffi::function,
        capsule,
        low_level_callable,
    ]
    .into_iter()
    .find_map(|read| read(&function).transpose())
    .transpose()?;
    let (attaches, owner, copier) =
        origin.map_or((true, None, None), |it| (it.attaches, it.owner, it.copier));
    Ok(Some(NativeSource {
        attaches,
        owner,
        copier,
        // SAFETY: the context is the user data, which `object` keeps alive; it is only passed on.
        user_data: Some(unsafe { CApi::PyCapsule_GetContext(py, &made) }?),
        ..source
    }))
}
