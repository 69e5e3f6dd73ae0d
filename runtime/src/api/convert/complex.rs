//! Complex numbers.

use super::number::{may_be_real, unless_overflowed};
use super::{FromPython, IntoPython, TypeHint, numpy, or_expected};
use crate::capi::CApi;
use crate::error::{Error, Result};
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
        if is_complex(object) {
            return read(object);
        }
        let number = numpy::scalar(object)?;
        if numpy::scalar_kind(&number)? == Some('c') {
            // Each part is read as a float, since those of a `clongdouble` can be too large.
            let part = |name| number.getattr(name)?.extract();
            let (re, im) = (part("real")?, part("imag")?);
            return Ok(Self { re, im });
        }
        // `complex()` falls back on `__float__`, so it too would take a date or text of numpy's.
        if !is_complex(&number) && !may_be_real(&number)? {
            return Err(Error::expected(EXPECTED, &number));
        }
        let Self { re, im } = read(&number)?;
        let re = unless_overflowed(re, &number)?;
        Ok(Self { re, im })
    }
}

const EXPECTED: &str = "a complex number";

fn is_complex(object: &Object<'_>) -> bool {
    object.is_a(CApi::symbols().PyComplex_Type())
}

/// Reads a number as `complex()` does.
fn read(number: &Object<'_>) -> Result<Complex> {
    let value = CApi::PyComplex_AsCComplex(number.py(), number)
        .map_err(|error| or_expected(error, EXPECTED, number))?;
    Ok(Complex {
        re: value.real,
        im: value.imag,
    })
}
