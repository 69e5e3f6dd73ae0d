//! The defaults of generated code. Each is evaluated once, as in Python, if its type can be kept.

use std::any::Any;

use crate::api::IntoPython;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

/// Where a default is kept. A static could not name a type that has `Self` or a lifetime.
pub type DefaultCell = OnceCell<Box<dyn Any + Send + Sync>>;

/// A default's expression. Where `T` does not suit a method of this type, [`Unsuited`]'s is called.
pub struct DefaultExpression<T>(pub fn() -> T);

impl<T: Clone + Send + Sync + 'static> DefaultExpression<T> {
    /// A clone of the value that was evaluated first.
    pub fn kept(&self, _py: Python<'_>, cell: &DefaultCell) -> Option<T> {
        let value = cell.get_or_init(|| Box::new(self.0()));
        value.downcast_ref().cloned()
    }
}

impl DefaultExpression<Handle> {
    /// The object that was evaluated first.
    pub fn kept(&self, py: Python<'_>, cell: &DefaultCell) -> Option<Handle> {
        let value = cell.get_or_init(|| Box::new(self.0()));
        Some(value.downcast_ref::<Handle>()?.clone_ref(py))
    }
}

impl<T: Literal> DefaultExpression<T> {
    /// The default, to show in a signature.
    pub fn literal<'py>(&self, py: Python<'py>, kept: Option<T>) -> Option<Object<'py>> {
        kept.unwrap_or_else(self.0).into_python(py).ok()
    }
}

/// See [`DefaultExpression`].
pub trait Unsuited<T> {
    /// Nothing: each call evaluates the expression.
    fn kept(&self, _py: Python<'_>, _cell: &DefaultCell) -> Option<T> {
        None
    }

    /// Nothing: a signature shows `...`.
    fn literal<'py>(&self, _py: Python<'py>, _kept: Option<T>) -> Option<Object<'py>> {
        None
    }
}

impl<T> Unsuited<T> for DefaultExpression<T> {}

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
