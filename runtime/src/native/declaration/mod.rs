//! Reading C declarations such as `double (double x, void *)`, which is how capsules are named.

#[cfg(test)]
mod once;
mod type_names;

use super::prototype::{Base, Prototype, Type};
use crate::error::{Error, Result};

/// In bytes. The longest of SciPy's declarations has under 800.
const MAX_LENGTH: usize = 4096;

/// What Cython appends to the parameters of a `cpdef` function.
const SKIP_DISPATCH: &str = "int __pyx_skip_dispatch";

#[derive(Debug, PartialEq)]
pub(super) struct Declaration {
    pub prototype: Prototype,
    /// Whether the last parameter is Cython's own, for which callers pass 0.
    pub skips_dispatch: bool,
}

impl From<Prototype> for Declaration {
    fn from(prototype: Prototype) -> Self {
        Self {
            prototype,
            skips_dispatch: false,
        }
    }
}

/// A type that is not understood is kept as it is spelt, and matches nothing.
pub(super) fn parse(text: &str) -> Result<Declaration> {
    if text.len() > MAX_LENGTH {
        return Err(Error::value_error(format!(
            "a C declaration may have {MAX_LENGTH} bytes, and this one has {}",
            text.len()
        )));
    }
    let (result, mut parameters) = split(text).ok_or_else(|| {
        Error::type_error(format!(
            "expected the declaration of a C function, such as \"double (double)\", got {text:?}"
        ))
    })?;
    if let ["" | "void"] = parameters[..] {
        parameters.clear();
    }
    Ok(Declaration {
        skips_dispatch: parameters.last() == Some(&SKIP_DISPATCH),
        prototype: Prototype {
            parameters: parameters.into_iter().map(parse_type).collect(),
            result: parse_type(result),
        },
    })
}

/// The result and the parameters. `double (*)(double)` has none: Cython names variables so.
fn split(text: &str) -> Option<(&str, Vec<&str>)> {
    let (result, rest) = text
        .split_once('(')
        .filter(|(result, _)| !result.contains([')', ',']))?;
    let list = rest.trim_end().strip_suffix(')')?;
    let (mut parameters, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (index, character) in list.char_indices() {
        match character {
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => {
                parameters.push(list[start..index].trim());
                start = index + 1;
            }
            _ => {}
        }
    }
    parameters.push(list[start..].trim());
    let has_gap = parameters.len() > 1 && parameters.contains(&"");
    (depth == 0 && !has_gap && !result.trim().is_empty()).then_some((result.trim(), parameters))
}

/// Reads a type, with or without a name after it.
pub(super) fn parse_type(text: &str) -> Type {
    if text.contains("(*") && text.ends_with(')') {
        return Type::other("fn").pointer();
    }
    plain_type(text).unwrap_or_else(|| Type::other(text))
}

fn plain_type(text: &str) -> Option<Type> {
    if !text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c.is_ascii_whitespace() || "_*".contains(c))
    {
        return None;
    }
    let (head, tail) = text.split_once('*').unwrap_or((text, ""));
    let pointers = text.matches('*').count();
    let (mut words, after_stars) = (words(head), words(tail));
    match (pointers, &words[..], &after_stars[..]) {
        (0, [_, .., name], _) if type_names::can_name_a_parameter(name) => _ = words.pop(),
        (_, [_, ..], [] | [_]) => {}
        _ => return None,
    }
    let spelling = words.join(" ");
    // Raw pointers to objects would need an attached thread and counted references.
    if matches!(&*spelling, "PyObject" | "struct _object") {
        return None;
    }
    let mut ty = match type_names::lookup(&words) {
        Some(ty) => ty,
        None if pointers == 0 => return None,
        None => Base::Other(spelling).into(),
    };
    ty.pointers += pointers;
    Some(ty)
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| c == '*' || c.is_ascii_whitespace())
        .filter(|word| !matches!(*word, "" | "const" | "volatile" | "restrict" | "__restrict"))
        .collect()
}
