//! Runs the scenario that its argument names. Each needs a process in which Python has not started.

use std::ffi::{CStr, c_int, c_void};
use std::sync::Barrier;
use std::{env, fs, ptr, thread};

use pyo3::exceptions::PyFileNotFoundError;
use pyo3::prelude::*;
use pyo3::types::PyList;
use pyo3::{append_to_inittab, ffi};
use python_capi_pyo3::{ErrorKind, Finder, PythonBuilder, run, run_with};

#[pymodule]
mod early {
    #[pymodule_export]
    const NAME: &str = "early";
}

#[pymodule]
mod late {
    #[pymodule_export]
    const NAME: &str = "late";
}

fn main() {
    match env::args().nth(1).unwrap().as_str() {
        "version" => println!("{}", text(c"'%d.%d' % __import__('sys').version_info[:2]")),
        "not-asked" => not_asked(),
        "second-choice" => second_choice(),
        "failed-start" => failed_start(),
        "options" => options(),
        "legacy-flag" => legacy_flag(),
        "python-capi-first" => python_capi_first(),
        "before-the-start" => before_the_start(),
        "first-calls" => first_calls(),
        "racing" => racing(),
        "finalized" => finalized(),
        "exit" => exit(),
        "saving" => saving(),
        "missing-function" => missing_function(),
        other => panic!("no scenario is named {other}"),
    }
}

fn text(expression: &CStr) -> String {
    Python::attach(|py| py.eval(expression, None, None).unwrap().to_string())
}

fn has_libpython() -> bool {
    let mappings = fs::read_to_string("/proc/self/maps").unwrap();
    mappings.contains("libpython")
}

fn not_asked() {
    append_to_inittab!(early);
    assert!(Python::try_attach(|_| ()).is_none());
    assert!(!has_libpython());
    run(|| assert!(has_libpython())).unwrap();
}

/// Searches that fail leave nothing behind, and the module waits for the one that succeeds.
fn second_choice() {
    append_to_inittab!(early);
    let builder = PythonBuilder::default;
    let unusable = env::args().skip(2).map(|python| builder().python(python));
    for builder in unusable.chain([builder().finder(Finder::new().free_threaded(true))]) {
        let error = run_with(builder, || panic!("it ran")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound, "{error}");
    }
    assert_eq!(run(|| text(c"__import__('early').NAME")).unwrap(), "early");
}

fn failed_start() {
    let error = run(|| panic!("it ran")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Start, "{error}");
    assert!(Python::try_attach(|_| ()).is_none());
}

fn options() {
    let builder = PythonBuilder::default().argv(["a", "b"]).sys_path("/here");
    let seen = || text(c"(sys := __import__('sys')).argv, sys.path[0]");
    assert_eq!(run_with(builder, seen).unwrap(), "(['a', 'b'], '/here')");
    let error = run_with(PythonBuilder::default().isolated(true), || ()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::AlreadyLoaded);
}

/// PyO3 declares such a flag only without abi3.
fn legacy_flag() {
    unsafe extern "C" {
        static mut Py_IsolatedFlag: c_int;
    }
    // SAFETY: this is the only thread, and Python has not started.
    unsafe { Py_IsolatedFlag = 1 };
    let isolated = || text(c"__import__('sys').flags.isolated");
    let error = run(isolated).unwrap_err().to_string();
    assert!(error.contains("sets Py_IsolatedFlag"), "{error}");
    // SAFETY: as above.
    unsafe { Py_IsolatedFlag = 0 };
    let builder = PythonBuilder::default().isolated(true);
    assert_eq!(run_with(builder, isolated).unwrap(), "1");
}

fn python_capi_first() {
    append_to_inittab!(early);
    python_capi::Python::attach(|ours| {
        let list = ours.eval("[None]")?;
        Python::attach(|py| {
            // SAFETY: `list` is alive.
            let list = unsafe { Bound::from_borrowed_ptr(py, list.as_ptr().cast()) };
            let list = list.cast_exact::<PyList>().unwrap();
            assert!(list.get_item(0).unwrap().is_none());
            list.append(true).unwrap();
        });
        assert_eq!(list.extract::<Vec<Option<bool>>>()?, [None, Some(true)]);
        Ok(())
    })
    .unwrap();
    assert_eq!(text(c"__import__('early').NAME"), "early");
    let inner = || python_capi::Python::attach(|py| py.eval("6 * 7")?.extract::<i64>());
    assert_eq!(Python::attach(|_| inner()).unwrap(), 42);
}

/// A function that works before the start opens Python, and does not start it.
fn before_the_start() {
    unsafe extern "C" {
        static mut PyOS_InputHook: Option<extern "C" fn() -> c_int>;
    }
    extern "C" fn hook() -> c_int {
        7
    }
    append_to_inittab!(early);
    // SAFETY: there is no other thread, and the version is a static string.
    let version = unsafe {
        PyOS_InputHook = Some(hook);
        CStr::from_ptr(ffi::Py_GetVersion())
            .to_str()
            .unwrap()
            .to_owned()
    };
    append_to_inittab!(late);
    assert_eq!(text(c"__import__('sys').version"), version);
    // SAFETY: there is no other thread.
    assert_eq!(unsafe { PyOS_InputHook }.map(|hook| hook()), Some(7));
    assert_eq!(
        text(c"__import__('early').NAME + __import__('late').NAME"),
        "earlylate"
    );
}

/// Binding a function must disturb neither its arguments, in any register or on the stack, nor `errno`.
fn first_calls() {
    Python::attach(|py| {
        // SAFETY: the format describes the arguments, and the result is a new reference.
        let built = unsafe {
            let format = c"iiiiiiiiiddddddddd".as_ptr();
            let built = ffi::Py_BuildValue(
                format, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5,
            );
            Bound::from_owned_ptr(py, built)
        };
        let expected = "(1, 2, 3, 4, 5, 6, 7, 8, 9, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5)";
        assert_eq!(built.to_string(), expected);

        fs::metadata("").unwrap_err();
        // SAFETY: the thread is attached.
        unsafe { ffi::PyErr_SetFromErrno(ffi::PyExc_OSError) };
        assert!(PyErr::fetch(py).is_instance_of::<PyFileNotFoundError>(py));
    });
}

/// Every way of starting at once. The script's `sitecustomize` is slow, and sets `sys.customized` last.
fn racing() {
    let ways: [fn(); 4] = [
        || (),
        || run(|| ()).unwrap(),
        || python_capi::Python::attach(|_| Ok(())).unwrap(),
        || {
            while Python::try_attach(|_| ()).is_none() {
                thread::yield_now();
            }
        },
    ];
    let barrier = &Barrier::new(2 * ways.len());
    thread::scope(|scope| {
        for way in ways.into_iter().chain(ways) {
            scope.spawn(move || {
                barrier.wait();
                way();
                assert_eq!(text(c"__import__('sys').customized"), "True");
            });
        }
    });
}

fn finalized() {
    // SAFETY: this is the only start, and no object outlives it.
    unsafe { pyo3::with_embedded_python_interpreter(|_| text(c"print('finalized')")) };
    assert_eq!(run(|| ()).unwrap_err().kind(), ErrorKind::Finalized);
}

fn exit() {
    text(c"__import__('atexit').register(print, 'at exit'), print('buffered', end=', ')");
}

/// Leaves work for exit, through PyO3 alone. `OUT` names a file to leave open.
fn saving() {
    const ON_THE_MAIN_THREAD: &CStr = c"
import os, threading

class Noisy:
    def __del__(self):
        print('deleted')

def write_late():
    # This returns only once exit has begun to wait.
    threading.main_thread().join()
    out.write(', late')

noisy = Noisy()
out = open(os.environ['OUT'], 'w')
out.write('early')
";
    const ON_A_WORKER: &CStr = c"
thread = threading.Thread(target=write_late)
print('daemon:', thread.daemon)
thread.start()
";
    let execute = |code| Python::attach(|py| py.run(code, None, None).unwrap());
    execute(ON_THE_MAIN_THREAD);
    thread::spawn(move || execute(ON_A_WORKER)).join().unwrap();
}

fn missing_function() {
    unsafe extern "C" {
        /// Removed in 3.10.
        fn PyNode_Free(node: *mut c_void);
    }
    // SAFETY: it accepts null.
    Python::attach(|_| unsafe { PyNode_Free(ptr::null_mut()) });
}
