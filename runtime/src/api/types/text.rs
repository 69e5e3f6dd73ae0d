//! `str` and `bytes`.

use crate::api::IntoPython;
use crate::capi::CApi;
use crate::error::Result;
use crate::object::{Object, Python};

/// A `str`, which may hold lone surrogates. [`as_str`](Object::as_str) borrows its text.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let word = python_capi::types::Str::new(py, "café")?;
/// assert_eq!((word.len()?, word.as_str()?.len()), (4, 5));
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone)]
#[repr(transparent)]
pub struct Str<'py>(pub(super) Object<'py>);

impl<'py> Str<'py> {
    /// A copy of `text`.
    #[inline]
    pub fn new(py: Python<'py>, text: &str) -> Result<Self> {
        text.into_python(py).map(Self)
    }
}

/// A `bytes`. [`as_bytes`](Object::as_bytes) borrows its contents.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let data = python_capi::types::Bytes::new(py, b"ab")?;
/// assert_eq!(data.as_bytes()?, b"ab");
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone)]
#[repr(transparent)]
pub struct Bytes<'py>(pub(super) Object<'py>);

impl<'py> Bytes<'py> {
    /// A copy of `bytes`.
    #[inline]
    pub fn new(py: Python<'py>, bytes: &[u8]) -> Result<Self> {
        CApi::PyBytes_FromStringAndSize(py, bytes).map(Self)
    }
}
