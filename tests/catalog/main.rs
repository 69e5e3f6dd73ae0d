//! Evidence for the catalog: every symbol binds, and every safe wrapper keeps its contract.

#[path = "../support/mod.rs"]
mod support;

mod answers;
mod arguments;
mod binding;
mod checks;
mod datetime;
mod guarded;
mod headers;
#[macro_use]
mod listing;
mod fallback_versions;
mod fallbacks;
mod newest_api;
mod outcome;
mod races;
mod references;
mod results;
mod sweep;

use std::collections::BTreeSet;

use python_capi::__private::CATALOG;
use python_capi_manifest::{Entry, Item, Manifest};

python_capi::allow_static_python!();

fn entries() -> Vec<Entry> {
    Manifest::parse_catalog(CATALOG).unwrap().entries
}

fn function_names() -> BTreeSet<String> {
    let functions = entries()
        .into_iter()
        .filter(|entry| matches!(entry.item, Item::Function(_)));
    functions.map(|entry| entry.name).collect()
}
