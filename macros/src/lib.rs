//! `#[python_capi]`, `#[class]`, `#[function]` and the derives. Use them through the `python-capi` crate, which documents them.
//!
//! The catalog ships with the runtime, so expansion takes two steps: the attribute hands its input
//! to a `macro_rules!` of the runtime, which adds the catalog's text and calls `expand_with_catalog!`.

mod abridge;
mod check;
#[cfg(feature = "class")]
mod class;
#[cfg(feature = "derive")]
mod derive;
mod expand;
mod keywords;
mod manual;
mod parse;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

/// Expands a manifest into a table of lazily bound symbols with wrappers.
#[proc_macro_attribute]
pub fn python_capi(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(options.into(), item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes a Python class of a type, or an `enum.Enum` of a fieldless enum.
#[cfg(feature = "class")]
#[proc_macro_attribute]
pub fn class(options: TokenStream, item: TokenStream) -> TokenStream {
    class::class(options.into(), item.into()).into()
}

/// Gives methods to an enum that has `#[class]`.
#[cfg(feature = "class")]
#[proc_macro_attribute]
pub fn methods(options: TokenStream, item: TokenStream) -> TokenStream {
    class::methods(options.into(), item.into()).into()
}

/// Makes a function one that a module can export.
#[cfg(feature = "class")]
#[proc_macro_attribute]
pub fn function(options: TokenStream, item: TokenStream) -> TokenStream {
    class::function(options.into(), item.into()).into()
}

/// Reads a struct or an enum from a Python object.
#[cfg(feature = "derive")]
#[proc_macro_derive(FromPython, attributes(python))]
pub fn from_python(item: TokenStream) -> TokenStream {
    derive::conversion(derive::Direction::FromPython, item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes a Python object of a struct or an enum.
#[cfg(feature = "derive")]
#[proc_macro_derive(IntoPython, attributes(python))]
pub fn into_python(item: TokenStream) -> TokenStream {
    derive::conversion(derive::Direction::IntoPython, item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Lets the cycle collector look through a struct or an enum.
#[cfg(feature = "derive")]
#[proc_macro_derive(Traverse, attributes(traverse))]
pub fn traverse(item: TokenStream) -> TokenStream {
    derive::traverse::implementation(item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[doc(hidden)]
#[proc_macro]
pub fn expand_with_catalog(input: TokenStream) -> TokenStream {
    expand::with_catalog(input.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[doc(hidden)]
#[proc_macro]
pub fn manual_page(path: TokenStream) -> TokenStream {
    manual::page(path.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[doc(hidden)]
#[proc_macro]
pub fn python_keywords(_: TokenStream) -> TokenStream {
    proc_macro::TokenTree::from(proc_macro::Literal::string(keywords::KEYWORDS)).into()
}
