//! What parsing finds.

use proc_macro2::{Span, TokenStream};
use syn::{Attribute, Expr, Ident, ImplItemFn, LitStr, Path, Type, Visibility};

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
    pub dict: bool,
    pub extends: Option<Extends>,
    /// `Mapping` or `Sequence`, at the place of its option.
    pub collection: Option<Ident>,
    pub traverse: Vec<syn::Member>,
    /// The functions that the options `eq`, `ord`, `hash` and `str` stand for.
    pub trait_methods: Vec<ImplItemFn>,
    pub members: Vec<Member>,
}

pub enum Extends {
    Class(Path),
    /// A variant of the runtime's `Exception`.
    Exception(Path),
}

/// A `#[methods]` block.
pub struct Methods {
    pub runtime: TokenStream,
    pub ty: Type,
    pub name: String,
    pub members: Vec<Member>,
}

pub struct Enumeration {
    pub identity: Identity,
    pub ident: Ident,
    /// A class of the module `enum`.
    pub base: Ident,
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub ident: Ident,
    pub name: Name,
    /// Its value in a `StrEnum`.
    pub text: String,
    pub has_discriminant: bool,
    pub doc: TokenStream,
    pub conditions: Vec<Attribute>,
}

pub struct Function {
    pub runtime: TokenStream,
    pub visibility: Visibility,
    pub member: Member,
}

/// A function, or a function, constant or field of a class.
#[derive(Clone)]
pub struct Member {
    pub ident: Ident,
    pub name: Name,
    pub doc: TokenStream,
    pub role: Role,
    pub is_async: bool,
    /// Whether `ident` is a field that `get(…)` or `set(…)` names. Its type is not known.
    pub is_field: bool,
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
    /// `&self` or `&mut self` of a class.
    Value {
        mutable: bool,
        /// Whether its lifetime has a name.
        is_named: bool,
        span: Span,
    },
    /// `self` or `&self` of an enum.
    Variant {
        by_reference: bool,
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

impl Class {
    /// The Rust class that it extends.
    pub fn base(&self) -> Option<&Path> {
        match &self.extends {
            Some(Extends::Class(base)) => Some(base),
            _ => None,
        }
    }
}

impl Input {
    /// Whether it is the instance or the class.
    pub fn is_receiver(&self) -> bool {
        !matches!(self, Self::Token(_) | Self::Parameter(_))
    }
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
