#[cfg(target_os = "linux")]
mod a_child_with_one_thread;
mod beside_a_thread_that_ends;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use python_capi::{Interrupt, Python};

use crate::{eval, run, support};

#[test]
fn a_forked_child_forgets_the_states_of_ended_threads() {
    support::in_fresh_process(|| {
        run("import os, warnings\nwarnings.simplefilter('ignore')");
        let ((finished, is_finished), (leave, may_leave)) = (mpsc::channel(), mpsc::channel());
        let worker = thread::spawn(move || {
            finished.send(eval::<i32>("1")).unwrap();
            may_leave.recv().unwrap()
        });
        is_finished.recv().unwrap();
        let child: i32 = Python::attach(|py| {
            leave.send(()).unwrap();
            worker.join().unwrap();
            py.eval("os.fork()")?.extract()
        })
        .unwrap();
        if child == 0 {
            run("os._exit(7)");
        }
        assert_eq!(
            eval::<i32>(&format!("os.WEXITSTATUS(os.waitpid({child}, 0)[1])")),
            7
        );
    });
}

#[test]
fn a_child_works_and_exits_while_threads_come_and_go() {
    support::in_process_that_forks(|| {
        run("import os, warnings\nwarnings.simplefilter('ignore')");
        let (done, interrupt) = (AtomicBool::new(false), Interrupt::new());
        let watched = || Python::attach(|py| interrupt.watch(py, || py.run("[1]"))).unwrap();
        let failures = thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    while !done.load(Relaxed) {
                        thread::scope(|scope| scope.spawn(watched).join().unwrap());
                    }
                });
            }
            scope.spawn(|| {
                while !done.load(Relaxed) {
                    (0..100).for_each(|_| assert!(!interrupt.is_triggered()));
                    thread::yield_now();
                }
            });
            let failure = (0..40).find_map(|_| match eval("os.fork()") {
                0 => {
                    watched();
                    support::exit_from_fork(0)
                }
                child => support::wait_for_fork(child).err(),
            });
            done.store(true, Relaxed);
            failure
        });
        assert_eq!(failures, None);
    });
}

#[test]
fn a_child_works_though_a_worker_was_changing_the_list_of_threads() {
    support::in_process_that_forks(|| {
        run("import os, threading, time, warnings\nwarnings.simplefilter('ignore')");
        run("inside, forked = threading.Event(), threading.Event()");
        let worker = thread::spawn(|| {
            run("
threading.current_thread()
with threading._active_limbo_lock:
    inside.set()
    time.sleep(0.2)
forked.wait()")
        });
        run("inside.wait()");
        match eval("os.fork()") {
            0 => support::exit_from_fork(0),
            child => support::wait_for_fork(child).unwrap(),
        }
        run("forked.set()");
        worker.join().unwrap();
    });
}

#[test]
fn a_child_works_though_a_worker_was_importing_threading() {
    support::in_process_that_forks(|| {
        run("
import _thread, os, sys, time, warnings
warnings.simplefilter('ignore')
importing = _thread.allocate_lock()
importing.acquire()
class Slow:
    # A finder runs under the import lock, which a fork waits for. A module's body does not.
    def find_spec(self, name, *_):
        if name != '_weakrefset': return
        spec = sys.modules['_frozen_importlib_external'].PathFinder.find_spec(name)
        execute = spec.loader.exec_module
        spec.loader.exec_module = lambda it: (importing.release(), time.sleep(0.3), execute(it))
        return spec
for name in 'threading', '_weakrefset': sys.modules.pop(name, None)
sys.meta_path.insert(0, Slow())");
        let worker = thread::spawn(|| run("pass"));
        run("importing.acquire()");
        match eval("os.fork()") {
            0 => {
                run("import threading; assert threading.main_thread().is_alive()");
                support::exit_from_fork(0)
            }
            child => support::wait_for_fork(child).unwrap(),
        }
        worker.join().unwrap();
    });
}

#[test]
fn the_child_of_an_ended_threads_destructor_returns_from_it() {
    if support::EMULATOR.is_some() {
        return support::skip("qemu 7.2 aborts in the child of a program with threads");
    }
    // Freed memory is then spoilt, so that a late use of it crashes.
    let child = support::fresh().env("PYTHONMALLOC", "debug").run(|| {
        run("
import contextvars, os, threading, warnings
warnings.simplefilter('ignore')
local, variable, children = threading.local(), contextvars.ContextVar('variable'), []
class Forks:
    def __del__(self): children.append(os.fork())");
        let parent = std::process::id();
        for store in ["local.value = Forks()", "variable.set(Forks())"] {
            let all_have_states = &std::sync::Barrier::new(3);
            thread::scope(|scope| {
                let workers = ["pass", store, "pass"].map(|code| {
                    scope.spawn(move || {
                        run(code);
                        all_have_states.wait();
                    })
                });
                workers.map(|worker| worker.join().unwrap())
            });
            // With a GIL the destructor runs here. Without one, the child ends with its only thread.
            run("pass");
            if std::process::id() != parent {
                run("import gc; gc.collect()");
                support::exit_from_fork(0);
            }
            support::wait_for_fork(eval("children.pop()")).unwrap();
        }
    });
    child.map(support::Output::success);
}

/// Before 3.13 the state of `threading`'s importer has such a lock, which each clearing frees.
#[test]
fn a_child_finds_no_state_that_was_cleared_and_not_yet_deleted() {
    if support::python().minor >= 13 {
        return support::skip("from 3.13 a thread's state has no lock of its own");
    } else if support::EMULATOR.is_some() {
        return support::skip("qemu 7.2 aborts in the child of a program with threads");
    }
    let child = support::fresh().env("PYTHONMALLOC", "debug").run(|| {
        run("import _thread, os, warnings\nwarnings.simplefilter('ignore')");
        thread::spawn(|| run("pass")).join().unwrap();
        let done = AtomicBool::new(false);
        let failure = thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| {
                    while !done.load(Relaxed) {
                        let worker = thread::spawn(|| run("_thread._set_sentinel()"));
                        worker.join().unwrap();
                    }
                });
            }
            let fork = || eval("os.fork() or os._exit(0)");
            let failure = (0..60).find_map(|_| support::wait_for_fork(fork()).err());
            done.store(true, Relaxed);
            failure
        });
        assert_eq!(failure, None);
    });
    child.map(support::Output::success);
}

/// Threads that are no daemons take that lock as they start and end.
#[test]
fn a_workers_child_works_though_the_lock_of_threadings_shutdown_was_held() {
    if support::python().minor >= 13 {
        return support::skip("from 3.13 there is no such lock");
    }
    support::in_process_that_forks(|| {
        run("import os, threading, warnings\nwarnings.simplefilter('ignore')");
        run("threading._shutdown_locks_lock.acquire()");
        let child = thread::spawn(|| eval("os.fork() or os._exit(0)")).join();
        run("threading._shutdown_locks_lock.release()");
        support::wait_for_fork(child.unwrap()).unwrap();
    });
}
