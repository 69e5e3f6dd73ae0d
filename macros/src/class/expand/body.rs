//! The impl of `Body` for one member: its description, and the code that calls it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::{coroutine, default};
use crate::class::model::{Class, Input, Kind, Member, Name, Parameter, Role};
use crate::class::special_methods::{self, Expected, Special};
use crate::class::types;

/// The type that gets the impl.
pub enum Owner<'a> {
    Class(&'a Class),
    Function(&'a Ident),
}

pub fn of(owner: &Owner<'_>, index: usize, member: &Member) -> TokenStream {
    let special = special_methods::find(&member.name.text).filter(|_| member.role == Role::Method);
    let count = member.parameters().count();
    let slots = Vec::from_iter((0..count).map(|index| format_ident!("__slot{index}")));
    let variadics = match member.parameters().any(Parameter::is_variadic) {
        true => quote!(&__call.variadics()?),
        false => quote!(&__class::Variadics::NONE),
    };
    let bind = quote! {
        let __variadics = #variadics;
        let [#(#slots),*] = __call.bind::<#count>(__variadics)?;
    };

    // The value is borrowed last: converting an argument may run Python code that uses the instance.
    let (mut conversions, mut borrows, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
    let mut receivers = Vec::new();
    for (position, input) in member.inputs.iter().enumerate() {
        let local = |span| format_ident!("__argument{position}", span = span);
        arguments.push(match input {
            Input::Token(span) => quote_spanned!(*span=> __call.py()),
            &Input::Value {
                mutable: false,
                span,
            } => {
                borrows.push(quote!(let __this = __call.shared::<Self>()?;));
                quote_spanned!(span=> &*__this)
            }
            &Input::Value {
                mutable: true,
                span,
            } => {
                borrows.push(quote!(let mut __this = __call.exclusive::<Self>()?;));
                quote_spanned!(span=> &mut *__this)
            }
            Input::Receiver(ty) => {
                let (pattern, held, argument) = holder(ty, &local(ty.span()));
                let receiver = quote!(let #pattern = __call.receiver::<#held>()?;);
                borrows.push(receiver.clone());
                receivers.push(receiver);
                argument
            }
            Input::Parameter(parameter) => {
                let (pattern, held, argument) = holder(&parameter.ty, &local(parameter.ty.span()));
                let is_operand = special.is_some_and(|special| special.is_operator);
                let value = conversion(parameter, conversions.len(), &held, is_operand);
                conversions.push(quote!(let #pattern: #held = #value;));
                argument
            }
        });
    }

    let ident = &member.ident;
    let span = member.output.span();
    let path = match owner {
        Owner::Function(_) => quote!(#ident),
        Owner::Class(_) => quote!(Self::#ident),
    };
    let local = format_ident!("__result", span = span);
    let (hint, result) = result(owner, member, special, &local);
    let call = if member.is_async {
        let coroutine = coroutine::of(member, &path, &local, &result);
        quote!(#(#receivers)* #coroutine)
    } else {
        let arguments = (member.role != Role::Constant).then(|| quote!((#(#arguments),*)));
        quote!(#(#borrows)* let #local = #path #arguments; #result)
    };
    let code = quote!(#bind #(#conversions)* #call);
    implement(owner, index, member, &hint, &code)
}

/// `name`, which is `__iter__` or `__aiter__`, for a class that has only the `next` that goes with it.
pub fn of_implied_iter(owner: &Owner<'_>, index: usize, next: &Member, name: &str) -> TokenStream {
    let name = Name {
        text: name.to_owned(),
        span: next.name.span,
    };
    let member = Member {
        name,
        doc: quote!(""),
        inputs: Vec::new(),
        is_async: false,
        ..next.clone()
    };
    implement(
        owner,
        index,
        &member,
        &own_hint(),
        &quote!(__call.bind::<0>(&__class::Variadics::NONE)?; __call.receiver()),
    )
}

/// How an argument of type `ty` is kept in `local`: a pattern, the type in it, and what the function is given.
fn holder(ty: &Type, local: &Ident) -> (TokenStream, TokenStream, TokenStream) {
    let held = held_type(ty);
    match types::class_reference(ty).map(|reference| reference.mutability) {
        Some(mutability) => (
            quote!(#mutability #local),
            held,
            quote!(&#mutability *#local),
        ),
        None => (quote!(#local), held, quote!(#local)),
    }
}

fn held_type(ty: &Type) -> TokenStream {
    let Some(reference) = types::class_reference(ty) else {
        return types::without_lifetimes(ty);
    };
    let class = types::without_lifetimes(&reference.elem);
    match reference.mutability {
        Some(_) => quote_spanned!(ty.span()=> __runtime::RefMut<'_, #class>),
        None => quote_spanned!(ty.span()=> __runtime::Ref<'_, #class>),
    }
}

fn conversion(
    parameter: &Parameter,
    index: usize,
    ty: &TokenStream,
    is_operand: bool,
) -> TokenStream {
    let slot = format_ident!("__slot{index}");
    let given = if is_operand {
        quote! {
            match __call.operand::<#ty>(#index, #slot)? {
                ::core::option::Option::Some(__operand) => __operand,
                ::core::option::Option::None => return __call.not_implemented(),
            }
        }
    } else {
        quote!(__call.argument::<#ty>(#index, #slot)?)
    };
    let Some(default) = &parameter.default else {
        return given;
    };
    let default = default::value(default);
    quote!(if #slot.is_some() { #given } else { #default })
}

/// The hint of the instance itself, whose class may be a subclass.
fn own_hint() -> TokenStream {
    quote!(__runtime::TypeHint::new("typing_extensions.Self"))
}

/// The hint of what the member gives, and the code that converts `local` to it.
fn result(
    owner: &Owner<'_>,
    member: &Member,
    special: Option<Special>,
    local: &Ident,
) -> (TokenStream, TokenStream) {
    let expected = special.map_or(Expected::Anything, |special| special.result);
    let success = types::success(&member.output);
    let exactly = |ty| quote_spanned!(local.span()=> __class::Returns::<#ty>::into_result(#local)?);
    let is_own_type = |ty| matches!(owner, Owner::Class(class) if types::is_named(ty, "Self") || ty.to_token_stream().to_string() == class.ty.to_token_stream().to_string());
    let has_self = matches!(member.inputs.first(), Some(Input::Value { .. }));
    if member.role == Role::Constructor {
        let value = exactly(quote!(Self));
        return (own_hint(), quote!(__call.construct(#value)));
    } else if expected == Expected::InPlace && types::is_unit(success) {
        let unit = exactly(quote!(()));
        return (own_hint(), quote!(#unit; __call.receiver()));
    } else if let Some(reference) =
        types::reference(success).filter(|to| has_self && is_own_type(&to.elem))
    {
        let mutability = reference.mutability;
        let value = exactly(quote!(&#mutability Self));
        return (own_hint(), quote!(__call.instance_of::<Self>(#value)));
    }
    let value = match expected {
        _ if member.role == Role::Setter => exactly(quote!(())),
        Expected::Bool => exactly(quote!(::core::primitive::bool)),
        Expected::Length => exactly(quote!(::core::primitive::usize)),
        _ => quote!(#local),
    };
    let (conversion, method) = match expected {
        Expected::NextItem => ("NextItem", "into_object"),
        Expected::NextAwaited if member.is_async => ("NextItem", "into_awaited"),
        _ => ("Outcome", "into_object"),
    };
    let [conversion, method] = [conversion, method].map(|name| Ident::new(name, local.span()));
    let conversion = quote_spanned!(local.span()=> __class::#conversion);
    let code = quote_spanned!(local.span()=> #conversion::#method(#value, __call.py()));
    if types::is_opaque(&member.output) {
        return (quote!(__runtime::TypeHint::new("typing.Any")), code);
    }
    let output = types::without_lifetimes(&member.output);
    (quote!(<#output as #conversion<'_>>::TYPE_HINT), code)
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
        conditions,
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
    };
    let role = format_ident!("{}", format!("{:?}", member.role));
    let parameters = member.parameters().map(description);
    let positional = (member.parameters())
        .filter(|it| matches!(it.kind, Kind::PositionalOnly | Kind::PositionalOrKeyword))
        .count();
    quote! {
        #(#conditions)*
        impl __class::Body<#index> for #ty {
            const DESCRIPTION: &'static __class::Description = &__class::Description {
                name: __class::Cow::Borrowed(#name),
                full_name: __class::Cow::Borrowed(#full_name),
                doc: __class::Cow::Borrowed(#doc),
                role: __class::Role::#role,
                is_async: #is_async,
                parameters: __class::Cow::Borrowed(const { &[#(#parameters),*] }),
                positional: #positional,
                returns: #hint,
            };

            #[inline(always)]
            #[allow(clippy::let_unit_value, unused_mut)]
            fn call<'__py>(__call: __class::Call<'_, '__py>) -> __runtime::Result<__runtime::Object<'__py>> {
                #code
            }
        }
    }
}

fn description(parameter: &Parameter) -> TokenStream {
    let (name, ty) = (&parameter.name.text, held_type(&parameter.ty));
    let kind = format_ident!("{}", format!("{:?}", parameter.kind));
    let default = (parameter.default.as_ref()).map(|it| default::description(it, &ty));
    let default = default.map_or(quote!(None), |default| quote!(Some(#default)));
    quote! {
        __class::Parameter {
            name: __class::Cow::Borrowed(#name),
            kind: __class::ParameterKind::#kind,
            default: ::core::option::Option::#default,
            hint: <#ty as __class::Argument<'_, '_>>::TYPE_HINT,
        }
    }
}
