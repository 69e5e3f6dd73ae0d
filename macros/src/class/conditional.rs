//! `#[cfg_attr(condition, python(…))]` inside an item and `#[cfg(condition)]` on a member, which reach
//! an attribute macro unevaluated.
//!
//! The item is written twice, under the condition and under its opposite, each time with the attribute
//! again. rustc keeps one copy, so each condition costs one more expansion.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, ImplItem, ItemImpl};

use super::parse::Options;

/// The two copies of `item`, if it has such a condition.
pub fn split(attribute: &str, options: &TokenStream, item: &TokenStream) -> Option<TokenStream> {
    let (condition, [met, unmet]) = by_member(item).or_else(|| by_attribute(item))?;
    let (runtime, attribute) = (
        Options::runtime_in(options.clone()),
        Ident::new(attribute, Span::call_site()),
    );
    Some(quote! {
        #[cfg(#condition)]
        #[#runtime::#attribute(#options)]
        #met

        #[cfg(not(#condition))]
        #[#runtime::#attribute(#options)]
        #unmet
    })
}

/// A condition, and the item as it is if that is met and if it is not.
type Split = (TokenStream, [TokenStream; 2]);

fn by_member(item: &TokenStream) -> Option<Split> {
    fn attributes(member: &mut ImplItem) -> Option<&mut Vec<Attribute>> {
        match member {
            ImplItem::Fn(it) => Some(&mut it.attrs),
            ImplItem::Const(it) => Some(&mut it.attrs),
            _ => None,
        }
    }
    let condition_of = |it: &Attribute| {
        let list = it.meta.require_list().ok()?;
        list.path.is_ident("cfg").then(|| list.tokens.clone())
    };
    let mut met: ItemImpl = syn::parse2(item.clone()).ok()?;
    let all = met.items.iter_mut().filter_map(attributes);
    let condition = all.flatten().find_map(|it| condition_of(it))?;
    let text = condition.to_string();
    let is_it = |it: &Attribute| condition_of(it).is_some_and(|own| own.to_string() == text);
    let mut unmet = met.clone();
    (unmet.items).retain_mut(|it| attributes(it).is_none_or(|all| !all.iter().any(is_it)));
    for all in met.items.iter_mut().filter_map(attributes) {
        all.retain(|it| !is_it(it));
    }
    Some((condition, [met, unmet].map(ToTokens::into_token_stream)))
}

fn by_attribute(item: &TokenStream) -> Option<Split> {
    let condition = first_condition(item.clone())?;
    let copies = [true, false].map(|is_met| resolve(item.clone(), &condition.to_string(), is_met));
    Some((condition, copies))
}

/// The condition and the attributes of `[cfg_attr(condition, attributes…)]`, if one is `python`.
fn parts(group: &Group) -> Option<(TokenStream, Vec<TokenStream>)> {
    let tokens = Vec::from_iter(group.stream());
    let (Delimiter::Bracket, [TokenTree::Ident(name), TokenTree::Group(list)]) =
        (group.delimiter(), &*tokens)
    else {
        return None;
    };
    if name != "cfg_attr" {
        return None;
    }
    let list = Vec::from_iter(list.stream());
    let is_comma =
        |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ',');
    let mut items = (list.split(is_comma).filter(|item| !item.is_empty()))
        .map(|item| item.iter().cloned().collect());
    let (condition, attributes) = (items.next()?, Vec::from_iter(items));
    let is_ours = |attribute: &TokenStream| {
        matches!(attribute.clone().into_iter().next(), Some(TokenTree::Ident(name)) if name == "python")
            || parts(&Group::new(Delimiter::Bracket, attribute.clone())).is_some()
    };
    attributes
        .iter()
        .any(is_ours)
        .then_some((condition, attributes))
}

fn first_condition(tokens: TokenStream) -> Option<TokenStream> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => {
            (parts(&group).map(|it| it.0)).or_else(|| first_condition(group.stream()))
        }
        _ => None,
    })
}

/// `tokens` as they are if the condition is met, or is not.
fn resolve(tokens: TokenStream, condition: &str, is_met: bool) -> TokenStream {
    let mut resolved = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            resolved.push(token);
            continue;
        };
        let regrouped = |stream| {
            let mut new = Group::new(group.delimiter(), stream);
            new.set_span(group.span());
            TokenTree::Group(new)
        };
        match parts(&group).filter(|(own, _)| own.to_string() == condition) {
            Some((_, attributes)) => {
                let number_sign = resolved.pop();
                for attribute in attributes.into_iter().filter(|_| is_met) {
                    resolved.extend(
                        number_sign
                            .clone()
                            .into_iter()
                            .chain([regrouped(attribute)]),
                    );
                }
            }
            None => resolved.push(regrouped(resolve(group.stream(), condition, is_met))),
        }
    }
    resolved.into_iter().collect()
}
