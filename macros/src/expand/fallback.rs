//! The call of a `fallback`, in place of a symbol that Python lacks.

use proc_macro2::TokenStream;
use python_capi_manifest::{Fallback, Wrapper};
use quote::{format_ident, quote};

use super::Context;
use super::types::path;
use super::wrapper::{local, parameter_name};

/// The statements that return what the fallback gives for the wrapper's arguments.
///
/// `ty` is the wrapper's type, as a function pointer. The coercion to it makes rustc compare the two
/// whole, and refuse an `unsafe fn` for a safe wrapper, whose body is an `unsafe` block.
pub fn call(
    context: &Context<'_>,
    wrapper: &Wrapper,
    fallback: &Fallback,
    ty: &TokenStream,
) -> TokenStream {
    let (private, function) = (&context.private, local("__fallback"));
    let path = match fallback.in_runtime() {
        Some(name) => {
            let name = format_ident!("{name}");
            quote!(#private::fallbacks::#name)
        }
        None => path(&fallback.path, context.span),
    };
    let token = wrapper.attached.then(|| quote!(py,));
    let inputs = wrapper.inputs().into_iter();
    let inputs = inputs.map(|(index, _)| parameter_name(&wrapper.arguments[index]));
    quote! {
        let #function: #ty = #path;
        return #function(#token #(#inputs),*);
    }
}
