//! Callers that are not attached.

use std::ffi::c_int;
use std::thread;

use python_capi::{CApi, Error, callback};

use crate::{act, isolated, support};

const WORDS: [&str; 4] = ["nothing", "error", "exception", "panic"];

/// Gives 7, or -1 if acting on that one of [`WORDS`] fails.
pub unsafe extern "C" fn work(word: usize) -> c_int {
    // SAFETY: each caller takes the exception, where there is one.
    unsafe { callback(-1, |py| act(py, WORDS[word]).map(|()| 7)) }
}

#[test]
fn the_first_callback_starts_python() {
    // SAFETY: it does not fail.
    support::in_fresh_process(|| assert_eq!(unsafe { work(0) }, 7));
}

#[test]
fn threads_that_python_does_not_know_attach_and_report_their_errors() {
    isolated(|scope| {
        // Without the GIL a `StringIO` must not be shared.
        scope.run("import types; lines = []; sys.stderr = types.SimpleNamespace(write=lines.append, flush=int)")?;
        // SAFETY: nothing is beneath these calls, so they leave no exception.
        let call = |turn: usize| unsafe { work(turn % 4) };
        let run = || (0..40).for_each(|turn| assert_eq!(call(turn), [7, -1, -1, -1][turn % 4]));
        scope
            .py
            .detach(|| thread::scope(|threads| (0..4).for_each(|_| _ = threads.spawn(run))));
        scope.run(
            "
for text in ('refused', 'division by zero', 'on purpose'):
    assert ''.join(lines).count(text) == 40, lines
",
        )
    });
}

#[test]
fn a_caller_that_has_detached_finds_the_exception_when_it_attaches() {
    isolated(|scope| {
        let py = scope.py;
        // SAFETY: the exception is taken before any other call.
        let results = py.detach(|| unsafe { [work(0), work(1), work(0), work(2)] });
        assert_eq!(Error::take(py).unwrap().to_string(), "ValueError: refused");
        assert_eq!(results, [7, -1, 7, 0]);
        scope.run(
            "text = unraisable(); assert 'ZeroDivisionError' in text and 'refused' not in text",
        )
    });
}

#[test]
fn so_does_c_code_that_a_thread_of_pythons_calls() {
    /// Detaches around the callback, as an extension does around a long loop.
    unsafe extern "C" fn extension() -> c_int {
        let symbols = CApi::symbols();
        let (save, restore) = (
            symbols.PyEval_SaveThread().get().unwrap(),
            symbols.PyEval_RestoreThread().get().unwrap(),
        );
        // SAFETY: ctypes calls this attached, and then looks for an exception.
        unsafe {
            let state = save();
            let result = work(1);
            restore(state);
            result
        }
    }
    isolated(|scope| {
        scope.set("address", extension as *const () as usize)?;
        scope.run(
            "
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor() as pool, raises(ValueError, 'refused'):
    pool.submit(ctypes.PYFUNCTYPE(ctypes.c_int)(address)).result()
assert unraisable() == ''
",
        )
    });
}

#[test]
fn a_pending_exception_is_the_same_object_afterwards() {
    isolated(|scope| {
        let (py, exception) = (scope.py, scope.eval("KeyError()")?);
        for (word, expected) in [7, 0, 0, 0].into_iter().enumerate() {
            // SAFETY: the class is an exception's, and the exception is taken after the callback.
            let result = unsafe {
                CApi::PyErr_Restore(
                    py,
                    Some(exception.get_type()?),
                    Some(exception.clone()),
                    None,
                )?;
                work(word)
            };
            assert!(Error::take(py).unwrap().value(py)?.is(&exception));
            assert_eq!(
                (result, scope.eval("unraisable()")?.is_truthy()?),
                (expected, word > 0)
            );
        }
        Ok(())
    });
}
