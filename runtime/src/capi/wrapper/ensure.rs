//! One function for each word of the manifest's `ensure`. Each is safe on any object.

use std::ptr;

use super::wrong_type;
use crate::capi::{CApi, plain};
use crate::error::{Error, Exception, Result};
use crate::object::Object;

/// C recurses into tuples with no check on its stack. No program nests them half this deep.
const DEEPEST_TUPLE: usize = 100;

fn require(
    holds: bool,
    what: &str,
    object: &Object<'_>,
    function: &str,
    parameter: &str,
) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(wrong_type(what, object, function, parameter))
}

/// Without `__builtins__`, code finds no `len` before 3.10, and C code that it calls cannot import.
pub fn builtins(globals: &Object<'_>, function: &str, parameter: &str) -> Result<()> {
    let py = globals.py();
    let holds = CApi::PyDict_Check(py, globals)?;
    require(holds, "dict", globals, function, parameter)?;
    let key = plain::string(py, "__builtins__")?;
    if CApi::PyDict_Contains(py, globals, &key)? {
        return Ok(());
    }
    CApi::PyDict_SetItem(py, globals, &key, &CApi::PyEval_GetBuiltins(py)?)
}

/// The test of `callable`.
pub fn callable(object: &Object<'_>, function: &str, parameter: &str) -> Result<()> {
    let holds = CApi::PyCallable_Check(object.py(), object)?;
    require(holds, "callable", object, function, parameter)
}

/// A `str`, and not of a subclass.
pub fn exact_str(object: &Object<'_>, function: &str, parameter: &str) -> Result<()> {
    let holds = CApi::PyUnicode_CheckExact(object.py(), object)?;
    require(holds, "exactly str", object, function, parameter)
}

/// The test that `exec` makes of its locals.
pub fn mapping(object: &Object<'_>, function: &str, parameter: &str) -> Result<()> {
    let holds = CApi::PyMapping_Check(object.py(), object)?;
    require(holds, "a mapping", object, function, parameter)
}

/// Before 3.11 a module has no dictionary until its `__init__` runs or an attribute is set, and C
/// assumes one. A `str` stands for the module of that name in `sys.modules`, if there is one.
pub fn module_dict(object: &Object<'_>, _function: &str, _parameter: &str) -> Result<()> {
    let py = object.py();
    if py.library().version() >= (3, 11) {
        return Ok(());
    }
    let module = if CApi::PyUnicode_Check(py, object)? {
        CApi::PyImport_GetModule(py, object)?
    } else {
        Some(object.clone())
    };
    match module {
        // SAFETY: the context is null, and a module is not a class.
        Some(module) if CApi::PyModule_Check(py, &module)? => unsafe {
            CApi::PyObject_GenericGetDict(py, &module, ptr::null_mut()).map(drop)
        },
        _ => Ok(()),
    }
}

/// C runs such code with no closure, and reads its cells all the same.
pub fn no_free_variables(code: &Object<'_>, function: &str, parameter: &str) -> Result<()> {
    let py = code.py();
    let holds = CApi::PyCode_Check(py, code)?;
    require(holds, "code", code, function, parameter)?;
    let names = plain::attribute(code, c"co_freevars")?;
    if CApi::PyTuple_Size(py, &names)? == 0 {
        return Ok(());
    }
    Err(Error::type_error(format!(
        "{function}: `{parameter}` must be code with no free variables, but it needs {names:?}; \
         call its function instead"
    )))
}

/// Changing a class's own dictionary leaves dangling pointers in the interpreter's caches.
pub fn not_a_class(object: &Object<'_>, function: &str, parameter: &str) -> Result<()> {
    let holds = !CApi::PyType_Check(object.py(), object)?;
    require(holds, "other than a class", object, function, parameter)
}

/// Tuples that C can recurse into.
pub fn shallow_tuples(object: &Object<'_>, function: &str, parameter: &str) -> Result<()> {
    fn fits(object: &Object<'_>, depth: usize) -> Result<bool> {
        let py = object.py();
        if !CApi::PyTuple_Check(py, object)? {
            return Ok(true);
        }
        for index in 0..CApi::PyTuple_Size(py, object)? {
            if depth == 0 || !fits(&CApi::PyTuple_GetItem(py, object, index)?, depth - 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
    if fits(object, DEEPEST_TUPLE)? {
        return Ok(());
    }
    let message = format!(
        "{function}: `{parameter}` has tuples nested over {DEEPEST_TUPLE} deep; flatten them"
    );
    Err(Error::deferred(Exception::RecursionError, message))
}

/// The test that `warnings.warn` makes of its category.
pub fn warning_class(object: &Object<'_>, function: &str, parameter: &str) -> Result<()> {
    let py = object.py();
    let holds = CApi::PyType_Check(py, object)?
        && CApi::PyType_IsSubtype(py, object, &CApi::PyExc_Warning(py)?)?;
    require(holds, "a subclass of Warning", object, function, parameter)
}
