//! `std::process::exit` is `ExitProcess` here. That runs no C exit handler, and ends every other
//! thread, the GIL's holder too, before it tells any DLL. So the call itself has to be caught.

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::interpreter::os::{imports, process_is_ending};
use crate::library::os::{export_of, pinned_module_holding};
use crate::process::OnceCell;

type AtExit = unsafe extern "C" fn(extern "C" fn()) -> c_int;
/// `exit` or `ExitProcess`. Their conventions differ only in how a call would return.
type End = unsafe extern "system" fn(u32) -> !;

unsafe extern "C" {
    fn atexit(handler: extern "C" fn()) -> c_int;
}

static HANDLER: OnceCell<extern "C" fn()> = OnceCell::new();

pub fn at_exit(handler: extern "C" fn()) {
    /// What the calls were meant for.
    static ENDS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
    extern "system" fn caught<const INDEX: usize>(status: u32) -> ! {
        run_handler();
        // SAFETY: `redirect` stored the function before it let any call come here, and this is the
        // call that the program made.
        unsafe { transmute::<usize, End>(ENDS[INDEX].load(SeqCst))(status) }
    }
    HANDLER.get_or_init(|| handler);
    // SAFETY: each type is that of its function, and this code stays loaded.
    unsafe {
        if let Some(own) = pinned_module_holding(at_exit as *const c_void) {
            imports::redirect(own, c"ExitProcess", caught::<0> as *const c_void, &ENDS[0]);
            imports::redirect(own, c"exit", caught::<1> as *const c_void, &ENDS[1]);
        }
        // For a program whose C library is linked statically.
        atexit(run_handler);
        // In a DLL, `atexit` waits for the unloading. The list of Python's own C library, which may
        // not be the program's, is run by the host's `exit`.
        if let Some(register) = export_of("ucrtbase.dll", c"_crt_atexit") {
            transmute::<*mut c_void, AtExit>(register.as_ptr())(run_handler);
        }
    }
}

/// Each DLL has its own exit handlers here, which run after the program's.
pub fn run_first_from_this_thread() {}

extern "C" fn run_handler() {
    if let Some(handler) = HANDLER.get().filter(|_| !process_is_ending()) {
        handler();
    }
}
