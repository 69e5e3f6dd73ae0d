//! A Python whose layout is not known, or is not as listed.

use python_capi::frame::{Hook, Locals};
use python_capi::{CApi, ErrorKind, Python};

use crate::agreement::GENERATED;
use crate::{support, with_scope};

fn assert_hooks_are_refused(py: Python<'_>, reason: &str) {
    let error = Hook::install(py, |_, _| Ok(())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    let reason = if support::python().minor < 9 {
        "3.9 or later"
    } else {
        reason
    };
    assert!(error.to_string().contains(reason), "{error}");
}

#[test]
fn an_unknown_version_reads_through_f_locals() {
    support::in_fresh_process(|| {
        python_capi::__private::forget_frame_layout();
        with_scope(|py, scope| {
            assert_hooks_are_refused(py, "frame layout");
            let free_threaded = support::python().free_threaded;
            scope.set("idle_too", !free_threaded)?;
            scope.run(GENERATED)?;
            scope
                .run("count = exercise(range(30), compare, idle_too); assert count > 150, count")?;
            scope.run("class Body:\n    member = 1\n    assert compare(here())['member'] == 1")?;
            let suspended = Locals::of(&scope.eval("(n for n in [1]).gi_frame")?);
            assert_eq!(
                suspended.err().map(|error| error.kind()),
                free_threaded.then_some(ErrorKind::Unsupported)
            );
            Ok(())
        });
    });
}

#[test]
fn slots_have_the_same_order_without_a_layout() {
    let names = |scope: &crate::Scope<'_>| {
        scope.run(GENERATED)?;
        scope.run(
            "
def nested(code):
    return [toolbox.local_names(code)] + [nested(c) for c in code.co_consts if hasattr(c, 'co_code')]
sources = [function(seed)[0] for seed in range(60)]
sources.append('def f(x):\\n def g(z): return x, [lambda: x for x in z], [lambda: b for b in z]')
",
        )?;
        Ok(scope
            .eval("[nested(compile(source, '', 'exec')) for source in sources]")?
            .to_string())
    };
    let Some(child) = support::fresh().run(|| {
        python_capi::__private::forget_frame_layout();
        with_scope(|_, scope| names(scope).map(|names| println!("{names}")));
    }) else {
        return;
    };
    let printed = child.success().stdout;
    with_scope(|_, scope| {
        names(scope).map(|names| assert_eq!(printed.lines().next().unwrap(), names))
    });
}

#[test]
fn a_layout_that_the_debug_offsets_deny_is_not_used() {
    let position = match support::python().minor {
        ..13 => return support::skip("it needs Python 3.13"),
        13 => 256,
        14 => 280,
        _ => 344,
    };
    support::in_fresh_process(|| {
        with_scope(|py, scope| {
            let runtime = CApi::symbols()._PyRuntime().get()?;
            // SAFETY: this is where the table gives the offset of the slots. Only debuggers read it.
            unsafe { *runtime.cast::<u64>().byte_add(position) += 8 };
            assert_hooks_are_refused(py, "frame layout");
            scope.run("assert (lambda a: compare(here()))(1) == {'a': 1}")
        });
    });
}

#[test]
fn a_slot_that_f_locals_does_not_show_is_refused() {
    let setup = "
def read(frame, name):
    index = toolbox.local_names(frame.f_code).index(name)
    try: return toolbox.frame_local(frame, index)
    except RuntimeError as error: return 'refused' if 'f_locals' in str(error) else error
def outer(x):
    class Body:
        def method(self): return x
        locals()['x'] = 'a member'
        seen = read(here(), 'x')
    def shadowing():
        before = x
        return [x for x in [2]] and read(here(), 'x')
    return Body.seen, shadowing()
";
    support::in_fresh_process(|| {
        python_capi::__private::forget_frame_layout();
        with_scope(|_, scope| {
            scope.run(setup)?;
            let expected = match support::python().minor {
                ..12 => "('refused', 1)",
                _ => "('refused', 'refused')",
            };
            assert_eq!(scope.repr("outer(1)")?, expected);
            Ok(())
        });
    });
}
