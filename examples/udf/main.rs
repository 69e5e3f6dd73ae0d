//! A small database that runs its customers' Python functions on a CSV file.
//!
//! ```sh
//! cargo run --example udf                                    # sample.py on sample.csv
//! cargo run --example udf -- plugin.py data.csv > out.csv
//! cargo run --example udf -- plugin.py data.csv --workers 4  # survives crashes and hangs
//! cargo run --example udf --features arrow -- plugin.py data.csv --columns price
//! ```
//!
//! `--help` and `sample.py` show what a plugin looks like.

#[cfg(feature = "arrow")]
mod arrow;
mod options;
mod plugin;
mod rows;
mod runner;
mod table;
mod workers;

use std::io::{self, ErrorKind};
use std::process::ExitCode;
use std::time::Instant;

use python_capi::{Environment, Error, Result};

use options::{Options, USAGE};
use runner::{InProcess, Outcome, Runner};
use table::Table;
use workers::Workers;

python_capi::allow_static_python!();

fn main() -> ExitCode {
    workers::serve();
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
    let python = match &options.plugin {
        Some(script) if script.is_file() && Environment::has_header(script)? => {
            Some(Environment::new().script(script).prepare()?)
        }
        _ => None,
    };
    let runner: &mut dyn Runner = match options.workers {
        Some(count) => &mut Workers::start(count, python, options)?,
        None => &mut InProcess::start(python, options)?,
    };
    let columns = runner.columns()?;
    let wanted = [&columns.row, &columns.batch, &columns.arrow];
    let wanted = Vec::from_iter(wanted.into_iter().flatten().flatten().map(String::as_str));
    let table = Table::read(options.data.as_deref(), &wanted)?;

    let (mut results, mut status) = (Vec::new(), ExitCode::SUCCESS);
    if let Some(names) = &columns.row {
        results.push(("row", run_rows(runner, names, &table)?));
    }
    let mut record = |name, outcome: Outcome<Vec<f64>>| match outcome {
        Ok(values) => results.push((name, values)),
        // The other functions' results are still worth writing.
        Err(traceback) => {
            eprint!("{name} failed:\n{traceback}");
            status = ExitCode::FAILURE;
        }
    };
    if let Some(names) = &columns.batch {
        match runner.batch(table.columns(names)).transpose() {
            Some(outcome) => record("batch", outcome),
            None => eprintln!("batch: skipped, since this Python has no numpy"),
        }
    }
    #[cfg(feature = "arrow")]
    if let Some(names) = &columns.arrow {
        record(
            "arrow",
            arrow::run(runner, names, &table, options.show_addresses),
        );
    }
    for (name, count) in runner.take_counts() {
        eprintln!("counted {name}: {count}");
    }
    match table.write(io::stdout().lock(), &results) {
        Err(error) if !is_closed_pipe(&error) => {
            Err(Error::other(format!("cannot write the result: {error}")))
        }
        _ => Ok(status),
    }
}

fn run_rows(runner: &mut dyn Runner, names: &[String], table: &Table) -> Result<Vec<f64>> {
    let is_native = runner.bind_row()?;
    let start = Instant::now();
    let (values, failures) = runner.rows(&table.columns(names))?;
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
    let route = if is_native {
        "natively"
    } else {
        "through Python"
    };
    eprintln!(
        "row: {} rows, {} failed, {route} on {} in {elapsed:.1?}",
        table.len(),
        failures.count,
        runner.describe()
    );
    Ok(values)
}

/// As when the output goes to `head`.
fn is_closed_pipe(error: &csv::Error) -> bool {
    matches!(error.kind(), csv::ErrorKind::Io(error) if error.kind() == ErrorKind::BrokenPipe)
}
