//! The part of the catalog that the runtime itself uses, for a build without the feature `catalog`.
//!
//! An entry is kept if its name occurs in the runtime's source, or in another entry that is kept. So
//! no list has to follow the code. A name that is kept without need only costs time.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use python_capi_manifest::{C_MACROS, CMacro, Catalog};

/// The catalog's text without the entries that nothing in the folder `source` needs.
pub fn abridge(catalog: &Catalog<'_>, source: &Path) -> io::Result<String> {
    let mut code = String::new();
    read_code(source, &mut code)?;
    Ok(catalog.only(&needed(catalog, &code)))
}

/// Appends the Rust files under `folder`.
fn read_code(folder: &Path, code: &mut String) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            read_code(&path, code)?;
        // An editor's lock file may be a link to nothing.
        } else if path.extension().is_some_and(|it| it == "rs") && path.is_file() {
            code.push_str(&String::from_utf8_lossy(&fs::read(path)?));
        }
    }
    Ok(())
}

fn needed<'a>(catalog: &Catalog<'a>, code: &'a str) -> BTreeSet<&'a str> {
    // `Exception` has a variant for each of these.
    let exceptions = catalog.names().filter(|name| name.starts_with("PyExc_"));
    let mut pending = Vec::from_iter(exceptions.chain(c_names(code, "//")));
    let mut needed = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if !needed.insert(name) {
            continue;
        }
        if let Some(section) = catalog.section(name) {
            pending.extend(c_names(section, "doc"));
        } else if let Some((_, c_macro)) = C_MACROS.iter().find(|(known, _)| *known == name) {
            pending.extend(CMacro::entries(c_macro));
        }
    }
    needed
}

/// The words that begin with `Py`, `_Py` or `PY`, except in the lines that begin with `prose`.
fn c_names<'a>(text: &'a str, prose: &'static str) -> impl Iterator<Item = &'a str> {
    // This runs unoptimised, so it searches for one letter and does not split the text into words.
    text.match_indices('P').filter_map(move |(at, _)| {
        let (before, rest) = text.split_at(at);
        if !matches!(rest.as_bytes(), [_, b'y' | b'Y', ..]) {
            return None;
        }
        let line = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
        let start = at - usize::from(line.ends_with('_'));
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let end = at + rest.bytes().take_while(is_in_word).count();
        (!line.trim_ascii_start().starts_with(prose)).then(|| &text[start..end])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CATALOG: &str = r#"
[data.PyList_Type]
[data.PyDict_Type]
[data.PySet_Type]
[data.PyExc_KeyError]
[functions.PyList_Sort]
args.list.is = "PyList_Type"
doc = "Unlike PyList_Reverse."
[functions.PyList_Reverse]
[functions.PyList_Size]
[functions._Py_Dealloc]
[fields.ob_type]
private = true
[tables.datetime]
"#;

    #[test]
    fn keeps_what_the_code_names_and_what_that_names() {
        let code = "CApi::PyList_Sort(é); raw!(_Py_Dealloc(it));\n  /// PyList_Size\nPyDict_Check";
        let catalog = Catalog::new(CATALOG);
        let abridged = catalog.only(&needed(&catalog, code));
        let headers = Vec::from_iter(abridged.lines().filter(|line| line.starts_with('[')));
        let expected = [
            "[data.PyList_Type]",
            "[data.PyDict_Type]",
            "[data.PyExc_KeyError]",
            "[functions.PyList_Sort]",
            "[functions._Py_Dealloc]",
            "[fields.ob_type]",
            "[tables.datetime]",
        ];
        assert_eq!(headers, expected);
    }
}
