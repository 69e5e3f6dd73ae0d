//! The keys that make up for C's trust in its caller. `tests/catalog` has the faults that they prevent.

use python_capi::python_capi;

use crate::{attached, references, refusal};

#[python_capi(manifest = "tests/macro/precautions.toml", unsafe(vouch))]
struct Api;

#[test]
fn copy_passes_a_new_dict_or_list_and_anything_else_as_it_is() {
    attached(|py| {
        for (source, copy) in [
            ("{1: 2}", Some("{1: 2}")),
            (
                "__import__('collections').OrderedDict(a=1)",
                Some("{'a': 1}"),
            ),
            ("[1]", Some("[1]")),
            ("type('Subclass', (list,), {})()", None),
            ("{1}", None),
        ] {
            let given = py.eval(source)?;
            let passed = Api::same(py, &given)?;
            let shown = (!passed.is(&given)).then(|| format!("{passed:?}"));
            assert_eq!(shown.as_deref(), copy);
        }
        Ok(())
    });
}

#[test]
fn a_stolen_argument_is_released_and_its_copy_given_away() {
    attached(|py| {
        let (list, item) = (py.eval("[None]")?, py.eval("[7]")?);
        let before = references(&item);
        Api::set_item(py, &list, 0, item.clone())?;
        assert_eq!(format!("{list:?}"), "[[7]]");
        assert_eq!(
            refusal(Api::set_item(py, &list, -2, item.clone())),
            "IndexError: PyList_SetItem: `index` is -2, out of range for a length of 1"
        );
        assert_eq!(references(&item), before);
        Ok(())
    });
}

#[test]
fn ensure_tests_each_condition_of_an_argument_that_is_there() {
    attached(|py| {
        assert!(format!("{:?}", Api::cell(py, None)?).ends_with("empty>"));
        let cell = |source: &str| Api::cell(py, Some(&py.eval(source)?));
        assert_eq!(
            format!("{:?}", cell("{1: 2}")?.getattr("cell_contents")?),
            "{1: 2}"
        );
        assert_eq!(
            refusal(cell("7")),
            "TypeError: PyCell_New: `value` must be a mapping, got int"
        );
        let nested =
            |depth| format!("__import__('functools').reduce(lambda t, _: (t,), range({depth}), 0)");
        cell(&nested(100))?;
        assert!(refusal(cell(&nested(101))).starts_with("RecursionError: PyCell_New: `value` has"));
        Api::method(py, &py.eval("len")?)?;
        assert!(refusal(Api::method(py, &py.none()?)).contains("`function` must be callable"));
        Ok(())
    });
}

#[test]
fn an_in_out_parameter_is_read_and_written() {
    attached(|py| {
        let decode = |bytes: &[u8], order| {
            Api::decode(py, bytes, Some(c"strict"), order)
                .map(|(text, order, _)| (text.to_string(), order))
        };
        assert_eq!(decode(b"\xfe\xff\0a", 0)?, ("a".to_owned(), 1));
        assert_eq!(decode(b"\0a", 1)?, ("a".to_owned(), 1));
        assert_eq!(decode(b"a\0", -1)?, ("a".to_owned(), -1));
        assert!(refusal(decode(b"", 2)).contains("`order` must be from -1 to 1"));
        Ok(())
    });
}

#[test]
fn an_out_parameter_that_c_leaves_alone_has_its_initial_value() {
    attached(|py| {
        assert_eq!(
            Api::indices(py, &py.eval("slice(0, 0, 'a')")?, 9)?,
            (-1, 9, 0, 0)
        );
        assert_eq!(Api::indices(py, &py.eval("slice(2, 4)")?, 9)?, (0, 2, 4, 1));
        Ok(())
    });
}

#[test]
fn the_preferred_function_is_called_with_text_decoded() {
    attached(|py| {
        let mapping = py.eval("{'keys': 7}")?;
        assert_eq!(Api::attribute(py, &mapping, c"keys")?.extract::<i32>()?, 7);
        assert!(refusal(Api::attribute(py, &mapping, c"\xff")).starts_with("UnicodeDecodeError"));
        Ok(())
    });
}

#[test]
#[deny(unfulfilled_lint_expectations)]
fn a_deprecated_wrapper_warns_and_works() {
    attached(|py| {
        #[expect(deprecated)]
        let list = Api::old_list(py)?;
        #[expect(deprecated)]
        let shown = Api::old_repr(py, &list)?;
        assert_eq!(shown.as_str()?, "<class 'list'>");
        Ok(())
    });
}

#[test]
fn the_stateful_decoders_can_be_named_as_symbols() {
    #[python_capi(manifest = "tests/macro/decoders.toml")]
    struct Decoders;

    attached(|py| {
        let symbols = Decoders::symbols();
        for (symbol, bytes) in [
            (
                symbols.PyUnicode_DecodeUTF16Stateful(),
                &b"\xfe\xff\0a\0"[..],
            ),
            (
                symbols.PyUnicode_DecodeUTF32Stateful(),
                b"\0\0\xfe\xff\0\0\0a\0",
            ),
        ] {
            let (start, size) = (bytes.as_ptr().cast(), bytes.len() as isize);
            let (mut order, mut used) = (0, 0);
            // SAFETY: the thread is attached, the pointers are valid, and the result is a new reference.
            let text = unsafe {
                let text = symbol.get()?(start, size, std::ptr::null(), &mut order, &mut used);
                python_capi::Object::from_owned_ptr(py, text)
            }?;
            assert_eq!((text.as_str()?, order, used), ("a", 1, size - 1));
        }
        Ok(())
    });
}
