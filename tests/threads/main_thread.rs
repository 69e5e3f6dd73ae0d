//! Before 3.13, `threading` takes the first thread that imports it for the main one.

use std::process::Command;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use python_capi::Python;

use crate::{run, support};

const ON_THE_WORKER: &str = "
import logging, threading
assert threading.current_thread() is not threading.main_thread()
assert threading.main_thread().ident != threading.get_ident()
first = threading.main_thread()
";
const ON_THE_MAIN_THREAD: &str = "
import sys, threading
assert threading.current_thread() is threading.main_thread() is first
assert first.ident == threading.get_ident() and first.is_alive()
if (3, 8) <= sys.version_info < (3, 13): assert first.native_id == threading.get_native_id()
assert not threading.Thread().daemon
";

fn import_on_a_worker_that_then_idles() {
    let (imported, has_imported) = mpsc::channel();
    thread::spawn(move || {
        run(ON_THE_WORKER);
        imported.send(()).unwrap();
        loop {
            thread::park();
        }
    });
    has_imported.recv().unwrap();
}

#[test]
fn it_is_the_thread_that_started_python() {
    support::in_fresh_process(|| {
        Python::builder().start().unwrap();
        import_on_a_worker_that_then_idles();
        run(ON_THE_MAIN_THREAD);
        // SAFETY: the worker is outside `attach` for good.
        unsafe { Python::finalize() }.unwrap();
    });
}

#[test]
fn it_outlives_the_worker_that_imported_threading() {
    support::in_fresh_process(|| {
        run("pass");
        thread::spawn(|| run(ON_THE_WORKER)).join().unwrap();
        run(ON_THE_MAIN_THREAD);
    });
}

#[test]
#[cfg(unix)] // On Windows, a bare `Py_Initialize` needs to be told its home.
fn it_is_the_hosts_though_a_worker_attaches_first() {
    use python_capi::{CApi, Library};
    let folder = support::python().executable.parent().unwrap();
    let child = support::fresh().env("PATH", folder).run(|| {
        Library::find().unwrap();
        let symbols = CApi::symbols();
        // SAFETY: this thread starts Python as a host would, and finalises it while attached.
        unsafe {
            symbols.Py_InitializeEx().get().unwrap()(0);
            let state = symbols.PyEval_SaveThread().get().unwrap()();
            import_on_a_worker_that_then_idles();
            run(ON_THE_MAIN_THREAD);
            symbols.PyEval_RestoreThread().get().unwrap()(state);
            assert_eq!(CApi::Py_FinalizeEx().unwrap(), 0);
        }
    });
    child.map(support::Output::success);
}

#[test]
fn it_is_that_of_a_python_that_imported_an_extension() {
    let folder = tempfile::tempdir().unwrap();
    support::install_extension(folder.path(), "toolbox");
    let script = format!(
        "import sys, toolbox\ntoolbox.in_background(lambda: exec(sys.argv[1], globals()))\n{ON_THE_MAIN_THREAD}"
    );
    for options in [&["-c"][..], &["-S", "-c"]] {
        let mut python = Command::new(&support::python().executable);
        python.args(options).args([&script, ON_THE_WORKER]);
        let output = support::run_within(python.current_dir(&folder), Duration::from_secs(30));
        assert_eq!(output.success().stderr, "");
    }
}
