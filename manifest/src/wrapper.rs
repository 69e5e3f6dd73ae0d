//! What a wrapper does around the foreign call.

use std::sync::Arc;

use crate::{Entry, Fallback, Number, Parameter, Precautions, Preferred, Signature, Span, Type};

/// A function's checked contract.
#[derive(Clone, Debug)]
pub struct Wrapper {
    /// The signature that the contract was written for. A user's may have `c_void` in its place.
    pub signature: Signature,
    /// Whether calling it is safe.
    pub safety: Safety,
    /// Whether it takes the token.
    pub attached: bool,
    /// One for each parameter of `signature`.
    pub arguments: Vec<Argument>,
    /// What the C value becomes.
    pub returns: Returns,
    /// How failure shows.
    pub failure: Failure,
    /// What it calls instead, where Python has that.
    pub preferred: Option<Preferred>,
    /// What it calls where Python lacks the symbol.
    pub fallback: Option<Fallback>,
}

/// `safe = true` or `unsafe = "…"`.
#[derive(Clone, Debug)]
pub enum Safety {
    /// Safe, and where that is claimed.
    Safe(Span),
    /// Unsafe, and what the caller owes.
    Unsafe(String),
}

/// A C parameter and how the wrapper supplies it.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The C parameter.
    pub parameter: Parameter,
    /// Where its value comes from.
    pub passing: Passing,
    /// What else is done with it.
    pub precautions: Precautions,
}

/// How the wrapper supplies one C parameter.
#[derive(Clone, Debug)]
pub enum Passing {
    /// As the caller gave it.
    Value {
        /// Inclusive bounds to check first.
        range: Option<(i64, i64)>,
    },
    /// From `&Object`, or from `Object` if stolen.
    Object {
        /// Whether the call takes over the reference.
        steals: bool,
        /// Whether it is an `Option`.
        nullable: bool,
        /// Kinds of which it must be one; empty for any.
        is: Vec<Expected>,
    },
    /// From `&CStr`.
    CStr {
        /// Whether it is an `Option`.
        nullable: bool,
    },
    /// From a slice.
    Slice {
        /// Whether it is `&mut`.
        mutable: bool,
        /// The element; `None` for `Object`.
        element: Option<Type>,
    },
    /// The length of a slice.
    Length {
        /// The index of the slice among the arguments.
        of: usize,
        /// Inclusive bounds to check first.
        range: Option<(i64, i64)>,
    },
    /// A local that C writes to.
    Out(Out),
    /// A local that starts as the caller's value, and that C may change.
    InOut {
        /// Inclusive bounds to check first.
        range: Option<(i64, i64)>,
    },
    /// Always the same, so the wrapper does not take it.
    Fixed(Fixed),
}

/// The argument that `value` fixes.
#[derive(Clone, Debug)]
pub enum Fixed {
    /// A string with no NUL in it.
    Text(String),
    /// A number that fits the parameter.
    Number(Number),
    /// The null pointer.
    Null,
    /// The object of this `[data]` entry.
    Object(Arc<Entry>),
}

/// One alternative of `is`.
#[derive(Clone, Debug)]
pub enum Expected {
    /// An object whose type has `__next__`.
    Iterator,
    /// An instance of this `[data]` entry.
    Instance(Arc<Entry>),
}

/// What C writes to an out-parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Out {
    /// A new reference.
    New {
        /// Whether NULL means `None`.
        optional: bool,
    },
    /// A plain value.
    Value,
    /// The length of the returned string.
    Len,
}

/// What the C return value becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    /// Itself.
    Value,
    /// Nothing.
    Unit,
    /// Whether it is not zero.
    Bool,
    /// An `Object`.
    Object {
        /// Whether the wrapper must add the reference.
        borrowed: bool,
        /// Whether NULL with no exception means `None`.
        optional: bool,
    },
    /// A `String`.
    Str {
        /// Whether NULL with no exception means `None`.
        optional: bool,
    },
}

/// How a call shows that it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It returns this number.
    Sentinel(i64),
    /// It returns NULL.
    Null,
    /// Only by a pending exception.
    Ask,
    /// It cannot fail.
    Never,
}

impl Returns {
    /// Whether the C value is a pointer that the wrapper follows.
    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Object { .. } | Self::Str { .. })
    }

    /// Whether NULL with no exception is `None`.
    pub fn is_optional(self) -> bool {
        matches!(
            self,
            Self::Object { optional: true, .. } | Self::Str { optional: true }
        )
    }
}

fn option(wrap: bool, ty: &str) -> String {
    if wrap {
        format!("Option<{ty}>")
    } else {
        ty.to_owned()
    }
}

impl Wrapper {
    /// The position and the Rust type of each argument that the caller gives.
    pub fn inputs(&self) -> Vec<(usize, String)> {
        let input = |Argument {
                         parameter, passing, ..
                     }: &Argument| match passing {
            Passing::Value { .. } => Some(parameter.ty.to_string()),
            Passing::InOut { .. } => parameter.ty.pointee().map(Type::to_string),
            Passing::Object {
                steals, nullable, ..
            } => Some(option(
                *nullable,
                if *steals { "Object" } else { "&Object" },
            )),
            Passing::CStr { nullable } => Some(option(*nullable, "&CStr")),
            Passing::Slice { mutable, element } => Some(format!(
                "&{}[{}]",
                if *mutable { "mut " } else { "" },
                element
                    .as_ref()
                    .map_or("Object".to_owned(), Type::to_string),
            )),
            Passing::Out(_) | Passing::Length { .. } | Passing::Fixed(_) => None,
        };
        let arguments = self.arguments.iter().enumerate();
        arguments
            .filter_map(|(index, argument)| Some((index, input(argument)?)))
            .collect()
    }

    /// The Rust types of its results.
    pub(crate) fn outputs(&self) -> Vec<String> {
        let returned = match self.returns {
            Returns::Unit => None,
            Returns::Value => Some(self.signature.output.to_string()),
            Returns::Bool => Some("bool".to_owned()),
            Returns::Object { optional, .. } => Some(option(optional, "Object")),
            Returns::Str { optional } => Some(option(optional, "String")),
        };
        let written = self
            .arguments
            .iter()
            .filter_map(|argument| match argument.passing {
                Passing::Out(Out::New { optional }) => Some(option(optional, "Object")),
                Passing::Out(Out::Value) | Passing::InOut { .. } => {
                    argument.parameter.ty.pointee().map(Type::to_string)
                }
                _ => None,
            });
        returned.into_iter().chain(written).collect()
    }

    /// The Rust signature, without lifetimes and paths.
    pub fn rust_signature(&self, name: &str) -> String {
        let mut inputs = Vec::from_iter(self.attached.then(|| "py: Python".to_owned()));
        for (index, ty) in self.inputs() {
            inputs.push(format!(
                "{}: {ty}",
                self.arguments[index].parameter.rust_name()
            ));
        }
        let output = match self.outputs().as_slice() {
            [only] => only.clone(),
            several => format!("({})", several.join(", ")),
        };
        let prefix = if matches!(self.safety, Safety::Unsafe(_)) {
            "unsafe "
        } else {
            ""
        };
        format!(
            "{prefix}fn {name}({}) -> Result<{output}>",
            inputs.join(", ")
        )
    }
}
