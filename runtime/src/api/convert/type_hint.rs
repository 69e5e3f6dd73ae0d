//! The Python type of a conversion, for stubs.

use crate::error::Result;
use crate::object::{Object, Python};

/// The Python type that a conversion takes or gives, as a stub (a `.pyi` file) spells it.
///
/// ```
/// use python_capi::{IntoPython, Object, Python, Result, TypeHint};
///
/// struct Queue<T>(Vec<T>);
///
/// impl<'py, T: IntoPython<'py>> IntoPython<'py> for Queue<T> {
///     const TYPE_HINT: TypeHint = TypeHint::generic("collections.deque", &[T::TYPE_HINT]);
///
///     fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
///         py.import("collections")?.call_method("deque", (py.list(self.0)?,))
///     }
/// }
/// ```
///
/// Only `stub`, of the feature `class`, reads hints. They change no conversion.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "class"), allow(dead_code))]
pub struct TypeHint(pub(crate) Form);

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "class"), allow(dead_code))]
pub(crate) enum Form {
    Expression(&'static str),
    Generic(&'static str, &'static [TypeHint]),
    Union(&'static [TypeHint]),
    /// A class that Rust defines. Its module is known only at run time.
    Class(fn(Python<'_>) -> Result<Object<'_>>),
    /// The same, for a value that becomes a new instance of a class that is not frozen.
    MutableValue(fn(Python<'_>) -> Result<Object<'_>>),
    /// Gives the hint of a parameter.
    Lazy(fn() -> TypeHint),
    /// Gives the name of a Rust type and its hint, which as a constant could not contain itself.
    #[cfg(feature = "derive")]
    Derived(fn() -> (&'static str, TypeHint)),
    /// A class for the stub alone to define: its base, its name and its fields.
    #[cfg(feature = "derive")]
    Record(
        &'static str,
        &'static str,
        &'static [(&'static str, TypeHint)],
    ),
}

impl TypeHint {
    pub(crate) const ANY: Self = Self::new("typing.Any");
    pub(crate) const NONE: Self = Self::new("None");
    pub(crate) const STR: Self = Self::new("str");

    /// A type in Python's syntax, such as `"int"` or `"list[decimal.Decimal]"`.
    ///
    /// Write each class after its module's full name, and the stub imports that module.
    pub const fn new(expression: &'static str) -> Self {
        Self(Form::Expression(expression))
    }

    /// `class[arguments]`, for arguments that are the hints of other types.
    pub const fn generic(class: &'static str, arguments: &'static [Self]) -> Self {
        Self(Form::Generic(class, arguments))
    }

    /// Any one of `members`, as `int | None` is.
    pub const fn union(members: &'static [Self]) -> Self {
        Self(Form::Union(members))
    }
}
