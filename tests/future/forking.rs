//! The child of a fork.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use python_capi::Python;

use crate::support::{self, Scope};
use crate::{Script, finish};

#[test]
fn a_child_gets_a_new_loop_and_leaves_its_parents_alone() {
    support::in_process_that_forks(|| {
        // On 3.13t, a fork beside a collection hangs the child in plain Python too.
        let script = Script::new("warnings.simplefilter('ignore'); gc.disable()");
        script.define("through_rust", || async {
            Python::attach(|py| {
                py.import("asyncio")?
                    .call_method("sleep", (0, 5))?
                    .into_future()
            })?
            .await
        });
        let done = AtomicBool::new(false);
        let failure = thread::scope(|scope| {
            let mut pending = script.task("forever()");
            scope.spawn(|| {
                while !done.load(SeqCst) {
                    assert_eq!(finish(script.task("through_rust()")), "5");
                }
            });
            let failure = (0..10).find_map(|_| match script.eval("os.fork()") {
                0 => {
                    let inherited = crate::shown(support::block_on(&mut pending));
                    let is_right = inherited.contains("belongs to the parent process")
                        && finish(script.task("through_rust()")) == "5";
                    support::exit_from_fork((!is_right).into())
                }
                child => support::wait_for_fork(child).err(),
            });
            done.store(true, SeqCst);
            failure
        });
        assert_eq!(failure, None);
        script.wait_for("ended");
    });
}

#[test]
fn a_fork_during_the_first_import_is_an_error_in_the_child_and_no_hang() {
    const SETUP: &str = "
import os, sys, threading, warnings
warnings.simplefilter('ignore')
importing, forked = threading.Event(), threading.Event()
class Slow:
    def find_spec(self, name, *_):
        if name == 'asyncio': return __import__('importlib.machinery').machinery.ModuleSpec(name, self)
    def create_module(self, spec): pass
    def exec_module(self, module):
        importing.set()
        forked.wait()
        raise ImportError('on purpose')
sys.meta_path.insert(0, Slow())";
    support::in_process_that_forks(|| {
        let script =
            Script(Python::attach(|py| Ok(Scope::new(py, SETUP)?.globals.unbind())).unwrap());
        let first_use = || {
            Python::attach(|py| py.awaitable(async { Ok(()) }).map(drop))
                .unwrap_err()
                .to_string()
        };
        let importer = thread::spawn(first_use);
        script.wait_for("importing");
        match script.eval("os.fork()") {
            0 => support::exit_from_fork((!first_use().contains("once before any fork")).into()),
            child => support::wait_for_fork(child).unwrap(),
        }
        script.run("forked.set()");
        assert_eq!(importer.join().unwrap(), "ImportError: on purpose");
    });
}
