//! Running Python on a second stack, if the thread's own is too small for it.
//!
//! Before 3.14, CPython stops a recursion after so many calls, which can take 8 MiB. Rust, tokio
//! and rayon give a thread 2 MiB. From 3.14 it measures the thread's own stack, and must stay there.

use super::native_stack::Reserve;
use super::record::{RustFrames, ThreadRecord};
use crate::library::Library;

/// A little under 8 MiB, since the system keeps a part of a stack for itself.
const ENOUGH: usize = 7 << 20;
/// Only the pages that are used take memory.
const SIZE: usize = (if usize::BITS == 64 { 16 } else { 8 }) << 20;

pub(crate) use switch::LargeStack;

pub(crate) fn is_needed(own_size: usize) -> bool {
    own_size < ENOUGH && Library::current().is_some_and(|library| library.version() < (3, 14))
}

/// Calls `work` on this thread's large stack, or where it is if it needs none or none can be had.
pub(crate) fn run<T>(work: impl FnOnce() -> T) -> T {
    run_on(RustFrames::enter().thread(), work)
}

/// As [`run`], for a caller that has this thread's record.
#[inline]
pub(super) fn run_on<T>(thread: &ThreadRecord, work: impl FnOnce() -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    run_erased(thread, &mut || result = work.take().map(|work| work()));
    result.expect("the work was called")
}

fn run_erased(thread: &ThreadRecord, work: &mut dyn FnMut()) {
    /// Gives the thread its own reserve again, after a panic too.
    struct Restore<'a>(&'a ThreadRecord, Reserve);
    impl Drop for Restore<'_> {
        #[inline]
        fn drop(&mut self) {
            self.0.reserve.set(self.1);
        }
    }
    let free = thread.large_stack.try_borrow_mut().ok();
    let Some(mut stack) = free.filter(|_| thread.has_small_stack) else {
        return work();
    };
    if stack.is_none() {
        *stack = switch::new(SIZE);
    }
    let Some(stack) = &mut *stack else {
        return work();
    };
    let reserve = Reserve::of_stack((switch::highest_address(stack) - SIZE, SIZE));
    let _restore = Restore(thread, thread.reserve.replace(reserve));
    switch::call_on(stack, work);
}

#[cfg(any(
    target_arch = "x86_64",
    target_arch = "x86",
    all(target_arch = "aarch64", unix)
))]
mod switch {
    pub use corosensei::on_stack as call_on;
    pub use corosensei::stack::DefaultStack as LargeStack;
    use corosensei::stack::Stack;

    pub fn new(size: usize) -> Option<LargeStack> {
        LargeStack::new(size).ok()
    }

    pub fn highest_address(stack: &LargeStack) -> usize {
        stack.base().get()
    }
}

#[cfg(not(any(
    target_arch = "x86_64",
    target_arch = "x86",
    all(target_arch = "aarch64", unix)
)))]
mod switch {
    pub enum LargeStack {}

    pub fn new(_size: usize) -> Option<LargeStack> {
        None
    }

    pub fn highest_address(stack: &LargeStack) -> usize {
        match *stack {}
    }

    pub fn call_on(stack: &mut LargeStack, _work: &mut dyn FnMut()) {
        match *stack {}
    }
}
