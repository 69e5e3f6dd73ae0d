use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use python_capi::{Error, Object, Result};

use crate::{message, with};

#[test]
fn keywords_defaults_and_docstring() {
    with("import inspect", |s| {
        let function =
            s.py.function("f")
                .doc("Joins.")
                .param("a")
                .optional("b", "é")
                .keyword_only()
                .optional("c", [1])
                .param("d");
        let function = function.build(|_, (a, b, c, d): (i64, String, Vec<i32>, bool)| {
            Ok(format!("{a} {b} {c:?} {d}"))
        })?;
        s.globals.set_item("f", function)?;
        assert_eq!(s.eval("f(1, d=True)")?.as_str()?, "1 é [1] true");
        assert_eq!(
            s.eval("f(d=False, c=(), b='x', a=2)")?.as_str()?,
            "2 x [] false"
        );
        assert_eq!(
            s.repr("f, f.__qualname__, f.__doc__")?,
            "(<built-in function f>, 'f', 'Joins.')"
        );
        let expected = if s.py.library().version().minor() > 7 {
            "(a, b='\\xe9', *, c=..., d)"
        } else {
            "None"
        };
        assert_eq!(s.eval("f.__text_signature__")?.to_string(), expected);
        for (call, fault) in [
            ("f(d=True)", "f() missing required argument 'a'"),
            (
                "f(1, 'b', [], True)",
                "f() takes at most 2 positional arguments (4 given)",
            ),
            ("f(1, a=1)", "f() got multiple values for argument 'a'"),
            ("f(1, e=1)", "f() got an unexpected keyword argument 'e'"),
            (
                "f(1, c=[1, None], d=True)",
                "expected an integer (i32), got NoneType at f() argument 'c'[1]",
            ),
        ] {
            assert_eq!(message(s.eval(call)), format!("TypeError: {fault}"));
        }
        Ok(())
    });
}

#[test]
fn unnamed_and_variadic_parameters() {
    with("import inspect", |s| {
        s.globals.set_item(
            "twice",
            s.py.function("twice")
                .build(|_, (f, x): (Object<'_>, Object<'_>)| f.call((f.call((x,))?,)))?,
        )?;
        s.globals
            .set_item("nothing", s.py.function("nothing").build(|_, ()| Ok(()))?)?;
        s.globals.set_item(
            "any",
            s.py.function("any")
                .build_variadic(|py, args, keywords| Ok((py.tuple(args)?, keywords.cloned())))?,
        )?;
        assert_eq!(
            s.repr("twice(lambda n: n * 3, 2), nothing(), next(iter(nothing, 1))")?,
            "(18, None, None)"
        );
        assert_eq!(
            s.repr("any(), any(1, k=2), any(**{})")?,
            "(((), None), ((1,), {'k': 2}), ((), None))"
        );
        assert_eq!(
            s.repr("str(inspect.signature(twice))")?,
            "'(arg1, arg2, /)'"
        );
        assert_eq!(
            message(s.eval("twice(1, arg2=1)")),
            "TypeError: twice() got a keyword for the positional-only argument 'arg2'"
        );
        Ok(())
    });
}

#[test]
fn a_closure_borrows_its_arguments() {
    with("", |s| {
        let f =
            s.py.function("f")
                .param("text")
                .optional("data", &b"ab"[..]);
        let f = f.optional("other", ()).build(
            |_, (text, data, other): (&str, &[u8], Option<&Object<'_>>)| {
                Ok((&text[1..], data, other))
            },
        )?;
        s.set("f", f)?;
        assert_eq!(
            s.repr("f('aé'), f(other=[], data=b'', text='x' * 3)")?,
            "(('é', b'ab', None), ('xx', b'', []))"
        );
        assert_eq!(
            message(s.eval("f('a', 'b')")),
            "TypeError: expected bytes, got str at f() argument 'data'"
        );
        Ok(())
    });
}

#[test]
fn a_bad_description_is_refused() {
    with("", |s| {
        let two = |function: python_capi::FunctionBuilder<'_>| {
            message(function.build(|_, (_, _): (i8, i8)| Ok(())))
        };
        let f = || s.py.function("f");
        assert_eq!(
            two(f().param("a")),
            "ValueError: f() names 1 parameters, but its closure takes 2"
        );
        assert_eq!(
            two(f().param("a").param("a")),
            "ValueError: f() has two parameters named 'a'"
        );
        assert!(two(f().param("a").param("b)\n--")).contains("not an identifier"));
        assert!(
            two(f().optional("a", 1).param("b"))
                .contains("needs 'b' before its optional parameters")
        );
        assert!(two(f().doc("a\0b")).contains("cannot hold NUL"));
        Ok(())
    });
}

#[test]
fn a_closure_lives_as_long_as_its_function() {
    let total = Arc::new(AtomicI64::new(0));
    // Once a second thread has run, 3.13t keeps ordinary modules for good.
    let setup = "import threading; t = threading.Thread(); t.start(); t.join()";
    with(setup, |s| {
        let captured = Arc::clone(&total);
        let add =
            s.py.function("add")
                .build(move |_, (n,): (i64,)| Ok(captured.fetch_add(n, Ordering::Relaxed)))?;
        s.globals.set_item("add", add)?;
        s.run("import gc; gc.collect(); add(2); add(3)")?;
        assert_eq!(
            (total.load(Ordering::Relaxed), Arc::strong_count(&total)),
            (5, 2)
        );
        s.run("type(add.__self__)('made by Python'); vars(add.__self__).clear(); add(0)")?;
        s.run("del add")?;
        assert_eq!(Arc::strong_count(&total), 1);
        Ok(())
    });
}

#[test]
fn errors_and_panics_become_exceptions() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("in a destructor");
        }
    }
    with(
        "def boom(): raise KeyError('from Python')\ndef catch(f, *a):\n  try: f(*a)\n  except Exception as e: return e",
        |s| {
            let fail = s.py.function("fail").build(
                |_, (how, callback): (u8, Object<'_>)| -> Result<()> {
                    match how {
                        0 => Err(Error::other("mine")),
                        1 => Err(std::fs::read("/no/such/file").unwrap_err().into()),
                        2 => panic!("at {how}"),
                        3 => std::panic::panic_any(Bomb),
                        _ => callback.call(()).map(drop),
                    }
                },
            )?;
            s.globals.set_item("fail", fail)?;
            assert_eq!(
                s.repr("catch(fail, 0, 0).args, type(catch(fail, 1, 0))")?,
                "(('mine',), <class 'FileNotFoundError'>)"
            );
            assert_eq!(
                message(s.eval("fail(2, 0)")),
                "RuntimeError: Rust code panicked: at 2"
            );
            assert_eq!(
                message(s.eval("fail(3, 0)")),
                "RuntimeError: Rust code panicked: (no message)"
            );
            assert!(
                s.eval("fail(4, boom)")
                    .unwrap_err()
                    .traceback(s.py)
                    .ends_with("in boom\nKeyError: 'from Python'\n")
            );
            let while_handling = s
                .run("try: 1 / 0\nexcept Exception: fail(0, 0)")
                .unwrap_err();
            assert!(while_handling.traceback(s.py).contains("During handling"));

            // The closure is dropped while an exception is propagating, and panics.
            let bomb = Bomb;
            let doomed =
                s.py.function("doomed")
                    .build(move |_, ()| Ok(size_of_val(&bomb)))?;
            s.globals.set_item("held", s.py.list([doomed])?)?;
            assert_eq!(
                message(s.eval("[held.pop(), 1 / 0]")),
                "ZeroDivisionError: division by zero"
            );
            Ok(())
        },
    );
}

#[test]
fn modules_and_exception_classes() {
    with("import importlib.util, pickle", |s| {
        let (host, io) = (s.py.new_module("host")?, s.py.new_module("host.io")?);
        let class =
            s.py.new_exception("host.Refused", "No.", Some(&s.eval("ValueError")?))?;
        host.setattr("Refused", &class)?;
        let class = class.unbind();
        s.py.function("read").add_to(&io, move |py, ()| {
            Err::<(), _>(Error::new(class.bind(py), "closed"))
        })?;
        s.run("import host.io\nfrom host.io import read")?;
        assert_eq!(message(s.eval("read()")), "Refused: closed");
        assert_eq!(
            s.repr(
                "host.Refused.__doc__, host.Refused.__base__, importlib.util.find_spec('host').name"
            )?,
            "('No.', <class 'ValueError'>, 'host')"
        );
        assert_eq!(s.repr("pickle.loads(pickle.dumps(read)) is read")?, "True");
        assert!(message(s.py.new_exception("Plain", "", None)).contains("module.Name"));
        assert!(
            message(s.py.new_exception("a.B", "", Some(&s.eval("int")?)))
                .contains("expected an exception class")
        );
        assert!(message(s.py.new_module("absent.child")).starts_with("ModuleNotFoundError"));
        Ok(())
    });
}

#[test]
fn inspect_reads_the_signature_of_whatever_is_built() {
    with("import inspect", |s| {
        let build = |name: &str, parameter: &str| {
            let function = s.py.function(name).doc("Text.").optional(parameter, -1);
            function.build(|_, (_,): (i8,)| Ok(()))
        };
        for keyword in s.py.import("keyword")?.getattr("kwlist")?.iter()? {
            assert!(message(build("f", keyword?.as_str()?)).contains("is a keyword of Python"));
        }
        assert!(message(build("f", "größe")).contains("is not ASCII"));
        for (name, parameter) in [("größe", "match"), ("a.b", "self"), ("from", "from_")] {
            s.set("f", build(name, parameter)?)?;
            assert_eq!(
                s.repr("str(inspect.signature(f)), f.__doc__")?,
                format!("('({parameter}=-1)', 'Text.')")
            );
        }
        Ok(())
    });
}
