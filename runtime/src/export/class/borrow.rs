//! Checked borrows of an instance's value: many shared ones, or one exclusive.
//!
//! Each level of an instance counts its own, so a method can borrow its class's value and a base's at once.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::level::{Level, Part};
use crate::error::{Error, Exception};

const NO_VALUE: usize = 0;
/// Each shared borrow adds one to this.
const UNBORROWED: usize = 1;
/// The instance has been finalised, and its value is gone.
const DROPPED: usize = usize::MAX - 1;
const EXCLUSIVE: usize = usize::MAX;

/// Whether a level whose flag is in `state` has a value, borrowed or not.
#[inline]
pub(super) fn has_value(state: usize) -> bool {
    !matches!(state, NO_VALUE | DROPPED)
}

/// Whether a level has its value, and who borrows it. Only attached threads change it.
#[repr(transparent)]
pub(super) struct Flag(AtomicUsize);

impl Flag {
    #[inline]
    pub fn has_value(&self) -> bool {
        has_value(self.0.load(Acquire))
    }

    #[inline]
    pub fn set_unborrowed(&self) {
        self.0.store(UNBORROWED, Release);
    }

    #[inline]
    pub fn set_dropped(&self) {
        self.0.store(DROPPED, Release);
    }

    /// Takes an unborrowed value for good, so that it can be dropped. It is one step, so no other
    /// thread finds the value borrowed meanwhile. The error is the state that prevents it.
    pub fn give_up_value(&self) -> Result<usize, usize> {
        (self.0).compare_exchange(UNBORROWED, DROPPED, Acquire, Relaxed)
    }

    /// Adds a shared borrow to any that there are.
    #[cold]
    fn share_again(&self) -> Result<usize, usize> {
        self.0.fetch_update(Acquire, Relaxed, |state| {
            (UNBORROWED..DROPPED - 1)
                .contains(&state)
                .then(|| state + 1)
        })
    }
}

/// The count of one borrow, from when it begins until this is dropped.
pub struct Claim {
    flag: Cell<Option<NonNull<Flag>>>,
    is_exclusive: Cell<bool>,
}

// SAFETY: the flag is atomic.
unsafe impl Send for Claim {}

impl Claim {
    /// A claim on nothing yet.
    #[inline(always)]
    #[allow(clippy::new_without_default, reason = "only generated code makes one")]
    pub const fn new() -> Self {
        Self {
            flag: Cell::new(None),
            is_exclusive: Cell::new(false),
        }
    }

    /// Begins a shared borrow. The error is the state that prevents it.
    ///
    /// # Safety
    /// `part` is that of this level in an instance that outlives the claim.
    #[inline(always)]
    pub(super) unsafe fn share(&self, level: &Level, part: Part) -> Result<(), usize> {
        // SAFETY: the instance outlives the claim.
        let Some(flag) = (unsafe { level.flag(part) }) else {
            return Ok(());
        };
        if !level.layout.counts_borrows {
            return flag.has_value().then_some(()).ok_or(NO_VALUE);
        }
        if (flag
            .0
            .compare_exchange(UNBORROWED, UNBORROWED + 1, Acquire, Relaxed))
        .is_err()
        {
            flag.share_again()?;
        }
        self.hold(flag, false);
        Ok(())
    }

    /// Begins the exclusive borrow. The error is the state that prevents it.
    ///
    /// # Safety
    /// As for [`share`](Self::share).
    #[inline(always)]
    pub(super) unsafe fn take(&self, level: &Level, part: Part) -> Result<(), usize> {
        // SAFETY: the instance outlives the claim.
        let flag = unsafe { level.flag(part) };
        // A value whose borrows are not counted may be shared at any time.
        let flag = (flag.filter(|_| level.layout.counts_borrows)).ok_or(UNBORROWED + 1)?;
        (flag.0).compare_exchange(UNBORROWED, EXCLUSIVE, Acquire, Relaxed)?;
        self.hold(flag, true);
        Ok(())
    }

    #[inline(always)]
    fn hold(&self, flag: &Flag, is_exclusive: bool) {
        self.flag.set(Some(flag.into()));
        self.is_exclusive.set(is_exclusive);
    }

    /// Ends the borrow before the claim is dropped.
    ///
    /// # Safety
    /// No reference that the borrow gave is used after this.
    #[inline(always)]
    pub unsafe fn end(&self) {
        // SAFETY: the instance outlives the claim.
        match self.flag.take().map(|flag| unsafe { flag.as_ref() }) {
            Some(flag) if self.is_exclusive.get() => flag.set_unborrowed(),
            Some(flag) => _ = flag.0.fetch_sub(1, Release),
            None => {}
        }
    }
}

impl Drop for Claim {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: a reference that the borrow gave borrows this claim, or lives beside it.
        unsafe { self.end() }
    }
}

/// The error of a borrow that `state` prevents.
#[cold]
pub(super) fn refusal(class: &str, state: usize) -> Error {
    let message = match state {
        NO_VALUE => {
            return Error::type_error(format!(
                "this object has no value, since {class}.__new__ did not make it"
            ));
        }
        DROPPED => format!(
            "this {class} was dropped when Python finalised it, and a `__del__` cannot use or rescue it after that; keep a reference to it for as long as it is needed"
        ),
        EXCLUSIVE => format!(
            "this {class} is already mutably borrowed: another argument, a call in progress or another thread is changing it"
        ),
        _ => format!(
            "this {class} cannot be changed while it is borrowed: another argument, a call in progress or another thread is using it"
        ),
    };
    Exception::RuntimeError.error(message)
}
