//! The examples `quickstart`, `lifecycle`, `extend`, `manifest_tour` and `numpy_api`.

use std::fs;
use std::process::Command;

use crate::support::{self, Output};

fn run(example: &str) -> String {
    support::run(&mut Command::new(support::example(example)))
        .success()
        .stdout
}

fn quickstart_on(name: &str, contents: Option<&[u8]>) -> Output {
    let folder = tempfile::tempdir().unwrap();
    if let Some(contents) = contents {
        fs::write(folder.path().join(name), contents).unwrap();
    }
    support::run(
        Command::new(support::example("quickstart"))
            .arg(name)
            .current_dir(&folder),
    )
}

/// What follows the first line, which must start with `word` and this Python's version.
fn after_version<'a>(word: &str, printed: &'a str) -> &'a str {
    let version = format!("{word} 3.{}.", support::python().minor);
    assert!(printed.starts_with(&version), "{printed}");
    printed.split_once('\n').unwrap().1
}

#[test]
fn quickstart_counts_the_words_of_its_sample() {
    let expected = "13 words, 9 different\n    3 python\n    2 binary\n    2 the\n";
    assert_eq!(after_version("Python", &run("quickstart")), expected);
}

#[test]
fn quickstart_reads_text_and_json() {
    let cases = [
        (
            "my notes.txt",
            "\u{feff}Été\r\nété x\r\n",
            "3 words, 2 different\n    2 été\n    1 x\n",
        ),
        ("empty", "", "0 words, 0 different\n"),
        (
            "a.JSON",
            "\u{feff}{\"b\": 1,\r\n\"a\": \"é\"}",
            "{\n  \"a\": \"é\",\n  \"b\": 1\n}\n",
        ),
    ];
    for (name, contents, expected) in cases {
        let printed = quickstart_on(name, Some(contents.as_bytes()))
            .success()
            .stdout;
        assert_eq!(after_version("Python", &printed), expected);
    }
}

#[test]
fn quickstart_explains_a_bad_file() {
    let cases: [(_, Option<&[u8]>, _); 3] = [
        ("absent.txt", None, "error: cannot read absent.txt: "),
        (
            "a.json",
            Some(b"[1,\n2 3]"),
            "JSONDecodeError: Expecting ',' delimiter: line 2 column 3",
        ),
        (
            "latin.txt",
            Some(b"caf\xe9"),
            "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xe9",
        ),
    ];
    for (name, contents, expected) in cases {
        let output = quickstart_on(name, contents);
        assert!(
            output.status.code() == Some(1) && output.stderr.contains(expected),
            "{output}"
        );
    }
}

#[test]
fn lifecycle_goes_through_every_state() {
    let expected =
        "running: false\nrunning: true\nattached: false\nattached: true\nrunning: false\n";
    let printed = run("lifecycle");
    assert!(
        after_version("found", &printed).ends_with(expected),
        "{printed}"
    );
}

#[test]
fn extend_calls_a_symbol_that_the_catalog_lacks() {
    assert!(!include_str!("../../symbols.toml").contains("_PyLong_GCD"));
    let expected = "gcd(6 ** 40, 10 ** 30) = 1073741824\n\
        gcd(6 ** 40, 'ten') fails with TypeError: _PyLong_GCD: `b` must be int, got str\n";
    assert_eq!(run("extend"), expected);
}

#[test]
fn manifest_tour_uses_each_kind_of_entry() {
    let expected =
        "date: 2024-02-29\narray: [0.  0.5 1.  1.5]\narguments: 3 items\ngenerator: true\n";
    assert_eq!(run("manifest_tour"), expected);
}

#[test]
fn numpy_api_makes_reshapes_and_reduces_an_array_and_makes_a_ufunc() {
    let expected = format!(
        "6 elements in 2 dimensions\ncolumn sums: [3.0, 5.0, 7.0]\nrow means: [1.0, 4.0]\n\
         row maxima: [2.0, 5.0]\nby columns: [0.0, 3.0, 1.0, 4.0, 2.0, 5.0]\n\
         product: [[5.0, 14.0], [14.0, 50.0]]\nzeros: [[0], [0]]\n\
         <ufunc 'distance'>: [[1.0, 2.0], [0.0, 1.0], [1.0, 0.0]]\nreduced: 3.0\n\
         a list fails with TypeError: PyArray_Size: `array` must be numpy.ndarray, got list\n\
         numpy 1.22 or later: {}\n",
        // The last numpy for Python 3.7 is 1.21.
        support::python().minor > 7
    );
    assert_eq!(run("numpy_api"), expected);
}
