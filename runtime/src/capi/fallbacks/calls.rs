//! Calls.

use crate::capi::{CApi, plain};
use crate::error::Result;
use crate::ffi::{PY_VECTORCALL_ARGUMENTS_OFFSET, Py_ssize_t, PyObject};
use crate::object::{Object, Python};

#[inline]
pub fn PyObject_CallNoArgs<'py>(_py: Python<'py>, callable: &Object<'py>) -> Result<Object<'py>> {
    plain::call(callable, &[])
}

#[inline]
pub fn PyObject_CallOneArg<'py>(
    _py: Python<'py>,
    callable: &Object<'py>,
    argument: &Object<'py>,
) -> Result<Object<'py>> {
    plain::call(callable, &[argument])
}

#[inline]
pub fn PyObject_VectorcallDict<'py>(
    py: Python<'py>,
    callable: &Object<'py>,
    args: &[Object<'py>],
    kwargs: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    CApi::PyObject_Call(
        py,
        callable,
        &plain::tuple_of(py, args.iter().cloned())?,
        kwargs,
    )
}

#[inline]
pub fn PyVectorcall_NARGS(nargsf: usize) -> Result<Py_ssize_t> {
    Ok((nargsf & !PY_VECTORCALL_ARGUMENTS_OFFSET) as Py_ssize_t)
}

/// # Safety
/// `args` holds the arguments that `nargsf` counts, and then one for each of `kwnames`.
#[inline]
pub unsafe fn PyObject_Vectorcall<'py>(
    py: Python<'py>,
    callable: &Object<'py>,
    args: *const *mut PyObject,
    nargsf: usize,
    kwnames: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let count = nargsf & !PY_VECTORCALL_ARGUMENTS_OFFSET;
    // SAFETY: the caller promised a live object at each index that is used below.
    let argument = |index| unsafe { Object::from_borrowed_ptr(py, args.add(index).read()) };
    let positional = (0..count).map(argument).collect::<Result<Vec<_>>>()?;
    let Some(names) = kwnames else {
        return PyObject_VectorcallDict(py, callable, &positional, None);
    };
    let keywords = CApi::PyDict_New(py)?;
    for index in 0..CApi::PyTuple_Size(py, names)? {
        let name = CApi::PyTuple_GetItem(py, names, index)?;
        CApi::PyDict_SetItem(py, &keywords, &name, &argument(count + index as usize)?)?;
    }
    PyObject_VectorcallDict(py, callable, &positional, Some(&keywords))
}

/// # Safety
/// As for [`PyObject_Vectorcall`], and `nargsf` counts at least one argument.
#[inline]
pub unsafe fn PyObject_VectorcallMethod<'py>(
    py: Python<'py>,
    name: &Object<'py>,
    args: *const *mut PyObject,
    nargsf: usize,
    kwnames: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    // SAFETY: the caller promised a first argument, and the others follow it.
    unsafe {
        let method =
            CApi::PyObject_GetAttr(py, &Object::from_borrowed_ptr(py, args.read())?, name)?;
        PyObject_Vectorcall(py, &method, args.add(1), nargsf - 1, kwnames)
    }
}
