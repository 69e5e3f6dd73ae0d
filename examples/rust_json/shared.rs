//! What the reader and the writer both need.

use python_capi::types::Str;
use python_capi::{Exception, Result};

/// As `json` does, this refuses a value that Python code would recurse too deeply to use.
pub fn check_depth(open_containers: usize) -> Result<()> {
    match open_containers {
        ..1000 => Ok(()),
        _ => Err(Exception::RecursionError.error("the value is nested deeper than 1000")),
    }
}

/// A Python `str` may hold lone surrogates, which JSON can spell and a Rust `str` cannot hold.
pub fn encode_with_surrogates(text: &Str<'_>, encoding: &str) -> Result<Vec<u8>> {
    let codecs = text.py().import("codecs")?;
    let bytes = codecs.call_method("encode", (text, encoding, "surrogatepass"))?;
    bytes.extract()
}
