//! The generic parameters of a derived implementation.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Generics, Lifetime, parse_quote};

use super::model::{DefaultValue, Direction, Input, Shape};

/// The lifetime of the attachment: the type's own `'py`, or else its first lifetime that may be an
/// object's, or else a new `'py`.
pub fn attachment(input: &Input) -> Lifetime {
    let py = Lifetime::new("'py", Span::call_site());
    let own = || input.generics.lifetimes().map(|it| &it.lifetime);
    let types = || input.variants.iter().flat_map(|it| it.shape.types());
    let of_objects =
        |it: &&Lifetime| types().any(|ty| is_argument(&it.ident, ty.to_token_stream()));
    let found = own()
        .find(|it| **it == py)
        .or_else(|| own().find(of_objects));
    found.unwrap_or(&py).clone()
}

/// Whether the lifetime appears other than as that of a reference or a `Cow`, which borrow from Rust.
fn is_argument(lifetime: &Ident, tokens: TokenStream) -> bool {
    let mut before = String::new();
    tokens.into_iter().any(|token| {
        let is_found = match &token {
            TokenTree::Group(group) => is_argument(lifetime, group.stream()),
            TokenTree::Ident(name) if name == lifetime && before.ends_with('\'') => {
                !before.ends_with("&'") && !before.ends_with("Cow<'")
            }
            _ => false,
        };
        before += &token.to_string();
        is_found
    })
}

/// The type's own parameters, with `py` among them, and what the conversion needs of each.
pub fn bounded(
    input: &Input,
    direction: Direction,
    py: &Lifetime,
    bound: &TokenStream,
) -> Generics {
    let mut generics = input.generics.clone();
    if generics.lifetimes().all(|it| it.lifetime != *py) {
        generics.params.insert(0, parse_quote!(#py));
    }
    let predicates = &mut generics.make_where_clause().predicates;
    for parameter in input.generics.type_params().map(|it| &it.ident) {
        predicates.push(parse_quote!(#parameter: #bound));
        if direction == Direction::FromPython && has_default(input, parameter) {
            predicates.push(parse_quote!(#parameter: ::core::default::Default));
        }
    }
    generics
}

/// Whether a field of just this type takes the type's default.
fn has_default(input: &Input, parameter: &Ident) -> bool {
    input.variants.iter().any(|variant| match &variant.shape {
        Shape::Record(fields) => fields.iter().any(|field| {
            matches!(field.default, Some(DefaultValue::OfType(_)))
                && *parameter == field.ty.to_token_stream().to_string()
        }),
        _ => false,
    })
}
