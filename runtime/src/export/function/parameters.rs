//! The typed arguments of a closure.

use crate::api::TypeHint;
use crate::api::convert::tuple::for_each_tuple;
use crate::error::Result;
use crate::export::callable::arguments::Arguments;
use crate::export::callable::conversion::Argument;
use crate::export::callable::description::Description;
use crate::object::Python;

/// A closure's arguments: `()`, or a tuple of up to twelve types. Each implements
/// [`FromPython`](crate::FromPython), or [borrows](crate::Extract) as `&str` does.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// py.function("none").build(|_py, ()| Ok(0))?;
/// py.function("one").build(|_py, (x,): (f64,)| Ok(-x))?;
/// py.function("two").build(|_py, (text, times): (&str, usize)| Ok(text.repeat(times)))?;
/// # Ok(()) }).unwrap();
/// ```
///
/// A borrowed argument cannot outlive its call:
///
/// ```compile_fail
/// # python_capi::Python::attach(|py| {
/// py.function("keep").build(|_py, (text,): (&'static str,)| Ok(text.len()))?;
/// # Ok(()) }).unwrap();
/// ```
#[diagnostic::on_unimplemented(
    note = "parameters are a tuple: write `|py, ()|` for none and `|py, (a,): (i64,)|` for one"
)]
pub trait Params<'py>: Sealed<'py> {}
impl<'py, T: Sealed<'py>> Params<'py> for T {}

pub trait Sealed<'py>: Sized {
    /// One for each parameter.
    const TYPE_HINTS: &'static [TypeHint];
    fn from_call(
        py: Python<'py>,
        function: &'py Description,
        given: Arguments<'py, 'py>,
    ) -> Result<Self>;
}

macro_rules! tuples {
    ($($ty:ident $index:tt),*) => {
        impl<'py, $($ty: Argument<'py, 'py>),*> Sealed<'py> for ($($ty,)*) {
            const TYPE_HINTS: &'static [TypeHint] = &[$($ty::TYPE_HINT),*];

            #[inline]
            fn from_call(py: Python<'py>, function: &'py Description, given: Arguments<'py, 'py>) -> Result<Self> {
                const COUNT: usize = <[usize]>::len(&[$($index),*]);
                let _bound = function.bind::<COUNT>(py, given, None)?;
                Ok(($(function.convert($index, _bound[$index], $ty::from_argument)?,)*))
            }
        }
    };
}
tuples!();
for_each_tuple!(tuples);
