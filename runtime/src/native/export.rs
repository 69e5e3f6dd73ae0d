//! Handing native functions to Python.

use super::function::NativeFn;
use super::prototype::Type;
use super::raising;
use super::signature::Signature;
use crate::api::{IntoPython, embedded};
use crate::error::{Error, Result};
use crate::object::{Object, Python};

/// Gives the object that the value came from. A Rust function has none, and becomes a new object
/// that Python can call and that `njit` code accepts as a first-class function.
impl<'py, S: Signature> IntoPython<'py> for &NativeFn<S> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        match &self.source {
            Some(source) => source.into_python(py),
            None => self.wrapper(py),
        }
    }
}

impl<'py, S: Signature> IntoPython<'py> for NativeFn<S> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        (&self).into_python(py)
    }
}

impl<S: Signature> NativeFn<S> {
    /// A ctypes function for the same code, which keeps the source alive.
    ///
    /// # Errors
    /// `TypeError` if calls attach or pass an argument that `S` leaves out.
    pub fn to_ctypes<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        self.wrapper(py)?.getattr("ctypes")
    }

    /// A `scipy.LowLevelCallable` for the same code, as `scipy.integrate.quad` takes.
    ///
    /// # Errors
    /// Those of [`to_ctypes`](Self::to_ctypes), and `ImportError` without SciPy.
    pub fn to_low_level_callable<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        py.import("scipy")?
            .call_method("LowLevelCallable", (self.to_ctypes(py)?,))
    }

    fn wrapper<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let prototype = S::prototype();
        if !self.is_direct {
            return Err(Error::type_error(format!(
                "this {prototype} is not a bare address, since it attaches or takes a hidden \
                 argument; pass the object that it came from"
            )));
        }
        prototype.check_abi()?;
        let class = embedded::globals!(py, "wrapper")?.get_item("NativeFunction")?;
        class.call((
            self.code.expose_provenance(),
            prototype.result.numba_name(),
            py.list(prototype.parameters.iter().map(Type::numba_name))?,
            (&self.source, &self.owner),
            raising::function(py, "stored_exactly")?,
        ))
    }
}
