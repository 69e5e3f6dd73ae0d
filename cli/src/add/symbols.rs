//! Drafts of exported functions and variables.

use std::collections::{BTreeSet, HashSet};

use python_capi_manifest::{Catalog, Manifest, Parameter, Signature, TYPE_NAMES, Type};

use super::{Draft, Interpreter, rust_type, versions};
use crate::Result;
use crate::c::declaration::{Declaration, Declarations};
use crate::c::{headers, tokens};
use crate::pythons::Pythons;

/// A function's or a variable's type.
#[derive(Clone)]
pub enum Declared {
    Function(Signature),
    Data(Type),
}

impl Declared {
    /// The type without parameter names, aliases and constness, which do not change a call.
    pub fn abi(&self) -> String {
        let text = match self {
            Self::Function(signature) => signature.pointer_type().replace(" -> !", ""),
            Self::Data(ty) => ty.to_string(),
        };
        let words = tokens::words(&text).into_iter().map(|word| {
            let name = TYPE_NAMES.iter().find(|(name, _)| *name == word);
            let canonical = name.and_then(|(name, _)| Type::Named(name).canonical());
            canonical.map_or(word, |(name, _)| name)
        });
        Vec::from_iter(words).join(" ").replace("* const", "* mut")
    }

    /// The entry's header and its first key.
    pub fn opening(&self, name: &str) -> String {
        let (section, key, value) = match self {
            Self::Function(signature) => ("functions", "signature", signature.to_string()),
            Self::Data(ty) => ("data", "type", ty.to_string()),
        };
        let quote = if value.contains('"') { '\'' } else { '"' };
        format!("[{section}.{name}]\n{key} = {quote}{value}{quote}\n")
    }

    pub fn left_to_decide(&self) -> &'static str {
        match self {
            Self::Function(signature) if signature.variadic => {
                "\n  to decide: the parameters after `...`, `args`, `returns`, `error`, and `safe` or `unsafe`; until then it has no wrapper"
            }
            Self::Function(signature) if signature.parameters.iter().any(is_untyped) => {
                "\n  to decide: `args`, `returns`, `error`, and `safe` or `unsafe`; until then it has no wrapper\
                 \n  to decide: whether a `*mut c_void` is a struct that C fills in; `*mut crate::Mine` with `out = \"value\"` returns it"
            }
            Self::Function(_) => {
                "\n  to decide: `args`, `returns`, `error`, and `safe` or `unsafe`; until then it has no wrapper"
            }
            Self::Data(_) => {
                "\n  to decide: whether to write `unsafe(vouch)`, without which an object has no wrapper"
            }
        }
    }
}

/// Whether it has the type that is drafted for a pointer to a struct that a manifest cannot name.
fn is_untyped(parameter: &Parameter) -> bool {
    matches!(&parameter.ty, Type::Pointer { mutable: true, to } if **to == Type::Named("c_void"))
}

/// For each name: nothing if no interpreter exports it, else its draft or why there can be none.
pub fn draft(names: &[&str], interpreters: &[Interpreter]) -> Result<Vec<Option<Result<Draft>>>> {
    let mut by_name = vec![Vec::new(); names.len()];
    for Interpreter { target, compiler } in interpreters {
        let exported = Vec::from_iter(names.iter().copied().filter(|name| target.exports(name)));
        let found = headers::search(
            compiler,
            headers::Scope::Symbols,
            &exported,
            |name| name,
            |names, source| {
                let text = compiler.preprocess(source)?;
                let known = Declarations::parse(&text);
                Ok(Vec::from_iter(
                    names
                        .iter()
                        .map(|name| Some(declared(known.symbol(name)?, &known))),
                ))
            },
        )?;
        let mut found = found.into_iter();
        for (name, row) in names.iter().zip(&mut by_name) {
            row.push(if target.exports(name) {
                found.next()
            } else {
                None
            });
        }
    }
    let draft_one = |(name, row): (&&str, Vec<Option<headers::Found<Result<Declared>>>>)| {
        if let Err(reason) = row
            .iter()
            .flatten()
            .find(|found| found.is_ok())
            .or(row.iter().flatten().next())?
        {
            return Some(Err(format!(
                "it is exported, but {reason}; write its entry from CPython's source"
            )));
        }
        // A version that exports it with no prototype is left out, as nothing could prove it.
        let row: Result<Vec<_>> = row
            .into_iter()
            .map(|found| found.and_then(|found| found.ok()).transpose())
            .collect();
        Some(row.and_then(|row| entries(name, &row, interpreters)))
    };
    Ok(names.iter().zip(by_name).map(draft_one).collect())
}

pub fn declared<'a>(declaration: &Declaration<'a>, known: &Declarations<'a>) -> Result<Declared> {
    match known
        .function(&declaration.ty)
        .filter(|function| !function.is_pointer)
    {
        Some(function) => {
            let mut signature = rust_type::signature(&function, known)?;
            if declaration.never_returns {
                signature.output = Type::Never;
            }
            Ok(Declared::Function(signature))
        }
        None => rust_type::spell(&declaration.ty, known).map(Declared::Data),
    }
}

fn entries(name: &str, row: &[Option<Declared>], interpreters: &[Interpreter]) -> Result<Draft> {
    let runs = versions::runs(name, row, interpreters, Declared::abi)?;
    let texts = runs.iter().map(|run| {
        let symbol = (run.name != name).then(|| format!("symbol = \"{name}\"\n"));
        format!(
            "{}{}{}",
            run.newest.opening(&run.name),
            symbol.unwrap_or_default(),
            run.keys
        )
    });
    let left = runs.last().map_or("", |run| run.newest.left_to_decide());
    Ok(Draft {
        text: Vec::from_iter(texts).join("\n"),
        report: format!(
            "{}{left}\n  to decide: `since` and `until` for other versions, where it may differ unseen",
            versions::summary(&runs, interpreters)
        ),
    })
}

/// The public names that some interpreter exports and declares, and that no entry binds.
pub fn missing(
    pythons: &Pythons,
    own: &Manifest,
    catalog: &Catalog<'_>,
) -> Result<BTreeSet<String>> {
    let known = Manifest::parse_catalog(catalog.text()).unwrap_or_default();
    let entries = own.entries.iter().chain(&known.entries);
    let bound: HashSet<_> = entries
        .flat_map(|entry| entry.exports())
        .map(String::as_str)
        .collect();
    let mut missing = BTreeSet::new();
    for python in pythons.each() {
        let (_, compiler) = pythons.open(python, [], &[], &[])?;
        let text = compiler.preprocess(&headers::all_public(&compiler))?;
        let declarations = Declarations::parse(&text);
        let names = Vec::from_iter(declarations.symbol_names().filter(|name| {
            (name.starts_with("Py") || name.starts_with("PY")) && !bound.contains(name)
        }));
        let (target, _) = pythons.open(python, names.iter().copied(), &[], &[])?;
        missing.extend(
            names
                .into_iter()
                .filter(|name| target.exports(name))
                .map(String::from),
        );
    }
    Ok(missing)
}
