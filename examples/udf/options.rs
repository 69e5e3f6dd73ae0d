//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use python_capi::{Error, Result};

pub const USAGE: &str = "\
usage: udf [PLUGIN.py [DATA.csv]] [--threads N | --workers N [--timeout S]] [--columns A,B] [--addresses]

Prints DATA.csv with a new column for each function of the plugin. Built-in samples stand in for
files that are left out. The plugin may `import host`, and defines one or more of:

  row(a, b)     Takes up to four numbers of one row, and returns a number. A row with an empty
                cell is left out. If numba, ctypes or cffi compiled it, it runs without the GIL.
  batch(a, b)   Takes whole columns as read-only numpy arrays, with NaN for an empty cell, and
                returns a number for each row.
  arrow(batch)  Takes the --columns as Arrow batches, for pyarrow.record_batch or polars.DataFrame,
                and returns a column of floats. It needs a build with `--features arrow`.

  --columns A,B   The columns to pass. By default the parameters' names are the columns'.
  --threads N     How many threads run `row`, from 1 to 256. The default is 4.
  --workers N     Runs the plugin in N other processes, from 1 to 256. A call that crashes or takes
                  too long then fails like any other, and the rest go on.
  --timeout S     How many seconds a call may take in a worker. The default is 5 for `row`, and 60
                  for `batch` and `arrow`.
  --addresses     Shows where the columns of `arrow` are in memory.

A plugin may name its packages in a header, as PEP 723 has it. They are installed at its first run,
in an environment of its own:

  # /// script
  # requires-python = \">=3.10\"
  # dependencies = [\"numpy\"]
  # ///

A row that fails gets a traceback and an empty result. The exit status is 1 if `batch` or `arrow`
fails, and 2 if the input cannot be used. PYTHON_CAPI_PYTHON chooses the Python or the venv.";

pub struct Options {
    pub plugin: Option<PathBuf>,
    pub data: Option<PathBuf>,
    pub columns: Option<Vec<String>>,
    pub threads: usize,
    pub workers: Option<usize>,
    pub timeout: Option<Duration>,
    #[cfg_attr(not(feature = "arrow"), allow(dead_code))]
    pub show_addresses: bool,
}

impl Options {
    /// `None` if help was asked for.
    pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Option<Self>> {
        let refuse = |fault: &str| Error::other(format!("{fault}; see `udf --help`"));
        let count = |option: &str, value: Option<String>| {
            (value.and_then(|count| count.parse().ok()))
                .filter(|count| (1..=256).contains(count))
                .ok_or_else(|| refuse(&format!("{option} needs a number from 1 to 256")))
        };
        let (mut files, mut columns) = (Vec::new(), None);
        let (mut threads, mut workers, mut timeout) = (None, None, None);
        let mut show_addresses = false;
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next()?.into_string().ok();
            match argument.to_str() {
                Some("-h" | "--help") => return Ok(None),
                Some("--addresses") => show_addresses = true,
                Some("--threads") => threads = Some(count("--threads", value())?),
                Some("--workers") => workers = Some(count("--workers", value())?),
                Some("--timeout") => {
                    let limit = value()
                        .and_then(|text| Duration::try_from_secs_f64(text.parse().ok()?).ok())
                        .filter(|limit| !limit.is_zero());
                    timeout =
                        Some(limit.ok_or_else(|| refuse("--timeout needs seconds, above 0"))?);
                }
                Some("--columns") => {
                    let names = value().ok_or_else(|| refuse("--columns needs names"))?;
                    columns = Some(names.split(',').map(str::to_owned).collect());
                }
                Some(option) if option.starts_with('-') => {
                    return Err(refuse(&format!("there is no option {option}")));
                }
                _ => files.push(PathBuf::from(argument)),
            }
        }
        let is_csv = |file: &PathBuf| {
            file.extension()
                .is_some_and(|end| end.eq_ignore_ascii_case("csv"))
        };
        if files.len() > 2 || files.first().is_some_and(is_csv) {
            return Err(refuse("give the plugin, then one CSV file"));
        }
        if threads.is_some() && workers.is_some() {
            return Err(refuse("give --threads or --workers, not both"));
        }
        if timeout.is_some() && workers.is_none() {
            return Err(refuse("--timeout needs --workers"));
        }
        let mut files = files.into_iter();
        Ok(Some(Self {
            plugin: files.next(),
            data: files.next(),
            columns,
            threads: threads.unwrap_or(4),
            workers,
            timeout,
            show_addresses,
        }))
    }
}
