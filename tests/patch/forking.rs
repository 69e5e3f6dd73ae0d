//! Forking while other threads patch, revert, hook and unhook.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use python_capi::frame::Hook;
use python_capi::patch::Patch;
use python_capi::{Object, Python, Result};

use crate::alone;

const SCRIPT: &str = "
import gc, os, signal, sys, threading, warnings
warnings.simplefilter('ignore', DeprecationWarning)
sys.setswitchinterval(1e-4)
pair, done = deque('ab'), []

def churn(name):
    while not done:
        while_patched(name, lambda: None)
        is_hook_called(lambda: None)

def child():
    gc.collect(0)
    # A patch that the fork cut short must be all there or all gone.
    assert (len(pair), pair[0]) == (pair.__len__(), pair.__getitem__(0))
    before = len(pair)
    assert while_patched('__len__', lambda: (len(pair), pair.__len__())) == (7, 7)
    assert (len(pair), pair.__len__()) == (before, before)
    assert is_hook_called(lambda: None)

threads = [threading.Thread(target=churn, args=[name]) for name in ['__len__', '__getitem__']]
for thread in threads:
    thread.start()
try:
    for round in range(FORKS):
        pid = os.fork()
        if pid == 0:
            signal.alarm(30)
            try:
                child()
                os._exit(0)
            finally:
                sys.excepthook(*sys.exc_info())
                os._exit(1)
        status = os.waitpid(pid, 0)[1]
        assert status == 0, f'child {round} ended with status {status}; 14 is a hang'
finally:
    done.append(True)
    for thread in threads:
        thread.join()
assert (len(pair), pair[0]) == (2, 'a')
";

fn while_patched<'py>(py: Python<'py>, name: &str, action: Object<'py>) -> Result<Object<'py>> {
    let patch = Patch::builder(&py.eval("deque")?, name).replace_with(|_, _, _, _| Ok(7))?;
    let result = action.call(());
    patch.revert(py).and(result)
}

fn is_hook_called(py: Python<'_>, function: Object<'_>) -> Result<bool> {
    if py.library().version().minor() < 9 {
        return Ok(true);
    }
    let is_called = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_called);
    let _hook = Hook::install(py, move |_, _| {
        flag.store(true, SeqCst);
        Ok(())
    })?;
    function.call(())?;
    Ok(is_called.load(SeqCst))
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no fork")]
fn the_child_can_patch_and_hook() {
    alone(|py| {
        let main = py.import("__main__")?;
        let patching = py
            .function("while_patched")
            .build(|py, (name, action): (String, _)| while_patched(py, &name, action))?;
        let hooking = py
            .function("is_hook_called")
            .build(|py, (function,)| is_hook_called(py, function))?;
        main.setattr("while_patched", patching)?;
        main.setattr("is_hook_called", hooking)?;
        main.setattr(
            "FORKS",
            if py.library().is_free_threaded() {
                60
            } else {
                15
            },
        )?;
        py.run(SCRIPT)
    });
}
