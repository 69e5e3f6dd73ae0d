//! What Python looks like once started, and what the host keeps.

use std::sync::Barrier;
use std::{env, thread};

use python_capi::{ErrorKind, Python};

use crate::setup::*;
use crate::support::{self, python};

const STATE: &str = "import sys
print(sys.executable, sys.prefix, sys.base_prefix, [entry for entry in sys.path if entry], sys.flags)
print(getattr(sys, '_base_executable', None), sys.exec_prefix)
print(sys.getfilesystemencoding(), sys.stdout.encoding.lower(), sys.stdout.errors)
import faulthandler, os, warnings, _tracemalloc
print(sys.warnoptions, warnings.filters, faulthandler.is_enabled())
print(_tracemalloc.is_tracing() and _tracemalloc.get_traceback_limit())
print(os.environ.get('PYTHONHASHSEED', '').isdigit() and hash('a'))
print(getattr(sys, 'get_int_max_str_digits', int)(), sys.stdout.write_through)
print(getattr(sys, 'is_stack_trampoline_active', bool)())";

fn eval(expression: &str) -> String {
    Python::attach(|py| py.eval(&format!("str({expression})"))?.extract()).unwrap()
}

#[test]
fn it_equals_its_executable() {
    let variables = [
        ("PYTHONPATH", "/extra"),
        ("PYTHONOPTIMIZE", "1"),
        ("PYTHONHASHSEED", "0"),
        ("PYTHONDONTWRITEBYTECODE", "1"),
    ];
    let debugging = [
        ("PYTHONDEVMODE", "1"),
        (
            "PYTHONWARNINGS",
            "error::BytesWarning,,ignore:a b:UserWarning",
        ),
        ("PYTHONHASHSEED", "4294967295"),
        ("PYTHONINTMAXSTRDIGITS", "700"),
        ("PYTHONUNBUFFERED", "1"),
    ];
    let tracing = [
        ("PYTHONTRACEMALLOC", "2"),
        ("PYTHONFAULTHANDLER", "1"),
        ("PYTHONHASHSEED", "random"),
        ("PYTHONINTMAXSTRDIGITS", "0"),
        ("PYTHONSAFEPATH", "1"),
        ("PYTHONWARNDEFAULTENCODING", "1"),
        ("PYTHONNOUSERSITE", "1"),
    ];
    let (venv, base) = (&python().executable, &python().base);
    let mut cases = vec![(base, &[][..]), (venv, &[]), (venv, &variables)];
    cases.extend([(venv, &debugging[..]), (venv, &tracing)]);
    if env::var_os(NAMED_OPTIONS).is_some() {
        cases.push((venv, &[("PYTHONPERFSUPPORT", "1")]));
    }
    if cfg!(windows) {
        cases.push((venv, &[("PYTHONUTF8", "1")]));
    } else {
        cases.push((venv, &[("LANG", "C.UTF-8")]));
        cases.push((venv, &[("LC_ALL", "C")]));
        cases.push((venv, &[("LANG", "xx_XX")]));
        cases.extend((python().minor > 7).then_some((venv, &[("PYTHONUTF8", "0")][..])));
    }
    for (executable, environment) in cases {
        let mut own = std::process::Command::new(executable);
        own.args(["-c", STATE]).env_clear().envs(essential());
        let mut ours = host(STATE);
        ours.env(CHOICE, executable);
        let [own, ours] = [own, ours].map(|mut it| printed(it.envs(environment.to_vec())));
        assert_eq!(ours, own, "{environment:?}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "a pipe gets the code page, as from the executable")]
fn an_empty_environment_prints_utf8() {
    assert_eq!(
        printed(host("print('é')").env(CHOICE, &python().executable)),
        "é"
    );
}

#[test]
fn a_bad_environment_is_an_error_that_names_the_variable() {
    let venv = prefix_of(&python().executable);
    for (name, value) in [
        ("PYTHONHOME", text(venv)),
        ("PYTHONIOENCODING", "nonsense"),
        ("PYTHONHASHSEED", "x"),
        ("PYTHONTRACEMALLOC", "x"),
        ("PYTHONUTF8", "2"),
    ] {
        let message = error(host("").env(CHOICE, venv).env(name, value));
        assert_contains(&message, &["Start: ", name, value]);
    }
    let home = base_prefix(python());
    assert_eq!(
        printed(
            host("print('ok')")
                .env(CHOICE, &python().base)
                .env("PYTHONHOME", home)
        ),
        "ok"
    );
}

#[test]
fn a_failed_start_is_never_repeated() {
    let child = support::fresh()
        .env("PYTHONIOENCODING", "nonsense")
        .run(|| {
            choose_how_to_start();
            for _ in 0..2 {
                assert_eq!(
                    Python::attach(|_| Ok(())).unwrap_err().kind(),
                    ErrorKind::Start
                );
            }
        });
    child.map(support::Output::success);
}

#[test]
fn the_host_keeps_its_variables_and_signals() {
    let child = bare().env(CHOICE, &python().executable).run(|| {
        choose_how_to_start();
        let state = || (signal_handlers(), Vec::from_iter(env::vars_os()));
        let before = state();
        Python::attach(|py| py.run("import signal, subprocess")).unwrap();
        assert_eq!(state(), before);
    });
    child.map(support::Output::success);
}

#[test]
fn the_builder_sets_every_option() {
    let fresh = support::fresh()
        .env("PYTHONHOME", "/no/such")
        .env("PYTHONPATH", "/ignored")
        .env("PYTHONHASHSEED", "ignored")
        .env("LC_ALL", "C.UTF-8");
    let (first, here) = (base_prefix(python()), support::root());
    let child = fresh.current_dir(here).run(|| {
        choose_how_to_start();
        // SAFETY: a runner in the background may pass on an ignored SIGINT, which Python would respect.
        #[cfg(unix)]
        unsafe {
            libc::signal(libc::SIGINT, libc::SIG_DFL)
        };
        let builder = Python::builder()
            .python(&python().executable)
            .argv(["tool", "-c", "é '\""]);
        let builder = builder
            .sys_path(first)
            .sys_path("second")
            .isolated(true)
            .utf8_mode(true)
            .signal_handlers(true);
        builder.clone().start().unwrap();
        Python::attach(|py| py.run("import signal, sys")).unwrap();
        assert_eq!(eval("'|'.join(sys.argv)"), "tool|-c|é '\"");
        assert_eq!(eval("sys.path[0]"), text(first));
        assert_eq!(
            eval("sys.path[1]"),
            text(&env::current_dir().unwrap().join("second"))
        );
        assert_eq!(
            eval("any(it.endswith('ignored') for it in sys.path)"),
            "False"
        );
        assert_eq!(
            eval("(sys.flags.isolated, sys.flags.no_user_site, sys.flags.utf8_mode)"),
            "(1, 1, 1)"
        );
        assert_eq!(
            eval("signal.getsignal(signal.SIGINT) is signal.default_int_handler"),
            "True"
        );
        assert_eq!(eval("sys.executable"), text(&python().executable));
        builder.clone().start().unwrap();
        assert_eq!(
            builder.argv(["other"]).start().unwrap_err().kind(),
            ErrorKind::AlreadyLoaded
        );
    });
    child.map(support::Output::success);
}

#[test]
fn racing_threads_start_it_once_and_keep_no_gil() {
    support::in_fresh_process(|| {
        choose_how_to_start();
        let barrier = Barrier::new(8);
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    barrier.wait();
                    Python::attach(|py| py.run("globals().setdefault('seen', []).append(1)"))
                        .unwrap();
                    barrier.wait();
                });
            }
        });
        assert_eq!(eval("(len(seen), __import__('sys').argv)"), "(8, [''])");
    });
}

#[test]
fn all_of_this_holds_for_the_start_that_later_versions_get() {
    if python().minor < 14 {
        return support::skip("named start-up options need Python 3.14 or later");
    }
    let mut others = std::process::Command::new(env::current_exe().unwrap());
    others.args(["starting::", "--skip", "once::", "--skip", "all_of_this"]);
    let output = support::run(others.env(NAMED_OPTIONS, "1")).success();
    assert_contains(&output.stdout, &["it_equals_its_executable ... ok"]);
}

mod once {
    use super::*;

    #[test]
    fn os_environ_is_a_copy_that_writes_through() {
        support::in_fresh_process(|| {
            // SAFETY: no other thread of this process uses the environment.
            let set = |name| unsafe { env::set_var(name, "1") };
            set("EARLY");
            Python::attach(|py| py.run("import os; os.environ['FROM_PYTHON'] = '1'")).unwrap();
            set("LATE");
            assert_eq!(
                eval("('EARLY' in os.environ, 'LATE' in os.environ)"),
                "(True, False)"
            );
            assert_eq!(env::var("FROM_PYTHON").unwrap(), "1");
        });
    }

    #[test]
    fn in_a_pipe_pythons_lines_come_late_unless_it_is_line_buffered() {
        let child = bare().env(CHOICE, &python().executable).run(|| {
            let run = |code| Python::attach(|py| py.run(code)).unwrap();
            run("print(1)");
            println!("2");
            run("import sys; sys.stdout.reconfigure(line_buffering=True); print(3)");
            println!("4");
        });
        let Some(child) = child else { return };
        assert!(child.success().stdout.starts_with("2\n1\n3\n4\n"));
    }

    /// 3.14 with another number stands in for a version that does not exist yet.
    #[test]
    #[cfg_attr(windows, ignore = "extension modules name the DLL of the real version")]
    fn an_unknown_version_starts() {
        let Some(python) = support::python_named("3.14") else {
            return;
        };
        let folder = tempfile::tempdir().unwrap();
        let (executable, library) = installation(&python, folder.path(), 44);
        link(
            &folder.path().join("lib/python3.14"),
            &folder.path().join("lib/python3.44"),
        );
        let version = printed(
            python
                .command()
                .args(["-c", "import sys; print(sys.version.split()[0])"]),
        ) + "\0";
        let mut bytes = std::fs::read(&python.library).unwrap();
        for at in 0..bytes.len() {
            if bytes[at] == b'3' && bytes[at..].starts_with(version.as_bytes()) {
                bytes[at + 2] = b'4';
            }
        }
        write(&library, bytes);
        let code = "import sys; print(sys.version[:4], sys.executable, '/extra' in sys.path, 'é')";
        let output = printed(
            host(code)
                .env(CHOICE, &executable)
                .env("PYTHONPATH", "/extra"),
        );
        assert_eq!(output, format!("3.44 {} True é", executable.display()));
    }
}
