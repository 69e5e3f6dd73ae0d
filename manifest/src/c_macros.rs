//! C's macros that the runtime has as hand-written functions of `CApi`. They have no entry.

/// Their names, set apart by white space.
pub const C_MACROS: &str = "
    PyAnyDict_Check PyAnyDict_CheckExact PyAnySet_Check PyAnySet_CheckExact PyAsyncGen_CheckExact
    PyBool_Check PyByteArray_Check PyByteArray_CheckExact PyBytes_Check PyBytes_CheckExact
    PyCFunction_Check PyCFunction_CheckExact PyCallIter_Check PyCapsule_CheckExact PyCell_Check
    PyCode_Check PyComplex_Check PyComplex_CheckExact PyContextToken_CheckExact
    PyContextVar_CheckExact PyContext_CheckExact PyCoro_CheckExact PyDictItems_Check
    PyDictKeys_Check PyDictValues_Check PyDict_Check PyDict_CheckExact PyExceptionClass_Check
    PyExceptionInstance_Check PyFloat_Check PyFloat_CheckExact PyFrame_Check PyFrozenDict_Check
    PyFrozenDict_CheckExact PyFrozenSet_Check PyFrozenSet_CheckExact PyFunction_Check PyGen_Check
    PyGen_CheckExact PyInstanceMethod_Check PyList_Check PyList_CheckExact PyLong_Check
    PyLong_CheckExact PyMemoryView_Check PyMethod_Check PyModule_Check PyModule_CheckExact
    PyODict_Check PyODict_CheckExact PyObject_TypeCheck PyPickleBuffer_Check PyRange_Check
    PySeqIter_Check PySet_Check PySet_CheckExact PySlice_Check PyTraceBack_Check PyTuple_Check
    PyTuple_CheckExact PyType_Check PyType_CheckExact PyType_HasFeature PyUnicode_Check
    PyUnicode_CheckExact PyWeakref_Check PyWeakref_CheckProxy PyWeakref_CheckRef Py_Ellipsis
    Py_False Py_IS_TYPE Py_None Py_NotImplemented Py_TYPE Py_True
    PyDate_Check PyDate_CheckExact PyDateTime_Check PyDateTime_CheckExact PyTime_Check
    PyTime_CheckExact PyDelta_Check PyDelta_CheckExact PyTZInfo_Check PyTZInfo_CheckExact
    PyDateTime_GET_YEAR PyDateTime_GET_MONTH PyDateTime_GET_DAY PyDateTime_DATE_GET_HOUR
    PyDateTime_DATE_GET_MINUTE PyDateTime_DATE_GET_SECOND PyDateTime_DATE_GET_MICROSECOND
    PyDateTime_DATE_GET_FOLD PyDateTime_DATE_GET_TZINFO PyDateTime_TIME_GET_HOUR
    PyDateTime_TIME_GET_MINUTE PyDateTime_TIME_GET_SECOND PyDateTime_TIME_GET_MICROSECOND
    PyDateTime_TIME_GET_FOLD PyDateTime_TIME_GET_TZINFO PyDateTime_DELTA_GET_DAYS
    PyDateTime_DELTA_GET_SECONDS PyDateTime_DELTA_GET_MICROSECONDS
";

/// Where to turn instead of an entry, if `name` is such a macro.
pub fn c_macro_help(name: &str) -> Option<String> {
    let is_macro = C_MACROS.split_ascii_whitespace().any(|known| known == name);
    is_macro.then(|| format!("C has it as a macro, so it needs no entry: call `CApi::{name}`"))
}
