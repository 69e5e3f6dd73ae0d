//! The options `--python` and `--include`.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use python_capi_manifest::Table;

use crate::Result;
use crate::c::compiler::Compiler;
use crate::c::numpy;
use crate::target::{Question, Target};

/// The interpreters that a command is to use.
#[derive(clap::Args)]
pub struct Pythons {
    /// An executable, environment, libpython or version; may be repeated [default: the one a program would find]
    #[arg(long, value_name = "PYTHON")]
    python: Vec<OsString>,
    /// A further folder of headers; may be repeated. Python's and numpy's are found without it
    #[arg(long, value_name = "FOLDER")]
    include: Vec<PathBuf>,
}

impl Pythons {
    /// Starts one of [`each`](Self::each), to find which of `symbols` it exports, where `headers` are,
    /// and what those of `tables` that are Cython's hold.
    pub fn open<'a>(
        &self,
        python: Option<&OsStr>,
        symbols: impl IntoIterator<Item = &'a str>,
        headers: &[&str],
        tables: &[&Table],
    ) -> Result<(Target, Compiler)> {
        let cython = tables
            .iter()
            .map(|table| &table.cython)
            .filter(|modules| !modules.is_empty());
        let cython = BTreeSet::from_iter(cython.cloned());
        let question = Question {
            symbols: symbols.into_iter().map(String::from).collect(),
            // Cython's declarations often use numpy's types.
            wants_numpy: !cython.is_empty() || headers.iter().any(|header| numpy::owns(header)),
            cython: cython.into_iter().collect(),
        };
        let target = Target::ask(python, &question)?;
        let compiler = Compiler::new(&target, &self.include)?;
        Ok((target, compiler))
    }

    /// Whether `--python` was given.
    pub fn are_named(&self) -> bool {
        !self.python.is_empty()
    }

    /// `None` stands for the one that a program would find.
    pub fn each(&self) -> impl Iterator<Item = Option<&OsStr>> {
        let named = self.python.iter().map(|python| Some(python.as_os_str()));
        named.chain(self.python.is_empty().then_some(None))
    }
}
