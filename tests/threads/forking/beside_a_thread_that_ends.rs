//! Without the GIL a thread frees its own state, and a fork can find it halfway.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use python_capi::Python;

use crate::{eval, run, support};

const SETUP: &str = "
import gc, os, threading, time, warnings
warnings.simplefilter('ignore')
gc.disable()
local, ending, forked = threading.local(), threading.Event(), threading.Event()

class CallsWhenFreed:
    def __init__(self, callback):
        self.callback = callback
    def __del__(self):
        self.callback()

def empty(lists):
    for each in lists:
        each[0]  # A read from another thread makes Python put off freeing the items' memory.
        each.clear()";

fn without_the_gil(body: impl FnOnce()) {
    if !support::python().free_threaded {
        return support::skip("it needs a free-threaded build");
    }
    support::in_process_that_forks(|| {
        run(SETUP);
        body();
    });
}

/// The child fails unless the Python expression `condition` holds there.
fn fork_and_check(condition: &str) {
    match eval("os.fork()") {
        0 => support::exit_from_fork(i32::from(!eval::<bool>(condition))),
        child => support::wait_for_fork(child).unwrap(),
    }
}

/// Leaves the interpreter much memory to free, which the next thread to end does under a lock.
fn put_off_freeing_many_lists() {
    run("many = [[0] for _ in range(200_000)]");
    // Memory is not freed while a thread that was attached all along might be reading it.
    let worker = Python::attach(|_| {
        let worker = thread::spawn(|| run("empty(many)"));
        thread::sleep(Duration::from_millis(200));
        Ok(worker)
    });
    worker.unwrap().join().unwrap();
}

#[test]
fn the_child_works_though_threads_were_queuing_to_free_their_memory() {
    without_the_gil(|| {
        for delay in [0, 250, 500, 1000, 2000, 4000].map(Duration::from_micros) {
            put_off_freeing_many_lists();
            run("few = [[0] for _ in range(4)]");
            let ready = &Barrier::new(5);
            thread::scope(|scope| {
                let workers = [0, 1, 2, 3].map(|index| {
                    scope.spawn(move || {
                        run(&format!("empty([few[{index}]])"));
                        ready.wait();
                    })
                });
                ready.wait();
                thread::sleep(delay);
                fork_and_check("not any(few)");
                workers.map(|worker| worker.join().unwrap())
            });
        }
    });
}

#[test]
fn the_fork_waits_for_its_destructors() {
    without_the_gil(|| {
        run("
def close():
    global is_closed
    ending.set()
    time.sleep(0.2)
    with threading._active_limbo_lock:
        is_closed = True
is_closed = False");
        let worker = thread::spawn(|| run("local.value = CallsWhenFreed(close)"));
        run("ending.wait()");
        fork_and_check("is_closed");
        worker.join().unwrap();
    });
}

#[test]
fn a_destructor_that_waits_for_the_fork_is_no_deadlock() {
    without_the_gil(|| {
        let worker = thread::spawn(|| {
            run("local.value = CallsWhenFreed(lambda: (ending.set(), forked.wait()))")
        });
        run("ending.wait()");
        fork_and_check("not forked.is_set()");
        run("forked.set()");
        worker.join().unwrap();
    });
}

#[test]
fn a_destructor_may_fork() {
    without_the_gil(|| {
        run("children = []");
        let worker = thread::spawn(|| {
            run("local.value = CallsWhenFreed(lambda: children.append(os.fork() or os._exit(0)))")
        });
        worker.join().unwrap();
        support::wait_for_fork(eval("children[0]")).unwrap();
    });
}
