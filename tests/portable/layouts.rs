//! What needs a layout works where one is verified, and elsewhere falls back or is refused.

use python_capi::frame::{self, Hook, Locals};
use python_capi::patch::Patch;
use python_capi::{ErrorKind, Result};

use crate::with_scope;

const VERIFIED: bool = cfg!(all(target_pointer_width = "64", target_endian = "little"));

/// The value where layouts are verified. Elsewhere the refusal must say why.
#[track_caller]
fn needs_layout<T>(outcome: Result<T>) -> Option<T> {
    if VERIFIED {
        return Some(outcome.unwrap());
    }
    let error = outcome.err().expect("it was not refused");
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("layout"), "{error}");
    None
}

#[test]
fn patching_works_or_changes_nothing() {
    with_scope("from collections import deque", |_, scope| {
        let builder = Patch::builder(&scope.eval("deque")?, "__invert__");
        let patch = needs_layout(builder.replace(scope.eval("lambda self: 7")?));
        assert_eq!(scope.repr("~deque()").ok(), patch.map(|_| "7".to_owned()));
        Ok(())
    });
}

#[test]
fn a_hook_works_or_is_refused() {
    with_scope("def add(n): return n + 1", |py, scope| {
        if py.library().version().minor() < 9 {
            let refusal = Hook::install(py, |_, _| Ok(())).map(drop).unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::Unsupported);
            return Ok(());
        }
        let code = scope.eval("add.__code__")?.unbind();
        let hook = needs_layout(Hook::install(py, move |py, locals| {
            match locals.code().is(code.bind(py)) {
                true => Err(python_capi::Error::value_error("hooked")),
                false => Ok(()),
            }
        }));
        assert_eq!(scope.eval("add(1)").is_err(), hook.is_some());
        Ok(())
    });
}

#[test]
fn frames_are_read_either_way() {
    let setup = "
import sys
def outer(first, read):
    captured = first * 2
    return (lambda: captured) and read(sys._getframe())";
    with_scope(setup, |py, scope| {
        let read = py
            .function("read")
            .build(|py, (frame,): (python_capi::Handle,)| {
                let locals = Locals::of(frame.bind(py))?;
                let value = |name| {
                    let index = frame::slot_index(locals.code(), name)?.unwrap();
                    locals.get(index)?.value().unwrap().extract::<i64>()
                };
                Ok([value("first")?, value("captured")?])
            })?;
        let values = scope.eval("outer")?.call((21, read))?;
        assert_eq!(values.extract::<Vec<i64>>()?, [21, 42]);
        Ok(())
    });
}
