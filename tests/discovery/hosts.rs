//! Processes that already have a Python, or a library that one needs.

use python_capi::{Library, Origin, Python};

use crate::setup::*;
use crate::support::{self, python};

/// Debian's and conda's executables are static, and pyenv's and those of Windows are linked to their library.
#[test]
fn an_executable_that_loads_us_is_joined() {
    let folder = tempfile::tempdir().unwrap();
    support::install_extension(folder.path(), "toolbox");
    let code = "
import sys
maps = lambda: open('/proc/self/maps') if sys.platform == 'linux' else []
mapped = lambda: {line.split()[-1] for line in maps() if 'libpython' in line}
before = mapped()
import toolbox
print(toolbox.add(2, 3), mapped() == before)";
    let mut command = python().command();
    command
        .args(["-c", code])
        .env(CHOICE, "/no/such")
        .current_dir(folder.path());
    assert_eq!(printed(&mut command), "5 True");
}

/// In our own program, the extension is a second copy of the crate, and the first is busy.
#[test]
fn so_is_one_that_is_still_starting() {
    let folder = tempfile::tempdir().unwrap();
    support::install_extension(folder.path(), "toolbox");
    let early = "import toolbox; total = toolbox.add(2, 3)";
    write(&folder.path().join("sitecustomize.py"), early);
    let code = "import sitecustomize; print(sitecustomize.total)";
    let (mut own, mut ours) = (python().command(), host(code));
    own.args(["-c", code]).env(CHOICE, "/no/such");
    ours.env(CHOICE, &python().executable);
    for mut command in [own, ours] {
        let output = outcome(command.env("PYTHONPATH", folder.path()), 0);
        assert_eq!((&*output.stdout, &*output.stderr), ("5", ""));
    }
}

#[test]
fn a_library_opened_privately_is_promoted() {
    if python().skips_for_want_of_a_library() {
        return;
    }
    let venv = prefix_of(&python().executable);
    let child = bare().env("VIRTUAL_ENV", venv).run(|| {
        let _kept = open_privately(python());
        let library = Library::find().unwrap();
        assert_eq!(library.origin(), Origin::Process);
        assert_eq!(library.executable(), Some(&*python().executable));
        Python::attach(|py| py.run("import sqlite3")).unwrap();
        assert_eq!(mapped_libraries().len(), 1);
    });
    child.map(support::Output::success);
}

#[test]
fn a_library_opened_privately_starts_in_its_installation_by_default() {
    if python().skips_for_want_of_a_library() {
        return;
    }
    let child = bare().run(|| {
        let _kept = open_privately(python());
        Python::attach(|py| py.run("import ssl, sqlite3, ctypes")).unwrap();
    });
    child.map(support::Output::success);
}

#[test]
#[cfg_attr(
    windows,
    ignore = "a linked DLL is no different from one that was opened"
)]
fn a_linked_library_starts_in_an_environment_made_from_it() {
    if python().skips_for_want_of_a_library() {
        return;
    }
    if support::EMULATOR.is_some() {
        return support::skip("LD_PRELOAD is taken, to let one emulated program start another");
    }
    let mut command = host(PRINT_EXECUTABLE);
    command
        .env("LD_PRELOAD", &python().library)
        .env("VIRTUAL_ENV", prefix_of(&python().executable));
    assert_eq!(printed(&mut command), text(&python().executable));
    assert_contains(
        &error(command.env(CHOICE, "3.99")),
        &["AlreadyLoaded", CHOICE],
    );
}

mod once {
    use std::ffi::c_char;
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    /// `Py_GetVersion` rewrites its buffer at each call, and empties it first.
    #[test]
    fn a_host_is_recognised_while_another_thread_asks_its_version() {
        let Some(python) = support::python_named("3.9") else {
            return;
        };
        let child = bare().run(|| {
            let (library, done) = (open_privately(&python), AtomicBool::new(false));
            // SAFETY: that is the function's type.
            let get = *unsafe { library.get::<extern "C" fn() -> *const c_char>(c"Py_GetVersion") }
                .unwrap();
            let is_recognised = |_: &u32| {
                let all = python_capi::Finder::new().candidates();
                all.first().is_some_and(|it| it.origin() == Origin::Process)
            };
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    while !done.load(Ordering::Relaxed) {
                        get();
                    }
                });
                let tries = if support::EMULATOR.is_some() {
                    20
                } else {
                    3000
                };
                let missed = (0..tries).find(|it| !is_recognised(it));
                done.store(true, Ordering::Relaxed);
                assert_eq!(missed, None);
            });
        });
        child.map(support::Output::success);
    }

    /// The symptom and the remedy that the manual gives.
    #[test]
    fn the_hosts_libcrypto_hides_condas() {
        if cfg!(windows) || support::EMULATOR.is_some() {
            return support::skip("it needs the OpenSSL of a Linux system");
        }
        let Some(python) = support::python_named("3.14t") else {
            return;
        };
        let lib = python.library.parent().unwrap();
        let code = "import ctypes; print(ctypes.CDLL('libcrypto.so.3').OPENSSL_version_minor())";
        let minor = |library: &std::path::Path| -> Option<u8> {
            let output = support::run(
                python
                    .command()
                    .args(["-c", code])
                    .env("LD_PRELOAD", library),
            );
            output.stdout.trim().parse().ok()
        };
        let system = format!(
            "/usr/lib/{}-linux-gnu/libcrypto.so.3",
            std::env::consts::ARCH
        );
        if minor(system.as_ref()) != Some(0) || !lib.join("libcrypto.so.3").exists() {
            return support::skip("it needs conda's Python, and OpenSSL 3.0 on the system");
        }
        let mut command = host("import ssl; print('ok')");
        command
            .env(CHOICE, &python.executable)
            .env("LD_PRELOAD", "libcrypto.so.3");
        assert_contains(
            &error(&mut command),
            &["ImportError", "libcrypto.so.3: version `OPENSSL_3."],
        );
        assert_eq!(printed(command.env("LD_LIBRARY_PATH", lib)), "ok");
    }
}
