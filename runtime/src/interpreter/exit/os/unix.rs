//! Exit handlers run newest first, and libraries that Python loads add their own: OpenSSL's would
//! shut it down before the callbacks. The exiting thread's destructors come earlier still, so one of
//! them registers our handler again.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::interpreter::{fork, os};
use crate::library::os::loaded_files;
use crate::process::OnceCell;

static HANDLER: OnceCell<extern "C" fn()> = OnceCell::new();

pub fn at_exit(handler: extern "C" fn()) {
    HANDLER.get_or_init(|| handler);
    // SAFETY: this code stays loaded.
    unsafe { libc::atexit(handler) };
}

pub fn run_first_from_this_thread() {
    thread_local!(static REGISTRATION: RegisterOnDrop = const { RegisterOnDrop });
    if HANDLER.get().is_some() {
        _ = REGISTRATION.try_with(|_| ());
    }
}

struct RegisterOnDrop;

impl Drop for RegisterOnDrop {
    fn drop(&mut self) {
        static LIBRARIES: AtomicUsize = AtomicUsize::new(0);
        // Listing the libraries and registering each take a lock of the C library's.
        let (Some(&handler), Some(_delay)) = (HANDLER.get(), fork::try_delay()) else {
            return;
        };
        // Handlers cannot be removed, so threads that come and go must not each add one. The main
        // thread ends only by exiting.
        let has_new_libraries = || {
            let count = loaded_files().len();
            LIBRARIES.swap(count, SeqCst) != count
        };
        if os::is_main_thread() || has_new_libraries() {
            at_exit(handler);
        }
    }
}
