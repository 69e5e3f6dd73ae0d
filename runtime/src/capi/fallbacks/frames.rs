//! Frames and code objects. Neither type has subclasses, so their attributes are CPython's own.

use std::ffi::{CStr, c_int};

use crate::capi::catalog::constants::CO_OPTIMIZED;
use crate::capi::wrapper::decode;
use crate::capi::{CApi, plain};
use crate::error::{Error, Exception, Result};
use crate::object::{Object, Python};

#[inline]
pub fn PyCode_GetCode<'py>(_py: Python<'py>, code: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(code, c"co_code")
}

#[inline]
pub fn PyCode_GetVarnames<'py>(_py: Python<'py>, code: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(code, c"co_varnames")
}

#[inline]
pub fn PyCode_GetCellvars<'py>(_py: Python<'py>, code: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(code, c"co_cellvars")
}

#[inline]
pub fn PyCode_GetFreevars<'py>(_py: Python<'py>, code: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(code, c"co_freevars")
}

#[inline]
pub fn PyFrame_GetCode<'py>(_py: Python<'py>, frame: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(frame, c"f_code")
}

#[inline]
pub fn PyFrame_GetBuiltins<'py>(_py: Python<'py>, frame: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(frame, c"f_builtins")
}

#[inline]
pub fn PyFrame_GetGlobals<'py>(_py: Python<'py>, frame: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(frame, c"f_globals")
}

#[inline]
pub fn PyFrame_GetLocals<'py>(_py: Python<'py>, frame: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(frame, c"f_locals")
}

#[inline]
pub fn PyFrame_GetBack<'py>(_py: Python<'py>, frame: &Object<'py>) -> Result<Option<Object<'py>>> {
    Ok(Some(plain::attribute(frame, c"f_back")?).filter(|back| !back.is_none()))
}

#[inline]
pub fn PyFrame_GetLasti(py: Python<'_>, frame: &Object<'_>) -> Result<c_int> {
    CApi::PyLong_AsInt(py, &plain::attribute(frame, c"f_lasti")?)
}

#[inline]
pub fn PyFrame_GetVar<'py>(
    py: Python<'py>,
    frame: &Object<'py>,
    name: &Object<'py>,
) -> Result<Object<'py>> {
    // A subclass of `str` may hash and compare in its own way.
    let name = CApi::PyUnicode_FromObject(py, name)?;
    CApi::PyMapping_GetOptionalItem(py, &PyFrame_GetLocals(py, frame)?, &name)?.ok_or_else(|| {
        let message = format!("the frame has no variable {name:?}");
        Error::deferred(Exception::NameError, message)
    })
}

#[inline]
pub fn PyFrame_GetVarString<'py>(
    py: Python<'py>,
    frame: &Object<'py>,
    name: &CStr,
) -> Result<Object<'py>> {
    PyFrame_GetVar(py, frame, &decode(py, name)?)
}

#[inline]
pub fn PyEval_GetFrameBuiltins<'py>(py: Python<'py>) -> Result<Object<'py>> {
    CApi::PyEval_GetBuiltins(py)
}

#[inline]
pub fn PyEval_GetFrameGlobals<'py>(py: Python<'py>) -> Result<Option<Object<'py>>> {
    CApi::PyEval_GetGlobals(py)
}

#[inline]
pub fn PyEval_GetFrameLocals<'py>(py: Python<'py>) -> Result<Option<Object<'py>>> {
    let (Some(locals), Some(frame)) = (CApi::PyEval_GetLocals(py)?, CApi::PyEval_GetFrame(py)?)
    else {
        return Ok(None);
    };
    let flags = plain::attribute(&PyFrame_GetCode(py, &frame)?, c"co_flags")?;
    // A function's locals are a snapshot, and those of a module or a class are the namespace itself.
    match CApi::PyLong_AsInt(py, &flags)? & CO_OPTIMIZED {
        0 => Ok(Some(locals)),
        _ => CApi::PyDict_Copy(py, &locals).map(Some),
    }
}
