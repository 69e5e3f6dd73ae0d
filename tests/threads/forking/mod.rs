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
