//! Lending Rust's memory to Python.

use std::ptr::NonNull;

use super::element::{Element, exported_format};
use super::exporter::{self, Loan};
use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Object, Python};

impl<'py> Python<'py> {
    /// Shows the items of `owner` to Python as a read-only `memoryview`, without copying them.
    ///
    /// `owner` is dropped when the last view of it is gone, numpy's arrays and slices included.
    /// To go on reading the items from Rust, lend a clone of an `Arc<[T]>`.
    ///
    /// ```
    /// # python_capi::Python::attach(|py| {
    /// let view = py.lend(vec![1.5, 2.5])?;
    /// assert_eq!(py.eval("sum")?.call((view,))?.extract::<f64>()?, 4.0);
    /// # Ok(()) }).unwrap();
    /// ```
    pub fn lend<T: Element>(self, owner: impl AsRef<[T]> + Send + 'static) -> Result<Object<'py>> {
        // An array holds its items in itself, so they are located once it has stopped moving.
        let owner = Pinned::new(owner);
        // SAFETY: the owner is alive, and stays borrowed like this until it is dropped.
        let items = NonNull::from(unsafe { owner.0.as_ref() }.as_ref());
        // SAFETY: the items last as long as that borrow, and are lent for reading.
        unsafe { self.view_of(items, true, Box::new(owner)) }
    }

    /// Gives `items` to Python as a writable `memoryview`, without copying them.
    ///
    /// Python may write to them at any time from here on, so Rust reaches them only through a
    /// [`Buffer`](crate::Buffer) extracted from the view. They are freed with the last view.
    ///
    /// ```
    /// # use python_capi::Buffer;
    /// # python_capi::Python::attach(|py| {
    /// let view = py.lend_mut(vec![0_u8; 2])?;
    /// view.set_item(1, 7)?;
    /// assert_eq!(view.extract::<Buffer<u8>>()?.to_vec(), [0, 7]);
    /// # Ok(()) }).unwrap();
    /// ```
    pub fn lend_mut<T: Element>(self, mut items: Vec<T>) -> Result<Object<'py>> {
        let start = NonNull::new(items.as_mut_ptr()).unwrap_or(NonNull::dangling());
        let memory = NonNull::slice_from_raw_parts(start, items.len());
        // SAFETY: moving a `Vec` leaves its items in place, and dropping it does not read them.
        unsafe { self.view_of(memory, false, Box::new(items)) }
    }

    /// # Safety
    /// `items` can be read, and unless `read_only` written with any bytes, until `owner` is dropped.
    unsafe fn view_of<T: Element>(
        self,
        items: NonNull<[T]>,
        read_only: bool,
        owner: Box<dyn Send>,
    ) -> Result<Object<'py>> {
        let loan = Loan {
            start: items.as_ptr().cast(),
            count: items.len() as isize,
            item_size: size_of::<T>() as isize,
            format: exported_format::<T>(),
            read_only,
            _owner: owner,
        };
        // SAFETY: the caller's promise.
        CApi::PyMemoryView_FromObject(self, &unsafe { exporter::new(self, loan) }?)
    }
}

/// A `Box` that can be moved while its content is borrowed.
struct Pinned<O>(NonNull<O>);

// SAFETY: it owns the `O`.
unsafe impl<O: Send> Send for Pinned<O> {}

impl<O> Pinned<O> {
    fn new(owner: O) -> Self {
        Self(NonNull::from(Box::leak(Box::new(owner))))
    }
}

impl<O> Drop for Pinned<O> {
    fn drop(&mut self) {
        // SAFETY: the pointer is the box of `new`.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
