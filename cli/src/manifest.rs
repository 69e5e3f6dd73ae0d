//! The manifest that a command works on.

use std::path::{Path, PathBuf};

use python_capi::__private::CATALOG;
use python_capi_manifest::{Catalog, Manifest, Source};

/// What a manifest is called unless the user says otherwise.
pub const FILE_NAME: &str = "symbols.toml";

/// The built-in catalog.
pub fn catalog() -> Source {
    Source::new("<catalog>", CATALOG)
}

/// A manifest's path, given that or its folder.
pub fn file_in(path: &Path) -> PathBuf {
    if path.is_dir() {
        path.join(FILE_NAME)
    } else {
        path.to_owned()
    }
}

/// Reads a manifest, given its path or its folder.
pub fn read(path: &Path) -> Result<Source, String> {
    let path = file_in(path);
    Source::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

/// Parses a manifest as the macro would, or shows all its faults.
pub fn parse(source: &Source) -> Result<Manifest, String> {
    let text = source.text();
    let parsed = if Manifest::is_catalog(text) {
        Manifest::parse_catalog(text)
    } else {
        Manifest::parse(text, &Catalog::new(CATALOG))
    };
    parsed.map_err(|faults| source.render_page(&faults).join("\n\nerror: "))
}

/// The headers of the manifest's own tables, where a field or a constant with no `header` may be.
pub fn table_headers(manifest: &Manifest) -> Vec<&[String]> {
    manifest
        .tables
        .iter()
        .map(|table| table.headers.as_slice())
        .filter(|headers| !headers.is_empty())
        .collect()
}
