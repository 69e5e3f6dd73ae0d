//! The C names that libpython exports, for a program that defines them itself: `python-capi-pyo3`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use python_capi_manifest::{Class, Item};
use quote::quote;

use crate::check::Member;

/// A macro that calls another with the names of the catalog's functions, of its objects, and of its
/// variables that fit in a word.
pub fn expand(members: &[Member<'_>]) -> TokenStream {
    let [mut functions, mut objects, mut words] = [const { BTreeSet::new() }; 3];
    for Member { entry, .. } in members {
        let names = match &entry.item {
            Item::Function(_) => &mut functions,
            // Such a variable tells builds apart by being there, so no program may define it.
            Item::Data(_) if !entry.availability.only.is_empty() => continue,
            Item::Data(data) => match data.ty.class() {
                Some(Class::Object) => &mut objects,
                Some(Class::Integer(_)) => &mut words,
                _ if data.ty.is_pointer() => &mut words,
                _ => continue,
            },
            Item::Field(_) | Item::Constant(_) => continue,
        };
        names.extend(entry.exports());
    }
    let [functions, objects, words] = [functions, objects, words].map(Vec::from_iter);
    quote! {
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __with_symbol_names {
            ($callback:ident) => {
                $callback! { functions [#(#functions)*] objects [#(#objects)*] words [#(#words)*] }
            };
        }
    }
}
