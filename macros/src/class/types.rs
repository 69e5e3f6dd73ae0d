//! What can be told from how a type is written.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{GenericArgument, PathArguments, PathSegment, Type, TypeReference};

/// The type without the invisible group that `macro_rules!` puts round it.
fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(parentheses) => bare(&parentheses.elem),
        _ => ty,
    }
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match bare(ty) {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

pub fn is_named(ty: &Type, name: &str) -> bool {
    last_segment(ty).is_some_and(|segment| segment.ident == name)
}

pub fn is_unit(ty: &Type) -> bool {
    matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
}

pub fn reference(ty: &Type) -> Option<&TypeReference> {
    match bare(ty) {
        Type::Reference(reference) => Some(reference),
        _ => None,
    }
}

/// A parameter's type, if it can only be a reference to the value of a class.
fn class_reference(ty: &Type) -> Option<&TypeReference> {
    reference(ty).filter(|reference| {
        last_segment(&reference.elem).is_some_and(|segment| {
            segment.ident != "str" && segment.ident != "Object" && !borrows(segment)
        })
    })
}

/// Whether a parameter of this type borrows the value of a class.
pub fn borrows_class(ty: &Type) -> bool {
    let ty = optional(ty);
    let has_type_argument = |segment: &PathSegment| {
        matches!(&segment.arguments, PathArguments::AngleBracketed(list)
            if matches!(list.args.last(), Some(GenericArgument::Type(_))))
    };
    class_reference(ty).is_some()
        || is_one_of(ty, &["Ref", "RefMut"]) && last_segment(ty).is_some_and(has_type_argument)
}

/// Whether the type is spelt as one of these.
pub fn is_one_of(ty: &Type, names: &[&str]) -> bool {
    names.iter().any(|name| is_named(ty, name))
}

/// The first type in a tuple of several.
pub fn first_of_tuple(ty: &Type) -> Option<&Type> {
    match bare(ty) {
        Type::Tuple(tuple) if tuple.elems.len() > 1 => tuple.elems.first(),
        _ => None,
    }
}

/// A class borrows nothing. So `&List<'_>` is a typed object, while `&List` may be a class of that name.
fn borrows(segment: &PathSegment) -> bool {
    matches!(&segment.arguments, PathArguments::AngleBracketed(list)
        if matches!(list.args.first(), Some(GenericArgument::Lifetime(it)) if it.ident != "static"))
}

/// The `T` of `Result<T>`, or else the type itself.
pub fn success(ty: &Type) -> &Type {
    unwrapped(ty, |name| name.ends_with("Result"))
}

/// The `T` of `Option<T>`, or else the type itself.
pub fn optional(ty: &Type) -> &Type {
    unwrapped(ty, |name| name == "Option")
}

fn unwrapped(ty: &Type, is_wrapper: fn(&str) -> bool) -> &Type {
    let wrapper = last_segment(ty).filter(|segment| is_wrapper(&segment.ident.to_string()));
    if let Some(PathArguments::AngleBracketed(list)) = wrapper.map(|segment| &segment.arguments)
        && let Some(GenericArgument::Type(value)) = list.args.first()
    {
        return value;
    }
    ty
}

/// Whether `impl Trait` is a part of the type, which then cannot be named.
pub fn is_opaque(ty: &Type) -> bool {
    mentions(ty, &["impl"])
}

/// Whether any of `words` is a part of the type.
pub fn mentions(ty: &Type, words: &[&str]) -> bool {
    fn search(tokens: TokenStream, words: &[&str]) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(found) => words.iter().any(|word| found == word),
            TokenTree::Group(group) => search(group.stream(), words),
            _ => false,
        })
    }
    search(ty.to_token_stream(), words)
}

/// Whether a lifetime in the type has a name.
pub fn names_lifetime(ty: &Type) -> bool {
    without_lifetimes(ty).to_string() != ty.to_token_stream().to_string()
}

/// The type with `'_` for each lifetime, to be named outside of the function that declares them.
pub fn without_lifetimes(ty: &Type) -> TokenStream {
    rename_lifetimes(ty, &|_| "_")
}

/// The type with the name that `rename` gives for each of its lifetimes.
pub fn rename_lifetimes(ty: &Type, rename: &dyn Fn(&str) -> &'static str) -> TokenStream {
    fn replace(tokens: TokenStream, rename: &dyn Fn(&str) -> &'static str) -> TokenStream {
        let mut follows_apostrophe = false;
        let replace_one = |token| {
            let is_lifetime = follows_apostrophe;
            follows_apostrophe = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\'');
            match token {
                TokenTree::Ident(name) if is_lifetime => {
                    Ident::new(rename(&name.to_string()), name.span()).into()
                }
                TokenTree::Group(group) => {
                    let mut replaced =
                        Group::new(group.delimiter(), replace(group.stream(), rename));
                    replaced.set_span(group.span());
                    replaced.into()
                }
                other => other,
            }
        };
        tokens.into_iter().map(replace_one).collect()
    }
    replace(ty.to_token_stream(), rename)
}
