//! What is refused, and why. The rules are the same on every version, so that a program is too.

use super::class::{Class, first_entry};
use super::special_methods::Group::*;
use super::{descendants, special_methods};
use crate::capi::CApi;
use crate::capi::catalog::constants::STATIC_BUILTIN;
use crate::error::{Error, Result};
use crate::ffi::Py_TPFLAGS_METHOD_DESCRIPTOR;
use crate::object::Object;

pub(super) fn check(class: &Class<'_>, name: &str, allow_partial: bool) -> Result<()> {
    let refuse = |reason: &str| {
        let message = format!(
            "cannot patch {}.{name}: {reason}",
            class.object().class_name()
        );
        Err(Error::unsupported(message))
    };
    let key = special_methods::key(class.py(), name)?;
    if let Some(reason) = impossible(class, name, &key)? {
        return refuse(reason);
    } else if allow_partial {
        return Ok(());
    }
    match bypassed_in(class, name, &key)? {
        Some(subclass) => refuse(&format!(
            "the interpreter's specialised instructions, constant folding or C code bypass it for \
             {}, so the patch would be partial; patch a subclass, or opt in with `allow_partial`",
            subclass.object().class_name()
        )),
        None => Ok(()),
    }
}

/// The class, or a descendant that would inherit the patch, if the interpreter bypasses it there.
fn bypassed_in<'py>(
    class: &Class<'py>,
    name: &str,
    key: &Object<'py>,
) -> Result<Option<Class<'py>>> {
    if is_bypassed(class, name, key)? {
        return Ok(Some(class.clone()));
    } else if class.is_immutable() && special_methods::group(name).is_some() {
        for descendants::Descendant {
            class: subclass, ..
        } in descendants::list(class)?
        {
            if subclass.is_immutable()
                && is_bypassed(&subclass, name, key)?
                && inherits(&subclass, class, key)?
            {
                return Ok(Some(subclass));
            }
        }
    }
    Ok(None)
}

fn inherits<'py>(subclass: &Class<'py>, base: &Class<'py>, key: &Object<'py>) -> Result<bool> {
    let before = subclass
        .mro()?
        .into_iter()
        .take_while(|class| class != base);
    Ok(first_entry(before, key)?.is_none())
}

/// Why the patch cannot work even with `allow_partial`, if so.
fn impossible<'py>(
    class: &Class<'py>,
    name: &str,
    key: &Object<'py>,
) -> Result<Option<&'static str>> {
    let (py, offsets, group) = (class.py(), class.offsets, special_methods::group(name));
    let of_every_type = match Class::new(&CApi::PyType_Type(py)?)?.find(key)? {
        Some((_, entry)) => {
            entry.is_exactly(CApi::symbols().PyGetSetDescr_Type())
                || entry.is_exactly(CApi::symbols().PyMemberDescr_Type())
        }
        None => false,
    };
    let is_needed_for_calls = match class.static_name() {
        Some("object" | "type") => {
            matches!(group, Some(Constructor | Call | Attribute | Descriptor))
        }
        Some(
            "function"
            | "method"
            | "instancemethod"
            | "builtin_function_or_method"
            | "builtin_method"
            | "method_descriptor"
            | "classmethod_descriptor"
            | "wrapper_descriptor"
            | "method-wrapper",
        ) => matches!(group, Some(Call | Descriptor)),
        _ => false,
    };
    let library = py.library();
    Ok(Some(match name {
        _ if of_every_type => "`type` keeps that attribute itself, so no entry can replace it",
        "__del__" => "C types free their instances without it; use `weakref.finalize`",
        "__buffer__" | "__release_buffer__" => {
            "a buffer must be released by the code that exported it; patch the method that takes it"
        }
        _ if is_needed_for_calls => {
            "the interpreter needs it to call any replacement; patch a subclass"
        }
        "__new__" if class.read(offsets.new) == 0 => {
            "only C code makes its instances; patch the function that returns them"
        }
        _ if group == Some(Attribute)
            && offsets.legacy.iter().any(|&place| class.read(place) != 0) =>
        {
            "it uses `tp_getattr` or `tp_setattr`, which no method stands for; patch the attribute itself"
        }
        _ if library.is_debug() && library.version() >= (3, 12) && class.has(STATIC_BUILTIN) => {
            "a debug build aborts when one of its own types changes; use a release build"
        }
        _ => return Ok(None),
    }))
}

/// Whether the interpreter sometimes does this method's work for `class` without calling it.
fn is_bypassed<'py>(class: &Class<'py>, name: &str, key: &Object<'py>) -> Result<bool> {
    let Some(group) = special_methods::group(name) else {
        return Ok(matches!(
            (class.static_name(), name),
            (Some("int" | "str"), "__format__")
                | (Some("generator" | "coroutine"), "send" | "throw" | "close")
        ));
    };
    // Specialised instructions take it that an immutable type never becomes another kind of descriptor.
    if group == Descriptor
        && class.is_immutable()
        && (class.find(key)?.is_none() || class.has(Py_TPFLAGS_METHOD_DESCRIPTOR))
    {
        return Ok(true);
    }
    let of_values = matches!(group, Conversion | Item | Comparison | Constructor);
    let of_containers = of_values || matches!(group, Container | Iteration);
    Ok(match class.static_name().unwrap_or_default() {
        // The compiler folds operators on constants, even those that a patch adds.
        "int" | "bool" | "float" | "complex" | "NoneType" | "ellipsis" => {
            of_values || group == Operator
        }
        "str" if name == "__str__" => true,
        "str" | "bytes" | "tuple" | "frozenset" => of_containers || group == Operator,
        "list" => {
            of_containers
                || name.ends_with("add__")
                || ["__mul__", "__rmul__", "__imul__"].contains(&name)
        }
        "dict" | "frozendict" => of_containers || ["__or__", "__ror__", "__ior__"].contains(&name),
        "set" => of_containers || group == Operator && class.find(key)?.is_some(),
        "slice" => matches!(group, Comparison | Constructor),
        "generator" | "coroutine" | "async_generator" => group == Iteration,
        "list_iterator" | "tuple_iterator" | "range_iterator" => group == Iteration,
        "property" | "classmethod" | "staticmethod" | "member_descriptor" => group == Descriptor,
        "module" => group == Attribute,
        "super" => matches!(group, Attribute | Constructor),
        "StopIteration" | "RecursionError" | "MemoryError" => group == Constructor,
        "type" => group == Comparison,
        "object" => group != Text,
        _ => false,
    })
}
