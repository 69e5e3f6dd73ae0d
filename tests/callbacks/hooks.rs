//! Audit hooks, dict watchers and profile functions.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use python_capi::ffi::{self, PyFrameObject, PyObject};
use python_capi::{CApi, Object, Python, Result, callback};

use crate::{act, isolated, support};

static HEARD: AtomicUsize = AtomicUsize::new(0);

/// Acts on the word after `test.`.
pub unsafe extern "C" fn audit(event: *const c_char, _: *mut PyObject, _: *mut c_void) -> c_int {
    // SAFETY: Python passes the event's name, and takes the exception after -1.
    unsafe {
        callback(-1, |py| {
            if let Some(word) = CStr::from_ptr(event)
                .to_str()
                .unwrap()
                .strip_prefix("test.")
            {
                HEARD.fetch_add(1, Relaxed);
                act(py, word)?;
            }
            Ok(0)
        })
    }
}

pub fn add_audit_hook(hook: ffi::Py_AuditHookFunction) -> Result<()> {
    // SAFETY: the hook is valid for good, and no other hook is there to refuse it.
    assert_eq!(unsafe { CApi::PySys_AddAuditHook(hook, null_mut()) }?, 0);
    Ok(())
}

pub fn has_version(minor: u8) -> bool {
    let has = support::python().minor >= minor;
    if !has {
        support::skip(&format!("it needs Python 3.{minor}"));
    }
    has
}

#[test]
fn an_audit_hook_fails_as_one_in_python_does() {
    if !has_version(8) {
        return;
    }
    isolated(|scope| {
        add_audit_hook(Some(audit))?;
        scope.run(
            "
def twin(event, _):
    if event == 'twin.error':
        raise ValueError('refused')
sys.addaudithook(twin)
for event in ('test.error', 'twin.error'):
    try:
        try:
            raise KeyError
        except KeyError:
            sys.audit(event)
    except ValueError as error:
        assert error.args == ('refused',) and type(error.__context__) is KeyError
    else:
        assert False
with raises(ZeroDivisionError): sys.audit('test.exception')
with raises(RuntimeError, 'on purpose'): sys.audit('test.panic')

failures = []
def work():
    for _ in range(200):
        sys.audit('test.nothing')
        try:
            sys.audit('test.error')
        except ValueError:
            failures.append(1)
threads = [threading.Thread(target=work) for _ in range(4)]
for it in threads: it.start()
for it in threads: it.join()
assert len(failures) == 800 and unraisable() == ''
",
        )?;
        assert_eq!(HEARD.load(Relaxed), 1603);
        Ok(())
    });
}

#[test]
fn a_hook_that_is_added_before_python_starts_hears_it_start() {
    unsafe extern "C" fn count(event: *const c_char, _: *mut PyObject, _: *mut c_void) -> c_int {
        // SAFETY: Python passes the event's name.
        unsafe {
            callback(-1, |_| {
                HEARD.fetch_add(usize::from(CStr::from_ptr(event) == c"import"), Relaxed);
                Ok(0)
            })
        }
    }
    if !has_version(8) {
        return;
    }
    support::in_fresh_process(|| {
        python_capi::Library::find().unwrap();
        add_audit_hook(Some(count)).unwrap();
        support::attached::attach(|_| Ok(()));
        assert!(HEARD.load(Relaxed) > 0);
    });
}

#[test]
fn a_hook_that_recurses_gets_a_recursion_error() {
    unsafe extern "C" fn again(event: *const c_char, _: *mut PyObject, _: *mut c_void) -> c_int {
        // SAFETY: Python passes the event's name, and takes the exception after -1.
        unsafe {
            callback(-1, |py| match CStr::from_ptr(event) == c"again" {
                true => CApi::PySys_AuditTuple(py, c"again", None).map(|()| 0),
                false => Ok(0),
            })
        }
    }
    if !has_version(8) {
        return;
    }
    isolated(|scope| {
        add_audit_hook(Some(again))?;
        scope.run("with raises(RecursionError): sys.audit('again')")
    });
}

#[test]
fn a_sub_interpreter_is_refused() {
    if !has_version(13) {
        return;
    }
    isolated(|scope| {
        scope.run("import _interpreters; other = _interpreters.create()")?;
        add_audit_hook(Some(audit))?;
        scope.run(
            "
try:
    outcome = _interpreters.exec(other, 'import sys; sys.audit(\"test.nothing\")')
except Exception as error:
    outcome = error
assert outcome is not None
with raises(Exception): _interpreters.create()
",
        )?;
        assert_eq!(HEARD.load(Relaxed), 0);
        Ok(())
    });
}

/// Acts on the key that is added, and fails when the dictionary is freed.
unsafe extern "C" fn watcher(
    event: c_int,
    _: *mut PyObject,
    key: *mut PyObject,
    _: *mut PyObject,
) -> c_int {
    // SAFETY: Python passes a live key with that event, and takes the exception after -1.
    unsafe {
        callback(-1, |py| {
            act(py, "nothing")?;
            HEARD.fetch_add(1, Relaxed);
            match event {
                ffi::PyDict_EVENT_ADDED => act(py, Object::from_borrowed_ptr(py, key)?.as_str()?),
                ffi::PyDict_EVENT_DEALLOCATED => act(py, "error"),
                _ => Ok(()),
            }
            .map(|()| 0)
        })
    }
}

fn watched(py: Python<'_>) -> Result<Object<'_>> {
    let dict = CApi::PyDict_New(py)?;
    // SAFETY: the watcher is valid for good, and the number is its own.
    unsafe { CApi::PyDict_Watch(py, CApi::PyDict_AddWatcher(py, Some(watcher))?, &dict) }?;
    Ok(dict)
}

#[test]
fn a_watchers_error_is_reported_and_the_change_is_made() {
    if !has_version(12) {
        return;
    }
    isolated(|scope| {
        scope.set("watched", watched(scope.py)?)?;
        scope.run(
            "
for key, report in [('error', 'ValueError: refused'), ('panic', 'on purpose')]:
    watched[key] = 1
    assert report in unraisable()
watched['nothing'] = 1
assert unraisable() == '' and len(watched) == 3
",
        )
    });
}

#[test]
fn a_watcher_that_fails_during_unwinding_leaves_the_exception_on_its_way() {
    if !has_version(12) {
        return;
    }
    isolated(|scope| {
        scope.set("held", vec![watched(scope.py)?])?;
        // The dictionary is freed from the interpreter's stack, with `KeyError` pending.
        scope.run("with raises(KeyError, 'absent'): held.pop(), {}['absent']")?;
        assert_eq!(HEARD.load(Relaxed), 1);
        scope.run("text = unraisable(); assert 'refused' in text and 'KeyError' not in text, text")
    });
}

#[test]
fn no_destructor_runs_in_the_middle_of_a_watched_change() {
    if !has_version(12) {
        return;
    }
    isolated(|scope| {
        let dict = watched(scope.py)?;
        scope.set("watched", &dict)?;
        scope.run("class Clears:\n def __del__(self): watched.clear()")?;
        let (handle, key) = (scope.eval("Clears()")?.unbind(), scope.eval("'nothing'")?);
        std::thread::spawn(|| drop(handle)).join().unwrap();
        // No other call may release the handle first.
        CApi::PyDict_SetItem(scope.py, &dict, &key, &key)?;
        assert_eq!(
            (HEARD.load(Relaxed), CApi::PyDict_Size(scope.py, &dict)?),
            (1, 1)
        );
        scope.py.detach(|| ());
        assert_eq!(CApi::PyDict_Size(scope.py, &dict)?, 0);
        Ok(())
    });
}

#[test]
fn a_profile_function_sees_and_fails_as_one_in_python_does() {
    unsafe extern "C" fn profile(
        log: *mut PyObject,
        frame: *mut PyFrameObject,
        event: c_int,
        _: *mut PyObject,
    ) -> c_int {
        // SAFETY: Python passes the list and this thread's frame, and takes the exception after -1.
        unsafe {
            callback(-1, |py| {
                let word = match event {
                    ffi::PyTrace_CALL => "call",
                    ffi::PyTrace_RETURN => "return",
                    _ => return Ok(0),
                };
                let code =
                    CApi::PyFrame_GetCode(py, &Object::from_borrowed_ptr(py, frame.cast())?)?;
                let name: String = code.getattr("co_name")?.extract()?;
                Object::from_borrowed_ptr(py, log)?
                    .call_method("append", ((word, name.as_str()),))?;
                if event == ffi::PyTrace_CALL && matches!(name.as_str(), "error" | "panic") {
                    act(py, &name)?;
                }
                Ok(0)
            })
        }
    }
    isolated(|scope| {
        scope.run(
            "
def inner(): raise KeyError
def outer():
    try: inner()
    except KeyError: return 7
def error(): pass
def panic(): pass
log, expected = [], []
def twin(frame, event, _):
    if event in ('call', 'return'): expected.append((event, frame.f_code.co_name))
sys.setprofile(twin); outer(); sys.setprofile(None)
",
        )?;
        let profiled = |name| {
            let (function, log) = (scope.eval(name)?, scope.eval("log")?);
            // SAFETY: `profile` follows the protocol, and Python keeps the list for it.
            unsafe {
                CApi::PyEval_SetProfile(scope.py, Some(profile), Some(&log))?;
                let outcome = function.call(());
                CApi::PyEval_SetProfile(scope.py, None, None).and(outcome)
            }
        };
        assert_eq!(profiled("outer")?.extract::<i32>()?, 7);
        scope.run("assert log == expected and len(log) == 4, log")?;
        assert_eq!(
            profiled("error").unwrap_err().to_string(),
            "ValueError: refused"
        );
        assert!(
            profiled("panic")
                .unwrap_err()
                .to_string()
                .contains("on purpose")
        );
        Ok(())
    });
}
