//! The interpreter that is importing an extension. It is joined or refused, and no other is looked for.

use std::ffi::{CStr, CString, c_char, c_int};
use std::io::{self, Write};

use python_capi_macros::python_capi;

use super::error::LoadError;
use super::exports::{Address, Exports};
use super::host;
use super::os::{self, Image};
use crate::ffi::PyObject;

/// Makes the CPython that is running the process's Python.
pub(crate) fn join() -> Result<(), LoadError> {
    host::join(|reason| {
        let reason = reason.unwrap_or("it is another implementation of Python");
        format!(
            "this extension needs CPython 3.7 or later, and cannot run in this interpreter: {reason}"
        )
    })
}

/// What raises an exception in a host that was not joined.
#[python_capi(__probe)]
struct Raising {
    Py_IsInitialized: Option<unsafe extern "C" fn() -> c_int>,
    PyErr_SetString: unsafe extern "C" fn(*mut PyObject, *const c_char),
    PyExc_ImportError: *mut *mut PyObject,
}

/// PyPy exports the C API with a second `Py` before each name.
struct PyPy<'a>(&'a Image);

impl Exports for PyPy<'_> {
    fn address(&self, name: &CStr) -> Address {
        let name = CString::new([b"Py", name.to_bytes()].concat()).ok()?;
        self.0.address(&name)
    }

    fn describe(&self) -> String {
        "PyPy".to_owned()
    }
}

/// Raises `ImportError` in the importer. If it has no known way to raise, this prints the message.
///
/// # Safety
/// This thread is in an extension's `PyInit_` function, and so attached to the running interpreter.
pub(crate) unsafe fn raise_import_error(message: &str) {
    let files = os::loaded_files();
    let libraries = files.iter().filter_map(|file| Image::reopen(file));
    let images = Vec::from_iter(Image::global().into_iter().chain(libraries));
    let in_pypy = images.iter().filter_map(|it| Raising::bind(&PyPy(it)));
    let mut all = in_pypy.chain(images.iter().filter_map(|it| Raising::bind(it)));
    // SAFETY: `images` keeps the library open, and the function only reads a variable.
    let running = all.find(|it| it.Py_IsInitialized.is_none_or(|ask| unsafe { ask() } != 0));
    match (running, CString::new(message)) {
        // SAFETY: the library is open and running, and the caller is attached to it.
        (Some(api), Ok(text)) => unsafe {
            (api.PyErr_SetString)(*api.PyExc_ImportError, text.as_ptr());
        },
        _ => _ = writeln!(io::stderr(), "python-capi: {message}"),
    }
}
