//! ctypes functions and callbacks.

use std::ffi::c_char;

use super::description::{Source, code_at};
use super::packages::is_instance;
use crate::error::{Error, Result};
use crate::native::prototype::{Base, Prototype, Type};
use crate::native::value::Output;
use crate::object::Object;

// The bits of a function's `_flags_`.
const CDECL: u32 = 0x1;
const PYTHON_API: u32 = 0x4;

pub(super) fn function(function: &Object<'_>) -> Result<Option<Source>> {
    if !is_instance(function, "_ctypes", "CFuncPtr")? {
        return Ok(None);
    }
    let ctypes = function.py().import("ctypes")?;
    let flags: u32 = function.getattr("_flags_")?.extract()?;
    if cfg!(all(windows, target_arch = "x86")) && flags & CDECL == 0 {
        return Err(Error::type_error(
            "expected a cdecl function, got a stdcall one",
        ));
    }
    // `ctypes.cast` would put the function in a cycle with itself.
    let place = ctypes.call_method("addressof", (function,))?;
    let address = ctypes
        .getattr("c_size_t")?
        .call_method("from_address", (place,))?;
    Ok(Some(Source {
        attaches: flags & PYTHON_API != 0 || is_callback(function)?,
        ..Source::new(
            code_at(&address.getattr("value")?),
            prototype(&ctypes, function),
        )
    }))
}

/// A callback keeps the thunk that calls into Python among its `_objects`.
fn is_callback(function: &Object<'_>) -> Result<bool> {
    let Some(values) = function.getattr("_objects")?.optional_attribute("values")? else {
        return Ok(false);
    };
    let kept = values.call(())?.iter()?.collect::<Result<Vec<_>>>()?;
    Ok(kept
        .iter()
        .any(|object| object.type_name() == "_ctypes.CThunkObject"))
}

fn prototype(ctypes: &Object<'_>, function: &Object<'_>) -> Result<Prototype> {
    let arguments = function.getattr("argtypes")?;
    if arguments.is_none() {
        return Err(Error::type_error(
            "the signature of this ctypes function is unknown: set its `argtypes` and `restype`",
        ));
    }
    Ok(Prototype {
        parameters: arguments
            .iter()?
            .map(|ty| read_type(ctypes, ty?))
            .collect::<Result<_>>()?,
        result: read_type(ctypes, function.getattr("restype")?)?,
    })
}

fn read_type<'py>(ctypes: &Object<'py>, mut class: Object<'py>) -> Result<Type> {
    if class.is_none() {
        return Ok(Base::Void.into());
    }
    let derives = |class: &Object<'py>, base| {
        let is_subclass = ctypes.py().import("builtins")?.getattr("issubclass")?;
        // `argtypes` may hold any object with a `from_param`, and `restype` any callable.
        Ok::<_, Error>(
            is_subclass
                .call((class, ctypes.getattr(base)?))
                .is_ok_and(|is| is.is_truthy().unwrap_or(false)),
        )
    };
    let mut pointers = 0;
    while derives(&class, "_Pointer")? {
        let Some(target) = class.optional_attribute("_type_")? else {
            break;
        };
        (class, pointers) = (target, pointers + 1);
    }
    let known = if derives(&class, "_SimpleCData")? {
        let size = ctypes.call_method("sizeof", (&class,))?.extract()?;
        simple(class.getattr("_type_")?.as_str()?, size)
    } else {
        derives(&class, "_CFuncPtr")?.then(|| Type::other("fn").pointer())
    };
    let mut ty = known.unwrap_or_else(|| Type::other(class.class_name()));
    ty.pointers += pointers;
    Ok(ty)
}

fn simple(code: &str, size: usize) -> Option<Type> {
    Some(match code {
        "b" | "h" | "i" | "l" | "q" => Base::Signed(size).into(),
        "B" | "H" | "I" | "L" | "Q" => Base::Unsigned(size).into(),
        "f" | "d" => Base::Float(size).into(),
        // 3.14 spells the complex types with one letter, and later versions with two.
        "F" | "D" | "Zf" | "Zd" => Base::Complex(size).into(),
        "?" => Base::Bool.into(),
        "c" => c_char::describe(),
        "z" => c_char::describe().pointer(),
        "Z" => Type::other("wchar_t").pointer(),
        "P" => Type::from(Base::Void).pointer(),
        _ => return None,
    })
}
