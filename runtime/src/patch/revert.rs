//! Reverting a patch, on request or when it is dropped.

use std::fmt;

use super::original::Original;
use super::registry;
use super::stack::AppliedPatch;
use crate::capi::CApi;
use crate::error::Result;
use crate::export::opaque;
use crate::interpreter::trampoline::unraisable;
use crate::object::attached::is_attached;
use crate::object::{Handle, Python};

/// A live patch. Dropping it reverts it.
///
/// It can be sent to and dropped on any thread. Like a [`Handle`] it never attaches: dropped on a
/// detached thread, it is reverted when a thread next attaches or calls a Rust closure. Once
/// Python is being finalised, dropping it does nothing.
///
/// ```
/// # use python_capi::patch::Patch;
/// # python_capi::Python::attach(|py| {
/// let patch = Patch::builder(&py.eval("str")?, "shout").replace(py.eval("lambda s: s.upper()")?)?;
/// assert_eq!(py.eval("'hi'.shout()")?.as_str()?, "HI");
/// drop(patch);
/// assert!(py.eval("'hi'.shout()").is_err());
/// # Ok(()) }).unwrap();
/// ```
///
/// # Known hole
/// C code may read the result of a method without checking its type. A replacement that returns
/// the wrong type can then crash the process, as a Python subclass that overrides the method can.
/// The results of `__new__`, `str.replace` and `bytes.replace` are checked.
#[must_use = "the patch is reverted when this is dropped; call `keep` to leave it in place"]
pub struct Patch {
    pub(super) own: Undo,
    /// A patch of `__setattr__` comes with one of `__delattr__`, and the reverse.
    pub(super) paired: Option<Undo>,
    pub(super) has_original: bool,
}

impl Patch {
    /// What the patch hides, unless it added the name or replaced a `None`.
    pub fn original(&self) -> Option<Original> {
        self.has_original
            .then(|| Original(self.own.applied.clone()))
    }

    /// Undoes the patch, and leaves those made before and after it. The replacement may call this.
    pub fn revert(self, py: Python<'_>) -> Result<()> {
        self.own.revert(py)?;
        self.paired.map_or(Ok(()), |paired| paired.revert(py))
    }

    /// Leaves the patch in place for good.
    pub fn keep(self) {
        std::mem::forget(self);
    }
}

impl fmt::Debug for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Patch")
            .field(&self.own.applied.stack.name)
            .finish()
    }
}

/// Reverts one patch when dropped.
pub(super) struct Undo {
    applied: AppliedPatch,
    /// Holds a [`RevertWhenFreed`]. If a detached thread drops this, the next attach frees it.
    _object: Handle,
}

impl Undo {
    pub fn new(py: Python<'_>, applied: AppliedPatch) -> Result<Self> {
        // If there is no memory for the object, dropping its value still reverts the patch.
        let _object = opaque::wrap(py, RevertWhenFreed(applied.clone()))?.unbind();
        Ok(Self { applied, _object })
    }

    fn revert(self, py: Python<'_>) -> Result<()> {
        registry::remove(py, &self.applied)
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        // Freeing the object would revert too, but without the GIL that may happen much later,
        // on the thread that made the object.
        if is_attached() {
            // SAFETY: the thread was just seen to be attached.
            unsafe { remove_quietly(&self.applied) }
        }
    }
}

/// # Safety
/// The thread is attached.
unsafe fn remove_quietly(applied: &AppliedPatch) {
    if applied.stack.holds(applied.id) && !CApi::Py_IsFinalizing().unwrap_or(false) {
        // SAFETY: the caller is attached.
        unsafe { unraisable(|py| registry::remove(py, applied)) }
    }
}

struct RevertWhenFreed(AppliedPatch);

impl Drop for RevertWhenFreed {
    fn drop(&mut self) {
        // SAFETY: a Python object owns this, so only an attached thread drops it.
        unsafe { remove_quietly(&self.0) }
    }
}
