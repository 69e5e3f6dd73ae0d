//! Closures as replacements, and the builder's options.

use std::sync::{Arc, Mutex};

use python_capi::patch::Patch;
use python_capi::{CApi, Error, ErrorKind, Python, Result};

use crate::{alone, always};

#[test]
fn a_closure_gets_keywords_and_the_receiver_of_what_it_replaces() {
    alone(|py| {
        let describe = |class: &str, name| {
            Patch::builder(&py.eval(class)?, name).replace_with(|py, original, args, keywords| {
                let result = original.call(py, args, keywords)?;
                Ok((py.tuple(args)?, keywords.cloned(), result))
            })
        };
        let _patches = [
            describe("str", "zfill")?,
            describe("bytes", "split")?,
            describe("dict", "fromkeys")?,
            describe("str", "maketrans")?,
        ];
        always(py, "'1'.zfill(2)", "(('1', 2), None, '01')");
        always(py, "str.zfill('1', 2)", "(('1', 2), None, '01')");
        always(py, "getattr('1', 'zfill')(2)", "(('1', 2), None, '01')");
        always(
            py,
            "b'a'.split(sep=b',')",
            "((b'a',), {'sep': b','}, [b'a'])",
        );
        always(py, "{}.fromkeys('')", "((<class 'dict'>, ''), None, {})");
        always(py, "''.maketrans({})", "(({},), None, {})");
        Ok(())
    });
}

#[test]
fn errors_and_panics_are_raised() {
    alone(|py| {
        let on = |name| Ok::<_, Error>(Patch::builder(&py.eval("deque")?, name));
        let added =
            on("__neg__")?.replace_with(|py, original, args, _| original.call(py, args, None))?;
        assert!(added.original().is_none());
        always(py, "-deque()", "AttributeError");
        let _failing =
            on("__len__")?.replace_with(|_, _, _, _| Err::<(), _>(Error::value_error("no")))?;
        always(py, "len(deque())", "ValueError");
        let _panicking = on("__pos__")?.replace_with(|_, _, _, _| -> Result<()> {
            std::panic::resume_unwind(Box::new("no"))
        })?;
        always(py, "+deque()", "RuntimeError");
        Ok(())
    });
}

#[test]
fn a_closure_that_indexes_may_nest_fail_and_revert_itself() {
    alone(|py| {
        py.run("import numpy; values = numpy.arange(3)")?;
        let builder = Patch::builder(&py.eval("numpy.ndarray")?, "__getitem__");
        let nesting = builder
            .clone()
            .replace_with(
                |py, original, args, keywords| match args[1].extract::<i64>()? {
                    -1 => args[0].get_item(-1),
                    -2 => args[0].get_item(2),
                    _ => original.call(py, args, keywords),
                },
            )?;
        always(py, "(int(values[1]), int(values[-2]))", "(1, 2)");
        always(py, "values[3]", "IndexError");

        let slot = Arc::new(Mutex::new(None));
        let own = Arc::clone(&slot);
        let once = builder.replace_with(move |py, original, args, keywords| {
            drop(own.lock().unwrap().take());
            Ok((
                Arc::strong_count(&own),
                original.call(py, args, keywords)?.extract::<i64>()?,
            ))
        })?;
        *slot.lock().unwrap() = Some(once);
        assert_eq!(py.eval("values[-2]")?.to_string(), "(2, 2)");
        py.run("import gc; gc.collect()")?;
        assert_eq!(Arc::strong_count(&slot), 1);

        // Last, since 3.13t stops freeing functions once a second thread has run.
        // Python's limit on recursion assumes more stack than a test's thread has.
        let thread = std::thread::Builder::new().stack_size(64 << 20);
        let recurse = || Python::attach(|py| py.run("values[-1]"));
        let endless = py.detach(|| thread.spawn(recurse).unwrap().join().unwrap());
        let endless = endless.unwrap_err().to_string();
        assert!(endless.starts_with("RecursionError"), "{endless}");
        drop(nesting);
        always(py, "int(values[-2])", "1");
        Ok(())
    });
}

#[test]
fn not_implemented_error_can_decline() {
    alone(|py| {
        py.run("class Other:\n def __rsub__(self, left): return 'reflected'")?;
        py.run("def unwilling(self, other): raise NotImplementedError")?;
        let builder = Patch::builder(&py.eval("deque")?, "__sub__");
        let patch = builder.clone().replace(py.eval("unwilling")?)?;
        always(py, "deque() - Other()", "NotImplementedError");
        drop(patch);

        let builder = builder.map_not_implemented();
        let patch = builder.clone().replace(py.eval("unwilling")?)?;
        always(py, "deque() - Other()", "'reflected'");
        always(py, "deque() - 1", "TypeError");
        drop(patch);

        let _patch = builder.replace_with(|py, _, args, _| match args[1].extract::<i64>() {
            Ok(_) => Err::<(), _>(Error::value_error("another error")),
            Err(_) => Err(Error::new(&CApi::PyExc_NotImplementedError(py)?, "")),
        })?;
        always(py, "deque() - Other()", "'reflected'");
        always(py, "deque() - 1", "ValueError");
        Ok(())
    });
}

#[test]
fn a_partial_patch_needs_opting_in() {
    alone(|py| {
        py.run("import operator; one = 1")?;
        let builder = Patch::builder(&py.eval("int")?, "__add__");
        let refusal = builder.clone().replace(py.eval("max")?).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::Unsupported);
        assert!(refusal.to_string().contains("allow_partial"), "{refusal}");

        // SAFETY: the replacement differs from the original only where that declines.
        let builder = unsafe { builder.allow_partial() };
        let patch = builder.replace_with(|py, original, args, _| match args[1].as_str() {
            Ok(text) => py.tuple([text]),
            Err(_) => original.call(py, args, None),
        })?;
        always(
            py,
            "(one + 'a', operator.add(one, 2), one + True)",
            "(('a',), 3, 2)",
        );
        drop(patch);
        always(py, "one + 'a'", "TypeError");
        always(py, "operator.add(one, 2)", "3");
        Ok(())
    });
}

#[test]
fn new_may_return_anything_after_opting_in() {
    alone(|py| {
        let builder = Patch::builder(&py.eval("deque")?, "__new__");
        let patch = builder.clone().replace_with(|_, _, _, _| Ok("proxy"))?;
        always(py, "deque()", "TypeError");
        drop(patch);
        // SAFETY: no C code makes a deque in this test.
        let _patch =
            unsafe { builder.allow_any_instance() }.replace_with(|_, _, _, _| Ok("proxy"))?;
        always(py, "deque()", "'proxy'");
        Ok(())
    });
}

#[test]
fn replace_must_return_the_kind_of_string_that_c_code_reads() {
    alone(|py| {
        py.run("import io; file = io.TextIOWrapper(io.BytesIO(), 'utf-8', newline='\\r\\n')")?;
        for (class, call) in [
            ("bytes", "b'a'.replace(b'a', b'')"),
            ("str", "file.write('a\\n')"),
        ] {
            let builder = Patch::builder(&py.eval(class)?, "replace");
            let patch = builder.clone().replace(py.eval("lambda *args: 5")?)?;
            always(py, call, "TypeError");
            drop(patch);
            let patch = builder.clone().replace_with(|_, _, _, _| Ok(5))?;
            always(py, call, "TypeError");
            drop(patch);
            let error = builder.replace(py.eval("property(lambda self: lambda *args: 5)")?);
            assert!(
                error
                    .unwrap_err()
                    .to_string()
                    .contains("expected a callable")
            );
        }
        let builder = Patch::builder(&py.eval("str")?, "replace");
        let _patch = builder.clone().replace(py.eval("lambda *args: 'other'")?)?;
        always(py, "'a'.replace('a', '')", "'other'");
        // SAFETY: nothing writes text while this patch is live.
        let _patch = unsafe { builder.allow_partial() }.replace(py.eval("lambda *args: 5")?)?;
        always(py, "'a'.replace('a', '')", "5");
        Ok(())
    });
}
