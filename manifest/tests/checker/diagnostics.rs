//! Each `cases/NAME.toml` must give exactly `cases/NAME.stderr`. `TRYBUILD=overwrite` rewrites
//! those, as it does the snapshots of `tests/ui`.

use std::fs;
use std::path::{Path, PathBuf};

use python_capi_manifest::{Entry, Source};

fn cases() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/checker/cases");
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().path());
    let cases: Vec<_> = files
        .filter(|path| path.extension().unwrap() == "toml")
        .collect();
    assert!(!cases.is_empty());
    cases
}

fn rendered(case: &Path, text: &str) -> String {
    let source = Source::new("symbols.toml", text);
    let faults = match crate::parse(source.text()) {
        Ok(manifest) => manifest
            .entries
            .iter()
            .filter_map(Entry::unvouched)
            .collect(),
        Err(faults) => faults,
    };
    assert!(!faults.is_empty(), "{} was accepted", case.display());
    let faults = faults
        .iter()
        .map(|fault| format!("error: {}\n", source.render(fault)));
    Vec::from_iter(faults).join("\n")
}

#[test]
fn match_their_snapshots() {
    for case in cases() {
        let actual = rendered(&case, &fs::read_to_string(&case).unwrap());
        let snapshot = case.with_extension("stderr");
        if std::env::var_os("TRYBUILD").is_some_and(|mode| mode == "overwrite") {
            fs::write(&snapshot, &actual).unwrap();
        }
        let expected = fs::read_to_string(&snapshot)
            .unwrap_or_default()
            .replace("\r\n", "\n");
        assert!(
            actual == expected,
            "{} differs:\n{actual}",
            snapshot.display()
        );
    }
}

#[test]
fn are_the_same_with_a_byte_order_mark_and_crlf() {
    for case in cases() {
        let clean = fs::read_to_string(&case).unwrap().replace("\r\n", "\n");
        let from_windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        assert_eq!(rendered(&case, &from_windows), rendered(&case, &clean));
    }
}

#[test]
fn show_only_the_neighbourhood_in_a_very_long_line() {
    let padding = " ".repeat(100_000);
    let text = format!("functions = {{{padding}Nothing = {{}}{padding}}}");
    let shown = rendered(Path::new("long"), &text);
    assert!(shown.contains("symbols.toml:1:100014\n"), "{shown}");
    assert!(shown.len() < 600, "{shown}");
    let lines: Vec<_> = shown.lines().collect();
    assert_eq!(lines[3].find("Nothing"), lines[4].find("^^^^^^^"));
}
