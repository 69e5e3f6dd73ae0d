//! Nix's `withPackages` environments, whose executables are wrappers around the base Python.

use std::path::Path;

use crate::setup::*;
use crate::support::python;

const REPORT: &str = "import sys, mine, linked
print(sys.executable, sum(entry.endswith('env/packages') for entry in sys.path))";

/// An environment at `root` whose `bin/python3` exports `variables` and runs the base Python.
fn environment(root: &Path, variables: &[(&str, &Path)]) {
    write(&root.join("packages/mine.py"), "");
    write(&root.join("packages/more.pth"), "../more");
    write(&root.join("more/linked.py"), "");
    let exports = variables
        .iter()
        .map(|(name, value)| format!("export {name}='{}'\n", value.display()));
    let run = format!("exec {} '{}' \"$@\"", runner(), python().base.display());
    script(
        &root.join("bin/python3"),
        &(String::from_iter(exports) + &run),
    );
}

#[test]
fn a_wrapper_brings_its_packages() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("env");
    let (packages, wrapper) = (root.join("packages"), root.join("bin/python3"));
    // Nix links the standard library into the environment.
    link(&root.join("lib"), &base_prefix(python()).join("lib"));
    let variables = [
        ("NIX_PYTHONPATH", &*packages),
        ("NIX_PYTHONEXECUTABLE", &wrapper),
    ];
    environment(&root, &variables);
    let output = printed(host(REPORT).env("PATH", root.join("bin")));
    assert_eq!(output, format!("{} 1", wrapper.display()));

    environment(&root, &variables[..1]);
    let output = printed(host(REPORT).env(CHOICE, &root));
    assert_eq!(output, format!("{} 1", python().base.display()));
}

mod once {
    use super::*;

    /// The host may itself be wrapped by Nix, for another Python than the one that it finds.
    #[test]
    fn the_hosts_own_variables_are_not_taken_for_a_wrappers() {
        let folder = tempfile::tempdir().unwrap();
        shim(folder.path(), Some(&python().base));
        let mut command = host("import sys; print(sys.executable, '/other' in sys.path)");
        command
            .env("PATH", folder.path())
            .env("NIX_PYTHONPATH", "/other");
        let output = printed(command.env("NIX_PYTHONEXECUTABLE", "/other/python"));
        assert_eq!(output, format!("{} False", python().base.display()));
    }
}
