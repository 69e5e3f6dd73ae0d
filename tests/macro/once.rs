//! Rules about the runtime's source and about what ends up in a binary.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use python_capi_manifest::{C_MACROS, CMacro, Entry, Item, Manifest};

use crate::support;

/// Each line of code under `folder`, with its place. Comments and unit tests are left out.
fn code_lines(folder: &Path) -> Vec<(String, String)> {
    let mut lines = Vec::new();
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().path())
    {
        if path.file_stem().unwrap() == "tests" {
            continue;
        } else if path.is_dir() {
            lines.extend(code_lines(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text
                .split("#[cfg(test)]\nmod tests {")
                .next()
                .unwrap()
                .lines()
                .zip(1..);
            let code = code.filter(|(line, _)| !line.trim_start().starts_with("//"));
            lines.extend(code.map(|(line, at)| (format!("{}:{at}", path.display()), line.into())));
        }
    }
    lines
}

fn runtime() -> Vec<(String, String)> {
    code_lines(&support::root().join("runtime/src"))
}

fn catalog() -> Vec<Entry> {
    Manifest::parse_catalog(python_capi::__private::CATALOG)
        .unwrap()
        .entries
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

#[test]
fn one_place_in_the_runtime_looks_symbols_up() {
    let looks_up = |line: &str| {
        let direct = [
            "dlsym",
            "dlvsym",
            "GetProcAddress",
            "get_singlethreaded",
            "get_ordinal",
        ];
        words(line).any(|word| direct.contains(&word)) || line.contains(".get::<*")
    };
    let places = Vec::from_iter(runtime().into_iter().filter(|(_, line)| looks_up(line)));
    assert_eq!(places.len(), 1, "{places:#?}");

    // libloading's `get` can be spelt in other ways, so that crate stays in the one module.
    let strays = runtime().into_iter().filter(|(place, line)| {
        line.contains("libloading") && !place.replace('\\', "/").contains("/library/os")
    });
    assert_eq!(Vec::from_iter(strays), []);
}

#[test]
fn the_runtime_spells_no_symbol_as_a_string_to_look_up() {
    let symbols: HashSet<_> = catalog()
        .into_iter()
        .flat_map(|entry| entry.symbols)
        .collect();
    // A look-up takes a C string. A plain one may name a function in an error message.
    let spelt = runtime().into_iter().filter(|(_, line)| {
        let starts = line.match_indices("c\"").chain(line.match_indices("b\""));
        let mut names = starts.filter_map(|(at, _)| words(&line[at + 2..]).next());
        names.any(|name| symbols.contains(name))
    });
    assert_eq!(Vec::from_iter(spelt), []);
}

#[test]
#[cfg_attr(
    all(
        target_env = "gnu",
        not(all(target_os = "linux", target_arch = "x86_64"))
    ),
    ignore = "GNU ld keeps the unused names, and on Windows their slots too"
)]
fn symbols_that_nothing_calls_are_not_in_a_binary() {
    let binary = fs::read(support::example("extend")).unwrap();
    // A slot holds its names with a NUL after each, which mangled names do not have.
    let binary = String::from_utf8_lossy(&binary);
    let strings = binary.split('\0').filter_map(|text| words(text).last());
    let tails: HashSet<_> = strings
        .flat_map(|word| word.match_indices("Py").map(move |(at, _)| &word[at..]))
        .collect();
    let is_present = |name: &str| tails.contains(name.trim_start_matches('_'));
    assert!(is_present("_PyLong_GCD") && is_present("Py_IsInitialized"));

    let source = runtime();
    let mentioned: HashSet<_> = source.iter().flat_map(|(_, line)| words(line)).collect();
    let functions = catalog()
        .into_iter()
        .filter(|entry| matches!(entry.item, Item::Function(_)));
    let (used, unused): (Vec<_>, Vec<_>) =
        functions.partition(|entry| mentioned.contains(&*entry.name));
    let preferred = used
        .iter()
        .filter_map(|entry| entry.wrapper()?.preferred.as_ref());
    let preferred: HashSet<_> = preferred.map(|preferred| &preferred.entry.name).collect();
    let wanted: HashSet<_> = used
        .iter()
        .chain(
            unused
                .iter()
                .filter(|entry| preferred.contains(&entry.name)),
        )
        .flat_map(|entry| &entry.symbols)
        .map(|name| name.trim_start_matches('_'))
        .collect();
    assert!(!unused.is_empty());
    let names = unused.iter().map(Entry::c_name);
    let kept =
        names.filter(|name| is_present(name) && !wanted.contains(name.trim_start_matches('_')));
    assert_eq!(Vec::from_iter(kept), [""; 0]);
    assert!(
        !binary.contains("[functions."),
        "the catalog's text is in the binary"
    );
}

#[test]
fn the_c_macros_that_are_listed_as_written_by_hand_are_those_that_are() {
    let capi = support::root().join("runtime/src/capi");
    let source =
        ["c_macros.rs", "datetime.rs"].map(|it| fs::read_to_string(capi.join(it)).unwrap());
    // A definition is a function, or a row of a macro that makes one.
    let lines = source.iter().flat_map(|text| text.lines());
    let defined = lines.filter_map(|line| match Vec::from_iter(line.split_whitespace())[..] {
        ["pub", "fn", name, ..] | [name, _, "->", ..] => words(name).next(),
        _ => None,
    });
    let by_hand = C_MACROS
        .iter()
        .filter(|(_, it)| matches!(it, CMacro::ByHand));
    assert_eq!(
        BTreeSet::from_iter(defined.filter(|name| name.starts_with("Py"))),
        BTreeSet::from_iter(by_hand.map(|(name, _)| *name))
    );
}
