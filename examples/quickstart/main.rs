//! Reads a JSON or text file, and has Python's standard library work on it.
//!
//! ```sh
//! cargo run --example quickstart                # a built-in sample
//! cargo run --example quickstart -- README.md   # the commonest words
//! cargo run --example quickstart -- data.json   # sorted and indented
//! ```

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use python_capi::{Error, Object, Python, Result, python_capi};

// For a Python that has no shared library, such as Debian's `python3` alone.
python_capi::allow_static_python!();

#[python_capi(manifest = "examples/quickstart/symbols.toml")]
struct Api;

const SAMPLE: &str = "One binary, any Python. The binary finds Python, and Python does the rest.";

fn main() -> ExitCode {
    let path = std::env::args_os().nth(1).map(PathBuf::from);
    match Python::attach(|py| report(py, path.as_deref())) {
        Ok(report) => {
            println!("{report}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn report(py: Python<'_>, path: Option<&Path>) -> Result<String> {
    let contents = match path {
        Some(path) => std::fs::read(path)
            .map_err(|error| Error::other(format!("cannot read {}: {error}", path.display())))?,
        None => SAMPLE.into(),
    };
    let text =
        Api::PyBytes_FromStringAndSize(py, &contents)?.call_method("decode", ("utf-8-sig",))?;
    let result = match path.and_then(Path::extension) {
        Some(extension) if extension.eq_ignore_ascii_case("json") => tidy_json(py, &text)?,
        _ => commonest_words(py, &text)?,
    };
    Ok(format!("Python {}\n{result}", py.library().version()))
}

fn tidy_json<'py>(py: Python<'py>, text: &Object<'py>) -> Result<String> {
    let json = py.import("json")?;
    let value = json.call_method("loads", (text,))?;
    let options = (("indent", 2), ("sort_keys", true), ("ensure_ascii", false));
    json.call_method_with("dumps", (value,), options)?.extract()
}

fn commonest_words<'py>(py: Python<'py>, text: &Object<'py>) -> Result<String> {
    let lower_case = text.call_method("lower", ())?;
    let words = py
        .import("re")?
        .call_method("findall", (r"\w+", lower_case))?;
    let counter = py
        .import("collections")?
        .call_method("Counter", (&words,))?;
    let commonest: Vec<(String, usize)> = counter.call_method("most_common", (3,))?.extract()?;

    let (total, different) = (
        Api::PyObject_Size(py, &words)?,
        Api::PyObject_Size(py, &counter)?,
    );
    let mut lines = vec![format!("{total} words, {different} different")];
    lines.extend(
        commonest
            .iter()
            .map(|(word, count)| format!("{count:>5} {word}")),
    );
    Ok(lines.join("\n"))
}
