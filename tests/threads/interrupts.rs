use std::sync::{Barrier, mpsc};
use std::thread;
use std::time::Duration;

use python_capi::{Interrupt, Python};

use crate::support;

const SOON: Duration = Duration::from_millis(5);

fn meets_its_deadline() -> bool {
    let interrupt = Interrupt::new();
    interrupt.trigger_after(SOON).unwrap();
    let outcome = Python::attach(|py| interrupt.watch(py, || py.run("while True: pass")));
    outcome
        .unwrap_err()
        .to_string()
        .starts_with("KeyboardInterrupt")
        && interrupt.is_triggered()
}

#[test]
fn runaway_calls_are_stopped_and_their_threads_work_on() {
    let (interrupt, started) = (Interrupt::new(), Barrier::new(3));
    let worker = || {
        let stopped = Python::attach(|py| {
            interrupt.watch(py, || {
                py.detach(|| started.wait());
                py.run("while True: pass")
            })
        });
        (
            stopped.unwrap_err().to_string(),
            crate::eval::<i32>("sum(n for n in range(100))"),
        )
    };
    thread::scope(|scope| {
        let workers = [scope.spawn(worker), scope.spawn(worker)];
        started.wait();
        interrupt.trigger().unwrap();
        for worker in workers {
            assert_eq!(
                worker.join().unwrap(),
                ("KeyboardInterrupt".to_owned(), 4950)
            );
        }
    });
}

#[test]
fn a_late_trigger_hits_no_other_call() {
    let interrupt = Interrupt::new();
    Python::attach(|py| {
        // No bytecode runs between the trigger and the end of the watch.
        interrupt.watch(py, || {
            interrupt.trigger()?;
            py.detach(|| thread::scope(|scope| scope.spawn(|| interrupt.trigger()).join().unwrap()))
        })?;
        py.run("for _ in range(1000): pass")?;
        let refused = interrupt.watch(py, || Ok(())).unwrap_err();
        assert!(interrupt.is_triggered() && refused.to_string().starts_with("KeyboardInterrupt"));
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_trigger_does_not_wait_for_the_gil() {
    let (interrupt, (sender, receiver)) = (Interrupt::new(), mpsc::channel());
    let outcome = Python::attach(|py| {
        interrupt.watch(py, || {
            let interrupt = interrupt.clone();
            // This thread keeps the GIL until the other is through.
            thread::spawn(move || sender.send(interrupt.trigger().is_ok()));
            assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(true));
            py.run("while True: pass")
        })
    });
    assert_eq!(outcome.unwrap_err().to_string(), "KeyboardInterrupt");
}

#[test]
fn each_deadline_stops_only_its_own_call_and_exit_waits_for_none() {
    support::in_fresh_process(|| {
        let distant = Interrupt::new();
        distant.trigger_after(Duration::from_secs(3600)).unwrap();
        distant.trigger_after(Duration::MAX).unwrap();
        let worker = || {
            let watched = || Ok((0..5).all(|_| meets_its_deadline()));
            Python::attach(|py| distant.watch(py, watched)).unwrap()
        };
        thread::scope(|scope| {
            let workers = [(); 3].map(|()| scope.spawn(worker));
            assert!(workers.into_iter().all(|it| it.join().unwrap()));
        });
        assert!(!distant.is_triggered());
        std::process::exit(0)
    });
}

#[test]
fn a_repeating_switch_stops_code_that_catches_the_exception() {
    const STUBBORN: &str = "
import time
def spin():
    while True: time.sleep(0)
try: trigger(); spin()
except KeyboardInterrupt:
    try: spin()
    except KeyboardInterrupt: spin()";
    let interrupt = Interrupt::repeating(SOON);
    let outcome = Python::attach(|py| {
        let switch = interrupt.clone();
        let trigger = py.function("trigger");
        let trigger = trigger.build(move |_, ()| switch.trigger_after(SOON))?;
        let globals = py.dict([("trigger", trigger)])?;
        interrupt.watch(py, || py.run_in(STUBBORN, &globals, None))
    });
    assert_eq!(outcome.unwrap_err().to_string(), "KeyboardInterrupt");
    assert_eq!(crate::eval::<i32>("sum(n for n in range(100))"), 4950);
}

#[cfg(unix)]
#[test]
fn the_child_of_a_fork_keeps_deadlines_of_its_own() {
    support::in_process_that_forks(|| {
        crate::run("import os, warnings; warnings.simplefilter('ignore')");
        let distant = Interrupt::new();
        distant.trigger_after(Duration::from_secs(3600)).unwrap();
        for _ in 0..5 {
            assert!(meets_its_deadline());
            match crate::eval("os.fork()") {
                0 => support::exit_from_fork((!meets_its_deadline()).into()),
                child => support::wait_for_fork(child).unwrap(),
            }
        }
    });
}
