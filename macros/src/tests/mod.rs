//! Tests of the tokens themselves. What they do once compiled is tested in `tests/macro`.

mod documentation;
mod property;
mod spellings;

use std::fs;

use proc_macro2::TokenStream;
use quote::quote;
use tempfile::NamedTempFile;

const CATALOG: &str = include_str!("../../../manifest/tests/checker/catalog.toml");

/// Expands a unit struct over `manifest`, saved as `file`.
fn expand(file: &NamedTempFile, manifest: &str) -> TokenStream {
    fs::write(file, manifest).unwrap();
    let path = file.path().to_str().unwrap();
    let catalog: TokenStream = format!("r####\"{}\"####", CATALOG.replace('\r', ""))
        .parse()
        .unwrap();
    let input = quote!(#catalog (manifest = #path, unsafe(vouch)) struct Api;);
    crate::expand::with_catalog(input).unwrap()
}

fn is_refusal(expansion: &TokenStream) -> bool {
    expansion
        .clone()
        .into_iter()
        .any(|token| token.to_string() == "compile_error")
}

#[test]
fn only_the_first_200_errors_are_shown() {
    let manifest: String = (0..205)
        .map(|n| format!("functions.f{n} = {{}}\n"))
        .collect();
    let expansion = expand(&NamedTempFile::new().unwrap(), &manifest).to_string();
    assert_eq!(expansion.matches("the catalog has no").count(), 200);
    assert!(expansion.contains("the manifest has 5 more errors"));
}

#[test]
fn a_fallback_of_the_catalog_is_documented_and_only_its_own_wrapper_names_it() {
    let file = NamedTempFile::new().unwrap();
    let call = ":: python_capi :: __private :: fallbacks :: long_as_int";
    let picked = expand(&file, "[functions.PyLong_AsInt]").to_string();
    assert_eq!(picked.matches(call).count(), 1, "{picked}");
    assert!(
        picked.contains("On Python 3.7 to 3.12, a fallback"),
        "{picked}"
    );

    let manifest = "[functions.f]\nsignature = 'fn(a: *mut PyObject) -> c_int'\nprefer = 'PyLong_AsInt'\nsafe = true";
    let preferring = expand(&file, manifest);
    assert!(!is_refusal(&preferring));
    let preferring = preferring.to_string();
    assert!(!preferring.contains(call) && !preferring.contains("CApi :: PyLong_AsInt"));
}
