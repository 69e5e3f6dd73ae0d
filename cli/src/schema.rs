//! `python-capi schema`: the manifest's JSON Schema, for editors.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use python_capi::__private::CATALOG;
use python_capi_manifest::Catalog;

use crate::complain;

pub fn text() -> String {
    python_capi_manifest::schema(&Catalog::new(CATALOG))
}

/// Runs the command.
pub fn run() -> ExitCode {
    match io::stdout().write_all(text().as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            complain(&format!("cannot write the schema: {error}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
