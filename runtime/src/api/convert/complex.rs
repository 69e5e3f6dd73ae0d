//! Complex numbers.

use super::{FromPython, IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Object, Python};

/// Python's `complex`, numpy's and numba's `complex128`, and C's `double _Complex`.
///
/// A native function that passes it by value binds only on Unix for x86-64 and 64-bit Arm, where
/// compilers pass it alike.
///
/// ```
/// # use python_capi::Complex;
/// # python_capi::Python::attach(|py| {
/// assert_eq!(py.eval("1 + 2j")?.extract::<Complex>()?, Complex { re: 1.0, im: 2.0 });
/// # Ok(()) }).unwrap();
/// ```
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Complex {
    /// The real part.
    pub re: f64,
    /// The imaginary part.
    pub im: f64,
}

impl<'py> IntoPython<'py> for Complex {
    const TYPE_HINT: TypeHint = TypeHint::new("complex");

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        CApi::PyComplex_FromDoubles(py, self.re, self.im)
    }
}

impl FromPython<'_> for Complex {
    const TYPE_HINT: TypeHint = TypeHint::new("complex");

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let value = CApi::PyComplex_AsCComplex(object.py(), object)?;
        Ok(Self {
            re: value.real,
            im: value.imag,
        })
    }
}
