//! Tables in capsules, and the symbols of their entries.

use proc_macro2::{Ident, Literal, TokenStream};
use python_capi_manifest::{ByBuild, Entry, InTable, Origin, Position, Table};
use quote::{format_ident, quote};

use super::types::option;
use super::{Context, numbers, symbol};

fn accessor_name(table: &Table) -> Ident {
    format_ident!("__table_{}", table.name)
}

/// The hidden function of `…Symbols` that owns the table.
pub fn accessor(context: &Context<'_>, table: &Table) -> TokenStream {
    let (private, accessor) = (&context.private, accessor_name(table));
    let name = &table.name;
    let dicts = table.cython.iter().map(|it| format!("{it}.__pyx_capi__"));
    let paths = table.capsules.iter().cloned().chain(dicts);
    let abi = option(table.abi.as_ref().map(|(index, accepts)| {
        let index = usize::from(*index);
        quote!((#index, &[#(#accepts),*]))
    }));
    let version = option(table.version.map(usize::from).map(|index| quote!(#index)));
    quote! {
        #[doc(hidden)]
        #[inline]
        pub fn #accessor() -> &'static #private::CapsuleTable {
            static TABLE: #private::CapsuleTable = #private::CapsuleTable::new(#name, &[#(#paths),*], #abi, #version);
            &TABLE
        }
    }
}

/// The function through which a symbol finds its address.
pub fn lookup(context: &Context<'_>, entry: &Entry, place: &InTable) -> TokenStream {
    let Context {
        private, symbols, ..
    } = context;
    let accessor = accessor_name(&place.table);
    let owner = match place.table.origin {
        Origin::Catalog => quote!(#private::CatalogSymbols),
        Origin::User => quote!(#symbols),
    };
    let (table, name) = (quote!(#owner::#accessor()), entry.label());
    let index = match &place.position {
        Position::Name { declared } => {
            let symbols = symbol::c_strings(&entry.symbols);
            return quote!(|| #table.cython_entry(#name, #symbols, &[#(#declared),*]));
        }
        Position::Index(ByBuild::Every(index)) => {
            let index = usize::from(*index);
            quote!(#index)
        }
        Position::Index(ByBuild::Listed(rows)) => {
            let row = |&(builds, index)| (builds, Literal::u16_unsuffixed(index));
            let rows = numbers::by_build(&Vec::from_iter(rows.iter().map(row)));
            quote!(#table.listed_index(#name, #rows)?)
        }
    };
    let (since, until) = (
        place.since.map_or(0, u64::from),
        place.until.map_or(u64::MAX, u64::from),
    );
    quote!(|| unsafe { #table.entry(#name, #index, #since..#until) })
}
