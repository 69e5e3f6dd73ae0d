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
mod writer;

use python_capi::types::Str;
use python_capi::{Exception, Object, Result};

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

/// As `json` does, this refuses a value that Python code would recurse too deeply to use.
fn check_depth(open_containers: usize) -> Result<()> {
    match open_containers {
        ..1000 => Ok(()),
        _ => Err(Exception::RecursionError.error("the value is nested deeper than 1000")),
    }
}

/// A Python `str` may hold lone surrogates, which JSON can spell and a Rust `str` cannot hold.
fn encode_with_surrogates(text: &Str<'_>, encoding: &str) -> Result<Vec<u8>> {
    let codecs = text.py().import("codecs")?;
    let bytes = codecs.call_method("encode", (text, encoding, "surrogatepass"))?;
    bytes.extract()
}
