//! Iterators and generators.

use super::builtin::{self, special};
use crate::capi::{CApi, plain};
use crate::error::{Error, Result};
use crate::ffi::{PYGEN_NEXT, PYGEN_RETURN, PySendResult};
use crate::object::{Object, Python};

#[inline]
pub fn PyIter_Check(_py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(special(object, c"__next__")?.is_some())
}

#[inline]
pub fn PyAIter_Check(_py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(special(object, c"__anext__")?.is_some())
}

#[inline]
pub fn PyIter_NextItem<'py>(
    py: Python<'py>,
    iterator: &Object<'py>,
) -> Result<Option<Object<'py>>> {
    CApi::PyIter_Next(py, iterator)
}

#[inline]
pub fn PyObject_GetAIter<'py>(py: Python<'py>, object: &Object<'py>) -> Result<Object<'py>> {
    let Some(mut method) = special(object, c"__aiter__")? else {
        return Err(Error::expected("an asynchronous iterable", object));
    };
    if let Some(bind) = special(&method, c"__get__")? {
        method = plain::call(&bind, &[&method, object, &object.get_type()?])?;
    }
    let iterator = plain::call(&method, &[])?;
    if !PyAIter_Check(py, &iterator)? {
        return Err(Error::expected(
            "an asynchronous iterator from `__aiter__`",
            &iterator,
        ));
    }
    Ok(iterator)
}

#[inline]
pub fn PyIter_Send<'py>(
    py: Python<'py>,
    iterator: &Object<'py>,
    value: &Object<'py>,
) -> Result<(PySendResult, Object<'py>)> {
    let outcome = if value.is_none() && CApi::PyIter_Check(py, iterator)? {
        // `PyIter_Next` would drop the value that is returned.
        builtin::function(py, c"builtins", c"next", &[iterator])
    } else {
        plain::call(&plain::attribute(iterator, c"send")?, &[value])
    };
    match outcome {
        Ok(yielded) => Ok((PYGEN_NEXT, yielded)),
        Err(error) if error.is_instance(&CApi::PyExc_StopIteration(py)?) => {
            let returned = builtin::member(CApi::PyExc_StopIteration, &error.value(py)?, c"value")?;
            Ok((PYGEN_RETURN, returned))
        }
        Err(error) => Err(error),
    }
}

#[inline]
pub fn PyGen_GetCode<'py>(_py: Python<'py>, generator: &Object<'py>) -> Result<Object<'py>> {
    plain::attribute(generator, c"gi_code")
}
