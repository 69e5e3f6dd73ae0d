//! The trait impls that describe a class, an enum or a function to the runtime.

mod body;
mod coroutine;
mod default;
mod enumeration;
mod inputs;
mod output;

pub use enumeration::{enumeration, methods};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::model::{Class, Extends, Function, Identity, Member, Role};
use body::Owner;

/// Generated code sits in a block of its own, where it names the runtime as `__runtime` and its hidden half as `__class`.
fn scoped(runtime: &TokenStream, items: TokenStream) -> TokenStream {
    quote! {
        #[allow(deprecated, unused_qualifications)]
        const _: () = {
            use #runtime as __runtime;
            use #runtime::__private::class as __class;
            #[allow(unused_imports)]
            use __class::{AnyObject as _, ByCloning as _};
            #items
        };
    }
}

/// The call's token. Written under the span of a user's token, a local of ours would be hidden from
/// it wherever `macro_rules!` passed that token in.
fn token() -> TokenStream {
    quote!(__call.py())
}

fn identity(
    Identity {
        name, module, doc, ..
    }: &Identity,
) -> TokenStream {
    let name = &name.text;
    let module = option(module.as_ref());
    quote!(__class::Identity { name: #name, module: #module, doc: #doc })
}

/// The code for the members of a block.
struct Members {
    bodies: TokenStream,
    /// A `&[Member]`.
    list: TokenStream,
    /// A `&[Special]`.
    specials: TokenStream,
}

impl Members {
    fn of(owner: &Owner<'_>, members: &[Member]) -> Self {
        let named = |name| members.iter().find(|member| member.name.text == name);
        let pairs = [("__next__", "__iter__"), ("__anext__", "__aiter__")];
        let implied = Vec::from_iter(pairs.into_iter().filter_map(|(next, iter)| {
            let next = named(next).filter(|it| it.role == Role::Method && named(iter).is_none())?;
            Some(body::implied_iter(next, iter))
        }));
        let (mut bodies, mut list, mut specials) = (TokenStream::new(), Vec::new(), Vec::new());
        for (index, member) in members.iter().chain(&implied).enumerate() {
            bodies.extend(match index < members.len() {
                true => body::of(owner, index, member),
                false => body::of_implied_iter(owner, index, member),
            });
            let name = &member.name.text;
            list.push(quote!(__class::Member::new::<Self, #index>()));
            if name.starts_with("__") {
                specials.push(quote!(__class::Special::new::<Self, #index>(#name)));
            }
        }
        Self {
            bodies,
            list: quote!(&[#(#list),*]),
            specials: quote!(&[#(#specials),*]),
        }
    }
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

pub fn class(class: &Class) -> TokenStream {
    let Class {
        ty,
        frozen,
        subclass,
        dict,
        trait_methods,
        ..
    } = class;
    let Members {
        bodies,
        list,
        specials,
    } = Members::of(&Owner::Class(class), &class.members);
    let (identity, fields) = (identity(&class.identity), fields(class));
    let base = class
        .base()
        .map_or(quote!(__class::NoBase), ToTokens::to_token_stream);
    let collection = option(
        class
            .collection
            .as_ref()
            .map(|it| quote!(__class::Collection::#it)),
    );
    let exception = option(match &class.extends {
        Some(Extends::Exception(path)) => Some(path),
        _ => None,
    });
    let mutable = (!frozen).then(|| quote!(impl __class::Mutable for #ty {}));
    let extensible = subclass.then(|| quote!(impl __class::Extensible for #ty {}));
    let (conversions, (read_fields, copy_checks)) = (conversions(class), read_fields(class));
    let items = quote! {
        impl __class::OneClassAttributeForEachType_MergeTheBlocks_OrOnAnEnumUseTheAttributeMethods for #ty {}

        impl __class::Definition for #ty {
            type Base = #base;
            const IDENTITY: __class::Identity = #identity;
            const OPTIONS: __class::Options = __class::Options {
                frozen: #frozen,
                subclass: #subclass,
                dict: #dict,
                collection: #collection,
                exception: #exception,
            };
            const FIELDS: ::core::option::Option<__class::Fields<Self>> = #fields;
            const READ_FIELDS: &'static [(&'static ::core::primitive::str, __runtime::TypeHint)] = &[#(#read_fields),*];
            const MEMBERS: &'static [__class::Member] = #list;
            const SPECIALS: &'static [__class::Special] = #specials;

            #[inline(always)]
            fn cell() -> &'static __class::ClassCell {
                static CELL: __class::ClassCell = __class::ClassCell::new();
                &CELL
            }
        }

        impl __runtime::Class for #ty {}
        #mutable
        #extensible

        impl __runtime::Export for #ty {
            fn add_to(__module: &__runtime::Object<'_>) -> __runtime::Result<()> {
                __class::add_class::<Self>(__module)
            }
        }

        impl #ty {
            #(#[inline] #trait_methods)*
        }

        #conversions
        #copy_checks
        #bodies
    };
    scoped(&class.identity.runtime, items)
}

/// A class with a Rust base has neither conversion, since it makes no instance without the base's value.
fn conversions(class: &Class) -> TokenStream {
    let ty = &class.ty;
    if let Some(base) = class.base() {
        // The binder lets the bound be false.
        return quote!(impl __class::Raisable for #ty where for<'__a> #base: __class::Raisable {});
    }
    let error = class.extends.is_some().then(|| {
        quote! {
            impl __class::Raisable for #ty {}

            impl ::core::convert::From<#ty> for __runtime::Error {
                fn from(__value: #ty) -> Self {
                    __class::raise(__value)
                }
            }
        }
    });
    quote! {
        impl<'py> __runtime::IntoPython<'py> for #ty {
            const TYPE_HINT: __runtime::TypeHint = __class::value_hint::<Self>();

            #[inline]
            fn into_python(self, __py: __runtime::Python<'py>) -> __runtime::Result<__runtime::Object<'py>> {
                __class::instantiate(__py, self)
            }
        }

        #error
    }
}

/// The name and the hint of each field that `get` reads, and the checks that none copies a mutable class.
fn read_fields(class: &Class) -> (Vec<TokenStream>, TokenStream) {
    let ty = &class.ty;
    let getters = (class.members.iter()).filter(|it| it.is_field && it.role == Role::Getter);
    let entries = getters.map(|Member { ident, name, .. }| {
        let hint = quote_spanned!(ident.span()=> __class::field_hint(|__this: &#ty| &__this.#ident));
        let (name, message) = (&name.text, format!(
            "`get({ident})` would copy a class that Python can change, and a change to the copy would be lost; keep it in an `Instance<T>`, or make it `frozen` with no `dict`"
        ));
        let check = quote_spanned! {ident.span()=>
            const _: () = ::core::assert!(!__class::copies_mutable_class(#hint), #message);
        };
        (quote!((#name, #hint)), check)
    });
    entries.unzip()
}

/// A pattern finds the fields. It cannot go through `Deref` or name one twice, which would mislead the collector.
fn fields(
    Class {
        ty,
        traverse: fields,
        ..
    }: &Class,
) -> TokenStream {
    let names = Vec::from_iter(
        fields
            .iter()
            .enumerate()
            .map(|(index, field)| format_ident!("__field{index}", span = field.span())),
    );
    let walk = quote!(__walk);
    let walks = (names.iter())
        .map(|name| quote_spanned!(name.span()=> __class::Traverse::walk(#name, #walk);));
    let drops = (fields.iter()).map(|field| quote_spanned!(field.span()=> __class::field_has_drop(|__this: &Self| &__this.#field)));
    option((!fields.is_empty()).then(|| {
        quote! {
            __class::Fields {
                walk: |Self { #(#fields: #names,)* .. }, __walk| { #(#walks)* },
                has_drop: || {
                    #[allow(unused_imports)]
                    use __class::NoDrop as _;
                    __class::DropProbe::<#ty>::IMPLEMENTS_DROP #(|| #drops)*
                },
            }
        }
    }))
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
