//! No manifest panics the parser, the checker or the expansion, and what is accepted is Rust.

use std::panic::catch_unwind;
use std::path::Path;
use std::{fs, iter};

use fastrand::Rng;
use tempfile::NamedTempFile;

use super::{CATALOG, expand, is_refusal};

const NAMES: &[&str] = &[
    "a", "b", "c", "py", "self", "type", "type_", "value", "None", "arg2", "r#fn", "_",
];
const TYPES: &[&str] = &[
    "c_int",
    "usize",
    "f64",
    "bool",
    "*mut PyObject",
    "*mut PyTypeObject",
    "*const c_char",
    "*mut c_void",
    "*mut *mut PyObject",
    "*const *mut PyObject",
    "*mut isize",
    "*mut [u8; 4]",
    "*mut crate::Mine",
    "*mut [crate::Mine; 2]",
    "self::super::Mine",
    "*mut crate::r#type::r#Mine",
    "Option<fn(c_int, ...) -> !>",
    "PyStatus",
];
const ARGUMENT_KEYS: &[&str] = &[
    "steals = true",
    "nullable = true",
    "raw = true",
    "is = ['PyList_Type', 'iterator', 'PyExc_ValueError']",
    "range = [-9223372036854775808, 9223372036854775807]",
    "len = 'b'",
    "out = 'new?'",
    "out = 'value'",
    "out = 'len'",
    "out = 'in-out'",
    "copy = true",
    "lock = true",
    "ensure = ['mapping', 'module-dict', 'mapping']",
    "indexes = 'a'",
    "initial = 'a'",
    "omit_none = true",
    "value = 0",
    "value = -1.5",
    "value = 'a\"\\`'",
    "value = { data = 'PyExc_ValueError' }",
];
const KEYS: &[&[&str]] = &[
    &["safe = true", "unsafe = '`a` < [b]'", "unsafe = 'Careful.'"],
    &[
        "returns = 'new'",
        "returns = 'borrowed?'",
        "returns = 'str'",
        "returns = 'bool'",
        "",
        "",
    ],
    &[
        "error = -1",
        "error = 'null'",
        "error = 'ask'",
        "error = 'never'",
        "",
        "",
        "",
        "",
    ],
    &[
        "attached = false",
        "symbol = ['PyLong_FromLong', 'g']",
        "only = 'debug'",
        "",
        "",
        "",
    ],
    &[
        "since = '3.99'",
        "until = '3.8'",
        "except = ['3.9', '3.9']",
        "",
        "",
    ],
    &[
        "deprecated = '1. Use `g` <b>'",
        "deprecated = 'Use `g`.'",
        "prefer = 'os.getcwd()'",
        "prefer = 'sys.path'",
        "",
        "",
        "",
        "",
    ],
    &[
        "fallback = 'crate::r#fn'",
        "fallback = 'runtime::r#fn'",
        "fallback = 'Self::f'",
        "optional = true",
        "",
        "",
    ],
];
const DEBRIS: &[&str] = &[
    "\"",
    "'",
    "\"\"\"",
    "[",
    "]",
    "[[",
    "{",
    "}",
    "(",
    ")",
    "<",
    ".",
    ",",
    "=",
    "#",
    "\\",
    "\n",
    "\r",
    "\t",
    "\0",
    "é",
    "𝕏",
    "\u{feff}",
    "\u{2028}",
    "\\u0000",
    "::",
    "->",
    "...",
    "*mut ",
    "fn(",
    "crate::",
    "r#",
    "-",
    "9999999999999999999999",
    "nan",
    "1979-05-27",
    "args.",
    "[data.",
];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// An entry whose every key is well-formed, though they may not fit together.
fn plausible(random: &mut Rng) -> String {
    let mut names = NAMES.to_vec();
    random.shuffle(&mut names[2..]);
    names.truncate(random.usize(..5));
    let parameters = Vec::from_iter(
        names
            .iter()
            .map(|name| format!("{name}: {}", pick(random, TYPES))),
    );
    let output = if random.bool() {
        pick(random, TYPES)
    } else {
        pick(random, &["()", "!", "c_int"])
    };
    let mut lines = vec![
        "[functions.f]".to_owned(),
        format!("signature = 'fn({}) -> {output}'", parameters.join(", ")),
    ];
    lines.extend(KEYS.iter().map(|choices| pick(random, choices).to_owned()));
    for name in names {
        if random.u8(..4) == 0 {
            lines.push(format!("args.{name}.{}", pick(random, ARGUMENT_KEYS)));
        }
    }
    lines.push(format!("[data.d]\ntype = '{}'", pick(random, TYPES)));
    lines.join("\n")
}

/// `text` with a few stretches replaced by debris or by another stretch.
fn damaged(random: &mut Rng, text: &str) -> String {
    let mut characters = Vec::from_iter(text.chars());
    for _ in 0..random.usize(1..4) {
        let [target, source] = [(); 2].map(|()| {
            let start = random.usize(..=characters.len());
            start..characters.len().min(start + random.usize(..8))
        });
        let replacement = match random.bool() {
            true => pick(random, DEBRIS).chars().collect(),
            false => characters[source].to_vec(),
        };
        characters.splice(target, replacement);
    }
    String::from_iter(characters)
}

/// Expands each text, and returns how many were accepted.
fn accepted(texts: impl Iterator<Item = String>) -> usize {
    let file = NamedTempFile::new().unwrap();
    let is_accepted = |text: &String| {
        let expansion =
            catch_unwind(|| expand(&file, text)).unwrap_or_else(|_| panic!("on {text:?}"));
        let is_accepted = !is_refusal(&expansion);
        if let Err(error) = syn::parse2::<syn::File>(expansion) {
            panic!("{text:?} expands to something that is not Rust: {error}");
        }
        is_accepted
    };
    texts.filter(is_accepted).count()
}

#[test]
fn plausible_entries() {
    let mut random = Rng::with_seed(1);
    let accepted = accepted(iter::repeat_with(|| plausible(&mut random)).take(3000));
    assert!(
        (200..2800).contains(&accepted),
        "{accepted} of 3000 accepted: too one-sided"
    );
}

/// Entries whose parameters suit their keys, which `plausible` seldom makes of the keys that need a partner.
#[test]
fn precautions_in_any_combination() {
    const OPTIONAL: &[&str] = &[
        "args.object.copy = true",
        "args.object.lock = true",
        "args.object.nullable = true",
        "args.object.steals = true",
        "args.object.ensure = ['callable', 'builtins']",
        "args.text.ensure = 'module-dict'",
        "args.text.nullable = true",
        "args.index.indexes = 'object'",
        "args.count.initial = 'index'",
        "args.count.range = [0, 1]",
        "args.result.omit_none = true",
        "prefer = 'PyLong_FromLong'",
        "fallback = 'super::f'",
    ];
    let mut random = Rng::with_seed(3);
    let texts = iter::repeat_with(|| {
        let mut text = format!(
            "[functions.f]\nsafe = true\nargs.count.out = '{}'\nargs.result.out = '{}'\nsignature = \
             'fn(object: *mut PyObject, text: *const c_char, index: isize, count: *mut isize, result: *mut *mut PyObject)'",
            pick(&mut random, &["value", "in-out"]),
            pick(&mut random, &["new", "new?"]),
        );
        for line in OPTIONAL.iter().filter(|_| random.u8(..4) == 0) {
            text.extend(["\n", line]);
        }
        text
    });
    let accepted = accepted(texts.take(500));
    assert!(
        (100..400).contains(&accepted),
        "{accepted} of 500 accepted: too one-sided"
    );
}

#[test]
fn tables_fields_constants_and_variadics_in_any_combination() {
    const NUMBERS: &[&str] = &[
        "0",
        "8",
        "-1",
        "0.5",
        "0xffffffff",
        "{ '3.7-3.9' = 8, '3.13t' = 16 }",
        "{ '3.8' = 1 }",
    ];
    const TABLE: &[&str] = &[
        "",
        "",
        "table = 't'\nindex = 0",
        "table = 't'\nindex = 65535\nsince_version = 1",
        "table = 'datetime'\nindex = { '3.7-3.15' = 1, '3.14t' = 65535 }",
        "index = 1",
    ];
    const SAFETY: &[&str] = &["", "safe = true", "unsafe = 'Careful.'"];
    let mut random = Rng::with_seed(4);
    let texts = iter::repeat_with(|| {
        let kind = random.u8(..3);
        let mut pick = |choices| pick(&mut random, choices);
        let entry = match kind {
            0 => format!(
                "[fields.f]\nstruct = 'S'\ntype = '{}'\noffset = {}\n{}\n{}\n{}",
                pick(TYPES),
                pick(NUMBERS),
                pick(SAFETY),
                pick(&["", "is = 'T'", "is = ['T', 'PyList_Type']"]),
                pick(&[
                    "",
                    "",
                    "returns = 'bool'",
                    "returns = 'str?'",
                    "targets = 'any'",
                    "only = 'unix'"
                ]),
            ),
            1 => format!(
                "[constants.c]\ntype = '{}'\nvalue = {}\n{}",
                pick(&TYPES[..5]),
                pick(NUMBERS),
                pick(&[
                    "",
                    "",
                    "since = '3.9'",
                    "targets = '32-bit'",
                    "deprecated = 'No.'"
                ]),
            ),
            _ => format!(
                "[functions.f]\nsignature = 'fn(a: {}, ..., b: {})'\n{}\n{}\nargs.{}.{}",
                pick(TYPES),
                pick(TYPES),
                pick(SAFETY),
                pick(TABLE),
                pick(&["a", "b"]),
                pick(&[
                    "value = 0",
                    "value = 0",
                    "value = '%d'",
                    "value = { data = 'T' }",
                    "is = 'T'",
                    "len = 'b'"
                ]),
            ),
        };
        format!(
            "{entry}\n[tables.t]\ncapsule = 'a.b'\nversion.index = 1\n[data.T]\ntype = 'PyTypeObject'\n{}",
            pick(&TABLE[..5])
        )
    });
    let accepted = accepted(texts.take(1500));
    assert!(
        (300..1200).contains(&accepted),
        "{accepted} of 1500 accepted: too one-sided"
    );
}

#[test]
fn minimums_fallbacks_and_cython_tables_in_any_combination() {
    const DECLARED: &[&str] = &[
        "'int (int)'",
        "['int (int)', 'long (std::map<a, b>)']",
        "'int (*(é))(\"\\)'",
        "'int (int, ...)'",
        "'int ())(>)'",
        "'PyObject *'",
        "''",
    ];
    const PATHS: &[&str] = &[
        "crate::f",
        "runtime::f",
        "runtime::a::r#f",
        "self::super::f",
        "a::f",
        "runtime::self",
        "r#crate::f",
        "::f",
    ];
    let mut random = Rng::with_seed(5);
    let texts = iter::repeat_with(|| {
        let mut pick = |choices| pick(&mut random, choices);
        format!(
            "{}\n[tables.t]\n{}\n[functions.f]\ntable = 't'\ndeclared = {}\nsafe = true\n\
             signature = 'fn(a: {}) -> c_int'\n{}\n{}\n[functions.PyDict_GetItemRef]\nfallback = '{}'",
            pick(&["", "python = '3.7'", "python = '3.99'"]),
            pick(&[
                "cython = 'a.b'",
                "cython = ['é', 'b']",
                "cython = 'a'",
                "capsule = 'a.b'\nheader = ['a.h', 'b.h']"
            ]),
            pick(DECLARED),
            pick(&["c_int", "f64", "*mut crate::Mine"]),
            pick(&[
                "",
                "symbol = ['g', 'h']",
                "since = '3.9'",
                "args.a.out = 'value'"
            ]),
            pick(&["", "optional = true", "fallback = 'crate::f'"]),
            pick(PATHS),
        )
    });
    let accepted = accepted(texts.take(1000));
    assert!(
        (80..800).contains(&accepted),
        "{accepted} of 1000 accepted: too one-sided"
    );
}

#[test]
fn damaged_manifests() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../manifest/tests/checker/cases");
    let mut paths = Vec::from_iter(
        fs::read_dir(cases)
            .unwrap()
            .map(|file| file.unwrap().path()),
    );
    paths.retain(|path| path.extension().unwrap() == "toml");
    paths.sort();
    let samples = Vec::from_iter(paths.iter().map(|path| fs::read_to_string(path).unwrap()));

    let mut random = Rng::with_seed(2);
    let texts = (0..6000).map(|round| {
        let sample = match round % 4 {
            // Only the real catalog may have the private entry at its end.
            0 => CATALOG.split("[fields.").next().unwrap().to_owned(),
            1 => plausible(&mut random),
            _ => samples[random.usize(..samples.len())].clone(),
        };
        damaged(&mut random, &sample)
    });
    let accepted = accepted(texts);
    assert!(
        (20..5000).contains(&accepted),
        "{accepted} of 6000 accepted: too one-sided"
    );
}
