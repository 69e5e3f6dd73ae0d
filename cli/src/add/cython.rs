//! Drafts of a Cython table's entries, from the running module.

use python_capi_manifest::Table;

use super::symbols::{self, Declared};
use super::{Draft, Interpreter, versions};
use crate::Result;
use crate::c::cython::{NOT_C, Unit};
use crate::c::declaration::Declarations;

/// What one interpreter's module says of a name.
#[derive(Clone)]
struct Seen<'a> {
    /// The capsule's name.
    ty: &'a str,
    declared: Declared,
}

/// For each name: nothing if no module has it, else its draft or why there can be none.
pub fn draft(
    names: &[&str],
    table: &Table,
    interpreters: &[Interpreter],
) -> Result<Vec<Option<Result<Draft>>>> {
    let mut rows = vec![Vec::new(); names.len()];
    for Interpreter { target, compiler } in interpreters {
        let module = target.module(table)?;
        let types = names
            .iter()
            .map(|name| module.declared.get(*name).map(String::as_str));
        let unit = Unit::of(
            &Vec::from_iter(types.clone().flatten()),
            &target.search_path,
            compiler,
        )?;
        let text = compiler.preprocess(&unit.source)?;
        let known = Declarations::parse(&text);
        let mut declarations = unit
            .symbols
            .iter()
            .map(|symbol| known.symbol(symbol.as_ref()?));
        for (ty, row) in types.zip(&mut rows) {
            row.push(ty.map(|ty| {
                let declaration = declarations
                    .next()
                    .flatten()
                    .ok_or_else(|| NOT_C.to_owned());
                match declaration.and_then(|declaration| symbols::declared(declaration, &known)) {
                    Ok(declared) => Ok(Seen {
                        ty,
                        declared: with_plain_names(declared),
                    }),
                    Err(reason) => Err(format!("{reason}; it has `declared = {ty:?}`")),
                }
            }));
        }
    }
    let draft_one = |(name, row): (&&str, Vec<Option<Result<Seen<'_>>>>)| {
        row.iter().flatten().next()?;
        let row: Result<Vec<_>> = row.into_iter().map(Option::transpose).collect();
        Some(row.map(|row| entries(name, table, &row, interpreters)))
    };
    Ok(names.iter().zip(rows).map(draft_one).collect())
}

pub fn why_not(name: &str, table: &Table, interpreters: &[Interpreter]) -> Result<String> {
    let newest = interpreters
        .last()
        .ok_or("there is no Python to draft from")?;
    Ok(newest.target.module(table)?.why_not(name))
}

fn with_plain_names(mut declared: Declared) -> Declared {
    if let Declared::Function(signature) = &mut declared {
        for parameter in &mut signature.parameters {
            parameter.name = parameter.name.trim_start_matches("__pyx_").to_owned();
        }
    }
    declared
}

/// An entry for each signature. A package's release decides which there is, not Python's, so
/// those that some interpreter lacks are optional rather than bounded.
fn entries(
    name: &str,
    table: &Table,
    row: &[Option<Seen<'_>>],
    interpreters: &[Interpreter],
) -> Draft {
    let mut groups: Vec<Vec<&Seen<'_>>> = Vec::new();
    for seen in row.iter().flatten().rev() {
        match groups
            .iter_mut()
            .find(|group| group[0].declared.abi() == seen.declared.abi())
        {
            Some(group) => group.push(seen),
            None => groups.push(vec![seen]),
        }
    }
    let text = |(group, number): (&Vec<&Seen<'_>>, u32)| {
        let mut text = match number {
            1 => group[0].declared.opening(name),
            _ => {
                group[0].declared.opening(&format!("{name}_{number}"))
                    + &format!("symbol = \"{name}\"\n")
            }
        };
        let mut types = Vec::from_iter(group.iter().map(|seen| format!("{:?}", seen.ty)));
        types.sort();
        types.dedup();
        let declared = match &types[..] {
            [one] => one.clone(),
            several => format!("[{}]", several.join(", ")),
        };
        text += &format!("table = \"{}\"\ndeclared = {declared}\n", table.name);
        if group.len() < row.len() {
            text += "optional = true\n";
        }
        text
    };
    let note = match groups[0].len() < row.len() {
        true => "; optional, since their releases of the module differ in it",
        false => "",
    };
    Draft {
        text: Vec::from_iter(groups.iter().zip(1..).map(text)).join("\n"),
        report: format!(
            "drafted from {}{note}{}",
            versions::list(interpreters),
            groups[0][0].declared.left_to_decide()
        ),
    }
}
