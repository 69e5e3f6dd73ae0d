use python_capi::{Buffer, Element, Python};

use crate::{Scope, support, with_scope};

#[track_caller]
fn refused<T: Element>(scope: &Scope<'_>, code: &str, expected: &str) {
    let error = scope
        .eval(code)
        .unwrap()
        .extract::<Buffer<T>>()
        .unwrap_err()
        .to_string();
    assert!(error.contains(expected), "{code}: {error}");
}

#[test]
fn reads_the_standard_librarys_buffers() {
    with_scope(|_, scope| {
        for code in [
            "b'ab'",
            "bytearray(b'ab')",
            "ctypes.create_string_buffer(b'ab', 2)",
        ] {
            assert_eq!(scope.eval(code)?.extract::<Buffer<u8>>()?.to_vec(), b"ab");
        }
        for code in ["array.array('q', [-1, 2])", "(ctypes.c_int64 * 2)(-1, 2)"] {
            let buffer: Buffer<i64> = scope.eval(code)?.extract()?;
            assert_eq!(
                [buffer.get(0), buffer.get(1), buffer.get(2)],
                [Some(-1), Some(2), None]
            );
        }
        let scalar: Buffer<f64> = scope.eval("ctypes.c_double(1.5)")?.extract()?;
        assert_eq!((scalar.shape(), scalar.to_vec()), (&[][..], vec![1.5]));
        let empty: Buffer<f64> = scope.eval("array.array('d')")?.extract()?;
        // SAFETY: there is nothing to write to.
        assert!(unsafe { empty.as_slice() }.is_empty());
        Ok(())
    });
}

#[test]
fn shares_a_numpy_arrays_memory() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    with_scope(|_, scope| {
        scope.run("a = np.arange(6.0).reshape(2, 3)")?;
        let buffer = scope
            .eval("a")?
            .extract::<Buffer<f64>>()?
            .require_shape(&[2, 3])?;
        assert!(scope.eval("a.ctypes.data")?.eq(buffer.as_ptr().addr())?);
        buffer.set(4, -1.0)?;
        scope.run("assert a[1, 1] == -1; a[0, 0] = 7; del a; gc.collect()")?;
        // SAFETY: the buffer is all that is left of the array.
        let items = unsafe { buffer.as_slice() };
        assert_eq!(items, [7.0, 1.0, 2.0, 3.0, -1.0, 5.0]);
        assert_eq!(
            buffer.require_shape(&[6]).unwrap_err().to_string(),
            "ValueError: expected a buffer of shape [6], got one of shape [2, 3]"
        );
        Ok(())
    });
}

#[test]
fn refuses_what_is_not_a_row_of_the_type() {
    with_scope(|_, scope| {
        refused::<f64>(
            scope,
            "[1.0]",
            "TypeError: expected a buffer, such as a numpy array, got list",
        );
        refused::<f64>(
            scope,
            "array.array('f', [1])",
            r#"TypeError: expected a buffer of f64 (format "d"), got array.array with 4-byte items of format "f""#,
        );
        refused::<f64>(scope, "array.array('q', [1])", "expected a buffer of f64");
        refused::<u64>(scope, "array.array('q', [1])", "expected a buffer of u64");
        refused::<bool>(scope, "b'a'", "expected a buffer of bool");
        refused::<usize>(
            scope,
            "(ctypes.py_object * 1)()",
            "expected a buffer of usize",
        );
        refused::<u8>(
            scope,
            "memoryview(b'abc')[::2]",
            "ValueError: expected a C-contiguous",
        );
        refused::<u8>(
            scope,
            "memoryview(b'abc')[::-1]",
            "ValueError: expected a C-contiguous",
        );
        refused::<f64>(
            scope,
            "memoryview(bytearray(9))[1:].cast('d')",
            "ValueError: expected an aligned",
        );
        scope.run("released = memoryview(b'a'); released.release()")?;
        refused::<u8>(scope, "released", "released memoryview");
        if support::python().has("numpy") {
            refused::<f64>(scope, "np.zeros((2, 3)).T", "expected a C-contiguous");
            refused::<f64>(scope, "np.broadcast_to(1.0, 9)", "expected a C-contiguous");
            refused::<f64>(
                scope,
                "np.zeros(2, np.dtype('d').newbyteorder())",
                "a buffer of f64",
            );
            refused::<f64>(scope, "np.zeros(2, 'f,f')", "a buffer of f64");
            refused::<f64>(scope, "np.zeros(2, 'complex64')", "a buffer of f64");
            refused::<u16>(scope, "np.zeros(2, 'float16')", "a buffer of u16");
        }
        Ok(())
    });
}

#[test]
fn a_refused_write_changes_nothing() {
    with_scope(|_, scope| {
        let constant: Buffer<u8> = scope.eval("b'abc'")?.extract()?;
        let error = constant.set(0, 0).unwrap_err();
        assert_eq!(
            error.to_string(),
            "BufferError: cannot write to a read-only buffer"
        );
        let buffer: Buffer<u8> = scope.eval("bytearray(b'abc')")?.extract()?;
        for index in [2, 3, usize::MAX] {
            let error = buffer.write(index, b"xy").unwrap_err();
            assert!(error.to_string().starts_with("IndexError"), "{error}");
        }
        assert_eq!([constant.to_vec(), buffer.to_vec()], [b"abc"; 2]);
        Ok(())
    });
}

#[test]
fn the_memory_stays_in_place_until_the_buffer_is_dropped() {
    // Alone, so that no other test's thread is midway through the deferred release.
    support::in_fresh_process(|| {
        with_scope(|py, scope| {
            scope.run("data = bytearray(b'abc')")?;
            let buffer: Buffer<u8> = scope.eval("data")?.extract()?;
            let error = scope.run("data.extend(bytes(9999))").unwrap_err();
            assert!(error.to_string().starts_with("BufferError"), "{error}");
            py.detach(|| std::thread::spawn(|| drop(buffer)).join().unwrap());
            scope.run("data.extend(bytes(9999))")
        });
    });
}

#[test]
fn detached_threads_read_whole_items_while_python_writes() {
    with_scope(|py, scope| {
        scope.run("a = array.array('q', [0] * 64)")?;
        let buffer: Buffer<i64> = scope.eval("a")?.extract()?;
        let write = scope
            .eval("lambda n: [a.__setitem__(i % 64, -(i // 64 % 2)) for i in range(n)]")?
            .unbind();
        py.detach(|| {
            std::thread::scope(|threads| {
                let writer = threads
                    .spawn(|| Python::attach(|py| write.bind(py).call((128 * 200,)).map(drop)));
                while !writer.is_finished() {
                    assert!(buffer.iter().all(|item| item == 0 || item == -1));
                    std::thread::yield_now();
                }
                writer.join().unwrap()
            })
        })?;
        assert_eq!(buffer.to_vec(), [-1; 64]);
        Ok(())
    });
}
