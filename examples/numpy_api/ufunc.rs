//! A universal function whose inner loop is written in Rust.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use python_capi::{Object, Python, Result};

use crate::Numpy;

/// Makes the ufunc `distance(a, b)`, which is `|a - b|` for each pair of elements.
pub fn distance(py: Python<'_>) -> Result<Object<'_>> {
    static TYPES: [c_char; 3] = [Numpy::NPY_DOUBLE as c_char; 3];
    let loops = Box::leak(Box::new(Some(distances as _)));
    let data = Box::leak(Box::new(null_mut()));
    let (name, doc) = (c"distance", c"How far apart two numbers are.");
    // SAFETY: there is one loop, which reads two doubles and writes one, as `TYPES` says. Each
    // pointer is to something static or leaked.
    unsafe { Numpy::PyUFunc_FromFuncAndData(py, loops, data, TYPES.as_ptr(), 1, 2, 1, name, doc) }
}

/// numpy may call this on a detached thread, so it does not touch Python.
///
/// # Safety
/// `starts` and `strides` describe three aligned runs of `*length` doubles. Strides are in bytes.
unsafe extern "C" fn distances(
    starts: *mut *mut c_char,
    length: *const isize,
    strides: *const isize,
    _: *mut c_void,
) {
    // SAFETY: the caller describes three such runs. In a reduction they overlap, so they are
    // reached by pointers, and not as slices.
    unsafe {
        for index in 0..*length {
            let [a, b, result] = [0, 1, 2].map(|run| {
                let start = *starts.add(run);
                start.offset(index * *strides.add(run)).cast::<f64>()
            });
            *result = (*a - *b).abs();
        }
    }
}
