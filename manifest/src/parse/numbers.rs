//! The keys that only `[fields]` and `[constants]` have.

use super::table::{At, Key, Reader};
use crate::{Builds, ByBuild, Number, Targets, is_c_identifier};

pub(crate) const TARGETS: &[(&str, Targets)] = &[
    ("64-bit", Targets::LittleEndian(64)),
    ("32-bit", Targets::LittleEndian(32)),
    ("any", Targets::Any),
];

#[derive(Default)]
pub(crate) struct NumberKeys {
    pub structure: Option<String>,
    /// `member` or `c`.
    pub spelling: Option<At<ByBuild<String>>>,
    pub offset: Option<ByBuild<u32>>,
    pub value: Option<ByBuild<At<Number>>>,
    pub targets: Option<At<Targets>>,
    pub headers: Vec<String>,
}

impl NumberKeys {
    pub(super) fn read(&mut self, reader: &mut Reader<'_>, key: &Key<'_>) {
        match key.name {
            "struct" => self.structure = reader.identifier(key),
            "member" => self.spelling = by_build(reader, key, member).map(|value| key.at(value)),
            "c" => self.spelling = by_build(reader, key, expression).map(|value| key.at(value)),
            "offset" => {
                self.offset = by_build(reader, key, |reader, key| {
                    reader.unsigned(key, i32::MAX as u32)
                })
            }
            "value" => {
                self.value = by_build(reader, key, |reader, key| Some(key.at(reader.number(key)?)))
            }
            "targets" => self.targets = reader.choice(key, TARGETS),
            _ => self.headers = reader.headers(key),
        }
    }
}

pub(super) fn by_build<T>(
    reader: &mut Reader<'_>,
    key: &Key<'_>,
    value: impl Fn(&mut Reader<'_>, &Key<'_>) -> Option<T>,
) -> Option<ByBuild<T>> {
    if !key.value.is_table() {
        return value(reader, key).map(ByBuild::Every);
    }
    let (keys, mut rows) = (reader.table(key), Vec::<(Builds, T)>::new());
    if keys.is_empty() {
        reader
            .report
            .error(&key.span, format!("`{}` is empty", key.name))
            .help("write it like { \"3.7-3.12\" = 16 }");
    }
    for row in &keys {
        let Some(builds) = Builds::parse(row.name) else {
            reader
                .report
                .error(
                    &row.name_span,
                    "expected builds such as \"3.7-3.12\" or \"3.14t\"",
                )
                .help("put them in quotes, oldest first, with a row for each flavour");
            continue;
        };
        match rows.iter().find(|(other, _)| other.overlaps(builds)) {
            Some((other, _)) => {
                let message = format!("\"{builds}\" overlaps \"{other}\"");
                reader
                    .report
                    .error(&row.name_span, message)
                    .help("both ends of a run are included; list each build once");
            }
            None => rows.extend(
                value(
                    reader,
                    &Key {
                        name: key.name,
                        ..row.clone()
                    },
                )
                .map(|value| (builds, value)),
            ),
        }
    }
    rows.sort_by_key(|(builds, _)| (builds.free_threaded, builds.first));
    Some(ByBuild::Listed(rows))
}

fn member(reader: &mut Reader<'_>, key: &Key<'_>) -> Option<String> {
    let text = reader.string(key)?.value;
    if !text.split('.').all(is_c_identifier) {
        reader
            .report
            .error(&key.span, "`member` must name a member of the struct")
            .help("write it like \"co_flags\" or \"long_value.lv_tag\"");
    }
    Some(text)
}

/// `check` hands this to a compiler, so it must stay within its own parentheses and its own line.
fn expression(reader: &mut Reader<'_>, key: &Key<'_>) -> Option<String> {
    let text = reader.string(key)?.value;
    let mut depth = 0;
    let is_contained = text.chars().all(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth >= 0
            && (character.is_ascii_alphanumeric() || "_ (),.[]+-*/<>&|~!=".contains(character))
    });
    if !is_contained
        || depth > 0
        || text.trim().is_empty()
        || text.contains("/*")
        || text.contains("//")
    {
        reader
            .report
            .error(&key.span, "`c` must be a plain expression of C")
            .help("write it like \"Py_LT\" or \"sizeof(PyObject)\"");
    }
    Some(text)
}
