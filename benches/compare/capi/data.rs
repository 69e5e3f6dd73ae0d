//! Handing over batches, summing arrays, and converting times.

#[allow(dead_code, reason = "this program uses a part")]
#[path = "../harness.rs"]
mod harness;
#[path = "../times.rs"]
mod times;

use std::hint::black_box;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch};
use chrono::{DateTime, FixedOffset, NaiveDateTime, Utc};
use harness::measure;
use python_capi::{Array, Buffer, Error, FromPython, IntoPython, Python, Result};

const SUMMED: usize = 10_000;

fn main() -> Result<()> {
    Python::attach(|py| harness::requests().try_for_each(|(name, count)| run(py, &name, count)))
}

fn run(py: Python<'_>, name: &str, count: u64) -> Result<()> {
    let (action, subject) = name.split_once('-').expect("not ACTION-SUBJECT");
    let ones = || py.lend_shaped(vec![1.0; SUMMED], &[100, SUMMED / 100]);
    match (action, subject) {
        ("sum", "buffer") => {
            let buffer: Buffer<f64> = ones()?.extract()?;
            let sum = measure(count, || Ok::<f64, Error>(black_box(&buffer).iter().sum()));
            assert_eq!(sum, SUMMED as f64);
        }
        ("sum", "array") => {
            let array: Array<f64> = ones()?.extract()?;
            let sum = measure(count, || Ok::<f64, Error>(black_box(&array).iter().sum()));
            assert_eq!(sum, SUMMED as f64);
        }
        (_, "naive") => time::<NaiveDateTime>(py, action, times::naive(), count)?,
        (_, "utc") => time::<DateTime<Utc>>(py, action, times::utc(), count)?,
        (_, "offset") => time::<DateTime<FixedOffset>>(py, action, times::offset(), count)?,
        (_, rows) => batch(py, action, rows.parse().expect("no such operation"), count)?,
    }
    Ok(())
}

fn time<'py, T>(py: Python<'py>, action: &str, time: T, count: u64) -> Result<()>
where
    T: IntoPython<'py> + FromPython<'py> + Copy + PartialEq,
{
    let object = time.into_python(py)?;
    match action {
        "to" => assert!(measure(count, || black_box(time).into_python(py)).eq(object)?),
        _ => assert!(measure(count, || black_box(&object).extract::<T>()) == time),
    }
    Ok(())
}

/// A column with nulls, to pyarrow or from it.
fn batch(py: Python<'_>, action: &str, rows: usize, count: u64) -> Result<()> {
    let mut is_valid = vec![true; rows];
    is_valid[0] = false;
    let column: ArrayRef = Arc::new(Int64Array::new(vec![0; rows].into(), Some(is_valid.into())));
    let ours = RecordBatch::try_from_iter([("n", column)]).map_err(Error::other)?;
    let take = py.import("pyarrow")?.getattr("record_batch")?;
    let theirs = take.call((&ours,))?;
    let handed = match action {
        "to" => measure(count, || take.call((&ours,))).len()?,
        _ => measure(count, || theirs.extract::<RecordBatch>()).num_rows(),
    };
    assert_eq!(handed, rows);
    Ok(())
}
