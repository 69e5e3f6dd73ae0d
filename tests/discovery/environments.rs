//! Virtual environments and installations, as users have them.

use std::process::Command;

use crate::setup::*;
use crate::support::{self, python};

/// On Linux this also shows that no process was run, since one would have had page faults.
/// Only a Python with no shared library is run, to ask whether it has one elsewhere.
const REPORT: &str = "import sys, mine
faults = 0
if sys.platform == 'linux':
    import resource
    faults = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
print(sys.prefix, sys.version_info[1], min(faults, 1))";

fn virtual_env_alone_is_enough(make: &mut Command) {
    let folder = tempfile::tempdir().unwrap();
    let venv = folder.path().join("mes données é");
    support::run(
        make.arg(&venv)
            .env("XDG_CACHE_HOME", folder.path())
            .env("XDG_DATA_HOME", folder.path()),
    )
    .success();
    write(&site_packages(python(), &venv).join("mine.py"), "");
    let was_run = u8::from(python().is_static);
    let expected = format!("{} {} {was_run}", venv.display(), python().minor);
    assert_eq!(
        printed(
            host(REPORT)
                .env("VIRTUAL_ENV", &venv)
                .envs(cfg!(windows).then_some(("PYTHONIOENCODING", "utf-8")))
                .env("PATH", "/usr/bin")
        ),
        expected
    );
}

#[test]
fn made_by_venv() {
    // From 3.13 `venv` would use a function that Wine lacks.
    let code =
        "import sys, venv; vars(sys.modules.get('_winapi', sys)).pop('CopyFile2', 0); venv.main()";
    virtual_env_alone_is_enough(Command::new(&python().base).args(["-c", code, "--without-pip"]));
}

#[test]
#[cfg_attr(windows, ignore = "every venv is made of copies here")]
fn made_with_copies() {
    virtual_env_alone_is_enough(Command::new(&python().base).args([
        "-m",
        "venv",
        "--without-pip",
        "--copies",
    ]));
}

#[test]
fn made_by_virtualenv() {
    if python().minor < 10 {
        return support::skip("virtualenv needs Python 3.10 or later");
    }
    if let Some(tool) = support::tool("virtualenv") {
        virtual_env_alone_is_enough(
            Command::new(tool)
                .args(["--no-seed", "-p"])
                .arg(&python().base),
        );
    }
}

#[test]
fn made_by_uv() {
    if python().minor < 8 {
        return support::skip("uv needs Python 3.8 or later");
    }
    if let Some(tool) = support::tool("uv") {
        virtual_env_alone_is_enough(
            Command::new(tool)
                .args(["venv", "--offline", "--no-project", "-p"])
                .arg(&python().base),
        );
    }
}

#[test]
fn numpy_computes() {
    if !python().has("numpy") {
        return support::skip("it needs numpy");
    }
    let code = "import numpy; print(int((numpy.eye(3) @ numpy.arange(3)).sum()))";
    assert_eq!(
        printed(host(code).env("VIRTUAL_ENV", prefix_of(&python().executable))),
        "3"
    );
}

#[test]
fn children_run_the_same_python() {
    let code = r#"
import multiprocessing, subprocess, sys
who = "(lambda sys: (sys.prefix, sys.hexversion))(__import__('sys'))"
with multiprocessing.get_context("spawn").Pool(1) as pool:
    assert pool.apply(eval, (who,)) == eval(who)
assert eval(subprocess.check_output([sys.executable, "-c", f"print({who})"])) == eval(who)
print(sys.prefix)"#;
    let venv = prefix_of(&python().executable);
    assert_eq!(printed(host(code).env(CHOICE, venv)), text(venv));
}

/// With pyenv's 3.11, this is the case of another build of the same version on PATH.
#[test]
fn the_choice_brings_its_own_standard_library() {
    let code = "import os, ssl; print(os.path.realpath(os.__file__), ssl.OPENSSL_VERSION)";
    let expected = printed(python().command().args(["-c", code]));
    for choice in [&python().base, &python().library] {
        assert_eq!(
            printed(host(code).env(CHOICE, choice).env("PATH", "/usr/bin")),
            expected
        );
    }
}

#[test]
fn noise_and_the_working_folder_have_no_effect() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let executable = venv(python(), &root.join("venv")).with_file_name(COMMAND);
    write(
        &site_packages(python(), &root.join("venv")).join("noise.pth"),
        "import sys; print('/noise')",
    );
    for name in ["sysconfig.py", "os.py", "linecache.py", "sitecustomize.py"] {
        write(&root.join(name), "open('ran', 'w')");
    }
    shim(&root.join("shims"), Some(&executable));
    for path in [root.join("venv").join(BIN), root.join("shims")] {
        let output = printed(host(PRINT_EXECUTABLE).env("PATH", path).current_dir(root));
        assert_eq!(output.lines().last(), executable.to_str());
    }
    assert!(root.join("shims/used").exists() && !root.join("ran").exists());
}

mod once {
    use super::*;

    /// conda's `sysconfig` names a static library, and 3.14t may have the GIL build's beside its own.
    #[test]
    fn conda_gets_its_shared_library() {
        let Some(python) = support::python_named("3.14t") else {
            return;
        };
        assert_conda_maps_its_own(&python);
    }

    #[test]
    fn so_does_condas_build_with_the_gil() {
        let name = if support::EMULATOR.is_some() {
            "3.12"
        } else {
            "3.14"
        };
        if let Some(python) = support::python_named(name) {
            assert_conda_maps_its_own(&python);
        }
    }

    fn assert_conda_maps_its_own(python: &support::Interpreter) {
        let child = bare().env("CONDA_PREFIX", base_prefix(python)).run(|| {
            python_capi::Python::attach(|py| py.run("import sqlite3")).unwrap();
            assert_eq!(mapped_libraries(), [python.library.canonicalize().unwrap()]);
        });
        child.map(support::Output::success);
    }

    #[test]
    fn an_edited_pyvenv_cfg_gives_the_same_library() {
        if python().skips_for_want_of_a_library() {
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let copy = folder.path().join(BIN).join(COMMAND);
        write(&copy, std::fs::read(&python().base).unwrap());
        let home = python().base.parent().unwrap().display();
        for file in [
            format!("home={home}"),
            format!("# mine\r\n\r\n  Home  =  {home}/  \r\n"),
            format!("\u{feff}version = 3\nhome = {home}\n"),
        ] {
            write(&folder.path().join("pyvenv.cfg"), &file);
            let found = python_capi::Finder::new()
                .python(&copy)
                .candidates()
                .into_iter()
                .next()
                .unwrap();
            let real = |path: &std::path::Path| path.canonicalize().unwrap();
            assert_eq!(
                found.library().map(real),
                Some(real(&python().library)),
                "{file:?}"
            );
        }
    }
}
