//! What a callable is called, takes and gives. The macros write it as a constant, and
//! `FunctionBuilder` as the program runs.

use std::borrow::Cow;
use std::sync::Arc;

use super::binding::KeptNames;
use crate::api::TypeHint;
use crate::object::{Handle, Object, Python};

/// A function, or one member of a class.
#[derive(Clone, Debug)]
pub struct Description {
    /// The name in Python. A constructor's is `__new__`, and a setter's is its property's.
    pub name: Cow<'static, str>,
    /// The name in messages, such as `Counter.add`.
    pub full_name: Cow<'static, str>,
    /// The docstring, with no signature before it.
    pub doc: Cow<'static, str>,
    /// How Python reaches it.
    pub role: Role,
    /// Whether it is an `async def`, whose coroutine gives `returns`.
    pub is_async: bool,
    /// The parameters that a caller fills: not `self`, `cls` or the token.
    pub parameters: Cow<'static, [Parameter]>,
    /// How many of them can be given by position.
    pub positional: usize,
    /// Their names, as objects.
    pub names: KeptNames,
    /// The type of the result, or of a constant. It is ignored for a constructor and a setter.
    pub returns: TypeHint,
}

/// What kind of thing is described.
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

/// One parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The name in Python, with no star.
    pub name: Cow<'static, str>,
    /// How a caller gives it.
    pub kind: ParameterKind,
    /// What it is if a caller leaves it out.
    pub default: Option<DefaultValue>,
    /// The hint of its Rust type: for `*args` and `**kwargs`, that of the whole collection.
    pub hint: TypeHint,
}

/// The kinds of `inspect.Parameter`, in their order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
#[allow(missing_docs)]
pub enum ParameterKind {
    PositionalOnly,
    PositionalOrKeyword,
    VarPositional,
    KeywordOnly,
    VarKeyword,
}

/// A parameter's default.
#[derive(Clone, Debug)]
pub enum DefaultValue {
    /// An object, which is converted as an argument would be.
    Object(Arc<Handle>),
    /// A Rust expression, which generated code evaluates. The function gives it if it can be a literal.
    Rust(fn(Python<'_>) -> Option<Object<'_>>),
}
