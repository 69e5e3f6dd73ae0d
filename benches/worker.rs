//! A pool of workers beside `concurrent.futures.ProcessPoolExecutor`.
//!
//! `cargo bench --bench worker --features arrow`, with a Python that has numpy, on two idle cores.
//! The contestants take turns, and each one's median round counts. It fails if a target is missed.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use python_capi::worker::{self, Job, Pool};
use python_capi::{Buffer, Error, Object, Python, Result};

python_capi::allow_static_python!();

const RIVAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/worker_rival.py");
const ROUNDS: usize = 15;
const FLOATS: u32 = 1_000_000;
/// How many calls of each kind a round times.
const EMPTY_CALLS: u32 = 1000;
const BATCH_CALLS: u32 = 3;
const SPINS: usize = 16;
const STEPS: u32 = 200_000;

/// The targets.
const MOST_EMPTY_SHARE: f64 = 0.2;
const MOST_BATCH_SHARE: f64 = 1.0;
const LEAST_SPEED_UP: f64 = 1.7;

static LOAD: Job<(), ()> = Job::new("load", |py, ()| py.load_file("rival", RIVAL).map(drop));
static DESCRIBE: Job<(), (String, String)> = Job::new("describe", |py, ()| {
    let flavour = if py.library().is_free_threaded() {
        "t"
    } else {
        ""
    };
    let executable = py.import("sys")?.getattr("executable")?.extract()?;
    Ok((format!("{}{flavour}", py.library().version()), executable))
});
static EMPTY: Job<(), ()> = Job::new("empty", |py, ()| {
    py.import("rival")?.call_method("empty", ()).map(drop)
});
static VECTOR: Job<Vec<f64>, Vec<f64>> =
    Job::new("vector", |py, values| double(py, py.lend(values)?));
static SPIN: Job<u32, u64> = Job::new("spin", |py, steps| {
    py.import("rival")?.call_method("spin", (steps,))?.extract()
});

/// Doubles the floats in numpy, as the rival does.
fn double(py: Python<'_>, values: Object<'_>) -> Result<Vec<f64>> {
    let array = py.import("numpy")?.call_method("asarray", (values,))?;
    let doubled = py.import("rival")?.call_method("double", (array,))?;
    Ok(doubled.extract::<Buffer<f64>>()?.to_vec())
}

#[cfg(feature = "arrow")]
mod arrow {
    use std::sync::Arc;

    use arrow_array::{ArrayRef, Float64Array, RecordBatch, cast::AsArray, types::Float64Type};
    use python_capi::worker::{Batch, Job};
    use python_capi::{Error, Result};

    pub static DOUBLE: Job<Batch, Batch> = Job::new("batch", |py, Batch(batch)| {
        let values = batch.column(0).as_primitive::<Float64Type>().values();
        batch_of(super::double(py, py.lend(values.clone())?)?)
    });

    pub fn batch_of(values: Vec<f64>) -> Result<Batch> {
        let column: ArrayRef = Arc::new(Float64Array::from(values));
        (RecordBatch::try_from_iter([("x", column)]).map(Batch)).map_err(Error::other)
    }
}

/// The seconds that one of `count` calls takes. Making the inputs is not timed.
fn seconds<I: Clone, O>(count: u32, input: &I, call: impl Fn(I) -> Result<O>) -> Result<f64> {
    let inputs = vec![input.clone(); count as usize];
    let start = Instant::now();
    inputs.into_iter().try_for_each(|it| call(it).map(drop))?;
    Ok(start.elapsed().as_secs_f64() / f64::from(count))
}

fn main() -> Result<ExitCode> {
    worker::serve(&[
        &LOAD,
        &DESCRIBE,
        &EMPTY,
        &VECTOR,
        &SPIN,
        #[cfg(feature = "arrow")]
        &arrow::DOUBLE,
    ]);
    let pool_of = |size| Pool::builder().size(size).setup(&LOAD, ()).build();
    let (one, two) = (pool_of(1)?, pool_of(2)?);
    let (version, executable) = one.run(&DESCRIBE, ())?;

    let mut command = Command::new(executable);
    command.arg(RIVAL).stdin(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (mut requests, answers) = pipes.ok_or_else(|| Error::other("the rival has no pipes"))?;
    let mut answers = BufReader::new(answers).lines();
    let mut rival = move |name: &str, count: u32| -> Result<f64> {
        writeln!(requests, "{name} {count}")?;
        let answer = answers
            .next()
            .ok_or_else(|| Error::other("the rival ended"))?;
        Ok(answer?.trim().parse()?)
    };

    let floats = Vec::from_iter((0..FLOATS).map(f64::from));
    let doubled = Vec::from_iter(floats.iter().map(|it| it * 2.0));
    assert!(one.run(&VECTOR, floats.clone())? == doubled);
    #[cfg(feature = "arrow")]
    let batch = arrow::batch_of(floats.clone())?;
    #[cfg(feature = "arrow")]
    assert!(one.run(&arrow::DOUBLE, batch.clone())? == arrow::batch_of(doubled)?);
    let spin = |pool: &Pool| pool.map(&SPIN, [STEPS; SPINS]).collect::<Result<Vec<_>>>();

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push([
            seconds(EMPTY_CALLS, &(), |()| one.run(&EMPTY, ()))?,
            rival("empty", EMPTY_CALLS)?,
            #[cfg(feature = "arrow")]
            seconds(BATCH_CALLS, &batch, |it| one.run(&arrow::DOUBLE, it))?,
            #[cfg(not(feature = "arrow"))]
            f64::NAN,
            rival("array", BATCH_CALLS)?,
            seconds(BATCH_CALLS, &floats, |it| one.run(&VECTOR, it))?,
            rival("list", 1)?,
            seconds(1, &&one, spin)?,
            seconds(1, &&two, spin)?,
        ]);
    }
    drop(rival);
    child.wait()?;

    let [
        empty,
        their_empty,
        batch,
        array,
        vector,
        list,
        alone,
        together,
    ] = std::array::from_fn(|index| {
        let mut times = Vec::from_iter(rounds.iter().map(|round| round[index]));
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    println!("workers on Python {version}");
    println!(
        "{:44}{:>10}{:>22}{:>8}",
        "", "Pool", "ProcessPoolExecutor", "share"
    );
    let mut is_met = true;
    for (name, ours, theirs, (scale, unit), most) in [
        (
            "an empty call",
            empty,
            their_empty,
            (1e6, "µs"),
            MOST_EMPTY_SHARE,
        ),
        (
            "a million floats: a Batch, a numpy array",
            batch,
            array,
            (1e3, "ms"),
            MOST_BATCH_SHARE,
        ),
        (
            "a million floats: a Vec, a list",
            vector,
            list,
            (1e3, "ms"),
            MOST_BATCH_SHARE,
        ),
    ] {
        if ours.is_nan() {
            println!("{name:44} needs --features arrow");
            continue;
        }
        let (share, ours, theirs) = (ours / theirs, ours * scale, theirs * scale);
        println!("{name:44}{ours:7.1} {unit}{theirs:19.1} {unit}{share:8.2}");
        is_met &= share <= most;
    }
    let speed_up = alone / together;
    println!("two workers do {speed_up:.2}x the pure-Python work of one");
    let is_met = is_met && speed_up >= LEAST_SPEED_UP;
    println!(
        "{}: shares of at most {MOST_EMPTY_SHARE} and {MOST_BATCH_SHARE}, and at least {LEAST_SPEED_UP}x",
        if is_met { "met" } else { "missed" }
    );
    Ok(ExitCode::from(u8::from(!is_met)))
}
