//! The catalog, expanded.
//!
//! Without the feature `catalog`, [`CApi`] is private and has only the entries whose names occur in
//! this crate's source. `macros/src/abridge.rs` chooses them.

use python_capi_macros::python_capi;

/// The C API: every entry of the catalog, already expanded.
///
/// Each function here is a wrapper that counts references, checks arguments and takes a raised
/// exception into [`Error`](crate::Error). [`CApi::symbols`] has the raw, typed symbols, those
/// without a wrapper too. A symbol that the loaded Python lacks is an error when it is called.
///
/// ```
/// use python_capi::{CApi, Python};
///
/// Python::attach(|py| {
///     let list = py.list([3, 1, 2])?;
///     CApi::PyList_Sort(py, &list)?;
///     assert_eq!(CApi::PyLong_AsLong(py, &CApi::PyList_GetItem(py, &list, 0)?)?, 1);
///     assert!(CApi::PyList_Sort(py, &py.none()?).is_err());
///     Ok(())
/// })?;
/// # Ok::<(), python_capi::Error>(())
/// ```
#[cfg_attr(feature = "catalog", python_capi(__catalog))]
#[cfg_attr(not(feature = "catalog"), python_capi(__abridged_catalog))]
#[derive(Clone, Copy, Debug)]
pub struct CApi;

/// Calls a symbol as C would, for the code that wrappers are themselves made of. Gives `None` if
/// this Python lacks it. The arguments are evaluated inside the guard, and must not panic.
macro_rules! raw {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::capi::CApi::symbols().$name().find().map(|function| $crate::symbol::guard::guarded(|| function($($argument),*)))
    };
}
