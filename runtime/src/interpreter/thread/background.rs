//! This crate's own threads, which the child of a fork has to start again.

use std::io;

/// What Python gives its own threads on macOS, and twice what its recursion limits assume on Linux.
const STACK_SIZE: usize = 16 << 20;

type Body = Box<dyn FnOnce() + Send>;

/// Not `std::thread`, whose threads take a lock as they start and end. The child of a fork may have
/// inherited that lock held.
#[cfg(unix)]
pub(crate) fn spawn(body: Body) -> io::Result<()> {
    use std::ffi::c_void;
    use std::mem::MaybeUninit;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    extern "C" fn run(body: *mut c_void) -> *mut c_void {
        // SAFETY: this is the box that was given up below, for this one call.
        let body = unsafe { Box::from_raw(body.cast::<Body>()) };
        _ = catch_unwind(AssertUnwindSafe(body));
        std::ptr::null_mut()
    }
    let check = |status| match status {
        0 => Ok(()),
        _ => Err(io::Error::from_raw_os_error(status)),
    };
    let (mut attributes, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    let attributes = attributes.as_mut_ptr();
    // SAFETY: the attributes are used only while they are initialised. The box goes to the new
    // thread, and is taken back if there is none.
    unsafe {
        check(libc::pthread_attr_init(attributes))?;
        libc::pthread_attr_setstacksize(attributes, STACK_SIZE);
        libc::pthread_attr_setdetachstate(attributes, libc::PTHREAD_CREATE_DETACHED);
        let body = Box::into_raw(Box::new(body));
        let status = libc::pthread_create(thread.as_mut_ptr(), attributes, run, body.cast());
        libc::pthread_attr_destroy(attributes);
        check(status).inspect_err(|_| drop(Box::from_raw(body)))
    }
}

#[cfg(not(unix))]
pub(crate) fn spawn(body: Body) -> io::Result<()> {
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    thread.spawn(body).map(drop)
}
