//! From the `log` crate to Python's `logging`.

use std::sync::Mutex;
use std::thread;

use log::LevelFilter;
use python_capi::logging::log_to_python;

use super::COLLECT;
use crate::rust_json::run_with_extension;
use crate::support::attached::{attach, eval, run};
use crate::support::{self, in_fresh_process};

/// Also gives `__main__` the functions `rust_log` and `rust_log_detached`, which log under a lock.
fn install() {
    static LOCK: Mutex<()> = Mutex::new(());
    fn log_locked(text: &str) {
        let _held = LOCK.lock().unwrap();
        log::info!("{text}");
    }
    run(COLLECT);
    run("logging.root.setLevel(1)");
    attach(|py| {
        let main = py.import("__main__")?;
        py.function("rust_log")
            .add_to(&main, |_, (text,): (&str,)| {
                log_locked(text);
                Ok(())
            })?;
        py.function("rust_log_detached")
            .add_to(&main, |py, (text,): (&str,)| {
                py.detach(|| log_locked(text));
                Ok(())
            })?;
        log_to_python(py, LevelFilter::Trace)
    });
}

/// Waits until Python has got `count` records, with no help from this thread.
fn wait_for(count: usize) {
    run(&format!("while len(records) < {count}: time.sleep(0.001)"));
}

#[test]
fn a_record_keeps_its_level_target_place_time_and_thread() {
    in_fresh_process(|| {
        install();
        run("logging.getLogger('quiet').setLevel(logging.ERROR)\nstart = time.time()");
        let (line, thread) = attach(|py| {
            // This thread keeps the GIL while it waits for one that logs.
            let logged = thread::spawn(|| {
                log::warn!(target: "quiet::inner", "filtered");
                let mut line = 0;
                for level in log::Level::iter() {
                    line = line!() + 1;
                    log::log!(target: "a::b", level, "100%s");
                }
                let ident = python_capi::CApi::PyThread_get_thread_ident();
                (line, ident.unwrap())
            });
            let logged = logged.join().unwrap();
            py.run("end = time.time()").map(|()| logged)
        });
        wait_for(5);
        assert_eq!(
            eval::<Vec<u8>>("[it.levelno for it in records]"),
            [40, 30, 20, 10, 5]
        );
        assert_eq!(eval::<Vec<String>>("messages()"), ["100%s"; 5]);
        run("last = records[-1]\nassert start - 0.1 < last.created < end + 0.1");
        let fields = eval::<(String, String, u32, std::ffi::c_ulong)>(
            "last.name, last.pathname, last.lineno, last.thread",
        );
        assert_eq!(fields, ("a.b".to_owned(), file!().to_owned(), line, thread));

        attach(|py| log_to_python(py, LevelFilter::Warn));
        assert_eq!(log::max_level(), LevelFilter::Warn);
    });
}

#[test]
fn the_main_thread_has_its_records_by_its_next_statement() {
    if support::python().minor == 8 {
        return support::skip("3.8 leaves every record to a thread");
    }
    in_fresh_process(|| {
        install();
        if support::python().free_threaded {
            // With no GIL, the delivering thread may be passing on a detached request just then.
            run("rust_log_detached = rust_log");
        }
        run("
for count in range(20):
    rust_log('a')
    logging.info('b')
    rust_log_detached('c')
    logging.info('d')
assert ''.join(messages()) == 'abcd' * 20, messages()
");
    });
}

#[test]
fn threads_that_log_under_a_lock_lose_nothing_and_keep_their_order() {
    in_fresh_process(|| {
        install();
        // The filter lets other threads in. Under the lock, they would wait for it with the GIL.
        run("
logging.root.handlers[0].addFilter(lambda record: time.sleep(0) is None)
def work(name):
    for count in range(100): (rust_log, rust_log_detached)[count % 2](f'{name} {count}')
threads = [threading.Thread(target=work, args=(name,)) for name in 'abc']
for each in threads: each.start()
work('d')
for each in threads: each.join()
");
        wait_for(400);
        run(
            "assert sorted(messages(), key=lambda it: it[0]) == [f'{n} {c}' for n in 'abcd' for c in range(100)]",
        );
    });
}

#[test]
fn a_handler_that_logs_or_fails_stops_nothing() {
    let Some(child) = support::fresh().run(|| {
        install();
        run("
def react(record):
    if record.msg == 'fail': raise LookupError('bad filter')
    rust_log(record.msg + '!')
    return True
logging.root.handlers[0].addFilter(react)
");
        log::info!("fail");
        log::info!("a");
        wait_for(2);
        log::logger().flush();
        assert_eq!(eval::<Vec<String>>("messages()"), ["a", "a!"]);
    }) else {
        return;
    };
    assert!(
        child
            .success()
            .stderr
            .ends_with("LookupError: bad filter\n")
    );
}

#[test]
fn a_full_queue_says_how_many_records_it_dropped() {
    in_fresh_process(|| {
        install();
        run("
has_arrived, may_go_on = threading.Event(), threading.Event()
def shorten(record):
    has_arrived.set()
    may_go_on.wait()
    record.msg = record.msg[:99]
    return True
logging.root.handlers[0].addFilter(shorten)
");
        thread::spawn(|| log::info!("first")).join().unwrap();
        run("has_arrived.wait()");
        let large = "x".repeat(64 << 20);
        thread::spawn(move || (0..6).for_each(|_| log::info!("{large}")))
            .join()
            .unwrap();
        run("may_go_on.set()");
        wait_for(6);
        run("assert messages()[5].endswith('so 2 records were dropped'), messages()");
    });
}

#[test]
#[cfg(unix)]
fn the_child_of_a_fork_delivers_its_own_records_alone() {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    support::in_process_that_forks(|| {
        install();
        // The lock stands for a stream's, which no hook renews in a child.
        run("
import gc; gc.disable()  # On 3.13t a fork beside a collection hangs.
stream = threading.Lock()
def write(record):
    with stream: time.sleep(0.0005)
    return True
logging.root.handlers[0].addFilter(write)
");
        let is_done = AtomicBool::new(false);
        let (outcome, count) = thread::scope(|scope| {
            let parent = scope.spawn(|| {
                let burst = || (0..5).for_each(|_| log::info!("parent"));
                let bursts = std::iter::repeat_with(|| (burst(), log::logger().flush()));
                bursts.take_while(|_| !is_done.load(SeqCst)).count() * 5 + 5
            });
            let outcome = (0..10).try_for_each(|_| {
                wait_for(eval::<usize>("len(records)") + 1);
                match eval("os.fork()") {
                    0 => {
                        run("records.clear()");
                        log::info!("child");
                        wait_for(1);
                        run("os._exit(messages() != ['child'])");
                        unreachable!()
                    }
                    child => support::wait_for_fork(child),
                }
            });
            is_done.store(true, SeqCst);
            (outcome, parent.join().unwrap())
        });
        outcome.unwrap();
        wait_for(count);
        assert_eq!(eval::<usize>("len(records)"), count);
    });
}

#[test]
fn a_host_delivers_every_record_before_it_exits() {
    let Some(child) = support::fresh().run(|| {
        run("import atexit\natexit.register(lambda: rust_warn('after logging'))");
        run("import logging\natexit.register(lambda: rust_log('late'))");
        install();
        run("logging.root.addHandler(logging.StreamHandler(sys.stdout))");
        attach(|py| {
            let main = py.import("__main__")?;
            py.function("rust_warn")
                .add_to(&main, |_, (text,): (&str,)| {
                    log::warn!("{text}");
                    Ok(())
                })
        });
        (0..300).for_each(|count| log::info!("record {count}"));
    }) else {
        return;
    };
    let child = child.success();
    // The harness prints its last lines among these.
    let count = child.stdout.matches("record ").count();
    assert!(count == 300 && child.stdout.ends_with("late\n"), "{child}");
    assert_eq!(child.stderr, "after logging\n");
}

#[test]
fn an_extension_delivers_every_record_before_python_finalises() {
    let output = run_with_extension(
        "
import atexit, logging, sys, threading, time
logging.basicConfig(level=logging.DEBUG, stream=sys.stdout, format='%(name)s: %(message)s')
# Slower than exit, unless exit waits.
logging.root.handlers[0].addFilter(lambda it: '3' not in it.msg or time.sleep(0.1) is None)
atexit.register(lambda: rust_json.loads('333'))
import rust_json

def keep_reading():
    while True:
        rust_json.loads('1')
        time.sleep(0.005)
threading.Thread(target=keep_reading, daemon=True).start()
threading.Thread(target=lambda: [rust_json.loads('22') for _ in range(200)]).start()
",
    );
    let count = |length| {
        output
            .matches(&format!("rust_json: reading {length} characters\n"))
            .count()
    };
    assert_eq!((count(2), count(3)), (200, 1));
}

#[test]
#[cfg(unix)]
fn a_worker_of_multiprocessing_delivers_every_record_before_it_ends() {
    if support::python().minor < 9 {
        return support::skip("before 3.9 nothing is called as such a worker ends");
    } else if support::EMULATOR.is_some() {
        return support::skip("qemu 7.2 aborts in the child of a program with threads");
    }
    let output = run_with_extension(
        "
import logging, multiprocessing, sys, threading, rust_json
logging.basicConfig(level=logging.DEBUG, stream=sys.stdout, format='%(message)s')

def work():
    thread = threading.Thread(target=rust_json.loads, args=('1',))
    thread.start()
    thread.join()
worker = multiprocessing.get_context('fork').Process(target=work)
worker.start()
worker.join()
",
    );
    assert_eq!(output, "reading 1 characters\n");
}
