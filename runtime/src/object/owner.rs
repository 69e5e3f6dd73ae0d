//! The thread that owns an object, on free-threaded builds.
//!
//! An object's header has that thread's id, and a count of references that only it changes. So the
//! owner needs no atomic addition, and other threads use a second count.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use crate::capi::catalog::offsets;
use crate::ffi::PyObject;

/// The owner's count in an object that is never freed. It does not change.
pub(super) const IMMORTAL: u32 = u32::MAX;
/// Constants, for speed. [`is_known`] compares them with the catalog's.
const ID_OFFSET: usize = 0;
const COUNT_OFFSET: usize = 12;

/// Whether this build has such a header.
pub(super) fn is_known() -> bool {
    let offsets = (offsets::OB_TID.get(), offsets::OB_REF_LOCAL.get());
    thread_id().is_some() && offsets == (Some(ID_OFFSET), Some(COUNT_OFFSET))
}

/// # Safety
/// The header [`is_known`], and `object` is alive while the result is used.
#[inline(always)]
pub(super) unsafe fn count<'a>(object: NonNull<PyObject>) -> &'a AtomicU32 {
    // SAFETY: the caller knows the header and keeps the object alive, and CPython too uses this
    // member atomically.
    unsafe { AtomicU32::from_ptr(object.byte_add(COUNT_OFFSET).cast().as_ptr()) }
}

/// # Safety
/// The header [`is_known`], the thread is attached, and `object` is alive.
#[inline(always)]
pub(super) unsafe fn is_this_thread(object: NonNull<PyObject>) -> bool {
    // SAFETY: as in `count`.
    let id = unsafe { AtomicUsize::from_ptr(object.byte_add(ID_OFFSET).cast().as_ptr()) };
    Some(id.load(Relaxed)) == thread_id()
}

/// The thread pointer, on the targets where that is known to be what CPython's `_Py_ThreadId` gives.
#[inline(always)]
#[allow(unreachable_code, unused_macros, reason = "each target uses a part")]
fn thread_id() -> Option<usize> {
    macro_rules! read {
        ($instruction:literal) => {{
            let id;
            // SAFETY: it only reads the thread pointer.
            unsafe { std::arch::asm!($instruction, out(reg) id, options(nostack, preserves_flags)) };
            return Some(id);
        }};
    }
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    read!("mov {}, fs:[0]");
    #[cfg(all(target_os = "linux", target_arch = "aarch64"))]
    read!("mrs {}, tpidr_el0");
    None
}
