//! What a stub needs and cannot ask of the Python objects. The macros write it as constants.

use crate::api::TypeHint;
use crate::api::convert::type_hint::Form;
use crate::error::Result;
use crate::object::{Object, Python};

/// A function, or one member of a class.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// The name in Python. A constructor's is `__new__`, and a setter's is its property's.
    pub name: &'static str,
    /// The docstring, with no signature before it.
    pub doc: &'static str,
    /// How Python reaches it.
    pub role: Role,
    /// Whether it is an `async def`, whose coroutine gives `returns`.
    pub is_async: bool,
    /// The parameters that a caller fills: not `self`, `cls` or the token.
    pub parameters: &'static [Parameter],
    /// The type of the result, or of a constant. It is ignored for a constructor and a setter.
    pub returns: TypeHint,
}

/// What kind of thing a [`Member`] is.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Role {
    Function,
    Constructor,
    /// An ordinary or a special method.
    Method,
    StaticMethod,
    ClassMethod,
    Getter,
    Setter,
    Constant,
}

/// One parameter. The value of its default is read from `inspect.signature`.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// The name in Python, with no star.
    pub name: &'static str,
    /// How a caller gives it.
    pub kind: ParameterKind,
    /// Whether a caller may leave it out.
    pub has_default: bool,
    /// The hint of its Rust type: for `*args` and `**kwargs`, that of the whole collection.
    pub hint: TypeHint,
}

/// The kinds of `inspect.Parameter`, in their order.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum ParameterKind {
    PositionalOnly,
    PositionalOrKeyword,
    VarPositional,
    KeywordOnly,
    VarKeyword,
}

/// The hint of a class or an enum that Rust defines. Only `stub` calls `class`.
pub const fn class_hint(class: fn(Python<'_>) -> Result<Object<'_>>) -> TypeHint {
    TypeHint(Form::Class(class))
}
