//! From a checked table to tokens.

mod bind;
mod c_macros;
mod catalog;
mod docs;
mod exceptions;
mod fallback;
mod hint;
mod numbers;
mod precautions;
mod symbol;
mod symbol_names;
mod table;
mod types;
mod wrapper;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use python_capi_manifest::{Catalog, Origin, SizeCheck};
use quote::{format_ident, quote, quote_spanned};
use syn::Result;
use syn::parse::{ParseStream, Parser};

use crate::check::{Checked, File, check};
use crate::parse::{Api, Options, Role};

/// What every piece of generated code needs to know.
#[derive(Clone)]
struct Context<'a> {
    /// The path of the runtime crate.
    runtime: &'a TokenStream,
    /// The path of its support module.
    private: TokenStream,
    /// The name of the generated `…Symbols`.
    symbols: Ident,
    /// The type whose `symbols()` a wrapper uses.
    owner: TokenStream,
    /// What rustc underlines for a fault that it finds in the manifest.
    span: Span,
    vouch: bool,
    /// Whether this is `CApi`. Any other table must do without that, which a feature may have left out.
    is_catalog: bool,
}

pub fn attribute(option_tokens: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let options: Options = syn::parse2(option_tokens.clone())?;
    let api: Api = syn::parse2(item.clone())?;
    if options.role == Role::User {
        let runtime = &options.runtime;
        return Ok(quote!(#runtime::__with_catalog! { (#option_tokens) #item }));
    }
    if options.role == Role::Constants {
        return Ok(catalog::constants());
    }
    Ok(run(&options, &api, None))
}

pub fn with_catalog(input: TokenStream) -> Result<TokenStream> {
    let parser = |input: ParseStream<'_>| {
        let catalog: Literal = input.parse()?;
        let options;
        syn::parenthesized!(options in input);
        Ok((catalog.to_string(), options.parse()?, input.parse()?))
    };
    let (literal, options, api) = parser.parse2(input)?;
    Ok(run(&options, &api, Some(catalog::text_of(&literal))))
}

/// With no `catalog`, the manifest is the catalog.
fn run(options: &Options, api: &Api, catalog: Option<&str>) -> TokenStream {
    let item = &api.item;
    let generated = File::read(options, api).and_then(|file| {
        let file = file.as_ref();
        let catalog = Catalog::new(
            catalog
                .or(file.map(|file| file.source.text()))
                .unwrap_or_default(),
        );
        Ok(expand(
            options,
            api,
            file,
            &check(options, api, file, &catalog)?,
        ))
    });
    let generated = generated.unwrap_or_else(syn::Error::into_compile_error);
    // Fields may carry C names, and a table is of use even if no field is read.
    quote!(#[allow(non_snake_case, dead_code, clippy::type_complexity)] #item #generated)
}

fn expand(options: &Options, api: &Api, file: Option<&File>, checked: &Checked<'_>) -> TokenStream {
    let runtime = &options.runtime;
    let context = Context {
        runtime,
        private: quote!(#runtime::__private),
        symbols: format_ident!("{}Symbols", api.item.ident),
        owner: quote!(Self),
        span: file.map_or_else(Span::call_site, |file| file.span),
        vouch: options.vouch,
        is_catalog: options.role == Role::Catalog,
    };
    let (visibility, name) = (&api.item.vis, &api.item.ident);
    let members = &checked.members;
    let quiet = quote! {
        #[allow(non_snake_case, non_upper_case_globals, dead_code, unreachable_code, unreachable_pub, unused, clippy::all, clippy::pedantic, clippy::undocumented_unsafe_blocks)]
    };
    // Makes cargo rebuild when only the manifest changes.
    let tracking = file.and_then(|file| file.path.to_str()).map(|path| {
        quote!(
            const _: &[::core::primitive::u8] = ::core::include_bytes!(#path);
        )
    });
    if options.role == Role::Probe {
        let bind = bind::probe(&context, members);
        return quote!(#tracking #quiet impl #name { #bind });
    }

    let symbols = &context.symbols;
    let symbols_doc = format!("The typed, lazily bound symbols of [`{name}`].");
    let accessors = members
        .iter()
        .map(|member| symbol::accessor(&context, member));
    let is_defined_here = |origin| origin == Origin::User || options.role == Role::Catalog;
    let tables = checked
        .tables
        .iter()
        .filter(|table| is_defined_here(table.origin));
    let tables = tables.map(|table| table::accessor(&context, table));
    let wrappers = Vec::from_iter(
        members
            .iter()
            .map(|member| wrapper::expand(&context, member)),
    );
    let unwrapped = members
        .iter()
        .zip(&wrappers)
        .filter(|(_, wrapper)| wrapper.is_none());
    let hint = hint::no_wrapper(options.role, api, unwrapped.map(|(member, _)| &member.name));
    let bind = bind::expand(&context, api, members);
    let size_checks = file.into_iter().flat_map(|file| {
        let checks = members.iter().flat_map(|member| &member.entry.size_checks);
        checks.map(|check| size_check(&context, file, check))
    });
    let catalog = file
        .filter(|_| options.role == Role::Catalog)
        .map(|file| catalog::expand(&context, file, checked));
    let symbol_names =
        (context.is_catalog && !options.is_abridged).then(|| symbol_names::expand(members));
    let exceptions = (options.role == Role::Catalog).then(|| exceptions::expand(members));
    let c_macros = (options.role == Role::Catalog).then(|| c_macros::expand(&context, members));
    quote! {
        #tracking
        #(#size_checks)*
        #catalog
        #symbol_names
        #exceptions
        #hint

        #[doc = #symbols_doc]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        #[non_exhaustive]
        #quiet
        #visibility struct #symbols;

        #quiet
        impl #symbols { #(#tables)* #(#accessors)* }

        #quiet
        impl #name {
            /// The typed symbols. Each binds at its first use, to the process's one Python.
            #[inline]
            pub const fn symbols() -> #symbols { #symbols }
            #bind
            #(#wrappers)*
            #c_macros
        }
    }
}

fn size_check(context: &Context<'_>, file: &File, check: &SizeCheck) -> TokenStream {
    let (found, expected) = (context.ty(&check.found), context.ty(&check.expected));
    let message = file.source.render(&check.diagnostic);
    quote_spanned! {file.span=>
        const _: () = ::core::assert!(
            ::core::mem::size_of::<#found>() == ::core::mem::size_of::<#expected>(), "{}", #message
        );
    }
}
