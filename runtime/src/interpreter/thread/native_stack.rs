//! Noticing that the thread's stack is nearly used up.
//!
//! Before 3.14 CPython counts calls and not bytes, and its limits assume 8 MiB of C frames.

use super::record::ThreadRecord;
use crate::error::{Error, Exception, Result};

/// What is kept free for callbacks, for C code that Python calls, and for unwinding.
const RESERVE: usize = 256 << 10;

/// The far end of a stack. The default holds no address.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reserve {
    lowest: usize,
    size: usize,
}

impl Reserve {
    pub fn of_stack((lowest, size): (usize, usize)) -> Self {
        let size = RESERVE.min(size / 4);
        Self { lowest, size }
    }
}

/// A `RecursionError` if the stack is nearly full. There is none on a stack that is neither the
/// thread's own nor ours, such as a fibre's, whose size cannot be known.
#[inline]
pub(crate) fn check(thread: &ThreadRecord) -> Result<()> {
    #[cold]
    fn overflow() -> Error {
        let message =
            "this thread's stack is nearly full; recurse less, or give the thread a larger one";
        Exception::RecursionError.error(message.to_owned())
    }
    let (reserve, here) = (thread.reserve.get(), std::mem::MaybeUninit::<u8>::uninit());
    match (&raw const here).addr().wrapping_sub(reserve.lowest) < reserve.size {
        true => Err(overflow()),
        false => Ok(()),
    }
}

/// The lowest address and the size of this thread's stack.
#[cfg(target_os = "linux")]
pub(crate) fn extent() -> Option<(usize, usize)> {
    // Of the main thread's stack, musl tells only the part that has been used.
    if !cfg!(target_env = "gnu") && crate::interpreter::os::is_main_thread() {
        return None;
    }
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut lowest, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once they have been filled in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let status =
            libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut lowest, &raw mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        (status == 0).then_some((lowest.addr(), size))
    }
}

#[cfg(target_os = "macos")]
pub(crate) fn extent() -> Option<(usize, usize)> {
    // SAFETY: both calls only describe the calling thread.
    let (highest, size) = unsafe {
        let thread = libc::pthread_self();
        (
            libc::pthread_get_stackaddr_np(thread),
            libc::pthread_get_stacksize_np(thread),
        )
    };
    Some((highest.addr().checked_sub(size)?, size))
}

#[cfg(windows)]
pub(crate) fn extent() -> Option<(usize, usize)> {
    use windows_sys::Win32::System::Threading::GetCurrentThreadStackLimits;
    let (mut lowest, mut highest) = (0, 0);
    // SAFETY: it only writes the two integers.
    unsafe { GetCurrentThreadStackLimits(&raw mut lowest, &raw mut highest) };
    Some((lowest, highest.checked_sub(lowest)?))
}

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
pub(crate) fn extent() -> Option<(usize, usize)> {
    None
}
