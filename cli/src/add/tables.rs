//! Drafts of a table's entries.

use python_capi_manifest::Table;

use super::symbols::Declared;
use super::{Draft, Interpreter, rust_type, versions};
use crate::Result;
use crate::c::numpy;
use crate::c::table::{Contents, Header, Pointer};

/// What one interpreter's header says of a name.
#[derive(Clone)]
struct Seen {
    declared: Declared,
    index: u32,
    /// The first version of the table that has it, if the header tells.
    since: Option<u32>,
}

/// For each name: nothing if no header has it, else its draft or why there can be none.
pub fn draft(
    names: &[&str],
    table: &Table,
    interpreters: &[Interpreter],
) -> Result<Vec<Option<Result<Draft>>>> {
    let mut rows = vec![Vec::new(); names.len()];
    for Interpreter { compiler, .. } in interpreters {
        let header = Header::read(table, compiler)?;
        let contents = header.contents(compiler)?;
        let is_for_ufuncs = contents
            .pointers
            .iter()
            .any(|pointer| pointer.holder == numpy::UFUNCS);
        let version = header.version.filter(|_| !is_for_ufuncs);
        for ((name, row), since) in names
            .iter()
            .zip(&mut rows)
            .zip(header.first_versions(names, compiler)?)
        {
            let seen = contents.named(name).map(|pointer| {
                Ok(Seen {
                    declared: declared(pointer, &contents)?,
                    index: pointer.index,
                    since,
                })
            });
            row.push((version, seen));
        }
    }
    let draft_one = |(name, row): (&&str, Vec<(_, Option<Result<_>>)>)| {
        row.iter().find(|(_, seen)| seen.is_some())?;
        let row: Result<Vec<_>> = row
            .into_iter()
            .map(|(version, seen)| Ok((version, seen.transpose()?)))
            .collect();
        Some(row.and_then(|row| entry(name, table, row, interpreters)))
    };
    Ok(names.iter().zip(rows).map(draft_one).collect())
}

fn declared<'a>(pointer: &Pointer<'a>, contents: &Contents<'a>) -> Result<Declared> {
    match (contents.known.function(&pointer.ty), pointer.ty.pointee()) {
        (Some(function), _) => {
            rust_type::signature(&function, &contents.known).map(Declared::Function)
        }
        (None, Some(variable)) => rust_type::spell(&variable, &contents.known).map(Declared::Data),
        (None, None) => Err(format!(
            "it is `{}`, which is no plain pointer",
            pointer.ty.text()
        )),
    }
}

fn text(entry: &str, name: &str, table: &Table, seen: &Seen, keys: &str) -> String {
    let symbol = (entry != name).then(|| format!("symbol = \"{name}\"\n"));
    format!(
        "{}{}table = \"{}\"\n{keys}",
        seen.declared.opening(entry),
        symbol.unwrap_or_default(),
        table.name
    )
}

/// The entries for a table that does not tell its version.
fn by_python(
    name: &str,
    table: &Table,
    row: &[Option<Seen>],
    interpreters: &[Interpreter],
) -> Result<Draft> {
    if let Some((newest, since)) = row
        .iter()
        .flatten()
        .filter_map(|seen| Some((seen, seen.since?)))
        .next_back()
    {
        let minor = numpy::first_python_with(since)?;
        let keys = format!("index = {}\nsince = \"3.{minor}\"\n", newest.index);
        return Ok(Draft {
            text: text(name, name, table, newest, &keys),
            report: format!(
                "drafted from {}, for 3.{minor} and later, where every numpy has it{}",
                versions::list(interpreters),
                newest.declared.left_to_decide()
            ),
        });
    }
    let runs = versions::runs(name, row, interpreters, |seen| seen.declared.abi())?;
    let mut texts = Vec::new();
    for run in &runs {
        let is_in_run = |minor| run.minors.contains(&minor);
        let indices = row
            .iter()
            .map(|seen| Some(i128::from(seen.as_ref()?.index)));
        let has_moved = indices.clone().zip(interpreters).any(|(index, each)| {
            is_in_run(each.target.minor)
                && index.is_some_and(|index| index != run.newest.index.into())
        });
        let index = match has_moved {
            true => versions::by_build(indices, interpreters, is_in_run)?,
            false => run.newest.index.to_string(),
        };
        texts.push(text(
            &run.name,
            name,
            table,
            run.newest,
            &format!("index = {index}\n{}", run.keys),
        ));
    }
    let left = runs
        .last()
        .map_or("", |run| run.newest.declared.left_to_decide());
    Ok(Draft {
        text: texts.join("\n"),
        report: format!("{}{left}", versions::summary(&runs, interpreters)),
    })
}

/// `row` has the version of each interpreter's table, if its header tells, and what it has.
fn entry(
    name: &str,
    table: &Table,
    row: Vec<(Option<u32>, Option<Seen>)>,
    interpreters: &[Interpreter],
) -> Result<Draft> {
    let versioned: Option<Vec<_>> = row
        .iter()
        .map(|(version, seen)| Some(((*version)?, seen.as_ref())))
        .collect();
    // A table with no version of its own changes with Python's.
    let Some(mut versioned) = versioned else {
        let row = Vec::from_iter(row.into_iter().map(|(_, seen)| seen));
        return by_python(name, table, &row, interpreters);
    };

    let key = |seen: &Seen| format!("{} {}", seen.index, seen.declared.abi());
    versioned.sort_by_key(|(version, _)| *version);
    let runs = Vec::from_iter(versioned.chunk_by(|a, b| a.1.map(key) == b.1.map(key)));
    let last_present = runs.iter().rposition(|run| run[0].1.is_some());
    let (mut texts, mut left) = (Vec::new(), "");
    for (position, run) in runs.iter().enumerate() {
        let ((first, _), (last, Some(newest))) = (run[0], run[run.len() - 1]) else {
            continue;
        };
        // The header knows when it came. Failing that, the bound hugs the versions that were seen.
        let earlier = position
            .checked_sub(1)
            .map(|before| runs[before][runs[before].len() - 1].0);
        let since = newest
            .since
            .filter(|&since| earlier.is_none_or(|earlier| since > earlier))
            .or(earlier.map(|_| first));
        let until = (position + 1 < runs.len()).then_some(last + 1);
        if table.version.is_none() && since.or(until).is_some() {
            return Err(format!(
                "only some versions of the table have it, so `[tables.{}]` needs `version = {{ index = N }}`; for numpy's arrays N is 211",
                table.name
            ));
        }
        let bounds = [("since", since), ("until", until)];
        let keys =
            String::from_iter(bounds.iter().filter_map(|(key, version)| {
                Some(format!("{key}_version = {:#x}\n", (*version)?))
            }));
        let entry = if Some(position) == last_present {
            name.to_owned()
        } else {
            format!("{name}_{first:#x}")
        };
        texts.push(text(
            &entry,
            name,
            table,
            newest,
            &format!("index = {}\n{keys}", newest.index),
        ));
        left = newest.declared.left_to_decide();
    }
    Ok(Draft {
        text: texts.join("\n"),
        report: format!("drafted from {}{left}", versions::list(interpreters)),
    })
}
