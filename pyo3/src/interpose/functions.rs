//! Gives each trampoline its target, at its first call.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};

use python_capi::__private::Exports;
use python_capi::Library;

use super::{exit_with, start};

/// What a trampoline jumps through. `symbols.s` defines one for each function.
#[repr(C)]
pub struct Jump {
    target: AtomicPtr<c_void>,
    name: *const c_char,
}

/// Gives the function in which this call continues. If that is the real one, later calls go straight there.
pub extern "C" fn bind(jump: &Jump) -> *const c_void {
    // SAFETY: the location is this thread's own `errno`, which `PyErr_SetFromErrno` is about to read.
    let errno = unsafe { *libc::__errno_location() };
    // SAFETY: `symbols.s` gives each jump a static C string.
    let name = unsafe { CStr::from_ptr(jump.name) };
    let target = start::replacement(name).unwrap_or_else(|| {
        let real = find(name);
        jump.target.store(real, Ordering::Release);
        real
    });
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
    target
}

/// Opens Python if nothing has yet, since some functions may be called before it starts.
fn find(name: &CStr) -> *mut c_void {
    let library = Library::find().unwrap_or_else(|error| exit_with(error));
    let Some(address) = library.address(name) else {
        exit_with(format_args!(
            "this program calls {}, which {} lacks; choose another with PYTHON_CAPI_PYTHON",
            name.to_string_lossy(),
            library.describe()
        ));
    };
    address.as_ptr()
}
