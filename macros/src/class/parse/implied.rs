//! The members that options of `#[class]` stand for.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, ImplItemFn, parse_quote_spanned};

use super::Options;
use crate::class::Faults;
use crate::class::model::{Input, Kind, Member, Name, Parameter, Role};

/// The properties of `get(…)` and `set(…)`.
pub fn fields(options: &Options) -> Vec<Member> {
    let getters = options.getters.iter().map(|it| field(it, Role::Getter));
    let setters = options.setters.iter().map(|it| field(it, Role::Setter));
    getters.chain(setters).collect()
}

fn field(ident: &Ident, role: Role) -> Member {
    let (span, mutable) = (ident.span(), role == Role::Setter);
    let value = Parameter {
        name: Name {
            text: "value".to_owned(),
            span,
        },
        ty: parse_quote_spanned!(span=> _),
        kind: Kind::PositionalOnly,
        default: None,
    };
    let this = Input::Value {
        mutable,
        is_named: false,
        span,
    };
    let value = mutable.then(|| Input::Parameter(Box::new(value)));
    Member {
        name: Options::default().name(ident, ""),
        ident: ident.clone(),
        doc: quote!(""),
        role,
        is_async: false,
        is_field: true,
        inputs: [this].into_iter().chain(value).collect(),
        output: parse_quote_spanned!(span=> _),
    }
}

/// The special methods of `eq`, `ord`, `hash` and `str`, written as a user would.
pub fn trait_methods(options: &Options, faults: &mut Faults) -> Vec<ImplItemFn> {
    let mut methods = Vec::new();
    if let Some(span) = options.span_of("eq") {
        methods.push(comparison("eq", &quote_spanned!(span=> PartialEq), span));
    }
    if let Some(span) = options.span_of("ord") {
        let order = quote_spanned!(span=> PartialOrd);
        methods.extend(["lt", "le", "gt", "ge"].map(|word| comparison(word, &order, span)));
    }
    if let Some(span) = options.span_of("hash") {
        methods.push(parse_quote_spanned! {span=>
            #[python(name = "__hash__")]
            fn __python_hash(&self) -> ::core::primitive::u64 {
                let mut hasher = ::std::hash::DefaultHasher::new();
                <Self as ::core::hash::Hash>::hash(self, &mut hasher);
                ::core::hash::Hasher::finish(&hasher)
            }
        });
    }
    if let Some(span) = options.span_of("str") {
        methods.push(parse_quote_spanned! {span=>
            #[python(name = "__str__")]
            fn __python_str(&self) -> ::std::string::String {
                ::std::format!("{}", self)
            }
        });
    }
    for option in ["ord", "hash"].into_iter().filter(|_| !options.has("eq")) {
        if let Some(span) = options.span_of(option) {
            faults.at(
                span,
                format!("`{option}` needs `eq`, or `==` would still compare identity"),
            );
        }
    }
    methods
}

fn comparison(word: &str, rust_trait: &TokenStream, span: Span) -> ImplItemFn {
    let name = syn::LitStr::new(&format!("__{word}__"), span);
    let (ident, word) = (
        format_ident!("__python_{word}", span = span),
        Ident::new(word, span),
    );
    parse_quote_spanned! {span=>
        #[python(name = #name)]
        fn #ident(&self, other: &Self) -> ::core::primitive::bool {
            <Self as ::core::cmp::#rust_trait>::#word(self, other)
        }
    }
}
