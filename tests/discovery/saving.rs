//! What exit saves and waits for, where a host has no twin in plain Python.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, process, thread};

use python_capi::Python;

use crate::support::attached::run;
use crate::support::{self, Output, python};

const STATUS: i32 = 7;
const ROW: &str = "out = open('log', 'w'); out.write('row')";

/// Runs `body` in a process that then exits, and `check`s its output and its folder.
fn after_exit(body: impl FnOnce(), check: impl FnOnce(Output, &Path)) {
    let folder = tempfile::tempdir().unwrap();
    let child = support::fresh().current_dir(&folder).run(|| {
        fs::remove_dir(&folder).unwrap();
        body();
        process::exit(STATUS);
    });
    let output = child.unwrap();
    assert_eq!(output.status.code(), Some(STATUS), "{output}");
    check(output, folder.path());
}

fn log(folder: &Path) -> String {
    fs::read_to_string(folder.join("log")).unwrap()
}

/// Starts a Rust thread that calls `work` attached, and waits until it is.
fn on_a_worker(work: fn(Python<'_>) -> python_capi::Result<()>) -> thread::JoinHandle<String> {
    let (attached, waiting) = mpsc::channel();
    let worker = thread::spawn(move || {
        let outcome = Python::attach(|py| {
            attached.send(()).unwrap();
            work(py)
        });
        outcome.unwrap_err().to_string()
    });
    waiting.recv().unwrap();
    worker
}

#[test]
fn files_that_only_a_handle_reaches_are_closed_outermost_first() {
    let body = || {
        let code = "
import dbm.dumb, gzip, shelve, tempfile, zipfile
class Row: pass
archive = zipfile.ZipFile('all.zip', 'w')
text = gzip.open(archive.open('member', 'w'), 'wt'); text.write('nested')
shelf = shelve.Shelf(dbm.dumb.open('shelf'), writeback=True)
shelf['rows'] = []; shelf['rows'].append(Row())
files = [archive, text, shelf, out, tempfile.NamedTemporaryFile(dir='.', prefix='temporary')]
del archive, text, shelf, out";
        run(ROW);
        run(code);
        let take = |py: Python<'_>| Ok(py.eval("globals().pop('files')")?.unbind());
        std::mem::forget(Python::attach(take).unwrap());
    };
    after_exit(body, |output, folder| {
        let read = "
import glob, gzip, shelve, zipfile
class Row: pass
nested = gzip.decompress(zipfile.ZipFile('all.zip').read('member'))
print(nested, len(shelve.open('shelf')['rows']), glob.glob('temporary*'))";
        let read = support::run(python().command().args(["-c", read]).current_dir(folder));
        assert_eq!(read.success().stdout, "b'nested' 1 []\n");
        assert_eq!((&*log(folder), &*output.stderr), ("row", ""));
    });
}

#[test]
fn a_rust_destructor_can_write_to_a_file() {
    struct Farewell(python_capi::Handle);
    impl Drop for Farewell {
        fn drop(&mut self) {
            Python::attach(|py| self.0.bind(py).call_method("write", (", end",)).map(drop))
                .unwrap();
        }
    }
    let body = || {
        run(ROW);
        Python::attach(|py| {
            let farewell = Farewell(py.eval("out")?.unbind());
            let holder = py.function("holder");
            holder.add_to(&py.import("__main__")?, move |py, ()| {
                Ok(Some(&farewell).map(|it| it.0.bind(py).is_none()))
            })
        })
        .unwrap();
    };
    after_exit(body, |output, folder| {
        assert_eq!((&*log(folder), &*output.stderr), ("row, end", ""));
    });
}

#[test]
fn rust_threads_inside_python_see_nothing_of_it() {
    let body = || {
        run(ROW);
        run("import time\ndef answer(): return time and 42");
        on_a_worker(|py| py.run("while True: answer()"));
        on_a_worker(|py| {
            loop {
                py.import("time")?.call_method("sleep", (0.0001,))?;
                py.run("answer()").unwrap();
            }
        });
        on_a_worker(|py| {
            loop {
                py.detach(|| thread::sleep(Duration::from_micros(100)));
                py.eval("out.write")?.call(("",)).unwrap();
            }
        });
    };
    after_exit(body, |output, folder| {
        assert_eq!((&*log(folder), &*output.stderr), ("row", ""));
    });
}

/// A thread that is stopped just as it takes a lock never gives it back.
#[test]
fn exit_needs_no_lock_of_threadings_after_the_callbacks() {
    let body = || {
        run(ROW);
        run("
import _thread, atexit, threading
def strand_the_lock():
    held = threading.Event()
    _thread.start_new_thread(lambda: (threading._active_limbo_lock.acquire(), held.set()), ())
    held.wait()
atexit.register(strand_the_lock)
known = threading.Event()");
        on_a_worker(|py| {
            py.run("threading.current_thread(); known.set(); threading.Event().wait()")
        });
        run("known.wait()");
    };
    after_exit(body, |output, folder| {
        assert_eq!((&*log(folder), &*output.stderr), ("row", ""));
    });
}

#[test]
fn a_limit_of_zero_waits_for_no_thread_and_names_them() {
    let body = || {
        let builder = Python::builder().exit_wait_limit(Duration::ZERO);
        builder.start().unwrap();
        run(ROW);
        run("
import atexit, concurrent.futures, threading
started = threading.Event()
pool = concurrent.futures.ThreadPoolExecutor(1, 'pool')
pool.submit(lambda: (started.set(), threading.Event().wait()))
started.wait()
atexit.register(print, 'callback')");
    };
    after_exit(body, |output, folder| {
        let named = "python-capi: exiting before Python's threads end: 'pool_0'\n";
        assert_eq!((&*output.stdout, &*output.stderr), ("callback\n", named));
        assert_eq!(log(folder), "row");
    });
}

#[test]
fn an_executors_worker_may_be_the_thread_that_exits() {
    let body = || {
        Python::attach(|py| {
            let quit = |_: Python<'_>, (): ()| -> python_capi::Result<()> { process::exit(STATUS) };
            py.function("quit").add_to(&py.import("__main__")?, quit)
        })
        .unwrap();
        run(ROW);
        run("import concurrent.futures as f; f.ThreadPoolExecutor().submit(quit).result()");
    };
    after_exit(body, |output, folder| {
        assert_eq!((&*log(folder), &*output.stderr), ("row", ""));
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_cannot_be_written_is_reported_once() {
    let body = || run("full = open('/dev/full', 'w'); full.write('lost')");
    after_exit(body, |output, _| {
        let expected = "python-capi: cannot flush '/dev/full' at exit: \
                        OSError: [Errno 28] No space left on device\n";
        assert_eq!(output.stderr, expected);
    });
}

#[test]
fn without_the_gil_a_thread_that_stays_attached_loses_no_global_file() {
    if !python().free_threaded {
        return support::skip("it needs a free-threaded build");
    }
    let body = || {
        run(ROW);
        on_a_worker(|_| {
            loop {
                thread::park();
            }
        });
    };
    after_exit(body, |output, folder| {
        let skipped = "exiting without running Python's destructors or closing its files";
        assert!(output.stderr.contains(skipped), "{output}");
        assert_eq!(log(folder), "row");
    });
}

/// Each takes seconds.
mod once {
    use super::*;

    #[test]
    fn a_long_wait_flushes_the_files_and_names_the_threads() {
        let body = || {
            run(ROW);
            run("
import os, threading, time
def watch():
    while not os.path.getsize('log'): time.sleep(0.01)
    time.sleep(0.5)
    out.write(', more')
threading.Thread(target=watch, name='watcher').start()");
        };
        after_exit(body, |output, folder| {
            let named = "python-capi: waiting for Python's threads to end: 'watcher'\n";
            assert_eq!((&*log(folder), &*output.stderr), ("row, more", named));
        });
    }

    #[test]
    #[cfg(unix)] // The test asks `select` about a pipe.
    fn a_daemon_that_writes_to_a_full_pipe_costs_no_other_file() {
        let body = || {
            run(ROW);
            run("
import os, select, threading, time
reading, writing = os.pipe()
pipe = open(writing, 'w')
threading.Thread(target=pipe.write, args=['x' * 1000_000], daemon=True).start()
while select.select([], [writing], [], 0)[1]: time.sleep(0.01)");
        };
        after_exit(body, |output, folder| {
            assert!(output.stderr.contains("another thread is writing to it"));
            assert_eq!((&*log(folder), output.stderr.lines().count()), ("row", 1));
        });
    }

    #[test]
    fn a_destructor_gets_the_lock_of_a_thread_that_was_stopped() {
        let body = || {
            run("
import threading, time
lock, held = threading.Lock(), threading.Event()
def hold():
    with lock:
        held.set()
        while True: time.sleep(0.001)
class Needs:
    def __del__(self):
        with lock: print('freed')
        holder.join()
needs, holder = Needs(), threading.Thread(target=hold, daemon=True)
holder.start()
held.wait()");
        };
        after_exit(body, |output, _| {
            assert_eq!((&*output.stdout, &*output.stderr), ("freed\n", ""));
        });
    }

    #[test]
    #[cfg(unix)] // On Windows the crate's steps come before all exit handlers, which do not run.
    fn a_later_exit_handler_can_join_a_thread_that_was_stopped() {
        use std::sync::Mutex;
        static WORKER: Mutex<Option<thread::JoinHandle<String>>> = Mutex::new(None);
        extern "C" fn join() {
            let worker = WORKER.lock().unwrap().take().unwrap();
            println!("{}", worker.join().unwrap());
        }
        let body = || {
            // SAFETY: the handler is part of this program.
            unsafe { libc::atexit(join) };
            *WORKER.lock().unwrap() = Some(on_a_worker(|py| py.run("while True: pass")));
        };
        after_exit(body, |output, _| {
            assert!(
                output.stdout.contains("Python is shutting down"),
                "{output}"
            );
        });
    }
}
