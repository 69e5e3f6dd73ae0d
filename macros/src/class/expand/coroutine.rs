//! The code that calls an `async fn`: a future that owns the arguments, inside a coroutine.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use crate::class::model::{Input, Member};
use crate::class::types;

/// What happens to one input at the call, and then as the coroutine starts.
#[derive(Default)]
struct Passing {
    own: TokenStream,
    borrow: TokenStream,
    argument: TokenStream,
}

/// Follows the code that converts each input to `__argument0` and so on. `result` converts `local`.
pub fn of(
    member: &Member,
    function: &TokenStream,
    local: &Ident,
    result: &TokenStream,
) -> TokenStream {
    let inputs = member.inputs.iter().enumerate();
    let inputs = Vec::from_iter(inputs.map(|(position, input)| match input {
        &Input::Value { mutable, span } => {
            let this = format_ident!("__this", span = span);
            held(&quote!(Self), mutable, &quote!(__suspended.receiver), &this)
        }
        Input::Receiver(ty) => owned(ty, position),
        Input::Parameter(parameter) => owned(&parameter.ty, position),
        // The checks refuse it.
        Input::Token(_) => Passing::default(),
    }));
    let owns = inputs.iter().map(|input| &input.own);
    let borrows = inputs.iter().map(|input| &input.borrow);
    let arguments = inputs.iter().map(|input| &input.argument);
    let coroutine = quote_spanned!(member.ident.span()=> __class::coroutine);
    quote! {
        #(#owns)*
        let __suspended = __class::Suspended::new(__call);
        #coroutine(__call.py(), __suspended.full_name(), async move {
            #(#borrows)*
            let #local = #function(#(#arguments),*).await;
            __suspended.finish(move |__call| { #result })
        })
    }
}

/// Text and bytes are copied, and an instance is kept alive.
fn owned(ty: &Type, position: usize) -> Passing {
    let local = format_ident!("__argument{position}", span = ty.span());
    if let Some(reference) = types::class_reference(ty) {
        let class = types::without_lifetimes(&reference.elem);
        let borrowed = format_ident!("__borrowed{position}", span = ty.span());
        return Passing {
            own: quote!(let #local = __runtime::IntoPython::into_python(#local, __call.py())?.unbind();),
            ..held(
                &class,
                reference.mutability.is_some(),
                &quote!(#local),
                &borrowed,
            )
        };
    }
    let copy = quote!(::std::borrow::ToOwned::to_owned);
    let (own, argument) = if types::reference(ty).is_some() {
        (quote!(let #local = #copy(#local);), quote!(&#local))
    } else if types::reference(types::optional(ty)).is_some() {
        (
            quote!(let #local = #local.map(#copy);),
            quote!(#local.as_deref()),
        )
    } else {
        (TokenStream::new(), quote!(#local))
    };
    Passing {
        own,
        argument,
        ..Passing::default()
    }
}

fn held(class: &TokenStream, mutable: bool, instance: &TokenStream, local: &Ident) -> Passing {
    let (hold, mutability) = match mutable {
        true => (quote!(hold_exclusive), Some(quote!(mut))),
        false => (quote!(hold_shared), None),
    };
    Passing {
        own: TokenStream::new(),
        borrow: quote!(let #mutability #local = __class::#hold::<#class>(&#instance)?;),
        argument: quote!(&#mutability *#local),
    }
}
