//! The code of a parameter's default, which is evaluated as its function is defined.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, ExprLit, Lit};

/// The three places where a default appears.
pub struct Default {
    /// The static that keeps it, unless it is a constant.
    pub cell: Option<TokenStream>,
    /// Its value in a call.
    pub value: TokenStream,
    /// Its `DefaultValue`.
    pub description: TokenStream,
}

/// The default `expression`, of type `ty`, of parameter `index` of member `member`.
pub fn of(expression: &Expr, ty: &TokenStream, member: usize, index: usize) -> Default {
    let mut value = match expression {
        // A string literal serves for a `String` or a `PathBuf` too.
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => quote!(::core::convert::From::from(#text)),
        _ => expression.to_token_stream(),
    };
    let wrapped = quote!(__class::DefaultExpression::<#ty>(|| #value));
    let import = quote!(
        #[allow(unused_imports)]
        use __class::Unsuited as _;
    );
    let (mut cell, mut kept) = (None, quote!(::core::option::Option::None));
    if !is_constant(expression) {
        let name = format_ident!("__DEFAULT_{member}_{index}");
        cell = Some(quote!(static #name: __class::DefaultCell = __class::DefaultCell::new();));
        kept = quote!(#wrapped.kept(__py, &#name));
        value = quote!({
            #import
            let __default = #wrapped;
            __default.kept(__call.py(), &#name).unwrap_or_else(__default.0)
        });
    }
    let literal = match value.to_string().as_str() {
        "None" => quote!(__py.none().ok()),
        _ => quote!({ #import #wrapped.literal(__py, #kept) }),
    };
    Default {
        cell,
        value,
        description: quote!(__class::DefaultValue::Rust(|__py| #literal)),
    }
}

/// Whether no program could tell when the expression is evaluated, so that it need not be kept.
fn is_constant(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Group(group) => is_constant(&group.expr),
        Expr::Unary(unary) => matches!(*unary.expr, Expr::Lit(_)),
        Expr::Call(call) => {
            matches!(&*call.func, Expr::Path(it) if it.path.is_ident("Some"))
                && call.args.iter().all(is_constant)
        }
        _ => false,
    }
}
