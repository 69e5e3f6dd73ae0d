//! An entry or a table, described.

use std::fmt::Write;

use python_capi_manifest::{Catalog, Entry, Item, Origin, Position, Safety, Table};

use super::add_row;

pub fn describe_table(table: &Table, entries: &[Entry]) -> String {
    let is_in_it = |entry: &&Entry| {
        entry
            .in_table
            .as_ref()
            .is_some_and(|place| place.table.name == table.name)
    };
    let names = Vec::from_iter(
        entries
            .iter()
            .filter(is_in_it)
            .map(|entry| entry.name.as_str()),
    );
    let abi = table.abi.as_ref().map(|(index, accepts)| {
        let accepts = Vec::from_iter(accepts.iter().map(|abi| format!("{abi:#x}")));
        format!("{}, from entry {index}", accepts.join(" or "))
    });
    let joined = |names: &[String], between| (!names.is_empty()).then(|| names.join(between));
    let rows = [
        ("About", table.doc.clone()),
        ("Capsule", joined(&table.capsules, ", else ")),
        ("Cython", joined(&table.cython, ", else ")),
        ("Header", joined(&table.headers, ", then ")),
        ("ABI", abi),
        (
            "Version",
            table.version.map(|index| format!("from entry {index}")),
        ),
        ("Entries", Some(names.join(", "))),
    ];
    let mut text = format!("{}\n", table.name);
    for (label, value) in rows
        .iter()
        .filter_map(|(label, value)| Some((label, value.as_ref()?)))
    {
        add_row(&mut text, label, value);
    }
    text
}

pub fn describe(entry: &Entry, catalog: &Catalog<'_>) -> String {
    let mut text = format!("{}\n", entry.name);
    let mut row = |label: &str, value: &str| add_row(&mut text, label, value);
    if let Some(doc) = &entry.doc {
        row("About", doc);
    }
    row("Python", &entry.versions());
    if let Some((fallback, builds)) = entry.fallback().zip(entry.fallback_builds()) {
        match fallback.in_runtime() {
            Some(_) => row("Fallback", &format!("on {builds}")),
            None => row("Fallback", &format!("`{fallback}`, on {builds}")),
        }
    }
    if entry.optional {
        row("Optional", "a Python may lack it");
    }
    if let Some(place) = &entry.in_table {
        row("Place", &place.to_string());
        if let Position::Name { declared } = &place.position {
            row("Declared", &declared.join(", or "));
        }
    } else if !entry.exports().is_empty() {
        row("Symbol", &entry.symbols.join(", else "));
    }
    let is_function = matches!(entry.item, Item::Function(_));
    row(
        if is_function { "Signature" } else { "Type" },
        &entry.declaration(),
    );
    let mut otherwise = format!("none; use `symbols().{}()`", entry.name);
    match &entry.item {
        Item::Field(field) => {
            row("Struct", &field.structure);
            row("Member", &field.member.to_string());
            row("Offset", &field.offset.to_string());
        }
        Item::Constant(constant) => {
            row("Value", &constant.value.to_string());
            otherwise = format!("const {}: {}", entry.name, constant.ty);
        }
        Item::Function(_) | Item::Data(_) => {}
    }
    row("Wrapper", &entry.wrapper_signature().unwrap_or(otherwise));
    if let Some(note) = &entry.deprecated {
        row("Deprecated", note);
    }
    if let Some(wrapper) = entry.wrapper() {
        let contract = wrapper.sentences().join(" ");
        if !contract.is_empty() {
            row("Contract", &contract);
        }
        if let Safety::Unsafe(contract) = &wrapper.safety {
            row("Safety", contract);
        }
    }
    if let Some(section) = catalog
        .section(&entry.name)
        .filter(|_| entry.origin == Origin::Catalog)
    {
        text.push('\n');
        for line in section.lines().take_while(|line| !line.is_empty()) {
            _ = writeln!(text, "{line}");
        }
    }
    text
}
