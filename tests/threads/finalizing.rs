use std::sync::{Arc, Barrier, OnceLock};
use std::thread;
use std::time::Duration;

use python_capi::{CApi, ErrorKind, Handle, Python, Result};

use crate::{run, support};

/// Finalises as a host that knows nothing of this crate would.
fn finalize_as_a_host() {
    // SAFETY: this thread started Python, and uses no object afterwards.
    unsafe {
        CApi::PyGILState_Ensure().unwrap();
        assert_eq!(CApi::Py_FinalizeEx().unwrap(), 0);
    }
}

#[test]
fn python_finalises_while_rust_threads_are_inside_it() {
    static GONE: OnceLock<()> = OnceLock::new();
    let inside: [fn(Python<'_>) -> Result<()>; 6] = [
        |py| py.run("while True: pass"),
        |py| py.run("while True: time.sleep(0.001)"),
        |py| py.run("while True: nap()"),
        |py| py.eval("Lingering()").map(drop),
        |py| loop {
            py.detach(|| thread::sleep(Duration::from_millis(1)));
        },
        // Comes back only after Python is gone.
        |py| {
            py.detach(|| GONE.wait());
            panic!("came back from a finalised Python")
        },
    ];
    let child = support::fresh().run(|| {
        run("import time\nclass Lingering:\n  def __del__(self):\n    while True: time.sleep(0.001)");
        Python::attach(|py| {
            let nap = py.function("nap");
            nap.add_to(&py.import("__main__")?, |py, ()| {
                py.import("time")?.call_method("sleep", (0.001,))
            })
        })
        .unwrap();
        let ready = Arc::new(Barrier::new(inside.len() + 3));
        for stay in inside {
            let ready = Arc::clone(&ready);
            thread::spawn(move || {
                Python::attach(|py| Ok(py.detach(|| ready.wait())).and_then(|_| stay(py)))
            });
        }
        for _ in 0..2 {
            let ready = Arc::clone(&ready);
            thread::spawn(move || {
                ready.wait();
                let error = std::iter::repeat_with(|| Python::attach(|py| py.run("pass")))
                    .find_map(Result::err);
                assert_eq!(error.unwrap().kind(), ErrorKind::Finalized);
            });
        }
        ready.wait();
        thread::sleep(Duration::from_millis(20));
        finalize_as_a_host();
        GONE.set(()).unwrap();
        thread::sleep(Duration::from_millis(300));
        println!("still here");
    });
    let Some(child) = child else { return };
    let output = child.success();
    assert!(
        output.stdout.contains("still here") && !output.stderr.contains("panicked"),
        "{}",
        output.stderr
    );
}

/// Without the GIL, such a thread is stopped with the lock that any search of the heap takes.
#[test]
fn python_finalises_while_a_thread_is_collecting() {
    let child = support::fresh().run(|| {
        run("
import gc, threading, time
def collect():
    while True: gc.collect()
threading.Thread(target=collect, daemon=True).start()
time.sleep(0.02)");
        finalize_as_a_host();
        println!("still here");
    });
    let Some(child) = child else { return };
    assert!(child.success().stdout.contains("still here"));
}

struct ReportsItsEnd;

impl Drop for ReportsItsEnd {
    fn drop(&mut self) {
        eprintln!("a thread was ended");
    }
}

thread_local!(static WITNESS: ReportsItsEnd = const { ReportsItsEnd });

/// Such a thread's stack may be borrowed by scoped threads, and joining it would panic.
#[test]
fn finalisation_ends_no_thread_that_has_rust_frames() {
    if let Some(child) = support::fresh().run(finalize_beside_threads_that_have_rust_frames) {
        assert_eq!(child.success().stderr, "");
    }
}

pub fn finalize_beside_threads_that_have_rust_frames() {
    static READY: Barrier = Barrier::new(3);
    fn stay(py: Python<'_>) -> Result<()> {
        WITNESS.with(|_| py.detach(|| READY.wait()));
        py.run("import time\nwhile True: time.sleep(0.001)")
    }
    Python::attach(|py| {
        let stay = py.function("stay").build(|py, ()| stay(py))?;
        let start = py.import("_thread")?.getattr("start_new_thread")?;
        start.call((stay, py.eval("()")?)).map(drop)
    })
    .unwrap();
    thread::spawn(|| thread::spawn(|| Python::attach(stay)).join());
    READY.wait();
    thread::sleep(Duration::from_millis(20));
    finalize_as_a_host();
    thread::sleep(Duration::from_millis(300));
}

#[test]
fn finalisation_ends_no_thread_whose_only_rust_frames_are_a_destructors() {
    struct Owner {
        _stays_when_freed: Handle,
    }
    impl AsRef<[u8]> for Owner {
        fn as_ref(&self) -> &[u8] {
            &[]
        }
    }
    impl Drop for Owner {
        fn drop(&mut self) {
            WITNESS.with(|_| ());
        }
    }
    if support::python().free_threaded {
        return support::skip("without the GIL, the thread that made the owner would free it");
    }
    let child = support::fresh().run(|| {
        run("
import _thread, threading, time
inside, views = threading.Event(), []
class Stays:
    def __del__(self):
        inside.set()
        while True: time.sleep(0.001)");
        Python::attach(|py| {
            let _stays_when_freed = py.eval("Stays()")?.unbind();
            let view = py.lend(Owner { _stays_when_freed })?;
            py.eval("views")?.call_method("append", (view,)).map(drop)
        })
        .unwrap();
        run("_thread.start_new_thread(views.clear, ())\ninside.wait()");
        finalize_as_a_host();
        thread::sleep(Duration::from_millis(300));
    });
    let Some(child) = child else { return };
    assert_eq!(child.success().stderr, "");
}

#[test]
fn python_finalises_while_threads_queue_for_the_gil() {
    // glibc then spoils freed memory, so that a late use of it crashes.
    let child = support::fresh().env("MALLOC_PERTURB_", "165").run(|| {
        // A waiter sleeps for this long, which outlasts the finalisation.
        run("import sys\nsys.setswitchinterval(0.05)");
        for _ in 0..4 {
            thread::spawn(|| Python::attach(|py| py.run("while True: pass")));
        }
        thread::sleep(Duration::from_millis(200));
        // SAFETY: Python is running, and this thread stays attached until it has finalised.
        unsafe { CApi::PyGILState_Ensure().unwrap() };
        // Long enough for every waiter to ask for the GIL.
        thread::sleep(Duration::from_millis(120));
        finalize_as_a_host();
        thread::sleep(Duration::from_millis(300));
        println!("still here");
    });
    let Some(child) = child else { return };
    assert!(child.success().stdout.contains("still here"));
}

#[test]
fn what_outlives_python_is_harmless() {
    support::in_fresh_process(|| {
        let (handle, error) =
            Python::attach(|py| Ok((py.eval("[]")?.unbind(), py.eval("1 / 0").unwrap_err())))
                .unwrap();
        let finalized = Arc::new(Barrier::new(2));
        let waiting = Arc::clone(&finalized);
        let worker = thread::spawn(move || {
            run("pass");
            waiting.wait();
            waiting.wait();
            Python::attach(|_| Ok(())).unwrap_err().kind()
        });
        finalized.wait();
        finalize_as_a_host();
        finalized.wait();
        assert_eq!(worker.join().unwrap(), ErrorKind::Finalized);
        assert_eq!(
            Python::attach(|_| Ok(())).unwrap_err().kind(),
            ErrorKind::Finalized
        );
        assert_eq!(error.to_string(), "ZeroDivisionError: division by zero");
        drop((handle, error));
    });
}

#[test]
fn a_callback_may_attach_and_detach_during_finalisation() {
    let child = support::fresh().run(|| {
        Python::attach(|py| {
            py.function("farewell")
                .add_to(&py.import("__main__")?, |py, ()| {
                    let elsewhere =
                        py.detach(|| thread::spawn(|| Python::attach(|_| Ok(()))).join().unwrap());
                    println!(
                        "here {}, elsewhere {:?}",
                        Python::attach(|_| Ok(())).is_ok(),
                        elsewhere.unwrap_err().kind()
                    );
                    Ok(())
                })
        })
        .unwrap();
        run("class Last:\n  def __del__(self, farewell=farewell): farewell()\nlast = Last()");
        finalize_as_a_host();
    });
    let Some(child) = child else { return };
    assert!(
        child
            .success()
            .stdout
            .contains("here true, elsewhere Finalized")
    );
}
