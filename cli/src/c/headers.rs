//! Which headers to read: the public ones, then whichever others declare what is left.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::compiler::Compiler;
use super::numpy;
use super::tokens::is_word_character;
use crate::Result;

/// What `Python.h` leaves out. From `node.h` on they are the old parser's, and need this order.
const PUBLIC: [&str; 12] = [
    "frameobject.h",
    "structmember.h",
    "marshal.h",
    "pythread.h",
    "datetime.h",
    "node.h",
    "grammar.h",
    "token.h",
    "parsetok.h",
    "Python-ast.h",
    "ast.h",
    "symtable.h",
];

/// These need other libraries' headers, and declare no export.
const FOREIGN: [&str; 3] = ["py_curses.h", "pydtrace.h", "pyexpat.h"];

/// The switch that the internal headers ask for.
const INTERNAL: &str = "Py_BUILD_CORE";

/// Up to 3.12, only this switch declares the `_SizeT` functions.
const SIZE_T: &str = "PY_SSIZE_T_CLEAN";

/// Why a name was not found, in the usual case.
const UNDECLARED: &str = "the headers do not declare it";

/// What was found out about a name, or why nothing was.
pub type Found<T> = std::result::Result<T, String>;

/// C that includes every header outside `internal/`.
pub fn all_public(compiler: &Compiler) -> String {
    let files = fs::read_dir(compiler.include()).into_iter().flatten();
    let mut names =
        Vec::from_iter(files.filter_map(|file| file.ok()?.file_name().into_string().ok()));
    names.retain(|name| name.ends_with(".h") && !FOREIGN.contains(&name.as_str()));
    names.sort();
    compiler.includes("PYTHON_CAPI", names.iter().map(String::as_str))
}

/// C that includes those of CPython's `headers` that this version has.
fn own<'a>(
    compiler: &Compiler,
    switch: &str,
    headers: impl IntoIterator<Item = &'a str>,
) -> String {
    let present = headers.into_iter().filter(|name| compiler.has_header(name));
    compiler.includes(switch, present)
}

/// C that includes the headers that an entry names. Only CPython's own may be missing, as they vary by version.
pub fn named(compiler: &Compiler, headers: &[impl AsRef<str>]) -> Result<String> {
    let names = || headers.iter().map(AsRef::as_ref);
    let is_internal = |name: &str| name.starts_with("internal/");
    let mut present = Vec::new();
    for name in names() {
        if is_internal(name) || PUBLIC.contains(&name) {
            present.extend(compiler.has_header(name).then_some(name));
        } else if numpy::owns(name) && !compiler.has_header(name) {
            return Err(format!(
                "cannot find {name}; install numpy for this Python, or give its folder with `--include`"
            ));
        } else if compiler.can_include(name) {
            present.push(name);
        } else {
            return Err(format!(
                "cannot find {name}; give its folder with `--include`"
            ));
        }
    }
    let switch = if names().any(is_internal) {
        INTERNAL
    } else {
        SIZE_T
    };
    Ok(compiler.includes(switch, present))
}

/// The most telling word of a member's path or of an expression.
pub fn last_word(text: &str) -> &str {
    let is_name = |word: &&str| word.starts_with(|c: char| !c.is_ascii_digit());
    text.rsplit(|c| !is_word_character(c))
        .find(is_name)
        .unwrap_or(text)
}

/// Where [`search`] looks.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// In CPython's declarations of functions and variables.
    Symbols,
    /// In CPython's public headers, in each of these lists, and then wherever CPython mentions the name.
    Words(&'a [&'a [String]]),
    /// In these headers together, and nowhere else.
    Only(&'a [String]),
}

/// Shows `look` one translation unit after another, each time with the items that it has not yet
/// found. `name` gives the word to search the less usual headers for.
pub fn search<I: Copy, T>(
    compiler: &Compiler,
    scope: Scope<'_>,
    items: &[I],
    name: impl Fn(&I) -> &str,
    mut look: impl FnMut(&[I], &str) -> Result<Vec<Option<T>>>,
) -> Result<Vec<Found<T>>> {
    let mut found = Vec::from_iter(items.iter().map(|_| None));
    let mut look_in = |source: &str, found: &mut [Option<T>]| -> Result<()> {
        let open = items.iter().zip(found).filter(|(_, found)| found.is_none());
        let (items, places): (Vec<I>, Vec<_>) = open.unzip();
        if !items.is_empty() {
            for (place, answer) in places.into_iter().zip(look(&items, source)?) {
                *place = answer;
            }
        }
        Ok(())
    };
    if let Scope::Only(headers) = scope {
        look_in(&named(compiler, headers)?, &mut found)?;
        return Ok(found
            .into_iter()
            .map(|found| found.ok_or_else(|| UNDECLARED.to_owned()))
            .collect());
    }
    look_in(&own(compiler, SIZE_T, PUBLIC), &mut found)?;
    if let Scope::Words(lists) = scope {
        for source in lists.iter().filter_map(|list| named(compiler, list).ok()) {
            look_in(&source, &mut found)?;
        }
    }

    let open = items
        .iter()
        .zip(&found)
        .filter(|(_, found)| found.is_none());
    let wanted = HashSet::from_iter(open.map(|(item, _)| name(item)));
    let mut broken = Vec::new();
    if !wanted.is_empty() {
        let others = declaring(&wanted, scope, compiler.include());
        let mut groups = vec![others.as_slice()];
        while let Some(group) = groups.pop() {
            let names = group.iter().map(|(name, _)| name.as_str());
            let source = own(compiler, INTERNAL, PUBLIC[..2].iter().copied().chain(names));
            // Internal headers are not all meant to meet, so a group that fails is halved.
            match look_in(&source, &mut found) {
                Ok(()) => {}
                Err(_) if group.len() > 1 => groups.extend(group.chunks(group.len().div_ceil(2))),
                Err(failure) => broken.push(group.first().ok_or(failure)?.clone()),
            }
        }
    }

    let reason = |item| match broken.iter().find(|(_, names)| names.contains(&name(item))) {
        Some((header, _)) => format!("{header} does not compile"),
        None => UNDECLARED.to_owned(),
    };
    let pairs = found.into_iter().zip(items);
    Ok(pairs
        .map(|(found, item)| found.ok_or_else(|| reason(item)))
        .collect())
}

/// The headers that seem to declare any of `wanted`, each with those names.
fn declaring<'m>(
    wanted: &HashSet<&'m str>,
    scope: Scope<'_>,
    include: &Path,
) -> Vec<(String, Vec<&'m str>)> {
    let mut headers = Vec::new();
    // A header in `cpython/` is reached through its namesake outside.
    for (folder, prefix) in [("", ""), ("cpython", ""), ("internal", "internal/")] {
        for file in fs::read_dir(include.join(folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = format!("{prefix}{}", file.file_name().display());
            let Ok(bytes) = fs::read(file.path()) else {
                continue;
            };
            let text = String::from_utf8_lossy(&bytes);
            let passages = match scope {
                Scope::Symbols => {
                    let declarations = ["PyAPI_", "extern "]
                        .iter()
                        .flat_map(|opening| text.split(opening).skip(1));
                    Vec::from_iter(declarations.filter_map(|rest| rest.split([';', '{']).next()))
                }
                _ => vec![&*text],
            };
            let words = passages
                .iter()
                .flat_map(|passage| passage.split(|c| !is_word_character(c)));
            let symbols = Vec::from_iter(words.filter_map(|word| wanted.get(word).copied()));
            if !symbols.is_empty() && !PUBLIC.contains(&name.as_str()) {
                headers.push((name, symbols));
            }
        }
    }
    headers.sort();
    headers
}
