//! Python's memory with any strides, seen from Rust.

use super::element::Element;
use super::request::Request;
use super::strided::{Items, Rows, c_order_strides, item_count};
use super::view::view;
use crate::api::convert::sequence::with_capacity;
use crate::error::{Error, Result};
use crate::object::Object;

/// The memory of a numpy array or other buffer with any strides, as items of type `T`.
///
/// ```
/// # use python_capi::Array;
/// # python_capi::Python::attach(|py| {
/// let array: Array<u8> = py.eval("memoryview(b'abcde')[::-2]")?.extract()?;
/// assert_eq!((array.shape(), array.strides()), (&[3][..], &[-2][..]));
/// assert_eq!(array.get(&[1]), Some(b'c'));
/// assert_eq!(array.to_vec()?, b"eca");
/// # Ok(()) }).unwrap();
/// ```
///
/// It takes what [`Buffer`](crate::Buffer) refuses: a transposed matrix, a column, a reversed
/// slice, a broadcast value. In all else it is a `Buffer`: nothing is copied, the memory stays in
/// place while it lives, it can be used and dropped on any thread, and items move by value, each
/// atomically. It has the same [known hole](crate::Buffer#known-hole).
pub struct Array<T> {
    request: Request<T>,
    strides: Box<[isize]>,
    rows: Rows,
    len: usize,
}

view!(Array, strides);

impl<T: Element> Array<T> {
    fn new(request: Request<T>, object: &Object<'_>) -> Result<Self> {
        let (view, shape) = (request.view(), request.shape());
        let len = item_count(shape, size_of::<T>())
            .filter(|&len| len <= view.len as usize / size_of::<T>() && view.suboffsets.is_null());
        let Some(len) = len else {
            return Err(Error::value_error(format!(
                "expected a buffer that its shape and strides describe, got another kind of {}; \
                 copy it first, as `memoryview(x).tobytes()` does",
                object.type_name()
            )));
        };
        let strides =
            (request.strides()).map_or_else(|| c_order_strides(shape, view.itemsize), Box::from);
        let rows = Rows::new(shape, &strides);
        Ok(Self {
            request,
            strides,
            rows,
            len,
        })
    }

    /// For each dimension, the bytes from one item to the next. They may be negative or zero.
    #[inline]
    pub fn strides(&self) -> &[isize] {
        &self.strides
    }

    /// The item at `index`, which has a number for each dimension.
    #[inline]
    pub fn get(&self, index: &[usize]) -> Option<T> {
        // SAFETY: the item is within the array, whose alignment was checked.
        self.address(index).map(|item| unsafe { T::load(item) })
    }

    /// Writes the item at `index`, which has a number for each dimension.
    ///
    /// # Errors
    /// `BufferError` if the view is read-only, and `IndexError` if there is no such item.
    #[inline]
    pub fn set(&self, index: &[usize], item: T) -> Result<()> {
        let Some(address) = self.address(index).filter(|_| !self.is_read_only()) else {
            return Err(self.request.refused_write(format_args!(
                "at index {index:?} of an array of shape {:?}",
                self.shape()
            )));
        };
        // SAFETY: the place is within a writable, aligned array, and no safe code borrows it.
        unsafe { item.store(address) };
        Ok(())
    }

    #[inline]
    fn address(&self, index: &[usize]) -> Option<*mut T> {
        if index.len() != self.strides.len() {
            return None;
        }
        let mut address = self.as_ptr();
        for ((&at, &length), &stride) in index.iter().zip(self.shape()).zip(&self.strides) {
            if at >= length {
                return None;
            }
            address = address.wrapping_byte_offset(stride.wrapping_mul(at as isize));
        }
        Some(address)
    }

    /// The items in C order, where the last index changes fastest. Each is read when it is reached.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Send {
        // SAFETY: the rows are the view's, their alignment was checked, and `self` keeps the memory.
        unsafe { Items::new(self.as_ptr(), &self.rows, self.len) }
    }

    /// A copy of the items, in C order.
    ///
    /// # Errors
    /// `MemoryError`. A broadcast array can have far more items than its own memory holds.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut items = with_capacity(self.len)?;
        self.iter().for_each(|item| items.push(item));
        Ok(items)
    }
}
