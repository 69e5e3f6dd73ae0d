//! The parser and the checker, against a small catalog of their own.

mod diagnostics;
mod limits;
mod merging;
#[cfg(feature = "schema")]
mod schema;
mod versions;

use std::sync::LazyLock;

use python_capi_manifest::{Catalog, Diagnostic, Manifest};

fn catalog() -> Catalog<'static> {
    static TEXT: LazyLock<String> =
        LazyLock::new(|| include_str!("catalog.toml").replace('\r', ""));
    Catalog::new(&TEXT)
}

fn parse(text: &str) -> Result<Manifest, Vec<Diagnostic>> {
    Manifest::parse(text, &catalog())
}

/// The message of each fault in `text`.
fn messages(text: &str) -> Vec<String> {
    let faults = parse(text).err().unwrap_or_default();
    faults.into_iter().map(|fault| fault.message).collect()
}
