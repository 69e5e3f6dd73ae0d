//! Python's contiguous memory, seen from Rust.

use std::ptr::NonNull;

use super::element::Element;
use super::request::Request;
use super::view::view;
use crate::error::{Error, Result};
use crate::object::Object;

/// The memory of a numpy array, `bytes`, `array.array` or other buffer, as items of type `T`.
///
/// Get one with [`Object::extract`], or as a function's parameter. That checks that the items are
/// `T`s, aligned, and contiguous in C order; nothing is copied or converted. The memory stays in
/// place while the `Buffer` lives. It can be used and dropped on any thread, attached or not.
/// For memory with gaps or in another order, see [`Array`](crate::Array).
///
/// Python code and other threads can write to the memory at any time, even if this view of it is
/// read-only. So items are read and written by value, each atomically, and a slice is `unsafe`.
///
/// ```
/// # use python_capi::Buffer;
/// # python_capi::Python::attach(|py| {
/// let array = py.import("array")?.call_method("array", ("d", [1.5, 2.5]))?;
/// let buffer: Buffer<f64> = array.extract()?;
/// assert_eq!(py.detach(|| buffer.iter().sum::<f64>()), 4.0);
/// # Ok(()) }).unwrap();
/// ```
///
/// # Known hole
/// `ctypes.resize` and numpy's `__setstate__` move memory even while it is exported. That leaves a
/// `Buffer` dangling, as it does a `memoryview`.
pub struct Buffer<T> {
    request: Request<T>,
    len: usize,
}

view!(Buffer);

impl<T: Element> Buffer<T> {
    fn new(request: Request<T>, object: &Object<'_>) -> Result<Self> {
        if !request.is_c_contiguous() {
            return Err(Error::value_error(format!(
                "expected a C-contiguous buffer, got {} with gaps or in another order; \
                 extract an `Array`, which takes any strides, or copy it first, as numpy's `copy()` method does",
                object.type_name()
            )));
        }
        let len = request.view().len as usize / size_of::<T>();
        Ok(Self { request, len })
    }

    /// The item at `index`, counted in C order through all dimensions.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        // SAFETY: the item is within the buffer, whose alignment was checked.
        (index < self.len()).then(|| unsafe { T::load(self.as_ptr().add(index)) })
    }

    /// The items in C order, each read when it is reached.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Send {
        // SAFETY: as for `get`.
        (0..self.len()).map(|index| unsafe { T::load(self.as_ptr().add(index)) })
    }

    /// A copy of the items, in C order.
    pub fn to_vec(&self) -> Vec<T> {
        self.iter().collect()
    }

    /// Writes the item at `index`.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    #[inline]
    pub fn set(&self, index: usize, item: T) -> Result<()> {
        self.write(index, &[item])
    }

    /// Writes `items`, the first of them at `index`.
    ///
    /// # Errors
    /// `BufferError` if the view is read-only, and `IndexError` if they do not all fit. Nothing is
    /// written then.
    #[inline]
    pub fn write(&self, index: usize, items: &[T]) -> Result<()> {
        if self.is_read_only() || index > self.len() || items.len() > self.len() - index {
            return Err(self.refusal(index, items.len()));
        }
        for (offset, item) in items.iter().enumerate() {
            // SAFETY: the place is within a writable, aligned buffer, and no safe code borrows it.
            unsafe { item.store(self.as_ptr().add(index + offset)) };
        }
        Ok(())
    }

    #[cold]
    fn refusal(&self, index: usize, count: usize) -> Error {
        self.request.refused_write(format_args!(
            "{count} item(s) at index {index} of a buffer of {}",
            self.len()
        ))
    }

    /// The items as a slice.
    ///
    /// # Safety
    /// Nothing writes to the memory while the slice lives: no Python code, no other thread and no
    /// other `Buffer`. Being attached does not ensure that, since numpy writes while detached.
    /// For `bool`, every byte is 0 or 1.
    #[inline]
    pub unsafe fn as_slice(&self) -> &[T] {
        let start = if self.is_empty() {
            NonNull::dangling().as_ptr()
        } else {
            self.as_ptr()
        };
        // SAFETY: the items are aligned, contiguous `T`s, and the caller says that they stay as they are.
        unsafe { std::slice::from_raw_parts(start, self.len()) }
    }
}
