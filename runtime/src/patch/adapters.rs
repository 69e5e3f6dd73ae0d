//! Functions that wrap a replacement, to change or check what it does.

use std::cell::Cell;

use super::class::Class;
use super::original::call;
use crate::capi::CApi;
use crate::error::{Error, Exception, Result};
use crate::object::Object;

/// Returns `NotImplemented` in place of raising `NotImplementedError`.
pub(super) fn mapping_not_implemented<'py>(
    function: Object<'py>,
    name: &str,
) -> Result<Object<'py>> {
    let (py, function) = (function.py(), function.unbind());
    py.function(name).build_variadic(move |py, args, keywords| {
        match call(function.bind(py), args, keywords) {
            Err(error) if error.is(py, Exception::NotImplementedError) => {
                CApi::Py_NotImplemented(py)
            }
            result => result,
        }
    })
}

/// Raises `TypeError` if `new`, asked for an instance of a C type, returns anything else. A Python
/// class may return any object from its own `__new__`, so it is not checked.
pub(super) fn requiring_instances(new: Object<'_>) -> Result<Object<'_>> {
    let (py, new) = (new.py(), new.unbind());
    py.function("__new__").build_variadic(move |py, args, keywords| {
        let made = call(new.bind(py), args, keywords)?;
        match args.first().map(Class::new) {
            Some(Ok(class)) if class.is_immutable() && !made.is_of(class.object()) => {
                Err(Error::type_error(format!(
                    "the replacement of __new__ returned {}, but C code relies on getting an instance of {}; \
                     return one, or opt in with `allow_any_instance`",
                    made.type_name(),
                    class.object().class_name()
                )))
            }
            _ => Ok(made),
        }
    })
}

/// Raises `TypeError` unless `replace`, in place of the method of `class`, returns an instance of it.
pub(super) fn requiring_strings<'py>(
    replace: Object<'py>,
    class: &Object<'py>,
) -> Result<Object<'py>> {
    let (py, replace, class) = (replace.py(), replace.unbind(), class.clone().unbind());
    py.function("replace").build_variadic(move |py, args, keywords| {
        let result = call(replace.bind(py), args, keywords)?;
        if result.is_of(class.bind(py)) {
            return Ok(result);
        }
        let (class, got) = (class.bind(py).class_name(), result.type_name());
        Err(Error::type_error(format!(
            "the replacement of {class}.replace returned {got}, but C code relies on getting {class}; \
             return that, or opt in with `allow_partial`"
        )))
    })
}

/// Raises `RecursionError` if the constructor of a built-in exception nests deeply. A faulty one
/// raises, which may construct the same exception again, and before 3.12 Python then aborts.
pub(super) fn limiting_depth<'py>(function: Object<'py>, name: &str) -> Result<Object<'py>> {
    const DEEPEST: u32 = 32;
    thread_local! {
        static DEPTH: Cell<u32> = const { Cell::new(0) };
    }
    let (py, function) = (function.py(), function.unbind());
    py.function(name).build_variadic(move |py, args, keywords| {
        let depth = DEPTH.get();
        if depth == DEEPEST {
            let message = "the replacement of an exception's constructor keeps raising that exception; \
                           check its parameters and its body";
            return Err(Error::new(&CApi::PyExc_RecursionError(py)?, message));
        }
        DEPTH.set(depth + 1);
        let result = call(function.bind(py), args, keywords);
        DEPTH.set(depth);
        result
    })
}
