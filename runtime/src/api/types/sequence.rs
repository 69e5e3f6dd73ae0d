//! `list` and `tuple`.

use crate::api::IntoPython;
use crate::capi::CApi;
use crate::capi::wrapper::failure;
use crate::error::{Exception, Result};
use crate::object::{Object, Python, collector, inline};

/// A `list`.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let list = python_capi::types::List::new(py, [1, 2])?;
/// list.append("three")?;
/// list.set(0, 0.5)?;
/// assert_eq!(list.repr()?, "[0.5, 2, 'three']");
/// assert!(list.get(3)?.is_none());
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone)]
#[repr(transparent)]
pub struct List<'py>(pub(super) Object<'py>);

impl<'py> List<'py> {
    /// `list(items)`.
    #[inline]
    pub fn new<T: IntoPython<'py>>(
        py: Python<'py>,
        items: impl IntoIterator<Item = T>,
    ) -> Result<Self> {
        py.list(items).map(Self)
    }

    /// `[]`.
    #[inline]
    pub fn empty(py: Python<'py>) -> Result<Self> {
        Self::new::<Object<'py>>(py, [])
    }

    /// `self[index]`, with `None` in place of an `IndexError`.
    #[inline]
    pub fn get(&self, index: usize) -> Result<Option<Object<'py>>> {
        self.item_in_place(index).map_or_else(
            || match self.exact_index(index) {
                Some(index) => if_in_range(self, CApi::PyList_GetItem(self.py(), self, index)),
                None => if_in_range(self, self.get_item(index)),
            },
            Ok,
        )
    }

    /// `self[index] = item`.
    #[inline]
    pub fn set(&self, index: usize, item: impl IntoPython<'py>) -> Result<()> {
        let Some(index) = self.exact_index(index) else {
            return self.set_item(index, item);
        };
        collector::poll(self.py())?;
        CApi::PySequence_SetItem(self.py(), self, index, &item.into_python(self.py())?)
    }

    /// `self.append(item)`.
    #[inline]
    pub fn append(&self, item: impl IntoPython<'py>) -> Result<()> {
        let (py, item) = (self.py(), item.into_python(self.py())?);
        if !self.is_exact() {
            return self.call_method("append", (item,)).map(drop);
        }
        collector::poll(py)?;
        // SAFETY: the object is a `list`, and the item is alive.
        let status = unsafe {
            let Some(item) = inline::append(self, item) else {
                return Ok(());
            };
            raw!(PyList_Append(self.as_ptr(), item.as_ptr()))
        };
        match status {
            Some(0) => Ok(()),
            _ => Err(failure(py, "PyList_Append")),
        }
    }

    #[inline]
    fn is_exact(&self) -> bool {
        self.is_exactly(CApi::symbols().PyList_Type())
    }

    /// The index as C takes it, if it fits and no override can be in the way.
    #[inline]
    fn exact_index(&self, index: usize) -> Option<isize> {
        index.try_into().ok().filter(|_| self.is_exact())
    }
}

/// A `tuple`, of any length.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let pair = python_capi::types::Tuple::new(py, ["a", "b"])?;
/// assert!(pair.get(1)?.is_some() && pair.get(2)?.is_none());
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone)]
#[repr(transparent)]
pub struct Tuple<'py>(pub(super) Object<'py>);

impl<'py> Tuple<'py> {
    /// `tuple(items)`.
    #[inline]
    pub fn new<T: IntoPython<'py>>(
        py: Python<'py>,
        items: impl IntoIterator<Item = T>,
    ) -> Result<Self> {
        py.tuple(items).map(Self)
    }

    /// `self[index]`, with `None` in place of an `IndexError`.
    #[inline]
    pub fn get(&self, index: usize) -> Result<Option<Object<'py>>> {
        (self.item_in_place(index)).map_or_else(|| if_in_range(self, self.get_item(index)), Ok)
    }
}

fn if_in_range<'py>(
    sequence: &Object<'py>,
    item: Result<Object<'py>>,
) -> Result<Option<Object<'py>>> {
    match item {
        Err(error) if error.is(sequence.py(), Exception::IndexError) => Ok(None),
        item => item.map(Some),
    }
}
