//! Python's operators and built-in functions on objects.

use std::ffi::c_int;

use crate::api::IntoPython;
use crate::api::name_cache::with_name;
use crate::capi::CApi;
use crate::error::Result;
use crate::ffi;
use crate::object::{Object, collector};

impl<'py> Object<'py> {
    /// `self.attribute`.
    #[inline(always)]
    pub fn getattr(&self, attribute: &str) -> Result<Self> {
        with_name(self.py(), attribute, |name| {
            CApi::PyObject_GetAttr(self.py(), self, name)
        })
    }

    /// `hasattr(self, attribute)`. Any exception but `AttributeError` is an error.
    pub fn hasattr(&self, attribute: &str) -> Result<bool> {
        Ok(self.optional_attribute(attribute)?.is_some())
    }

    pub(crate) fn optional_attribute(&self, attribute: &str) -> Result<Option<Self>> {
        match self.getattr(attribute) {
            Err(error) if error.is(self.py(), CApi::PyExc_AttributeError) => Ok(None),
            result => result.map(Some),
        }
    }

    /// `self.attribute = value`.
    #[inline]
    pub fn setattr(&self, attribute: &str, value: impl IntoPython<'py>) -> Result<()> {
        let (py, value) = (self.py(), value.into_python(self.py())?);
        collector::poll(py)?;
        with_name(py, attribute, |name| {
            CApi::PyObject_SetAttr(py, self, name, Some(&value))
        })
    }

    /// `del self.attribute`.
    pub fn delattr(&self, attribute: &str) -> Result<()> {
        with_name(self.py(), attribute, |name| {
            CApi::PyObject_SetAttr(self.py(), self, name, None)
        })
    }

    /// `self[key]`.
    #[inline]
    pub fn get_item(&self, key: impl IntoPython<'py>) -> Result<Self> {
        CApi::PyObject_GetItem(self.py(), self, &key.into_python(self.py())?)
    }

    /// `self[key] = value`.
    #[inline]
    pub fn set_item(&self, key: impl IntoPython<'py>, value: impl IntoPython<'py>) -> Result<()> {
        let py = self.py();
        collector::poll(py)?;
        CApi::PyObject_SetItem(py, self, &key.into_python(py)?, &value.into_python(py)?)
    }

    /// `del self[key]`.
    pub fn del_item(&self, key: impl IntoPython<'py>) -> Result<()> {
        CApi::PyObject_DelItem(self.py(), self, &key.into_python(self.py())?)
    }

    /// `value in self`.
    pub fn contains(&self, value: impl IntoPython<'py>) -> Result<bool> {
        CApi::PySequence_Contains(self.py(), self, &value.into_python(self.py())?)
    }

    /// `len(self)`.
    #[inline]
    pub fn len(&self) -> Result<usize> {
        CApi::PyObject_Size(self.py(), self).map(|length| length as usize)
    }

    /// `len(self) == 0`.
    pub fn is_empty(&self) -> Result<bool> {
        self.len().map(|length| length == 0)
    }

    /// `bool(self)`.
    #[inline]
    pub fn is_truthy(&self) -> Result<bool> {
        CApi::PyObject_IsTrue(self.py(), self)
    }

    /// `isinstance(self, class)`.
    pub fn is_instance(&self, class: &Object<'py>) -> Result<bool> {
        CApi::PyObject_IsInstance(self.py(), self, class)
    }

    /// `iter(self)`, as a Rust iterator.
    pub fn iter(&self) -> Result<Iter<'py>> {
        CApi::PyObject_GetIter(self.py(), self).map(|iterator| Iter(Some(iterator)))
    }

    fn compare(&self, other: Self, operator: c_int) -> Result<bool> {
        // Not `PyObject_RichCompareBool`, for which a NaN equals itself.
        CApi::PyObject_RichCompare(self.py(), self, &other, operator)?.is_truthy()
    }
}

macro_rules! comparisons {
    ($($method:ident $operator:tt $code:ident)*) => {
        impl<'py> Object<'py> {$(
            #[doc = concat!("`bool(self ", stringify!($operator), " other)`.")]
            pub fn $method(&self, other: impl IntoPython<'py>) -> Result<bool> {
                self.compare(other.into_python(self.py())?, ffi::$code)
            }
        )*}
    };
}
comparisons!(eq == Py_EQ  ne != Py_NE  lt < Py_LT  le <= Py_LE  gt > Py_GT  ge >= Py_GE);

/// A Python iterator, from [`Object::iter`]. It ends after an error.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let mut total = 0;
/// for item in py.eval("(n * n for n in range(4))")?.iter()? {
///     total += item?.extract::<i32>()?;
/// }
/// assert_eq!(total, 14);
/// # Ok(()) }).unwrap();
/// ```
#[derive(Debug)]
pub struct Iter<'py>(Option<Object<'py>>);

impl<'py> Iterator for Iter<'py> {
    type Item = Result<Object<'py>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let iterator = self.0.as_ref()?;
        let item = CApi::PyIter_Next(iterator.py(), iterator).transpose();
        if !matches!(item, Some(Ok(_))) {
            self.0 = None;
        }
        item
    }
}

impl std::iter::FusedIterator for Iter<'_> {}
