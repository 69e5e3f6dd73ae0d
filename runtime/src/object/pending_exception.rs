//! Keeping an exception that C code has pending out of the way of safe Rust.

use std::ptr::null_mut;

use crate::ffi::PyObject;

/// The class, value and traceback of an exception, which is pending again once this drops.
pub(crate) struct PendingException(Option<[*mut PyObject; 3]>);

impl PendingException {
    /// # Safety
    /// The thread is attached, and is so when the result drops.
    #[inline]
    pub unsafe fn set_aside() -> Self {
        #[cold]
        unsafe fn fetch() -> [*mut PyObject; 3] {
            let [mut class, mut value, mut traceback] = [null_mut(); 3];
            let places = (&raw mut class, &raw mut value, &raw mut traceback);
            // SAFETY: the thread is attached, and the three places are writable.
            unsafe { raw!(PyErr_Fetch(places.0, places.1, places.2)) };
            [class, value, traceback]
        }
        // SAFETY: the thread is attached.
        unsafe {
            let is_pending = raw!(PyErr_Occurred()).is_some_and(|class| !class.is_null());
            Self(is_pending.then(|| fetch()))
        }
    }
}

impl Drop for PendingException {
    #[inline]
    fn drop(&mut self) {
        if let Some([class, value, traceback]) = self.0 {
            // SAFETY: the thread is attached, and these are the references that were fetched.
            unsafe { raw!(PyErr_Restore(class, value, traceback)) };
        }
    }
}
