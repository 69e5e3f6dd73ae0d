//! Reaching CPython's own code through Python objects.
//!
//! A C function does not see what a subclass or a metaclass overrides, or what `mock.patch` has put
//! into a module, so its fallback must not either.

use std::ffi::CStr;

use crate::capi::catalog::constants::MODULE_METHODS_WORD;
use crate::capi::offsets::measured_type_offset;
use crate::capi::{CApi, plain};
use crate::error::{Builtin, Error, Result};
use crate::ffi::PyMethodDef;
use crate::object::{Object, Python};

/// `class.name(*arguments)`, for a built-in class.
#[inline]
pub fn method<'py>(
    py: Python<'py>,
    class: Builtin,
    name: &CStr,
    arguments: &[&Object<'py>],
) -> Result<Object<'py>> {
    plain::call(&plain::attribute(&class(py)?, name)?, arguments)
}

/// `object.name`, as the built-in `class`, of which it is an instance, defines that.
#[inline]
pub fn member<'py>(class: Builtin, object: &Object<'py>, name: &CStr) -> Result<Object<'py>> {
    let py = object.py();
    let namespace = plain::attribute(&class(py)?, c"__dict__")?;
    let descriptor = CApi::PyMapping_GetItemString(py, &namespace, name)?;
    plain::call(&plain::attribute(&descriptor, c"__get__")?, &[object])
}

/// The special method `name` of an object's type, unbound.
#[inline]
pub fn special<'py>(object: &Object<'py>, name: &CStr) -> Result<Option<Object<'py>>> {
    let py = object.py();
    let classes = member(CApi::PyType_Type, &object.get_type()?, c"__mro__")?;
    for index in 0..CApi::PyTuple_Size(py, &classes)? {
        let class = CApi::PyTuple_GetItem(py, &classes, index)?;
        let namespace = member(CApi::PyType_Type, &class, c"__dict__")?;
        if let Some(found) = CApi::PyMapping_GetOptionalItemString(py, &namespace, name)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// Imports a module without `__import__`, which the running code may have replaced or may lack.
#[inline]
pub fn module<'py>(py: Python<'py>, name: &CStr) -> Result<Object<'py>> {
    CApi::PyImport_ImportModuleLevel(py, name, None, None, None, 0)
}

/// `module.name(*arguments)`, for a module written in C, with the function that it was defined with.
#[inline]
pub fn function<'py>(
    py: Python<'py>,
    module_name: &CStr,
    name: &CStr,
    arguments: &[&Object<'py>],
) -> Result<Object<'py>> {
    let module = module(py, module_name)?;
    let mut next = definition_word(&module, MODULE_METHODS_WORD)?.map_or(
        std::ptr::null_mut(),
        std::ptr::with_exposed_provenance_mut::<PyMethodDef>,
    );
    // SAFETY: a module's array of methods is static, and ends with an entry that has no name.
    unsafe {
        while !next.is_null() && !(*next).ml_name.is_null() {
            if CStr::from_ptr((*next).ml_name) == name {
                let function = CApi::PyCFunction_NewEx(py, next, Some(&module), None)?;
                return plain::call(&function, arguments);
            }
            next = next.add(1);
        }
    }
    // Something else has taken the module's place in `sys.modules`.
    plain::call(&plain::attribute(&module, name)?, arguments)
}

/// A member of the `PyModuleDef` that `module` was made from, if there is one.
#[inline]
pub fn definition_word(module: &Object<'_>, word: usize) -> Result<Option<usize>> {
    if !CApi::PyModule_Check(module.py(), module)? {
        return Ok(None);
    }
    // SAFETY: the definition is only read.
    let definition = unsafe { CApi::PyModule_GetDef(module.py(), module) }?.cast::<usize>();
    let type_offset = measured_type_offset().ok_or_else(|| {
        let message = "this Python's object header is not recognised";
        Error::unsupported(message)
    })?;
    // SAFETY: a definition outlives its module, and its members follow the type in its header.
    Ok((!definition.is_null())
        .then(|| unsafe { definition.byte_add(type_offset).add(1 + word).read() }))
}

/// `None` in place of an exception of the built-in `class`.
#[inline]
pub fn none_if_raised<T>(py: Python<'_>, class: Builtin, outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.is_instance(&class(py)?) => Ok(None),
        outcome => outcome.map(Some),
    }
}
