//! Lending Rust's memory to Python.

use super::element::{Element, exported_format};
use super::exporter::{self, Loan};
use super::strided::{c_order_strides, item_count};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::export::pinned::Pinned;
use crate::object::{Object, Python};

/// The buffer protocol's limit.
const MAX_DIMENSIONS: usize = 64;

enum Lent<'a, T> {
    ReadOnly(&'a [T]),
    /// Python may write any bytes to these. Dropping a `Vec` does not read them.
    Writable(&'a mut Vec<T>),
}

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
        self.lend_from(owner, |owner| Lent::ReadOnly((*owner).as_ref()), None)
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
        self.lend_from(
            owner,
            |owner| Lent::ReadOnly((*owner).as_ref()),
            Some(shape),
        )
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
        self.lend_from(items, |items| Lent::Writable(items), None)
    }

    /// As [`lend_mut`](Self::lend_mut), with the items in C order in an array of this shape.
    ///
    /// # Errors
    /// As for [`lend_shaped`](Self::lend_shaped).
    pub fn lend_shaped_mut<T: Element>(
        self,
        items: Vec<T>,
        shape: &[usize],
    ) -> Result<Object<'py>> {
        self.lend_from(items, |items| Lent::Writable(items), Some(shape))
    }

    /// With no `shape`, the items are one row.
    fn lend_from<O: Send + 'static, T: Element>(
        self,
        owner: O,
        locate: fn(&mut O) -> Lent<'_, T>,
        shape: Option<&[usize]>,
    ) -> Result<Object<'py>> {
        // An array holds its items in itself, so they are located once it has stopped moving.
        let owner = Pinned::new(owner);
        // SAFETY: the owner is an `O`, and nothing else borrows it until it is dropped.
        let (start, count, read_only) = match locate(unsafe { &mut *owner.as_ptr() }) {
            Lent::ReadOnly(items) => (items.as_ptr().cast_mut(), items.len(), true),
            Lent::Writable(items) => (items.as_mut_ptr(), items.len(), false),
        };
        let row = [count];
        let shape = shape.unwrap_or(&row);
        check_shape(shape, count, size_of::<T>())?;
        let loan = Loan {
            start: start.cast(),
            count: count as isize,
            item_size: size_of::<T>() as isize,
            shape: shape.into(),
            strides: c_order_strides(shape, size_of::<T>() as isize),
            format: exported_format::<T>(),
            read_only,
            _owner: owner,
        };
        // SAFETY: the loan keeps the owner of its items, and its shape was checked to hold them.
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
