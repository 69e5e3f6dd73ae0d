//! What the catalog's `prefer = "runtime::…"` names: functions that no other precaution makes safe.
//!
//! Each has the parameters of its wrapper, which has checked them.

use std::ffi::CStr;
use std::ptr::null_mut;

use super::decode;
use crate::capi::{CApi, plain};
use crate::error::{Error, Result};
use crate::object::{Object, Python};

/// `PyImport_AddModule`.
pub fn add_module<'py>(py: Python<'py>, name: &CStr) -> Result<Object<'py>> {
    if CApi::symbols().PyImport_AddModuleRef().is_available() {
        return CApi::PyImport_AddModuleRef(py, name);
    }
    // SAFETY: a decoded name is an exact `str`, and before 3.13 there is a GIL.
    unsafe { module_and_old_entry(&decode(py, name)?) }.map(|(module, _)| module)
}

/// The module called `name`, and what `sys.modules` had under that name. Freeing that can run any
/// code, and let in a thread that frees the module.
///
/// # Safety
/// `name` is an exact `str`, and this Python has a GIL.
unsafe fn module_and_old_entry<'py>(
    name: &Object<'py>,
) -> Result<(Object<'py>, Option<Object<'py>>)> {
    let py = name.py();
    let old = CApi::PyDict_GetItemWithError(py, &CApi::PyImport_GetModuleDict(py)?, name)?;
    // SAFETY: the name is exact, and with no destructor to run, this thread keeps the GIL.
    Ok((unsafe { CApi::PyImport_AddModuleObject(py, name) }?, old))
}

/// `PyImport_ExecCodeModule`.
///
/// # Safety
/// `code` is code with no free variables.
pub unsafe fn exec_code<'py>(
    py: Python<'py>,
    name: &CStr,
    code: &Object<'py>,
) -> Result<Object<'py>> {
    // SAFETY: `code` needs no closure, as the caller promised.
    unsafe { exec_code_with_paths(py, name, code, None, None) }
}

/// `PyImport_ExecCodeModuleEx`.
///
/// # Safety
/// As for [`exec_code`].
pub unsafe fn exec_code_with_path<'py>(
    py: Python<'py>,
    name: &CStr,
    code: &Object<'py>,
    path: Option<&CStr>,
) -> Result<Object<'py>> {
    // SAFETY: `code` needs no closure, as the caller promised.
    unsafe { exec_code_with_paths(py, name, code, path, None) }
}

/// `PyImport_ExecCodeModuleWithPathnames`. Looking for the source lets other threads run, so it
/// must be done before the module is held.
///
/// # Safety
/// As for [`exec_code`].
pub unsafe fn exec_code_with_paths<'py>(
    py: Python<'py>,
    name: &CStr,
    code: &Object<'py>,
    path: Option<&CStr>,
    cached: Option<&CStr>,
) -> Result<Object<'py>> {
    let decode_path = |path| CApi::PyUnicode_DecodeFSDefault(py, path);
    let cached = cached.map(decode_path).transpose()?;
    let path = path.map(decode_path).transpose()?.or_else(|| {
        let cached = cached.as_ref()?;
        let find = plain::module_member(py, "_frozen_importlib_external", "_get_sourcefile");
        plain::call(&find.ok()?, &[cached]).ok()
    });
    // SAFETY: `code` needs no closure, as the caller promised, and a decoded name is an exact `str`.
    unsafe { exec_code_object(py, &decode(py, name)?, code, path.as_ref(), cached.as_ref()) }
}

/// `PyImport_ExecCodeModuleObject`.
///
/// # Safety
/// As for [`exec_code`], and `name` is an exact `str`.
pub unsafe fn exec_code_object<'py>(
    py: Python<'py>,
    name: &Object<'py>,
    code: &Object<'py>,
    path: Option<&Object<'py>>,
    cached: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let [path, cached] = [path, cached].map(|path| path.map_or(null_mut(), Object::as_ptr));
    // SAFETY: the name is exact and the code needs no closure, as the caller promised. The paths
    // may be null, and the result is a new reference.
    unsafe {
        // Before 3.11 C assumes that the module has a dictionary, and before 3.10 it only borrows
        // that while Python code runs.
        let mut held = None;
        if py.library().version() < (3, 11) {
            let (module, _) = held.insert(module_and_old_entry(name)?);
            CApi::PyModule_GetDict(py, module)?;
        }
        let (name, code) = (name.as_ptr(), code.as_ptr());
        let module = raw!(PyImport_ExecCodeModuleObject(name, code, path, cached));
        Object::from_owned_ptr(py, module.unwrap_or(null_mut()))
    }
}

/// `PyErr_SetObject`. Before 3.9, C takes whatever the class makes for an exception.
pub fn raise<'py>(py: Python<'py>, class: &Object<'py>, value: &Object<'py>) -> Result<()> {
    let (mut class, mut value) = (class.clone(), value.clone());
    let is_exception = |it: &Object<'py>| CApi::PyExceptionClass_Check(py, &it.get_type()?);
    if py.library().version() < (3, 9)
        && CApi::PyExceptionClass_Check(py, &class)?
        && !is_exception(&value)?
    {
        value = match value {
            none if none.is_none() => plain::call(&class, &[]),
            tuple if CApi::PyTuple_Check(py, &tuple)? => {
                CApi::PyObject_Call(py, &class, &tuple, None)
            }
            other => plain::call(&class, &[&other]),
        }?;
        if !is_exception(&value)? {
            return Err(Error::expected("an instance of BaseException", &value));
        }
        class = value.get_type()?;
    }
    // SAFETY: `py` proves attachment, and C checks the class, or has no need to call it.
    unsafe { raw!(PyErr_SetObject(class.as_ptr(), value.as_ptr())) };
    super::ask(py)
}

/// `PyErr_SetNone`.
pub fn raise_with_nothing<'py>(py: Python<'py>, class: &Object<'py>) -> Result<()> {
    raise(py, class, &CApi::Py_None(py)?)
}

/// `PyErr_SetString`.
pub fn raise_with_text<'py>(py: Python<'py>, class: &Object<'py>, message: &CStr) -> Result<()> {
    raise(py, class, &decode(py, message)?)
}
