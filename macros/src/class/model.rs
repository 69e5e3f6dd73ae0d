//! What parsing finds.

use proc_macro2::{Span, TokenStream};
use syn::{Attribute, Expr, Ident, LitStr, Type, Visibility};

/// A name in Python, and the tokens that it came from.
#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// What classes and enums share.
pub struct Identity {
    pub runtime: TokenStream,
    pub name: Name,
    pub module: Option<LitStr>,
    /// An expression of type `&str`.
    pub doc: TokenStream,
}

pub struct Class {
    pub identity: Identity,
    pub ty: Type,
    pub frozen: bool,
    pub subclass: bool,
    pub traverse: Vec<syn::Member>,
    pub members: Vec<Member>,
}

pub struct Enumeration {
    pub identity: Identity,
    pub ident: Ident,
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub ident: Ident,
    pub name: Name,
    pub doc: TokenStream,
    pub conditions: Vec<Attribute>,
}

pub struct Function {
    pub runtime: TokenStream,
    pub visibility: Visibility,
    pub member: Member,
}

/// A function, or a function or constant of a class.
#[derive(Clone)]
pub struct Member {
    pub ident: Ident,
    pub name: Name,
    pub doc: TokenStream,
    /// Its `#[cfg]` attributes, which everything generated for it repeats.
    pub conditions: Vec<Attribute>,
    pub role: Role,
    pub is_async: bool,
    /// Every parameter of the Rust function, in order.
    pub inputs: Vec<Input>,
    /// The type that it returns, or that of the constant.
    pub output: Type,
}

/// The runtime has the same variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Function,
    Constructor,
    Method,
    StaticMethod,
    ClassMethod,
    Getter,
    Setter,
    Constant,
}

#[derive(Clone)]
pub enum Input {
    /// `&self` or `&mut self`.
    Value {
        mutable: bool,
        span: Span,
    },
    /// The instance or the class, converted as an argument is.
    Receiver(Box<Type>),
    Token(Span),
    Parameter(Box<Parameter>),
}

#[derive(Clone)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
    pub kind: Kind,
    pub default: Option<Expr>,
}

/// The runtime's `ParameterKind` has the same variants. They are in the order that Python asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    PositionalOnly,
    PositionalOrKeyword,
    VarPositional,
    KeywordOnly,
    VarKeyword,
}

impl Member {
    /// The parameters that a caller fills.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Parameter(parameter) => Some(&**parameter),
            _ => None,
        })
    }
}

impl Parameter {
    pub fn is_variadic(&self) -> bool {
        matches!(self.kind, Kind::VarPositional | Kind::VarKeyword)
    }
}
