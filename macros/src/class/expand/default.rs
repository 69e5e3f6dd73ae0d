//! The code of a parameter's default, which each call that needs it evaluates.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, ExprLit, Lit};

/// Its value in a call. A string literal serves for a `String` or a `PathBuf` too.
pub fn value(expression: &Expr) -> TokenStream {
    match expression {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => quote!(::core::convert::From::from(#text)),
        _ => expression.to_token_stream(),
    }
}

/// Its `DefaultValue`, for a parameter of type `ty`.
pub fn description(expression: &Expr, ty: &TokenStream) -> TokenStream {
    let value = value(expression);
    let literal = match value.to_string().as_str() {
        "None" => quote!(__py.none().ok()),
        _ => quote!({
            #[allow(unused_imports)]
            use __class::NoLiteral as _;
            __class::DefaultExpression::<#ty>(|| #value).literal(__py)
        }),
    };
    quote!(__class::DefaultValue::Rust(|__py| #literal))
}
