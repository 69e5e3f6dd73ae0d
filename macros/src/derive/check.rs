//! What a derived conversion cannot do. Whether a field's type converts is left to rustc.

use std::collections::{HashMap, HashSet};

use quote::quote;
use syn::{Error, LitStr, Result, Type};

use super::model::{Direction, Input, Shape, Variant};
use crate::parse::gather;

/// The longest Rust tuple that converts.
const LONGEST_TUPLE: usize = 12;

pub fn input(input: &Input, direction: Direction) -> Result<()> {
    let mut errors = Vec::from_iter(nothing_to_convert(input));
    let mut unit_names = Vec::new();
    for variant in &input.variants {
        match &variant.shape {
            Shape::Unit(name) => unit_names.push(name),
            Shape::Tuple(types) => errors.extend(long_tuple(types)),
            Shape::Record(fields) => errors.extend(repeated(fields.iter().map(|it| &it.name))),
        }
        errors.extend(empty_variant(variant).filter(|_| input.is_enum));
    }
    errors.extend(repeated(unit_names));
    if direction == Direction::FromPython {
        errors.extend(unreachable_variants(input));
        let types = input.variants.iter().flat_map(|it| it.shape.types());
        errors.extend(types.filter_map(reference));
    }
    gather(errors.into_iter().map(Err::<(), _>)).map(drop)
}

fn nothing_to_convert(input: &Input) -> Option<Error> {
    let message = match &input.variants[..] {
        [] => "an enum with no variants has nothing to convert",
        [only] if !input.is_enum && only.shape.types().is_empty() => {
            "a struct with no fields has nothing to convert; `()` stands for `None`"
        }
        _ => return None,
    };
    Some(Error::new(input.ident.span(), message))
}

fn empty_variant(Variant { ident, shape }: &Variant) -> Option<Error> {
    let message = "a variant with no fields is written without brackets, and stands for its name";
    (shape.types().is_empty() && !matches!(shape, Shape::Unit(_)))
        .then(|| Error::new(ident.span(), message))
}

fn long_tuple(types: &[Type]) -> Option<Error> {
    let message = format!("a tuple has at most {LONGEST_TUPLE} items; give the fields names");
    Some(Error::new_spanned(types.get(LONGEST_TUPLE)?, message))
}

fn repeated<'a>(names: impl IntoIterator<Item = &'a LitStr>) -> impl Iterator<Item = Error> {
    let mut seen = HashSet::new();
    let again = names.into_iter().filter(move |it| !seen.insert(it.value()));
    again.map(|name| {
        let message = format!("the name `{}` is used twice", name.value());
        Error::new(name.span(), message)
    })
}

/// Those whose types are written just as an earlier variant's are.
fn unreachable_variants(input: &Input) -> impl Iterator<Item = Error> {
    let mut earlier = HashMap::new();
    input.variants.iter().filter_map(move |variant| {
        let (ident, Shape::Tuple(types)) = (&variant.ident, &variant.shape) else {
            return None;
        };
        let first = *earlier.entry(quote!(#(#types,)*).to_string()).or_insert(ident);
        let message = format!(
            "`{ident}` would never be read, since `{first}` takes the same objects; tell them apart by named fields"
        );
        (first != ident).then(|| Error::new(ident.span(), message))
    })
}

fn reference(ty: &Type) -> Option<Error> {
    let message = "a field cannot borrow from the object; use an owned type, such as `String` or `Object<'py>`";
    matches!(ty, Type::Reference(_)).then(|| Error::new_spanned(ty, message))
}
