//! What C, Cython, numpy, numba, cffi and SciPy call the number types.

use std::ffi::{c_char, c_int, c_long, c_longlong, c_short};

use crate::native::prototype::{Base, Type};
use crate::native::value::Output;

const INTEGER_KEYWORDS: [&str; 6] = ["signed", "unsigned", "char", "short", "int", "long"];

/// Whether `word` could be a parameter's name, and not the end of a type such as `long double`.
pub(super) fn can_name_a_parameter(word: &str) -> bool {
    let is_reserved = word.starts_with('_') && !word.starts_with("__pyx_");
    !is_reserved
        && !INTEGER_KEYWORDS.contains(&word)
        && !matches!(word, "float" | "double" | "complex" | "imaginary" | "void")
}

pub(super) fn lookup(words: &[&str]) -> Option<Type> {
    let base = match words {
        _ if words.iter().all(|word| INTEGER_KEYWORDS.contains(word)) => integer(words),
        ["double", "_Complex" | "complex"] => Some(Base::Complex(16)),
        ["float", "_Complex" | "complex"] => Some(Base::Complex(8)),
        ["voidptr"] => return Some(Type::from(Base::Void).pointer()),
        ["char_p"] => return Some(c_char::describe().pointer()),
        [word] => typedef(word),
        _ => None,
    };
    base.map(Type::from)
}

/// C allows the keywords of an integer type in any order.
fn integer(words: &[&str]) -> Option<Base> {
    let count = |keyword| words.iter().filter(|word| **word == keyword).count();
    let size = match ["char", "short", "long", "int"].map(count) {
        [1, 0, 0, 0] if words.len() == 1 => return Some(c_char::describe().base),
        [1, 0, 0, 0] => 1,
        [0, 1, 0, 0 | 1] => size_of::<c_short>(),
        [0, 0, 0, 0 | 1] => size_of::<c_int>(),
        [0, 0, 1, 0 | 1] => size_of::<c_long>(),
        [0, 0, 2, 0 | 1] => size_of::<c_longlong>(),
        _ => return None,
    };
    match ["signed", "unsigned"].map(count) {
        [0 | 1, 0] => Some(Base::Signed(size)),
        [0, 1] => Some(Base::Unsigned(size)),
        _ => None,
    }
}

fn typedef(word: &str) -> Option<Base> {
    // Cython leaves typedefs mangled. SciPy's BLAS and LAPACK have one letter for each float.
    let linalg = word
        .strip_prefix("__pyx_t_5scipy_6linalg_11cython_blas_")
        .or_else(|| word.strip_prefix("__pyx_t_5scipy_6linalg_13cython_lapack_"));
    let numpy = word
        .strip_prefix("__pyx_t_5numpy_")
        .or_else(|| word.strip_prefix("npy_"));
    let name = match (linalg, numpy) {
        (Some("s"), _) => "float",
        (Some("d"), _) => "double",
        // numpy's `float_t` is a double, and its other unsized names have changed between releases.
        (_, Some(name)) if name.contains(char::is_numeric) || name.contains("intp") => name,
        _ => word,
    };
    Some(match name {
        "void" | "none" => Base::Void,
        "bool" | "_Bool" | "boolean" => Base::Bool,
        "float" => Base::Float(4),
        "double" => Base::Float(8),
        "size_t" | "uintptr_t" => Base::Unsigned(size_of::<usize>()),
        "ssize_t" | "Py_ssize_t" | "ptrdiff_t" | "intptr_t" => Base::Signed(size_of::<usize>()),
        "__pyx_t_float_complex" | "_cffi_float_complex_t" => Base::Complex(8),
        "__pyx_t_double_complex" | "_cffi_double_complex_t" => Base::Complex(16),
        // SciPy names a ctypes type by dropping its `c_`.
        "byte" => Base::Signed(1),
        "ubyte" => Base::Unsigned(1),
        "ushort" => Base::Unsigned(size_of::<c_short>()),
        "uint" => Base::Unsigned(size_of::<c_int>()),
        "ulong" => Base::Unsigned(size_of::<c_long>()),
        "longlong" => Base::Signed(size_of::<c_longlong>()),
        "ulonglong" => Base::Unsigned(size_of::<c_longlong>()),
        _ => return sized(name.strip_suffix("_t").unwrap_or(name)),
    })
}

/// `int_fast16_t` and `int_fast32_t` are left out, since C libraries disagree on their sizes.
fn sized(name: &str) -> Option<Base> {
    Some(match name {
        "int8" | "int_least8" | "int_fast8" => Base::Signed(1),
        "int16" | "int_least16" => Base::Signed(2),
        "int32" | "int_least32" => Base::Signed(4),
        "int64" | "int_least64" | "int_fast64" | "intmax" => Base::Signed(8),
        "intp" => Base::Signed(size_of::<usize>()),
        "uint8" | "uint_least8" | "uint_fast8" => Base::Unsigned(1),
        "uint16" | "uint_least16" => Base::Unsigned(2),
        "uint32" | "uint_least32" => Base::Unsigned(4),
        "uint64" | "uint_least64" | "uint_fast64" | "uintmax" => Base::Unsigned(8),
        "uintp" => Base::Unsigned(size_of::<usize>()),
        "float32" => Base::Float(4),
        "float64" => Base::Float(8),
        "complex64" => Base::Complex(8),
        "complex128" => Base::Complex(16),
        _ => return None,
    })
}
