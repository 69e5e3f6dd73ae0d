//! The statements between a wrapper's checks and its call: `copy`, `ensure`, `prefer`, `lock` and the like.

use proc_macro2::TokenStream;
use python_capi_manifest::{Argument, Failure, Out, Passing, Preferred, Wrapper};
use quote::{format_ident, quote};

use super::Context;
use super::symbol;
use super::wrapper::{function_wrapper, local, or_return, parameter_name, require};
use crate::check::Member;

/// Those that a fallback gets too.
pub fn on_arguments(context: &Context<'_>, c_name: &str, wrapper: &Wrapper) -> TokenStream {
    let private = &context.private;
    let other = |index: usize| parameter_name(&wrapper.arguments[index]);
    let mut statements = TokenStream::new();
    for argument in &wrapper.arguments {
        let (name, precautions) = (parameter_name(argument), &argument.precautions);
        if precautions.copy {
            statements.extend(copy(context, argument));
        }
        if !precautions.ensure.is_empty() {
            statements.extend(ensure(context, c_name, argument));
        }
        if let Some(sequence) = precautions.indexes.map(other) {
            let label = &argument.parameter.name;
            statements.extend(require(
                quote!(#private::require_index(&#sequence, #name as ::core::primitive::i128, #c_name, #label)),
            ));
        }
        if let Some(initial) = precautions.initial.map(other) {
            statements.extend(quote!(#name = #initial;));
        }
    }
    statements
}

/// Those that only the C function needs.
pub fn on_call(context: &Context<'_>, wrapper: &Wrapper) -> TokenStream {
    let preferred = wrapper.preferred.as_ref();
    let preferred = preferred.map(|preferred| prefer(context, wrapper, preferred));
    let locked = wrapper.arguments.iter().filter(|it| it.precautions.lock);
    let locks = locked.map(|argument| lock(context, argument));
    quote!(#preferred #(#locks)*)
}

fn is_nullable(argument: &Argument) -> bool {
    matches!(
        argument.passing,
        Passing::Object { nullable: true, .. } | Passing::CStr { nullable: true }
    )
}

/// Shadows the argument with a copy of the same Rust type.
fn copy(context: &Context<'_>, argument: &Argument) -> TokenStream {
    let (private, name) = (&context.private, parameter_name(argument));
    let mut copy = or_return(quote!(#private::copy(&#name)));
    let mut borrowed = quote!(&#name);
    if is_nullable(argument) {
        copy = quote! {
            match #name {
                ::core::option::Option::Some(#name) => ::core::option::Option::Some(#copy),
                ::core::option::Option::None => ::core::option::Option::None,
            }
        };
        borrowed = quote!(#name.as_ref());
    }
    match argument.passing {
        Passing::Object { steals: true, .. } => quote!(let #name = #copy;),
        _ => quote!(let #name = #copy; let #name = #borrowed;),
    }
}

fn ensure(context: &Context<'_>, c_name: &str, argument: &Argument) -> TokenStream {
    let (private, label) = (&context.private, &argument.parameter.name);
    let name = parameter_name(argument);
    let decoding = matches!(argument.passing, Passing::CStr { .. }).then(|| {
        let text = or_return(quote!(#private::decode(py, #name)));
        quote!(let #name = #text;)
    });
    let checks = argument.precautions.ensure.iter().map(|condition| {
        let function = format_ident!("{}", condition.word.replace('-', "_"));
        require(quote!(#private::ensure::#function(&#name, #c_name, #label)))
    });
    let block = quote!({ #decoding #(#checks)* });
    if is_nullable(argument) {
        quote!(if let ::core::option::Option::Some(#name) = &#name #block)
    } else {
        block
    }
}

/// The lock lasts to the wrapper's end, so a borrowed result gets its reference under it.
fn lock(context: &Context<'_>, argument: &Argument) -> TokenStream {
    let (private, name) = (&context.private, parameter_name(argument));
    let (section, lock) = (local("__section"), local("__lock"));
    let object = if is_nullable(argument) {
        quote!(#name)
    } else {
        quote!(::core::option::Option::Some(#name))
    };
    quote! {
        let mut #section = ::core::mem::MaybeUninit::uninit();
        let #lock = #private::Lock::new(&mut #section, #object);
    }
}

/// Returns what the preferred wrapper gives, if Python has its function.
fn prefer(context: &Context<'_>, wrapper: &Wrapper, preferred: &Preferred) -> TokenStream {
    let private = &context.private;
    let inputs = wrapper.inputs().into_iter().map(|(index, _)| {
        let name = parameter_name(&wrapper.arguments[index]);
        if preferred.decoded.contains(&index) {
            let text = or_return(quote!(#private::decode(py, #name)));
            quote!(&#text)
        } else {
            quote!(#name)
        }
    });
    if let Some((module, member)) = preferred.entry.in_python() {
        let mut outcome = quote!(#private::module_member(py, #module, #member));
        if preferred.entry.is_called() {
            let function = or_return(outcome);
            outcome = quote!(#private::call(&#function, &[#(#inputs),*]));
        }
        return quote!(return #outcome;);
    }
    if let Some(function) = preferred.entry.in_runtime() {
        let function = format_ident!("{function}");
        return quote!(return #private::substitutes::#function(py, #(#inputs),*););
    }
    let function = format_ident!("{}", preferred.entry.name);
    let member = preferred.function.as_deref().map(|entry| Member {
        name: function.clone(),
        entry: entry.clone(),
        field: None,
    });
    let (owner, declaration) = owner_of(context, member.as_ref());
    // The wrapper is written again here, since that of `CApi` would link its fallback.
    let definition = member.as_ref().and_then(|member| {
        let context = Context {
            owner: owner.clone(),
            ..context.clone()
        };
        Some(function_wrapper(&context, member, member.entry.wrapper()?))
    });
    let token = wrapper.attached.then(|| quote!(py,));
    let mut outcome = quote!(#function(#token #(#inputs),*));
    if preferred.second_of_pair {
        let pair = or_return(outcome);
        outcome = quote!(::core::result::Result::Ok((#pair).1));
    }
    let has_out = |argument: &Argument| {
        matches!(
            argument.passing,
            Passing::InOut { .. } | Passing::Out(Out::New { .. } | Out::Value)
        )
    };
    // A function that hides its exceptions behind NULL goes on hiding them.
    if wrapper.failure == Failure::Never
        && wrapper.returns.is_optional()
        && !wrapper.arguments.iter().any(has_out)
    {
        outcome = quote!(#private::hide_exception(|| #outcome));
    }
    quote!({
        #declaration
        if #owner::symbols().#function().is_available() { #definition return #outcome; }
    })
}

/// A type whose `symbols()` has the catalog's `member`, and the items that declare it.
fn owner_of(context: &Context<'_>, member: Option<&Member<'_>>) -> (TokenStream, TokenStream) {
    if context.is_catalog {
        return (quote!(CApi), TokenStream::new());
    }
    let accessor = member.and_then(|member| symbol::accessor(context, member));
    let declaration = quote! {
        struct __Preferred;
        impl __Preferred {
            #[inline]
            const fn symbols() -> Self { Self }
            #accessor
        }
    };
    (quote!(__Preferred), declaration)
}
