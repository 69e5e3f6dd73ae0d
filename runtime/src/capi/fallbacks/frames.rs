//! Frames and code objects. Neither type has subclasses, so their attributes are CPython's own.

use std::ffi::{CStr, c_int};

use crate::capi::catalog::constants::CO_OPTIMIZED;
use crate::capi::wrapper::decode;
use crate::capi::{CApi, plain};
use crate::error::{Error, Exception, Result};
use crate::object::{Object, Python};

pub fn PyCode_GetCode<'py>(_py: Python<'py>, code: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(code, c"co_code")
}

pub fn PyCode_GetVarnames<'py>(_py: Python<'py>, code: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(code, c"co_varnames")
}

pub fn PyCode_GetCellvars<'py>(_py: Python<'py>, code: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(code, c"co_cellvars")
}

pub fn PyCode_GetFreevars<'py>(_py: Python<'py>, code: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(code, c"co_freevars")
}

pub fn PyFrame_GetCode<'py>(_py: Python<'py>, frame: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(frame, c"f_code")
}

pub fn PyFrame_GetBuiltins<'py>(_py: Python<'py>, frame: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(frame, c"f_builtins")
}

pub fn PyFrame_GetGlobals<'py>(_py: Python<'py>, frame: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(frame, c"f_globals")
}

pub fn PyFrame_GetLocals<'py>(_py: Python<'py>, frame: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(frame, c"f_locals")
}

pub fn PyFrame_GetBack<'py>(_py: Python<'py>, frame: &Object<'py>) -> Result<Option<Object<'py>>> {
    Ok(Some(plain::attribute(frame, c"f_back")?).filter(|back| !back.is_none()))
}

pub fn PyFrame_GetLasti(py: Python<'_>, frame: &Object<'_>) -> Result<c_int> {
    CApi::PyLong_AsInt(py, &plain::attribute(frame, c"f_lasti")?)
}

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

pub fn PyFrame_GetVarString<'py>(
    py: Python<'py>,
    frame: &Object<'py>,
    name: &CStr,
) -> Result<Object<'py>> {
    PyFrame_GetVar(py, frame, &decode(py, name)?)
}

pub fn PyEval_GetFrameBuiltins<'py>(py: Python<'py>) -> Result<Object<'py>> {
    CApi::PyEval_GetBuiltins(py)
}

pub fn PyEval_GetFrameGlobals<'py>(py: Python<'py>) -> Result<Option<Object<'py>>> {
    CApi::PyEval_GetGlobals(py)
}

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
