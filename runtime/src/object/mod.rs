//! The token that proves attachment, and owned references.

pub(crate) mod attached;
pub(crate) mod collector;
mod count;
mod handle;
pub(crate) mod inline;
mod owner;
pub(crate) mod pending_exception;
pub(crate) mod queue;
pub(crate) mod release;
mod text;
mod token;

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

pub use handle::Handle;
pub use token::Python;

use crate::capi::{CApi, wrapper};
use crate::error::Result;
use crate::ffi::{PyObject, PyTypeObject};
use crate::symbol::Symbol;

/// One reference to a Python object, usable while the thread is attached.
///
/// Cloning adds a reference and dropping gives it back. To keep an object beyond `'py`, or to send
/// it to another thread, [`unbind`](Self::unbind) it. `Display` is `str()` and `Debug` is `repr()`.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let words = py.list(["b", "a"])?;
/// words.call_method("sort", ())?;
/// assert_eq!(words.get_item(0)?.as_str()?, "a");
/// assert_eq!(words.extract::<Vec<String>>()?, ["a", "b"]);
/// # Ok(()) }).unwrap();
/// ```
#[repr(transparent)]
pub struct Object<'py>(NonNull<PyObject>, PhantomData<Python<'py>>);

impl<'py> Object<'py> {
    /// # Safety
    /// The caller owns a reference to `pointer`, and gives it up.
    #[inline]
    pub(crate) unsafe fn from_non_null(_py: Python<'py>, pointer: NonNull<PyObject>) -> Self {
        Self(pointer, PhantomData)
    }

    /// Takes over a new reference. NULL becomes the pending exception.
    ///
    /// # Safety
    /// `pointer` is null, or the caller owns a reference to it and gives that up.
    #[inline]
    pub unsafe fn from_owned_ptr(py: Python<'py>, pointer: *mut PyObject) -> Result<Self> {
        // SAFETY: the pointer is null, or a reference that the caller gives up.
        unsafe { wrapper::owned(py, pointer) }.ok_or_else(|| wrapper::failure(py, "a call"))
    }

    /// Adds a reference to a borrowed one. NULL becomes the pending exception.
    ///
    /// # Safety
    /// `pointer` is null or points at an object that stays alive during this call.
    #[inline]
    pub unsafe fn from_borrowed_ptr(py: Python<'py>, pointer: *mut PyObject) -> Result<Self> {
        // SAFETY: the pointer is null, or an object that the caller keeps alive.
        unsafe { wrapper::borrowed(py, pointer) }.ok_or_else(|| wrapper::failure(py, "a call"))
    }

    /// The pointer, valid while this reference lives.
    #[inline]
    pub fn as_ptr(&self) -> *mut PyObject {
        self.0.as_ptr()
    }

    /// The pointer, with the reference: the caller must release it.
    #[inline]
    pub fn into_ptr(self) -> *mut PyObject {
        ManuallyDrop::new(self).as_ptr()
    }

    /// The token that this object proves.
    #[inline]
    pub fn py(&self) -> Python<'py> {
        // SAFETY: an `Object<'py>` exists only while the thread is attached for `'py`.
        unsafe { Python::assume_attached() }
    }

    /// Turns this into a reference that can be stored, sent and dropped anywhere.
    ///
    /// It also releases the handles that detached threads have dropped, so that they cannot pile up
    /// during one long `attach`. As with any drop, that may run Python code.
    #[inline]
    pub fn unbind(self) -> Handle {
        release::drain(self.py());
        Handle::new(self)
    }

    /// `self is other`.
    #[inline]
    pub fn is(&self, other: &Object<'_>) -> bool {
        self.0 == other.0
    }

    /// `self is None`.
    #[inline]
    pub fn is_none(&self) -> bool {
        CApi::symbols()._Py_NoneStruct().find() == Some(self.as_ptr())
    }

    /// `type(self)`.
    #[inline]
    pub fn get_type(&self) -> Result<Self> {
        CApi::PyObject_Type(self.py(), self)
    }

    /// The real type, valid until Python code next runs.
    #[inline]
    pub(crate) fn type_ptr(&self) -> *mut PyTypeObject {
        inline::type_of(self)
    }

    /// Whether the real type is exactly the built-in `class`.
    #[inline(always)]
    pub(crate) fn is_exactly(&self, class: &Symbol<*mut PyTypeObject>) -> bool {
        #[cold]
        #[inline(never)]
        fn by_calls(object: &Object<'_>, class: &Symbol<*mut PyTypeObject>) -> bool {
            class.find().is_some_and(|class| class == object.type_ptr())
        }
        inline::has_type(self, class.untyped()).unwrap_or_else(|| by_calls(self, class))
    }

    /// Whether the real type is the built-in `class` or derives from it.
    #[inline]
    pub(crate) fn is_a(&self, class: &Symbol<*mut PyTypeObject>) -> bool {
        #[inline(never)]
        fn by_calls(object: &Object<'_>, class: &Symbol<*mut PyTypeObject>) -> bool {
            class.find().is_some_and(|class| object.has_base(class))
        }
        inline::has_type(self, class.untyped()) == Some(true) || by_calls(self, class)
    }

    /// [`has_base`](Self::has_base), for a class that is at hand as an object.
    #[inline]
    pub(crate) fn is_of(&self, class: &Object<'_>) -> bool {
        self.has_base(class.as_ptr().cast())
    }

    /// Whether the real type is `class` or derives from it. `class` is only compared, never read.
    #[inline]
    pub(crate) fn has_base(&self, class: *mut PyTypeObject) -> bool {
        let own = self.type_ptr();
        // SAFETY: the thread is attached, and the object keeps its type alive.
        own == class || unsafe { raw!(PyType_IsSubtype(own, class)) } == Some(1)
    }
}

impl Clone for Object<'_> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: the thread is attached and `self` keeps the object alive.
        unsafe { count::add_reference(self.0) };
        Self(self.0, PhantomData)
    }
}

impl Drop for Object<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the thread is attached and this reference is ours to give back.
        unsafe { count::drop_reference(self.0) }
    }
}
