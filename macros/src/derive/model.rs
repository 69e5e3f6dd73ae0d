//! A type whose conversion is derived.

use proc_macro2::{Span, TokenStream};
use syn::{Generics, Ident, LitStr, Type};

/// Which of the two traits is derived.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    FromPython,
    IntoPython,
}

pub struct Input {
    pub ident: Ident,
    pub generics: Generics,
    /// The path of the crate `python_capi`.
    pub runtime: TokenStream,
    pub is_enum: bool,
    /// A struct has one, which has the struct's name.
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub ident: Ident,
    pub shape: Shape,
}

pub enum Shape {
    /// No fields: the `str` of this name.
    Unit(LitStr),
    /// One unnamed field is that field's object, and several are a tuple.
    Tuple(Vec<Type>),
    /// Named fields: a mapping, or an object's attributes.
    Record(Vec<Field>),
}

pub struct Field {
    pub ident: Ident,
    /// Its key or attribute in Python.
    pub name: LitStr,
    pub ty: Type,
    pub default: Option<DefaultValue>,
}

pub enum DefaultValue {
    /// `default`, which was written here.
    OfType(Span),
    /// `default = expression`.
    Given(TokenStream),
}

impl Shape {
    pub fn types(&self) -> Vec<&Type> {
        match self {
            Self::Unit(_) => Vec::new(),
            Self::Tuple(types) => types.iter().collect(),
            Self::Record(fields) => fields.iter().map(|field| &field.ty).collect(),
        }
    }
}
