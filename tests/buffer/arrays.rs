//! `Array`, and lending with a shape.

use python_capi::{Array, Buffer, Complex, Python, Result};

use crate::{Scope, support, with_scope};

/// Holds every way of reading `a` to numpy's own answers.
fn agrees_with_numpy(scope: &Scope<'_>, what: &str) -> Result<()> {
    let array: Array<i64> = scope.eval("a")?.extract()?;
    let items: Vec<i64> = scope.eval("a.ravel().tolist()")?.extract()?;
    assert_eq!(
        array.shape(),
        scope.eval("a.shape")?.extract::<Vec<usize>>()?,
        "{what}"
    );
    assert_eq!(
        array.strides(),
        scope
            .eval("memoryview(a).strides")?
            .extract::<Vec<isize>>()?
    );
    assert_eq!(
        (array.len(), array.iter().len()),
        (items.len(), items.len())
    );
    assert_eq!(array.to_vec()?, items, "{what}");
    assert!(array.iter().rev().eq(items.iter().rev().copied()), "{what}");
    assert!(array.iter().eq(items.iter().copied()), "{what}");
    assert!(
        array.iter().step_by(3).eq(items.iter().copied().step_by(3)),
        "{what}"
    );

    let mut middle = array.iter();
    let ends = middle.next().unwrap_or(0) + middle.next_back().unwrap_or(0);
    assert_eq!(
        ends + middle.sum::<i64>(),
        items.iter().sum::<i64>(),
        "{what}"
    );

    let indices: Vec<Vec<usize>> = scope.eval("list(np.ndindex(*a.shape))")?.extract()?;
    let by_index = indices.iter().map(|index| array.get(index).unwrap());
    assert!(by_index.eq(items.iter().copied()), "{what}");
    if !items.is_empty() {
        assert!(scope.eval("a.ctypes.data")?.eq(array.as_ptr().addr())?);
    }
    Ok(())
}

#[test]
fn any_view_reads_as_it_does_in_numpy() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    let mut random = fastrand::Rng::with_seed(18);
    with_scope(|_, scope| {
        for _ in 0..200 {
            let shape = Vec::from_iter((0..random.usize(..5)).map(|_| random.usize(..=5)));
            let mut axes = Vec::from_iter(0..shape.len());
            random.shuffle(&mut axes);
            let slices = [":,", ":,", "::-1,", "1:,", "::2,", "-1::-2,"];
            let slices = String::from_iter(axes.iter().map(|_| random.choice(slices).unwrap()));
            let (count, order) = (
                shape.iter().product::<usize>(),
                random.choice(['C', 'F']).unwrap(),
            );
            let mut code = format!(
                "a = np.arange({count}, dtype='i8').reshape({shape:?}, order='{order}')[{slices} ...].transpose({axes:?})"
            );
            if random.u8(..4) == 0 {
                code += "; a = np.broadcast_to(a[..., None], (2, *a.shape, 3))";
            }
            scope.run(&code)?;
            agrees_with_numpy(scope, &code)?;
        }
        Ok(())
    });
}

#[test]
fn reads_the_standard_librarys_buffers() {
    with_scope(|_, scope| {
        let matrix: Array<i16> = scope
            .eval("(ctypes.c_int16 * 2 * 2)((1, 2), (3, 4))")?
            .extract()?;
        assert_eq!(
            (matrix.strides(), matrix.get(&[1, 0])),
            (&[4, 2][..], Some(3))
        );
        for index in [
            &[][..],
            &[1],
            &[2, 0],
            &[0, 2],
            &[0, 0, 0],
            &[usize::MAX, 0],
        ] {
            assert_eq!(matrix.get(index), None);
        }
        let scalar: Array<f64> = scope.eval("ctypes.c_double(1.5)")?.extract()?;
        assert_eq!((scalar.get(&[]), scalar.to_vec()?), (Some(1.5), vec![1.5]));
        let error = scalar.require_shape(&[1]).unwrap_err().to_string();
        assert!(error.ends_with("shape [1], got one of shape []"), "{error}");
        Ok(())
    });
}

#[test]
fn writes_reach_python_and_refused_ones_change_nothing() {
    with_scope(|_, scope| {
        scope.run("data = bytearray(b'abcde')")?;
        let array: Array<u8> = scope.eval("memoryview(data)[::-2]")?.extract()?;
        array.set(&[2], b'A')?;
        assert_eq!(
            array.set(&[3], 0).unwrap_err().to_string(),
            "IndexError: cannot write at index [3] of an array of shape [3]"
        );
        assert!(scope.run("data.extend(bytes(9999))").is_err());
        assert_eq!(scope.repr("bytes(data)")?, "b'Abcde'");
        let constant: Array<u8> = scope.eval("b'a'")?.extract()?;
        assert!(
            constant
                .set(&[0], 0)
                .unwrap_err()
                .to_string()
                .starts_with("BufferError")
        );
        Ok(())
    });
}

#[test]
fn refuses_what_it_cannot_read_in_place() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    with_scope(|_, scope| {
        for (code, expected) in [
            (
                "np.zeros(3, 'f8,i4')['f0']",
                "ValueError: expected an aligned",
            ),
            ("np.zeros(3, 'f4')", "TypeError: expected a buffer of f64"),
            ("[1.0]", "TypeError: expected a buffer"),
        ] {
            let error = scope
                .eval(code)?
                .extract::<Array<f64>>()
                .unwrap_err()
                .to_string();
            assert!(error.starts_with(expected), "{code}: {error}");
        }
        let error = scope
            .eval("np.zeros((2, 2)).T")?
            .extract::<Buffer<f64>>()
            .unwrap_err();
        assert!(error.to_string().contains("extract an `Array`"), "{error}");

        let vast: Array<f64> = scope
            .eval("np.broadcast_to(1.0, sys.maxsize // 8)")?
            .extract()?;
        assert!(
            vast.to_vec()
                .unwrap_err()
                .to_string()
                .starts_with("MemoryError")
        );
        assert_eq!(vast.iter().nth(vast.len() - 1), Some(1.0));
        Ok(())
    });
}

#[test]
fn reads_a_data_frame() {
    if !support::python().has("pandas") {
        return support::skip("it needs pandas");
    }
    with_scope(|_, scope| {
        scope.run("import pandas; frame = pandas.DataFrame({'a': [1.0, 2.0], 'b': [3.0, 4.0]})")?;
        let array: Array<f64> = scope.eval("frame.to_numpy()")?.extract()?;
        assert_eq!(array.to_vec()?, [1.0, 3.0, 2.0, 4.0]);
        Ok(())
    });
}

#[test]
fn complex_items_go_both_ways() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    with_scope(|py, scope| {
        let (first, second) = (Complex { re: 1.0, im: 2.0 }, Complex { re: 3.0, im: -4.0 });
        scope.set("lent", py.lend_mut(vec![first, first])?)?;
        scope
            .eval("np.asarray(lent)[::-1]")?
            .extract::<Array<Complex>>()?
            .set(&[0], second)?;
        assert_eq!(scope.repr("np.asarray(lent).tolist()")?, "[(1+2j), (3-4j)]");
        assert_eq!(
            scope.eval("lent")?.extract::<Buffer<Complex>>()?.to_vec(),
            [first, second]
        );
        // Its items are 24 bytes apart, which is no multiple of their size.
        let field: Array<Complex> = scope.eval("np.ones(2, 'f8,c16')['f1']")?.extract()?;
        assert_eq!(field.to_vec()?, [Complex { re: 1.0, im: 0.0 }; 2]);
        assert!(
            scope
                .eval("np.ones(2, 'c8')")?
                .extract::<Array<Complex>>()
                .is_err()
        );
        Ok(())
    });
}

#[test]
fn detached_threads_read_whole_items_while_python_writes() {
    with_scope(|py, scope| {
        scope.run("a = array.array('q', [0] * 64)")?;
        let array: Array<i64> = scope.eval("memoryview(a)[::-3]")?.extract()?;
        let write = "lambda: [a.__setitem__(i % 64, -(i // 64 % 2)) for i in range(128 * 100)]";
        let write = scope.eval(write)?.unbind();
        py.detach(|| {
            std::thread::scope(|threads| {
                let writer =
                    threads.spawn(|| Python::attach(|py| write.bind(py).call(()).map(drop)));
                while !writer.is_finished() {
                    assert!(array.iter().all(|item| item == 0 || item == -1));
                    std::thread::yield_now();
                }
                writer.join().unwrap()
            })
        })?;
        assert_eq!(array.to_vec()?, [-1; 22]);
        Ok(())
    });
}

#[test]
fn lends_with_a_shape() {
    with_scope(|py, scope| {
        scope.set("fixed", py.lend_shaped(vec![1_u8, 2, 3, 4, 5, 6], &[2, 3])?)?;
        assert_eq!(
            scope.repr("fixed.tolist(), fixed.readonly")?,
            "([[1, 2, 3], [4, 5, 6]], True)"
        );
        // Hashing asks the exporter for plain bytes, with no shape.
        scope.run("import hashlib; assert hashlib.sha1(fixed.obj).digest() == hashlib.sha1(bytes(fixed)).digest()")?;
        scope.set("open", py.lend_shaped_mut(vec![0_i32; 6], &[3, 1, 2])?)?;
        scope.run("open[2, 0, 0] = 7")?;
        assert_eq!(
            scope.eval("open")?.extract::<Array<i32>>()?.to_vec()?,
            [0, 0, 0, 0, 7, 0]
        );
        scope.set("scalar", py.lend_shaped([1.5], &[])?)?;
        scope.set("empty", py.lend_shaped(Vec::<f64>::new(), &[3, 0])?)?;
        assert_eq!(
            scope.repr("scalar.tolist(), empty.tolist()")?,
            "(1.5, [[], [], []])"
        );
        Ok(())
    });
}

#[test]
fn a_matrix_is_not_lent_as_fortrans() {
    with_scope(|py, _| {
        let is_granted = |shape: &[usize]| -> Result<bool> {
            let exporter = py.lend_shaped([0_u8; 4], shape)?.getattr("obj")?;
            // SAFETY: the view is filled before it is released, and stays in place.
            unsafe {
                let (mut view, flags) = (std::mem::zeroed(), python_capi::ffi::PyBUF_F_CONTIGUOUS);
                let granted =
                    python_capi::CApi::PyObject_GetBuffer(py, &exporter, &raw mut view, flags);
                Ok(granted
                    .and_then(|()| python_capi::CApi::PyBuffer_Release(py, &raw mut view))
                    .is_ok())
            }
        };
        assert_eq!((is_granted(&[2, 2])?, is_granted(&[1, 4])?), (false, true));
        Ok(())
    });
}

#[test]
fn a_shape_that_does_not_fit_is_refused() {
    with_scope(|py, _| {
        let half = 1 << (usize::BITS - 1);
        for (count, shape, expected) in [
            (
                6,
                &[2, 2][..],
                "cannot lend 6 item(s) with the shape [2, 2], which holds 4",
            ),
            (0, &[], "which holds 1"),
            (0, &[half, 2], "too large"),
            (0, &[0, half], "too large"),
            (1, &[1; 65], "Python allows 64"),
        ] {
            for outcome in [
                py.lend_shaped(vec![0_u8; count], shape),
                py.lend_shaped_mut(vec![0_u8; count], shape),
            ] {
                let error = outcome.unwrap_err().to_string();
                assert!(
                    error.starts_with("ValueError") && error.contains(expected),
                    "{error}"
                );
            }
        }
        Ok(())
    });
}
