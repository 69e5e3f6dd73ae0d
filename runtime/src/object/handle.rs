//! References that outlive an attachment.

use std::fmt;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use super::{Object, release};
use crate::ffi::PyObject;
use crate::object::Python;

/// One reference to a Python object that can be stored, shared and dropped on any thread.
///
/// Dropping never attaches: on a detached thread the reference is given back by the next thread
/// that attaches or makes a handle.
///
/// ```
/// use python_capi::{Handle, Python};
///
/// let square: Handle = Python::attach(|py| Ok(py.eval("lambda n: n * n")?.unbind()))?;
/// let worker = std::thread::spawn(move || {
///     Python::attach(|py| square.bind(py).call((7,))?.extract::<i64>())
/// });
/// assert_eq!(worker.join().unwrap()?, 49);
/// # Ok::<(), python_capi::Error>(())
/// ```
#[repr(transparent)]
pub struct Handle(NonNull<PyObject>);

// SAFETY: the object is reached only with a token, and `Drop` checks that the thread is attached.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    /// [`Object::unbind`], for where no Python code may run.
    #[inline]
    pub(crate) fn new(object: Object<'_>) -> Self {
        Self(ManuallyDrop::new(object).0)
    }

    /// The object, for as long as the thread is attached.
    #[inline]
    pub fn bind<'py>(&self, _py: Python<'py>) -> &Object<'py> {
        // SAFETY: both types are transparent wrappers of the pointer, and the token proves `'py`.
        unsafe { &*ptr::from_ref(self).cast() }
    }

    /// The object, taking over this reference.
    #[inline]
    pub fn into_object(self, py: Python<'_>) -> Object<'_> {
        // SAFETY: the reference moves from the handle, which is not dropped.
        unsafe { Object::from_non_null(py, ManuallyDrop::new(self).0) }
    }

    /// Another reference to the same object. This is not `Clone`, since it needs an attached thread.
    #[inline]
    pub fn clone_ref(&self, py: Python<'_>) -> Self {
        self.bind(py).clone().unbind()
    }
}

impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this reference is ours to give back.
        unsafe { release::now_or_later(self.0) }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.0).finish()
    }
}
