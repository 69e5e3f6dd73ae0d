//! Callbacks while Python ends, and afterwards.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::mpsc;
use std::thread;

use python_capi::ffi::PyObject;
use python_capi::{CApi, Python, callback};

use crate::detached::work;
use crate::hooks::{add_audit_hook, has_version};
use crate::support;

unsafe extern "C" fn print(event: *const c_char, _: *mut PyObject, _: *mut c_void) -> c_int {
    // SAFETY: Python passes the event's name, and takes the exception after -1.
    unsafe {
        callback(-1, |py| {
            if let Some(word) = CStr::from_ptr(event)
                .to_str()
                .unwrap()
                .strip_prefix("test.")
            {
                println!(
                    "heard {}",
                    CApi::PyUnicode_FromStringAndSize(py, word.as_bytes())?
                );
            }
            Ok(0)
        })
    }
}

const AT_THE_END: &str = "
import atexit, sys
atexit.register(sys.audit, 'test.atexit')
class Last:
    def __del__(self, audit=sys.audit): audit('test.destructor')
last = Last()
";

fn finalize() {
    // SAFETY: this thread started Python, and no other is using an object or a pointer of it.
    unsafe { Python::finalize() }.unwrap();
}

fn hook_hears_the_last_events(end: fn()) {
    let child = || {
        support::attached::attach(|py| {
            add_audit_hook(Some(print)).and_then(|()| py.run(AT_THE_END))
        });
        end();
    };
    if has_version(8)
        && let Some(output) = support::fresh().run(child)
    {
        let output = output.success();
        assert!(
            output.stdout.contains("heard atexit\nheard destructor\n"),
            "{output}"
        );
        assert_eq!(output.stderr, "");
    }
}

#[test]
fn a_hook_runs_during_exit() {
    hook_hears_the_last_events(|| std::process::exit(0));
}

#[test]
fn a_hook_runs_during_finalisation() {
    hook_hears_the_last_events(finalize);
}

#[test]
fn after_finalisation_the_body_does_not_run() {
    support::in_fresh_process(|| {
        // SAFETY: nothing is beneath these calls, so they leave no exception.
        let call = || unsafe { work(0) };
        support::attached::run("pass");
        let ((called, has_called), (finalised, is_finalised)) = (mpsc::channel(), mpsc::channel());
        let known = thread::spawn(move || {
            called.send(call()).unwrap();
            is_finalised.recv().map(|()| call())
        });
        assert_eq!(has_called.recv(), Ok(7));
        finalize();
        finalised.send(()).unwrap();
        assert_eq!(known.join().unwrap(), Ok(-1));
        assert_eq!((call(), thread::spawn(call).join().unwrap()), (-1, -1));
    });
}

#[test]
fn the_process_exits_beside_threads_that_keep_calling() {
    let child = || {
        support::attached::run("import atexit; atexit.register(print, 'the end')");
        let (called, has_called) = mpsc::channel();
        for _ in 0..3 {
            let called = called.clone();
            // SAFETY: nothing is beneath these calls, so they leave no exception.
            let call = || unsafe { work(0) };
            thread::spawn(move || {
                called.send(call()).unwrap();
                while call() == 7 {}
            });
        }
        assert!(has_called.iter().take(3).all(|result| result == 7));
        std::process::exit(0);
    };
    if let Some(output) = support::fresh().run(child) {
        assert_eq!(output.success().stdout, "the end\n");
    }
}
