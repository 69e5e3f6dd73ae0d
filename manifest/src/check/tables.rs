//! The rules for `table`, `index`, `since_version` and `until_version`.

use std::sync::Arc;

use super::DataEntries;
use crate::diagnostic::Report;
use crate::parse::Draft;
use crate::{Catalog, InTable};

pub(super) fn place(draft: &Draft, data: &DataEntries<'_>, report: &mut Report) -> Option<InTable> {
    let versions = [
        ("since_version", &draft.since_version),
        ("until_version", &draft.until_version),
    ];
    let versions = versions
        .into_iter()
        .filter_map(|(key, value)| Some((key, &value.as_ref()?.span)));
    let Some(name) = &draft.table else {
        for (key, span) in versions.chain(draft.index.as_ref().map(|index| ("index", &index.span)))
        {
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
        index: index.value,
        since,
        until,
    })
}
