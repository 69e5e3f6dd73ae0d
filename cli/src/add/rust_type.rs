//! A header's type in the manifest's spelling.

use python_capi_manifest::{Class, Parameter, Signature, TYPE_NAMES, Type};

use crate::c::declaration::Declarations;
use crate::c::types::{CFunction, CType};

/// Fails with the type that a manifest cannot spell.
type Spelt<T> = Result<T, String>;

/// Typedefs whose meaning differs by platform, so that following them would lose it.
const PORTABLE: [(&str, &str); 16] = [
    ("int8_t", "i8"),
    ("int16_t", "i16"),
    ("int32_t", "i32"),
    ("int64_t", "i64"),
    ("uint8_t", "u8"),
    ("uint16_t", "u16"),
    ("uint32_t", "u32"),
    ("uint64_t", "u64"),
    ("npy_int64", "i64"),
    ("npy_uint64", "u64"),
    ("intptr_t", "isize"),
    ("uintptr_t", "usize"),
    ("ptrdiff_t", "isize"),
    ("ssize_t", "isize"),
    ("_Bool", "bool"),
    ("void", "c_void"),
];

pub fn signature<'a>(function: &CFunction<'a>, known: &Declarations<'a>) -> Spelt<Signature> {
    let mut parameters = Vec::new();
    for ((c, name), number) in function.parameters.iter().zip(&function.names).zip(1..) {
        parameters.push(Parameter {
            name: name.map_or(format!("arg{number}"), String::from),
            ty: by_value(&c.decayed(), known)?,
        });
    }
    Ok(Signature {
        parameters,
        variadic: function.variadic,
        variadic_parameters: Vec::new(),
        output: match by_value(&function.output, known)? {
            Type::Named("c_void") => Type::Unit,
            output => output,
        },
    })
}

fn by_value<'a>(c: &CType<'a>, known: &Declarations<'a>) -> Spelt<Type> {
    let ty = spell(c, known)?;
    match ty.class() {
        Some(Class::Object | Class::Opaque) => Err(unknown(c)),
        _ => Ok(ty),
    }
}

/// A variable's or a member's type. A pointer to what a manifest cannot name points at `c_void`.
pub fn spell<'a>(c: &CType<'a>, known: &Declarations<'a>) -> Spelt<Type> {
    if let Some(name) = listed_name(c, known) {
        return Ok(Type::Named(name));
    }
    if let Some(function) = known.function(c) {
        return Ok(match signature(&function, known) {
            Ok(signature) => Type::Callback {
                nullable: true,
                signature: Box::new(signature),
            },
            Err(_) => pointer(true, Type::Named("c_void")),
        });
    }
    if let Some(element) = c.element() {
        return Ok(Type::Array(Box::new(spell(&element, known)?), 0));
    }
    if c.is_pointer() {
        let to = c.pointee();
        let spelt = to.as_ref().and_then(|to| spell(to, known).ok());
        let mutable = !to.is_some_and(|to| to.is_const());
        return Ok(pointer(mutable, spelt.unwrap_or(Type::Named("c_void"))));
    }
    match (known.aliased(c), basic_name(&c.unqualified())) {
        (Some(aliased), _) if aliased.is_pointer() => spell(aliased, known),
        _ if known.is_object(c) => Ok(Type::Named("PyObject")),
        (Some(aliased), _) => spell(aliased, known).map_err(|_| unknown(c)),
        (None, Some(name)) => Ok(Type::Named(name)),
        (None, None) => Err(unknown(c)),
    }
}

fn pointer(mutable: bool, to: Type) -> Type {
    Type::Pointer {
        mutable,
        to: Box::new(to),
    }
}

fn unknown(c: &CType<'_>) -> String {
    format!(
        "a manifest has no name for `{}`; write the entry with a `#[repr(C)]` type of your own",
        c.text()
    )
}

fn listed_name<'a>(c: &CType<'a>, known: &Declarations<'a>) -> Option<&'static str> {
    let mut names = TYPE_NAMES.iter().map(|(name, _)| *name);
    match c.unqualified()[..] {
        [word] => (PORTABLE
            .iter()
            .find(|(c, _)| *c == word)
            .map(|(_, rust)| *rust))
        .or_else(|| names.find(|name| *name == word)),
        // `struct _frame` is `PyFrameObject`.
        ["struct", tag] if tag != "{}" => names.find(|name| {
            let aliased = known.aliased(&CType::of(&[name]));
            *name == tag
                || aliased.is_some_and(|aliased| {
                    aliased.base().unqualified() == ["struct", tag] && !aliased.is_pointer()
                })
        }),
        _ => None,
    }
}

fn basic_name(words: &[&str]) -> Option<&'static str> {
    let count = |word| words.iter().filter(|each| **each == word).count();
    let [signed, unsigned] = match words {
        ["enum", ..] => return Some("c_int"),
        ["float"] => return Some("c_float"),
        ["double"] => return Some("c_double"),
        ["char"] => return Some("c_char"),
        _ if count("double") > 0 => return None,
        _ if count("char") > 0 => ["c_schar", "c_uchar"],
        _ if count("short") > 0 => ["c_short", "c_ushort"],
        _ if count("long") > 1 => ["c_longlong", "c_ulonglong"],
        _ if count("long") > 0 => ["c_long", "c_ulong"],
        _ if count("int") + count("signed") + count("unsigned") == words.len() => {
            ["c_int", "c_uint"]
        }
        _ => return None,
    };
    Some(if count("unsigned") > 0 {
        unsigned
    } else {
        signed
    })
}
