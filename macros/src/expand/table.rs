//! Tables in capsules, and the symbols of their entries.

use proc_macro2::{Ident, TokenStream};
use python_capi_manifest::{InTable, Origin, Table};
use quote::{format_ident, quote};

use super::Context;
use super::types::option;

fn accessor_name(table: &Table) -> Ident {
    format_ident!("__table_{}", table.name)
}

/// The hidden function of `…Symbols` that owns the table.
pub fn accessor(context: &Context<'_>, table: &Table) -> TokenStream {
    let (private, accessor) = (&context.private, accessor_name(table));
    let Table { name, capsules, .. } = table;
    let abi = option(table.abi.as_ref().map(|(index, accepts)| {
        let index = usize::from(*index);
        quote!((#index, &[#(#accepts),*]))
    }));
    let version = option(table.version.map(usize::from).map(|index| quote!(#index)));
    quote! {
        #[doc(hidden)]
        #[inline]
        pub fn #accessor() -> &'static #private::CapsuleTable {
            static TABLE: #private::CapsuleTable = #private::CapsuleTable::new(#name, &[#(#capsules),*], #abi, #version);
            &TABLE
        }
    }
}

/// The function through which a symbol finds its address.
pub fn lookup(context: &Context<'_>, name: &str, place: &InTable) -> TokenStream {
    let Context {
        runtime, symbols, ..
    } = context;
    let accessor = accessor_name(&place.table);
    let owner = match place.table.origin {
        Origin::Catalog => quote!(#runtime::CApiSymbols),
        Origin::User => quote!(#symbols),
    };
    let index = usize::from(place.index);
    let (since, until) = (
        place.since.map_or(0, u64::from),
        place.until.map_or(u64::MAX, u64::from),
    );
    quote!(|| unsafe { #owner::#accessor().entry(#name, #index, #since..#until) })
}
