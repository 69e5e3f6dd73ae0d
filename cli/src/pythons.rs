//! The options `--python` and `--include`.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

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
    /// Starts one of [`each`](Self::each), to find which of `symbols` it exports and where `headers` are.
    pub fn open<'a>(
        &self,
        python: Option<&OsStr>,
        symbols: impl IntoIterator<Item = &'a str>,
        headers: &[&str],
    ) -> Result<(Target, Compiler)> {
        let question = Question {
            symbols: symbols.into_iter().map(String::from).collect(),
            wants_numpy: headers.iter().any(|header| numpy::owns(header)),
        };
        let target = Target::ask(python, &question)?;
        let compiler = Compiler::new(&target, &self.include)?;
        Ok((target, compiler))
    }

    /// `None` stands for the one that a program would find.
    pub fn each(&self) -> impl Iterator<Item = Option<&OsStr>> {
        let named = self.python.iter().map(|python| Some(python.as_os_str()));
        named.chain(self.python.is_empty().then_some(None))
    }
}
