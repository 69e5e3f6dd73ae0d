//! A crate with no `symbols.toml` and the strictest settings, which exports its tables.

#![forbid(unsafe_code, missing_docs)]
#![deny(warnings, missing_debug_implementations, elided_lifetimes_in_paths, trivial_casts)]

extern crate python_capi as renamed;
// The usual path now leads nowhere useful.
extern crate std as python_capi;

/// From a manifest.
#[renamed::python_capi(crate = renamed, manifest = "own.toml", unsafe(vouch))]
#[derive(Debug)]
pub struct Whole;

/// With a fallback and a struct of our own.
#[renamed::python_capi(crate = renamed, manifest = "rescued.toml", unsafe(vouch))]
#[derive(Debug)]
pub struct Rescued;

/// What C fills.
#[derive(Debug)]
#[repr(C)]
pub struct Pair(pub f64, pub f64);

fn pair(_: renamed::Python<'_>) -> renamed::Result<Pair> {
    Ok(Pair(1.0, 2.0))
}

/// From the catalog alone.
#[renamed::python_capi(crate = ::renamed)]
#[derive(Debug)]
pub struct Fields {
    /// A function.
    pub Py_IsInitialized: unsafe extern "C" fn() -> python_capi::ffi::c_int,
}

fn main() {
    assert_eq!(Whole::symbols().gcd().name(), "_PyLong_GCD");
    assert!(!Fields::symbols().Py_IsInitialized().is_available());
}
