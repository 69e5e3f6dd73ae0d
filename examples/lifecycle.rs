//! Starts Python, detaches, attaches again and finalises, all by hand through a struct of symbols.
//!
//! `Python::attach` does the same safely. This is for a host that must control each step.
//! A bare `Py_Initialize` knows nothing of the chosen venv: it looks for its files from PATH.

use std::ffi::{CStr, c_char, c_int};

use python_capi::{Library, Result, ffi, python_capi};

python_capi::allow_static_python!();

#[python_capi]
struct Lifecycle {
    #[symbol = "Py_IsInitialized"]
    is_initialized: unsafe extern "C" fn() -> c_int,
    #[symbol = "Py_Initialize"]
    initialize: unsafe extern "C" fn(),
    #[symbol = "Py_Finalize"]
    finalize: unsafe extern "C" fn(),
    #[symbol = "Py_GetVersion"]
    version: unsafe extern "C" fn() -> *const c_char,
    // These three are deprecated, so a later Python may lack them.
    #[symbol = "Py_SetPythonHome"]
    set_home: Option<unsafe extern "C" fn(*const ffi::wchar_t)>,
    #[symbol = "PyEval_InitThreads"]
    init_threads: Option<unsafe extern "C" fn()>,
    #[symbol = "PyEval_ThreadsInitialized"]
    threads_initialized: Option<unsafe extern "C" fn() -> c_int>,
    #[symbol = "PyEval_SaveThread"]
    detach: unsafe extern "C" fn() -> *mut ffi::PyThreadState,
    #[symbol = "PyEval_RestoreThread"]
    attach: unsafe extern "C" fn(*mut ffi::PyThreadState),
    #[symbol = "PyGILState_Check"]
    is_attached: unsafe extern "C" fn() -> c_int,
}

fn main() -> Result<()> {
    let library = Library::find()?;
    let python = Lifecycle::bind(&library)?;
    let home = home(&library);

    // SAFETY: this is the only thread. It starts Python once, restores the state that it saved,
    // finalises while attached, and outside that span calls only what needs no interpreter.
    unsafe {
        println!(
            "found {}",
            CStr::from_ptr((python.version)()).to_string_lossy()
        );
        println!("running: {}", (python.is_initialized)() != 0);

        if let (Some(set_home), Some(home)) = (python.set_home, home) {
            set_home(home.leak().as_ptr());
        }
        (python.initialize)();
        if let (Some(init), Some(done)) = (python.init_threads, python.threads_initialized)
            && done() == 0
        {
            init();
        }
        println!("running: {}", (python.is_initialized)() != 0);

        let state = (python.detach)();
        println!("attached: {}", (python.is_attached)() != 0);
        (python.attach)(state);
        println!("attached: {}", (python.is_attached)() != 0);

        (python.finalize)();
        println!("running: {}", (python.is_initialized)() != 0);
    }
    Ok(())
}

/// On Windows, Python before 3.11 must be told that its files lie beside its DLL.
#[cfg(windows)]
fn home(library: &Library) -> Option<Vec<ffi::wchar_t>> {
    use std::os::windows::ffi::OsStrExt;
    let folder = library.path().parent()?.as_os_str();
    Some(folder.encode_wide().chain([0]).collect())
}

#[cfg(not(windows))]
fn home(_: &Library) -> Option<Vec<ffi::wchar_t>> {
    None
}
