use std::thread;

use python_capi::{CApi, Error, ErrorKind, Python};

use crate::{message, support, with};

const CHAIN: &str = "
def inner(): return {}['k']
def outer():
    try: inner()
    except KeyError as error: raise ValueError('bad row') from error
";

#[test]
fn type_value_and_cause() {
    with(CHAIN, |s| {
        let error = s.eval("outer()").unwrap_err();
        assert_eq!(
            (error.kind(), error.to_string().as_str()),
            (ErrorKind::Exception, "ValueError: bad row")
        );
        assert!(
            error.is_instance(&s.eval("(KeyError, ValueError)")?)
                && error.is_instance(&CApi::PyExc_Exception(s.py)?)
        );
        assert!(!error.is_instance(&s.eval("KeyError")?) && !error.is_instance(&s.eval("1")?));
        assert_eq!(
            error.value(s.py)?.getattr("args")?.to_string(),
            "('bad row',)"
        );
        let cause = error.cause(s.py).unwrap();
        assert_eq!(cause.to_string(), "KeyError: 'k'");
        assert!(cause.cause(s.py).is_none());
        assert!(
            s.eval("'x'")?
                .extract::<i32>()
                .unwrap_err()
                .is_instance(&s.eval("TypeError")?)
        );
        Ok(())
    });
}

#[test]
fn the_traceback_is_the_one_python_prints() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.py");
    std::fs::write(&path, format!("{CHAIN}outer()\n")).unwrap();
    let printed =
        support::run(std::process::Command::new(&support::python().executable).arg(&path)).stderr;
    with("", |s| {
        let traceback = s.py.load_file("rows", &path).unwrap_err().traceback(s.py);
        assert!(traceback.contains("direct cause") && traceback.ends_with("ValueError: bad row\n"));
        // Some versions' executables and `traceback` modules draw the carets differently.
        let lines = |text: &str| {
            Vec::from_iter(
                text.lines()
                    .filter(|line| !line.contains('^'))
                    .map(str::to_owned),
            )
        };
        assert_eq!(lines(&traceback), lines(&printed));
        assert_eq!(
            Error::type_error("early").traceback(s.py),
            "TypeError: early\n"
        );
        Ok(())
    });
}

#[test]
fn odd_exceptions_are_errors_like_any_other() {
    with(
        "import json\nclass Shy(Exception):\n  def __str__(self): raise Shy()",
        |s| {
            assert_eq!(message(s.run("raise SystemExit(3)")), "SystemExit: 3");
            assert_eq!(
                message(s.run("raise KeyboardInterrupt")),
                "KeyboardInterrupt"
            );
            assert_eq!(
                message(s.run("raise Shy()")),
                "Shy: <exception str() failed>"
            );
            assert_eq!(
                message(s.run("raise ValueError('\\udc80')")),
                "ValueError: \\udc80"
            );
            assert!(
                message(s.run("json.loads('')")).starts_with("JSONDecodeError: Expecting value")
            );
            assert_eq!(
                Error::from_value(s.eval("1")?).to_string(),
                "TypeError: expected an instance of BaseException, got int"
            );
            assert!(Error::take(s.py).is_none());
            Ok(())
        },
    );
}

#[test]
fn an_error_is_shown_and_dropped_on_any_thread() {
    let left = Python::attach(|py| py.eval("1 / 0").map(drop)).unwrap_err();
    let smuggled = Python::attach(|py| Ok(py.eval("[][0]").unwrap_err())).unwrap();
    let shown = thread::spawn(move || [left.to_string(), smuggled.to_string()])
        .join()
        .unwrap();
    assert_eq!(
        shown,
        [
            "ZeroDivisionError: division by zero",
            "IndexError: list index out of range"
        ]
    );
}

#[test]
fn showing_an_error_never_waits_for_good_on_the_gil() {
    support::in_fresh_process(|| {
        with("", |s| {
            let errors = ["1 / 0", "int('x')", "{}[1]"].map(|source| s.eval(source).unwrap_err());
            // This thread stays attached while it waits for the one that shows them.
            let shown = thread::spawn(move || errors.map(|error| error.to_string()))
                .join()
                .unwrap();
            assert_eq!(shown[0], "ZeroDivisionError: division by zero");
            assert_eq!(
                shown[1],
                "ValueError: invalid literal for int() with base 10: 'x'"
            );
            assert!(shown[2].starts_with("KeyError: "), "{shown:?}");
            Ok(())
        });
    });
}

#[test]
fn a_users_error_comes_back_out() {
    let error = Python::attach(|_| "x".parse::<i32>().map_err(Error::other)).unwrap_err();
    assert_eq!(
        (error.kind(), error.to_string().as_str()),
        (ErrorKind::Other, "invalid digit found in string")
    );
    assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
}

#[test]
fn an_error_keeps_nothing_of_the_one_before_it() {
    let cases = [
        (
            "ValueError('a long first message')",
            "ValueError: a long first message",
        ),
        ("KeyError('k')", "KeyError: 'k'"),
        ("TypeError('short')", "TypeError: short"),
        ("Own(1)", "Own: 1"),
        ("OSError()", "OSError"),
    ];
    with("class Own(Exception): pass", |s| {
        for ((first, first_text), (second, text)) in
            cases.iter().flat_map(|a| cases.map(|b| (a, b)))
        {
            assert_eq!(Error::from_value(s.eval(first)?).to_string(), *first_text);
            assert_eq!(Error::from_value(s.eval(second)?).to_string(), text);
        }
        let exception = s.eval("Own()")?;
        let weak = s.py.import("weakref")?.call_method("ref", (&exception,))?;
        drop(Error::from_value(exception));
        assert!(weak.call(())?.is_none());
        Ok(())
    });
}

#[test]
fn debug_shows_the_traceback_after_the_first_line() {
    // With no other test's thread to keep the GIL.
    support::in_fresh_process(|| {
        let fail = |py: Python<'_>| {
            py.load_source("rows", CHAIN)?
                .call_method("outer", ())
                .map(drop)
        };
        let (attached, traceback) = Python::attach(|py| {
            let error = fail(py).unwrap_err();
            Ok((format!("{error:?}"), error.traceback(py)))
        })
        .unwrap();
        assert_eq!(
            attached,
            format!("ValueError: bad row\n{}", traceback.trim_end())
        );
        assert!(attached.contains("line 5, in outer"));
        let error = Python::attach(fail).unwrap_err();
        assert_eq!(format!("{error:?}"), attached);
        assert_eq!(
            format!("{:?}", Error::from(std::io::Error::other(error))),
            attached
        );

        with("", |s| {
            let never_raised = Error::from_value(s.eval("KeyError(1)")?);
            assert_eq!(format!("{never_raised:?}"), "KeyError: 1");
            // This thread keeps the GIL, so the other one gives up on the traceback.
            let error = fail(s.py).unwrap_err();
            let shown = thread::spawn(move || format!("{error:?}")).join().unwrap();
            assert_eq!(shown.lines().next(), Some("ValueError: bad row"));
            Ok(())
        });
    });
}

#[test]
fn an_exception_survives_being_wrapped() {
    use std::io;
    let setup = "
original = KeyError('k')
def fail(): raise original from ValueError('why')
def caught(f, *args):
    try: f(*args)
    except Exception as error: return error
";
    with(setup, |s| {
        let wrappers: [fn(Error) -> Error; 4] = [
            |error| io::Error::other(error).into(),
            |error| Error::other(io::Error::new(io::ErrorKind::InvalidData, error)),
            |error| io::Error::other(io::Error::other(error)).into(),
            Error::other,
        ];
        for wrap in wrappers {
            let relay =
                s.py.function("relay")
                    .build(move |_, (f,): (python_capi::Object<'_>,)| f.call(()).map_err(wrap))?;
            s.set("relay", relay)?;
            assert_eq!(s.repr("caught(relay, fail) is original")?, "True");
            let error = wrap(s.eval("fail()").unwrap_err());
            assert_eq!(error.cause(s.py).unwrap().to_string(), "ValueError: why");
            assert!(wrap(Error::type_error("no")).is_instance(&s.eval("TypeError")?));
        }
        let plain = Error::from(io::Error::other("no"));
        assert!(plain.is_instance(&s.eval("OSError")?));
        Ok(())
    });
}

/// As in a C callback that Python calls while an exception propagates.
#[test]
fn showing_an_error_leaves_a_pending_exception_alone() {
    let shows: [fn(&Error) -> String; 3] = [
        |error| error.to_string(),
        |error| format!("{error:?}"),
        |error| format!("{:?}", std::error::Error::source(error).map(<_>::to_string)),
    ];
    let setup = "
class Own(Exception):
    def __str__(self): return 'own'
def fail(): raise Own() from KeyError(1)
";
    with(setup, |s| {
        let (set, pending) = (CApi::symbols().PyErr_SetNone().get()?, s.eval("EOFError")?);
        for show in shows {
            let [first, second] = [(); 2].map(|()| s.eval("fail()").unwrap_err());
            let expected = show(&first);
            // SAFETY: the thread is attached, and the exception is taken before the token's next use.
            unsafe { set(pending.as_ptr()) };
            let shown = show(&second);
            let left = Error::take(s.py).map(|error| error.to_string());
            assert_eq!((shown, left.as_deref()), (expected, Some("EOFError")));
        }
        Ok(())
    });
}

#[test]
fn a_message_of_any_length_is_shown_whole() {
    with("", |s| {
        for length in [0, 1, 249, 250, 251, 5000] {
            let message = "é".repeat(length);
            let error = Error::new(&s.eval("ValueError")?, &message);
            let colon = if length == 0 { "" } else { ": " };
            assert_eq!(error.to_string(), format!("ValueError{colon}{message}"));
        }
        Ok(())
    });
}
