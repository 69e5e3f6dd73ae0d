//! What rustc says to a call of an entry that has no wrapper.

use proc_macro2::{Ident, TokenStream};
use python_capi_manifest::c_macro_help;
use quote::{format_ident, quote};

use crate::parse::{Api, Role};

/// Functions named as `entries` under a bound that never holds, whose error points to `symbols()`.
pub fn no_wrapper<'a>(
    role: Role,
    api: &Api,
    entries: impl Iterator<Item = &'a Ident>,
) -> Option<TokenStream> {
    let entries = Vec::from_iter(entries.filter(|name| c_macro_help(&name.to_string()).is_none()));
    if entries.is_empty() {
        return None;
    }
    let (visibility, api) = (&api.item.vis, &api.item.ident);
    let message = format!("this entry has no wrapper: reach it through `{api}::symbols()`");
    let note = "a function gets a wrapper from `safe` or `unsafe` in its entry, and an object of your own from `unsafe(vouch)`";
    let quiet = quote!(#[allow(nonstandard_style, dead_code, private_bounds, unreachable_pub, clippy::all, clippy::pedantic)]);
    let never = quote!(where for<'never> #api: __HasWrapper);
    // A user may have written a function of that name, so theirs go in a trait. Where that is out
    // of scope, rustc prints only its name.
    let (declaration, implementation) = if role == Role::Catalog {
        (
            None,
            quote!(#[doc(hidden)] impl #api #never { #(pub fn #entries() {})* }),
        )
    } else {
        let hint = format_ident!("{}HasNoWrapper_UseSymbols", api);
        let declaration =
            quote!(#[doc(hidden)] #quiet #visibility trait #hint { #(fn #entries() {})* });
        (Some(declaration), quote!(impl #hint for #api #never {}))
    };
    Some(quote! {
        #declaration
        #quiet
        const _: () = {
            #[diagnostic::on_unimplemented(message = #message, note = #note)]
            trait __HasWrapper {}
            #implementation
        };
    })
}
