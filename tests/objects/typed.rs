//! The typed objects do what Python does, on exact types and on subclasses.

use python_capi::types::{Bytes, Dict, List, Set, Str, Tuple, Type, View};
use python_capi::{Exception, FromPython, IntoPython, Object, Python, Ref, Result};

use crate::in_place::on_both_paths;
use crate::{message, with};

/// A function for each entry of `PYTHON` in `typed.py`.
fn operations(py: Python<'_>) -> Result<Dict<'_>> {
    let table = Dict::new(py)?;
    macro_rules! operations {
        ($($name:ident($($parameter:ident: $ty:ty),*) $body:block)*) => {$(
            let function = py.function(stringify!($name));
            table.set(stringify!($name), function.build(|_, ($($parameter,)*): ($($ty,)*)| $body)?)?;
        )*};
    }
    operations! {
        dict_get(it: Dict<'_>, key: &Object<'_>) { Ok(it.get(key)?.map(|value| (value,))) }
        dict_set(it: &Dict<'_>, key: &Object<'_>, value: &Object<'_>) { it.set(key, value) }
        dict_items(it: Dict<'_>, visit: &Object<'_>) {
            it.items()?.try_for_each(|entry| visit.call((entry?,)).map(drop))
        }
        list_get(it: List<'_>, index: usize) { Ok(it.get(index)?.map(|item| (item,))) }
        list_set(it: &List<'_>, index: usize, item: &Object<'_>) { it.set(index, item) }
        list_append(it: List<'_>, item: &Object<'_>) { it.append(item) }
        tuple_get(it: Tuple<'_>, index: usize) { Ok(it.get(index)?.map(|item| (item,))) }
        set_add(it: Set<'_>, member: &Object<'_>) { it.add(member) }
        len(it: &Object<'_>) { it.len() }
        walk(it: &Object<'_>, visit: &Object<'_>) {
            it.iter()?.try_for_each(|item| visit.call((item?,)).map(drop))
        }
    }
    Ok(table)
}

#[test]
fn generated_operations_give_what_they_give_in_python() {
    on_both_paths(include_str!("typed.py"), |s| {
        let outcomes = s.eval("compare")?.call((operations(s.py)?, 25))?;
        for reached in [
            "dictionary changed size during iteration",
            "OrderedDict mutated during iteration",
            "Set changed size during iteration",
            "list assignment index out of range",
            "unhashable",
            "PermissionError",
        ] {
            assert!(outcomes.contains(reached)?, "{reached}");
        }
        Ok(())
    });
}

#[test]
fn replacing_keys_during_iteration_ends_as_in_python() {
    with(include_str!("typed.py"), |s| {
        s.set("rust", operations(s.py)?)?;
        s.run(
            "
for size in range(1, 12):
    swaps = [('swap', object()) for _ in range(20)]
    found, expected = (
        outcome(table['dict_items'], dict.fromkeys(range(size)), 'dict_items', swaps)
        for table in (rust, PYTHON)
    )
    assert found == expected, (found, expected)
",
        )
    });
}

#[test]
fn an_iterator_that_has_ended_stays_so() {
    on_both_paths("", |s| {
        let (list, dict) = (List::new(s.py, [1])?, Dict::new(s.py)?);
        dict.set(1, 2)?;
        let (mut items, mut entries) = (list.iter()?, dict.items()?);
        assert_eq!(items.by_ref().count(), 1);
        list.append(2).and(list.append(3)).and(dict.set(3, 4))?;
        assert!(items.next().is_none());
        assert!(entries.next().unwrap().is_err() && entries.next().is_none());
        assert!(list.get(usize::MAX)?.is_none());
        assert!(Tuple::new(s.py, [1])?.get(usize::MAX)?.is_none());
        assert!((list.set(usize::MAX, 0).unwrap_err()).is(s.py, Exception::IndexError));
        Ok(())
    });
}

#[test]
fn a_view_takes_its_type_and_subclasses_and_nothing_that_pretends() {
    fn check<'py, T>(samples: &Object<'py>, class: &str, expected: &str) -> Result<()>
    where
        T: View<'py> + FromPython<'py> + IntoPython<'py>,
    {
        let (py, mut taken) = (samples.py(), 0);
        for sample in samples.iter()? {
            let sample = sample?;
            let belongs = Type::of(&sample)?.is_subclass(&py.eval(class)?)?;
            assert_eq!(sample.cast::<T>().is_some(), belongs, "{sample:?}");
            match sample.extract::<T>() {
                Ok(view) => assert!(belongs && view.into_python(py)?.is(&sample)),
                Err(error) => {
                    let start = format!("TypeError: expected {expected}, got ");
                    assert!(!belongs && error.to_string().starts_with(&start), "{error}");
                }
            }
            taken += usize::from(belongs);
        }
        assert_eq!(taken, 2, "{class}");
        Ok(())
    }
    let setup = "
import abc, types
classes = bytes, dict, list, set, str, tuple
samples = [it() for it in classes] + [type('Sub', (it,), {})() for it in classes]
samples += [type('Pretender', (), {'__class__': it})() for it in classes + (type,)]
samples += [int, abc.ABC, None, frozenset(), bytearray(), types.MappingProxyType({})]
";
    with(setup, |s| {
        let samples = s.eval("samples")?;
        check::<Bytes>(&samples, "bytes", "bytes")?;
        check::<Dict>(&samples, "dict", "a dict")?;
        check::<List>(&samples, "list", "a list")?;
        check::<Set>(&samples, "set", "a set")?;
        check::<Str>(&samples, "str", "a str")?;
        check::<Tuple>(&samples, "tuple", "a tuple")?;
        check::<Type>(&samples, "type", "a class")
    });
}

#[test]
fn the_constructors_make_what_the_literals_make() {
    with("", |s| {
        let py = s.py;
        let made = (
            (Dict::new(py)?, List::empty(py)?, Set::empty(py)?),
            (List::new(py, [1_u8, 2])?, Tuple::new(py, ["a"])?),
            (Set::new(py, [1, 1])?, Str::new(py, "é\0")?),
            (Bytes::new(py, b"\xff\0")?, Bytes::new(py, b"")?),
            Type::of(&py.none()?)?.name()?,
        );
        assert_eq!(
            made.into_python(py)?.repr()?,
            r"(({}, [], set()), ([1, 2], ('a',)), ({1}, 'é\x00'), (b'\xff\x00', b''), 'NoneType')"
        );
        let keywords = Dict::new(py)?;
        keywords.set("base", 2)?;
        assert!(s.eval("int")?.call_with(("11",), &keywords)?.eq(3)?);
        Ok(())
    });
}

/// A class of the user's may have the name of a view.
mod own {
    pub struct List(pub usize);

    #[python_capi::class]
    impl List {
        fn longer(&self, other: &List) -> bool {
            self.0 > other.0
        }
    }
}

#[python_capi::function]
fn gather<'py>(
    own: Ref<'py, own::List>,
    into: &List<'py>,
    name: Option<&Str<'py>>,
    #[python(args)] rest: Tuple<'py>,
    #[python(kwargs)] options: Dict<'py>,
) -> Result<List<'py>> {
    into.append((name, rest, options, List::new(own.py(), [own.0])?))?;
    Ok(into.clone())
}

#[test]
fn views_are_parameters_and_results() {
    with(crate::support::RAISES, |s| {
        let module = s.py.new_module("typed_parameters")?;
        module.add::<gather>()?;
        s.set("gather", module.getattr("gather")?)?;
        s.set("own", own::List(7))?;
        s.run(
            "
into = []
assert gather(own, into, None) is gather(own, into, 'n', 1, k=2) is into
assert into == [(None, (), {}, [7]), ('n', (1,), {'k': 2}, [7])], into
assert not own.longer(own)
with raises(TypeError, \"expected a list, got tuple at gather() argument 'into'\"):
    gather(own, (), None)
",
        )
    });
}

#[test]
fn extract_borrows_and_still_serves_generic_code() {
    fn all<'py, T: FromPython<'py>>(objects: &[Object<'py>]) -> Result<Vec<T>> {
        objects.iter().map(Object::extract).collect()
    }
    with("", |s| {
        let (text, bytes) = (s.eval("'café'")?, s.eval("b'ab'")?);
        assert!(std::ptr::eq(text.extract::<&str>()?, text.as_str()?));
        assert_eq!(bytes.extract::<Option<&[u8]>>()?, Some(&b"ab"[..]));
        assert_eq!(s.py.none()?.extract::<Option<&str>>()?, None);
        assert_eq!(
            message(bytes.extract::<&str>()),
            "TypeError: expected a str, got bytes"
        );
        assert_eq!(all::<String>(&[text])?, ["café"]);
        Ok(())
    });
}
