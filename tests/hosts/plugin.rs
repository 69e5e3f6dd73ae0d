//! `examples/numpy_plugin`, in C hosts that open it privately and close it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{self, python};

/// Compiles the C program `source` into `folder`.
fn host(source: &str, folder: &Path) -> Command {
    let (program, mut cc) = (folder.join("host"), support::cc());
    cc.arg(support::root().join(source)).arg("-o").arg(&program);
    support::run(cc.args(["-Wall", "-Werror", "-ldl", "-pthread"])).success();
    let mut host = Command::new(program);
    host.env("PYTHON_CAPI_PYTHON", &python().executable);
    host
}

fn plugin() -> PathBuf {
    support::example_library("numpy_plugin")
}

/// Another file, and so another copy of the crate.
fn second_plugin(folder: &Path) -> PathBuf {
    let copy = folder.join("second.so");
    fs::copy(plugin(), &copy).unwrap();
    copy
}

fn report(calls: usize) -> String {
    format!("plugin: {calls} call(s) on Python 3.{}.", python().minor)
}

#[test]
fn it_is_closed_opened_again_and_joined_by_a_second_plugin() {
    if python().skips_for_want_of_a_library() {
        return;
    }
    if !python().has("numpy") {
        return support::skip("it needs numpy");
    }
    let folder = tempfile::tempdir().unwrap();
    let second = second_plugin(folder.path());
    let mut host = host("examples/numpy_plugin/host.c", folder.path());
    let output = support::run(host.args([plugin(), second, plugin()])).success();

    let lines = Vec::from_iter(output.stdout.lines());
    assert_eq!((lines.len(), &*output.stderr), (5, ""), "{output}");
    assert_eq!(lines[..3], ["host: the median is 3"; 3]);
    // Each plugin's callback runs once, newest first, and the first plugin has kept its count.
    assert!(lines[3].starts_with(&report(1)), "{output}");
    assert!(lines[4].starts_with(&report(2)), "{output}");
}

#[test]
fn two_plugins_that_ask_at_once_start_python_once() {
    if python().skips_for_want_of_a_library() {
        return;
    }
    if !python().has("numpy") {
        return support::skip("it needs numpy");
    }
    let folder = tempfile::tempdir().unwrap();
    let mut host = host("tests/hosts/together.c", folder.path());
    let output = support::run(host.args([plugin(), second_plugin(folder.path())])).success();
    assert_eq!(output.stdout.matches(&report(1)).count(), 2, "{output}");
}

#[test]
fn the_thread_that_started_python_ends_after_the_plugin_is_closed() {
    if python().skips_for_want_of_a_library() {
        return;
    }
    if !python().has("numpy") {
        return support::skip("it needs numpy");
    }
    let folder = tempfile::tempdir().unwrap();
    let mut host = host("tests/hosts/threads.c", folder.path());
    let output = support::run(host.arg("outlive").arg(plugin()));
    assert_eq!(output.status.code(), Some(7), "{output}");
    let expected = format!("host: worked\n{}", report(1));
    assert!(output.stdout.starts_with(&expected), "{output}");
}

#[test]
fn the_host_exits_while_a_thread_is_in_numpy() {
    if python().skips_for_want_of_a_library() {
        return;
    }
    if !python().has("numpy") {
        return support::skip("it needs numpy");
    }
    let folder = tempfile::tempdir().unwrap();
    let mut host = host("tests/hosts/threads.c", folder.path());
    let output = support::run(host.arg("busy").arg(plugin()));
    assert_eq!(output.status.code(), Some(7), "{output}");
    assert!(
        output.stdout.starts_with("host: worked\nplugin: "),
        "{output}"
    );
}

#[test]
fn it_is_closed_after_python_failed_to_start() {
    if python().skips_for_want_of_a_library() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    // Python imports this package first, so it fails half-way through its start.
    fs::create_dir(folder.path().join("encodings")).unwrap();
    fs::write(folder.path().join("encodings/__init__.py"), "1 / 0").unwrap();
    let mut host = host("tests/hosts/threads.c", folder.path());
    let output = support::run(
        host.env("PYTHONPATH", folder.path())
            .arg("outlive")
            .arg(plugin()),
    );
    assert_eq!(output.status.code(), Some(7), "{output}");
    assert_eq!(output.stdout, "host: failed\n");
    assert!(output.stderr.contains("could not start"), "{output}");
}

mod once {
    use super::*;

    #[test]
    fn it_cannot_open_a_python_that_has_no_shared_library() {
        let Some(python) = support::python_named("debian") else {
            return;
        };
        let folder = tempfile::tempdir().unwrap();
        let mut host = host("tests/hosts/threads.c", folder.path());
        host.env("PYTHON_CAPI_PYTHON", &python.executable);
        let output = support::run(host.arg("outlive").arg(plugin()));
        assert_eq!(output.stdout, "host: failed\n");
        assert!(output.stderr.contains("no shared library"), "{output}");
    }

    #[test]
    fn it_is_closed_after_finding_no_python() {
        let folder = tempfile::tempdir().unwrap();
        let mut host = host("tests/hosts/threads.c", folder.path());
        host.env_clear().env("HOME", folder.path());
        let output = support::run(host.arg("outlive").arg(plugin()));
        assert_eq!(output.status.code(), Some(7), "{output}");
        assert_eq!(output.stdout, "host: failed\n");
        assert!(output.stderr.contains("PYTHON_CAPI_PYTHON"), "{output}");
    }
}
