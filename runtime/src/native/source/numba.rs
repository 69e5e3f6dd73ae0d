//! numba's `cfunc` and `njit` functions, and its wrapper address protocol.

use super::description::{NativeSource, code_at};
use crate::api::packages::is_instance;
use crate::error::{Error, Exception, Result};
use crate::native::declaration::parse_type;
use crate::native::prototype::{Base, Prototype, Type};
use crate::native::{declaration, raising, workqueue};
use crate::object::Object;

/// Whether this is a function decorated with `numba.njit`.
pub(crate) fn is_dispatcher(object: &Object<'_>) -> Result<bool> {
    is_instance(object, "numba.core.registry", "CPUDispatcher")
}

pub(super) fn wrapper_address(object: &Object<'_>) -> Result<Option<NativeSource>> {
    let Some(address) = object.optional_attribute("__wrapper_address__")? else {
        return Ok(None);
    };
    let declared = match object.optional_attribute("signature")? {
        Some(signature) => signature
            .call(())
            .and_then(|signature| prototype(&signature)),
        None => Err(Error::type_error(format!(
            "the signature of this {} is unknown: it has `__wrapper_address__` but no `signature` method",
            object.type_name()
        ))),
    };
    let source = NativeSource::new(code_at(&address.call(())?), declared);
    if !is_instance(object, "numba.core.types", "CompileResultWAP")? {
        return Ok(Some(source));
    }
    let (library, entry) = library_and_entry(&object.getattr("cres")?)?;
    in_library(source, library, entry).map(Some)
}

/// A compile result's `CodeLibrary`, and the name in it of the function for C to call.
fn library_and_entry<'py>(compiled: &Object<'py>) -> Result<(Object<'py>, Object<'py>)> {
    let entry = compiled
        .getattr("fndesc")?
        .getattr("llvm_cfunc_wrapper_name")?;
    Ok((compiled.getattr("library")?, entry))
}

/// Adds what follows from being the function `entry` of `library`.
fn in_library(
    source: NativeSource,
    library: Object<'_>,
    entry: Object<'_>,
) -> Result<NativeSource> {
    Ok(NativeSource {
        uses_workqueue: workqueue::is_used_by(&library)?,
        copier: Some(("numba_copy", vec![library.unbind(), entry.unbind()])),
        ..source
    })
}

pub(super) fn cfunc(object: &Object<'_>) -> Result<Option<NativeSource>> {
    if !is_instance(object, "numba.core.ccallback", "CFunc")? {
        return Ok(None);
    }
    let code = code_at(&object.getattr("address")?);
    let library = object.getattr("_library")?;
    let source = NativeSource {
        // `compile` makes the object drop its library.
        owner: Some(library.clone().unbind()),
        ..NativeSource::new(code, prototype(&object.getattr("_sig")?))
    };
    in_library(source, library, object.getattr("native_name")?).map(Some)
}

/// Takes the overload that matches, compiling one if the dispatcher still may.
pub(super) fn dispatcher(dispatcher: &Object<'_>, wanted: &Prototype) -> Result<NativeSource> {
    let (mut holder, mut wider_result) = (dispatcher.clone(), None);
    if matching_overload(dispatcher, wanted)?.is_none()
        && dispatcher.getattr("_can_compile")?.is_truthy()?
    {
        (holder, wider_result) = compile(dispatcher, wanted).map_err(|error| {
            if !error.is(dispatcher.py(), Exception::Exception) {
                return error;
            }
            Error::type_error(format!(
                "numba cannot compile {dispatcher} as {wanted}: {error}"
            ))
        })?;
    }
    let Some(compiled) = matching_overload(&holder, wanted)? else {
        let (compiled, found): (Vec<_>, Vec<_>) = overloads(&holder)?.into_iter().unzip();
        let mismatch = || match &found[..] {
            [only] => wanted.mismatch(only),
            all => {
                let all: Vec<_> = all.iter().map(Prototype::to_string).collect();
                let all = all.join("; ");
                Error::type_error(format!(
                    "expected a native {wanted}, got one compiled for [{all}]"
                ))
            }
        };
        let mut source = NativeSource::new(Err(mismatch()), Err::<Prototype, _>(mismatch()));
        // A `Callable` goes through Python instead, which may pick any overload.
        for compiled in compiled {
            source.uses_workqueue |= workqueue::is_used_by(&compiled.getattr("library")?)?;
        }
        return Ok(source);
    };
    let (library, entry) = library_and_entry(&compiled)?;
    let address = library.call_method("get_pointer_to_function", (&entry,))?;
    let options = dispatcher.getattr("targetoptions")?;
    let source = NativeSource {
        // A parallel loop takes the GIL in order to release it.
        attaches: options.call_method("get", ("parallel",))?.is_truthy()?,
        wider_result,
        // `recompile` makes the dispatcher drop its overloads.
        owner: Some(compiled.unbind()),
        ..NativeSource::new(code_at(&address), Ok(wanted.clone()))
    };
    in_library(source, library, entry)
}

/// Each compile result, with its type.
fn overloads<'py>(dispatcher: &Object<'py>) -> Result<Vec<(Object<'py>, Prototype)>> {
    let snapshot = dispatcher.getattr("overloads")?.call_method("copy", ())?;
    let describe = |compiled: Result<Object<'py>>| {
        let compiled = compiled?;
        let mut found = prototype(&compiled.getattr("signature")?)?;
        if compiled.getattr("objectmode")?.is_truthy()? {
            found.result = Type::other("pyobject");
        }
        Ok((compiled, found))
    };
    snapshot
        .call_method("values", ())?
        .iter()?
        .map(describe)
        .collect()
}

fn matching_overload<'py>(
    dispatcher: &Object<'py>,
    wanted: &Prototype,
) -> Result<Option<Object<'py>>> {
    let mut overloads = overloads(dispatcher)?.into_iter();
    Ok(overloads
        .find(|(_, found)| found.matches(wanted))
        .map(|(compiled, _)| compiled))
}

/// Compiles for the wanted arguments, and gives the dispatcher that holds the outcome, and its
/// [`NativeSource::wider_result`].
///
/// numba would force any result type on request, and Python's own calls would then get it too.
/// So the result is inferred, and is converted only in an adapter and only if its kind fits.
fn compile<'py>(
    dispatcher: &Object<'py>,
    wanted: &Prototype,
) -> Result<(Object<'py>, Option<Type>)> {
    let py = dispatcher.py();
    let adapter = raising::function(py, "numba_adapter")?;
    let types = py.import("numba.core.types")?;
    let arguments = (wanted.parameters.iter())
        .map(|ty| numba_type(&types, ty))
        .collect::<Result<Vec<_>>>()?;
    let code = dispatcher.getattr("py_func")?.getattr("__code__")?;
    // numba makes no C entry point for an overload that leaves an argument to its default.
    let holder = if code.getattr("co_argcount")?.eq(arguments.len())? {
        dispatcher.clone()
    } else {
        adapter.call((dispatcher, arguments.len()))?
    };
    holder.call_method("compile", (py.tuple(&arguments)?,))?;
    let needs_conversion = |(_, found): &(_, Prototype)| {
        found.parameters == wanted.parameters
            && found.result != wanted.result
            && converts(&found.result, &wanted.result)
    };
    let Some((_, inferred)) = overloads(&holder)?.into_iter().find(needs_conversion) else {
        return Ok((holder, None));
    };
    let result = numba_type(&types, &wanted.result)?;
    let converter = adapter.call((dispatcher, arguments.len(), &result))?;
    converter.call_method("compile", (result.call(arguments)?,))?;
    let is_wider = match (&inferred.result.base, &wanted.result.base) {
        (Base::Signed(from), Base::Signed(to)) | (Base::Unsigned(from), Base::Unsigned(to)) => {
            from > to
        }
        (Base::Unsigned(from), Base::Signed(to)) => from >= to,
        (Base::Signed(_), Base::Unsigned(_)) => true,
        _ => false,
    };
    Ok((converter, is_wider.then_some(inferred.result)))
}

/// A number may change its width or become a wider kind, as in numpy's "same_kind" casting.
fn converts(from: &Type, to: &Type) -> bool {
    let rank = |ty: &Type| match ty.by_value()? {
        Base::Bool => Some(0),
        Base::Signed(_) | Base::Unsigned(_) => Some(1),
        Base::Float(_) => Some(2),
        Base::Complex(_) => Some(3),
        Base::Void | Base::Other(_) => None,
    };
    rank(from)
        .zip(rank(to))
        .is_some_and(|(from, to)| from <= to)
}

fn numba_type<'py>(types: &Object<'py>, ty: &Type) -> Result<Object<'py>> {
    let (name, pointers) = ty.numba_name();
    (0..pointers).try_fold(types.getattr(&name)?, |ty, _| {
        types.call_method("CPointer", (ty,))
    })
}

/// Reads a numba `Signature`, or text such as `"float64(float64)"`.
fn prototype(signature: &Object<'_>) -> Result<Prototype> {
    if let Ok(text) = signature.as_str() {
        return Ok(declaration::parse(text)?.prototype);
    }
    let arguments = signature.optional_attribute("args")?;
    let (Some(arguments), Some(result)) = (arguments, signature.optional_attribute("return_type")?)
    else {
        return Err(Error::expected(
            "a numba signature or a C declaration",
            signature,
        ));
    };
    let parameters = arguments
        .iter()?
        .map(|ty| read_type(&ty?))
        .collect::<Result<Vec<_>>>()?;
    Ok(Prototype {
        parameters,
        result: read_type(&result)?,
    })
}

/// numba's names are C-like, such as `float64*`. A constant has a type of its own.
fn read_type(ty: &Object<'_>) -> Result<Type> {
    let general = ty.optional_attribute("literal_type")?;
    Ok(parse_type(&general.as_ref().unwrap_or(ty).to_string()))
}
