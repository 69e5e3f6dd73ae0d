//! `json.loads` and `json.dumps`, with their default options, written with typed objects.
//!
//! ```sh
//! cargo build --example rust_json
//! cp target/debug/examples/librust_json.so rust_json.so   # on Windows: rust_json.dll to rust_json.pyd
//! python3 -c 'import rust_json; print(rust_json.dumps(rust_json.loads("[1, {}]")))'
//! ```
//!
//! Both keep their open containers in a `Vec` and do not recurse, so no input can overflow the stack.

#![forbid(unsafe_code)]

mod reader;
mod shared;
mod writer;

use python_capi::types::Str;
use python_capi::{Object, Result};

python_capi::extension!(rust_json, init);

fn init(module: &Object<'_>) -> Result<()> {
    python_capi::logging::log_to_python(module.py(), log::LevelFilter::Debug)?;
    module.add::<loads>()?;
    module.add::<dumps>()
}

/// Reads a JSON document.
#[python_capi::function]
fn loads<'py>(text: &Str<'py>) -> Result<Object<'py>> {
    let length = text.len()?;
    log::debug!("reading {length} characters");
    reader::read(text)
}

/// Writes a value as a JSON document, in ASCII.
#[python_capi::function]
fn dumps(value: &Object<'_>) -> Result<String> {
    writer::write(value)
}
