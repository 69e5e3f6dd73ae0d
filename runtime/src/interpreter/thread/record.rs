//! What this crate knows of each thread that has attached, or on which Python has called Rust.
//!
//! It is on the heap, since macOS frees a thread's variables before the callback for its end.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};

use super::large_stack::{self, LargeStack};
use super::native_stack::{self, Reserve};
use super::thread_state;
use crate::ffi::PyThreadState;
use crate::interpreter::exit::gate;
use crate::interpreter::os;
use crate::symbol::guard::park_for_good;

pub(crate) struct ThreadRecord {
    /// How many [`RustFrames`] it has.
    depth: Cell<usize>,
    /// That of the stack on which it runs now.
    pub(crate) reserve: Cell<Reserve>,
    /// Whether Python's recursion limits assume more than its own stack has.
    pub(crate) has_small_stack: bool,
    /// Made at its first use, and borrowed while the thread runs on it.
    pub(crate) large_stack: RefCell<Option<LargeStack>>,
    /// The Python state that this crate made for it, or null.
    pub(crate) state: Cell<*mut PyThreadState>,
}

thread_local! {
    static OWN: Cell<Option<NonNull<ThreadRecord>>> = const { Cell::new(None) };
}

/// While this lives, the thread has Rust frames beneath any call into Python.
pub(crate) struct RustFrames(NonNull<ThreadRecord>);

impl RustFrames {
    /// Call it only once Python has been loaded.
    #[inline]
    pub fn enter() -> Self {
        let frames = Self(OWN.get().unwrap_or_else(create));
        let depth = &frames.thread().depth;
        depth.set(depth.get() + 1);
        frames
    }

    #[inline]
    pub fn thread(&self) -> &ThreadRecord {
        // SAFETY: this is not `Send`, and a record is freed only once its depth is zero.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for RustFrames {
    #[inline]
    fn drop(&mut self) {
        let depth = &self.thread().depth;
        depth.set(depth.get() - 1);
    }
}

#[cold]
fn create() -> NonNull<ThreadRecord> {
    let extent = native_stack::extent();
    let record = NonNull::from(Box::leak(Box::new(ThreadRecord {
        depth: Cell::new(0),
        reserve: Cell::new(extent.map(Reserve::of_stack).unwrap_or_default()),
        has_small_stack: extent.is_some_and(|(_, size)| large_stack::is_needed(size)),
        large_stack: RefCell::new(None),
        state: Cell::new(null_mut()),
    })));
    OWN.set(Some(record));
    os::on_thread_exit(record.as_ptr().cast(), thread_ends);
    record
}

/// # Safety
/// `record` is that of this thread, which is ending.
unsafe extern "C" fn thread_ends(record: *mut c_void) {
    let record = record.cast::<ThreadRecord>();
    OWN.set(NonNull::new(record));
    // Windows holds a lock here, so `parking` stops such a thread earlier.
    if cfg!(unix) {
        park_if_ended_by_finalization();
    }
    let frames = RustFrames::enter();
    thread_state::give_back(frames.thread());
    // Other code may have ended the thread inside Rust frames, and so on the large stack.
    let is_unused = frames.thread().depth.get() == 1;
    drop(frames);
    if is_unused {
        OWN.set(None);
        // SAFETY: it came from a box, and nothing refers to it now.
        drop(unsafe { Box::from_raw(record) });
    }
}

/// Call it as the thread ends. Before 3.14, finalisation ends each thread that wants the GIL, and
/// only glibc unwinds it as far as a [guard](crate::symbol::guard::Guard). Joining it would then
/// panic, and its stack would be freed under the scoped threads that borrow from it.
pub(crate) fn park_if_ended_by_finalization() {
    // SAFETY: a thread's record is alive for as long as it is in `OWN`.
    let has_rust_frames = (OWN.get()).is_some_and(|own| unsafe { own.as_ref() }.depth.get() > 0);
    if has_rust_frames && gate::is_finalizing() {
        park_for_good();
    }
}
