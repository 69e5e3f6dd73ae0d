//! arrow-rs's types, through the Arrow PyCapsule interface.
//!
//! An object offers its data by methods such as `__arrow_c_array__`. They return capsules that hold
//! the structs of Arrow's C data interface, which a consumer moves out and later releases.

mod conversions;
mod exported_stream;
mod exporter;
mod import;
mod offsets;
mod pyarrow;
mod schemas;
mod structs;

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::RecordBatchReader;
use arrow_schema::ArrowError;

use crate::error::Error;
use crate::interpreter::trampoline::panic_message;
use crate::object::Python;
use crate::object::attached::is_attached;

const SCHEMA: &CStr = c"arrow_schema";
const ARRAY: &CStr = c"arrow_array";
const STREAM: &CStr = c"arrow_array_stream";

type Reader = Box<dyn RecordBatchReader + Send>;
type ArrowResult<T> = Result<T, ArrowError>;

fn fault(message: impl Into<String>) -> ArrowError {
    ArrowError::CDataInterface(message.into())
}

fn value_error(error: ArrowError) -> Error {
    Error::value_error(error.to_string())
}

/// Turns a panic into an error. arrow-rs panics on some input, and its C callbacks would abort.
fn catching<T>(work: impl FnOnce() -> ArrowResult<T>) -> ArrowResult<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|payload| Err(fault(panic_message(payload))))
}

/// Runs a stream's code detached, since it may wait for threads of its own that need the GIL.
fn detached<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if !is_attached() {
        return work();
    }
    // SAFETY: CPython has just said that this thread is attached.
    unsafe { Python::assume_attached() }.detach(work)
}
