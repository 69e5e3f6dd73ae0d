use std::sync::mpsc;
use std::thread;

use python_capi::Python;

use crate::{eval, run, support};

const LOCAL: &str = "
import ctypes, threading
local, freed = threading.local(), []
class Noted:
    def __del__(self): freed.append(1)
";

#[test]
fn thread_locals_last_as_long_as_the_thread() {
    support::in_fresh_process(|| {
        run(LOCAL);
        run("local.own = 'main'");
        let worker = thread::spawn(|| {
            run("local.value = Noted()");
            eval::<(bool, usize)>("hasattr(local, 'value'), len(freed)")
        });
        assert_eq!(worker.join().unwrap(), (true, 0));
        assert_eq!(eval::<usize>("len(freed)"), 1);
        // Freeing it must leave this thread bound to its own state, which ctypes looks up.
        assert_eq!(
            eval::<(i32, String)>(
                "ctypes.CFUNCTYPE(ctypes.c_int)(lambda: len(local.own))(), local.own"
            ),
            (4, "main".into())
        );
    });
}

#[test]
fn several_pools_replace_their_threads_at_once() {
    support::in_fresh_process(|| {
        run(LOCAL);
        let rounds = if support::EMULATOR.is_some() { 30 } else { 250 };
        let pool = || {
            for _ in 0..rounds {
                let worker = thread::spawn(|| run("[1]; local.value = Noted()"));
                worker.join().unwrap();
            }
        };
        thread::scope(|scope| drop([(); 4].map(|()| scope.spawn(pool))));
        assert_eq!(eval::<usize>("len(freed)"), 4 * rounds);
    });
}

/// Development mode checks that a thread runs under its own state, and ctypes looks that state up.
#[test]
fn a_thread_ends_under_a_state_of_its_own() {
    let child = support::fresh().env("PYTHONDEVMODE", "1").run(|| {
        run(LOCAL);
        run("Noted.__del__ = lambda _: ctypes.PYFUNCTYPE(None)(lambda: freed.append(1))()");
        let worker = thread::spawn(|| run("local.value = Noted(); [1.5 * len(freed)]"));
        worker.join().unwrap();
        assert_eq!(eval::<usize>("len(freed)"), 1);
    });
    let Some(child) = child else { return };
    assert_eq!(child.success().stderr, "");
}

#[cfg(windows)]
#[test]
fn a_rust_thread_local_is_told_that_it_is_too_late_to_attach() {
    use std::sync::OnceLock;
    static OUTCOME: OnceLock<python_capi::Result<()>> = OnceLock::new();
    struct Farewell;
    impl Drop for Farewell {
        fn drop(&mut self) {
            OUTCOME.get_or_init(|| Python::attach(|_| Ok(())));
        }
    }
    thread_local!(static FAREWELL: Farewell = const { Farewell });
    thread::spawn(|| FAREWELL.with(|_| run("pass")))
        .join()
        .unwrap();
    let error = OUTCOME.get().unwrap().as_ref().unwrap_err();
    assert_eq!(error.kind(), python_capi::ErrorKind::Unsupported);
}

#[test]
#[cfg_attr(
    windows,
    ignore = "there it is destroyed under the loader's lock, and is refused"
)]
fn a_rust_thread_local_may_attach_as_it_is_destroyed() {
    struct Farewell;
    impl Drop for Farewell {
        fn drop(&mut self) {
            run("freed.append(local.value)");
        }
    }
    thread_local!(static FAREWELL: Farewell = const { Farewell });
    support::in_fresh_process(|| {
        run(LOCAL);
        thread::spawn(|| FAREWELL.with(|_| run("local.value = 9")))
            .join()
            .unwrap();
        assert_eq!(eval::<Vec<i32>>("freed"), [9]);
    });
}

#[test]
fn joining_a_finished_worker_while_attached_does_not_deadlock() {
    support::in_fresh_process(|| {
        run(LOCAL);
        let ((finished, is_finished), (leave, may_leave)) = (mpsc::channel(), mpsc::channel());
        let worker = thread::spawn(move || {
            run("local.value = Noted()");
            finished.send(()).unwrap();
            may_leave.recv().unwrap()
        });
        is_finished.recv().unwrap();
        let joined = Python::attach(|_| Ok(leave.send(5).map(|()| worker.join().unwrap())));
        assert_eq!(joined.unwrap(), Ok(5));
    });
}

#[test]
fn thousands_of_short_threads_leave_memory_flat() {
    /// Zero where it is unknown, or would be the emulator's.
    fn resident_kib() -> usize {
        if !cfg!(target_os = "linux") || support::EMULATOR.is_some() {
            return 0;
        }
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        status
            .split_once("VmRSS:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap()
    }
    support::in_fresh_process(|| {
        run(
            "import threading\nlocal = threading.local()\ndef work(): local.value = bytes(range(256)) * 16",
        );
        let work = Python::attach(|py| Ok(py.eval("work")?.unbind())).unwrap();
        let spawn = |count: usize| {
            for _ in 0..count / 10 {
                thread::scope(|scope| {
                    let workers = [(); 10].map(|()| {
                        scope.spawn(|| Python::attach(|py| work.bind(py).call(()).map(drop)))
                    });
                    workers
                        .into_iter()
                        .for_each(|worker| worker.join().unwrap().unwrap());
                });
            }
            (
                eval::<usize>("__import__('sys').getallocatedblocks()"),
                resident_kib(),
            )
        };
        // Threads are slow to start under an emulator. A block leaked by each would still show.
        let count = if support::EMULATOR.is_some() {
            1000
        } else {
            10_000
        };
        let (before, after) = (spawn(count / 10), spawn(count));
        // Python's blocks are exact. The pages also hold the states, and whatever allocators keep.
        assert!(
            after.0 < before.0 + 500 && after.1 < before.1 + 3000,
            "(blocks, KiB) grew from {before:?} to {after:?}"
        );
    });
}
