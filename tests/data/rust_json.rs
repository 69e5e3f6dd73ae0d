//! The example extension `rust_json`.

use std::process::Command;

use crate::support;

/// Runs `script` in the interpreter's own executable, with `rust_json` importable. Gives its output.
pub fn run_with_extension(script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    support::install_extension(folder.path(), "rust_json");
    std::fs::write(folder.path().join("script.py"), script).unwrap();
    let mut python = Command::new(&support::python().executable);
    python
        .args(["-X", "dev", "script.py"])
        .current_dir(folder.path());
    let output = support::run(&mut python).success();
    assert_eq!(output.stderr, "");
    output.stdout
}

#[test]
fn it_gives_and_raises_what_the_json_module_does() {
    let output = run_with_extension(include_str!("rust_json.py"));
    assert_eq!(output, "too deep\n".repeat(3));
}
