//! Installing and removing hooks, among each other and among other tools' evaluators.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use python_capi::ffi::{_PyFrameEvalFunction, _PyInterpreterFrame, PyObject, PyThreadState};
use python_capi::frame::Hook;
use python_capi::{CApi, Object, Python, Result};

use crate::with_hooks;

static LOG: Mutex<String> = Mutex::new(String::new());
static BENEATH_FOREIGN: Mutex<_PyFrameEvalFunction> = Mutex::new(None);

fn logging(py: Python<'_>, letter: char) -> Result<Hook> {
    Hook::install(py, move |_, _| {
        LOG.lock().unwrap().push(letter);
        Ok(())
    })
}

/// Who sees one call, in order.
fn witnesses(subject: &Object<'_>) -> Result<String> {
    LOG.lock().unwrap().clear();
    assert_eq!(subject.call(())?.as_str()?, "ran");
    Ok(LOG.lock().unwrap().clone())
}

fn evaluator(py: Python<'_>) -> Result<_PyFrameEvalFunction> {
    // SAFETY: the interpreter is this thread's.
    unsafe { CApi::_PyInterpreterState_GetEvalFrameFunc(py, CApi::PyInterpreterState_Get(py)?) }
}

fn address(py: Python<'_>) -> Result<usize> {
    Ok(evaluator(py)?.unwrap() as usize)
}

fn set_evaluator(py: Python<'_>, evaluator: _PyFrameEvalFunction) -> Result<()> {
    // SAFETY: these tests set only the interpreter's evaluator, or one that leads to it.
    unsafe {
        CApi::_PyInterpreterState_SetEvalFrameFunc(py, CApi::PyInterpreterState_Get(py)?, evaluator)
    }
}

fn install_foreign(py: Python<'_>) -> Result<()> {
    unsafe extern "C" fn foreign(
        state: *mut PyThreadState,
        frame: *mut _PyInterpreterFrame,
        throw: c_int,
    ) -> *mut PyObject {
        LOG.lock().unwrap().push('F');
        let next = BENEATH_FOREIGN.lock().unwrap().unwrap();
        // SAFETY: the frame is passed on as it came.
        unsafe { next(state, frame, throw) }
    }
    *BENEATH_FOREIGN.lock().unwrap() = evaluator(py)?;
    set_evaluator(py, Some(foreign))
}

#[test]
fn hooks_are_removed_in_any_order() {
    with_hooks(|py, scope| {
        let (subject, original) = (scope.eval("lambda: 'ran'")?, address(py)?);
        let mut rng = fastrand::Rng::with_seed(7);
        let mut hooks = Vec::new();
        for _ in 0..200 {
            if hooks.is_empty() || rng.bool() {
                let letter = rng.lowercase();
                hooks.insert(0, (letter, logging(py, letter)?));
            } else {
                drop(hooks.remove(rng.usize(..hooks.len())));
            }
            assert_eq!(
                witnesses(&subject)?,
                String::from_iter(hooks.iter().map(|hook| hook.0))
            );
            assert_eq!(address(py)? == original, hooks.is_empty());
        }
        Ok(())
    });
}

#[test]
fn chains_to_an_earlier_evaluator_and_gives_it_back() {
    with_hooks(|py, scope| {
        let subject = scope.eval("lambda: 'ran'")?;
        install_foreign(py)?;
        let foreign = address(py)?;
        let hook = logging(py, 'a')?;
        assert_eq!(witnesses(&subject)?, "aF");
        drop(hook);
        assert_eq!(
            (witnesses(&subject)?.as_str(), address(py)?),
            ("F", foreign)
        );
        Ok(())
    });
}

#[test]
fn leaves_a_later_evaluator_in_place() {
    with_hooks(|py, scope| {
        let (subject, original) = (scope.eval("lambda: 'ran'")?, address(py)?);
        let hook = logging(py, 'a')?;
        install_foreign(py)?;
        assert_eq!(witnesses(&subject)?, "Fa");
        drop(hook);
        assert_eq!(witnesses(&subject)?, "F");
        let hook = logging(py, 'b')?;
        assert_eq!(witnesses(&subject)?, "Fb");
        drop(hook);
        set_evaluator(py, *BENEATH_FOREIGN.lock().unwrap())?;
        assert_eq!(
            (witnesses(&subject)?.as_str(), address(py)?),
            ("", original)
        );
        Ok(())
    });
}

#[test]
fn comes_back_after_another_tool_resets_the_evaluator() {
    with_hooks(|py, scope| {
        let (subject, original) = (scope.eval("lambda: 'ran'")?, evaluator(py)?);
        let _first = logging(py, 'a')?;
        set_evaluator(py, original)?;
        let _second = logging(py, 'b')?;
        assert_eq!(witnesses(&subject)?, "ba");
        Ok(())
    });
}

#[test]
fn a_hook_can_remove_itself_and_the_next() {
    with_hooks(|py, scope| {
        let (subject, original) = (scope.eval("lambda: 'ran'")?, address(py)?);
        let hooks = Arc::new(Mutex::new(vec![logging(py, 'a')?]));
        let own = Arc::clone(&hooks);
        let remover = Hook::install(py, move |_, _| {
            own.lock().unwrap().clear();
            // What the closure captured is still there.
            LOG.lock()
                .unwrap()
                .push_str(&Arc::strong_count(&own).to_string());
            Ok(())
        })?;
        hooks.lock().unwrap().push(remover);
        assert_eq!(witnesses(&subject)?, "2");
        assert_eq!((Arc::strong_count(&hooks), address(py)?), (1, original));
        Ok(())
    });
}

#[test]
fn a_hook_can_be_dropped_on_a_thread_that_is_not_attached() {
    with_hooks(|py, scope| {
        let (subject, original) = (scope.eval("lambda: 'ran'")?, address(py)?);
        let hook = logging(py, 'a')?;
        std::thread::spawn(|| drop(hook)).join().unwrap();
        assert_eq!(
            (witnesses(&subject)?.as_str(), address(py)?),
            ("", original)
        );
        Ok(())
    });
}

#[test]
fn threads_install_call_and_remove_at_once() {
    with_hooks(|py, scope| {
        let (subject, original) = (scope.eval("lambda: 'ran'")?.unbind(), address(py)?);
        let round = |py: Python<'_>| {
            let (calls, thread) = (Arc::new(AtomicUsize::new(0)), std::thread::current().id());
            let counter = Arc::clone(&calls);
            let _hook = Hook::install(py, move |py, _| {
                counter.fetch_add(usize::from(std::thread::current().id() == thread), SeqCst);
                py.detach(|| ());
                Ok(())
            })?;
            subject.bind(py).call(())?;
            assert_eq!(calls.load(SeqCst), 1);
            Ok(())
        };
        py.detach(|| {
            std::thread::scope(|threads| {
                for _ in 0..3 {
                    threads.spawn(|| (0..100).try_for_each(|_| Python::attach(round)).unwrap());
                }
            });
        });
        assert_eq!(address(py)?, original);
        Ok(())
    });
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no fork")]
fn a_child_forked_while_a_hook_comes_or_goes_can_hook() {
    with_hooks(|py, scope| {
        install_foreign(py)?;
        let see = py.function("see").build(|py, (subject,): (Object<'_>,)| {
            let _hook = logging(py, 'a')?;
            witnesses(&subject)
        })?;
        scope.set("see", see)?;
        scope.run(
            "
import os, signal, threading, warnings
warnings.simplefilter('ignore', DeprecationWarning)
sys.setswitchinterval(1e-4)
done, statuses = [], []
def churn():
    while not done:
        see(lambda: 'ran')
thread = threading.Thread(target=churn)
thread.start()
for _ in range(30):
    pid = os.fork()
    if pid == 0:
        signal.alarm(30)
        os._exit('a' not in see(lambda: 'ran'))
    statuses.append(os.waitpid(pid, 0)[1])
done.append(True)
thread.join()
assert not any(statuses), statuses
",
        )
    });
}
