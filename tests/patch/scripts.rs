//! Runs the examples, and the Python scripts that drive `toolbox.patch`.

use std::process::Command;

use crate::support;

fn run(script: &str, arguments: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    support::install_extension(folder.path(), "toolbox");
    let mut command = support::python().command();
    command
        .env("PYTHONPATH", folder.path())
        .env("OPENBLAS_NUM_THREADS", "1")
        // qemu is slow, and these are still enough for an instruction to be specialised.
        .envs((support::EMULATOR == Some("qemu")).then_some(("CALLS", "100")))
        .args(["-B", "-X", "faulthandler"])
        .arg(support::root().join("tests/patch/scripts").join(script))
        .args(arguments);
    support::run(&mut command).success();
}

#[test]
fn single_cases() {
    run("cases.py", &[]);
}

#[test]
fn a_second_copy_of_the_crate_is_refused_what_the_first_has_patched() {
    run("two_copies.py", &[]);
}

/// Each interpreter has its own seed, so that the whole run covers more.
#[test]
fn random_steps_agree_with_a_plain_class() {
    let python = support::python();
    let seed = u32::from(python.minor) + 100 * u32::from(python.free_threaded);
    run("model.py", &[&seed.to_string(), "1", "20"]);
}

#[test]
fn every_special_method_of_extension_types_is_honoured() {
    run("every_method.py", &["extension_types"]);
}

#[test]
fn every_special_method_of_built_in_types_is_honoured_or_refused() {
    run("every_method.py", &["built_in_types"]);
}

#[test]
fn other_threads_see_the_old_or_the_new() {
    run("threads.py", &["25"]);
}

#[test]
fn trace_numpy_records_then_restores() {
    let output = support::run(&mut Command::new(support::example("trace_numpy"))).success();
    let expected = "\
new ndarray((2, 3), dtype='int64')
index shape (2, 3) with 1
index shape (3,) with slice(1, None, None)
new Grid((2,))
index shape (2,) with 0
5 events while tracing, 0 after
";
    assert_eq!(output.stdout, expected);
}
