//! The object API: protocols, calls, conversions, errors, and what Python can call.

#[path = "../support/mod.rs"]
mod support;

mod calls;
mod causes;
mod code;
mod conversions;
mod errors;
mod exactness;
mod exceptions;
mod extension;
mod functions;
mod in_place;
mod key_cache;
mod leaks;
mod loading;
mod markers;
mod operators;
mod protocols;
mod races;
#[cfg(feature = "serde")]
mod serde;
mod typed;

use python_capi::Result;
use support::Scope;
use support::attached::with;

python_capi::allow_static_python!();

/// The text of the error that `result` must be.
#[track_caller]
fn message<T>(result: Result<T>) -> String {
    result.map(drop).expect_err("expected an error").to_string()
}
