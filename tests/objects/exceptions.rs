//! `Exception`, causes, and the standard library's errors, beside what Python raises.

use std::error::Error as _;
use std::ffi::CString;
use std::io::{self, ErrorKind as Kind};
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use anyhow::Context;
use python_capi::{Error, ErrorKind, Exception, IntoPython, Object, Python, Result};

use crate::{Scope, message, support, with};

#[rustfmt::skip]
const CLASSES: &[Exception] = {
    use python_capi::Exception::*;
    &[
        ArithmeticError, AssertionError, AttributeError, BaseException, BaseExceptionGroup,
        BlockingIOError, BrokenPipeError, BufferError, BytesWarning, ChildProcessError,
        ConnectionAbortedError, ConnectionError, ConnectionRefusedError, ConnectionResetError,
        DeprecationWarning, EOFError, EncodingWarning, Exception, ExceptionGroup, FileExistsError,
        FileNotFoundError, FloatingPointError, FutureWarning, GeneratorExit, ImportCycleError,
        ImportError, ImportWarning, IndentationError, IndexError, InterruptedError,
        IsADirectoryError, KeyError, KeyboardInterrupt, LookupError, MemoryError,
        ModuleNotFoundError, NameError, NotADirectoryError, NotImplementedError, OSError,
        OverflowError, PendingDeprecationWarning, PermissionError, ProcessLookupError,
        PythonFinalizationError, RecursionError, ReferenceError, ResourceWarning, RuntimeError,
        RuntimeWarning, StopAsyncIteration, StopIteration, SyntaxError, SyntaxWarning, SystemError,
        SystemExit, TabError, TimeoutError, TypeError, UnboundLocalError, UnicodeDecodeError,
        UnicodeEncodeError, UnicodeError, UnicodeTranslateError, UnicodeWarning, UserWarning,
        ValueError, Warning, ZeroDivisionError,
    ]
};

/// `error` shows as, and is, the exception that `expression` gives or raises.
#[track_caller]
fn assert_twin(s: &Scope<'_>, error: Error, expression: &str) -> Result<()> {
    let twin = s.eval(expression).map_or_else(|it| it, Error::from_value);
    assert_eq!(error.to_string(), twin.to_string(), "{expression}");
    assert_eq!(error.value(s.py)?.repr()?, twin.value(s.py)?.repr()?);
    Ok(())
}

#[test]
fn every_built_in_class_is_named_and_made_as_in_python() {
    let setup = "
import builtins
left = {
    name for name, it in vars(builtins).items()
    if isinstance(it, type) and issubclass(it, BaseException) and it.__name__ == name and name[0] != '_'
}
";
    with(setup, |s| {
        for &class in CLASSES {
            let name = format!("{class:?}");
            if !s.eval("builtins")?.hasattr(&name)? {
                assert_eq!(
                    class.class(s.py).unwrap_err().kind(),
                    ErrorKind::MissingSymbol
                );
                assert!(!Error::value_error("").is(s.py, class));
                continue;
            }
            assert!(class.class(s.py)?.is(&s.eval(&name)?));
            s.eval("left")?.call_method("remove", (&name,))?;
            assert_twin(s, class.error("text"), &format!("{name}('text')"))?;
            assert_twin(s, class.error(String::new()), &format!("{name}('')"))?;
            assert_twin(s, class.error(()), &format!("{name}()"))?;
            assert_twin(s, class.error(7), &format!("{name}(7)"))?;
            assert_twin(s, class.error((2, "b")), &format!("{name}(2, 'b')"))?;
        }
        assert_eq!(s.repr("left")?, "set()");
        let error = Exception::KeyError.error(1);
        assert!(error.is(s.py, Exception::LookupError) && !error.is(s.py, Exception::IndexError));
        Ok(())
    });
}

#[test]
fn an_error_of_text_is_raised_and_tested_as_in_python() {
    let setup = "
def caught(fail):
    try:
        try: 1 / 0
        except ZeroDivisionError: fail()
    except BaseException as error: return repr(error), repr(error.__context__)
def twin(cls):
    def fail(): raise cls('text')
    return caught(fail)";
    with(setup, |s| {
        for &class in CLASSES.iter().filter(|it| it.class(s.py).is_ok()) {
            let fail = s.py.function("fail");
            let fail = fail.build(move |_, ()| Err::<(), _>(class.error("text")))?;
            let expected = s.eval("twin")?.call((class.class(s.py)?,))?;
            assert_eq!(s.eval("caught")?.call((fail,))?.repr()?, expected.repr()?);

            let error = class.error("text");
            for base in CLASSES.iter().filter_map(|it| it.class(s.py).ok()) {
                assert_eq!(
                    error.is_instance(&base),
                    error.value(s.py)?.is_instance(&base)?
                );
            }
        }
        Ok(())
    });
}

#[test]
fn a_key_error_keeps_its_key() {
    struct Failing(Error);
    impl<'py> python_capi::IntoPython<'py> for Failing {
        fn into_python(self, _: python_capi::Python<'py>) -> Result<Object<'py>> {
            Err(self.0)
        }
    }
    with("", |s| {
        for key in ["it's", "\"'", "a\\b", "\n", "é", "\u{a0}", "\u{7f}"] {
            s.set("key", key)?;
            let error = Exception::KeyError.error(key);
            assert_twin(s, error, "KeyError(key)")?;
            // A collection adds its place to any other text.
            let in_list =
                s.py.list([Failing(Exception::KeyError.error(key.to_owned()))]);
            assert_twin(s, in_list.unwrap_err(), "KeyError(key)")?;
        }
        for source in ["(1, 2)", "()", "None", "object()", "KeyError(1)"] {
            let key = s.eval(source)?;
            let error = Exception::KeyError.error(key.clone().unbind());
            let (kept,): (Object<'_>,) = error.value(s.py)?.getattr("args")?.extract()?;
            assert!(kept.is(&key), "{source}");
        }
        Ok(())
    });
}

#[test]
fn an_error_of_text_needs_no_python_and_any_other_is_shown_after_it_has_gone() {
    support::in_fresh_process(|| {
        let shown = [
            Exception::KeyError.error("k"),
            Exception::StopIteration.error(()),
            Exception::OSError.error(String::from("x")),
        ];
        assert_eq!(
            shown.map(|error| error.to_string()),
            ["KeyError: 'k'", "StopIteration", "OSError: x"]
        );
        assert!(
            Exception::KeyError
                .error(1)
                .to_string()
                .starts_with("KeyError: <")
        );

        let left = Python::attach(|_| Err::<(), _>(Exception::KeyError.error(vec![1, 2])));
        let own = Python::attach_with_error(|py| py.run("{}[3]").context("in row 3"));
        assert_eq!(Exception::KeyError.error(1).to_string(), "KeyError: 1");
        // SAFETY: no other thread uses Python, and no object is left but in the errors.
        unsafe { Python::finalize() }.unwrap();
        assert_eq!(message(left), "KeyError: [1, 2]");
        assert!(format!("{:#}", own.unwrap_err()).starts_with("in row 3: KeyError: 3: at "));
        let late = Python::attach_with_error(|_| anyhow::Ok(())).unwrap_err();
        assert_eq!(
            late.downcast::<Error>().unwrap().kind(),
            ErrorKind::Finalized
        );
    });
}

/// An argument whose conversion runs a function.
struct Converted(fn(Python<'_>) -> Result<Object<'_>>);

impl<'py> IntoPython<'py> for Converted {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        self.0(py)
    }
}

#[test]
fn threads_that_share_an_error_get_one_exception() {
    const THREADS: usize = 4;
    static ARRIVED: AtomicUsize = AtomicUsize::new(0);
    let error = Exception::ValueError.error(Converted(|py| {
        py.detach(|| {
            while ARRIVED.load(SeqCst) < THREADS {
                thread::yield_now();
            }
        });
        py.eval("object()")
    }));
    let barrier = Barrier::new(THREADS);
    let address = |py: Python<'_>| {
        py.detach(|| barrier.wait());
        ARRIVED.fetch_add(1, SeqCst);
        Ok(error.value(py)?.as_ptr().addr())
    };
    let addresses = thread::scope(|scope| {
        let threads = [(); THREADS].map(|()| scope.spawn(|| Python::attach(address).unwrap()));
        threads.map(|thread| thread.join().unwrap())
    });
    assert_eq!(addresses, [addresses[0]; THREADS]);
}

#[test]
fn an_argument_that_cannot_be_converted_gives_its_failure() {
    with("", |s| {
        let error = Exception::KeyError.error(Converted(|py| py.eval("1 / 0")));
        assert_twin(s, error, "1 / 0")?;
        let error = Exception::KeyError.error(Converted(|_| panic!("on purpose")));
        let first = std::panic::AssertUnwindSafe(|| error.value(s.py).map(drop));
        assert!(std::panic::catch_unwind(first).is_err());
        assert!(message(error.value(s.py)).ends_with("a KeyError panicked"));
        assert!(error.to_string().starts_with("KeyError: <"));
        Ok(())
    });
}

#[test]
fn a_cause_is_as_in_raise_from() {
    let setup = "
original = KeyError('k')
def fail(): raise original
def caught(function):
    try: function(fail)
    except Exception as error: return error
";
    with(setup, |s| {
        let relay = s.py.function("relay").build(|_, (f,): (Object<'_>,)| {
            let inner = |cause| Exception::OSError.error(7).with_cause(cause);
            (f.call(())).map_err(|cause| Error::value_error("row").with_cause(inner(cause)))
        })?;
        s.set("relay", relay)?;
        s.run(
            "
error = caught(relay)
assert repr(error) == \"ValueError('row')\" and error.__suppress_context__
assert repr(error.__cause__) == 'OSError(7)' and error.__cause__.__cause__ is original
",
        )?;
        let error = s.eval("fail()").unwrap_err();
        let error = error.with_cause(io::Error::from(Kind::NotFound));
        assert!(error.kind() == ErrorKind::Exception && error.is(s.py, Exception::KeyError));
        assert!(
            error
                .cause(s.py)
                .unwrap()
                .is(s.py, Exception::FileNotFoundError)
        );
        assert_eq!(error.source().unwrap().to_string(), "entity not found");
        assert!(format!("{error:?}").contains("direct cause"));
        Ok(())
    });
}

#[test]
fn the_question_mark_raises_what_python_would() {
    type Fail = fn() -> Result<()>;
    let cases: [(&str, Fail); 6] = [
        ("int('x')", || Ok(_ = "x".parse::<i32>()?)),
        ("float('x')", || Ok(_ = "x".parse::<f64>()?)),
        ("(300).to_bytes(1, 'big')", || Ok(_ = u8::try_from(300)?)),
        ("open('a\\0')", || Ok(_ = CString::new("a\0")?)),
        ("chr(0x110000)", || Ok(_ = char::try_from(0x11_0000_u32)?)),
        ("a, b = [1]", || Ok(_ = <[u8; 2]>::try_from(&[1][..])?)),
    ];
    with("", |s| {
        for (statement, fail) in cases {
            let class = |error: Error| error.value(s.py)?.get_type();
            let (found, expected) = (fail().unwrap_err(), s.run(statement).unwrap_err());
            assert!(class(found)?.is(&class(expected)?), "{statement}");
        }
        Ok(())
    });
}

#[test]
fn bad_utf8_is_the_error_that_decoding_raises() {
    const BYTES: &[u8] = b"a\x80\x90\xa0\xbf\xc0\xc2\xe0\xe2\xed\xf0\xf4\xf5\xff";
    with("", |s| {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let length = random.usize(1..6);
            let bytes = Vec::from_iter((0..length).map(|_| BYTES[random.usize(..BYTES.len())]));
            let Err(error) = String::from_utf8(bytes.clone()) else {
                continue;
            };
            let borrowed = Error::from(error.utf8_error());
            let (value, start) = (borrowed.value(s.py)?, error.utf8_error().valid_up_to());
            assert!(value.getattr("start")?.eq(start)?);
            assert_eq!(borrowed.to_string(), format!("UnicodeDecodeError: {value}"));
            s.set("data", bytes)?;
            assert_twin(s, error.into(), "data.decode()")?;
        }
        Ok(())
    });
}

#[test]
fn an_io_error_keeps_its_kind_in_both_directions() {
    let kinds = [
        (Kind::AlreadyExists, "EEXIST"),
        (Kind::BrokenPipe, "EPIPE"),
        (Kind::ConnectionAborted, "ECONNABORTED"),
        (Kind::ConnectionRefused, "ECONNREFUSED"),
        (Kind::ConnectionReset, "ECONNRESET"),
        (Kind::Interrupted, "EINTR"),
        (Kind::IsADirectory, "EISDIR"),
        (Kind::NotADirectory, "ENOTDIR"),
        (Kind::NotFound, "ENOENT"),
        (Kind::PermissionDenied, "EACCES"),
        (Kind::TimedOut, "ETIMEDOUT"),
        (Kind::WouldBlock, "EAGAIN"),
        (Kind::Other, "EIO"),
    ];
    with("import errno", |s| {
        for (kind, code) in kinds {
            s.run(&format!("error = OSError(errno.{code}, 'why')"))?;
            let raised = Error::from(io::Error::new(kind, "why")).value(s.py)?;
            assert_eq!(raised.repr()?, s.repr("type(error)('why')")?);
            for source in ["error", "type('Own', (type(error),), {})()"] {
                let exception = s.eval(source)?;
                let error = io::Error::from(Error::from_value(exception.clone()));
                assert_eq!(error.kind(), kind, "{code}");
                assert!(Error::from(error).value(s.py)?.is(&exception));
            }
        }
        let kind = |error: Error| io::Error::from(error).kind();
        assert_eq!(kind(Exception::TimeoutError.error("x")), Kind::TimedOut);
        assert_eq!(kind(Exception::OSError.error((2, "x"))), Kind::NotFound);
        assert_eq!(kind(Exception::KeyboardInterrupt.error(())), Kind::Other);
        let back = io::Error::from(Error::from(io::Error::from_raw_os_error(2)));
        assert_eq!(back.raw_os_error(), Some(2));
        Ok(())
    });
}
