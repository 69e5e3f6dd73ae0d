//! Scripts that run under the interpreter's own executable, and under a host on its main thread and
//! on a default Rust thread. Their status, their output and the files that they leave must agree.

#[path = "../support/mod.rs"]
mod support;

/// Makes a test of each `name: "script" => "part of what it leaves or prints"`.
macro_rules! twins {
    ($($(#[$attribute:meta])* $name:ident: $script:expr => $expected:expr;)*) => {$(
        #[test]
        $(#[$attribute])*
        fn $name() {
            crate::compare($script, $expected);
        }
    )*};
}

mod destructors;
mod files;
mod stack;
mod threads;

use std::process::{self, Command};
use std::{fs, thread};

use python_capi::Python;

python_capi::allow_static_python!();

/// A debug build warns of each file that it frees while open. A host frees none of those.
const QUIET: (&str, &str) = ("PYTHONWARNINGS", "ignore::ResourceWarning");
/// The first runs this test again, in a process that must reach it before any other.
const RUNNERS: [&str; 3] = ["worker", "main thread", "executable"];

fn run_on_a_worker(script: &str) -> ! {
    Python::builder().start().unwrap();
    let run = || {
        Python::attach(|py| {
            py.run(script)?;
            // As a host keeps its plugin's functions, where the collector cannot see them.
            std::mem::forget(py.eval("lambda: None")?.unbind());
            Ok(())
        })
    };
    thread::scope(|scope| scope.spawn(run).join().unwrap()).unwrap();
    process::exit(0)
}

/// `expected` keeps a script that fails in the same way everywhere from passing.
fn compare(script: &str, expected: &str) {
    let parent = tempfile::tempdir().unwrap();
    let folders = RUNNERS.map(|runner| parent.path().join(runner));
    let python = || support::python().command();
    let mut outputs = Vec::new();
    for (runner, folder) in RUNNERS.into_iter().zip(&folders) {
        fs::create_dir(folder).unwrap();
        let run = |command: &mut Command| support::run(command.current_dir(folder).envs([QUIET]));
        outputs.push(match runner {
            "worker" => {
                let fresh = support::fresh().current_dir(folder).env(QUIET.0, QUIET.1);
                let leave = || {
                    fs::remove_dir_all(parent.path()).unwrap();
                    run_on_a_worker(script)
                };
                fresh.run(leave).unwrap()
            }
            // The harness runs no test on the main thread.
            "main thread" => run(Command::new(support::example("run_code"))
                .arg(script)
                .env("PYTHON_CAPI_PYTHON", &support::python().executable)),
            _ => run(python().args(["-c", script])),
        });
    }
    let describe = ["-c", include_str!("describe.py")];
    let left = support::run(python().args(describe).args(&folders)).success();
    let outcomes = outputs.iter().zip(left.stdout.lines());
    let outcomes = Vec::from_iter(outcomes.map(|(output, left)| format!("{output}\n{left}")));
    let [worker, main_thread, executable] = &outcomes[..] else {
        panic!("{left}");
    };
    assert!(main_thread.contains(expected), "{main_thread}");
    assert_eq!(worker, main_thread, "on a worker");
    // Without the GIL the executable finalises by address, and may close a file under its buffer.
    if support::python().free_threaded && !executable.contains(expected) {
        assert!(
            outputs[1].status.success() && outputs[1].stderr.is_empty(),
            "{main_thread}"
        );
    } else {
        assert_eq!(main_thread, executable, "on the main thread");
    }
}
