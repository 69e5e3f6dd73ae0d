//! What a name is in the headers, when it is not what an entry needs it to be.

use std::collections::BTreeMap;
use std::fmt;

use python_capi_manifest::{is_c_identifier, nearest};

use super::compiler::Compiler;
use super::declaration::Declarations;
use super::headers::{self, Scope};
use super::tokens;
use crate::Result;

/// Displayed as a clause that says why the name gives no entry.
pub enum Meaning {
    MacroWithArguments,
    InlineFunction,
    /// A macro for this other name.
    Alias(String),
    /// A macro with this text, which is no integer.
    Macro(String),
    Declared,
    Type,
    BitField,
    HiddenMembers {
        structure: String,
    },
    NoSuchMember {
        structure: String,
        nearest: Option<String>,
    },
}

/// The meaning of each name or `Struct.member`, or `None` if the headers tell nothing more of it.
pub fn of(names: &[&str], scope: Scope<'_>, compiler: &Compiler) -> Result<Vec<Option<Meaning>>> {
    let search = |names: &[&str], is_final: fn(&Meaning) -> bool| {
        headers::search(
            compiler,
            scope,
            names,
            |name| name.split('.').next().unwrap_or(name),
            |names, source| {
                let (macros, text) = (compiler.macros(source)?, compiler.preprocess(source)?);
                let (known, words) = (Declarations::parse(&text), tokens::words(&text));
                let meaning = |name: &&str| match name.split_once('.') {
                    Some((structure, path)) => of_member(structure, path, &known),
                    None => of_word(name, &macros, &known, &words),
                };
                Ok(names
                    .iter()
                    .map(meaning)
                    .map(|found| found.filter(is_final))
                    .collect())
            },
        )
    };
    // An internal header may show the members that a public one hides, so the search goes on.
    let found = search(names, |meaning| {
        !matches!(meaning, Meaning::HiddenMembers { .. })
    })?;
    let or_hidden = |(name, found): (&&str, headers::Found<Meaning>)| match found {
        Err(_) if name.contains('.') => Ok(search(&[name], |_| true)?
            .pop()
            .and_then(|found| found.ok())),
        found => Ok(found.ok()),
    };
    names.iter().zip(found).map(or_hidden).collect()
}

fn of_word(
    name: &str,
    macros: &BTreeMap<String, String>,
    known: &Declarations<'_>,
    words: &[&str],
) -> Option<Meaning> {
    Some(match macros.get(name) {
        Some(body) if body.starts_with('(') => Meaning::MacroWithArguments,
        Some(body) if is_c_identifier(body.trim()) && known.symbol(body.trim()).is_some() => {
            Meaning::Alias(body.trim().to_owned())
        }
        Some(body) => Meaning::Macro(body.trim().to_owned()),
        None if known.symbol(name).is_some() => Meaning::Declared,
        None if known.type_named(name).is_some() => Meaning::Type,
        None if defines_function(words, name) => Meaning::InlineFunction,
        None => return None,
    })
}

/// Whether a declaration that starts with `static` names the function `name`.
fn defines_function(words: &[&str], name: &str) -> bool {
    let mut statements = words.split(|word| matches!(*word, ";" | "{" | "}"));
    statements
        .any(|words| words.contains(&"static") && words.windows(2).any(|pair| pair == [name, "("]))
}

fn of_member(structure: &str, path: &str, known: &Declarations<'_>) -> Option<Meaning> {
    known.type_named(structure)?;
    if let Some(ty) = known.member(structure, path) {
        return ty.is_bit_field().then_some(Meaning::BitField);
    }
    let body = known.struct_named(structure);
    let structure = structure.to_owned();
    Some(match body {
        None => Meaning::HiddenMembers { structure },
        Some(body) => Meaning::NoSuchMember {
            structure,
            nearest: nearest(path, body.members.iter().map(|member| member.name)).map(String::from),
        },
    })
}

impl fmt::Display for Meaning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INSTEAD: &str =
            "which has no symbol; call the functions or read the fields that it uses";
        match self {
            Self::MacroWithArguments => write!(f, "it is a macro with arguments, {INSTEAD}"),
            Self::InlineFunction => write!(f, "it is an inline function, {INSTEAD}"),
            Self::Alias(name) => write!(f, "it is a macro for `{name}`; use that name"),
            Self::Macro(body) => write!(f, "it is a macro for `{body}`, which is no integer; only a float can be a constant too, written by hand"),
            Self::Declared => f.write_str("the headers declare it, but it is no constant, and the library does not export it"),
            Self::Type => f.write_str("it is a type, which needs no entry; a member of a struct is named as `Struct.member`"),
            Self::BitField => f.write_str("it is a bit-field, which has no offset; read the integer that holds it, and mask that"),
            Self::HiddenMembers { structure } => write!(f, "the headers do not show the members of `{structure}`; use its functions"),
            Self::NoSuchMember { structure, nearest } => {
                write!(f, "`{structure}` has no such member")?;
                nearest.iter().try_for_each(|name| write!(f, "; did you mean `{name}`?"))
            }
        }
    }
}
