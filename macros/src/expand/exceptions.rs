//! The built-in exception classes, from which the runtime makes its `Exception`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::check::Member;

/// A macro that calls another with each class's name, its wrapper and its documentation.
pub fn expand(members: &[Member<'_>]) -> TokenStream {
    let classes = members.iter().filter_map(|Member { name, entry, .. }| {
        let class = entry.name.strip_prefix("PyExc_")?;
        let doc = format!("The class `{class}`.");
        // An old name, such as `IOError`, is documented as that and is no class of its own.
        if entry.doc.as_ref() != Some(&doc) {
            return None;
        }
        let since = entry.availability.since;
        let since = since.map(|minor| format!(" Python has it from 3.{minor}."));
        let (class, doc) = (format_ident!("{class}"), doc + &since.unwrap_or_default());
        Some(quote!(#class = CApi::#name, #doc;))
    });
    quote! {
        macro_rules! with_exception_classes {
            ($callback:ident) => { $callback! { #(#classes)* } };
        }
    }
}
