//! Manifest types as tokens that mean the same whatever the user has in scope.

use proc_macro2::{Ident, Span, TokenStream};
use python_capi_manifest::{Entry, Item, Signature, Type};
use quote::{quote, quote_spanned};

use super::Context;

const PRIMITIVES: &[&str] = &[
    "bool", "f32", "f64", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize",
];

impl Context<'_> {
    pub fn ty(&self, ty: &Type) -> TokenStream {
        let ident = |name: &str| Ident::new(name, Span::call_site());
        match ty {
            Type::Unit => quote!(()),
            Type::Never => quote!(!),
            Type::Named(name) => {
                let (runtime, item) = (self.runtime, ident(name));
                if PRIMITIVES.contains(name) {
                    quote!(::core::primitive::#item)
                } else if name.starts_with("c_") {
                    quote!(::core::ffi::#item)
                } else {
                    quote!(#runtime::ffi::#item)
                }
            }
            Type::Path(segments) => path(segments, Span::call_site()),
            Type::Pointer { mutable, to } => {
                let to = self.ty(to);
                if *mutable {
                    quote!(*mut #to)
                } else {
                    quote!(*const #to)
                }
            }
            Type::Array(element, length) => {
                let element = self.ty(element);
                quote!([#element; #length])
            }
            Type::Callback {
                nullable,
                signature,
            } => optional(*nullable, self.function(signature, "C")),
        }
    }

    pub fn function(&self, signature: &Signature, abi: &str) -> TokenStream {
        let parameters = signature
            .parameters
            .iter()
            .map(|parameter| self.ty(&parameter.ty));
        let dots = signature.variadic.then(|| quote!(, ...));
        let output = (signature.output != Type::Unit)
            .then(|| self.ty(&signature.output))
            .into_iter();
        quote!(unsafe extern #abi fn(#(#parameters),* #dots) #(-> #output)*)
    }

    /// What an entry's symbol holds. Finalisation can unwind out of a function, hence its ABI.
    /// A field or a constant has no symbol.
    pub fn address(&self, entry: &Entry) -> TokenStream {
        match &entry.item {
            Item::Function(function) => self.function(&function.signature, "C-unwind"),
            Item::Data(data) => {
                let ty = self.ty(&data.ty);
                quote!(*mut #ty)
            }
            Item::Field(_) | Item::Constant(_) => quote!(!),
        }
    }
}

/// A path of the user's.
pub fn path(segments: &[String], span: Span) -> TokenStream {
    let segments = segments
        .iter()
        .map(|segment| match segment.strip_prefix("r#") {
            Some(name) => Ident::new_raw(name, span),
            None => Ident::new(segment, span),
        });
    quote_spanned!(span=> #(#segments)::*)
}

pub fn optional(wrap: bool, ty: TokenStream) -> TokenStream {
    if wrap {
        quote!(::core::option::Option<#ty>)
    } else {
        ty
    }
}

/// An expression of type `Option`.
pub fn option(value: Option<TokenStream>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
