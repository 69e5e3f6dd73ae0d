//! The impls for an enum, and for its `#[methods]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::body::Owner;
use super::{Members, identity, scoped};
use crate::class::model::{Enumeration, Methods, Variant};

pub fn enumeration(enumeration: &Enumeration) -> TokenStream {
    let (ty, base, identity) = (
        &enumeration.ident,
        &enumeration.base,
        identity(&enumeration.identity),
    );
    let variants = enumeration.variants.iter().map(|Variant { ident, name, text, doc, conditions, .. }| {
        let name = &name.text;
        quote! {
            #(#conditions)*
            __class::Variant { name: #name, doc: #doc, text: #text, discriminant: #ty::#ident as ::core::primitive::i128 }
        }
    });
    let arms = enumeration.variants.iter().map(|Variant { ident, conditions, .. }| {
        quote! {
            #(#conditions)*
            ::core::option::Option::Some(__value) if __value == Self::#ident as ::core::primitive::i128 => ::core::result::Result::Ok(Self::#ident),
        }
    });
    let hint = quote!(
        const TYPE_HINT: __runtime::TypeHint = __class::class_hint(|__py| __ENUM.class(__py));
    );
    let flag = (base == "Flag").then(|| flag(enumeration));
    let items = quote! {
        impl __class::OneClassAttributeForEachType_MergeTheBlocks_OrOnAnEnumUseTheAttributeMethods for #ty {}

        static __ENUM: __class::Enumeration = {
            #[allow(unused_imports)]
            use __class::NoMethods as _;
            __class::Enumeration::new(#identity, __class::EnumBase::#base, &[#(#variants),*], __class::Methods::<#ty>::MEMBERS)
        };

        impl __class::Enumerated for #ty {
            fn enumeration() -> &'static __class::Enumeration {
                &__ENUM
            }

            fn discriminant(self) -> ::core::primitive::i128 {
                self as ::core::primitive::i128
            }
        }

        #flag

        impl __runtime::Export for #ty {
            fn add_to(__module: &__runtime::Object<'_>) -> __runtime::Result<()> {
                __ENUM.add_to(__module)
            }
        }

        impl<'py> __runtime::IntoPython<'py> for #ty {
            #hint

            fn into_python(self, __py: __runtime::Python<'py>) -> __runtime::Result<__runtime::Object<'py>> {
                __ENUM.member(__py, self as ::core::primitive::i128)
            }
        }

        impl<'py> __runtime::FromPython<'py> for #ty {
            #hint

            fn refuses(__object: &__runtime::Object<'py>) -> ::core::primitive::bool {
                !__ENUM.has_instance(__object)
            }

            fn from_python(__object: &__runtime::Object<'py>) -> __runtime::Result<Self> {
                match __ENUM.discriminant(__object) {
                    #(#arms)*
                    _ => ::core::result::Result::Err(__ENUM.expected(__object)),
                }
            }
        }
    };
    scoped(&enumeration.identity.runtime, items)
}

fn flag(
    Enumeration {
        ident: ty,
        variants,
        ..
    }: &Enumeration,
) -> TokenStream {
    let checks = variants.iter().map(|Variant { ident, conditions, .. }| {
        quote_spanned! {ident.span()=>
            #(#conditions)*
            const _: () = ::core::assert!(#ty::#ident as ::core::primitive::i128 >> 64 == 0, "the bits of a `Flag` must fit in a `u64`");
        }
    });
    quote!(impl __class::Flag for #ty {} #(#checks)*)
}

pub fn methods(methods: &Methods) -> TokenStream {
    let (ty, Members { bodies, list, .. }) = (
        &methods.ty,
        Members::of(&Owner::Enum(methods), &methods.members),
    );
    let items = quote! {
        impl __class::OneMethodsBlockForEachEnum for #ty {
            const MEMBERS: &'static [__class::Member] = #list;
        }

        #bodies
    };
    scoped(&methods.runtime, items)
}
