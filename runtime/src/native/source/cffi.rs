//! cffi's function pointers and callbacks, and the functions of its compiled modules.

use super::description::{NativeSource, code_at};
use crate::api::packages::{is_instance, loaded};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::native::declaration::parse_type;
use crate::native::prototype::{Base, Prototype, Type};
use crate::object::Object;

const BACKEND: &str = "_cffi_backend";

pub(super) fn function(object: &Object<'_>) -> Result<Option<NativeSource>> {
    let Some(ffi) = loaded(object, BACKEND, "FFI")? else {
        return Ok(None);
    };
    let ffi = ffi.call(())?;
    let pointer = if object.is_of(&ffi.getattr("CData")?) {
        object.clone()
    } else if let Some(library) = compiled_library(object)? {
        ffi.call_method("addressof", (library, object.getattr("__name__")?))?
    } else {
        return Ok(None);
    };
    let address = ffi.call_method("cast", ("uintptr_t", &pointer))?;
    let code = code_at(&CApi::PyNumber_Long(object.py(), &address)?);
    // Of the objects of this class, only callbacks are functions.
    let is_callback = pointer.type_name().ends_with("CDataOwnGC");
    Ok(Some(NativeSource {
        attaches: is_callback,
        copier: is_callback.then(|| ("cffi_copy", vec![pointer.clone().unbind()])),
        ..NativeSource::new(
            code,
            prototype(&ffi, &ffi.call_method("typeof", (&pointer,))?),
        )
    }))
}

/// A compiled module's functions are built-in methods of its `lib`.
fn compiled_library<'py>(object: &Object<'py>) -> Result<Option<Object<'py>>> {
    match object.optional_attribute("__self__")? {
        Some(owner) if is_instance(&owner, BACKEND, "Lib")? => Ok(Some(owner)),
        _ => Ok(None),
    }
}

fn prototype<'py>(ffi: &Object<'py>, ty: &Object<'py>) -> Result<Prototype> {
    if ty.getattr("kind")?.ne("function")? {
        return Err(Error::type_error(format!(
            "the signature of a cffi `{}` is unknown: cast it to a function pointer type",
            ty.getattr("cname")?
        )));
    }
    if ty
        .getattr("abi")?
        .ne(ty.py().import(BACKEND)?.getattr("FFI_DEFAULT_ABI")?)?
    {
        return Err(Error::type_error(format!(
            "expected a function with C's calling convention, got a cffi `{}` with another, such as `__stdcall`",
            ty.getattr("cname")?
        )));
    }
    let arguments = ty.getattr("args")?;
    let mut parameters = arguments
        .iter()?
        .map(|ty| read_type(ffi, &ty?))
        .collect::<Result<Vec<_>>>()?;
    // cffi's `ellipsis` is also true of any function that libffi cannot call.
    if ty.getattr("ellipsis")?.is_truthy()? && ty.getattr("cname")?.contains("...")? {
        parameters.push(Type::other("..."));
    }
    Ok(Prototype {
        parameters,
        result: read_type(ffi, &ty.getattr("result")?)?,
    })
}

fn read_type<'py>(ffi: &Object<'py>, ty: &Object<'py>) -> Result<Type> {
    let (name, kind) = (ty.getattr("cname")?, ty.getattr("kind")?);
    let (name, kind) = (name.as_str()?, kind.as_str()?);
    // The sizes of enums and of `int_fast32_t` and its like vary, so cffi is asked for them.
    if kind == "enum" || kind == "primitive" && name.contains("int") {
        let size = ffi.call_method("sizeof", (ty,))?.extract()?;
        let minus_one = CApi::PyNumber_Long(ty.py(), &ffi.call_method("cast", (ty, -1))?)?;
        let base = if minus_one.eq(-1)? {
            Base::Signed
        } else {
            Base::Unsigned
        };
        return Ok(base(size).into());
    }
    Ok(match kind {
        // The parser refuses pointers to arrays and to Python objects.
        "pointer" if parse_type(name).pointers > 0 => {
            read_type(ffi, &ty.getattr("item")?)?.pointer()
        }
        "primitive" | "void" | "function" => parse_type(name),
        _ => Type::other(name),
    })
}
