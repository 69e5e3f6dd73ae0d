//! The types of `python_capi::ffi`, read from that module's source so that the two cannot differ.

use python_capi::__private::FFI_SOURCES;
use python_capi_manifest::{Manifest, TYPE_NAMES};

use super::add_row;
use crate::c::tokens::is_word_character;

/// Past this many, a list of the entries that use a type is no help.
const MOST_USERS: usize = 20;

struct Definition {
    doc: String,
    /// As Rust, in one or more lines.
    code: String,
}

pub fn describe(name: &str, manifests: &[Manifest]) -> Option<String> {
    let (name, _) = TYPE_NAMES.iter().find(|(known, _)| *known == name)?;
    let Definition { doc, code } = definition(name)?;
    let mut text = format!("{name}\n");
    add_row(&mut text, "About", &doc);
    add_row(&mut text, "Type", &format!("python_capi::ffi::{name}"));

    let entries = manifests.iter().flat_map(|manifest| &manifest.entries);
    let users = entries.filter(|entry| {
        let declaration = entry.declaration();
        // A word before a colon is a parameter's name.
        let mut words = declaration.split(|c| !is_word_character(c) && c != ':');
        words.any(|word| word == *name)
    });
    let mut users = Vec::from_iter(users.map(|entry| entry.name.as_str()));
    users.sort_unstable();
    users.dedup();
    match users.len() {
        0 => {}
        1..=MOST_USERS => add_row(&mut text, "Used by", &users.join(", ")),
        count => add_row(&mut text, "Used by", &format!("{count} entries")),
    }
    Some(format!("{text}\n{code}\n"))
}

/// Each type's name and its documentation.
pub fn summaries<'a>() -> impl Iterator<Item = (&'a str, String)> {
    TYPE_NAMES
        .iter()
        .filter_map(|(name, _)| Some((*name, definition(name)?.doc)))
}

/// Rust's own types, such as `c_int`, have none.
fn definition(name: &str) -> Option<Definition> {
    let mut lines = FFI_SOURCES.iter().flat_map(|source| source.lines());
    let mut doc = Vec::new();
    let code = loop {
        let line = lines.next()?.trim();
        let after = |opening: &str| line.strip_prefix(opening)?.strip_prefix(name);
        if let Some(sentence) = line.strip_prefix("/// ") {
            doc.push(sentence);
        } else if after("pub type ").is_some_and(|rest| rest.starts_with(" = ")) {
            break line.to_owned();
        } else if after("pub struct ") == Some(" {") {
            let members = Vec::from_iter(lines.take_while(|line| *line != "}"));
            break format!("#[repr(C)]\n{line}\n{}\n}}", members.join("\n"));
        } else if let Some(function) =
            after("").and_then(|rest| rest.strip_prefix(" = ")?.strip_suffix(';'))
        {
            // A line of `callbacks!`.
            break format!("pub type {name} = Option<unsafe extern \"C\" {function}>;");
        } else if after("") == Some(";") {
            // A line of `opaque!`.
            break format!("pub struct {name} {{ /* opaque: use it only behind a pointer */ }}");
        } else if !line.starts_with("#[") {
            doc.clear();
        }
    };
    let doc = doc.join(" ").replace("[`", "`").replace("`]", "`");
    Some(Definition { doc, code })
}
