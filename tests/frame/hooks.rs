//! What a hook sees, and what it may do.

use std::sync::{Arc, Mutex};

use python_capi::frame::Hook;

use crate::{shown, support, with_hooks};

#[test]
fn sees_arguments_and_free_variables_before_the_prologue() {
    with_hooks(|py, scope| {
        scope.run(
            "
def outer(free, gone):
    def subject(captured, *rest):
        later = lambda: (captured, later, free, gone)
    del gone
    return subject
subject = outer('free', 0)
cell = subject.__closure__[0]
",
        )?;
        let seen = Arc::new(Mutex::new(Vec::new()));
        let (sink, code) = (Arc::clone(&seen), scope.eval("subject.__code__")?.unbind());
        let _hook = Hook::install(py, move |py, locals| {
            if locals.code().is(code.bind(py)) {
                let row = ["captured", "rest", "later", "free", "gone"]
                    .map(|name| shown(locals, name).unwrap());
                sink.lock()
                    .unwrap()
                    .push(row.map(|value| value.unwrap_or("-".into())).join(" "));
                assert!(!locals.is_dict_built());
            }
            Ok(())
        })?;
        scope.run("subject(1, 2); subject(cell)")?;
        let cell = scope.eval("cell")?;
        assert_eq!(
            *seen.lock().unwrap(),
            [
                "1 (2,) - 'free' -".to_owned(),
                format!("{cell:?} () - 'free' -")
            ]
        );
        Ok(())
    });
}

#[test]
fn an_error_is_raised_in_the_frame_and_leaks_nothing() {
    with_hooks(|_, scope| {
        scope.run(
            "
import weakref
class Value: pass
armed = False
def refuse(code, variables):
    if armed and code.co_name.startswith('subject'):
        raise KeyError('refused')
def make(free):
    def subject(a, b):
        try: return lambda: (a, free)
        except KeyError: return 'never started'
    return subject
def subject_generator(a):
    try: yield 1
    except KeyError: yield 'caught'
def subject_delegating():
    yield from subject_generator(0)
def tracer(frame, event, _):
    frame.f_locals
    return tracer
",
        )?;
        let _hook = scope.hook("refuse")?;
        scope.run(
            "
for watch in (id, sys.settrace, sys.setprofile):
    watch(tracer)
    for _ in range(20):
        armed = False
        value, started, delegating = Value(), subject_generator(0), subject_delegating()
        next(started), next(delegating)
        watcher, armed = weakref.ref(value), True
        with raises(KeyError, 'refused'): make(value)(value, value)
        with raises(KeyError, 'refused'): next(subject_generator(value))
        assert next(started) == 'caught'
        with raises(KeyError, 'refused'): next(delegating)
        armed = False
        del value
    watch(None)
    __import__('gc').collect()
    assert watcher() is None
",
        )
    });
}

#[test]
fn a_panic_is_a_runtime_error() {
    with_hooks(|py, scope| {
        let subject = scope.eval("lambda: 'ran'")?;
        let hook = Hook::install(py, |_, _| panic!("on purpose"))?;
        for _ in 0..2 {
            let error = subject.call(()).unwrap_err();
            assert_eq!(
                error.to_string(),
                "RuntimeError: Rust code panicked: on purpose"
            );
        }
        drop(hook);
        assert_eq!(subject.call(())?.as_str()?, "ran");
        Ok(())
    });
}

#[test]
fn an_exception_thrown_into_a_generator_survives_the_hook() {
    with_hooks(|_, scope| {
        scope.run(
            "
def subject():
    try: yield
    except KeyError as error: yield error
def fail(code, _):
    if code is subject.__code__: raise ValueError('from the hook')
generator, thrown, lost = subject(), KeyError(), []
sys.unraisablehook = lambda report: lost.append(str(report.exc_value))
next(generator)
",
        )?;
        let _hook = scope.hook("fail")?;
        scope.run("assert generator.throw(thrown) is thrown and lost == ['from the hook'], lost")
    });
}

#[test]
fn a_callback_may_call_the_function_that_it_sees() {
    with_hooks(|_, scope| {
        scope.run("calls = []\ndef subject(n): return n\ndef again(code, found):\n    if code is subject.__code__: calls.append(subject(found['n'] + 1))")?;
        let _hook = scope.hook("again")?;
        scope.run("assert subject(1) == 1 and subject(5) == 5 and calls == [2, 6], calls")
    });
}

#[test]
fn a_callback_cannot_ruin_the_generator_that_is_being_resumed() {
    with_hooks(|_, scope| {
        scope.run(
            "
meddle = None
def subject(a):
    b = [a]
    yield 1
    yield a, b
def callback(code, _):
    global meddle
    if meddle and code is subject.__code__:
        action, meddle = meddle, None
        with contextlib.suppress(ValueError, RuntimeError):
            action(generator)
",
        )?;
        let _hook = scope.hook("callback")?;
        scope.run(
            "
for action in (list, lambda g: g.gi_frame.clear(), lambda g: g.throw(ValueError), lambda g: g.close()):
    generator = subject([0])
    next(generator)
    meddle = action
    try:
        assert next(generator) == ([0], [[0]])
    except ValueError as error:
        assert 'closed while' in str(error) and sys.version_info >= (3, 12), error
    assert meddle is None and list(generator) == []
",
        )
    });
}

#[test]
fn deep_recursion_is_an_exception() {
    with_hooks(|py, scope| {
        let _hook = Hook::install(py, |_, _| Ok(()))?;
        scope.run(
            "
import threading
sys.setrecursionlimit(10**7)
def down(n): return n and down(n - 1) + 1
def chain():
    yield from chain()
def dive():
    with raises(RecursionError): down(10**6)
    with raises(RecursionError): next(chain())
    results.append(down(20))
results = []
dive()
threading.stack_size(512 << 10)
thread = threading.Thread(target=dive)
thread.start()
thread.join()
assert results == [20, 20]
",
        )
    });
}

#[test]
fn python_can_end_with_a_hook_installed_and_threads_inside_it() {
    if support::python().minor < 9 {
        return support::skip("it needs Python 3.9");
    }
    let Some(child) = support::fresh().run(|| {
        crate::with_scope(|_, scope| {
            std::mem::forget(
                scope.hook("lambda code, _, sleep=__import__('time').sleep: sleep(0)")?,
            );
            scope.run(
                "
import os, threading
class Last:
    def __del__(self, write=os.write): write(1, b'destructor ran')
sys.last = Last()
def spin():
    while True: (lambda: started.set())()
for _ in range(3):
    started = threading.Event()
    threading.Thread(target=spin, daemon=True).start()
    started.wait()
",
            )?;
            // SAFETY: the process ends without using Python again.
            let status = unsafe { python_capi::CApi::symbols().Py_FinalizeEx().get()?() };
            std::thread::sleep(std::time::Duration::from_millis(50));
            std::process::exit(status)
        });
    }) else {
        return;
    };
    assert!(child.success().stdout.contains("destructor ran"));
}
