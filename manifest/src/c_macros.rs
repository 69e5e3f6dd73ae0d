//! C's macros that `CApi` has as functions. Nothing exports them, so a manifest needs no entry for one.

use CMacro::{ByHand, IsA, IsExactly, Singleton};

/// What a macro does. Each has words for its documentation, and the `[data]` entries that it uses.
#[derive(Clone, Copy, Debug)]
pub enum CMacro {
    /// Tests whether an object's real type is, or derives from, one of these.
    IsA(&'static str, &'static [&'static str]),
    /// Tests whether an object's real type is one of these.
    IsExactly(&'static str, &'static [&'static str]),
    /// Gives this object.
    Singleton(&'static str, &'static str),
    /// Something else, which is written out in the runtime's `capi` folder.
    ByHand,
}

impl CMacro {
    /// The `[data]` entries that it uses.
    pub fn entries(&self) -> &[&'static str] {
        match self {
            IsA(_, classes) | IsExactly(_, classes) => classes,
            Singleton(_, entry) => std::slice::from_ref(entry),
            ByHand => &[],
        }
    }
}

/// Each macro, by its name.
#[rustfmt::skip]
pub const C_MACROS: &[(&str, CMacro)] = &[
    ("PyAnyDict_Check", IsA("`dict` or `frozendict`", &["PyDict_Type", "PyFrozenDict_Type"])),
    ("PyAnySet_Check", IsA("`set` or `frozenset`", &["PySet_Type", "PyFrozenSet_Type"])),
    ("PyByteArray_Check", IsA("`bytearray`", &["PyByteArray_Type"])),
    ("PyBytes_Check", IsA("`bytes`", &["PyBytes_Type"])),
    ("PyCFunction_Check", IsA("that of built-in functions", &["PyCFunction_Type"])),
    ("PyComplex_Check", IsA("`complex`", &["PyComplex_Type"])),
    ("PyDict_Check", IsA("`dict`", &["PyDict_Type"])),
    ("PyDictItems_Check", IsA("that of `dict.items()`", &["PyDictItems_Type"])),
    ("PyDictKeys_Check", IsA("that of `dict.keys()`", &["PyDictKeys_Type"])),
    ("PyDictValues_Check", IsA("that of `dict.values()`", &["PyDictValues_Type"])),
    ("PyFloat_Check", IsA("`float`", &["PyFloat_Type"])),
    ("PyFrozenDict_Check", IsA("`frozendict`", &["PyFrozenDict_Type"])),
    ("PyFrozenSet_Check", IsA("`frozenset`", &["PyFrozenSet_Type"])),
    ("PyGen_Check", IsA("that of generators", &["PyGen_Type"])),
    ("PyList_Check", IsA("`list`", &["PyList_Type"])),
    ("PyLong_Check", IsA("`int`", &["PyLong_Type"])),
    ("PyModule_Check", IsA("that of modules", &["PyModule_Type"])),
    ("PyODict_Check", IsA("`OrderedDict`", &["PyODict_Type"])),
    ("PySet_Check", IsA("`set`", &["PySet_Type"])),
    ("PyTuple_Check", IsA("`tuple`", &["PyTuple_Type"])),
    ("PyType_Check", IsA("`type`", &["PyType_Type"])),
    ("PyUnicode_Check", IsA("`str`", &["PyUnicode_Type"])),
    ("PyWeakref_Check", IsA("`weakref.ref` or a weak proxy's", &["_PyWeakref_RefType", "_PyWeakref_ProxyType", "_PyWeakref_CallableProxyType"])),
    ("PyWeakref_CheckRef", IsA("`weakref.ref`", &["_PyWeakref_RefType"])),
    ("PyDate_Check", IsA("`datetime.date`", &["PyDateTime_DateType"])),
    ("PyDateTime_Check", IsA("`datetime.datetime`", &["PyDateTime_DateTimeType"])),
    ("PyTime_Check", IsA("`datetime.time`", &["PyDateTime_TimeType"])),
    ("PyDelta_Check", IsA("`datetime.timedelta`", &["PyDateTime_DeltaType"])),
    ("PyTZInfo_Check", IsA("`datetime.tzinfo`", &["PyDateTime_TZInfoType"])),
    ("PyAnyDict_CheckExact", IsExactly("`dict` or `frozendict`", &["PyDict_Type", "PyFrozenDict_Type"])),
    ("PyAnySet_CheckExact", IsExactly("`set` or `frozenset`", &["PySet_Type", "PyFrozenSet_Type"])),
    ("PyAsyncGen_CheckExact", IsExactly("that of asynchronous generators", &["PyAsyncGen_Type"])),
    ("PyBool_Check", IsExactly("`bool`", &["PyBool_Type"])),
    ("PyByteArray_CheckExact", IsExactly("`bytearray`", &["PyByteArray_Type"])),
    ("PyBytes_CheckExact", IsExactly("`bytes`", &["PyBytes_Type"])),
    ("PyCallIter_Check", IsExactly("that of `iter(callable, sentinel)`", &["PyCallIter_Type"])),
    ("PyCapsule_CheckExact", IsExactly("that of capsules", &["PyCapsule_Type"])),
    ("PyCell_Check", IsExactly("that of cells", &["PyCell_Type"])),
    ("PyCFunction_CheckExact", IsExactly("that of built-in functions", &["PyCFunction_Type"])),
    ("PyCode_Check", IsExactly("that of code objects", &["PyCode_Type"])),
    ("PyComplex_CheckExact", IsExactly("`complex`", &["PyComplex_Type"])),
    ("PyContext_CheckExact", IsExactly("`contextvars.Context`", &["PyContext_Type"])),
    ("PyContextToken_CheckExact", IsExactly("`contextvars.Token`", &["PyContextToken_Type"])),
    ("PyContextVar_CheckExact", IsExactly("`contextvars.ContextVar`", &["PyContextVar_Type"])),
    ("PyCoro_CheckExact", IsExactly("that of coroutines", &["PyCoro_Type"])),
    ("PyDict_CheckExact", IsExactly("`dict`", &["PyDict_Type"])),
    ("PyFloat_CheckExact", IsExactly("`float`", &["PyFloat_Type"])),
    ("PyFrame_Check", IsExactly("that of frames", &["PyFrame_Type"])),
    ("PyFrozenDict_CheckExact", IsExactly("`frozendict`", &["PyFrozenDict_Type"])),
    ("PyFrozenSet_CheckExact", IsExactly("`frozenset`", &["PyFrozenSet_Type"])),
    ("PyFunction_Check", IsExactly("that of functions written in Python", &["PyFunction_Type"])),
    ("PyGen_CheckExact", IsExactly("that of generators", &["PyGen_Type"])),
    ("PyInstanceMethod_Check", IsExactly("what `PyInstanceMethod_New` makes", &["PyInstanceMethod_Type"])),
    ("PyList_CheckExact", IsExactly("`list`", &["PyList_Type"])),
    ("PyLong_CheckExact", IsExactly("`int`", &["PyLong_Type"])),
    ("PyMemoryView_Check", IsExactly("`memoryview`", &["PyMemoryView_Type"])),
    ("PyMethod_Check", IsExactly("that of bound methods", &["PyMethod_Type"])),
    ("PyModule_CheckExact", IsExactly("that of modules", &["PyModule_Type"])),
    ("PyODict_CheckExact", IsExactly("`OrderedDict`", &["PyODict_Type"])),
    ("PyPickleBuffer_Check", IsExactly("`pickle.PickleBuffer`", &["PyPickleBuffer_Type"])),
    ("PyRange_Check", IsExactly("`range`", &["PyRange_Type"])),
    ("PySeqIter_Check", IsExactly("what `PySeqIter_New` makes", &["PySeqIter_Type"])),
    ("PySet_CheckExact", IsExactly("`set`", &["PySet_Type"])),
    ("PySlice_Check", IsExactly("`slice`", &["PySlice_Type"])),
    ("PyTraceBack_Check", IsExactly("that of tracebacks", &["PyTraceBack_Type"])),
    ("PyTuple_CheckExact", IsExactly("`tuple`", &["PyTuple_Type"])),
    ("PyType_CheckExact", IsExactly("`type`", &["PyType_Type"])),
    ("PyUnicode_CheckExact", IsExactly("`str`", &["PyUnicode_Type"])),
    ("PyWeakref_CheckProxy", IsExactly("a weak proxy's", &["_PyWeakref_ProxyType", "_PyWeakref_CallableProxyType"])),
    ("PyDate_CheckExact", IsExactly("`datetime.date`", &["PyDateTime_DateType"])),
    ("PyDateTime_CheckExact", IsExactly("`datetime.datetime`", &["PyDateTime_DateTimeType"])),
    ("PyTime_CheckExact", IsExactly("`datetime.time`", &["PyDateTime_TimeType"])),
    ("PyDelta_CheckExact", IsExactly("`datetime.timedelta`", &["PyDateTime_DeltaType"])),
    ("PyTZInfo_CheckExact", IsExactly("`datetime.tzinfo`", &["PyDateTime_TZInfoType"])),
    ("Py_None", Singleton("None", "_Py_NoneStruct")),
    ("Py_True", Singleton("True", "_Py_TrueStruct")),
    ("Py_False", Singleton("False", "_Py_FalseStruct")),
    ("Py_Ellipsis", Singleton("...", "_Py_EllipsisObject")),
    ("Py_NotImplemented", Singleton("NotImplemented", "_Py_NotImplementedStruct")),
    ("PyExceptionClass_Check", ByHand),
    ("PyExceptionInstance_Check", ByHand),
    ("PyObject_TypeCheck", ByHand),
    ("PyType_HasFeature", ByHand),
    ("Py_IS_TYPE", ByHand),
    ("Py_TYPE", ByHand),
    ("PyDateTime_GET_YEAR", ByHand),
    ("PyDateTime_GET_MONTH", ByHand),
    ("PyDateTime_GET_DAY", ByHand),
    ("PyDateTime_DATE_GET_HOUR", ByHand),
    ("PyDateTime_DATE_GET_MINUTE", ByHand),
    ("PyDateTime_DATE_GET_SECOND", ByHand),
    ("PyDateTime_DATE_GET_MICROSECOND", ByHand),
    ("PyDateTime_DATE_GET_FOLD", ByHand),
    ("PyDateTime_DATE_GET_TZINFO", ByHand),
    ("PyDateTime_TIME_GET_HOUR", ByHand),
    ("PyDateTime_TIME_GET_MINUTE", ByHand),
    ("PyDateTime_TIME_GET_SECOND", ByHand),
    ("PyDateTime_TIME_GET_MICROSECOND", ByHand),
    ("PyDateTime_TIME_GET_FOLD", ByHand),
    ("PyDateTime_TIME_GET_TZINFO", ByHand),
    ("PyDateTime_DELTA_GET_DAYS", ByHand),
    ("PyDateTime_DELTA_GET_SECONDS", ByHand),
    ("PyDateTime_DELTA_GET_MICROSECONDS", ByHand),
];

/// Where to turn instead of an entry, if `name` is such a macro.
pub fn c_macro_help(name: &str) -> Option<String> {
    let is_macro = C_MACROS.iter().any(|(known, _)| *known == name);
    is_macro.then(|| format!("C has it as a macro, so it needs no entry: call `CApi::{name}`"))
}
