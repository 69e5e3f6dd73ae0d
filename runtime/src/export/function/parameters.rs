//! The typed arguments of a closure.

use super::signature::Signature;
use crate::api::convert::tuple::for_each_tuple;
use crate::api::{FromPython, TypeHint};
use crate::error::Result;
use crate::object::Object;

/// A closure's arguments: `()`, or a tuple of up to twelve types that implement [`FromPython`].
///
/// ```
/// # python_capi::Python::attach(|py| {
/// py.function("none").build(|_py, ()| Ok(0))?;
/// py.function("one").build(|_py, (x,): (f64,)| Ok(-x))?;
/// py.function("two").build(|_py, (text, times): (String, usize)| Ok(text.repeat(times)))?;
/// # Ok(()) }).unwrap();
/// ```
#[diagnostic::on_unimplemented(
    note = "parameters are a tuple: write `|py, ()|` for none and `|py, (a,): (i64,)|` for one"
)]
pub trait Params<'py>: Sealed<'py> {}
impl<'py, T: Sealed<'py>> Params<'py> for T {}

pub trait Sealed<'py>: Sized {
    const COUNT: usize;
    const TYPE_HINTS: &'static [TypeHint];
    /// `arguments` has `COUNT` objects.
    fn from_arguments(arguments: &[Object<'py>], signature: &Signature) -> Result<Self>;
}

impl<'py> Sealed<'py> for () {
    const COUNT: usize = 0;
    const TYPE_HINTS: &'static [TypeHint] = &[];

    #[inline]
    fn from_arguments(_arguments: &[Object<'py>], _signature: &Signature) -> Result<Self> {
        Ok(())
    }
}

macro_rules! tuples {
    ($($ty:ident $index:tt),*) => {
        impl<'py, $($ty: FromPython<'py>),*> Sealed<'py> for ($($ty,)*) {
            const COUNT: usize = [$($index),*].len();
            const TYPE_HINTS: &'static [TypeHint] = &[$($ty::TYPE_HINT),*];

            #[inline]
            fn from_arguments(arguments: &[Object<'py>], signature: &Signature) -> Result<Self> {
                Ok(($(arguments[$index].extract::<$ty>().map_err(|error| signature.name_argument($index, error))?,)*))
            }
        }
    };
}
for_each_tuple!(tuples);
