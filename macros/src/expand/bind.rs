//! `bind` and `bind_all`, and the check of each field's type.

use proc_macro2::TokenStream;
use python_capi_manifest::{Entry, Item};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Context, symbol};
use crate::check::Member;
use crate::parse::{Api, Field};

pub fn expand(context: &Context<'_>, api: &Api, members: &[Member<'_>]) -> TokenStream {
    let Context {
        runtime, private, ..
    } = context;
    let (scope, body) = if api.fields.is_some() {
        ("whose field is not an `Option`", fields(context, members))
    } else {
        let exported = members
            .iter()
            .filter(|member| !member.entry.exports().is_empty() && !member.entry.may_be_missing());
        let names = exported.map(|member| &member.name);
        let body = quote! {
            __binder.expect(&[#(Self::symbols().#names().untyped()),*]);
            __binder.finish(|| ::core::option::Option::Some(Self))
        };
        (
            "that this version and kind of build should have, unless it is `optional` or has a fallback",
            body,
        )
    };
    let doc =
        format!("Binds every exported symbol, or none: the error names each missing one {scope}.");
    quote! {
        #[doc = #doc]
        #[inline]
        pub fn bind(library: &#runtime::Library) -> #runtime::Result<Self> {
            let mut __binder = #private::Binder::new(library);
            #body
        }

        /// Checks the table, as [`bind`](Self::bind) does, against the Python that is already loaded.
        #[inline]
        pub fn bind_all() -> #runtime::Result<()> {
            Self::bind(#private::loaded_library()?).map(|_| ())
        }
    }
}

/// `bind` for a library that is still being judged: no version gate, and nothing cached.
///
/// It gives `None` if a symbol is missing, since the layer that uses it lies below `Error`.
pub fn probe(context: &Context<'_>, members: &[Member<'_>]) -> TokenStream {
    let private = &context.private;
    let fields = members.iter().filter_map(|member| {
        let field = member.field?;
        let (name, symbols) = (&field.name, symbol::c_names(&member.entry));
        let convert = converter(context, field, &member.entry);
        Some(quote!(#name: (#convert)(__find(#symbols))?))
    });
    quote! {
        pub(crate) fn bind(exports: &dyn #private::Exports) -> ::core::option::Option<Self> {
            let __find = |names: &[&::core::ffi::CStr]| {
                names.iter().find_map(|name| exports.address(name))
            };
            ::core::option::Option::Some(Self { #(#fields),* })
        }
    }
}

fn fields(context: &Context<'_>, members: &[Member<'_>]) -> TokenStream {
    let mut lookups = Vec::new();
    let mut initialisers = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let Some(
            field @ Field {
                name, conditions, ..
            },
        ) = member.field
        else {
            continue;
        };
        let local = quote::format_ident!("__field{index}");
        let (convert, symbol) = (converter(context, field, &member.entry), &member.name);
        lookups.push(quote! {
            #(#conditions)*
            let #local = __binder.field(Self::symbols().#symbol().untyped(), #convert);
        });
        initialisers.push(quote!(#(#conditions)* #name: #local?));
    }
    quote! {
        #(#lookups)*
        __binder.finish(|| ::core::option::Option::Some(Self { #(#initialisers),* }))
    }
}

/// A function from an address to the field's type, which exists only if that type is right.
///
/// Leaving the comparison to rustc accepts aliases and underlines the user's own tokens.
fn converter(context: &Context<'_>, field: &Field, entry: &Entry) -> TokenStream {
    let private = &context.private;
    let (accepted, spelling) = match &entry.item {
        Item::Function(function) => (
            ["C", "C-unwind"].map(|abi| context.function(&function.signature, abi)),
            function.signature.pointer_type(),
        ),
        Item::Data(data) => {
            let ty = context.ty(&data.ty);
            (
                [quote!(*mut #ty), quote!(*const #ty)],
                format!("*mut {}", data.ty),
            )
        }
        // The check refuses a field that names one of these.
        Item::Field(_) | Item::Constant(_) => return TokenStream::new(),
    };
    let message = format!(
        "the type of the field `{}` does not match `{}`",
        field.name, entry.name
    );
    let label = format!("expected `{spelling}`, or an `Option` of it");
    let ty = field.ty.to_token_stream();
    let convert = quote_spanned!(field.ty.span()=> <#ty as __MatchesManifest>::convert);
    quote! {{
        #[diagnostic::on_unimplemented(message = #message, label = #label)]
        trait __MatchesManifest: ::core::marker::Sized {
            fn convert(address: #private::Address) -> ::core::option::Option<Self>;
        }
        #(
            #[diagnostic::do_not_recommend]
            impl __MatchesManifest for #accepted {
                fn convert(address: #private::Address) -> ::core::option::Option<Self> {
                    unsafe { #private::from_address(address) }
                }
            }
            #[diagnostic::do_not_recommend]
            impl __MatchesManifest for ::core::option::Option<#accepted> {
                fn convert(address: #private::Address) -> ::core::option::Option<Self> {
                    ::core::option::Option::Some(unsafe { #private::from_address(address) })
                }
            }
        )*
        #convert
    }}
}
