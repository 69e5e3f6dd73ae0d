//! A small database that runs its customers' Python functions on a CSV file.
//!
//! ```sh
//! cargo run --example udf                                  # sample.py on sample.csv
//! cargo run --example udf -- plugin.py data.csv > out.csv
//! cargo run --example udf --features arrow -- plugin.py data.csv --columns price
//! ```
//!
//! `--help` and `sample.py` show what a plugin looks like.

#[cfg(feature = "arrow")]
mod arrow;
mod options;
mod plugin;
mod rows;
mod table;

use std::io::{self, ErrorKind};
use std::process::ExitCode;
use std::time::Instant;

use python_capi::{Environment, Error, Python, Result};

use options::{Options, USAGE};
use plugin::{Plugin, Udf};
use table::Table;

python_capi::allow_static_python!();

fn main() -> ExitCode {
    let outcome = Options::parse(std::env::args_os().skip(1)).and_then(|options| match options {
        Some(options) => run(&options),
        None => {
            println!("{USAGE}");
            Ok(ExitCode::SUCCESS)
        }
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("udf: {}", error.to_string().trim_end());
        ExitCode::from(2)
    })
}

fn run(options: &Options) -> Result<ExitCode> {
    // A file that cannot be read is reported as the plugin is loaded.
    if let Some(script) = &options.plugin
        && script.is_file()
        && Environment::has_header(script)?
    {
        let python = Environment::new().script(script).prepare()?;
        Python::builder().python(python).start()?;
    }
    let plugin = Python::attach(|py| Plugin::load(py, options))?;
    let udfs = plugin.row.iter().chain(&plugin.batch).chain(&plugin.arrow);
    let wanted: Vec<&str> = udfs
        .flat_map(|udf| &udf.columns)
        .map(String::as_str)
        .collect();
    let table = Table::read(options.data.as_deref(), &wanted)?;

    let (mut results, mut status) = (Vec::new(), ExitCode::SUCCESS);
    if let Some(udf) = &plugin.row {
        results.push(("row", run_rows(udf, &table, options.threads)?));
    }
    let mut record = |name, outcome: Result<Vec<f64>>| -> Result<()> {
        match outcome {
            Ok(values) => results.push((name, values)),
            // The other functions' results are still worth writing.
            Err(error) => {
                eprint!(
                    "{name} failed:\n{}",
                    Python::attach(|py| Ok(error.traceback(py)))?
                );
                status = ExitCode::FAILURE;
            }
        }
        Ok(())
    };
    if let Some(udf) = &plugin.batch {
        match Python::attach(|py| plugin::run_batch(py, udf, &table)).transpose() {
            Some(outcome) => record("batch", outcome)?,
            None => eprintln!("batch: skipped, since this Python has no numpy"),
        }
    }
    #[cfg(feature = "arrow")]
    if let Some(udf) = &plugin.arrow {
        record(
            "arrow",
            Python::attach(|py| arrow::run(py, udf, &table, options.show_addresses)),
        )?;
    }
    for (name, count) in plugin.counters() {
        eprintln!("counted {name}: {count}");
    }
    match table.write(io::stdout().lock(), &results) {
        Err(error) if !is_closed_pipe(&error) => {
            Err(Error::other(format!("cannot write the result: {error}")))
        }
        _ => Ok(status),
    }
}

fn run_rows(udf: &Udf, table: &Table, threads: usize) -> Result<Vec<f64>> {
    let function = Python::attach(|py| rows::Function::bind(py, udf))?;
    let start = Instant::now();
    let (values, failures) = function.run(&table.columns(&udf.columns), threads)?;
    let elapsed = start.elapsed();
    for (row, traceback) in &failures.first {
        eprint!("{} failed:\n{traceback}", table.place_of(*row));
    }
    if failures.count > failures.first.len() {
        eprintln!(
            "... and {} more failures",
            failures.count - failures.first.len()
        );
    }
    let route = if function.is_native {
        "natively"
    } else {
        "through Python"
    };
    eprintln!(
        "row: {} rows, {} failed, {route} on {threads} thread(s) in {elapsed:.1?}",
        table.len(),
        failures.count
    );
    Ok(values)
}

/// As when the output goes to `head`.
fn is_closed_pipe(error: &csv::Error) -> bool {
    matches!(error.kind(), csv::ErrorKind::Io(error) if error.kind() == ErrorKind::BrokenPipe)
}
