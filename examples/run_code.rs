//! Runs Python code as `python -c` does: on the main thread, with Python's signal handlers.
//!
//! ```sh
//! cargo run --example run_code -- "print(6 * 7)"
//! ```

use python_capi::{Error, Python, Result};

python_capi::allow_static_python!();

fn main() -> Result<()> {
    let code = std::env::args().nth(1);
    let code = code.ok_or_else(|| Error::other("usage: run_code CODE"))?;
    Python::builder().signal_handlers(true).start()?;
    Python::attach(|py| py.run(&code))
}
