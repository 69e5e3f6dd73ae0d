//! The attribute's options and the struct it is put on.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Data, DeriveInput, Error, Expr, ExprLit, Fields, Ident, Lit, LitStr, Path, Result,
    Token,
};

const OPTIONS: &str = "the options are `manifest = \"path\"`, `crate = path` and `unsafe(vouch)`";

/// Whose table this is. Only the runtime asks for anything but the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    User,
    /// `__catalog`: the whole catalog, its private numbers, and the macro that hands its text on.
    /// `__abridged_catalog` is the same, with only the entries that the runtime uses.
    Catalog,
    /// `__constants`: the catalog's public constants, in place of the struct.
    Constants,
    /// `__probe`: fields bound to a library that has not been accepted yet.
    Probe,
}

pub struct Options {
    pub manifest: Option<LitStr>,
    pub runtime: TokenStream,
    pub vouch: bool,
    pub role: Role,
    pub is_abridged: bool,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Self {
            manifest: None,
            runtime: quote!(::python_capi),
            vouch: false,
            role: Role::User,
            is_abridged: false,
        };
        let mut seen = Vec::new();
        while !input.is_empty() {
            let name = input
                .call(Ident::parse_any)
                .map_err(|error| Error::new(error.span(), OPTIONS))?;
            if seen.contains(&name) {
                return Err(Error::new(name.span(), format!("`{name}` is given twice")));
            }
            match name.to_string().as_str() {
                "manifest" => {
                    input.parse::<Token![=]>()?;
                    options.manifest = Some(input.parse()?);
                }
                "crate" => {
                    input.parse::<Token![=]>()?;
                    let path = input.call(Path::parse_mod_style)?;
                    options.runtime = quote!(#path);
                }
                "unsafe" => {
                    let inner;
                    syn::parenthesized!(inner in input);
                    if !inner.parse::<Ident>().is_ok_and(|word| word == "vouch") {
                        return Err(Error::new(name.span(), "expected `unsafe(vouch)`"));
                    }
                    options.vouch = true;
                }
                "vouch" => {
                    return Err(Error::new(
                        name.span(),
                        "vouching is unsafe: write `unsafe(vouch)`",
                    ));
                }
                "__catalog" => options.role = Role::Catalog,
                "__abridged_catalog" => (options.role, options.is_abridged) = (Role::Catalog, true),
                "__constants" => options.role = Role::Constants,
                "__probe" => options.role = Role::Probe,
                _ => {
                    return Err(Error::new(
                        name.span(),
                        format!("unknown option `{name}`; {OPTIONS}"),
                    ));
                }
            }
            seen.push(name);
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

/// The struct that the attribute is on.
pub struct Api {
    /// The struct as it is emitted, without `#[symbol]`.
    pub item: DeriveInput,
    /// `None` for a unit struct.
    pub fields: Option<Vec<Field>>,
}

pub struct Field {
    pub name: Ident,
    pub ty: syn::Type,
    /// The entry that it picks.
    pub symbol: LitStr,
    /// Its `#[cfg]` attributes, which everything generated for it repeats.
    pub conditions: Vec<Attribute>,
}

impl Parse for Api {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        const SHAPE: &str = "`#[python_capi]` goes on a unit struct or a struct with named fields";
        let mut item: DeriveInput = input
            .parse()
            .map_err(|error| Error::new(error.span(), SHAPE))?;
        if !item.generics.params.is_empty() {
            return Err(Error::new_spanned(
                &item.generics,
                "a table cannot be generic",
            ));
        }
        let fields = match &mut item.data {
            Data::Struct(data) if matches!(data.fields, Fields::Unit) => None,
            Data::Struct(data) if matches!(data.fields, Fields::Named(_)) => {
                Some(gather(data.fields.iter_mut().map(field))?)
            }
            _ => return Err(Error::new(item.ident.span(), SHAPE)),
        };
        Ok(Self { item, fields })
    }
}

fn field(field: &mut syn::Field) -> Result<Field> {
    let name = field
        .ident
        .clone()
        .ok_or_else(|| Error::new_spanned(&field.ty, "expected a named field"))?;
    let symbols: Vec<_> = field
        .attrs
        .extract_if(.., |attribute| attribute.path().is_ident("symbol"))
        .collect();
    let symbol = match symbols.as_slice() {
        [] => LitStr::new(&name.unraw().to_string(), name.span()),
        [attribute] => match attribute.meta.require_name_value().map(|meta| &meta.value) {
            Ok(Expr::Lit(ExprLit {
                lit: Lit::Str(symbol),
                ..
            })) => symbol.clone(),
            _ => {
                return Err(Error::new_spanned(
                    attribute,
                    "expected `#[symbol = \"Name\"]`",
                ));
            }
        },
        [_, second, ..] => return Err(Error::new_spanned(second, "a field has one `#[symbol]`")),
    };
    let conditions = field
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"))
        .cloned()
        .collect();
    Ok(Field {
        name,
        ty: field.ty.clone(),
        symbol,
        conditions,
    })
}

/// Every value, or else every error.
pub fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let mut errors: Option<Error> = None;
    for result in results {
        match (result, &mut errors) {
            (Ok(value), _) => values.push(value),
            (Err(error), Some(errors)) => errors.combine(error),
            (Err(error), None) => errors = Some(error),
        }
    }
    errors.map_or(Ok(values), Err)
}
