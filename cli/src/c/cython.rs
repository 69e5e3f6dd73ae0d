//! The C types that name a Cython module's capsules, as declarations that a compiler accepts.
//!
//! A capsule's name is a type such as `double (__pyx_t_4spam_real, int __pyx_skip_dispatch)`. Its
//! typedefs come from Python's and numpy's headers, and from the `.pxd` files that a package installs.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use super::compiler::Compiler;
use super::declaration::{Declarations, UNDEFINED};
use super::headers;
use super::tokens::{self, is_word};
use super::types::{BASIC_TYPES, QUALIFIERS};
use crate::Result;

/// Why a type has no declaration.
pub const NOT_C: &str = "its type is not one of C";

const NUMPY: &str = "numpy/arrayobject.h";

/// A translation unit with a declaration for each type.
pub struct Unit {
    pub source: String,
    /// The name that each type is declared under; `None` for one of C++.
    pub symbols: Vec<Option<String>>,
}

/// Defines the names that types use, as they are met.
struct Definitions<'a> {
    known: Declarations<'a>,
    macros: BTreeMap<String, String>,
    search_path: &'a [PathBuf],
    defined: HashSet<String>,
    text: String,
}

impl Unit {
    pub fn of(types: &[&str], search_path: &[PathBuf], compiler: &Compiler) -> Result<Self> {
        let is_of_numpy = |ty: &&str| {
            ["numpy", "npy_", "NPY_", "PyArray"]
                .iter()
                .any(|part| ty.contains(part))
        };
        let mut included = vec!["datetime.h"];
        included
            .extend((types.iter().any(is_of_numpy) && compiler.has_header(NUMPY)).then_some(NUMPY));
        let mut source = headers::named(compiler, &included)?;
        let text = compiler.preprocess(&source)?;
        let mut definitions = Definitions {
            known: Declarations::parse(&text),
            macros: compiler.macros(&source)?,
            search_path,
            defined: HashSet::new(),
            text: format!("struct {UNDEFINED} {{ char byte; }};\n"),
        };
        let symbols = types.iter().enumerate().map(|(number, ty)| {
            let symbol = format!("python_capi_entry_{number}");
            definitions.declare(&symbol, ty).map(|()| symbol)
        });
        let symbols = symbols.collect();
        source += &definitions.text;
        Ok(Self { source, symbols })
    }
}

impl Definitions<'_> {
    fn declare(&mut self, symbol: &str, ty: &str) -> Option<()> {
        let mut words = tokens::words(ty);
        let is_c =
            |word: &&str| is_word(word) || ["*", "(", ")", "[", "]", ",", "..."].contains(word);
        if !words.first().is_some_and(|word| is_word(word)) || !words.iter().all(is_c) {
            return None;
        }
        // A type's name starts the whole, or a parameter. Any other word names the parameter.
        let mut previous = "(";
        for word in words.iter_mut().filter(|word| !QUALIFIERS.contains(word)) {
            match (previous, *word) {
                (_, "bool") => *word = "_Bool",
                ("struct" | "union" | "enum", tag) => self.define_tag(previous, tag),
                (_, "struct" | "union" | "enum") => {}
                ("(" | ",", name) if is_word(name) => self.define_name(name),
                _ => {}
            }
            previous = word;
        }
        words.insert(place_of_name(&words), symbol);
        _ = writeln!(self.text, "extern {};", words.join(" "));
        Some(())
    }

    fn define_tag(&mut self, kind: &str, tag: &str) {
        if self.known.has_tag(tag) || !self.defined.insert(format!("{kind} {tag}")) {
            return;
        }
        let body = match kind {
            "enum" => format!("python_capi_in_{tag}"),
            // The struct of a `cdef class`.
            _ if tag.starts_with("__pyx_obj_") => "PyObject ob_base;".to_owned(),
            _ => "char byte;".to_owned(),
        };
        _ = writeln!(self.text, "{kind} {tag} {{ {body} }};");
    }

    fn define_name(&mut self, name: &str) {
        if self.is_known(name) || !self.defined.insert(name.to_owned()) {
            return;
        }
        let meaning = self
            .look_up(name)
            .unwrap_or_else(|| format!("struct {UNDEFINED}"));
        _ = writeln!(self.text, "typedef {meaning} {name};");
    }

    fn is_known(&self, name: &str) -> bool {
        BASIC_TYPES.contains(&name) || self.macros.contains_key(name) || self.known.is_typedef(name)
    }

    /// What a `ctypedef` of a number stands for, in C.
    fn look_up(&self, mangled: &str) -> Option<String> {
        let (module, mut name) = demangle(mangled)?;
        let files = self.search_path.iter().flat_map(|folder| {
            let path = folder.join(&module);
            // Cython 3 prefers a file that is named for it, and numpy's other one may be empty.
            [path.join("__init__"), path]
                .map(|stem| ["cython-30.pxd", "pxd"].map(|end| stem.with_extension(end)))
        });
        let text = files
            .flatten()
            .find_map(|file| fs::read_to_string(file).ok())?;
        // An indented `ctypedef` repeats a header's, and need not be exact.
        let lines = text
            .lines()
            .filter_map(|line| line.strip_prefix("ctypedef ")?.split('#').next());
        let typedefs = Vec::from_iter(lines.map(tokens::words));
        let mut meaning = None;
        // Each may use only those before it.
        for words in typedefs.iter().rev() {
            match words.split_last() {
                Some((last, [alias])) if *last == name => {
                    (meaning, name) = (Some(&words[..1]), alias)
                }
                Some((last, rest)) if *last == name => {
                    meaning = Some(rest);
                    break;
                }
                _ => {}
            }
        }
        match meaning? {
            ["bint"] => Some("int".to_owned()),
            // `complex` is a macro in some headers, but Cython may use a struct for it.
            [] | [.., "complex"] => None,
            words => words
                .iter()
                .all(|word| *word == "*" || self.is_known(word))
                .then(|| words.join(" ")),
        }
    }
}

/// Reads `__pyx_t_4spam_4eggs_real` as the path `spam/eggs` and the name `real`.
fn demangle(mangled: &str) -> Option<(PathBuf, &str)> {
    let (mut module, mut rest) = (PathBuf::new(), mangled.strip_prefix("__pyx_t_")?);
    while let digits @ 1.. = rest.find(|c: char| !c.is_ascii_digit())? {
        let (part, after) = rest[digits..].split_at_checked(rest[..digits].parse().ok()?)?;
        module.push(part);
        rest = after.strip_prefix('_')?;
    }
    module.file_name().is_some().then_some((module, rest))
}

/// Where a declaration of this type has its name: `int f(int)`, `int (*f)(int)`, `int a[3]` or `int a`.
fn place_of_name(words: &[&str]) -> usize {
    let first = words.iter().position(|word| matches!(*word, "(" | "["));
    match first.map(|at| (at, &words[at..])) {
        Some((at, ["(", rest @ ..])) if rest.first() == Some(&"*") => {
            at + 1 + rest.iter().take_while(|word| **word == "*").count()
        }
        Some((at, _)) => at,
        None => words.len(),
    }
}
