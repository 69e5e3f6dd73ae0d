//! The impl of `Body` for one member: its description, and the code that calls it.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::output::{self, Output};
use super::{coroutine, default, inputs, token};
use crate::class::model::{Class, Kind, Member, Methods, Name, Parameter, Role};
use crate::class::{special_methods, types};

/// The type that gets the impl.
pub enum Owner<'a> {
    Class(&'a Class),
    Enum(&'a Methods),
    Function(&'a Ident),
}

pub fn of(owner: &Owner<'_>, index: usize, member: &Member) -> TokenStream {
    let special = special_methods::find(&member.name.text).filter(|_| member.role == Role::Method);
    let inputs = inputs::of(owner, member, special.is_some_and(|it| it.is_operator));
    let local = format_ident!("__result", span = member.output.span());
    let Output { hint, reply } = output::of(owner, member, special.map(|it| it.result), &local);
    let (conversions, call) = (&inputs.conversions, call(owner, member, &inputs.arguments));
    let code = if member.is_async {
        coroutine::of(member, &inputs, &call, &local, &reply)
    } else {
        let (begin, end) = inputs.begin_and_end();
        let end = end_early(member, &end);
        quote!(#begin let #local = #call; #end #reply)
    };
    implement(owner, index, member, &hint, &quote!(#conversions #code))
}

/// Runs `end`, which ends the borrows, unless the result needs them. Converting it may let other threads run.
pub fn end_early(member: &Member, end: &TokenStream) -> Option<TokenStream> {
    let condition = output::borrows_nothing(member);
    (!end.is_empty()).then(|| quote!(if #condition { #end }))
}

fn call(owner: &Owner<'_>, member: &Member, arguments: &[TokenStream]) -> TokenStream {
    let (ident, py) = (&member.ident, token());
    match (owner, arguments) {
        (_, [this]) if member.is_field => quote_spanned! {ident.span()=> {
            #[allow(unused_imports)]
            use __class::{ByClone as _, ByReference as _};
            __class::Field(&#this.#ident).read(#py)
        }},
        (_, [this, value]) if member.is_field => {
            quote!(::core::mem::replace(&mut #this.#ident, #value))
        }
        (Owner::Function(_), _) => quote!(#ident(#(#arguments),*)),
        _ if member.role == Role::Constant => quote!(Self::#ident),
        _ => quote!(Self::#ident(#(#arguments),*)),
    }
}

/// `name`, which is `__iter__` or `__aiter__`, for a class that has only the `next` that goes with it.
pub fn implied_iter(next: &Member, name: &str) -> Member {
    let name = Name {
        text: name.to_owned(),
        span: next.name.span,
    };
    Member {
        name,
        doc: quote!(""),
        inputs: Vec::new(),
        is_async: false,
        ..next.clone()
    }
}

/// The body of an [`implied_iter`].
pub fn of_implied_iter(owner: &Owner<'_>, index: usize, member: &Member) -> TokenStream {
    let name = &member.name.text;
    let base = match owner {
        Owner::Class(_) => quote!(<Self as __class::Definition>::Base),
        _ => quote!(__class::NoBase),
    };
    let code = quote!(__call.iterator(const { __class::Inherited::from_base::<#base>(#name) }));
    implement(owner, index, member, &output::own_hint(), &code)
}

fn implement(
    owner: &Owner<'_>,
    index: usize,
    member: &Member,
    hint: &TokenStream,
    code: &TokenStream,
) -> TokenStream {
    let Member {
        name: Name { text: name, .. },
        doc,
        is_async,
        ..
    } = member;
    let (ty, full_name) = match owner {
        Owner::Function(ident) => (quote!(#ident), name.clone()),
        Owner::Class(Class { ty, identity, .. }) if member.role == Role::Constructor => {
            (quote!(#ty), identity.name.text.clone())
        }
        Owner::Class(Class { ty, identity, .. }) => {
            (quote!(#ty), format!("{}.{name}", identity.name.text))
        }
        Owner::Enum(Methods { ty, name: own, .. }) => (quote!(#ty), format!("{own}.{name}")),
    };
    let role = format_ident!("{}", format!("{:?}", member.role));
    let parameters = member.parameters().map(|it| description(member, it));
    let positional = (member.parameters())
        .filter(|it| matches!(it.kind, Kind::PositionalOnly | Kind::PositionalOrKeyword))
        .count();
    let takes_keyword =
        |it: &Parameter| matches!(it.kind, Kind::PositionalOrKeyword | Kind::KeywordOnly);
    let names = match member.parameters().any(takes_keyword) {
        true => quote!(Static(|| {
            static NAMES: __class::Names = __class::Names::new();
            &NAMES
        })),
        false => quote!(None),
    };
    quote! {
        impl __class::Body<#index> for #ty {
            const DESCRIPTION: &'static __class::Description = &__class::Description {
                name: __class::Cow::Borrowed(#name),
                full_name: __class::Cow::Borrowed(#full_name),
                doc: __class::Cow::Borrowed(#doc),
                role: __class::Role::#role,
                is_async: #is_async,
                parameters: __class::Cow::Borrowed(const { &[#(#parameters),*] }),
                positional: #positional,
                names: __class::KeptNames::#names,
                returns: #hint,
            };

            #[inline(always)]
            #[allow(clippy::let_unit_value, clippy::unnecessary_cast, unused_mut)]
            fn call<'__py>(__call: __class::Call<'_, '__py>) -> __runtime::Result<__class::Reply<'__py>> {
                #code
            }
        }
    }
}

fn description(member: &Member, parameter: &Parameter) -> TokenStream {
    let (name, ty) = (
        &parameter.name.text,
        types::without_lifetimes(&parameter.ty),
    );
    let kind = format_ident!("{}", format!("{:?}", parameter.kind));
    let default = (parameter.default.as_ref()).map(|it| default::description(it, &ty));
    let default = default.map_or(quote!(None), |default| quote!(Some(#default)));
    let (span, conversion) = (parameter.ty.span(), inputs::conversion(member, parameter));
    let hint = match types::borrows_class(&parameter.ty) {
        true => quote_spanned!(span=> <#ty as __class::Borrowed<'_, '_>>::TYPE_HINT),
        false => quote_spanned!(span=> __class::lazy_hint(|| #conversion.hint())),
    };
    quote! {
        __class::Parameter {
            name: __class::Cow::Borrowed(#name),
            kind: __class::ParameterKind::#kind,
            default: ::core::option::Option::#default,
            hint: #hint,
        }
    }
}
