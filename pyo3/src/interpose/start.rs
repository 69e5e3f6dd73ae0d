//! The functions with which PyO3 starts Python, turned into python-capi's start.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::{Mutex, OnceLock, PoisonError};

use python_capi::__private::{Exports, from_address};
use python_capi::ffi::PyObject;
use python_capi::{CApi, Python};

use super::exit_with;

const APPEND_INITTAB: &CStr = c"PyImport_AppendInittab";

type Init = Option<unsafe extern "C" fn() -> *mut PyObject>;
type Append = unsafe extern "C" fn(*const c_char, Init) -> c_int;

/// Built-in modules that were added before there was a library to add them to.
static WAITING: Mutex<Vec<(&CStr, Init)>> = Mutex::new(Vec::new());
/// Set as soon as there is a library, under the lock of `WAITING`.
static REAL_APPEND: OnceLock<Append> = OnceLock::new();

/// The function that takes the place of `name` for this one call, if any does.
pub fn replacement(name: &CStr) -> Option<*const c_void> {
    extern "C" fn not_initialized() -> c_int {
        0
    }
    extern "C" fn initialize() {
        initialize_ex(1);
    }
    match name.to_bytes() {
        b"Py_IsInitialized" if !has_started() => Some(not_initialized as _),
        b"Py_Initialize" => Some(initialize as _),
        b"Py_InitializeEx" => Some(initialize_ex as _),
        _ if name == APPEND_INITTAB => Some(append_inittab as _),
        _ => None,
    }
}

/// Whether Python runs, asked without looking for one.
fn is_initialized() -> bool {
    REAL_APPEND.get().is_some() && CApi::Py_IsInitialized().unwrap_or(false)
}

/// Python calls itself initialised before its start has ended, and after one that failed. `start`
/// waits for the thread that is starting it, and tells how that went.
fn has_started() -> bool {
    is_initialized() && Python::builder().start().is_ok()
}

/// Returns attached, as the real function does: PyO3 detaches next.
extern "C" fn initialize_ex(signal_handlers: c_int) {
    let builder = Python::builder().signal_handlers(signal_handlers != 0 && !is_initialized());
    let attach = builder
        .start()
        .and_then(|()| CApi::symbols().PyGILState_Ensure().get())
        .unwrap_or_else(|error| exit_with(error));
    // SAFETY: Python is running.
    unsafe { attach() };
}

/// Does not look for Python, since the program may have its own choice still to make.
///
/// # Safety
/// As for the real function: `name` is a static C string, and Python has not started.
unsafe extern "C" fn append_inittab(name: *const c_char, init: Init) -> c_int {
    let mut waiting = WAITING.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: `name` is a static C string, and Python has not started. The function is
    // recorded only once its library is ready.
    unsafe {
        match REAL_APPEND.get() {
            Some(append) => append(name, init),
            None => {
                waiting.push((CStr::from_ptr(name), init));
                0
            }
        }
    }
}

/// The library's own `PyImport_AppendInittab`.
pub fn find_append(library: &dyn Exports) -> Result<Append, String> {
    // SAFETY: the type is a function pointer.
    unsafe { from_address(library.address(APPEND_INITTAB)) }
        .ok_or_else(|| format!("its library lacks {}", APPEND_INITTAB.to_string_lossy()))
}

/// # Safety
/// The library stays open, its variables have been copied, and it has not started.
pub unsafe fn add_waiting_modules(append: Append) {
    let mut waiting = WAITING.lock().unwrap_or_else(PoisonError::into_inner);
    for (name, init) in waiting.drain(..) {
        // SAFETY: the library is open and has not started, and `name` is static. It fails only for
        // want of memory, and then so does the import.
        unsafe { append(name.as_ptr(), init) };
    }
    REAL_APPEND.get_or_init(|| append);
}
