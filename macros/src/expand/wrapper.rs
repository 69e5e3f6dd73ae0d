//! Wrappers: check the arguments, call, turn the outcome into a `Result`.
//!
//! Every user builds the catalog's wrappers, so they avoid what rustc checks slowly: closures, `?`
//! and generic methods.

use std::ffi::CString;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use python_capi_manifest::{
    Argument, Data, DataKind, Entry, Expected, Failure, Fixed, Item, Origin, Out, Passing, Returns,
    Safety, Type, Wrapper,
};
use quote::{ToTokens, quote};

use super::types::optional;
use super::{Context, docs, fallback, numbers, precautions, symbol};
use crate::check::Member;

pub fn expand(context: &Context<'_>, member: &Member<'_>) -> Option<TokenStream> {
    let entry = &member.entry;
    let function = match &entry.item {
        Item::Function(_) | Item::Field(_) => function_wrapper(context, member, entry.wrapper()?),
        Item::Constant(constant) => numbers::constant(context, &member.name, entry, constant),
        Item::Data(Data {
            kind: Some(kind), ..
        }) if entry.origin == Origin::Catalog || context.vouch => {
            data_wrapper(context, &member.name, *kind)
        }
        Item::Data(_) => return None,
    };
    let conditions = member.field.into_iter().flat_map(|field| &field.conditions);
    let doc = docs::wrapper(entry);
    let note = entry
        .deprecated
        .as_deref()
        .map(docs::deprecation)
        .into_iter();
    Some(quote!(#(#conditions)* #[doc = #doc] #(#[deprecated = #note])* #function))
}

fn data_wrapper(context: &Context<'_>, name: &Ident, kind: DataKind) -> TokenStream {
    let Context {
        runtime, private, ..
    } = context;
    let read = if kind == DataKind::Object {
        quote!(static_object)
    } else {
        quote!(pointed_object)
    };
    quote! {
        #[inline]
        pub fn #name<'py>(py: #runtime::Python<'py>) -> #runtime::Result<#runtime::Object<'py>> {
            unsafe { #private::#read(py, Self::symbols().#name().untyped()) }
        }
    }
}

/// The pieces that each argument adds to a wrapper.
#[derive(Default)]
struct Parts {
    parameters: Vec<TokenStream>,
    /// Statements that may return early. They all run before any reference is given away.
    checks: Vec<TokenStream>,
    /// Statements that make the fixed arguments, which a fallback does not need. They may return early too.
    fixed: Vec<TokenStream>,
    c_arguments: Vec<TokenStream>,
    /// Statements that take ownership of out-parameters, after success.
    adoptions: Vec<TokenStream>,
    output_types: Vec<TokenStream>,
    outputs: Vec<TokenStream>,
    /// The local that receives the returned string's length.
    string_length: Option<Ident>,
}

/// A local that no parameter's name can collide with.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// `result?`, where both errors are the runtime's.
pub fn or_return(result: TokenStream) -> TokenStream {
    let (value, error) = (local("__value"), local("__error"));
    quote! {
        match #result {
            ::core::result::Result::Ok(#value) => #value,
            ::core::result::Result::Err(#error) => return ::core::result::Result::Err(#error),
        }
    }
}

/// The statement `result?;`.
pub fn require(result: TokenStream) -> TokenStream {
    let error = local("__error");
    quote!(if let ::core::result::Result::Err(#error) = #result { return ::core::result::Result::Err(#error); })
}

pub fn parameter_name(argument: &Argument) -> Ident {
    Ident::new(&argument.parameter.rust_name(), Span::call_site())
}

pub fn function_wrapper(
    context: &Context<'_>,
    member: &Member<'_>,
    wrapper: &Wrapper,
) -> TokenStream {
    let runtime = context.runtime;
    let (name, c_name) = (&member.name, member.entry.label());
    let value = local("__value");

    let mut parts = Parts::default();
    if wrapper.attached {
        parts.parameters.push(quote!(py: #runtime::Python<'py>));
    }
    for argument in &wrapper.arguments {
        add_argument(context, c_name, wrapper, argument, &mut parts);
    }
    let on_arguments = precautions::on_arguments(context, c_name, wrapper);
    let on_call = precautions::on_call(context, wrapper);
    let failure = failure(context, c_name, wrapper, &value);
    add_return(context, c_name, wrapper, &value, &mut parts);

    let Parts {
        parameters,
        checks,
        fixed,
        c_arguments,
        adoptions,
        output_types,
        outputs,
        ..
    } = parts;
    let unsafety = matches!(wrapper.safety, Safety::Unsafe(_)).then(|| quote!(unsafe));
    let signature = quote!((#(#parameters),*) -> #runtime::Result<(#(#output_types),*)>);
    let checks = quote!(#(#checks)* #on_arguments);
    let (preparation, call) = match member.entry.item {
        Item::Field(_) => (checks, read_field(context, member, wrapper, &value)),
        _ => (
            bind(
                context,
                member,
                wrapper,
                checks,
                quote!(#unsafety fn #signature),
            ),
            call(context, wrapper, c_arguments, &value),
        ),
    };
    let conclusion = shortcut(context, c_name, wrapper, &value).unwrap_or_else(|| {
        quote! {
            #failure
            #(#adoptions)*
            ::core::result::Result::Ok((#(#outputs),*))
        }
    });
    let lifetime = wrapper.attached.then(|| quote!(<'py>));
    quote! {
        #[inline]
        pub #unsafety fn #name #lifetime #signature {
            unsafe {
                #preparation
                #(#fixed)*
                #on_call
                #call
                #conclusion
            }
        }
    }
}

/// The statements that bind the function and make the `checks`. `own_type` is the wrapper's, as a function pointer.
fn bind(
    context: &Context<'_>,
    member: &Member<'_>,
    wrapper: &Wrapper,
    checks: TokenStream,
    own_type: TokenStream,
) -> TokenStream {
    let Context { private, owner, .. } = context;
    let (name, function) = (&member.name, local("__function"));
    let signature = &wrapper.signature;
    let mut symbol = quote!(#owner::symbols().#name());
    if matches!(&member.entry.item, Item::Function(own) if own.signature != *signature) {
        let ty = context.function(signature, "C-unwind");
        symbol = quote!(#symbol.untyped().typed::<#ty>());
    }
    let Some(fallback) = &wrapper.fallback else {
        let found = or_return(quote!(#symbol.get()));
        return quote!(let #function = #found; #checks);
    };
    // The checks come first, so that a wrong argument gets one error on every Python.
    let found = or_return(quote!(#private::unless_missing(#symbol)));
    let fallback = fallback::call(context, wrapper, fallback, &own_type);
    quote! {
        #checks
        let ::core::option::Option::Some(#function) = (#found) else { #fallback };
    }
}

/// The statements that call the bound function and set `value`.
fn call(
    context: &Context<'_>,
    wrapper: &Wrapper,
    mut arguments: Vec<TokenStream>,
    value: &Ident,
) -> TokenStream {
    let (private, signature) = (&context.private, &wrapper.signature);
    let (function, guard) = (local("__function"), local("__guard"));
    // After `...` the function's type no longer tells rustc what to cast to.
    for (argument, parameter) in arguments[signature.parameters.len()..]
        .iter_mut()
        .zip(&signature.variadic_parameters)
    {
        let ty = context.ty(&parameter.ty);
        *argument = quote!(::core::convert::identity::<#ty>(#argument));
    }
    quote! {
        let #guard = #private::Guard;
        let #value = #function(#(#arguments),*);
        #guard.dismiss();
    }
}

/// The statements that set `value` to a field of the wrapper's one argument.
fn read_field(
    context: &Context<'_>,
    member: &Member<'_>,
    wrapper: &Wrapper,
    value: &Ident,
) -> TokenStream {
    let (private, name, label) = (&context.private, &member.name, &member.entry.name);
    let base = wrapper.arguments.iter().map(|argument| {
        match (parameter_name(argument), &argument.passing) {
            (object, Passing::Object { .. }) => quote!(#object.as_ptr()),
            (pointer, _) => quote!(#pointer),
        }
    });
    let read = or_return(quote!(Self::symbols().#name().read(#(#base)*)));
    let null_check = (wrapper.returns.is_pointer() && !wrapper.returns.is_optional())
        .then(|| quote!(if #value.is_null() { return ::core::result::Result::Err(#private::null_field(#label)); }));
    quote!(let #value = #read; #null_check)
}

/// All that follows the call, as one expression, for the commonest contract.
fn shortcut(
    context: &Context<'_>,
    c_name: &str,
    wrapper: &Wrapper,
    value: &Ident,
) -> Option<TokenStream> {
    let private = &context.private;
    let new_object = Returns::Object {
        borrowed: false,
        optional: false,
    };
    let is_out =
        |argument: &Argument| matches!(argument.passing, Passing::Out(_) | Passing::InOut { .. });
    (wrapper.returns == new_object
        && matches!(wrapper.failure, Failure::Null)
        && !wrapper.arguments.iter().any(is_out))
    .then(|| quote!(#private::new_object(py, #value as *mut _, #c_name)))
}

fn add_argument(
    context: &Context<'_>,
    c_name: &str,
    wrapper: &Wrapper,
    argument: &Argument,
    parts: &mut Parts,
) {
    let Context {
        runtime, private, ..
    } = context;
    let name = parameter_name(argument);
    let label = &argument.parameter.name;
    let c_type = || context.ty(&argument.parameter.ty);
    let target = || {
        argument
            .parameter
            .ty
            .pointee()
            .map(|target| context.ty(target))
    };
    let check_range = |range: &Option<(i64, i64)>| {
        range.map(|(low, high)| require(quote!(#private::require_range(#name as ::core::primitive::i128, #low, #high, #c_name, #label))))
    };
    let (parameter, c_argument) = match &argument.passing {
        Passing::Value { range } => {
            parts.checks.extend(check_range(range));
            (Some(c_type()), quote!(#name))
        }
        Passing::Object {
            steals,
            nullable,
            is,
        } => {
            if !is.is_empty() {
                let kinds = kinds(context, is);
                let check = require(
                    quote!(#private::require_kind(&#name, &[#(#kinds),*], #c_name, #label)),
                );
                parts.checks.push(if *nullable {
                    quote!(if let ::core::option::Option::Some(#name) = &#name { #check })
                } else {
                    check
                });
            }
            let object = if *steals {
                quote!(#runtime::Object<'py>)
            } else {
                quote!(&#runtime::Object<'py>)
            };
            (
                Some(optional(*nullable, object)),
                quote!(#private::IntoC::into_c(#name) as _),
            )
        }
        Passing::CStr { nullable } => (
            Some(optional(*nullable, quote!(&::core::ffi::CStr))),
            quote!(#private::IntoC::into_c(#name) as _),
        ),
        Passing::Slice { mutable, element } => {
            let element = element
                .as_ref()
                .map_or(quote!(#runtime::Object<'py>), |element| context.ty(element));
            match mutable {
                true => (
                    Some(quote!(&mut [#element])),
                    quote!(#name.as_mut_ptr().cast()),
                ),
                false => (
                    Some(quote!(&[#element])),
                    quote!(#private::first_element(#name).cast()),
                ),
            }
        }
        Passing::Length { of, range } => {
            let (slice, ty) = (parameter_name(&wrapper.arguments[*of]), c_type());
            let length = or_return(quote!(#private::length(#slice.len(), #c_name, #label)));
            parts.checks.push(quote!(let #name: #ty = #length;));
            parts.checks.extend(check_range(range));
            (None, quote!(#name))
        }
        Passing::Fixed(value) => {
            let (ty, value) = (c_type(), fixed(context, value));
            parts.fixed.push(quote!(let #name: #ty = #value;));
            (None, quote!(#name))
        }
        Passing::InOut { range } => {
            parts.checks.extend(check_range(range));
            parts.checks.push(quote!(let mut #name = #name;));
            parts.output_types.extend(target());
            parts.outputs.push(quote!(#name));
            (target(), quote!(&raw mut #name))
        }
        // Zeros need not be a value of the user's type, so it is one only once C has filled it.
        Passing::Out(Out::Value) if argument.parameter.ty.pointee().is_some_and(is_users) => {
            let target = target();
            parts
                .checks
                .push(quote!(let mut #name = ::core::mem::MaybeUninit::<#target>::zeroed();));
            parts.output_types.extend(target);
            parts.outputs.push(quote!(#name.assume_init()));
            (None, quote!(#name.as_mut_ptr()))
        }
        Passing::Out(out) => {
            let target = target();
            parts
                .checks
                .push(quote!(let mut #name: #target = ::core::mem::zeroed();));
            match out {
                Out::Len => parts.string_length = Some(name.clone()),
                Out::Value => {
                    parts.output_types.extend(target);
                    parts.outputs.push(quote!(#name));
                }
                Out::New {
                    optional: is_optional,
                } => {
                    let mut object = quote!(#private::owned(py, #name.cast()));
                    if argument.precautions.omit_none {
                        object = quote!(#private::omit_none(#object));
                    }
                    parts.adoptions.push(quote!(let #name = #object;));
                    parts
                        .output_types
                        .push(optional(*is_optional, quote!(#runtime::Object<'py>)));
                    parts
                        .outputs
                        .push(present(context, c_name, &name, *is_optional));
                }
            }
            (None, quote!(&raw mut #name))
        }
    };
    parts
        .parameters
        .extend(parameter.map(|ty| quote!(#name: #ty)));
    parts.c_arguments.push(c_argument);
}

fn is_users(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => is_users(element),
        _ => matches!(ty, Type::Path(_)),
    }
}

/// The alternatives of `is`. A type in a table has to be imported before it can be compared.
fn kinds(context: &Context<'_>, is: &[Expected]) -> Vec<TokenStream> {
    let private = &context.private;
    let is_in_table = |expected: &Expected| matches!(expected, Expected::Instance(entry) if entry.in_table.is_some());
    let kind = |(position, expected): (usize, &Expected)| {
        let Expected::Instance(entry) = expected else {
            return quote!(#private::Kind::Iterator);
        };
        let mut symbol = symbol::of_another(context, entry);
        if position == 0 && is.iter().all(is_in_table) {
            symbol = or_return(quote!(#private::bound(#symbol)));
        } else if is_in_table(expected) {
            symbol = quote!(#private::bound_if_possible(#symbol));
        }
        match holds_a_pointer(entry) {
            true => quote!(#private::Kind::PointedType(#symbol)),
            false => quote!(#private::Kind::StaticType(#symbol)),
        }
    };
    is.iter().enumerate().map(kind).collect()
}

fn holds_a_pointer(entry: &Entry) -> bool {
    matches!(
        entry.item,
        Item::Data(Data {
            kind: Some(DataKind::Pointer),
            ..
        })
    )
}

/// The value of a fixed argument.
fn fixed(context: &Context<'_>, fixed: &Fixed) -> TokenStream {
    let private = &context.private;
    match fixed {
        Fixed::Text(text) => {
            let text = Literal::c_string(&CString::new(text.as_str()).unwrap_or_default());
            quote!(#text.as_ptr())
        }
        Fixed::Number(number) => numbers::literal(*number).into_token_stream(),
        Fixed::Null => quote!(::core::mem::zeroed()),
        Fixed::Object(entry) => {
            let (symbol, is_pointer) = (symbol::of_another(context, entry), holds_a_pointer(entry));
            let address = or_return(quote!(#private::fixed_object(#symbol, #is_pointer)));
            quote!((#address).cast())
        }
    }
}

/// Unwraps an `Option` local unless the contract allows `None`.
fn present(context: &Context<'_>, c_name: &str, local: &Ident, optional: bool) -> TokenStream {
    let private = &context.private;
    if optional {
        quote!(#local)
    } else {
        or_return(quote!(#private::present(#local, #c_name)))
    }
}

/// The statement that returns early if the call failed.
fn failure(
    context: &Context<'_>,
    c_name: &str,
    wrapper: &Wrapper,
    value: &Ident,
) -> Option<TokenStream> {
    let private = &context.private;
    let ask = require(quote!(#private::ask(py)));
    let failed = match wrapper.failure {
        _ if !wrapper.attached => return None,
        Failure::Never => return None,
        Failure::Ask
            if matches!(
                wrapper.returns,
                Returns::Object {
                    borrowed: false,
                    ..
                }
            ) =>
        {
            return Some(require(quote!(#private::ask_owning(py, #value as *mut _))));
        }
        Failure::Ask => return Some(ask),
        Failure::Null => quote!(#value.is_null()),
        Failure::Sentinel(sentinel) => {
            let (sentinel, ty) = (
                Literal::i64_suffixed(sentinel),
                context.ty(&wrapper.signature.output),
            );
            quote!(#value == (#sentinel) as #ty)
        }
    };
    Some(
        if wrapper.returns == Returns::Value || wrapper.returns.is_optional() {
            quote!(if #failed { #ask })
        } else {
            quote!(if #failed { return ::core::result::Result::Err(#private::failure(py, #c_name)); })
        },
    )
}

fn add_return(
    context: &Context<'_>,
    c_name: &str,
    wrapper: &Wrapper,
    value: &Ident,
    parts: &mut Parts,
) {
    let Context {
        runtime, private, ..
    } = context;
    let (ty, output) = match wrapper.returns {
        Returns::Unit => return,
        Returns::Value => (context.ty(&wrapper.signature.output), quote!(#value)),
        Returns::Bool => (context.ty(&Type::Named("bool")), quote!(#value != 0)),
        Returns::Object {
            borrowed,
            optional: is_optional,
        } => {
            let adopt = if borrowed {
                quote!(borrowed)
            } else {
                quote!(owned)
            };
            parts
                .adoptions
                .push(quote!(let #value = #private::#adopt(py, #value as *mut _);));
            (
                optional(is_optional, quote!(#runtime::Object<'py>)),
                present(context, c_name, value, is_optional),
            )
        }
        Returns::Str {
            optional: is_optional,
        } => {
            let length = match &parts.string_length {
                Some(length) => {
                    quote!(::core::option::Option::Some(#length as ::core::primitive::usize))
                }
                None => quote!(::core::option::Option::None),
            };
            let text = or_return(quote!(#private::copy_string(#value, #length, #c_name)));
            parts.adoptions.push(quote!(let #value = #text;));
            (
                optional(is_optional, quote!(#private::String)),
                present(context, c_name, value, is_optional),
            )
        }
    };
    parts.output_types.insert(0, ty);
    parts.outputs.insert(0, output);
}
