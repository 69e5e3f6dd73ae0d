//! Attributes, items and Python's built-in functions on objects.

use crate::api::IntoPython;
use crate::api::convert::sealed::Internal;
use crate::api::exact_dict::ExactDict;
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

    pub(crate) fn if_present(&self, attribute: Result<Self>) -> Result<Option<Self>> {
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
    #[inline(always)]
    pub fn get_item(&self, key: impl IntoPython<'py>) -> Result<Self> {
        let py = self.py();
        key.lend_as_key(py, |key| CApi::PyObject_GetItem(py, self, key), Internal)
    }

    /// `self[key] = value`.
    #[inline(always)]
    pub fn set_item(&self, key: impl IntoPython<'py>, value: impl IntoPython<'py>) -> Result<()> {
        let py = self.py();
        collector::poll(py)?;
        key.lend_as_key(
            py,
            #[inline(always)]
            |key| value.lend(py, |value| self.store(key, value), Internal),
            Internal,
        )
    }

    #[inline(always)]
    fn store(&self, key: &Self, value: &Self) -> Result<()> {
        match ExactDict::of(self) {
            Some(dict) => dict.set(key, value),
            None => CApi::PyObject_SetItem(self.py(), self, key, value),
        }
    }

    /// `del self[key]`.
    pub fn del_item(&self, key: impl IntoPython<'py>) -> Result<()> {
        let py = self.py();
        key.lend_as_key(py, |key| CApi::PyObject_DelItem(py, self, key), Internal)
    }

    /// `value in self`.
    pub fn contains(&self, value: impl IntoPython<'py>) -> Result<bool> {
        let py = self.py();
        value.lend_as_key(
            py,
            |value| CApi::PySequence_Contains(py, self, value),
            Internal,
        )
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
        let (symbols, pointer) = (CApi::symbols(), Some(self.as_ptr().cast()));
        match () {
            () if pointer == symbols._Py_TrueStruct().find() => Ok(true),
            () if pointer == symbols._Py_FalseStruct().find() => Ok(false),
            () => CApi::PyObject_IsTrue(self.py(), self),
        }
    }

    /// `isinstance(self, class)`.
    #[inline]
    pub fn is_instance(&self, class: &Object<'py>) -> Result<bool> {
        // Python too takes the exact type without asking `__instancecheck__`.
        Ok(self.type_ptr() == class.as_ptr().cast()
            || CApi::PyObject_IsInstance(self.py(), self, class)?)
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
