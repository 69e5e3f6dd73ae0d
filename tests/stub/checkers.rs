//! `sample.pyi` is what every interpreter writes, so mypy and stubtest need to read it only once.

use std::fs;
use std::path::PathBuf;

use python_capi::{Python, Result};

use crate::{sample, support};

fn file(name: &str) -> PathBuf {
    support::root().join("tests").join("stub").join(name)
}

#[test]
fn the_stub_is_the_same_on_every_python() -> Result<()> {
    let stub = Python::attach(|py| {
        let stub = python_capi::stub(&sample::module(py)?)?;
        py.load_file("right", file("right.py"))?;
        Ok(stub)
    })?;
    if std::env::var_os("TRYBUILD").is_some_and(|mode| mode == "overwrite") {
        fs::write(file("sample.pyi"), &stub)?;
    }
    assert_eq!(stub, fs::read_to_string(file("sample.pyi"))?);
    Ok(())
}

mod once {
    use std::process::Command;

    use super::*;

    #[test]
    fn mypy_accepts_the_right_script_and_rejects_the_wrong_one() -> Result<()> {
        let Some(mypy) = support::tool("mypy") else {
            return Ok(());
        };
        let cache = tempfile::tempdir()?;
        let mut command = Command::new(mypy);
        command.args([
            "--strict",
            "--config-file=",
            "sample.pyi",
            "right.py",
            "wrong.py",
        ]);
        let output = support::run(
            command
                .env("MYPY_CACHE_DIR", cache.path())
                .current_dir(file("")),
        );

        let found = output.stdout.lines().filter_map(|line| {
            let (place, message) = line.split_once(": error: ")?;
            Some(format!("{place} [{}", message.rsplit('[').next()?))
        });
        let script = fs::read_to_string(file("wrong.py"))?;
        let expected = script.lines().zip(1..).filter_map(|(line, number)| {
            Some(format!(
                "wrong.py:{number} [{}]",
                line.split_once("  # ")?.1
            ))
        });
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{output}");
        Ok(())
    }

    /// stubtest imports the module, so this process embeds the Python that has mypy.
    #[test]
    fn stubtest_agrees_with_the_module() {
        let Some(python) = support::tool("python") else {
            return;
        };
        let scratch = tempfile::tempdir().unwrap();
        let fresh = support::fresh().env("PYTHON_CAPI_PYTHON", python);
        let fresh = fresh.env("MYPYPATH", file("")).current_dir(scratch.path());
        let stubtest = |py: Python<'_>| {
            sample::module(py)?;
            let stubtest = py.import("mypy.stubtest")?;
            let options = stubtest.call_method("parse_options", (["sample"],))?;
            let status: i32 = stubtest.call_method("test_stubs", (options,))?.extract()?;
            py.import("sys")?
                .getattr("stdout")?
                .call_method("flush", ())?;
            Ok(status)
        };
        if let Some(child) = fresh.run(|| assert_eq!(Python::attach(stubtest).unwrap(), 0)) {
            assert!(
                child
                    .success()
                    .stdout
                    .contains("no issues found in 1 module")
            );
        }
    }
}
