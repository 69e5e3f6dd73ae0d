//! Registers plain Rust functions with `atexit` and `os.register_at_fork`.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use super::trampoline::{trampoline, unraisable};
use crate::api::IntoPython;
use crate::capi::CApi;
use crate::error::Result;
use crate::ffi::{METH_NOARGS, PyMethodDef, PyObject};
use crate::object::{Object, Python};

pub(crate) type Hook<T = ()> = for<'py> fn(Python<'py>) -> Result<T>;

pub(super) fn at_exit(py: Python<'_>, hook: Hook) -> Result<()> {
    let atexit = py.import("atexit")?;
    atexit
        .call_method("register", (callable(py, hook)?,))
        .map(drop)
}

/// Has `hook` run after the `atexit` callbacks that are left. Call it from one of them.
///
/// Python calls none that is registered meanwhile, but releases the arguments of all at the end.
pub(super) fn after_exit_callbacks(py: Python<'_>, hook: Hook) -> Result<()> {
    unsafe extern "C" fn run(capsule: *mut PyObject) {
        // SAFETY: Python calls this attached, with the capsule made below from a `Hook`.
        unsafe {
            if let Some(address) = raw!(PyCapsule_GetPointer(capsule, null())) {
                unraisable(std::mem::transmute::<*mut c_void, Hook>(address));
            }
        }
    }
    // SAFETY: the pointer is not null, and only `run` reads it.
    let capsule = unsafe { CApi::PyCapsule_New(py, hook as *mut c_void, None, Some(run)) }?;
    let harmless = CApi::PyType_Type(py)?;
    (py.import("atexit")?
        .call_method("register", (harmless, capsule)))
    .map(drop)
}

/// `when` is a keyword of `os.register_at_fork`. Windows has no `fork`.
pub(crate) fn at_fork(py: Python<'_>, when: &str, hook: Hook) -> Result<()> {
    if cfg!(unix) {
        let keywords = [(when, callable(py, hook)?)];
        py.import("posix")?
            .call_method_with("register_at_fork", (), keywords)?;
    }
    Ok(())
}

pub(super) fn callable<T: for<'py> IntoPython<'py>>(
    py: Python<'_>,
    hook: Hook<T>,
) -> Result<Object<'_>> {
    unsafe extern "C" fn run<T: for<'py> IntoPython<'py>>(
        address: *mut PyObject,
        _: *mut PyObject,
    ) -> *mut PyObject {
        // SAFETY: Python calls this attached, with the integer made below from a `Hook`.
        unsafe {
            trampoline(null_mut(), |py| {
                let address = CApi::PyLong_AsSize_t(py, &Object::from_borrowed_ptr(py, address)?)?;
                let hook = std::ptr::with_exposed_provenance(address);
                let value = std::mem::transmute::<*const (), Hook<T>>(hook)(py)?;
                Ok(value.into_python(py)?.into_ptr())
            })
        }
    }
    let definition = PyMethodDef {
        ml_name: c"python_capi_hook".as_ptr(),
        ml_meth: Some(run::<T>),
        ml_flags: METH_NOARGS,
        ml_doc: null(),
    };
    let address = CApi::PyLong_FromSize_t(py, (hook as *const ()).expose_provenance())?;
    // SAFETY: the definition is leaked, and its flags match `run`.
    unsafe {
        CApi::PyCFunction_NewEx(
            py,
            Box::into_raw(Box::new(definition)),
            Some(&address),
            None,
        )
    }
}
