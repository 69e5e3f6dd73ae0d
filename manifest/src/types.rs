//! C types and signatures, in Rust's spelling.

use std::fmt;

use crate::{Class, TYPE_NAMES};

/// A type in a signature or a `[data]` entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// No return value.
    Unit,
    /// The function does not return.
    Never,
    /// A name from [`TYPE_NAMES`].
    Named(&'static str),
    /// A type of the user's, such as `crate::Foo`, by segments.
    Path(Vec<String>),
    /// `*mut T` or `*const T`.
    Pointer {
        /// Whether it is `*mut`.
        mutable: bool,
        /// What it points at.
        to: Box<Type>,
    },
    /// `[T; N]`.
    Array(Box<Type>, usize),
    /// `unsafe extern "C" fn(..)`.
    Callback {
        /// Whether it is inside `Option`.
        nullable: bool,
        /// The callback's own signature.
        signature: Box<Signature>,
    },
}

/// A function's parameters and return type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The fixed parameters.
    pub parameters: Vec<Parameter>,
    /// Whether `...` follows them.
    pub variadic: bool,
    /// What a wrapper passes in place of the `...`.
    pub variadic_parameters: Vec<Parameter>,
    /// The return type.
    pub output: Type,
}

/// One parameter of a [`Signature`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name; `argN`, counted from 1, if the manifest gives none.
    pub name: String,
    /// Its type.
    pub ty: Type,
}

impl Parameter {
    /// The name as a wrapper spells it: with `_` added if Rust or the token has taken it.
    pub fn rust_name(&self) -> String {
        let taken = crate::names::is_rust_keyword(&self.name)
            || matches!(self.name.as_str(), "py" | "None" | "Some" | "Ok" | "Err");
        format!("{}{}", self.name, if taken { "_" } else { "" })
    }
}

impl Type {
    /// A bare name and its class, with aliases followed.
    pub fn canonical(&self) -> Option<(&'static str, Class)> {
        let Self::Named(name) = self else { return None };
        match TYPE_NAMES.iter().find(|(known, _)| known == name)? {
            (_, Class::Alias(target)) => Self::Named(target).canonical(),
            found => Some(*found),
        }
    }

    /// The class of a bare name.
    pub fn class(&self) -> Option<Class> {
        self.canonical().map(|(_, class)| class)
    }

    /// What a pointer points at.
    pub fn pointee(&self) -> Option<&Type> {
        match self {
            Self::Pointer { to, .. } => Some(to),
            _ => None,
        }
    }

    /// Whether this is a pointer to a Python object.
    pub fn is_object(&self) -> bool {
        self.pointee().and_then(Type::class) == Some(Class::Object)
    }

    /// Whether this is a data or function pointer.
    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Pointer { .. } | Self::Callback { .. })
            || self.class() == Some(Class::Callback)
    }

    pub(crate) fn is_mut_pointer(&self) -> bool {
        matches!(self, Self::Pointer { mutable: true, .. })
    }

    pub(crate) fn points_at(&self, name: &'static str) -> bool {
        self.pointee() == Some(&Self::Named(name))
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self.class(), Some(Class::Integer(_)))
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(self.class(), Some(Class::Integer(_) | Class::Float(_)))
    }

    /// Whether a function could take or return it by value.
    pub(crate) fn can_be_passed(&self) -> bool {
        !matches!(self, Self::Array(..))
            && !matches!(
                self.class(),
                Some(Class::Object | Class::Opaque | Class::Void)
            )
    }

    /// Whether a value is known to hold no pointer.
    pub(crate) fn is_plain(&self) -> bool {
        matches!(
            self.class(),
            Some(
                Class::Integer(_)
                    | Class::Float(_)
                    | Class::Bool
                    | Class::Struct { pointers: false }
            )
        )
    }
}

impl Signature {
    /// The parameters on both sides of `...`.
    pub fn all_parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().chain(&self.variadic_parameters)
    }

    /// The signature as a Rust function pointer type.
    pub fn pointer_type(&self) -> String {
        format!(
            "unsafe extern \"C\" {}",
            self.spell(&[], |parameter| parameter.ty.to_string())
        )
    }

    fn spell(&self, after_dots: &[Parameter], parameter: impl Fn(&Parameter) -> String) -> String {
        let dots = self.variadic.then(|| "...".to_owned());
        let list: Vec<_> = self
            .parameters
            .iter()
            .map(&parameter)
            .chain(dots)
            .chain(after_dots.iter().map(&parameter))
            .collect();
        match &self.output {
            Type::Unit => format!("fn({})", list.join(", ")),
            output => format!("fn({}) -> {output}", list.join(", ")),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self.spell(&self.variadic_parameters, |Parameter { name, ty }| {
                format!("{name}: {ty}")
            }),
        )
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Never => f.write_str("!"),
            Self::Named(name) => f.write_str(name),
            Self::Path(segments) => f.write_str(&segments.join("::")),
            Self::Pointer { mutable: true, to } => write!(f, "*mut {to}"),
            Self::Pointer { mutable: false, to } => write!(f, "*const {to}"),
            Self::Array(element, length) => write!(f, "[{element}; {length}]"),
            Self::Callback {
                nullable: true,
                signature,
            } => write!(f, "Option<{}>", signature.pointer_type()),
            Self::Callback {
                nullable: false,
                signature,
            } => f.write_str(&signature.pointer_type()),
        }
    }
}
