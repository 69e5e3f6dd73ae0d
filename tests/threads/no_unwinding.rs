//! The end of a thread on musl and macOS, under a mock of their C libraries.

use std::ffi::OsString;
use std::thread;

use crate::{eval, finalizing, run, support};

/// Runs `body` in a process that has the mock, and expects no word on standard error.
fn under_the_mock(body: impl FnOnce()) {
    if support::EMULATOR.is_some() {
        return support::skip("qemu preloads a library of its own");
    }
    let folder = tempfile::tempdir().unwrap();
    // The new process has it already.
    let mock = std::env::var_os("LD_PRELOAD").unwrap_or_else(|| {
        let source = folder.path().join("no_unwinding.c");
        std::fs::write(&source, include_str!("no_unwinding.c")).unwrap();
        OsString::from(support::build_library(&source))
    });
    if let Some(child) = support::fresh().env("LD_PRELOAD", mock).run(body) {
        assert_eq!(child.success().stderr, "");
    }
}

#[test]
fn finalisation_ends_no_thread_that_has_rust_frames() {
    under_the_mock(finalizing::finalize_beside_threads_that_have_rust_frames);
}

#[test]
fn destructors_can_attach_though_python_has_lost_the_threads_state() {
    if support::python().debug {
        return support::skip("a debug build lets no other state delete a thread's");
    }
    under_the_mock(|| {
        run("
import ctypes, threading
local, freed = threading.local(), []
class Attaches:
    def __del__(self): ctypes.PYFUNCTYPE(None)(lambda: freed.append(1))()");
        for _ in 0..3 {
            let worker = thread::spawn(|| run("local.value = Attaches()"));
            worker.join().unwrap();
        }
        assert_eq!(eval::<usize>("len(freed)"), 3);
    });
}
