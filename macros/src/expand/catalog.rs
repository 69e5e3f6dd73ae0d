//! What only the runtime's own table gets: its private numbers, the constants of `ffi`, and the macro that hands on the catalog.

use std::path::Path;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use python_capi_manifest::{ByBuild, Catalog, Entry, Item, Source};
use quote::{format_ident, quote};

use super::{Context, docs, numbers};
use crate::check::{Checked, File};

// A raw literal needs no unescaping, which every user's build would otherwise pay for.
const OPEN: &str = "r####\"";
const CLOSE: &str = "\"####";

/// The catalog's text, from the literal that `expand` wrote.
pub fn text_of(literal: &str) -> &str {
    literal
        .strip_prefix(OPEN)
        .and_then(|rest| rest.strip_suffix(CLOSE))
        .unwrap_or_default()
}

pub fn expand(context: &Context<'_>, file: &File, checked: &Checked<'_>) -> TokenStream {
    // Rust source cannot hold a carriage return in a raw literal.
    let Ok(text) =
        format!("{OPEN}{}{CLOSE}", file.source.text().replace('\r', "")).parse::<Literal>()
    else {
        return quote!(::core::compile_error!("the catalog cannot be written as a raw string"););
    };
    let numbers = || checked.private.iter();
    let constants = numbers().filter_map(|entry| private_constant(context, entry));
    let offsets = numbers().filter_map(|entry| private_offset(context, entry));
    let unused =
        quote!(#[cfg_attr(not(all(feature = "frame", feature = "patch")), allow(dead_code))]);
    quote! {
        #unused
        pub(crate) mod constants {
            #(#constants)*
        }

        #unused
        pub(crate) mod offsets {
            #(#offsets)*
        }

        /// The text of the catalog, for tools.
        #[doc(hidden)]
        pub static CATALOG: &str = #text;

        #[doc(hidden)]
        #[macro_export]
        macro_rules! __with_catalog {
            ($($input:tt)*) => { $crate::__private::expand_with_catalog! { #text $($input)* } };
        }
    }
}

/// The catalog's public constants, for `ffi`. That lies below the expanded catalog, so it reads the file itself.
pub fn constants() -> TokenStream {
    let package = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let Ok(source) = Source::read(&Path::new(&package).join("symbols.toml")) else {
        return quote!(::core::compile_error!("cannot read the catalog"););
    };
    let (catalog, runtime) = (Catalog::new(source.text()), quote!(crate));
    let context = Context {
        runtime: &runtime,
        private: TokenStream::new(),
        symbols: format_ident!("CApiSymbols"),
        owner: TokenStream::new(),
        span: Span::call_site(),
        vouch: false,
        is_catalog: false,
    };
    let is_constant = |name: &&str| {
        catalog
            .section(name)
            .is_some_and(|section| section.starts_with("[constants."))
    };
    let entries = catalog
        .names()
        .filter(is_constant)
        .filter_map(|name| catalog.get(name));
    let items = entries.filter_map(|entry| match &entry.item {
        Item::Constant(constant) if matches!(constant.value, ByBuild::Every(_)) => {
            let item =
                numbers::constant(&context, &format_ident!("{}", entry.name), &entry, constant);
            let doc = docs::wrapper(&entry);
            Some(quote!(#[doc = #doc] #item))
        }
        _ => None,
    });
    items.collect()
}

fn private_name(entry: &Entry) -> Ident {
    format_ident!("{}", entry.name.to_ascii_uppercase())
}

/// A number that is the same on every build.
fn private_constant(context: &Context<'_>, entry: &Entry) -> Option<TokenStream> {
    match &entry.item {
        Item::Constant(constant) if matches!(constant.value, ByBuild::Every(_)) => Some(
            numbers::constant(context, &private_name(entry), entry, constant),
        ),
        _ => None,
    }
}

/// A field's offset, or a size that depends on the build.
fn private_offset(context: &Context<'_>, entry: &Entry) -> Option<TokenStream> {
    let offset = match &entry.item {
        Item::Field(field) => numbers::field_offset(context, entry, field),
        Item::Constant(constant) => match &constant.value {
            ByBuild::Every(_) => return None,
            ByBuild::Listed(rows) => {
                let rows = rows
                    .iter()
                    .map(|(builds, value)| (*builds, numbers::literal(*value)));
                numbers::offset(context, entry, constant.targets, rows.collect())
            }
        },
        Item::Function(_) | Item::Data(_) => return None,
    };
    let (name, private) = (private_name(entry), &context.private);
    Some(quote!(pub static #name: #private::Offset = #offset;))
}
