//! Where the plugin runs: in this process, as here, or in [workers](crate::workers).

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

#[cfg(feature = "arrow")]
use arrow_array::{Float64Array, RecordBatch};
use python_capi::{Error, Python, Result};
use serde::{Deserialize, Serialize};

use crate::options::Options;
use crate::plugin::{self, Plugin, defined};
use crate::rows::{Failures, Function};

/// A function's result, or the lines that say why there is none.
pub type Outcome<T> = Result<T, String>;

/// What the plugin counted with `host.count`.
pub type Counts = BTreeMap<String, u64>;

/// The columns of each function that the plugin defines.
#[derive(Serialize, Deserialize)]
pub struct Columns {
    pub row: Option<Vec<String>>,
    pub batch: Option<Vec<String>>,
    pub arrow: Option<Vec<String>>,
}

pub trait Runner {
    /// Such as `4 thread(s)`.
    fn describe(&self) -> String;

    fn columns(&mut self) -> Result<Columns>;

    /// Prepares `row`, and says whether it runs natively.
    fn bind_row(&mut self) -> Result<bool>;

    /// Gives a value for each row, which is NaN where there is none.
    fn rows(&mut self, columns: &[Arc<[f64]>]) -> Result<(Vec<f64>, Failures)>;

    /// `None` if there is no numpy.
    fn batch(&mut self, columns: Vec<Arc<[f64]>>) -> Outcome<Option<Vec<f64>>>;

    #[cfg(feature = "arrow")]
    fn arrow(&mut self, batch: RecordBatch) -> Outcome<Float64Array>;

    fn take_counts(&mut self) -> Counts;
}

pub struct InProcess {
    plugin: Plugin,
    row: Option<Function>,
    threads: usize,
}

impl InProcess {
    pub fn start(python: Option<PathBuf>, options: &Options) -> Result<Self> {
        if let Some(python) = python {
            Python::builder().python(python).start()?;
        }
        Ok(Self {
            plugin: Python::attach(|py| Plugin::load(py, options))?,
            row: None,
            threads: options.threads,
        })
    }

    /// `row`, which is bound at its first use.
    pub fn row(&mut self) -> Result<&Function> {
        let function = match self.row.take() {
            Some(function) => function,
            None => Python::attach(|py| Function::bind(py, defined(&self.plugin.row)?))?,
        };
        Ok(self.row.insert(function))
    }
}

impl Runner for InProcess {
    fn describe(&self) -> String {
        format!("{} thread(s)", self.threads)
    }

    fn columns(&mut self) -> Result<Columns> {
        Ok(self.plugin.columns())
    }

    fn bind_row(&mut self) -> Result<bool> {
        Ok(self.row()?.is_native)
    }

    fn rows(&mut self, columns: &[Arc<[f64]>]) -> Result<(Vec<f64>, Failures)> {
        let threads = self.threads;
        self.row()?.run(columns, threads)
    }

    fn batch(&mut self, columns: Vec<Arc<[f64]>>) -> Outcome<Option<Vec<f64>>> {
        Python::attach(|py| plugin::run_batch(py, defined(&self.plugin.batch)?, columns))
            .map_err(|error| traceback(&error))
    }

    #[cfg(feature = "arrow")]
    fn arrow(&mut self, batch: RecordBatch) -> Outcome<Float64Array> {
        Python::attach(|py| plugin::run_arrow(py, defined(&self.plugin.arrow)?, batch))
            .map_err(|error| traceback(&error))
    }

    fn take_counts(&mut self) -> Counts {
        self.plugin.take_counts()
    }
}

pub fn traceback(error: &Error) -> String {
    Python::attach(|py| Ok(error.traceback(py))).unwrap_or_else(|_| format!("{error}\n"))
}
