//! A class that writes its lines as it is dropped, and a function that Rust keeps for good.

use std::sync::OnceLock;

use python_capi::{Error, Handle, Object, Python, Result};

static FORMAT: OnceLock<Handle> = OnceLock::new();

struct Journal {
    file: Handle,
    text: String,
}

/// Gathers lines, and writes them to `file` when it is freed.
#[python_capi::class(traverse(file))]
impl Journal {
    #[python(new)]
    fn new(file: Handle) -> Self {
        let text = String::new();
        Self { file, text }
    }

    /// Adds a line.
    fn note(&mut self, py: Python<'_>, mut line: String) -> Result<()> {
        if let Some(format) = FORMAT.get() {
            line = format.bind(py).call((line,))?.extract()?;
        }
        self.text += &(line + "\n");
        Ok(())
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        let written = Python::attach(|py| {
            let file = self.file.bind(py);
            file.call_method("write", (self.text.as_str(),)).map(drop)
        });
        if let Err(error) = written {
            eprintln!("cannot write a journal: {error}");
        }
    }
}

/// Has every journal pass its lines through `function`.
#[python_capi::function]
fn set_format(function: Handle) -> Result<()> {
    (FORMAT.set(function)).map_err(|_| Error::value_error("the format is set already"))
}

pub fn add_to(module: &Object<'_>) -> Result<()> {
    module.add::<Journal>()?;
    module.add::<set_format>()
}
