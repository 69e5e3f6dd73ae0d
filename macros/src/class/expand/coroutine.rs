//! The code that calls an `async fn`: a future that owns the arguments, inside a coroutine.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::body::end_early;
use super::inputs::{self, Inputs};
use crate::class::model::{Input, Member};
use crate::class::types;

/// Follows the conversions of `inputs`. `reply` converts `local`, the result of `call`.
pub fn of(
    member: &Member,
    inputs: &Inputs,
    call: &TokenStream,
    local: &Ident,
    reply: &TokenStream,
) -> TokenStream {
    // What happens at the call, as the coroutine starts, and once the function has returned.
    let (mut own, mut begin, mut end) = <(TokenStream, TokenStream, TokenStream)>::default();
    for (position, input) in member.inputs.iter().enumerate() {
        if let Input::Parameter(parameter) = input
            && !types::borrows_class(&parameter.ty)
        {
            let (copy, lend) = copied(&parameter.ty, &inputs::local(position, input));
            own.extend(copy);
            begin.extend(lend);
        }
    }
    for (index, borrow) in inputs.borrows.iter().enumerate() {
        let (local, claim) = (&borrow.local, format_ident!("__claim{index}"));
        own.extend(match borrow.default {
            Some(_) => quote!(let #local = #local.map(|__it| __it.object().clone().unbind());),
            None => quote!(let #local = #local.object().clone().unbind();),
        });
        // SAFETY: the future owns the handle, and drops it after the claim, which is a local. That
        // ends early only for a result that does not borrow from it.
        let borrowed = borrow.statement(&quote!(unsafe { __class::hold(#local, &#claim) }?));
        let lent = borrow
            .default
            .as_ref()
            .map_or(quote!(&#local), |_| quote!(#local.as_ref()));
        begin.extend(quote!(let #claim = __class::Claim::new(); let #local = #lent; #borrowed));
        end.extend(quote!(unsafe { #claim.end() };));
    }
    let (coroutine, end) = (
        quote_spanned!(member.ident.span()=> __class::coroutine),
        end_early(member, &end),
    );
    let instances = inputs.instances_to_lock();
    quote! {
        let __instances = __class::to_lock(#instances);
        #own
        let __suspended = __class::Suspended::new(__call);
        #coroutine(__call.py(), __suspended.full_name(), __class::in_turns(__instances, async move {
            #begin
            let #local = #call.await;
            #end
            __suspended.finish(move |__call| { #reply })
        }))
        .map(__class::Reply::Object)
    }
}

/// The statements that copy text or bytes into the future, and that lend the copy inside it.
fn copied(ty: &syn::Type, local: &Ident) -> (TokenStream, TokenStream) {
    let copy = quote!(::std::borrow::ToOwned::to_owned);
    if types::reference(ty).is_some() {
        (
            quote!(let #local = #copy(#local);),
            quote!(let #local = &#local;),
        )
    } else if types::reference(types::optional(ty)).is_some() {
        (
            quote!(let #local = #local.map(#copy);),
            quote!(let #local = #local.as_deref();),
        )
    } else {
        Default::default()
    }
}
