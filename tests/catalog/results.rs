//! The contracts whose results are easiest to get wrong, and that the sweep cannot judge.

use python_capi::{CApi, Python, Result, ffi};

#[track_caller]
pub fn raises<T: std::fmt::Debug>(result: Result<T>, start: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.starts_with(start), "{message}");
}

#[test]
fn a_sentinel_with_no_exception_is_a_value() -> Result<()> {
    Python::attach(|py| {
        let (text, other) = (py.eval("'abc'")?, py.eval("'x'")?);
        assert_eq!(CApi::PyUnicode_Find(py, &text, &other, 0, 3, 1)?, -1);
        assert_eq!(CApi::PyUnicode_Compare(py, &text, &other)?, -1);
        assert_eq!(
            CApi::PyLong_AsUnsignedLongLong(py, &py.eval("2**64 - 1")?)?,
            u64::MAX
        );
        assert_eq!(
            CApi::PyLong_AsLongLongAndOverflow(py, &py.eval("-2**70")?)?,
            (-1, -1)
        );
        raises(
            CApi::PyLong_AsUnsignedLongLong(py, &py.eval("2**64")?),
            "OverflowError",
        );
        raises(CApi::PyUnicode_ReadChar(py, &text, 3), "IndexError");
        Ok(())
    })
}

#[test]
fn out_parameters_come_back_in_order() -> Result<()> {
    Python::attach(|py| {
        assert_eq!(
            CApi::PySlice_GetIndicesEx(py, &py.eval("slice(1, None, 3)")?, 9)?,
            (1, 9, 3, 3)
        );
        let (text, order, used) =
            CApi::PyUnicode_DecodeUTF16Stateful_WithOrder(py, b"\xfe\xff\0a\0", None, 0)?;
        assert_eq!((text.as_str()?, order, used), ("a", 1, 4));
        let mut buffer = [9; 3];
        CApi::PyUnicode_AsUCS4(py, &py.eval("'a\\xe9'")?, &mut buffer, 1)?;
        assert_eq!(buffer, [97, 0xe9, 0]);
        let generator = py.eval("(lambda: (yield 1))()")?;
        let (state, yielded) = CApi::PyIter_Send(py, &generator, &py.none()?)?;
        assert_eq!((state, yielded.extract()?), (ffi::PYGEN_NEXT, 1));
        let (state, returned) = CApi::PyIter_Send(py, &generator, &py.eval("2")?)?;
        assert_eq!((state, returned.extract()?), (ffi::PYGEN_RETURN, 2));
        Ok(())
    })
}

#[test]
fn a_setter_gives_its_exception_as_the_error() -> Result<()> {
    Python::attach(|py| {
        raises(
            CApi::PyErr_SetString(py, &CApi::PyExc_EOFError(py)?, c"over"),
            "EOFError: over",
        );
        raises(CApi::PyErr_NoMemory(py), "MemoryError");
        raises(CApi::PyErr_BadArgument(py), "TypeError");
        assert!(CApi::PyErr_Occurred(py)?.is_none());
        Ok(())
    })
}

#[test]
fn a_frozenset_stays_frozen() -> Result<()> {
    Python::attach(|py| {
        let frozen = CApi::PyFrozenSet_New(py, Some(&py.eval("[1]")?))?;
        raises(CApi::PySet_Add(py, &frozen, &py.none()?), "TypeError");
        assert_eq!(CApi::PySet_Size(py, &frozen)?, 1);
        Ok(())
    })
}
