//! The trait impls that describe a class, an enum or a function to the runtime.

mod body;
mod coroutine;
mod default;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::model::{Class, Enumeration, Function, Identity, Member, Role, Variant};
use body::Owner;

/// Generated code sits in a block of its own, where it names the runtime as `__runtime` and its hidden half as `__class`.
fn scoped(runtime: &TokenStream, items: TokenStream) -> TokenStream {
    quote! {
        #[allow(deprecated, unused_qualifications)]
        const _: () = {
            use #runtime as __runtime;
            use #runtime::__private::class as __class;
            #items
        };
    }
}

fn identity(
    Identity {
        name, module, doc, ..
    }: &Identity,
) -> TokenStream {
    let name = &name.text;
    let module = match module {
        Some(module) => quote!(::core::option::Option::Some(#module)),
        None => quote!(::core::option::Option::None),
    };
    quote!(__class::Identity { name: #name, module: #module, doc: #doc })
}

pub fn class(class: &Class) -> TokenStream {
    let Class {
        ty,
        frozen,
        subclass,
        ..
    } = class;
    let owner = Owner::Class(class);
    let mut bodies = Vec::from_iter(
        class
            .members
            .iter()
            .enumerate()
            .map(|(index, member)| body::of(&owner, index, member)),
    );
    let mut members = Vec::from_iter(&class.members);
    let named = |name| {
        class
            .members
            .iter()
            .find(|member: &&Member| member.role == Role::Method && member.name.text == name)
    };
    for (next, iter) in [("__next__", "__iter__"), ("__anext__", "__aiter__")] {
        if let (Some(next), None) = (named(next), named(iter)) {
            bodies.push(body::of_implied_iter(&owner, members.len(), next, iter));
            members.push(next);
        }
    }
    let members = members.iter().enumerate().map(|(index, Member { conditions, .. })| {
        quote!(#(#conditions)* __class::Member::new::<Self, #index>())
    });
    let (identity, fields) = (identity(&class.identity), fields(class));
    let mutable = (!frozen).then(|| quote!(impl __class::Mutable for #ty {}));
    let items = quote! {
        impl __class::Definition for #ty {
            const IDENTITY: __class::Identity = #identity;
            const FROZEN: ::core::primitive::bool = #frozen;
            const SUBCLASS: ::core::primitive::bool = #subclass;
            const FIELDS: ::core::option::Option<__class::Fields<Self>> = #fields;
            const IMPLEMENTS_DROP: ::core::primitive::bool = {
                #[allow(unused_imports)]
                use __class::NoDrop as _;
                __class::DropProbe::<#ty>::IMPLEMENTS_DROP
            };
            const MEMBERS: &'static [__class::Member] = &[#(#members),*];

            #[inline]
            fn cell() -> &'static __class::ClassCell<Self> {
                static CELL: __class::ClassCell<#ty> = __class::ClassCell::new();
                &CELL
            }
        }

        impl __runtime::Class for #ty {}
        #mutable

        impl __runtime::Export for #ty {
            fn add_to(__module: &__runtime::Object<'_>) -> __runtime::Result<()> {
                __class::add_class::<Self>(__module)
            }
        }

        impl<'py> __runtime::IntoPython<'py> for #ty {
            const TYPE_HINT: __runtime::TypeHint = __class::class_hint(__class::class_object::<Self>);

            #[inline]
            fn into_python(self, __py: __runtime::Python<'py>) -> __runtime::Result<__runtime::Object<'py>> {
                __class::instantiate(__py, self)
            }
        }

        #(#bodies)*
    };
    scoped(&class.identity.runtime, items)
}

/// A pattern finds the fields. It cannot go through `Deref` or name one twice, which would mislead the collector.
fn fields(class: &Class) -> TokenStream {
    if class.traverse.is_empty() {
        return quote!(::core::option::Option::None);
    }
    let fields = &class.traverse;
    let names = Vec::from_iter(
        fields
            .iter()
            .enumerate()
            .map(|(index, field)| format_ident!("__field{index}", span = field.span())),
    );
    let visits = names
        .iter()
        .map(|name| quote_spanned!(name.span()=> __each(#name);));
    quote!(::core::option::Option::Some(|Self { #(#fields: #names,)* .. }, __each| { #(#visits)* }))
}

pub fn enumeration(enumeration: &Enumeration) -> TokenStream {
    let (ty, identity) = (&enumeration.ident, identity(&enumeration.identity));
    let variants = enumeration.variants.iter().map(|Variant { ident, name, doc, conditions }| {
        let name = &name.text;
        quote!(#(#conditions)* __class::Variant { name: #name, doc: #doc, value: #ty::#ident as ::core::primitive::i128 })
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
    let items = quote! {
        static __ENUM: __class::Enumeration = __class::Enumeration::new(#identity, &[#(#variants),*]);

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

            fn from_python(__object: &__runtime::Object<'py>) -> __runtime::Result<Self> {
                match __ENUM.value(__object) {
                    #(#arms)*
                    _ => ::core::result::Result::Err(__ENUM.expected(__object)),
                }
            }
        }
    };
    scoped(&enumeration.identity.runtime, items)
}

/// A type of the function's name stands for it in `module.add::<name>()`.
pub fn function(
    Function {
        runtime,
        visibility,
        member,
    }: &Function,
) -> TokenStream {
    let ty = &member.ident;
    let body = body::of(&Owner::Function(ty), 0, member);
    let items = quote! {
        impl __runtime::Export for #ty {
            fn add_to(__module: &__runtime::Object<'_>) -> __runtime::Result<()> {
                __class::add_function::<Self>(__module)
            }
        }

        #body
    };
    let items = scoped(runtime, items);
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code)]
        #visibility enum #ty {}

        #items
    }
}
