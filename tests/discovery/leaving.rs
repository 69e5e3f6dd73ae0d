//! Exit, finalisation and fork.

use std::sync::mpsc;
use std::time::Duration;
use std::{process, thread};

use python_capi::{ErrorKind, Python};

use crate::setup::*;
use crate::support::attached::run;
use crate::support::{self, python};

const GOODBYE: &str = "import atexit; atexit.register(print, 'goodbye'); print('hello', end=' ')";

/// The status and output of a process that runs `body`.
fn ending(body: impl FnOnce()) -> Option<(i32, String)> {
    let fresh = support::fresh()
        .env_remove("PYTHONUNBUFFERED")
        .time_limit(Duration::from_secs(30));
    let output = fresh.run(body)?;
    Some((
        output.status.code().unwrap_or_else(|| panic!("{output}")),
        output.stdout,
    ))
}

#[test]
fn returning_from_main_runs_callbacks_and_flushes() {
    let Some((status, output)) = ending(|| run(GOODBYE)) else {
        return;
    };
    assert!(
        status == 0 && output.ends_with("hello goodbye\n"),
        "{status} {output}"
    );
}

#[test]
fn so_does_exit_inside_attach() {
    let body = || Python::attach(|py| py.run(GOODBYE).map(|()| process::exit(7))).unwrap();
    let Some(ending) = ending(body) else { return };
    assert_eq!(ending, (7, "hello goodbye\n".to_owned()));
}

#[test]
fn callbacks_can_use_their_thread_and_openssl() {
    let code = "
import atexit, sqlite3, ssl
connection = sqlite3.connect(':memory:')
atexit.register(lambda: print(connection.execute('select 1').fetchone(), bool(ssl.create_default_context())))";
    assert_eq!(
        printed(host(code).env(CHOICE, &python().executable)),
        "(1,) True"
    );
}

#[test]
fn an_executor_left_running_does_not_hang_the_exit() {
    let code = "
import concurrent.futures, multiprocessing
pool = concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context('spawn'))
print(pool.submit(abs, -1).result())";
    assert_eq!(printed(host(code).env(CHOICE, &python().executable)), "1");
}

#[test]
fn a_thread_that_keeps_the_gil_does_not_hang_the_exit() {
    let body = || {
        run(GOODBYE);
        let (attached, waiting) = mpsc::channel();
        thread::spawn(move || {
            Python::attach::<()>(|_| {
                attached.send(()).unwrap();
                loop {
                    thread::park();
                }
            })
        });
        waiting.recv().unwrap();
        process::exit(7);
    };
    let Some(output) = support::fresh().run(body) else {
        return;
    };
    let ran = output.stdout.contains("goodbye");
    let reported = output.stderr.lines().filter(|line| line.contains("atexit"));
    assert_eq!(
        (output.status.code(), ran, reported.count()),
        (Some(7), python().free_threaded, usize::from(!ran)),
        "{output}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn callbacks_run_when_no_thread_can_be_started() {
    if support::EMULATOR.is_some() {
        return support::skip("qemu ignores limits on memory");
    }
    let body = || {
        run(GOODBYE);
        run("
import resource
pages = int(open('/proc/self/statm').read().split()[0])
limit = pages * resource.getpagesize() + (64 << 20)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))");
        // Address space for what Python allocates at exit, and none for a thread's stack.
        run("spare = [bytes(400) for _ in range(5000)]; del spare[::2]");
        let park = || loop {
            thread::park();
        };
        let smallest = || thread::Builder::new().stack_size(128 << 10);
        // SAFETY: a new mapping disturbs nothing.
        let reserve = || unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            libc::mmap(std::ptr::null_mut(), 64 << 10, 0, flags, -1, 0) != libc::MAP_FAILED
        };
        while reserve() {}
        assert!(smallest().spawn(park).is_err());
        process::exit(7);
    };
    let Some(ending) = ending(body) else { return };
    assert_eq!(ending, (7, "hello goodbye\n".to_owned()));
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_flushed_is_reported_once() {
    let body = || {
        run("import os; os.dup2(os.open('/dev/full', os.O_WRONLY), 1); print('lost')");
        process::exit(7);
    };
    let Some(output) = support::fresh().env_remove("PYTHONUNBUFFERED").run(body) else {
        return;
    };
    let expected = "python-capi: cannot flush sys.stdout at exit: \
                    OSError: [Errno 28] No space left on device\n";
    assert_eq!((output.status.code(), &*output.stderr), (Some(7), expected));
}

#[test]
fn closed_and_absent_streams_are_no_failure() {
    let body = || {
        run("import sys; sys.stdout.close(); sys.stderr = None");
        process::exit(7);
    };
    let Some(output) = support::fresh().run(body) else {
        return;
    };
    assert_eq!((output.status.code(), &*output.stderr), (Some(7), ""));
}

#[test]
fn finalising_is_one_way() {
    let body = || {
        // SAFETY: a refusal has no effect, and nothing is in use at the call that succeeds.
        let finalize = || unsafe { Python::finalize() }.map_err(|error| error.kind());
        assert_eq!(finalize(), Err(ErrorKind::Unsupported));
        run(GOODBYE);
        run("import threading");
        assert_eq!(
            thread::spawn(finalize).join().unwrap(),
            Err(ErrorKind::Unsupported)
        );
        assert_eq!(finalize(), Ok(()));
        assert_eq!(finalize(), Err(ErrorKind::Finalized));
        let attach = || Python::attach(|_| Ok(())).unwrap_err().kind();
        assert_eq!(
            [attach(), thread::spawn(attach).join().unwrap()],
            [ErrorKind::Finalized; 2]
        );
        assert_eq!(
            Python::builder().start().unwrap_err().kind(),
            ErrorKind::Finalized
        );
        process::exit(7);
    };
    let Some(ending) = ending(body) else { return };
    assert_eq!(ending, (7, "hello goodbye\n".to_owned()));
}

#[test]
#[cfg(unix)] // Windows has no `fork`.
fn only_the_child_of_pythons_fork_uses_python() {
    if support::EMULATOR.is_some() {
        return support::skip(
            "qemu 7.2 aborts when the child of a program with threads starts one",
        );
    }
    let body = || {
        run("import atexit, os, threading, time; atexit.register(print, 'goodbye')");
        run(
            "def spin():\n    while True: time.sleep(0.0001)\nthreading.Thread(target=spin, daemon=True).start()",
        );
        let proper =
            Python::attach(|py| py.import("os")?.call_method("fork", ())?.extract()).unwrap();
        if proper == 0 {
            run("print('child')");
            process::exit(0);
        }
        // SAFETY: the second child only exits.
        unsafe {
            libc::waitpid(proper, std::ptr::null_mut(), 0);
            match libc::fork() {
                0 => libc::exit(0),
                raw => libc::waitpid(raw, std::ptr::null_mut(), 0),
            };
        }
        process::exit(7);
    };
    let Some(ending) = ending(body) else { return };
    assert_eq!(ending, (7, "child\ngoodbye\ngoodbye\n".to_owned()));
}

mod once {
    use super::*;

    #[test]
    fn slow_callbacks_are_not_cut_short() {
        let code = "
import atexit, sys, time
def save():
    time.sleep(1.3)
    sys.setswitchinterval(100)
    time.sleep(0.01)
    end = time.monotonic() + 2.5
    while time.monotonic() < end: pass
    print('saved')
atexit.register(save)";
        assert_eq!(
            printed(host(code).env(CHOICE, &python().executable)),
            "saved"
        );
    }

    #[test]
    fn nor_is_a_rust_callback_that_sleeps_while_attached() {
        let body = || {
            Python::attach(|py| {
                let save = py.function("save").build(|py, ()| {
                    thread::sleep(Duration::from_secs(3));
                    py.run("print('saved')")
                })?;
                py.import("atexit")?.call_method("register", (save,))?;
                process::exit(7)
            })
            .unwrap()
        };
        let Some(ending) = ending(body) else { return };
        assert_eq!(ending, (7, "saved\n".to_owned()));
    }

    #[test]
    fn callbacks_run_beside_workers_that_take_long_turns() {
        let body = || {
            run(GOODBYE);
            // So that a waiter seldom has a turn within a second.
            run("import sys; sys.setswitchinterval(0.05)");
            let (attached, waiting) = mpsc::channel();
            for _ in 0..32 {
                let attached = attached.clone();
                thread::spawn(move || {
                    Python::attach(|py| {
                        attached.send(()).unwrap();
                        py.run("while not ('go' in globals()): __import__('time').sleep(0.01)")?;
                        py.run("while go: pass")
                    })
                });
            }
            waiting.iter().take(32).for_each(drop);
            // The first flush is the first thing that exit does once it has the GIL.
            run(
                "sys.stdout = type('Out', (), dict(write=sys.stdout.write, flush=lambda _: globals().update(go=False)))()",
            );
            run("go = True");
            thread::sleep(Duration::from_secs(2));
            process::exit(7);
        };
        let Some(ending) = ending(body) else { return };
        assert_eq!(ending, (7, "hello goodbye\n".to_owned()));
    }
}
