//! Showing the defaults of generated code in a signature.

use crate::api::IntoPython;
use crate::object::{Object, Python};

/// A default's expression. Unless `T` is a [`Literal`], a call of `literal` finds [`NoLiteral`]'s.
pub struct DefaultExpression<T>(pub fn() -> T);

impl<T: Literal> DefaultExpression<T> {
    /// The default, to show in a signature.
    pub fn literal<'py>(&self, py: Python<'py>) -> Option<Object<'py>> {
        self.0().into_python(py).ok()
    }
}

/// See [`DefaultExpression`].
pub trait NoLiteral {
    /// Nothing: a signature shows `...`.
    fn literal<'py>(&self, _py: Python<'py>) -> Option<Object<'py>> {
        None
    }
}

impl<T> NoLiteral for DefaultExpression<T> {}

/// A type whose values Python can write as literals.
pub trait Literal: for<'py> IntoPython<'py> {}

impl<T: Literal> Literal for Option<T> {}

macro_rules! literals {
    ($($ty:ty),*) => {$(impl Literal for $ty {})*};
}

literals!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, bool, char
);
literals!(&str, String, &[u8], Vec<u8>, std::path::PathBuf);
