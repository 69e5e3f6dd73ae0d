//! The static behind each symbol.

use std::ffi::CString;

use proc_macro2::{Literal, TokenStream};
use python_capi_manifest::{Entry, Item, Only, Origin};
use quote::{format_ident, quote};

use super::types::option;
use super::{Context, docs, numbers, table};
use crate::check::Member;

/// The method of `…Symbols` that owns the static. Unless it is called, the linker drops the static.
pub fn accessor(context: &Context<'_>, member: &Member<'_>) -> Option<TokenStream> {
    let Context { runtime, .. } = context;
    let (name, entry) = (&member.name, &member.entry);
    // Binding reads the table at the entry's index, which is only the user's word.
    let is_unsafe = entry.in_table.is_some() && entry.origin == Origin::User && !context.vouch;
    let function = match &entry.item {
        Item::Constant(_) => return None,
        Item::Field(field) => numbers::field_accessor(context, name, entry, field),
        Item::Function(_) | Item::Data(_) => {
            let (address, symbol) = (context.address(entry), untyped(context, entry));
            let unsafety = is_unsafe.then(|| quote!(unsafe));
            quote! {
                pub #unsafety fn #name(&self) -> &'static #runtime::Symbol<#address> {
                    unsafe { #symbol.typed() }
                }
            }
        }
    };
    let conditions = member.field.into_iter().flat_map(|field| &field.conditions);
    let doc = docs::symbol(entry, is_unsafe);
    Some(quote!(#(#conditions)* #[doc = #doc] #[inline] #function))
}

/// The symbol of an entry that another one names, as a `&'static UntypedSymbol`.
pub fn of_another(context: &Context<'_>, entry: &Entry) -> TokenStream {
    let name = format_ident!("{}", entry.name);
    match context.is_catalog {
        true => quote!(CApi::symbols().#name().untyped()),
        false => untyped(context, entry),
    }
}

/// An expression that declares a symbol and borrows it.
fn untyped(context: &Context<'_>, entry: &Entry) -> TokenStream {
    let private = &context.private;
    let name = format!("{}\0", entry.label());
    let availability = &entry.availability;
    let unusual = if entry.exports() == [entry.c_name()] && availability.except.is_empty() {
        quote!(::core::option::Option::None)
    } else {
        let (symbols, except) = (c_names(entry), &availability.except);
        let lookup = option(
            entry
                .in_table
                .as_ref()
                .map(|place| table::lookup(context, entry, place)),
        );
        quote!(::core::option::Option::Some(&#private::Unusual { symbols: #symbols, except: &[#(#except),*], lookup: #lookup }))
    };
    let (since, until) = (
        availability.since.unwrap_or(0),
        availability.until.unwrap_or(u8::MAX),
    );
    let only = availability.only.iter().fold(0_u8, |mask, only| {
        mask | match only {
            Only::FreeThreaded => 1,
            Only::Debug => 2,
            Only::Unix => 4,
            Only::Windows => 8,
        }
    });
    quote! {
        ({
            static SYMBOL: #private::UntypedSymbol = #private::UntypedSymbol::new(#name, #since, #until, #only, #unusual);
            &SYMBOL
        })
    }
}

/// The names to look up, as a `&[&CStr]`.
pub fn c_names(entry: &Entry) -> TokenStream {
    c_strings(entry.exports())
}

/// A `&[&CStr]`.
pub fn c_strings(names: &[String]) -> TokenStream {
    let names = names
        .iter()
        .flat_map(|symbol| CString::new(symbol.as_str()))
        .map(|name| Literal::c_string(&name));
    quote!(&[#(#names),*])
}
