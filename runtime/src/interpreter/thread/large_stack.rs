//! Running Python on a second stack, if the thread's own is too small for it.
//!
//! Before 3.14, CPython stops a recursion after so many calls, which can take 8 MiB. Rust, tokio
//! and rayon give a thread 2 MiB. From 3.14 it measures the thread's own stack, and must stay there.

use super::native_stack::Reserve;
use super::record::RustFrames;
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
#[inline]
pub(crate) fn run<T>(work: impl FnOnce() -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    run_erased(&mut || result = work.take().map(|work| work()));
    result.expect("the work was called")
}

fn run_erased(work: &mut dyn FnMut()) {
    /// Puts the thread back as it was, after a panic too.
    struct Visit(RustFrames, Reserve, Option<LargeStack>);
    impl Drop for Visit {
        fn drop(&mut self) {
            let thread = self.0.thread();
            thread.has_small_stack.set(true);
            thread.reserve.set(self.1);
            thread.large_stack.set(self.2.take());
        }
    }
    let frames = RustFrames::enter();
    let thread = frames.thread();
    if !thread.has_small_stack.replace(false) {
        return work();
    }
    let stack = thread.large_stack.take().or_else(|| switch::new(SIZE));
    let own_reserve = thread.reserve.get();
    let Visit(frames, _, stack) = &mut Visit(frames, own_reserve, stack);
    match stack {
        Some(stack) => {
            let lowest = switch::highest_address(stack) - SIZE;
            let reserve = Reserve::of_stack((lowest, SIZE));
            frames.thread().reserve.set(reserve);
            switch::call_on(stack, work);
        }
        None => work(),
    }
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
