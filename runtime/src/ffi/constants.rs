//! Numbers that C has as macros or enumerators. The catalog gives all that are the same on every target.

#[python_capi_macros::python_capi(__constants)]
struct Constants;

/// The bit of a vectorcall's count that lets the callee borrow the slot before the arguments.
pub const PY_VECTORCALL_ARGUMENTS_OFFSET: usize = 1 << (usize::BITS - 1);
