//! A line editor that its users script in Python.
//!
//! ```sh
//! printf 'append pear\nappend fig\nrun sort\nshow\n' | cargo run --example editor -- examples/editor/plugins
//! cargo run --example editor -- --stub > examples/editor/plugins/editor.pyi
//! ```
//!
//! A plugin is a file `NAME.py` with a function `run(document)`, which may be `async`. Edit it
//! while the editor runs, and the next `run NAME` uses the new text.

#![forbid(unsafe_code)]

mod document;
mod plugins;
mod supervision;

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use python_capi::{Error, Handle, IntoPython, Object, Python, Ref, RefMut, Result};

use document::{Document, Transaction};
use plugins::Plugins;

python_capi::allow_static_python!();

const USAGE: &str =
    "usage: editor FOLDER [SECONDS]   read commands, and stop a plugin after SECONDS (5)
       editor --stub             print editor.pyi, for the authors of plugins";
const COMMANDS: &str = "the commands are `append TEXT`, `show`, `plugins` and `run NAME`";

fn main() -> ExitCode {
    let outcome = match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [flag] if flag == "--stub" => {
            Python::attach(|py| python_capi::stub(&module(py)?)).map(|stub| print!("{stub}"))
        }
        [flag] if flag == "--help" => {
            println!("{USAGE}\n{COMMANDS}");
            Ok(())
        }
        [folder] => edit(folder, Duration::from_secs(5)),
        [folder, limit] => seconds(limit).and_then(|limit| edit(folder, limit)),
        _ => Err(Error::other(USAGE)),
    };
    if let Err(error) = outcome {
        eprintln!("editor: {error}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

fn seconds(text: &OsString) -> Result<Duration> {
    let number = text.to_str().and_then(|text| text.parse().ok());
    let limit = number.and_then(|number| Duration::try_from_secs_f64(number).ok());
    limit.ok_or_else(|| Error::other(format!("expected a number of seconds, got {text:?}")))
}

/// Makes the module that plugins import.
fn module(py: Python<'_>) -> Result<Object<'_>> {
    let module = py.new_module("editor")?;
    module.setattr("__doc__", "What the editor offers to its plugins.")?;
    module.add::<Document>()?;
    module.add::<Transaction>()?;
    Ok(module)
}

fn edit(folder: &OsString, time_limit: Duration) -> Result<()> {
    let plugins = Plugins::new(folder.into())?;
    let document = Python::attach(|py| {
        module(py)?;
        Ok(Document::default().into_python(py)?.unbind())
    })?;
    let mut editor = Editor {
        document,
        plugins,
        time_limit,
    };
    // The wait for a line is outside `attach`, so that a plugin's threads run meanwhile.
    for line in std::io::stdin().lines() {
        let line = line?;
        if let Err(error) = Python::attach(|py| editor.obey(py, &line)) {
            println!("error: {error}");
        }
    }
    Ok(())
}

struct Editor {
    /// An instance of [`Document`], which plugins share.
    document: Handle,
    plugins: Plugins,
    time_limit: Duration,
}

impl Editor {
    fn obey(&mut self, py: Python<'_>, line: &str) -> Result<()> {
        let document = self.document.bind(py);
        let (command, rest) = line
            .trim_start()
            .split_once(' ')
            .unwrap_or((line.trim(), ""));
        match command {
            "" => {}
            "append" => document.extract::<RefMut<Document>>()?.append(rest),
            "show" => {
                for (number, text) in (1..).zip(document.extract::<Ref<Document>>()?.lines()) {
                    println!("{number} {text}");
                }
            }
            "plugins" => println!("{}", self.plugins.names()?.join(" ")),
            "run" => self.run(py, rest.trim())?,
            _ => return Err(Error::other(format!("{command:?} is unknown: {COMMANDS}"))),
        }
        Ok(())
    }

    fn run(&mut self, py: Python<'_>, name: &str) -> Result<()> {
        let (path, document) = (self.plugins.path(name)?, self.document.bind(py));
        // Loading runs the plugin's code too, so it is supervised as well.
        let report = supervision::run(py, self.time_limit, || {
            let plugin = self.plugins.load(py, name, &path)?;
            plugin.call_method("run", (document,))
        })?;
        for line in report.output.lines() {
            println!("[{name}] {line}");
        }
        match report.outcome {
            Ok(()) => println!("{name}: done"),
            Err(_) if report.timed_out => println!("{name}: stopped after {:?}", self.time_limit),
            Err(error) => println!("{}{name}: failed", error.traceback(py)),
        }
        // A plugin can leave one open, in a generator that it never finishes.
        if document.extract::<RefMut<Document>>()?.roll_back_to(0) {
            println!("{name}: its open transaction was rolled back");
        }
        Ok(())
    }
}
