//! Asking an object for its memory.

use std::ffi::{CStr, c_char};
use std::fmt;
use std::marker::PhantomData;
use std::ptr::null;

use super::element::{Element, holds};
use crate::api::packages::{is_instance, loaded};
use crate::capi::CApi;
use crate::error::{Error, Exception, Result};
use crate::ffi::{Py_buffer, PyBUF_FULL_RO, PyObject};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Handle, Object};

/// A granted request for items of type `T`. The exporter keeps the memory in place until this is dropped.
pub(super) struct Request<T> {
    view: *mut Py_buffer,
    /// Owns the view and releases it, so that dropping works on any thread as it does for a handle.
    _capsule: Handle,
    _resize_lock: Option<Handle>,
    item: PhantomData<T>,
}

// SAFETY: the view is only read, and the capsule is a handle.
unsafe impl<T: Send> Send for Request<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Request<T> {}

impl<T: Element> Request<T> {
    /// Asks for aligned items, with any strides.
    pub fn of(object: &Object<'_>) -> Result<Self> {
        let request = Self::new(object)?;
        let (item_size, format) = (request.view().itemsize, request.format());
        if !holds::<T>(format.to_bytes(), item_size as usize) {
            return Err(Error::type_error(format!(
                "expected a buffer of {} (format {:?}), got {} with {item_size}-byte items of format {format:?}; \
                 convert it first, as numpy's `astype` does",
                T::NAME,
                T::FORMAT,
                object.type_name(),
            )));
        }
        if is_instance(object, "numpy.ma", "MaskedArray")? {
            let masked = object.py().import("numpy.ma")?;
            if masked.call_method("is_masked", (object,))?.is_truthy()? {
                return Err(Error::value_error(format!(
                    "expected a buffer, got {} with items hidden by a mask; \
                     replace them first with `filled(value)`, or take its `data` and `mask` apart",
                    object.type_name()
                )));
            }
        }
        if !request.is_aligned() {
            return Err(Error::value_error(format!(
                "expected an aligned buffer, got {} with items at addresses that are no multiple of their size; \
                 copy it first, as numpy's `copy()` method does",
                object.type_name()
            )));
        }
        Ok(request)
    }

    /// Accepts any strides and format, so that the caller can say what is wrong with them.
    fn new(object: &Object<'_>) -> Result<Self> {
        let py = object.py();
        // SAFETY: a zeroed view has no exporter, so releasing it does nothing. The capsule owns the
        // box once it exists, and keeps it in place: some exporters point into the view itself.
        unsafe {
            let view = Box::into_raw(Box::new(std::mem::zeroed::<Py_buffer>()));
            let capsule = CApi::PyCapsule_New(py, view.cast(), None, Some(release))
                .inspect_err(|_| drop(Box::from_raw(view)))?;
            if let Err(error) = CApi::PyObject_GetBuffer(py, object, view, PyBUF_FULL_RO) {
                (*view).obj = std::ptr::null_mut();
                return Err(if error.is(py, Exception::TypeError) {
                    Error::expected("a buffer, such as a numpy array", object)
                } else {
                    error
                });
            }
            Ok(Self {
                view,
                _capsule: capsule.unbind(),
                _resize_lock: resize_lock(object)?,
                item: PhantomData,
            })
        }
    }

    #[inline]
    pub fn view(&self) -> &Py_buffer {
        // SAFETY: the view was filled, and stays as it is while the capsule lives.
        unsafe { &*self.view }
    }

    fn format(&self) -> &CStr {
        let format = self.view().format;
        if format.is_null() {
            return c"B";
        }
        // SAFETY: a view's format is a C string that lasts until it is released.
        unsafe { CStr::from_ptr(format) }
    }

    pub fn shape(&self) -> &[usize] {
        let view = self.view();
        if view.shape.is_null() {
            return &[];
        }
        // SAFETY: a view's shape is `ndim` lengths, none negative, that last until it is released.
        unsafe { std::slice::from_raw_parts(view.shape.cast(), view.ndim as usize) }
    }

    /// In bytes. ctypes leaves them out, which means C order.
    pub fn strides(&self) -> Option<&[isize]> {
        let strides = self.view().strides;
        // SAFETY: a view has a stride for each length of its shape, if it has any.
        (!strides.is_null())
            .then(|| unsafe { std::slice::from_raw_parts(strides, self.shape().len()) })
    }

    fn is_aligned(&self) -> bool {
        let fits = |bytes: usize| bytes.is_multiple_of(T::ALIGNMENT);
        let mut axes = self.shape().iter().zip(self.strides().unwrap_or_default());
        self.view().len == 0
            || fits(self.view().buf.addr())
                && axes.all(|(&length, stride)| length <= 1 || fits(stride.unsigned_abs()))
    }

    #[inline]
    pub fn is_read_only(&self) -> bool {
        self.view().readonly != 0
    }

    /// Why a write was refused. `out_of_range` describes it.
    #[cold]
    pub fn refused_write(&self, out_of_range: fmt::Arguments<'_>) -> Error {
        if self.is_read_only() {
            return buffer_error("cannot write to a read-only buffer".to_owned());
        }
        let message = format!("cannot write {out_of_range}");
        Exception::IndexError.error(message)
    }

    pub fn is_c_contiguous(&self) -> bool {
        // SAFETY: the view is live, and the call only reads it.
        unsafe { raw!(PyBuffer_IsContiguous(self.view, b'C' as c_char)) == Some(1) }
    }
}

/// A weak reference to the numpy array that owns the memory, if one does. numpy's
/// `resize(refcheck=False)` frees memory that is exported, but not that of an array with such a reference.
fn resize_lock(object: &Object<'_>) -> Result<Option<Handle>> {
    let Some(ndarray) = loaded(object, "numpy", "ndarray")? else {
        return Ok(None);
    };
    let mut owner = object.clone();
    loop {
        let next = if owner.is_exactly(CApi::symbols().PyMemoryView_Type()) {
            owner.getattr("obj")?
        } else if owner.is_of(&ndarray) {
            // A subclass may give `base` another meaning.
            ndarray.getattr("base")?.call_method("__get__", (&owner,))?
        } else {
            return Ok(None);
        };
        if next.is_none() {
            return Ok(Some(
                CApi::PyWeakref_NewRef(object.py(), &owner, None)?.unbind(),
            ));
        }
        owner = next;
    }
}

unsafe extern "C" fn release(capsule: *mut PyObject) {
    // SAFETY: Python calls this attached and once, with the unnamed capsule of `Request::new`.
    unsafe {
        unraisable(|py| match raw!(PyCapsule_GetPointer(capsule, null())) {
            Some(view) => {
                let released = CApi::PyBuffer_Release(py, view.cast());
                drop(Box::from_raw(view.cast::<Py_buffer>()));
                released
            }
            None => Ok(()),
        });
    }
}

pub(super) fn buffer_error(message: String) -> Error {
    Exception::BufferError.error(message)
}
