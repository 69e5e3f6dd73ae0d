//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use python_capi::{Error, Result};

pub const USAGE: &str = "\
usage: udf [PLUGIN.py [DATA.csv]] [--threads N] [--columns A,B] [--addresses]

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
    #[cfg_attr(not(feature = "arrow"), allow(dead_code))]
    pub show_addresses: bool,
}

impl Options {
    /// `None` if help was asked for.
    pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Option<Self>> {
        let refuse = |fault: &str| Error::other(format!("{fault}; see `udf --help`"));
        let (mut files, mut columns, mut threads) = (Vec::new(), None, 4);
        let mut show_addresses = false;
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next()?.into_string().ok();
            match argument.to_str() {
                Some("-h" | "--help") => return Ok(None),
                Some("--addresses") => show_addresses = true,
                Some("--threads") => {
                    threads = value()
                        .and_then(|count| count.parse().ok())
                        .filter(|count| (1..=256).contains(count))
                        .ok_or_else(|| refuse("--threads needs a number from 1 to 256"))?;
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
        let mut files = files.into_iter();
        Ok(Some(Self {
            plugin: files.next(),
            data: files.next(),
            columns,
            threads,
            show_addresses,
        }))
    }
}
