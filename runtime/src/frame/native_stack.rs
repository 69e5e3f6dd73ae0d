//! Noticing that the thread's stack is nearly used up.
//!
//! Under a hook every Python call takes native stack. CPython counts on those calls taking none,
//! and does not measure the stack before 3.14.

use std::cell::Cell;

/// What is kept free for callbacks, for C code that Python calls, and for unwinding.
const RESERVE: usize = 256 << 10;

thread_local! {
    /// The lowest address and the size of this thread's reserve.
    static RESERVED: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

/// False on a stack that is not the thread's own, such as a fibre's, whose size cannot be known.
#[inline]
pub(super) fn is_nearly_full() -> bool {
    let (lowest, reserve) = RESERVED.get().unwrap_or_else(measure);
    let here = 0_u8;
    (&raw const here).addr().wrapping_sub(lowest) < reserve
}

#[cold]
fn measure() -> (usize, usize) {
    let reserved = extent().map_or((0, 0), |(lowest, size)| (lowest, RESERVE.min(size / 4)));
    RESERVED.set(Some(reserved));
    reserved
}

/// The lowest address and the size of this thread's stack.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn extent() -> Option<(usize, usize)> {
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
fn extent() -> Option<(usize, usize)> {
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
fn extent() -> Option<(usize, usize)> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentThreadStackLimits(lowest: *mut usize, highest: *mut usize);
    }
    let (mut lowest, mut highest) = (0, 0);
    // SAFETY: it only writes the two integers.
    unsafe { GetCurrentThreadStackLimits(&raw mut lowest, &raw mut highest) };
    Some((lowest, highest.checked_sub(lowest)?))
}

#[cfg(not(any(
    all(target_os = "linux", target_env = "gnu"),
    target_os = "macos",
    windows
)))]
fn extent() -> Option<(usize, usize)> {
    None
}
