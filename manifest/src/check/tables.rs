//! The rules for `table`, `index`, `declared`, `since_version` and `until_version`.

use std::sync::Arc;

use super::DataEntries;
use crate::diagnostic::Report;
use crate::parse::{At, Declared, Draft};
use crate::{Catalog, InTable, Position};

pub(super) fn place(draft: &Draft, data: &DataEntries<'_>, report: &mut Report) -> Option<InTable> {
    let versions = [
        ("since_version", &draft.since_version),
        ("until_version", &draft.until_version),
    ];
    let versions = versions
        .into_iter()
        .filter_map(|(key, value)| Some((key, &value.as_ref()?.span)));
    let Some(name) = &draft.table else {
        let index = draft.index.as_ref().map(|index| ("index", &index.span));
        let declared = draft
            .c_declarations
            .first()
            .map(|it| ("declared", &it.span));
        for (key, span) in versions.chain(index).chain(declared) {
            report
                .error(span, format!("`{key}` has no effect without `table`"))
                .help("name the table, or remove it");
        }
        return None;
    };
    let own = data.tables.get(name.value.as_str()).cloned();
    let Some(table) = own.or_else(|| data.catalog?.table(&name.value).map(Arc::new)) else {
        let message = format!("there is no table `{}`", name.value.escape_debug());
        let known = data
            .catalog
            .into_iter()
            .flat_map(Catalog::table_names)
            .map(|name| name as &str);
        let fix = "describe it under `[tables]`";
        report.unknown(
            &name.span,
            message,
            &name.value,
            data.tables.keys().copied().chain(known),
            fix,
        );
        return None;
    };
    if !table.cython.is_empty() {
        for (key, span) in versions.chain(draft.index.as_ref().map(|index| ("index", &index.span)))
        {
            report
                .error(span, format!("`{key}` has no effect in a Cython table"))
                .help("remove it: such an entry is found by its name, or by `symbol`");
        }
        return Some(InTable {
            position: by_name(draft, name, report)?,
            table,
            since: None,
            until: None,
        });
    }
    if let Some(declared) = draft.c_declarations.first() {
        report
            .error(
                &declared.span,
                "`declared` has no effect unless the table has `cython`",
            )
            .help("remove it");
    }
    for (key, span) in versions.filter(|_| table.version.is_none()) {
        report
            .error(span, format!("`{key}` needs a table that says how to ask for its version"))
            .help("give the table `version = { index = N }`, where entry N is a function that returns it");
    }
    let Some(index) = &draft.index else {
        report
            .error(
                &name.span,
                format!("`{}` is in a table, but has no `index`", draft.name.value),
            )
            .help("count the table's pointers from 0, or have `python-capi add --table` do so");
        return None;
    };
    let [since, until] = [&draft.since_version, &draft.until_version]
        .map(|version| version.as_ref().map(|version| version.value));
    if until.is_some_and(|until| until <= since.unwrap_or(0)) {
        report
            .error(
                &draft.name.span,
                format!("no version of the table can have `{}`", draft.name.value),
            )
            .help("`until_version` is the first version without it");
    }
    Some(InTable {
        table,
        position: Position::Index(index.value.clone()),
        since,
        until,
    })
}

fn by_name(draft: &Draft, table: &At<String>, report: &mut Report) -> Option<Position> {
    let name = &draft.name.value;
    if draft.c_declarations.is_empty() {
        report
            .error(&table.span, format!("`{name}` is in a Cython table, but has no `declared`"))
            .help("give the name of its capsule in `__pyx_capi__`, or have `python-capi add --table` do so");
        return None;
    }
    for At { value, span } in &draft.c_declarations {
        let own = draft.declared.as_ref().map(|declared| &declared.value);
        let (message, fix) = match (own, parameter_count(value)) {
            (Some(Declared::Signature(own)), Some(count)) if count != own.parameters.len() => (
                format!(
                    "`declared` has {count} parameter{}, but `signature` has {}",
                    if count == 1 { "" } else { "s" },
                    own.parameters.len()
                ),
                "list every one in `signature`; `__pyx_skip_dispatch` is a `c_int`, for which 0 will do",
            ),
            (Some(Declared::Signature(_)), None) if !value.contains('(') => (
                format!("`{name}` is declared as a variable"),
                "list it under `[data]`",
            ),
            (Some(Declared::Type(_)), Some(_)) => (
                format!("`{name}` is declared as a function"),
                "list it under `[functions]`",
            ),
            _ => continue,
        };
        report.error(span, message).help(fix);
    }
    let declared = draft.c_declarations.iter().map(|it| it.value.clone());
    Some(Position::Name {
        declared: declared.collect(),
    })
}

/// How many parameters come before any `...`, if this is the plain type of a function: `int (char *, int)`.
fn parameter_count(declaration: &str) -> Option<usize> {
    let (output, list) = declaration.strip_suffix(')')?.split_once('(')?;
    let (mut depth, mut commas) = (0_usize, 0);
    for character in list.chars() {
        match character {
            '(' | '<' | '[' => depth += 1,
            // The first parenthesis closes early in a pointer to a function.
            ')' | '>' | ']' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => commas += 1,
            _ => {}
        }
    }
    // With no result before it, or within a template's arguments, the parenthesis opens no list of parameters.
    if output.is_empty() || output.matches('<').count() != output.matches('>').count() {
        return None;
    }
    Some(match list.trim() {
        "" | "void" => 0,
        list => commas + usize::from(!list.ends_with("...")),
    })
}
