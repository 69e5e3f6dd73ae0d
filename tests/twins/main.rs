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

use std::{env, fs, process, thread};

use python_capi::Python;

python_capi::allow_static_python!();

/// Set for a host that runs the script on a new thread.
const ON_A_WORKER: &str = "TWIN_ON_A_WORKER";
/// A debug build warns of each file that it frees while open. A host frees none of those.
const QUIET: (&str, &str) = ("PYTHONWARNINGS", "ignore::ResourceWarning");
const RUNNERS: [&str; 3] = ["main thread", "worker", "executable"];

fn host(script: &str) -> ! {
    Python::builder().start().unwrap();
    let run = || {
        Python::attach(|py| {
            py.run(script)?;
            // As a host keeps its plugin's functions, where the collector cannot see them.
            std::mem::forget(py.eval("lambda: None")?.unbind());
            Ok(())
        })
    };
    match env::var_os(ON_A_WORKER) {
        Some(_) => thread::scope(|scope| scope.spawn(run).join().unwrap()),
        None => run(),
    }
    .unwrap();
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
        // With one thread, the harness runs a test on the main one.
        let fresh = support::fresh().env("RUST_TEST_THREADS", "1");
        let fresh = fresh.current_dir(folder).env(QUIET.0, QUIET.1);
        let leave = || {
            fs::remove_dir_all(parent.path()).unwrap();
            host(script)
        };
        outputs.push(match runner {
            "main thread" => fresh.run(leave).unwrap(),
            "worker" => fresh.env(ON_A_WORKER, "1").run(leave).unwrap(),
            _ => support::run(
                python()
                    .args(["-c", script])
                    .current_dir(folder)
                    .envs([QUIET]),
            ),
        });
    }
    let describe = ["-c", include_str!("describe.py")];
    let left = support::run(python().args(describe).args(&folders)).success();
    let outcomes = outputs.iter().zip(left.stdout.lines());
    let outcomes = Vec::from_iter(outcomes.map(|(output, left)| format!("{output}\n{left}")));
    let [main_thread, worker, executable] = &outcomes[..] else {
        panic!("{left}");
    };
    assert!(main_thread.contains(expected), "{main_thread}");
    assert_eq!(worker, main_thread, "on a worker");
    // Without the GIL the executable finalises by address, and may close a file under its buffer.
    if support::python().free_threaded && !executable.contains(expected) {
        assert!(
            outputs[0].status.success() && outputs[0].stderr.is_empty(),
            "{main_thread}"
        );
    } else {
        assert_eq!(main_thread, executable, "on the main thread");
    }
}
