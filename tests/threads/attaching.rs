use std::thread;

use python_capi::{CApi, ErrorKind, Handle, Python, ffi};

use crate::{eval, run, support};

#[test]
fn attach_and_detach_nest() {
    let nested = || {
        Python::attach(|py| {
            Ok(eval::<i32>("1")
                + py.detach(|| eval::<i32>("2"))
                + py.eval("4")?.extract::<i32>()?)
        })
    };
    assert_eq!(nested().unwrap(), 7);
    assert_eq!(thread::spawn(nested).join().unwrap().unwrap(), 7);
}

#[test]
fn a_panic_leaves_the_thread_as_it_was() {
    Python::attach(|py| {
        assert!(
            std::panic::catch_unwind(|| Python::attach(|py| -> python_capi::Result<()> {
                py.detach(|| panic!("detached"))
            }))
            .is_err()
        );
        py.run("pass")
    })
    .unwrap();
    assert!(
        thread::spawn(|| Python::attach(|_| -> python_capi::Result<()> { panic!("attached") }))
            .join()
            .is_err()
    );
    assert_eq!(eval::<i32>("3"), 3);
}

#[test]
fn a_callback_that_ctypes_entered_can_attach_and_drop_handles() {
    extern "C" fn callback(handle: usize) -> i32 {
        // SAFETY: each call below passes a box of its own.
        drop(unsafe { Box::from_raw(handle as *mut Handle) });
        eval("sum(range(10))")
    }
    Python::attach(|py| {
        let scope = py.dict([("address", callback as *const () as usize)])?;
        let new_handle = py
            .function("handle")
            .build(|py, ()| Ok(Box::into_raw(Box::new(py.eval("[]")?.unbind())) as usize))?;
        scope.set_item("handle", new_handle)?;
        let script = "
import ctypes, threading
results = []
def call():
    for kind in ctypes.CFUNCTYPE, ctypes.PYFUNCTYPE:
        results.append(kind(ctypes.c_int, ctypes.c_size_t)(address)(handle()))
call()
thread = threading.Thread(target=call)
thread.start()
thread.join()
";
        py.run_in(script, &scope, None)?;
        assert_eq!(scope.get_item("results")?.extract::<Vec<i32>>()?, [45; 4]);
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_handle_dropped_while_detached_is_released_at_the_next_attach() {
    support::in_fresh_process(|| {
        run("freed = []\nclass Noted:\n  def __del__(self): freed.append(1)");
        let handle = Python::attach(|py| Ok(py.eval("Noted()")?.unbind())).unwrap();
        // Dropping must not attach: this thread holds the GIL while it waits.
        Python::attach(|py| {
            thread::spawn(move || drop(handle)).join().unwrap();
            assert_eq!(py.eval("freed")?.len()?, 0);
            Ok(())
        })
        .unwrap();
        assert_eq!(eval::<usize>("len(freed)"), 1);
    });
}

#[test]
fn a_thread_of_a_sub_interpreter_gets_an_error() {
    extern "C" fn callback() -> bool {
        Python::attach(|_| Ok(())).is_err_and(|error| error.kind() == ErrorKind::Unsupported)
    }
    support::in_fresh_process(|| {
        use python_capi::CApi;
        run("pass");
        let symbols = CApi::symbols();
        if !symbols.PyThreadState_GetInterpreter().is_available() {
            return support::skip("Python before 3.9 does not tell a thread's interpreter");
        }
        // SAFETY: each state is attached only on its own thread, and never used after the test.
        let interpreter = Python::attach(|_| unsafe {
            let main = symbols.PyThreadState_Get().get()?();
            let interpreter =
                symbols.PyThreadState_GetInterpreter().get()?(symbols.Py_NewInterpreter().get()?());
            symbols.PyThreadState_Swap().get()?(main);
            Ok(interpreter as usize)
        });
        let interpreter = interpreter.unwrap();
        let refused = thread::spawn(move || {
            // SAFETY: the interpreter is alive, and the state belongs to this thread.
            unsafe { symbols.PyThreadState_New().get().unwrap()(interpreter as *mut _) };
            callback()
        });
        assert!(refused.join().unwrap());
    });
}

/// Python calls C code with an exception pending in destructors and in watchers of dictionaries.
#[test]
fn attaching_keeps_a_pending_exception() {
    fn attach_and_fail() {
        let caught = Python::attach(|py| {
            assert!(py.eval("1 + 1")?.eq(2)?);
            Ok(py.eval("1 / 0").unwrap_err().to_string())
        });
        assert_eq!(caught.unwrap(), "ZeroDivisionError: division by zero");
    }
    let symbols = CApi::symbols();
    Python::attach(|py| {
        for is_detached in [false, true] {
            let class = CApi::PyExc_KeyError(py)?;
            // SAFETY: the thread is attached for each call, and the exception is cleared again.
            let pending = unsafe {
                symbols.PyErr_SetNone().get()?(class.as_ptr());
                let state = is_detached.then(|| symbols.PyEval_SaveThread().get().unwrap()());
                attach_and_fail();
                state.inspect(|&state| symbols.PyEval_RestoreThread().get().unwrap()(state));
                let pending = symbols.PyErr_Occurred().get()?();
                symbols.PyErr_Clear().get()?();
                pending
            };
            assert_eq!(pending, class.as_ptr());
        }
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_dict_watcher_may_attach_while_an_exception_propagates() {
    unsafe extern "C" fn watcher(
        _: std::ffi::c_int,
        _: *mut ffi::PyObject,
        _: *mut ffi::PyObject,
        _: *mut ffi::PyObject,
    ) -> std::ffi::c_int {
        run("events.append(1)");
        0
    }
    if support::python().minor < 12 {
        return support::skip("watchers came with 3.12");
    }
    support::in_fresh_process(|| {
        Python::attach(|py| {
            // SAFETY: the callback ignores its arguments.
            let id = unsafe { CApi::PyDict_AddWatcher(py, Some(watcher)) }?;
            let main = py.import("__main__")?;
            py.function("watched").add_to(&main, move |py, ()| {
                let dict = CApi::PyDict_New(py)?;
                // SAFETY: the watcher is the one added above.
                unsafe { CApi::PyDict_Watch(py, id, &dict) }.map(|()| dict)
            })?;
            // The dictionary is freed as the frame's stack is unwound.
            let error = py.run("events = []\n[watched(), 1 / 0]").unwrap_err();
            assert_eq!(error.to_string(), "ZeroDivisionError: division by zero");
            assert!(py.eval("events")?.is_truthy()?);
            Ok(())
        })
        .unwrap();
    });
}
