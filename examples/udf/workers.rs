//! Running the plugin in worker processes. Each has an [`InProcess`], and this process has no Python.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

#[cfg(feature = "arrow")]
use arrow_array::{ArrayRef, Float64Array, RecordBatch, cast::AsArray};
#[cfg(feature = "arrow")]
use python_capi::worker::Batch;
use python_capi::worker::{self, Job, Pool};
use python_capi::{Error, ErrorKind, Result};

use crate::options::Options;
use crate::rows::Failures;
use crate::runner::{Columns, Counts, InProcess, Outcome, Runner, traceback};

const ROW_LIMIT: Duration = Duration::from_secs(5);
const BATCH_LIMIT: Duration = Duration::from_secs(60);

/// What a call gave, and what it counted, even if it failed.
type Counted<T> = (Outcome<T>, Counts);

/// A worker's plugin, and what that counted as it was loaded.
static LOADED: Mutex<Option<(InProcess, Counts)>> = Mutex::new(None);

/// The set-up job, which takes the command line.
static LOAD: Job<Vec<OsString>, ()> = Job::new("load", |_, arguments| {
    let options = Options::parse(arguments.into_iter())?;
    let options = options.ok_or_else(|| Error::other("no plugin was named"))?;
    let mut runner = InProcess::start(None, &options)?;
    // Compiling must not count towards the time limit of a worker's first row.
    if runner.columns()?.row.is_some() {
        runner.bind_row()?;
    }
    let counts = runner.take_counts();
    *LOADED.lock().unwrap_or_else(PoisonError::into_inner) = Some((runner, counts));
    Ok(())
});

static COLUMNS: Job<(), (Columns, Counts)> = Job::new("columns", |_, ()| {
    with_loaded(|runner, counts| Ok((runner.columns()?, counts.clone())))
});

static IS_NATIVE: Job<(), bool> = Job::new("is_native", |_, ()| {
    with_loaded(|runner, _| runner.bind_row())
});

/// One row is one job, so that a crash costs one row and no other is run twice.
static ROW: Job<Vec<f64>, Counted<f64>> = Job::new("row", |_, cells| {
    counted(|runner| (runner.row().and_then(|row| row.call(&cells))).map_err(|it| traceback(&it)))
});

static BATCH: Job<Vec<Vec<f64>>, Counted<Option<Vec<f64>>>> = Job::new("batch", |_, columns| {
    counted(|runner| runner.batch(columns.into_iter().map(Arc::from).collect()))
});

#[cfg(feature = "arrow")]
static ARROW: Job<Batch, Counted<Batch>> = Job::new("arrow", |_, Batch(batch)| {
    counted(|runner| {
        let result: ArrayRef = Arc::new(runner.arrow(batch)?);
        let batch = RecordBatch::try_from_iter([("arrow", result)]);
        batch.map(Batch).map_err(|error| format!("{error}\n"))
    })
});

pub fn serve() {
    worker::serve(&[
        &LOAD,
        &COLUMNS,
        &IS_NATIVE,
        &ROW,
        &BATCH,
        #[cfg(feature = "arrow")]
        &ARROW,
    ]);
}

fn with_loaded<T>(work: impl FnOnce(&mut InProcess, &Counts) -> Result<T>) -> Result<T> {
    match &mut *LOADED.lock().unwrap_or_else(PoisonError::into_inner) {
        Some((runner, counts)) => work(runner, counts),
        None => Err(Error::other("the plugin is not loaded")),
    }
}

fn counted<T>(call: impl FnOnce(&mut InProcess) -> Outcome<T>) -> Result<Counted<T>> {
    with_loaded(|runner, _| Ok((call(runner), runner.take_counts())))
}

pub struct Workers {
    pool: Pool,
    row_limit: Duration,
    counts: Counts,
}

impl Workers {
    pub fn start(count: usize, python: Option<PathBuf>, options: &Options) -> Result<Self> {
        let mut builder = Pool::builder()
            .size(count)
            .setup(&LOAD, std::env::args_os().skip(1).collect())
            .timeout(options.timeout.unwrap_or(BATCH_LIMIT))
            // `batch` takes whole columns.
            .message_limit(usize::MAX);
        if let Some(python) = python {
            builder = builder.python(python);
        }
        Ok(Self {
            pool: builder.build()?,
            row_limit: options.timeout.unwrap_or(ROW_LIMIT),
            counts: Counts::new(),
        })
    }

    /// Adds what the call counted to the totals.
    fn record<T>(&mut self, answer: Result<Counted<T>>) -> Outcome<T> {
        let (outcome, counts) = answer.map_err(|error| format!("{error}\n"))?;
        for (name, count) in counts {
            *self.counts.entry(name).or_default() += count;
        }
        outcome
    }
}

impl Runner for Workers {
    fn describe(&self) -> String {
        format!("{} worker(s)", self.pool.size())
    }

    fn columns(&mut self) -> Result<Columns> {
        let columns;
        (columns, self.counts) = self.pool.run(&COLUMNS, ())?;
        Ok(columns)
    }

    fn bind_row(&mut self) -> Result<bool> {
        self.pool.run(&IS_NATIVE, ())
    }

    fn rows(&mut self, columns: &[Arc<[f64]>]) -> Result<(Vec<f64>, Failures)> {
        let (mut values, mut failures) = (vec![f64::NAN; columns[0].len()], Failures::default());
        let is_whole = |&row: &usize| columns.iter().all(|column| !column[row].is_nan());
        let rows = (0..values.len()).filter(is_whole);
        let cells = |row| columns.iter().map(|column| column[row]).collect();
        let pool = self.pool.with_timeout(self.row_limit);
        for (row, answer) in rows.clone().zip(pool.map(&ROW, rows.map(cells))) {
            match answer {
                // These are never left out, however many tracebacks came before.
                Err(error) if matches!(error.kind(), ErrorKind::Crashed | ErrorKind::TimedOut) => {
                    failures.first.push((row, format!("{error}\n")));
                    failures.count += 1;
                }
                answer => match self.record(answer) {
                    Ok(value) => values[row] = value,
                    Err(traceback) => failures.add(row, || traceback),
                },
            }
        }
        Ok((values, failures))
    }

    fn batch(&mut self, columns: Vec<Arc<[f64]>>) -> Outcome<Option<Vec<f64>>> {
        let columns = columns.iter().map(|column| column.to_vec()).collect();
        self.record(self.pool.run(&BATCH, columns))
    }

    #[cfg(feature = "arrow")]
    fn arrow(&mut self, batch: RecordBatch) -> Outcome<Float64Array> {
        let Batch(result) = self.record(self.pool.run(&ARROW, Batch(batch)))?;
        let floats = result
            .columns()
            .first()
            .and_then(|it| it.as_primitive_opt());
        (floats.cloned()).ok_or_else(|| "the worker gave no column of floats\n".to_owned())
    }

    fn take_counts(&mut self) -> Counts {
        std::mem::take(&mut self.counts)
    }
}
