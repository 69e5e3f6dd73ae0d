//! The code that turns a Rust function's result into a reply.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;

use super::body::Owner;
use super::token;
use crate::class::model::{Input, Member, Role};
use crate::class::special_methods::Expected;
use crate::class::types;

const INTEGERS: [&str; 10] = [
    "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize",
];

pub struct Output {
    /// The hint of what the member gives.
    pub hint: TokenStream,
    /// An expression of type `Result<Reply>`.
    pub reply: TokenStream,
}

/// The hint of the instance itself, whose class may be a subclass.
pub fn own_hint() -> TokenStream {
    quote!(__runtime::TypeHint::new("typing_extensions.Self"))
}

/// `local` holds the result.
pub fn of(owner: &Owner<'_>, member: &Member, expected: Option<Expected>, local: &Ident) -> Output {
    if let Some((hint, instance)) = instance(owner, member, expected, local) {
        let reply = quote!(#instance.map(__class::Reply::Object));
        return Output { hint, reply };
    } else if member.is_field {
        return field(member, local);
    }
    let (span, success) = (local.span(), types::success(&member.output));
    let (conversion, method) = match expected {
        Some(Expected::NextItem) => ("NextItem", "into_reply"),
        Some(Expected::NextAwaited) if member.is_async => ("NextItem", "into_awaited"),
        _ => ("Outcome", "into_reply"),
    };
    let [conversion, method] = [conversion, method].map(|name| Ident::new(name, span));
    let plain = |variant: TokenStream| quote!(::core::result::Result::Ok(__class::Reply::#variant));
    let integer = |ty: TokenStream| {
        let value = exactly(local, &ty);
        plain(quote!(Integer(#value as ::core::primitive::i128)))
    };
    let is_anything = expected == Some(Expected::Anything);
    let reply = if member.role == Role::Setter || is_anything && types::is_unit(success) {
        let (unit, nothing) = (exactly(local, &quote!(())), plain(quote!(Nothing)));
        quote!({ #unit; #nothing })
    } else if expected == Some(Expected::Bool) || is_anything && types::is_named(success, "bool") {
        let value = exactly(local, &quote!(::core::primitive::bool));
        plain(quote!(Truth(#value)))
    } else if expected == Some(Expected::Length) {
        integer(quote!(::core::primitive::usize))
    } else if expected == Some(Expected::Hash) && types::is_one_of(success, &INTEGERS) {
        integer(success.to_token_stream())
    } else {
        let py = token();
        quote_spanned!(span=> __class::#conversion::#method(#local, #py))
    };
    let output = types::without_lifetimes(&member.output);
    let hint = match types::is_opaque(&member.output) {
        true => quote!(__runtime::TypeHint::new("typing.Any")),
        false => quote_spanned!(span=> <#output as __class::#conversion<'_>>::TYPE_HINT),
    };
    Output { hint, reply }
}

/// The value of type `ty` in the result.
fn exactly(local: &Ident, ty: &TokenStream) -> TokenStream {
    quote_spanned!(local.span()=> __class::Returns::<#ty>::into_result(#local)?)
}

/// The hint and the `Result<Object>` of a member that gives the instance, or makes one from several values.
fn instance(
    owner: &Owner<'_>,
    member: &Member,
    expected: Option<Expected>,
    local: &Ident,
) -> Option<(TokenStream, TokenStream)> {
    let success = types::success(&member.output);
    if expected == Some(Expected::InPlace) && types::is_unit(success) {
        let unit = exactly(local, &quote!(()));
        return Some((own_hint(), quote!({ #unit; __call.receiver() })));
    }
    let Owner::Class(class) = owner else {
        return None;
    };
    let spelling = |ty: &Type| ty.to_token_stream().to_string();
    let is_own_type =
        |ty: &Type| types::is_named(ty, "Self") || spelling(ty) == spelling(&class.ty);
    let values = quote_spanned!(local.span()=> __class::Constructs::<Self>::into_values(#local)?);
    if member.role == Role::Constructor {
        return Some((own_hint(), quote!(__call.construct(#values))));
    } else if class.base().is_some() && types::first_of_tuple(success).is_some_and(is_own_type) {
        let hint = quote!(__class::class_hint(__class::class_object::<Self>));
        return Some((hint, quote!(__class::instantiate(__call.py(), #values))));
    }
    let has_self = matches!(member.inputs.first(), Some(Input::Value { .. }));
    let mutability = types::reference(success)
        .filter(|to| has_self && is_own_type(&to.elem))?
        .mutability;
    let value = exactly(local, &quote!(&#mutability Self));
    Some((own_hint(), quote!(__call.instance_of::<Self>(#value))))
}

/// A getter's result is what it read, and a setter's is the old value.
fn field(member: &Member, local: &Ident) -> Output {
    let (field, py) = (&member.ident, token());
    match member.role {
        Role::Setter => Output {
            hint: quote!(__runtime::TypeHint::new("None")),
            reply: quote!({ let __old = #local; ::core::result::Result::Ok(__class::Reply::Nothing) }),
        },
        _ => Output {
            hint: quote_spanned!(field.span()=> __class::field_hint(|__this: &Self| &__this.#field)),
            reply: quote_spanned!(field.span()=> __class::Outcome::into_reply(#local, #py)),
        },
    }
}

/// An expression for whether the result borrows from no instance, so that the borrows can end before it is converted.
pub fn borrows_nothing(member: &Member) -> TokenStream {
    if member.is_field {
        return quote!(true);
    } else if types::is_opaque(&member.output) {
        return quote!(false);
    }
    // A lifetime with a name can be that of a borrow only if some borrow has one.
    let names_a_borrow = member.inputs.iter().any(|input| match input {
        Input::Value { is_named, .. } => *is_named,
        Input::Receiver(ty) => types::borrows_class(ty) && types::names_lifetime(ty),
        Input::Parameter(it) => types::borrows_class(&it.ty) && types::names_lifetime(&it.ty),
        Input::Variant { .. } | Input::Token(_) => false,
    });
    let output = types::rename_lifetimes(&member.output, &|name| match name {
        "static" => "static",
        _ if name == "_" || names_a_borrow => "_",
        _ => "static",
    });
    quote!(__class::borrows_nothing::<fn(&()) -> #output, #output>())
}
