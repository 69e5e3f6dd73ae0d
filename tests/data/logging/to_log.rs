//! From Python's `logging` to the `log` crate.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use log::{LevelFilter, Metadata, Record};
use python_capi::logging::{log_to_python, python_to_log};
use python_capi::{ErrorKind, Python};

use super::COLLECT;
use crate::support::attached::{attach, eval, run};
use crate::support::{self, in_fresh_process};

static LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Logger(fn(&Record<'_>));

impl log::Log for Logger {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        if !record.target().starts_with("python_capi") {
            self.0(record);
        }
    }

    fn flush(&self) {
        println!("flushed");
    }
}

fn install(log: fn(&Record<'_>)) {
    log::set_logger(Box::leak(Box::new(Logger(log)))).unwrap();
    log::set_max_level(LevelFilter::Debug);
    attach(python_to_log);
    run("import atexit, logging, os, threading, warnings\nwarnings.simplefilter('ignore')");
}

/// Formats under its lock, as many loggers do.
fn keep(record: &Record<'_>) {
    let mut lines = LINES.lock().unwrap();
    lines.push(format!(
        "{} {} {}",
        record.level(),
        record.target(),
        record.args()
    ));
}

fn take() -> Vec<String> {
    std::mem::take(&mut LINES.lock().unwrap())
}

#[test]
fn a_record_keeps_its_level_logger_place_and_traceback() {
    in_fresh_process(|| {
        install(|record| {
            keep(record);
            let place = format!("{}:{}", record.file().unwrap(), record.line().unwrap());
            LINES.lock().unwrap().push(place);
        });
        attach(python_to_log);
        run(
            r"exec(compile('\nlogging.getLogger(\'a.b\').debug(\'%d%% \\ud800\', 5)', 'plugin.py', 'exec'))",
        );
        assert_eq!(take(), [r"DEBUG a.b 5% \ud800", "plugin.py:2"]);

        run("try: 1 / 0\nexcept Exception: logging.exception('failed')");
        let text = take().remove(0);
        assert!(text.starts_with("ERROR root failed\nTraceback"), "{text}");
        assert!(
            text.ends_with("ZeroDivisionError: division by zero"),
            "{text}"
        );

        let levels = || {
            run("for level in 1, 9, 10, 20, 29, 30, 40, 50: logging.log(level, '')");
            Vec::from_iter(
                take()
                    .iter()
                    .step_by(2)
                    .map(|line| line.replace(" root ", "")),
            )
            .join(" ")
        };
        run("logging.root.setLevel(1)");
        assert_eq!(levels(), "DEBUG INFO INFO WARN ERROR ERROR");
        log::set_max_level(LevelFilter::Trace);
        assert_eq!(levels(), "TRACE TRACE DEBUG INFO INFO WARN ERROR ERROR");

        let refusal = Python::attach(|py| log_to_python(py, LevelFilter::Info)).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::Unsupported);
        assert_eq!(levels(), "TRACE TRACE DEBUG INFO INFO WARN ERROR ERROR");
    });
}

#[test]
fn the_logger_may_wait_for_a_thread_that_needs_python() {
    static HAS_ARRIVED: AtomicBool = AtomicBool::new(false);
    in_fresh_process(|| {
        install(|record| {
            HAS_ARRIVED.store(true, SeqCst);
            keep(record);
        });
        let held = LINES.lock().unwrap();
        let logging = thread::spawn(|| run("logging.info('waited')"));
        while !HAS_ARRIVED.load(SeqCst) {
            thread::yield_now();
        }
        // This needs the GIL, or without one every other thread to stop.
        run("import gc; gc.collect()");
        drop(held);
        logging.join().unwrap();
        assert_eq!(take(), ["INFO root waited"]);
    });
}

#[test]
fn threads_lose_nothing_and_a_logger_that_logs_to_python_does_not_loop() {
    in_fresh_process(|| {
        install(|record| {
            keep(record);
            run("logging.error('again')");
        });
        run("
def work(name):
    for count in range(50): logging.getLogger(name).info('%d', count)
threads = [threading.Thread(target=work, args=(name,)) for name in 'abcd']
for each in threads: each.start()
for each in threads: each.join()
");
        let mut lines = take();
        lines.sort_by_key(|line| line.as_bytes()[5]);
        let expected = "abcd"
            .chars()
            .flat_map(|name| (0..50).map(move |n| format!("INFO {name} {n}")));
        assert_eq!(lines, Vec::from_iter(expected));
    });
}

#[test]
#[cfg(unix)]
fn the_child_of_a_fork_finds_the_logger_unlocked() {
    support::in_process_that_forks(|| {
        install(|_| {
            let _held = LINES.lock().unwrap();
            thread::sleep(std::time::Duration::from_micros(500));
        });
        // On 3.13t a fork beside a collection hangs.
        run("import gc; gc.disable()");
        let (is_done, has_begun) = (AtomicBool::new(false), std::sync::Barrier::new(2));
        let outcome = thread::scope(|scope| {
            scope.spawn(|| {
                run("logging.info('first')");
                has_begun.wait();
                while !is_done.load(SeqCst) {
                    run("logging.info('busy')");
                }
            });
            has_begun.wait();
            let outcome = (0..10).try_for_each(|_| match eval("os.fork()") {
                0 => {
                    run("logging.info('child'); os._exit(0)");
                    unreachable!()
                }
                child => support::wait_for_fork(child),
            });
            is_done.store(true, SeqCst);
            outcome
        });
        outcome.unwrap();
    });
}

#[test]
fn records_at_exit_arrive_and_the_logger_is_flushed() {
    let Some(child) = support::fresh().run(|| {
        install(|record| println!("{}", record.args()));
        run("atexit.register(logging.info, 'last words')");
    }) else {
        return;
    };
    let child = child.success();
    assert!(child.stdout.ends_with("last words\nflushed\n"), "{child}");
    assert_eq!(child.stderr, "");
}

#[test]
fn with_both_directions_on_each_record_arrives_once() {
    let Some(child) = support::fresh().run(|| {
        attach(python_to_log);
        attach(|py| log_to_python(py, LevelFilter::Info));
        attach(python_to_log);
        // No handler is left to hide a record from Python's last resort.
        log::warn!("unhandled");
        log::logger().flush();
        run(COLLECT);
        log::warn!("from Rust");
        log::logger().flush();
        run("logging.warning('from Python')");
        log::logger().flush();
        assert_eq!(
            eval::<Vec<String>>("messages()"),
            ["from Rust", "from Python"]
        );
    }) else {
        return;
    };
    assert_eq!(child.success().stderr, "unhandled\n");
}
