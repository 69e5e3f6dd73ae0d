//! Where the items of a strided array are, and visiting them in C order.

use std::ops::Range;

use super::element::Element;

/// The number of items in `shape`, unless it would overflow the strides of C order.
pub(super) fn item_count(shape: &[usize], item_size: usize) -> Option<usize> {
    let size =
        (shape.iter()).try_fold(item_size, |size, &length| size.checked_mul(length.max(1)))?;
    isize::try_from(size).ok()?;
    Some(shape.iter().product())
}

/// In bytes. They are meaningless for a shape that [`item_count`] refuses.
pub(super) fn c_order_strides(shape: &[usize], item_size: isize) -> Box<[isize]> {
    let mut strides = vec![item_size; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].wrapping_mul(shape[axis].max(1) as isize);
    }
    strides.into()
}

#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    stride: isize,
}

/// An array as rows of evenly spaced items. Axes that continue one another are merged, so a
/// contiguous array is one row.
pub(super) struct Rows {
    row: Axis,
    /// The other axes, from the fastest to the slowest.
    outer: Vec<Axis>,
}

impl Rows {
    /// `shape` has passed [`item_count`].
    pub fn new(shape: &[usize], strides: &[isize]) -> Self {
        let mut axes: Vec<Axis> = Vec::new();
        for (&length, &stride) in shape.iter().zip(strides).rev() {
            match axes.last_mut() {
                _ if length <= 1 => {}
                Some(inner) if inner.stride.checked_mul(inner.length as isize) == Some(stride) => {
                    inner.length *= length;
                }
                _ => axes.push(Axis { length, stride }),
            }
        }
        let row = match axes.is_empty() {
            true => Axis {
                length: 1,
                stride: 0,
            },
            false => axes.remove(0),
        };
        Self { row, outer: axes }
    }

    /// The offset in bytes of the item at this position in C order, and how many its row has left.
    #[inline]
    fn locate(&self, position: usize) -> (isize, usize) {
        let (mut rest, column) = (position / self.row.length, position % self.row.length);
        let mut offset = column as isize * self.row.stride;
        for axis in &self.outer {
            offset += (rest % axis.length) as isize * axis.stride;
            rest /= axis.length;
        }
        (offset, self.row.length - column)
    }
}

/// The items of an array in C order, each read when it is reached.
pub(super) struct Items<'a, T> {
    start: *mut T,
    rows: &'a Rows,
    positions: Range<usize>,
    /// The offset of the next item, unless its row is still to be located.
    offset: isize,
    left_in_row: usize,
}

// SAFETY: the items are only read, atomically.
unsafe impl<T: Element> Send for Items<'_, T> {}

impl<'a, T: Element> Items<'a, T> {
    /// # Safety
    /// `rows` describes `count` aligned items from `start`, which are readable for `'a`.
    #[inline]
    pub unsafe fn new(start: *mut T, rows: &'a Rows, count: usize) -> Self {
        Self {
            start,
            rows,
            positions: 0..count,
            offset: 0,
            left_in_row: 0,
        }
    }
}

impl<T: Element> Iterator for Items<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let position = self.positions.next()?;
        if self.left_in_row == 0 {
            (self.offset, self.left_in_row) = self.rows.locate(position);
        }
        // SAFETY: the offset is that of an item, which `new`'s caller vouched for.
        let item = unsafe { T::load(self.start.byte_offset(self.offset)) };
        self.offset = self.offset.wrapping_add(self.rows.row.stride);
        self.left_in_row -= 1;
        Some(item)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        self.positions.start += skipped.min(self.positions.len());
        self.left_in_row = 0;
        self.next()
    }

    /// A plain loop for each row, which `sum` and `for_each` use.
    #[inline]
    fn fold<B, F: FnMut(B, T) -> B>(mut self, mut total: B, mut add: F) -> B {
        let stride = self.rows.row.stride;
        while !self.positions.is_empty() {
            let (offset, left_in_row) = self.rows.locate(self.positions.start);
            let columns = 0..left_in_row.min(self.positions.len());
            self.positions.start += columns.len();
            // SAFETY: these are the items of one row, which `new`'s caller vouched for.
            total = unsafe {
                let first = self.start.byte_offset(offset);
                if stride == size_of::<T>() as isize {
                    columns
                        .map(|column| T::load(first.add(column)))
                        .fold(total, &mut add)
                } else {
                    let item = |column| T::load(first.byte_offset(column as isize * stride));
                    columns.map(item).fold(total, &mut add)
                }
            };
        }
        total
    }
}

impl<T: Element> DoubleEndedIterator for Items<'_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        let (offset, _) = self.rows.locate(self.positions.next_back()?);
        // SAFETY: as for `next`.
        Some(unsafe { T::load(self.start.byte_offset(offset)) })
    }
}

impl<T: Element> ExactSizeIterator for Items<'_, T> {}
