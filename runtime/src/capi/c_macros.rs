//! Safe equivalents of what C has only as macros.
//!
//! Each has the shape of a wrapper, so that the catalog can take over a name that CPython exports.
#![allow(non_snake_case)]

use std::ffi::c_ulong;

use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Object, Python};

/// Tests of the real type against built-in types. A type that this Python lacks has no instances.
macro_rules! type_checks {
    ($test:ident $prefix:literal: $($name:ident $what:literal = $($class:ident)|+,)*) => {
        impl CApi {$(
            #[doc = concat!("Whether the object's real type ", $prefix, " ", $what, ".")]
            #[inline]
            pub fn $name<'py>(_py: Python<'py>, object: &Object<'py>) -> Result<bool> {
                Ok($(object.$test(Self::symbols().$class()))||+)
            }
        )*}
    };
}

type_checks! { is_a "is, or derives from,":
    PyAnyDict_Check "`dict` or `frozendict`" = PyDict_Type | PyFrozenDict_Type,
    PyAnySet_Check "`set` or `frozenset`" = PySet_Type | PyFrozenSet_Type,
    PyByteArray_Check "`bytearray`" = PyByteArray_Type,
    PyBytes_Check "`bytes`" = PyBytes_Type,
    PyCFunction_Check "that of built-in functions" = PyCFunction_Type,
    PyComplex_Check "`complex`" = PyComplex_Type,
    PyDict_Check "`dict`" = PyDict_Type,
    PyDictItems_Check "that of `dict.items()`" = PyDictItems_Type,
    PyDictKeys_Check "that of `dict.keys()`" = PyDictKeys_Type,
    PyDictValues_Check "that of `dict.values()`" = PyDictValues_Type,
    PyFloat_Check "`float`" = PyFloat_Type,
    PyFrozenDict_Check "`frozendict`" = PyFrozenDict_Type,
    PyFrozenSet_Check "`frozenset`" = PyFrozenSet_Type,
    PyGen_Check "that of generators" = PyGen_Type,
    PyList_Check "`list`" = PyList_Type,
    PyLong_Check "`int`" = PyLong_Type,
    PyModule_Check "that of modules" = PyModule_Type,
    PyODict_Check "`OrderedDict`" = PyODict_Type,
    PySet_Check "`set`" = PySet_Type,
    PyTuple_Check "`tuple`" = PyTuple_Type,
    PyType_Check "`type`" = PyType_Type,
    PyUnicode_Check "`str`" = PyUnicode_Type,
    PyWeakref_Check "`weakref.ref` or a weak proxy's" =
        _PyWeakref_RefType | _PyWeakref_ProxyType | _PyWeakref_CallableProxyType,
    PyWeakref_CheckRef "`weakref.ref`" = _PyWeakref_RefType,
}

type_checks! { is_exactly "is exactly":
    PyAnyDict_CheckExact "`dict` or `frozendict`" = PyDict_Type | PyFrozenDict_Type,
    PyAnySet_CheckExact "`set` or `frozenset`" = PySet_Type | PyFrozenSet_Type,
    PyAsyncGen_CheckExact "that of asynchronous generators" = PyAsyncGen_Type,
    PyBool_Check "`bool`" = PyBool_Type,
    PyByteArray_CheckExact "`bytearray`" = PyByteArray_Type,
    PyBytes_CheckExact "`bytes`" = PyBytes_Type,
    PyCallIter_Check "that of `iter(callable, sentinel)`" = PyCallIter_Type,
    PyCapsule_CheckExact "that of capsules" = PyCapsule_Type,
    PyCell_Check "that of cells" = PyCell_Type,
    PyCFunction_CheckExact "that of built-in functions" = PyCFunction_Type,
    PyCode_Check "that of code objects" = PyCode_Type,
    PyComplex_CheckExact "`complex`" = PyComplex_Type,
    PyContext_CheckExact "`contextvars.Context`" = PyContext_Type,
    PyContextToken_CheckExact "`contextvars.Token`" = PyContextToken_Type,
    PyContextVar_CheckExact "`contextvars.ContextVar`" = PyContextVar_Type,
    PyCoro_CheckExact "that of coroutines" = PyCoro_Type,
    PyDict_CheckExact "`dict`" = PyDict_Type,
    PyFloat_CheckExact "`float`" = PyFloat_Type,
    PyFrame_Check "that of frames" = PyFrame_Type,
    PyFrozenDict_CheckExact "`frozendict`" = PyFrozenDict_Type,
    PyFrozenSet_CheckExact "`frozenset`" = PyFrozenSet_Type,
    PyFunction_Check "that of functions written in Python" = PyFunction_Type,
    PyGen_CheckExact "that of generators" = PyGen_Type,
    PyInstanceMethod_Check "what `PyInstanceMethod_New` makes" = PyInstanceMethod_Type,
    PyList_CheckExact "`list`" = PyList_Type,
    PyLong_CheckExact "`int`" = PyLong_Type,
    PyMemoryView_Check "`memoryview`" = PyMemoryView_Type,
    PyMethod_Check "that of bound methods" = PyMethod_Type,
    PyModule_CheckExact "that of modules" = PyModule_Type,
    PyODict_CheckExact "`OrderedDict`" = PyODict_Type,
    PyPickleBuffer_Check "`pickle.PickleBuffer`" = PyPickleBuffer_Type,
    PyRange_Check "`range`" = PyRange_Type,
    PySeqIter_Check "what `PySeqIter_New` makes" = PySeqIter_Type,
    PySet_CheckExact "`set`" = PySet_Type,
    PySlice_Check "`slice`" = PySlice_Type,
    PyTraceBack_Check "that of tracebacks" = PyTraceBack_Type,
    PyTuple_CheckExact "`tuple`" = PyTuple_Type,
    PyType_CheckExact "`type`" = PyType_Type,
    PyUnicode_CheckExact "`str`" = PyUnicode_Type,
    PyWeakref_CheckProxy "a weak proxy's" = _PyWeakref_ProxyType | _PyWeakref_CallableProxyType,
}

macro_rules! singletons {
    ($($name:ident $what:literal = $symbol:ident,)*) => {
        impl CApi {$(
            #[doc = concat!("The object `", $what, "`.")]
            #[inline]
            pub fn $name(py: Python<'_>) -> Result<Object<'_>> {
                Self::$symbol(py)
            }
        )*}
    };
}

singletons! {
    Py_None "None" = _Py_NoneStruct,
    Py_True "True" = _Py_TrueStruct,
    Py_False "False" = _Py_FalseStruct,
    Py_Ellipsis "..." = _Py_EllipsisObject,
    Py_NotImplemented "NotImplemented" = _Py_NotImplementedStruct,
}

impl CApi {
    /// The object's real type, on every version.
    #[inline]
    pub fn Py_TYPE<'py>(_py: Python<'py>, object: &Object<'py>) -> Result<Object<'py>> {
        object.get_type()
    }

    /// Whether the object's real type is exactly `class`, on every version.
    #[inline]
    pub fn Py_IS_TYPE<'py>(
        _py: Python<'py>,
        object: &Object<'py>,
        class: &Object<'py>,
    ) -> Result<bool> {
        Ok(object.type_ptr() == class.as_ptr().cast())
    }

    /// Whether the object's real type is, or derives from, `class`, which must be a type.
    #[inline]
    pub fn PyObject_TypeCheck<'py>(
        py: Python<'py>,
        object: &Object<'py>,
        class: &Object<'py>,
    ) -> Result<bool> {
        Self::PyType_IsSubtype(py, &object.get_type()?, class)
    }

    /// Whether `class`, which must be a type, has any of the `Py_TPFLAGS_*` bits in `flags`.
    #[inline]
    pub fn PyType_HasFeature<'py>(
        py: Python<'py>,
        class: &Object<'py>,
        flags: c_ulong,
    ) -> Result<bool> {
        Ok(Self::PyType_GetFlags(py, class)? & flags != 0)
    }

    /// Whether the object is `BaseException` or a class derived from it.
    #[inline]
    pub fn PyExceptionClass_Check<'py>(py: Python<'py>, object: &Object<'py>) -> Result<bool> {
        Ok(Self::PyType_Check(py, object)?
            && Self::PyType_IsSubtype(py, object, &Self::PyExc_BaseException(py)?)?)
    }

    /// Whether the object's real type is, or derives from, `BaseException`.
    #[inline]
    pub fn PyExceptionInstance_Check<'py>(py: Python<'py>, object: &Object<'py>) -> Result<bool> {
        Self::PyObject_TypeCheck(py, object, &Self::PyExc_BaseException(py)?)
    }
}
