//! The manual's pages as rustdoc text.

use std::path::Path;
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::LitStr;

/// The text of the page at `path` in the package, with its links to other pages leading to their modules.
pub fn page(input: TokenStream) -> syn::Result<TokenStream> {
    let path: LitStr = syn::parse2(input)?;
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let text = fs::read_to_string(Path::new(&package).join(path.value()))
        .map_err(|error| syn::Error::new(path.span(), format!("cannot read the page: {error}")))?;
    let is_in_path = |c: char| c.is_alphanumeric() || "-./".contains(c);
    let pieces = Vec::from_iter(text.split("](").map(|piece| match piece.split_once(".md") {
        Some((page, rest)) if page.chars().all(is_in_path) => {
            format!("../{}/index.html{rest}", page.replace('-', "_"))
        }
        _ => piece.to_owned(),
    }));
    Ok(pieces.join("](").into_token_stream())
}
