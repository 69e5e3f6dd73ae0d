//! ctypes functions and callbacks.

use std::collections::HashMap;
use std::ffi::c_char;

use super::description::{NativeSource, code_at};
use crate::api::packages::is_instance;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::native::prototype::{Base, Prototype, Type};
use crate::native::value::Output;
use crate::object::Object;

// The bits of a function's `_flags_`.
const CDECL: u32 = 0x1;
const PYTHON_API: u32 = 0x4;

/// The attribute of a number class that gives its twin in the byte order that is not this machine's.
const SWAPPED: &str = if cfg!(target_endian = "little") {
    "__ctype_be__"
} else {
    "__ctype_le__"
};

pub(super) fn function(function: &Object<'_>) -> Result<Option<NativeSource>> {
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
        .call_method("from_address", (place,))?
        .getattr("value")?;
    let code = code_at(&address);
    let thunks = function.py().tuple(thunks(&ctypes, function)?)?;
    let has_thunks = thunks.is_truthy()?;
    let mut types = Types {
        ctypes,
        python_adds: None,
    };
    let prototype = types.prototype(function);
    Ok(Some(NativeSource {
        attaches: flags & PYTHON_API != 0 || has_thunks,
        // With no known signature, a call through Python would guess at the types.
        python_adds: added_by_function(&types.ctypes, function)?
            .or(types.python_adds)
            .filter(|_| prototype.is_ok()),
        copier: has_thunks.then(|| {
            (
                "ctypes_copy",
                vec![address.unbind(), thunks.clone().unbind()],
            )
        }),
        owner: Some(thunks.unbind()),
        ..NativeSource::new(code, prototype)
    }))
}

/// The objects that own the machine code of callbacks, among all that `function` keeps alive.
///
/// A function that was read from a field, an item or a pointer does not own its code. The container
/// does, until Python assigns to that place. ctypes does not tell which of the container's thunks
/// belongs to which place, so this gives them all.
fn thunks<'py>(ctypes: &Object<'py>, function: &Object<'py>) -> Result<Vec<Object<'py>>> {
    let (py, symbols) = (function.py(), CApi::symbols());
    let data_class = ctypes.getattr("Array")?.getattr("__base__")?;
    let (mut waiting, mut seen, mut thunks) = (vec![function.clone()], HashMap::new(), Vec::new());
    while let Some(object) = waiting.pop() {
        if seen.insert(object.as_ptr(), object.clone()).is_some() {
            continue;
        } else if object.is_of(&data_class) {
            waiting.extend([object.getattr("_b_base_")?, object.getattr("_objects")?]);
        } else if object.is_exactly(symbols.PyDict_Type()) {
            waiting.extend(CApi::PyDict_Values(py, &object)?.extract::<Vec<_>>()?);
        } else if object.is_exactly(symbols.PyTuple_Type()) {
            waiting.extend(object.extract::<Vec<_>>()?);
        } else if object.is_exactly(symbols.PyMemoryView_Type()) {
            // `from_buffer` keeps a view. One that was released has no `obj`.
            waiting.extend(object.getattr("obj").ok());
        } else if object.type_name() == "_ctypes.CThunkObject" {
            thunks.push(object);
        }
    }
    Ok(thunks)
}

fn added_by_function(ctypes: &Object<'_>, function: &Object<'_>) -> Result<Option<&'static str>> {
    let plain_call = ctypes.getattr("_CFuncPtr")?.getattr("__call__")?;
    Ok(if !function.getattr("errcheck")?.is_none() {
        Some("its `errcheck`")
    } else if !function.get_type()?.getattr("__call__")?.is(&plain_call) {
        Some("its class's `__call__`")
    } else {
        None
    })
}

/// Reads ctypes classes as C types, and notes what ctypes does for them beyond passing the value.
struct Types<'py> {
    ctypes: Object<'py>,
    python_adds: Option<&'static str>,
}

impl<'py> Types<'py> {
    fn prototype(&mut self, function: &Object<'py>) -> Result<Prototype> {
        let (arguments, result) = (function.getattr("argtypes")?, function.getattr("restype")?);
        if arguments.is_none() {
            return Err(Error::type_error(
                "the signature of this ctypes function is unknown: set its `argtypes` and `restype`",
            ));
        }
        if result.optional_attribute("_check_retval_")?.is_some() {
            self.python_adds = Some("the `_check_retval_` of its `restype`");
        }
        let parameters = arguments.iter()?.map(|class| self.parameter(class?));
        Ok(Prototype {
            parameters: parameters.collect::<Result<_>>()?,
            result: self.read(result)?,
        })
    }

    fn parameter(&mut self, class: Object<'py>) -> Result<Type> {
        let ty = self.read(class.clone())?;
        // A pointer's `from_param` turns a Python object into an address, which Rust has already.
        if !matches!(ty.by_value(), None | Some(Base::Other(_) | Base::Void)) {
            let convert = class.getattr("from_param")?;
            let is_built_in = convert.is_a(CApi::symbols().PyCFunction_Type())
                && convert.getattr("__self__")?.is(&class);
            if !is_built_in {
                self.python_adds = Some("the `from_param` of one of its `argtypes`");
            }
        }
        Ok(ty)
    }

    fn read(&mut self, mut class: Object<'py>) -> Result<Type> {
        if class.is_none() {
            return Ok(Base::Void.into());
        }
        let mut pointers = 0;
        while self.derives(&class, "_Pointer")? {
            let Some(target) = class.optional_attribute("_type_")? else {
                break;
            };
            (class, pointers) = (target, pointers + 1);
        }
        let known = if self.derives(&class, "_SimpleCData")? {
            let size = self.ctypes.call_method("sizeof", (&class,))?.extract()?;
            let swapped = class.optional_attribute(SWAPPED)?;
            if size > 1 && swapped.is_some_and(|swapped| swapped.is(&class)) {
                self.python_adds = Some("the byte order of one of its types");
            }
            simple(class.getattr("_type_")?.as_str()?, size)
        } else {
            self.derives(&class, "_CFuncPtr")?
                .then(|| Type::other("fn").pointer())
        };
        let mut ty = known.unwrap_or_else(|| Type::other(class.class_name()));
        ty.pointers += pointers;
        Ok(ty)
    }

    /// `class` need not be one: `argtypes` may hold any object with a `from_param`, and `restype` any callable.
    fn derives(&self, class: &Object<'py>, base: &str) -> Result<bool> {
        Ok(class.is_a(CApi::symbols().PyType_Type())
            && CApi::PyType_IsSubtype(class.py(), class, &self.ctypes.getattr(base)?)?)
    }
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
