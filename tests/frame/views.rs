//! Frame objects in each of their states.

use std::ffi::c_void;

use python_capi::ffi::PyObject;
use python_capi::frame::{self, Locals, Slot};
use python_capi::{Error, Object};

use crate::{run, shown, support, with_scope};

const GENERATOR: &str = "
def generate(a):
    b = 'second'
    yield
    del a
    yield
generator = generate('first')
";

#[test]
fn tells_a_value_from_unbound_from_out_of_range() {
    with_scope(|_, scope| {
        scope.run(GENERATOR)?;
        let locals = Locals::of(&scope.eval("generator.gi_frame")?)?;
        assert_eq!(locals.slot_count(), 2);
        assert!(matches!(locals.get(0)?, Slot::Value(value) if value.as_str()? == "first"));
        assert!(matches!(locals.get(1)?, Slot::Unbound));
        assert!(matches!(locals.get(2)?, Slot::OutOfRange));
        assert!(matches!(locals.get(usize::MAX)?, Slot::OutOfRange));
        assert_eq!(frame::slot_index(locals.code(), "missing")?, None);
        assert!(locals.namespace()?.is_none());
        Ok(())
    });
}

#[test]
fn follows_a_generator_however_it_ends() {
    for ending in [
        "list(generator)",
        "generator.close()",
        "del generator",
        "generator.gi_frame.clear()",
    ] {
        // From 3.13 a suspended frame refuses to be cleared.
        if ending.contains("clear") && support::python().minor >= 13 {
            continue;
        }
        with_scope(|_, scope| {
            scope.run(GENERATOR)?;
            let frame = scope.eval("generator.gi_frame")?;
            let locals = Locals::of(&frame)?;
            scope.run("next(generator)")?;
            assert_eq!(shown(&locals, "b")?.unwrap(), "'second'");
            scope.run("next(generator)")?;
            assert_eq!(shown(&locals, "a")?, None);
            scope.run(ending)?;
            scope.run("reuse = [generate(n) for n in range(50)]")?;
            // 3.13.0 clears a generator that it closes, and its `f_locals` then reads freed memory.
            let version = frame.py().library().version();
            let is_kept = match (version.minor(), version.micro()) {
                (13, 0) => ending == "list(generator)",
                _ => frame.getattr("f_locals")?.contains("b")?,
            };
            assert_eq!(
                shown(&locals, "b")?.as_deref(),
                is_kept.then_some("'second'"),
                "{ending}"
            );
            frame.call_method("clear", ())?;
            drop(frame);
            assert_eq!(shown(&locals, "b")?, None, "{ending}");
            Ok(())
        });
    }
}

#[test]
fn a_destructor_can_read_the_frame_that_is_being_cleared() {
    run("
class Reader:
    def __del__(self):
        seen.append(sorted(by_index(frame)))
def generate():
    a, b, c = [1], Reader(), [3]
    yield
seen = []
generator = generate()
frame = generator.gi_frame
next(generator)
generator.close()
frame.clear()
assert len(seen) == 1 and 'b' not in seen[0], seen
assert toolbox.frame_locals(frame) == {}
");
}

#[test]
fn reading_keeps_no_deleted_value_alive() {
    run("
import weakref
class Value: pass
def subject():
    plain, captured = Value(), Value()
    lambda: captured
    watchers = weakref.ref(plain), weakref.ref(captured)
    assert by_index(here())['plain'] is plain and toolbox.frame_locals(here())['captured'] is captured
    del plain, captured
    assert [watcher() for watcher in watchers] == [None, None]
    assert list(by_index(here())) == ['watchers']
    with raises(NameError, 'plain'):
        toolbox.frame_local(here(), 0)
subject()
");
}

#[test]
fn a_captured_argument_reads_at_its_own_index_and_at_its_name() {
    with_scope(|_, scope| {
        scope.run("def subject(x, y):\n    z = lambda: y\n    y = 'new'\n    return here()")?;
        let locals = Locals::of(&scope.eval("subject(1, 2)")?)?;
        let (names, index) = match support::python().minor {
            ..=10 => (vec!["x", "y", "z", "y"], 3),
            _ => (vec!["x", "y", "z"], 1),
        };
        assert_eq!(
            frame::slot_names(locals.code())?.extract::<Vec<String>>()?,
            names
        );
        assert_eq!(frame::slot_index(locals.code(), "y")?, Some(index));
        for index in [1, index] {
            assert_eq!(locals.get(index)?.value().unwrap().as_str()?, "new");
        }
        Ok(())
    });
}

#[test]
fn a_tracer_leaves_no_stale_copy_of_a_captured_argument() {
    run("
def subject(x):
    lambda: x
    x = 'new'
    new = toolbox.frame_local(here(), 0)
    del x
    return new, by_index(here())
sys.setprofile(lambda frame, *_: frame.f_locals)
try:
    assert subject('old') == ('new', {'new': 'new'})
finally:
    sys.setprofile(None)
");
}

#[test]
fn inlined_comprehensions() {
    if support::python().minor < 12 {
        return support::skip("it needs Python 3.12");
    }
    with_scope(|_, scope| {
        scope.run(
            "
def plain_value_in_a_cell_slot(x):
    capture = lambda: x
    return [by_index(here())['x'] for x in [5]], by_index(here())['x']
assert plain_value_in_a_cell_slot(1) == ([5], 1)

def outer(x):
    def shadow():
        return x, [toolbox.frame_locals(here())['x'] for x in [5]], toolbox.frame_locals(here())['x']
    return shadow
assert outer(1)() == (1, [5], 1)
assert toolbox.local_names(outer(1).__code__) == ('x', 'x')

item = 'global'
inside = [toolbox.frame_locals(here()) for item in [5]][0]
assert inside['item'] == 5 and inside['outer'] is outer
assert toolbox.frame_locals(here())['item'] == 'global'
",
        )?;
        assert_eq!(
            frame::slot_index(&scope.eval("outer(1).__code__")?, "x")?,
            Some(1)
        );
        Ok(())
    });
}

#[test]
fn module_and_class_bodies_give_their_namespace() {
    with_scope(|_, scope| {
        scope.run(
            "
import collections
class Meta(type):
    def __prepare__(*_): return collections.UserDict()
    def __new__(meta, name, bases, namespace): return namespace
def make(free):
    class Body(metaclass=Meta):
        member = free
        assert toolbox.frame_locals(here())['member'] is free
        assert 'free' not in toolbox.frame_locals(here()) and by_index(here())['free'] is free
        frame = here()
    return Body
body, module = make(object()), here()
assert compare(module) is not globals()
",
        )?;
        for (frame, namespace) in [("body['frame']", "body"), ("module", "globals()")] {
            assert!(
                Locals::of(&scope.eval(frame)?)?
                    .namespace()?
                    .unwrap()
                    .is(&scope.eval(namespace)?)
            );
        }
        Ok(())
    });
}

#[test]
fn the_dict_is_built_once_and_c_gets_the_same_one() {
    type ToDict = unsafe extern "C" fn(*const c_void) -> *mut PyObject;
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("caller.c");
    std::fs::write(
        &source,
        "void *call(void *(*to_dict)(const void *), const void *view) { return to_dict(view); }",
    )
    .unwrap();
    let built = support::build_library(&source);
    // SAFETY: the library has no initialiser, and `call` has this signature.
    let library = unsafe { libloading::Library::new(&built) }.unwrap();
    // SAFETY: as above.
    let call = unsafe {
        library.get::<unsafe extern "C" fn(ToDict, *const c_void) -> *mut PyObject>(b"call")
    }
    .unwrap();

    with_scope(|py, scope| {
        scope.run(GENERATOR)?;
        let locals = Locals::of(&scope.eval("generator.gi_frame")?)?;
        locals.get(0)?;
        assert!(!locals.is_dict_built());
        // SAFETY: the view is alive and this thread's, and it keeps the dict alive.
        let from_c = || unsafe {
            Object::from_borrowed_ptr(py, call(frame::locals_to_dict, locals.as_ptr()))
        };
        let dict = from_c()?;
        assert!(locals.is_dict_built());
        scope.run("next(generator)")?;
        assert!(locals.to_dict()?.is(&dict) && from_c()?.is(&dict));
        assert_eq!(dict.to_string(), "{'a': 'first'}");

        let count = || {
            py.import("sys")?
                .call_method("getrefcount", (&dict,))?
                .extract::<i64>()
        };
        let before = count()?;
        from_c()?;
        assert_eq!(count()?, before);
        drop(locals);
        assert_eq!(count()?, before - 1);

        // SAFETY: null is allowed.
        assert!(unsafe { call(frame::locals_to_dict, std::ptr::null()) }.is_null());
        assert!(
            Error::take(py)
                .unwrap()
                .to_string()
                .starts_with("ValueError: the view is null")
        );
        Ok(())
    });
}

#[test]
fn bad_arguments_are_named() {
    run("
with raises(TypeError, 'expected a frame, got NoneType'): toolbox.frame_locals(None)
with raises(TypeError, '__code__'): toolbox.local_names(compare)
def subject(a):
    for index in (2, -1, 2**70, -2**70):
        with raises(IndexError, 'the frame has 2'): toolbox.frame_local(here(), index)
    with raises(TypeError): toolbox.frame_local(here(), 'a')
subject(1)
");
}
