//! Combinations of the members of an `enum.Flag`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::BitOr;

use super::definition::class_hint;
use super::enumeration::Enumerated;
use crate::api::{FromPython, IntoPython, TypeHint};
use crate::error::Result;
use crate::object::{Object, Python};

/// An enum that extends `Flag`. Its discriminants fit in a `u64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a flag",
    note = "give the enum `#[class(extends = Flag)]`"
)]
pub trait Flag: Enumerated {}

/// Any combination of the variants of an enum with `#[class(extends = Flag)]`.
///
/// ```
/// use python_capi::Flags;
///
/// #[python_capi::class(extends = Flag)]
/// enum Access {
///     Read = 1,
///     Write = 2,
/// }
///
/// #[python_capi::function]
/// fn writable(access: Flags<Access>) -> Flags<Access> {
///     access | Access::Write
/// }
///
/// # python_capi::Python::attach(|py| {
/// let host = py.new_module("host")?;
/// host.add::<Access>()?;
/// host.add::<writable>()?;
/// py.run("from host import *; assert writable(Access.Read) == Access.Read | Access.Write")?;
/// # Ok(()) }).unwrap();
/// ```
pub struct Flags<E>(u64, PhantomData<fn() -> E>);

impl<E: Flag> Flags<E> {
    /// Whether it has all of a variant, or of another combination.
    pub fn contains(self, other: impl Into<Self>) -> bool {
        self | other == self
    }

    /// The union of the variants' discriminants, which is the `value` in Python.
    pub fn bits(self) -> u64 {
        self.0
    }
}

impl<E: Flag> From<E> for Flags<E> {
    fn from(variant: E) -> Self {
        Self(variant.discriminant() as u64, PhantomData)
    }
}

impl<E: Flag, Other: Into<Self>> BitOr<Other> for Flags<E> {
    type Output = Self;

    fn bitor(self, other: Other) -> Self {
        Self(self.0 | other.into().0, PhantomData)
    }
}

impl<E: Flag> FromIterator<E> for Flags<E> {
    fn from_iter<I: IntoIterator<Item = E>>(variants: I) -> Self {
        variants.into_iter().fold(Self::default(), Self::bitor)
    }
}

impl<'py, E: Flag> IntoPython<'py> for Flags<E> {
    const TYPE_HINT: TypeHint = class_hint(|py| E::enumeration().class(py));

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        E::enumeration().class(py)?.call((self.0,))
    }
}

impl<E: Flag> FromPython<'_> for Flags<E> {
    const TYPE_HINT: TypeHint = class_hint(|py| E::enumeration().class(py));

    #[inline]
    fn refuses(object: &Object<'_>) -> bool {
        !E::enumeration().has_instance(object)
    }

    fn from_python(object: &Object<'_>) -> Result<Self> {
        if !E::enumeration().has_instance(object) {
            return Err(E::enumeration().expected(object));
        }
        Ok(Self(object.getattr("_value_")?.extract()?, PhantomData))
    }
}

// These are written out because a derive would ask the same of `E`.

/// No variant.
impl<E> Default for Flags<E> {
    fn default() -> Self {
        Self(0, PhantomData)
    }
}

impl<E> Clone for Flags<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Flags<E> {}

impl<E> PartialEq for Flags<E> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<E> Eq for Flags<E> {}

impl<E> Hash for Flags<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<E> fmt::Debug for Flags<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Flags({:#b})", self.0)
    }
}
