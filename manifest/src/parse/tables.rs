//! The keys of one `[tables]` entry.

use super::table::{Key, Reader};
use crate::{Origin, Table, is_c_identifier};

pub(crate) const KEYS: &[&str] = &[
    "capsule", "cython", "header", "struct", "abi", "version", "doc",
];
pub(crate) const ABI_KEYS: &[&str] = &["index", "accepts"];
pub(crate) const VERSION_KEYS: &[&str] = &["index"];

pub(super) fn parse(reader: &mut Reader<'_>, entry: &Key<'_>, origin: Origin) -> Table {
    let mut table = Table {
        name: entry.name.to_owned(),
        span: entry.name_span.clone(),
        origin,
        capsules: Vec::new(),
        cython: Vec::new(),
        headers: Vec::new(),
        structure: None,
        abi: None,
        version: None,
        doc: None,
    };
    let faults = reader.report.count();
    if !is_c_identifier(entry.name) {
        reader
            .report
            .error(&table.span, "a table's name must be an identifier");
    }
    let keys = reader.table(entry);
    let is_cython = keys.iter().any(|key| key.name == "cython");
    for key in &keys {
        match key.name {
            "capsule" | "header" | "struct" | "abi" | "version" if is_cython => {
                let message = format!("`{}` has no effect on a table with `cython`", key.name);
                let fault = reader.report.error(&key.name_span, message);
                fault.help("remove it: such a table's entries describe themselves");
            }
            "cython" => table.cython = modules(reader, key),
            "capsule" => table.capsules = capsules(reader, key),
            "header" => table.headers = reader.headers(key),
            "struct" => table.structure = reader.identifier(key),
            "abi" => table.abi = function(reader, key, ABI_KEYS, "{ index = 0, accepts = [1] }"),
            "version" => {
                table.version =
                    function(reader, key, VERSION_KEYS, "{ index = 1 }").map(|(index, _)| index)
            }
            "doc" => table.doc = reader.prose(key).map(|doc| doc.value),
            _ => reader.unknown_key(key, KEYS),
        }
    }
    if table.capsules.is_empty() && !is_cython && reader.report.count() == faults {
        reader
            .report
            .error(&table.span, format!("`{}` has no `capsule`", table.name))
            .help("write it like \"datetime.datetime_CAPI\", or name a Cython module as `cython`; a table of the catalog needs no entry here");
    }
    table
}

fn is_dotted_name(path: &str) -> bool {
    let is_name =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_');
    path.split('.').all(is_name)
}

fn modules(reader: &mut Reader<'_>, key: &Key<'_>) -> Vec<String> {
    let names = reader.strings(key);
    for name in &names {
        if !is_dotted_name(&name.value) || name.value.ends_with(".__pyx_capi__") {
            reader
                .report
                .error(&name.span, "`cython` must be the name of a module")
                .help("write it like \"scipy.special.cython_special\"");
        }
    }
    names.into_iter().map(|name| name.value).collect()
}

fn capsules(reader: &mut Reader<'_>, key: &Key<'_>) -> Vec<String> {
    let paths = reader.strings(key);
    for path in paths
        .iter()
        .filter(|path| !path.value.contains('.') || !is_dotted_name(&path.value))
    {
        reader
            .report
            .error(
                &path.span,
                "`capsule` must be a module, a dot and an attribute",
            )
            .help("write it like \"datetime.datetime_CAPI\"");
    }
    paths.into_iter().map(|path| path.value).collect()
}

/// `abi` or `version`: a function of the table that gives a number, and the numbers accepted.
fn function(
    reader: &mut Reader<'_>,
    key: &Key<'_>,
    known: &[&str],
    example: &str,
) -> Option<(u16, Vec<u32>)> {
    let faults = reader.report.count();
    let (mut index, mut accepts) = (None, Vec::new());
    for key in &reader.table(key) {
        match key.name {
            name if !known.contains(&name) => reader.unknown_key(key, known),
            "index" => index = reader.unsigned(key, u16::MAX),
            _ => accepts.extend(
                key.elements()
                    .iter()
                    .filter_map(|key| reader.unsigned(key, u32::MAX)),
            ),
        }
    }
    let is_whole = index.is_some() && (!accepts.is_empty() || !known.contains(&"accepts"));
    if !is_whole && reader.report.count() == faults {
        let message = format!("`{}` needs `{}`", key.name, known.join("` and `"));
        reader
            .report
            .error(&key.name_span, message)
            .help(format!("write it like {example}"));
    }
    Some((index?, accepts))
}
