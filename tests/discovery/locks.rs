//! The lock around opening and starting Python: it is never skipped, and never inherited held.

use std::ffi::{c_char, c_int};
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::time::Duration;
use std::{process, thread};

use python_capi::{CApi, ErrorKind, Finder, Library, Python};

use crate::setup::*;
use crate::support::{self, python};

const NO_FORK: &str = "qemu 7.2 aborts when the child of a program with threads starts one";

/// Takes the lock as another copy of the crate would.
fn lock_as_another_copy() -> File {
    let file = File::open("/proc/self").unwrap();
    // SAFETY: the file is open.
    assert_eq!(unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX) }, 0);
    file
}

fn wait_until(condition: impl Fn() -> bool) {
    while !condition() {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Calls `fork`, and checks that the child can use every way of reaching Python.
fn assert_child_reaches_python(fork: impl FnOnce()) {
    let parent = process::id();
    fork();
    if process::id() != parent {
        // SAFETY: this only sets a timer, which ends a child that hangs.
        unsafe { libc::alarm(30) };
        let reached = Python::attach(|py| py.run("[1]")).is_ok()
            && Library::find().is_ok()
            && Finder::new().python(&python().base).candidates()[0].is_chosen()
            && Python::builder().start().is_ok();
        // SAFETY: nothing of the test harness may run in the child.
        unsafe { libc::_exit(if reached { 42 } else { 1 }) };
    }
    // The parent's other children are in process groups of their own.
    let mut status = 0;
    // SAFETY: `status` is writable.
    unsafe { libc::waitpid(0, &raw mut status, 0) };
    assert_eq!(status, 42 << 8);
}

#[test]
fn a_fork_while_another_thread_lists_candidates() {
    if support::EMULATOR.is_some() {
        return support::skip(NO_FORK);
    }
    let folder = tempfile::tempdir().unwrap();
    let first_run_waits =
        "[ -e used ] && exit; : > used; while [ -e used ]; do /bin/sleep 0.05; done";
    script(&folder.path().join(COMMAND), first_run_waits);
    let fresh = bare()
        .env(CHOICE, &python().base)
        .env("PATH", folder.path());
    let child = fresh.current_dir(folder.path()).run(|| {
        Python::attach(|_| Ok(())).unwrap();
        let listing = thread::spawn(|| Finder::new().candidates());
        wait_until(|| fs::exists("used").unwrap());
        assert_child_reaches_python(|| {
            Python::attach(|py| py.run("import os; os.fork()")).unwrap()
        });
        fs::remove_file("used").unwrap();
        listing.join().unwrap();
    });
    child.map(support::Output::success);
}

#[test]
fn a_fork_while_another_thread_first_looks_for_the_host() {
    if python().skips_for_want_of_a_library() {
        return;
    }
    if support::EMULATOR.is_some() {
        return support::skip(NO_FORK);
    }
    let child = bare().env("PYTHONHOME", base_prefix(python())).run(|| {
        let host = std::mem::ManuallyDrop::new(open_privately(python()));
        // SAFETY: these are the functions' types.
        let (start, run) = unsafe {
            (
                host.get::<extern "C" fn(c_int)>(c"Py_InitializeEx")
                    .unwrap(),
                host.get::<extern "C" fn(*const c_char) -> c_int>(c"PyRun_SimpleString")
                    .unwrap(),
            )
        };
        start(0);
        let lock = lock_as_another_copy();
        let finding = thread::spawn(Library::find);
        let own = fs::canonicalize("/proc/self").unwrap();
        wait_until(|| {
            let files = fs::read_dir("/proc/self/fd").unwrap().flatten();
            let targets = files.filter_map(|file| file.path().read_link().ok());
            targets.filter(|target| *target == own).count() == 2
        });
        assert_child_reaches_python(|| assert_eq!(run(c"import os; os.fork()".as_ptr()), 0));
        drop(lock);
        finding.join().unwrap().unwrap();
    });
    child.map(support::Output::success);
}

mod once {
    use super::*;

    #[test]
    fn python_never_starts_while_another_copy_holds_the_lock() {
        let child = bare()
            .env(CHOICE, &python().base)
            .env(TIMEOUT, "1")
            .run(|| {
                Library::find().unwrap();
                let lock = lock_as_another_copy();
                let error = Python::attach(|_| Ok(())).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::Start);
                assert_contains(&error.to_string(), &["another copy", TIMEOUT]);
                assert!(!CApi::Py_IsInitialized().unwrap());
                drop(lock);
                Python::attach(|py| py.run("[1]")).unwrap();
            });
        child.map(support::Output::success);
    }
}
