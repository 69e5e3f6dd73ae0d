//! Reads a struct or an enum, and its `#[python]` options.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, Ident, LitStr, Path, Result, Token};

use super::model::{DefaultValue, Field, Input, Shape, Variant};
use crate::parse::gather;

/// Where options stand, in the words of a message, and which are allowed there.
type Place = (&'static str, &'static [&'static str]);

const TYPE: Place = ("a type", &["crate"]);
const NAMED_FIELD: Place = ("a named field", &["name", "default"]);
const UNNAMED_FIELD: Place = ("an unnamed field", &[]);
const UNIT_VARIANT: Place = ("a variant with no fields", &["name"]);
const OTHER_VARIANT: Place = ("a variant with fields", &[]);

pub fn input(item: DeriveInput) -> Result<Input> {
    let variants = match &item.data {
        Data::Struct(data) => variant(&item.ident, &[], &data.fields).map(|it| vec![it]),
        Data::Enum(data) => {
            gather((data.variants.iter()).map(|it| variant(&it.ident, &it.attrs, &it.fields)))
        }
        Data::Union(data) => Err(Error::new_spanned(
            data.union_token,
            "a union does not know which field it holds; use an enum",
        )),
    };
    let (options, variants) = both(Options::read(&item.attrs, TYPE), variants)?;
    Ok(Input {
        is_enum: matches!(item.data, Data::Enum(_)),
        ident: item.ident,
        generics: item.generics,
        runtime: options.runtime.unwrap_or_else(|| quote!(::python_capi)),
        variants,
    })
}

fn variant(ident: &Ident, attributes: &[Attribute], fields: &Fields) -> Result<Variant> {
    let shape = match fields {
        Fields::Unit => Shape::Unit(Options::read(attributes, UNIT_VARIANT)?.name(ident)),
        _ => both(Options::read(attributes, OTHER_VARIANT), shape(fields))?.1,
    };
    let ident = ident.clone();
    Ok(Variant { ident, shape })
}

fn shape(fields: &Fields) -> Result<Shape> {
    if let Fields::Unnamed(_) = fields {
        let ty = |field: &syn::Field| {
            Options::read(&field.attrs, UNNAMED_FIELD).map(|_| field.ty.clone())
        };
        return gather(fields.iter().map(ty)).map(Shape::Tuple);
    }
    let named = fields
        .iter()
        .filter_map(|it| Some((it.ident.as_ref()?, it)));
    let fields = named.map(|(ident, field)| {
        let options = Options::read(&field.attrs, NAMED_FIELD)?;
        Ok(Field {
            ident: ident.clone(),
            name: options.name(ident),
            ty: field.ty.clone(),
            default: options.default,
        })
    });
    gather(fields).map(Shape::Record)
}

/// Both values, or the errors of both.
fn both<A, B>(first: Result<A>, second: Result<B>) -> Result<(A, B)> {
    match (first, second) {
        (Err(mut first), Err(second)) => {
            first.combine(second);
            Err(first)
        }
        (first, second) => Ok((first?, second?)),
    }
}

#[derive(Default)]
struct Options {
    runtime: Option<TokenStream>,
    name: Option<LitStr>,
    default: Option<DefaultValue>,
}

impl Options {
    fn read(attributes: &[Attribute], place: Place) -> Result<Self> {
        let mut options = Self::default();
        let ours = attributes.iter().filter(|it| it.path().is_ident("python"));
        gather(ours.map(|it| it.parse_nested_meta(|meta| options.set(&meta, place))))?;
        Ok(options)
    }

    fn set(&mut self, meta: &ParseNestedMeta<'_>, (place, allowed): Place) -> Result<()> {
        let option = meta.path.require_ident()?;
        let was_given = match allowed.iter().find(|word| option == word) {
            Some(&"crate") => {
                let path = meta.value()?.call(Path::parse_mod_style)?;
                self.runtime.replace(path.into_token_stream()).is_some()
            }
            Some(&"name") => self.name.replace(meta.value()?.parse()?).is_some(),
            Some(_) => {
                let default = match meta.input.peek(Token![=]) {
                    true => DefaultValue::Given(meta.value()?.parse::<Expr>()?.into_token_stream()),
                    false => DefaultValue::OfType(option.span()),
                };
                self.default.replace(default).is_some()
            }
            None => {
                let known = match allowed {
                    [] => "none".to_owned(),
                    _ => format!("`{}`", allowed.join("` and `")),
                };
                return Err(meta.error(format!("unknown option `{option}`; {place} takes {known}")));
            }
        };
        match was_given {
            true => Err(Error::new(
                option.span(),
                format!("`{option}` is given twice"),
            )),
            false => Ok(()),
        }
    }

    /// The option `name`, or else `ident`.
    fn name(&self, ident: &Ident) -> LitStr {
        let own = || LitStr::new(&ident.unraw().to_string(), ident.span());
        self.name.clone().unwrap_or_else(own)
    }
}
