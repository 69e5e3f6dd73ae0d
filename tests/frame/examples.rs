//! The `guards` program, and `toolbox` as an extension.

use std::process::Command;

use crate::support;

#[test]
fn guards_counts_hits_and_misses_with_no_dict() {
    let output = support::run(&mut Command::new(support::example("guards")));
    if support::python().minor < 9 {
        assert!(
            output.status.code() == Some(1) && output.stderr.contains("3.9 or later"),
            "{output}"
        );
        return;
    }
    let printed = output.success().stdout;
    for line in [
        "scale: 1998 hits, 3 misses",
        "<lambda>: 999 hits, 1 misses",
        "dicts built: 0",
    ] {
        assert!(printed.lines().any(|printed| printed == line), "{printed}");
    }
}

#[test]
fn guards_runs_a_script_and_reports_its_failure() {
    if support::python().minor < 9 {
        return support::skip("it needs Python 3.9");
    }
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("script.py");
    std::fs::write(
        &script,
        "def half(x): return x / 2\nhalf(1), half(2), half('three')\n",
    )
    .unwrap();
    let output = support::run(Command::new(support::example("guards")).arg(script));
    assert_eq!(output.status.code(), Some(1), "{output}");
    assert!(
        output.stdout.contains("half: 1 hits, 2 misses") && output.stderr.contains("TypeError"),
        "{output}"
    );
}

#[test]
fn toolbox_reads_frames_as_an_extension() {
    let folder = tempfile::tempdir().unwrap();
    support::install_extension(folder.path(), "toolbox");
    let script = "
import sys, toolbox
def f(a, b=2):
    del a
    print(toolbox.local_names(f.__code__), toolbox.frame_local(sys._getframe(), 1), toolbox.frame_locals(sys._getframe()))
f(1)
";
    let output = support::run(
        support::python()
            .command()
            .args(["-X", "dev", "-c", script])
            .current_dir(&folder),
    );
    assert_eq!(output.success().stdout, "('a', 'b') 2 {'b': 2}\n");
}
