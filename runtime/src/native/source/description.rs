//! What a Python object says of the native function that it holds.

use std::ffi::c_void;

use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::native::declaration::Declaration;
use crate::native::prototype::{Prototype, Type};
use crate::object::{Handle, Object};

/// A native function. Its address may be usable though its declaration is not, and the reverse.
pub(crate) struct NativeSource {
    pub code: Result<*const c_void>,
    pub declaration: Result<Declaration>,
    /// Whether the function runs Python code, or may expect its caller to be attached.
    pub attaches: bool,
    /// Whether calls must hold the lock of numba's `workqueue` thread pool.
    pub uses_workqueue: bool,
    /// What Python adds to a call of the object, so that a call of `code` alone gives another answer.
    pub python_adds: Option<&'static str>,
    /// What SciPy would pass for a last parameter of type `void *`.
    pub user_data: Option<*mut c_void>,
    /// What owns the code, if the object itself may let go of it.
    pub owner: Option<Handle>,
    /// If the code swallows exceptions: the function of `raising.py` that copies it, and its arguments.
    pub copier: Option<(&'static str, Vec<Handle>)>,
    /// The integer type that the function computes, if the declared result cannot hold them all.
    pub wider_result: Option<Type>,
}

/// An argument that the function takes after those of its Rust signature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trailing {
    None,
    SkipDispatch,
    UserData(*mut c_void),
}

impl NativeSource {
    pub fn new(code: Result<*const c_void>, declaration: Result<impl Into<Declaration>>) -> Self {
        Self {
            code,
            declaration: declaration.map(Into::into),
            attaches: false,
            uses_workqueue: false,
            python_adds: None,
            user_data: None,
            owner: None,
            copier: None,
            wider_result: None,
        }
    }

    /// How to call the function as a `wanted`, if it can be.
    pub fn fit(&self, wanted: &Prototype) -> Option<Trailing> {
        let declaration = self.declaration.as_ref().ok()?;
        if declaration.prototype.matches(wanted) {
            return Some(Trailing::None);
        }
        let mut shorter = declaration.prototype.clone();
        let last = shorter.parameters.pop()?;
        let trailing = match self.user_data {
            _ if declaration.skips_dispatch => Trailing::SkipDispatch,
            Some(data) if last.is_void_pointer() => Trailing::UserData(data),
            _ => return None,
        };
        shorter.matches(wanted).then_some(trailing)
    }
}

/// Reads the address of a function from a Python integer.
pub fn code_at(address: &Object<'_>) -> Result<*const c_void> {
    let py = address.py();
    let number = CApi::PyNumber_Index(py, address)
        .ok()
        .filter(|_| !address.is_exactly(CApi::symbols().PyBool_Type()))
        .ok_or_else(|| Error::expected("an integer as a function's address", address))?;
    match number.extract() {
        Ok(address) => checked(std::ptr::with_exposed_provenance(address)),
        Err(_) if number.eq(-1)? => checked(std::ptr::without_provenance(usize::MAX)),
        Err(_) => Err(Error::value_error(format!(
            "a function's address must be positive and fit in a pointer, got {number}"
        ))),
    }
}

/// Refuses the addresses that stand for "no function".
pub fn checked(code: *const c_void) -> Result<*const c_void> {
    let fault = match code.addr() {
        0 => "0: it is a null pointer",
        usize::MAX => "-1, which numba uses for a function with no implementation",
        _ => return Ok(code),
    };
    Err(Error::value_error(format!(
        "the function's address is {fault}"
    )))
}
