//! `#[class]`, `#[methods]` and `#[function]`: parse, check, and expand to calls of `runtime/src/export/class`.

mod check;
mod conditional;
mod expand;
mod model;
mod parse;
mod special_methods;
mod types;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, Item, Result};

/// The faults of one item, which are all reported at once.
#[derive(Default)]
struct Faults(Vec<Error>);

impl Faults {
    fn add(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) {
        self.0.push(Error::new_spanned(tokens, message));
    }

    fn at(&mut self, span: Span, message: impl std::fmt::Display) {
        self.0.push(Error::new(span, message));
    }

    fn keep<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.0.push(error)).ok()
    }
}

pub fn class(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_item("class", options, item, |options, item, faults| match item {
        Item::Impl(block) => {
            let class = parse::class(options, block, faults)?;
            check::class(&class, faults);
            faults.0.is_empty().then(|| expand::class(&class))
        }
        Item::Enum(item) => {
            let enumeration = parse::enumeration(options, item, faults);
            check::enumeration(&enumeration, faults);
            faults
                .0
                .is_empty()
                .then(|| expand::enumeration(&enumeration))
        }
        _ => misplaced(
            "`#[class]` goes on a type's `impl` block, or on a fieldless enum",
            faults,
        ),
    })
}

pub fn methods(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_item(
        "methods",
        options,
        item,
        |options, item, faults| match item {
            Item::Impl(block) => {
                let methods = parse::methods(options, block, faults)?;
                check::members(&methods.members, faults);
                faults.0.is_empty().then(|| expand::methods(&methods))
            }
            _ => misplaced("`#[methods]` goes on an `impl` block of an enum", faults),
        },
    )
}

pub fn function(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_item(
        "function",
        options,
        item,
        |options, item, faults| match item {
            Item::Fn(item) => {
                let function = parse::function(options, item, faults);
                check::member(&function.member, faults);
                faults.0.is_empty().then(|| expand::function(&function))
            }
            _ => misplaced("`#[function]` goes on a free function", faults),
        },
    )
}

fn misplaced(message: &str, faults: &mut Faults) -> Option<TokenStream> {
    faults.at(Span::call_site(), message);
    None
}

/// The item is kept even if it has faults, so that its users report none of their own.
fn expand_item(
    attribute: &str,
    options: TokenStream,
    item: TokenStream,
    expand: impl FnOnce(TokenStream, &mut Item, &mut Faults) -> Option<TokenStream>,
) -> TokenStream {
    if let Some(copies) = conditional::split(attribute, &options, &item) {
        return copies;
    }
    let mut faults = Faults::default();
    let mut item = faults.keep(syn::parse2(item));
    let generated = item
        .as_mut()
        .and_then(|item| expand(options, item, &mut faults));
    let errors = faults.0.into_iter().map(Error::into_compile_error);
    quote!(#item #generated #(#errors)*)
}
