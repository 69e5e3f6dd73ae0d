//! arrow-rs's types, through the Arrow PyCapsule interface.
//!
//! `scripts/checks/oldest_arrow.py` also runs this with the oldest arrow-rs that is accepted.

#[path = "../support/mod.rs"]
mod support;

mod exactness;
mod lifetimes;
mod packages;
mod protocol;
mod waiting;

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::ArrowError;
use python_capi::{FromPython, Result};
use support::Scope;
use support::attached::with;

python_capi::allow_static_python!();

type Reader = Box<dyn RecordBatchReader + Send>;

/// As [`with`], and with pyarrow as `pa`, where `package` is installed.
fn with_package(package: &str, setup: &str, test: impl for<'py> FnOnce(&Scope<'py>) -> Result<()>) {
    if !support::python().has(package) {
        return support::skip(&format!("it needs {package}"));
    }
    with(&format!("import pyarrow as pa\n{setup}"), test);
}

fn read<'py, T: FromPython<'py>>(scope: &Scope<'py>, code: &str) -> Result<T> {
    scope.eval(code)?.extract()
}

fn numbers(values: impl IntoIterator<Item = i64>) -> RecordBatch {
    let column: ArrayRef = Arc::new(Int64Array::from_iter_values(values));
    RecordBatch::try_from_iter_with_nullable([("n", column, true)]).unwrap()
}

/// A reader that promises batches like those of [`numbers`].
fn reader<I>(batches: I) -> Reader
where
    I: IntoIterator<Item = Result<RecordBatch, ArrowError>, IntoIter: Send> + 'static,
{
    Box::new(RecordBatchIterator::new(batches, numbers([]).schema()))
}

fn batches(reader: Reader) -> Vec<RecordBatch> {
    reader.map(Result::unwrap).collect()
}

#[track_caller]
fn assert_says<T, E: std::fmt::Display>(result: Result<T, E>, expected: &str) {
    let error = result.map(drop).expect_err(expected).to_string();
    assert!(error.contains(expected), "no {expected:?} in {error:?}");
}
