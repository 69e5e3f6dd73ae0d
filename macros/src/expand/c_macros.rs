//! The functions of `CApi` that stand for C's tests of a type and its singletons.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use python_capi_manifest::{C_MACROS, CMacro};
use quote::{format_ident, quote};

use super::Context;
use crate::check::Member;

pub fn expand(context: &Context<'_>, members: &[Member<'_>]) -> TokenStream {
    let runtime = context.runtime;
    let in_tables = Vec::from_iter(members.iter().filter(|it| it.entry.in_table.is_some()));
    // A type that this Python lacks has no instances, but a table that cannot be imported is an error.
    let test = |class: &&str, is_exact| {
        let name = format_ident!("{class}");
        let symbol = quote!(Self::symbols().#name());
        match (in_tables.iter().any(|it| it.name == name), is_exact) {
            (false, false) => quote!(object.is_a(#symbol)),
            (false, true) => quote!(object.is_exactly(#symbol)),
            (true, false) => quote!(object.has_base(#symbol.get()?)),
            (true, true) => quote!(object.type_ptr() == #symbol.get()?),
        }
    };
    // An abridged catalog lacks the types of most.
    let names = HashSet::<&str>::from_iter(members.iter().map(|it| it.entry.name.as_str()));
    let is_possible = |(_, it): &&(_, CMacro)| it.entries().iter().all(|it| names.contains(it));
    let functions = C_MACROS.iter().filter(is_possible).filter_map(|&(name, c_macro)| {
        let name = format_ident!("{name}");
        let type_test = |relation, what, classes: &[&str], is_exact| {
            let doc = format!("Whether the object's real type {relation} {what}.");
            let tests = classes.iter().map(|class| test(class, is_exact));
            quote! {
                #[doc = #doc]
                #[inline]
                pub fn #name<'py>(_py: #runtime::Python<'py>, object: &#runtime::Object<'py>) -> #runtime::Result<bool> {
                    Ok(#(#tests)||*)
                }
            }
        };
        Some(match c_macro {
            CMacro::IsA(what, classes) => type_test("is, or derives from,", what, classes, false),
            CMacro::IsExactly(what, classes) => type_test("is exactly", what, classes, true),
            CMacro::Singleton(what, entry) => {
                let (doc, entry) = (format!("The object `{what}`."), format_ident!("{entry}"));
                quote! {
                    #[doc = #doc]
                    #[inline]
                    pub fn #name(py: #runtime::Python<'_>) -> #runtime::Result<#runtime::Object<'_>> {
                        Self::#entry(py)
                    }
                }
            }
            CMacro::ByHand => return None,
        })
    });
    functions.collect()
}
