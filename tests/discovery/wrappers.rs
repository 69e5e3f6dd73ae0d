//! The `PYTHON*` variables that a wrapper script sets. The wrapper itself is the twin.

use std::path::{Path, PathBuf};
use std::process::Command;

use python_capi::Python;

use crate::setup::*;
use crate::support::{self, python};

const REPORT: &str = "import sys, site
print([entry for entry in sys.path if entry], sys.prefix, sys.flags, site.ENABLE_USER_SITE)
print(sys.dont_write_bytecode, sys.stdout.write_through, sys.getfilesystemencoding())";

/// A script in `folder` that runs `commands` there, and then the base Python.
fn wrapper(folder: &Path, commands: &str) -> PathBuf {
    let (file, base) = (folder.join("bin/python3"), python().base.display());
    let (here, runner) = (folder.display(), runner());
    script(
        &file,
        &format!("here='{here}'\n{commands}\nexec {runner} '{base}' \"$@\""),
    );
    file
}

/// Runs `code` under `wrapper` and under a host, which is started in each way that Python has.
#[track_caller]
fn assert_same(wrapper: &Path, variables: &[(&str, &str)], code: &str) {
    let run = |command: &mut Command| {
        let command = command.envs(variables.iter().copied());
        printed(command.current_dir(prefix_of(wrapper)))
    };
    let mut twin = Command::new(wrapper);
    let expected = run(twin.env_clear().env("LANG", "C.UTF-8").args(["-c", code]));
    let mut host = host(code);
    host.env("LANG", "C.UTF-8").env(CHOICE, wrapper);
    assert_eq!(run(&mut host), expected);
    if python().minor >= 14 {
        assert_eq!(run(host.env(NAMED_OPTIONS, "1")), expected);
    }
}

#[test]
fn its_path_comes_before_the_standard_library() {
    let folder = tempfile::tempdir().unwrap();
    let commands = "export PYTHONPATH=\"$here/a:b/../c:$here/a:$PYTHONPATH:$here/end\"";
    let wrapper = wrapper(folder.path(), commands);
    assert_same(&wrapper, &[], REPORT);
    assert_same(&wrapper, &[("PYTHONPATH", "/one:two")], REPORT);
}

#[test]
fn its_home_and_flags_apply() {
    let folder = tempfile::tempdir().unwrap();
    let standard = base_prefix(python()).join("lib");
    link(&folder.path().join("home/lib"), &standard);
    for commands in [
        "export PYTHONHOME=\"$here/home\" PYTHONNOUSERSITE=true",
        "export PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=x PYTHONUTF8=1 PYTHONNOUSERSITE=0",
    ] {
        let wrapper = wrapper(folder.path(), commands);
        assert_same(&wrapper, &[("PYTHONHASHSEED", "0")], REPORT);
    }
}

#[test]
fn a_child_python_has_its_packages_and_the_host_keeps_its_environment() {
    if crate::support::EMULATOR.is_some() {
        return crate::support::skip("under qemu, a Python that a shell runs can start no other");
    }
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("packages/mine.py"), "print('mine')");
    let wrapper = wrapper(folder.path(), "export PYTHONPATH=\"$here/packages\"");
    let code = "import subprocess, sys; subprocess.run([sys.executable, '-m', 'mine'], check=True)";
    assert_same(&wrapper, &[], code);
    let code = "import mine, os; os.system('echo ${PYTHONPATH-unset} >&2')";
    let output = outcome(host(code).env(CHOICE, &wrapper), 0);
    assert_eq!(output.stderr.lines().last(), Some("unset"), "{output}");
}

#[test]
fn what_cannot_apply_is_refused_and_the_remedy_works() {
    let folder = tempfile::tempdir().unwrap();
    let custom = folder.path().join("custom");
    write(&custom.join("sitecustomize.py"), "print('customized')");
    for (name, ours, theirs) in [
        ("PYTHONOPTIMIZE", "", "2"),
        ("PYTHONNOUSERSITE", "1", ""),
        ("PYTHONPATH", "/one", "/other"),
        ("PYTHONPATH", "", text(&custom)),
    ] {
        let (commands, remedy) = match theirs {
            "" => (format!("unset {name}"), format!("unset {name}")),
            _ => (
                format!("export {name}='{theirs}'"),
                format!("set {name}=\"{theirs}\""),
            ),
        };
        let wrapper = wrapper(folder.path(), &commands);
        let message = error(
            host("")
                .env(name, ours)
                .env("PATH", folder.path().join("bin")),
        );
        assert_contains(&message, &["Start: ", text(&wrapper), &remedy]);
        assert_same(&wrapper, &[(name, theirs)], REPORT);
    }
}

#[test]
fn a_home_without_a_standard_library_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let wrapper = wrapper(folder.path(), "export PYTHONHOME=/nowhere");
    let message = error(host("").env(CHOICE, &wrapper));
    assert_contains(
        &message,
        &["Start: ", text(&wrapper), "PYTHONHOME is \"/nowhere\""],
    );
}

#[test]
fn an_isolated_python_ignores_them() {
    let folder = tempfile::tempdir().unwrap();
    let commands = "export PYTHONPATH=/one PYTHONHOME=/nowhere PYTHONOPTIMIZE=2 PYTHONUNBUFFERED=1";
    let wrapper = wrapper(folder.path(), commands);
    let Some(output) = bare().env(CHOICE, &wrapper).run(|| {
        Python::builder().isolated(true).start().unwrap();
        support::attached::run(&format!("{REPORT}; sys.stdout.flush()"));
    }) else {
        return;
    };
    let expected = printed(Command::new(wrapper).env_clear().args(["-I", "-c", REPORT]));
    assert_contains(&output.success().stdout, &[&expected]);
}
