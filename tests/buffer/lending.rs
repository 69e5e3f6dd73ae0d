use std::sync::Arc;

use python_capi::{Buffer, Element, FromPython, Python, Result};

use crate::{Scope, support, with_scope};

#[test]
fn numpy_sees_the_same_address() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    with_scope(|py, scope| {
        let (shared, owned) = (vec![1.5_f64; 1000], vec![2.5_f64; 1000]);
        let addresses = (shared.as_ptr().addr(), owned.as_ptr().addr());
        scope.set("a", py.lend(shared)?)?;
        scope.set("b", py.lend_mut(owned)?)?;
        let seen = scope.eval("np.asarray(a).ctypes.data, np.asarray(b).ctypes.data")?;
        assert_eq!(seen.extract::<(usize, usize)>()?, addresses);
        assert!(scope.eval("np.dot(a, b)")?.eq(3750)?);
        Ok(())
    });
}

#[test]
fn every_element_type_goes_there_and_back() {
    fn check<'py, T>(py: Python<'py>, scope: &Scope<'py>, items: [T; 2], dtype: &str) -> Result<()>
    where
        T: Element + FromPython<'py> + PartialEq + std::fmt::Debug,
    {
        let view = py.lend(items)?;
        assert_eq!(view.call_method("tolist", ())?.extract::<Vec<T>>()?, items);
        assert_eq!(view.extract::<Buffer<T>>()?.to_vec(), items);
        if support::python().has("numpy") {
            scope.set("view", view)?;
            scope.run(&format!(
                "assert np.asarray(view).dtype.type is np.{dtype}, '{dtype}'"
            ))?;
            assert_eq!(
                scope
                    .eval("np.array(view)")?
                    .extract::<Buffer<T>>()?
                    .to_vec(),
                items
            );
        }
        let writable: Buffer<T> = py.lend_mut(items.to_vec())?.extract()?;
        writable.write(0, &[items[1], items[0]])?;
        assert_eq!(writable.iter().rev().collect::<Vec<_>>(), items);
        Ok(())
    }
    with_scope(|py, scope| {
        macro_rules! extremes {
            ($($ty:ident $dtype:literal)*) => {$(check(py, scope, [$ty::MIN, $ty::MAX], $dtype)?;)*};
        }
        extremes!(i8 "int8" i16 "int16" i32 "int32" i64 "int64" isize "intp" f32 "float32");
        extremes!(u8 "uint8" u16 "uint16" u32 "uint32" u64 "uint64" usize "uintp" f64 "float64");
        check(py, scope, [true, false], "bool_")
    });
}

#[test]
fn the_owner_lives_exactly_as_long_as_any_view() {
    let mut views = vec![
        "view[1:]",
        "memoryview(view.obj)[1:]",
        "view.cast('B').cast('i')[1:]",
    ];
    if support::python().has("numpy") {
        views.extend(["np.asarray(view)[1:]", "np.frombuffer(view, 'i')[1:]"]);
    }
    with_scope(|py, scope| {
        for derived in views {
            let items: Arc<[i32]> = Arc::new([1, 2, 3]);
            scope.set("view", py.lend(Arc::clone(&items))?)?;
            scope.run(&format!("tail = {derived}; del view; gc.collect()"))?;
            assert_eq!(Arc::strong_count(&items), 2, "{derived}");
            scope.run("assert tail.tolist() == [2, 3]; del tail")?;
            assert_eq!(Arc::strong_count(&items), 1, "{derived}");
        }
        Ok(())
    });
}

#[test]
fn python_cannot_write_to_a_read_only_loan() {
    let mut attempts = vec![
        "view[0] = 9",
        "memoryview(view.obj)[0] = 9",
        "io.BytesIO(b'99').readinto(view.obj)",
        "ctypes.c_char.from_buffer(view.obj)",
    ];
    if support::python().has("numpy") {
        attempts.extend([
            "np.asarray(view)[0] = 9",
            "np.asarray(view).setflags(write=True)",
            "np.frombuffer(view.obj, 'B').fill(9)",
        ]);
    }
    with_scope(|py, scope| {
        let items: Arc<[u8]> = Arc::new([1, 2]);
        scope.set("view", py.lend(Arc::clone(&items))?)?;
        let refusals = scope.eval("TypeError, ValueError")?;
        for attempt in attempts {
            assert!(
                scope.run(attempt).unwrap_err().is_instance(&refusals),
                "{attempt}"
            );
        }
        assert!(
            scope
                .eval("view")?
                .extract::<Buffer<u8>>()?
                .set(0, 9)
                .is_err()
        );
        assert_eq!(*items, [1, 2]);
        Ok(())
    });
}

#[test]
fn rust_sees_what_python_writes_to_a_writable_loan() {
    with_scope(|py, scope| {
        scope.set("view", py.lend_mut(vec![false; 3])?)?;
        let flags: Buffer<bool> = scope.eval("view")?.extract()?;
        scope.run("view[0] = True; view.cast('B')[2] = 2; del view")?;
        assert_eq!(flags.to_vec(), [true, false, true]);
        Ok(())
    });
}

#[test]
fn an_empty_loan_is_an_empty_view() {
    with_scope(|py, _| {
        for view in [py.lend(Vec::<f64>::new())?, py.lend_mut(Vec::<f64>::new())?] {
            assert_eq!(view.len()?, 0);
            assert_eq!(view.extract::<Buffer<f64>>()?.shape(), [0]);
        }
        Ok(())
    });
}

#[test]
fn a_consumer_of_plain_bytes_gets_them_all() {
    with_scope(|py, scope| {
        scope.set("view", py.lend([0x0101_u16, 0x0202])?)?;
        assert_eq!(
            scope.eval("b''.join([view.obj])")?.as_bytes()?,
            [1, 1, 2, 2]
        );
        Ok(())
    });
}

#[test]
fn an_exporter_made_by_python_has_no_memory() {
    with_scope(|py, scope| {
        scope.set("view", py.lend([1_u8])?)?;
        let error = scope.run("memoryview(type(view.obj)())").unwrap_err();
        assert_eq!(
            error.to_string(),
            "BufferError: this object holds no memory"
        );
        Ok(())
    });
}

#[test]
fn a_panic_in_the_owners_destructor_is_reported() {
    struct Owner;
    impl AsRef<[u8]> for Owner {
        fn as_ref(&self) -> &[u8] {
            b"abc"
        }
    }
    impl Drop for Owner {
        fn drop(&mut self) {
            panic!("cannot unmap");
        }
    }
    let lend_and_drop = || Python::attach(|py| py.lend(Owner).map(drop)).unwrap();
    let Some(child) = support::fresh().run(lend_and_drop) else {
        return;
    };
    let stderr = child.success().stderr;
    assert!(
        stderr.contains("RuntimeError: Rust code panicked: cannot unmap"),
        "{stderr}"
    );
}
