//! Attributes, items and Python's built-in functions on objects.

use crate::api::IntoPython;
use crate::api::name_cache::with_name;
use crate::capi::CApi;
use crate::error::{Exception, Result};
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
        self.if_present(self.getattr(attribute))
    }

    fn if_present(&self, attribute: Result<Self>) -> Result<Option<Self>> {
        match attribute {
            Err(error) if error.is(self.py(), Exception::AttributeError) => Ok(None),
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

    /// `getattr(self, name)`, for a name that is an object.
    #[inline]
    pub fn getattr_by(&self, name: &Self) -> Result<Self> {
        CApi::PyObject_GetAttr(self.py(), self, name)
    }

    /// `hasattr(self, name)`, for a name that is an object.
    pub fn hasattr_by(&self, name: &Self) -> Result<bool> {
        Ok(self.if_present(self.getattr_by(name))?.is_some())
    }

    /// `setattr(self, name, value)`, for a name that is an object.
    pub fn setattr_by(&self, name: &Self, value: impl IntoPython<'py>) -> Result<()> {
        let (py, value) = (self.py(), value.into_python(self.py())?);
        collector::poll(py)?;
        CApi::PyObject_SetAttr(py, self, name, Some(&value))
    }

    /// `delattr(self, name)`, for a name that is an object.
    pub fn delattr_by(&self, name: &Self) -> Result<()> {
        CApi::PyObject_SetAttr(self.py(), self, name, None)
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

    /// `hash(self)`.
    #[inline]
    pub fn hash(&self) -> Result<isize> {
        CApi::PyObject_Hash(self.py(), self)
    }

    /// `repr(self)`. Unlike `{:?}`, it fails if `__repr__` does, or gives a lone surrogate.
    pub fn repr(&self) -> Result<String> {
        CApi::PyObject_Repr(self.py(), self)?.extract()
    }

    /// `str(self)`. Unlike `{}`, it fails if `__str__` does, or gives a lone surrogate.
    pub fn str(&self) -> Result<String> {
        CApi::PyObject_Str(self.py(), self)?.extract()
    }
}
