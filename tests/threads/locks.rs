use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};
use std::thread;

use python_capi::{Error, ErrorKind, Handle, OnceCell, Python, Result};

use crate::support;

/// Gives up the GIL, and without one stops the world: either needs the waiters to be detached.
const NEEDS_THE_OTHERS: &str = "import gc, time; time.sleep(0.01); gc.collect()";

fn on_four_threads(work: impl Fn(Python<'_>) -> Result<()> + Sync) {
    let ready = Barrier::new(4);
    let worker = || {
        Python::attach(|py| {
            py.detach(|| ready.wait());
            work(py)
        })
        .unwrap()
    };
    thread::scope(|scope| drop([(); 4].map(|()| scope.spawn(worker))));
}

#[test]
fn a_cell_is_filled_once_while_the_others_wait() {
    support::in_fresh_process(|| {
        let (cell, runs) = (OnceCell::<Handle>::new(), AtomicUsize::new(0));
        on_four_threads(|py| {
            let module = cell.get_or_try_init(py, || {
                runs.fetch_add(1, SeqCst);
                py.run(NEEDS_THE_OTHERS)?;
                Ok(py.import("decimal")?.unbind())
            })?;
            module.bind(py).getattr("Decimal").map(drop)
        });
        assert_eq!(runs.into_inner(), 1);
    });
}

#[test]
fn a_cell_stays_empty_after_an_error_a_panic_or_its_own_use() {
    let cell = OnceCell::new();
    let fill = |make: &dyn Fn(Python<'_>) -> Result<i32>| {
        Python::attach(|py| cell.get_or_try_init(py, || make(py)).copied()).map_err(|it| it.kind())
    };
    assert_eq!(fill(&|_| Err(Error::other("no"))), Err(ErrorKind::Other));
    let panics = std::panic::AssertUnwindSafe(|| fill(&|_| panic!("no")));
    assert!(std::panic::catch_unwind(panics).is_err());
    let uses_itself = fill(&|py| cell.get_or_try_init(py, || Ok(1)).copied());
    assert_eq!(
        (uses_itself, cell.get()),
        (Err(ErrorKind::Unsupported), None)
    );
    assert_eq!([fill(&|_| Ok(2)), fill(&|_| Ok(3))], [Ok(2); 2]);
}

#[test]
#[cfg(unix)]
fn the_child_of_a_fork_fills_a_cell_that_its_parent_was_filling() {
    static CELL: OnceCell<&str> = OnceCell::new();
    support::in_process_that_forks(|| {
        crate::run("import os, warnings\nwarnings.simplefilter('ignore')");
        let (begun, has_begun) = std::sync::mpsc::channel();
        thread::spawn(move || {
            Python::attach(|py| {
                CELL.get_or_try_init(py, || {
                    begun.send(()).unwrap();
                    loop {
                        py.detach(thread::park);
                    }
                })
            })
        });
        has_begun.recv().unwrap();
        match crate::eval("os.fork()") {
            0 => {
                let value = Python::attach(|py| CELL.get_or_try_init(py, || Ok("child")));
                support::exit_from_fork(i32::from(value.ok() != Some(&"child")))
            }
            child => support::wait_for_fork(child).unwrap(),
        }
    });
}

#[test]
fn a_mutex_may_be_held_across_a_call() {
    support::in_fresh_process(|| {
        let total = Mutex::new(0);
        on_four_threads(|py| {
            let mut total = py.lock(&total).unwrap();
            let before = *total;
            py.run(NEEDS_THE_OTHERS)?;
            *total = before + 1;
            Ok(())
        });
        assert_eq!(total.into_inner().unwrap(), 4);
    });
}

#[test]
fn a_cell_imports_its_name_once_and_after_a_failure_tries_again() {
    support::in_fresh_process(|| {
        let cell = OnceCell::new();
        Python::attach(|py| {
            let missing = cell.import(py, "late", "value").unwrap_err().to_string();
            assert!(missing.starts_with("ModuleNotFoundError"), "{missing}");
            py.load_source("late", "value = [1]").map(drop)
        })
        .unwrap();
        on_four_threads(|py| {
            cell.import(py, "late", "value")?
                .call_method("append", (2,))?;
            Ok(())
        });
        Python::attach(|py| {
            py.run("import late; late.value = None")?;
            assert!(cell.import(py, "late", "value")?.eq([1, 2, 2, 2, 2])?);
            Ok(())
        })
        .unwrap();
    });
}

#[test]
#[cfg(unix)]
fn the_child_of_a_fork_fills_a_cell_that_another_thread_was_filling() {
    support::in_process_that_forks(|| {
        let (cell, stages) = (OnceCell::new(), Barrier::new(2));
        let fill = |make: &(dyn Fn() -> i32 + Sync)| {
            Python::attach(|py| cell.get_or_try_init(py, || Ok(py.detach(make))).copied()).unwrap()
        };
        thread::scope(|scope| {
            scope.spawn(|| fill(&|| [stages.wait(), stages.wait()].len() as i32));
            stages.wait();
            crate::run("import os, warnings; warnings.simplefilter('ignore')");
            match crate::eval("os.fork()") {
                0 => support::exit_from_fork(fill(&|| 0)),
                child => support::wait_for_fork(child).unwrap(),
            }
            stages.wait();
        });
        assert_eq!(cell.get(), Some(&2));
    });
}
