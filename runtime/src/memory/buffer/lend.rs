//! Lending Rust's memory to Python.

use std::ptr::NonNull;

use super::element::{Element, exported_format};
use super::exporter::{self, Loan};
use super::strided::{c_order_strides, item_count};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

/// The buffer protocol's limit.
const MAX_DIMENSIONS: usize = 64;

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
        self.lend_read_only(owner, None)
    }

    /// As [`lend`](Self::lend), with the items in C order in an array of this shape.
    ///
    /// ```
    /// # python_capi::Python::attach(|py| {
    /// let view = py.lend_shaped(vec![1, 2, 3, 4, 5, 6], &[2, 3])?;
    /// assert_eq!(view.call_method("tolist", ())?.to_string(), "[[1, 2, 3], [4, 5, 6]]");
    /// # Ok(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    /// `ValueError` if the shape holds another number of items, is too large for the address
    /// space, or has more than Python's 64 dimensions.
    pub fn lend_shaped<T: Element>(
        self,
        owner: impl AsRef<[T]> + Send + 'static,
        shape: &[usize],
    ) -> Result<Object<'py>> {
        self.lend_read_only(owner, Some(shape))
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
    pub fn lend_mut<T: Element>(self, items: Vec<T>) -> Result<Object<'py>> {
        let shape = [items.len()];
        self.lend_shaped_mut(items, &shape)
    }

    /// As [`lend_mut`](Self::lend_mut), with the items in C order in an array of this shape.
    ///
    /// # Errors
    /// As for [`lend_shaped`](Self::lend_shaped).
    pub fn lend_shaped_mut<T: Element>(
        self,
        mut items: Vec<T>,
        shape: &[usize],
    ) -> Result<Object<'py>> {
        let start = NonNull::new(items.as_mut_ptr()).unwrap_or(NonNull::dangling());
        let memory = NonNull::slice_from_raw_parts(start, items.len());
        // SAFETY: moving a `Vec` leaves its items in place, and dropping it does not read them.
        unsafe { self.view_of(memory, shape, false, Box::new(items)) }
    }

    /// With no `shape`, the items are one row.
    fn lend_read_only<T: Element>(
        self,
        owner: impl AsRef<[T]> + Send + 'static,
        shape: Option<&[usize]>,
    ) -> Result<Object<'py>> {
        // An array holds its items in itself, so they are located once it has stopped moving.
        let owner = Pinned::new(owner);
        // SAFETY: the owner is alive, and stays borrowed like this until it is dropped.
        let items = NonNull::from(unsafe { owner.0.as_ref() }.as_ref());
        // SAFETY: the items last as long as that borrow, and are lent for reading.
        unsafe {
            self.view_of(
                items,
                shape.unwrap_or(&[items.len()]),
                true,
                Box::new(owner),
            )
        }
    }

    /// # Safety
    /// `items` can be read, and unless `read_only` written with any bytes, until `owner` is dropped.
    unsafe fn view_of<T: Element>(
        self,
        items: NonNull<[T]>,
        shape: &[usize],
        read_only: bool,
        owner: Box<dyn Send>,
    ) -> Result<Object<'py>> {
        check_shape(shape, items.len(), size_of::<T>())?;
        let loan = Loan {
            start: items.as_ptr().cast(),
            count: items.len() as isize,
            item_size: size_of::<T>() as isize,
            shape: shape.into(),
            strides: c_order_strides(shape, size_of::<T>() as isize),
            format: exported_format::<T>(),
            read_only,
            _owner: owner,
        };
        // SAFETY: the caller's promise.
        CApi::PyMemoryView_FromObject(self, &unsafe { exporter::new(self, loan) }?)
    }
}

fn check_shape(shape: &[usize], count: usize, item_size: usize) -> Result<()> {
    if shape.len() > MAX_DIMENSIONS {
        return Err(Error::value_error(format!(
            "cannot lend an array of {} dimensions: Python allows {MAX_DIMENSIONS}",
            shape.len()
        )));
    }
    let fault = match item_count(shape, item_size) {
        Some(held) if held == count => return Ok(()),
        Some(held) => format!("holds {held}"),
        None => "is too large for the address space".to_owned(),
    };
    Err(Error::value_error(format!(
        "cannot lend {count} item(s) with the shape {shape:?}, which {fault}"
    )))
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
