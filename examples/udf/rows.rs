//! Running the row function on several threads.

use std::sync::Arc;
use std::thread;

use python_capi::native::{Callable, PointerFree};
use python_capi::{Error, Object, Python, Result};

use crate::plugin::Udf;
use crate::runner::traceback;

/// Later failures are only counted.
const TRACEBACKS_SHOWN: usize = 10;

/// What Python's own threads get, so that deep recursion ends in `RecursionError`.
const STACK_SIZE: usize = 8 << 20;

type Call = Box<dyn Fn(&[f64]) -> Result<f64> + Send + Sync>;

/// A row function of any supported number of columns.
pub struct Function {
    call: Call,
    pub is_native: bool,
}

#[derive(Default)]
pub struct Failures {
    /// Row numbers and tracebacks.
    pub first: Vec<(usize, String)>,
    pub count: usize,
}

impl Function {
    pub fn bind(py: Python<'_>, udf: &Udf) -> Result<Self> {
        let object = udf.function.bind(py);
        let bound = match udf.columns.len() {
            1 => Self::typed::<fn(f64) -> f64>(object, |x| (x[0],)),
            2 => Self::typed::<fn(f64, f64) -> f64>(object, |x| (x[0], x[1])),
            3 => Self::typed::<fn(f64, f64, f64) -> f64>(object, |x| (x[0], x[1], x[2])),
            4 => Self::typed::<fn(f64, f64, f64, f64) -> f64>(object, |x| (x[0], x[1], x[2], x[3])),
            count => Err(Error::other(format!(
                "it takes {count} columns, and only `batch` may take more than 4"
            ))),
        };
        bound.map_err(|error| Error::other(format!("cannot use `row`: {error}")))
    }

    fn typed<S: PointerFree<Output = f64>>(
        object: &Object<'_>,
        arguments: fn(&[f64]) -> S::Args,
    ) -> Result<Self> {
        let callable: Callable<S> = object.extract()?;
        let is_native = callable.as_native().is_some();
        Ok(Self {
            call: Box::new(move |cells| callable.call(arguments(cells))),
            is_native,
        })
    }

    pub fn call(&self, cells: &[f64]) -> Result<f64> {
        (self.call)(cells)
    }

    /// Gives a value for each row, which is NaN where there is none. Call it detached.
    pub fn run(&self, columns: &[Arc<[f64]>], threads: usize) -> Result<(Vec<f64>, Failures)> {
        let mut values = vec![f64::NAN; columns[0].len()];
        let share = values.len().div_ceil(threads).max(1);
        let failures = thread::scope(|scope| {
            let mut workers = Vec::new();
            for (index, values) in values.chunks_mut(share).enumerate() {
                let work = move || self.run_share(columns, index * share, values);
                workers.push(
                    thread::Builder::new()
                        .stack_size(STACK_SIZE)
                        .spawn_scoped(scope, work)?,
                );
            }
            let mut all = Failures::default();
            for worker in workers {
                let failures = worker.join().expect("a worker panicked")?;
                all.first.extend(failures.first);
                all.count += failures.count;
            }
            all.first.truncate(TRACEBACKS_SHOWN);
            Ok::<_, Error>(all)
        })?;
        Ok((values, failures))
    }

    fn run_share(
        &self,
        columns: &[Arc<[f64]>],
        first_row: usize,
        values: &mut [f64],
    ) -> Result<Failures> {
        let mut work = || {
            let (mut failures, mut cells) = (Failures::default(), Vec::new());
            for (row, value) in (first_row..).zip(values.iter_mut()) {
                cells.clear();
                cells.extend(columns.iter().map(|column| column[row]));
                if !cells.iter().any(|cell| cell.is_nan()) {
                    match self.call(&cells) {
                        Ok(result) => *value = result,
                        Err(error) => failures.add(row, || traceback(&error)),
                    }
                }
            }
            Ok(failures)
        };
        // Attaching once spares the threads from fighting for the GIL at every row.
        if self.is_native {
            work()
        } else {
            Python::attach(|_| work())
        }
    }
}

impl Failures {
    pub fn add(&mut self, row: usize, traceback: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < TRACEBACKS_SHOWN {
            self.first.push((row, traceback()));
        }
    }
}
