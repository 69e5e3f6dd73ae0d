//! A closure as a built-in function object.

use std::ffi::{CStr, CString, c_void};
use std::mem::transmute;
use std::ptr::null_mut;

use super::owner::{self, Contents};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::ffi::{METH_FASTCALL, METH_KEYWORDS, Py_ssize_t, PyMethodDef, PyObject};
use crate::interpreter::trampoline::trampoline;
use crate::object::{Object, Python};

pub(crate) type FastCall = unsafe extern "C" fn(
    *mut PyObject,
    *const *mut PyObject,
    Py_ssize_t,
    *mut PyObject,
) -> *mut PyObject;

struct Payload<F> {
    method: PyMethodDef,
    /// The name and docstring that `method` points at.
    _text: [CString; 2],
    body: F,
}

/// `body` gets the positional arguments followed by the keywords' values, and the keywords' names.
///
/// It is called with tokens of later attachments, as if they were `'py`. That is sound because it
/// is `'static`: it has nowhere to keep anything that carries `'py` from one call to the next.
pub(super) fn new<'py, F>(py: Python<'py>, name: &str, doc: &str, body: F) -> Result<Object<'py>>
where
    F: Fn(Python<'py>, &[Object<'py>], Option<&Object<'py>>) -> Result<Object<'py>>
        + Send
        + Sync
        + 'static,
{
    let text = [c_string(name)?, c_string(doc)?];
    let owner = owner::new(py)?;
    let method = definition(&text[0], &text[1], call::<F>);
    let payload = Box::into_raw(Box::new(Payload {
        method,
        _text: text,
        body,
    }));
    // 3.9.0 reads the method's flags after releasing `__self__`, so there the payload stays.
    let version = py.library().version();
    let free =
        ((version.minor(), version.micro()) != (9, 0)).then_some(free_payload::<F> as unsafe fn(_));
    // SAFETY: no other code has seen the owner, which has the payload from here on. The function
    // keeps the owner, and so the method, alive.
    unsafe {
        owner::contents(owner.as_ptr()).write(Contents {
            payload: payload.cast(),
            free,
        });
        CApi::PyCFunction_NewEx(py, &raw mut (*payload).method, Some(&owner), None)
    }
}

/// Describes a function that takes a vector call. The result points at `name` and `doc`.
pub(crate) fn definition(name: &CStr, doc: &CStr, code: FastCall) -> PyMethodDef {
    PyMethodDef {
        ml_name: name.as_ptr(),
        // SAFETY: Python casts the pointer back, as the flags say.
        ml_meth: Some(unsafe { transmute::<FastCall, unsafe extern "C" fn(_, _) -> _>(code) }),
        ml_flags: METH_FASTCALL | METH_KEYWORDS,
        ml_doc: doc.as_ptr(),
    }
}

pub(crate) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| {
        Error::value_error(format!(
            "a function's name or docstring cannot hold NUL: {text:?}"
        ))
    })
}

unsafe extern "C" fn call<'py, F>(
    owner: *mut PyObject,
    start: *const *mut PyObject,
    count: Py_ssize_t,
    names: *mut PyObject,
) -> *mut PyObject
where
    F: Fn(Python<'py>, &[Object<'py>], Option<&Object<'py>>) -> Result<Object<'py>>,
{
    // SAFETY: Python calls this attached, with the owner that `new` filled for this `F`, and
    // lends `count` objects and one more for each name. `Object` is a transparent pointer.
    unsafe {
        trampoline(null_mut(), |py| {
            let payload = &*(*owner::contents(owner)).payload.cast::<Payload<F>>();
            let names = crate::capi::wrapper::borrowed(py, names);
            let keywords = names
                .as_ref()
                .map_or(Ok(0), |names| CApi::PyTuple_Size(py, names))?;
            let arguments = super::arguments::array(start, (count + keywords) as usize);
            (payload.body)(py, arguments, names.as_ref().filter(|_| keywords > 0))
                .map(Object::into_ptr)
        })
    }
}

unsafe fn free_payload<F>(payload: *mut c_void) {
    // SAFETY: `new` stored this function with a payload of this type, and it is called once.
    drop(unsafe { Box::from_raw(payload.cast::<Payload<F>>()) });
}
