//! One extension file for every Python.

use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use super::definition::Definition;
use crate::error::{Error, ErrorKind, Exception, Result};
use crate::ffi::PyObject;
use crate::interpreter::trampoline::trampoline;
use crate::library::importer;
use crate::object::attached::is_attached;
use crate::object::{Object, Python};

/// Makes a `cdylib` importable as the module `name`, by every supported Python.
///
/// `init` fills the module at each import. Copy the built library to `name.so`, or `name.pyd` on
/// Windows. Importing it leaves the GIL off on free-threaded builds, and is an `ImportError` in a
/// sub-interpreter and on PyPy.
///
/// ```
/// use python_capi::{Object, Result};
///
/// fn init(module: &Object<'_>) -> Result<()> {
///     let add = module.py().function("add").param("a").param("b");
///     add.add_to(module, |_py, (a, b): (f64, f64)| Ok(a + b))
/// }
///
/// python_capi::extension!(arithmetic, init);
/// ```
#[macro_export]
macro_rules! extension {
    ($name:ident, $init:expr $(,)?) => {
        const _: () = {
            unsafe extern "C" fn __exec(module: *mut $crate::ffi::PyObject) -> ::core::ffi::c_int {
                let init: fn(&$crate::Object<'_>) -> $crate::Result<()> = $init;
                // SAFETY: only the import system calls this, attached and with the new module.
                unsafe { $crate::__private::exec_extension(module, init) }
            }

            #[unsafe(export_name = ::core::concat!("PyInit_", ::core::stringify!($name)))]
            unsafe extern "C" fn __init() -> *mut $crate::ffi::PyObject {
                static DEFINITION: $crate::__private::Definition =
                    $crate::__private::Definition::extension(
                        $crate::__private::extension_name(::core::concat!(
                            ::core::stringify!($name),
                            "\0"
                        )),
                        __exec,
                    );
                // SAFETY: only the import system calls this, attached.
                unsafe { $crate::__private::init_extension(&DEFINITION) }
            }
        };
    };
}

/// A module's name, checked while compiling. Python looks for a non-ASCII one under another symbol.
pub const fn extension_name(name: &'static str) -> &'static CStr {
    match CStr::from_bytes_with_nul(name.as_bytes()) {
        Ok(checked) if name.is_ascii() => checked,
        _ => panic!("an extension's name must be ASCII"),
    }
}

/// The body of `PyInit_name`.
///
/// # Safety
/// The import system is the caller.
pub unsafe fn init_extension(definition: &'static Definition) -> *mut PyObject {
    if let Err(error) = importer::join().map_err(Error::from_load) {
        // SAFETY: the import system calls `PyInit_name` attached.
        unsafe { importer::raise_import_error(&error.to_string()) };
        return null_mut();
    }
    // SAFETY: the caller is attached. This may be a sub-interpreter with a GIL of its own, so
    // unless it fails, nothing here touches an object of the main one.
    match definition.get(unsafe { Python::assume_attached() }) {
        Ok(definition) => definition.cast(),
        // SAFETY: as above.
        Err(error) => unsafe { trampoline(null_mut(), |_| Err(error)) },
    }
}

/// The body of the module's `exec` slot.
///
/// # Safety
/// The import system is the caller, and `module` is the new module.
pub unsafe fn exec_extension(module: *mut PyObject, init: fn(&Object<'_>) -> Result<()>) -> c_int {
    let refuse = || {
        let message = "this extension works only in the main interpreter".to_owned();
        Exception::ImportError.error(message)
    };
    // SAFETY: the import system calls this with the GIL, and lends the new module.
    unsafe {
        trampoline(-1, |_| {
            // Before 3.12 a sub-interpreter's thread does not look attached, and attaching would deadlock.
            if !is_attached() {
                return Err(refuse());
            }
            match Python::attach(|py| Ok(init(&Object::from_borrowed_ptr(py, module)?))) {
                Err(error) if error.kind() == ErrorKind::Unsupported => Err(refuse()),
                filled => filled?.map(|()| 0),
            }
        })
    }
}
