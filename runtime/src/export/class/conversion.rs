//! What an exported function can take and return.

use crate::api::{FromPython, IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

/// The type of a parameter, which may borrow from its argument for `'a`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a Python function",
    note = "a parameter implements `FromPython`, or is `&str`, `&[u8]` or `&Object`; take a class as `Ref<T>` or `&T`"
)]
pub trait Argument<'a, 'py>: Sized {
    /// Its type in a stub.
    const TYPE_HINT: TypeHint;

    /// Converts the argument.
    fn from_argument(object: &'a Object<'py>) -> Result<Self>;
}

#[diagnostic::do_not_recommend]
impl<'py, T: FromPython<'py>> Argument<'_, 'py> for T {
    const TYPE_HINT: TypeHint = <T as FromPython<'py>>::TYPE_HINT;

    #[inline]
    fn from_argument(object: &Object<'py>) -> Result<Self> {
        T::from_python(object)
    }
}

macro_rules! borrowed {
    ($($ty:ty: $hint:expr, $borrow:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, 'py> Argument<'a, 'py> for &'a $ty {
            const TYPE_HINT: TypeHint = $hint;

            #[inline]
            fn from_argument(object: &'a Object<'py>) -> Result<Self> {
                $borrow(object)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, 'py> Argument<'a, 'py> for Option<&'a $ty> {
            const TYPE_HINT: TypeHint = TypeHint::union(&[$hint, TypeHint::NONE]);

            #[inline]
            fn from_argument(object: &'a Object<'py>) -> Result<Self> {
                (!object.is_none()).then(|| $borrow(object)).transpose()
            }
        }
    )*};
}

borrowed! {
    str: TypeHint::STR, Object::as_str;
    [u8]: TypeHint::new("bytes"), Object::as_bytes;
    Object<'py>: <Object<'py> as FromPython<'py>>::TYPE_HINT, Ok;
}

/// What a function returns: a value that converts, or a `Result` of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be returned to Python",
    note = "return a type that implements `IntoPython`, or a `python_capi::Result` of one"
)]
pub trait Outcome<'py> {
    /// Its type in a stub.
    const TYPE_HINT: TypeHint;

    /// Converts the result.
    fn into_object(self, py: Python<'py>) -> Result<Object<'py>>;
}

#[diagnostic::do_not_recommend]
impl<'py, T: IntoPython<'py>> Outcome<'py> for T {
    const TYPE_HINT: TypeHint = <T as IntoPython<'py>>::TYPE_HINT;

    #[inline]
    fn into_object(self, py: Python<'py>) -> Result<Object<'py>> {
        self.into_python(py)
    }
}

#[diagnostic::do_not_recommend]
impl<'py, T: IntoPython<'py>, E: Into<Error>> Outcome<'py> for Result<T, E> {
    const TYPE_HINT: TypeHint = <T as IntoPython<'py>>::TYPE_HINT;

    #[inline]
    fn into_object(self, py: Python<'py>) -> Result<Object<'py>> {
        self.map_err(E::into)?.into_python(py)
    }
}

/// What `__next__` and `async fn __anext__` return.
#[diagnostic::on_unimplemented(
    message = "`__next__` cannot return `{Self}`",
    note = "return `Option<T>` or `Result<Option<T>>`, where `T` implements `IntoPython`; `None` ends the iteration"
)]
pub trait NextItem<'py>: Sized {
    /// The item's type in a stub.
    const TYPE_HINT: TypeHint;

    /// Converts the item, if there is one.
    fn into_item(self, py: Python<'py>) -> Result<Option<Object<'py>>>;

    /// Converts the item, or raises `StopIteration`.
    #[inline]
    fn into_object(self, py: Python<'py>) -> Result<Object<'py>> {
        (self.into_item(py)?).map_or_else(|| stop(CApi::PyExc_StopIteration(py)?), Ok)
    }

    /// Converts the item, or raises `StopAsyncIteration`.
    fn into_awaited(self, py: Python<'py>) -> Result<Object<'py>> {
        (self.into_item(py)?).map_or_else(|| stop(CApi::PyExc_StopAsyncIteration(py)?), Ok)
    }
}

fn stop(class: Object<'_>) -> Result<Object<'_>> {
    Err(Error::from_value(class.call(())?))
}

#[diagnostic::do_not_recommend]
impl<'py, T: IntoPython<'py>> NextItem<'py> for Option<T> {
    const TYPE_HINT: TypeHint = <T as IntoPython<'py>>::TYPE_HINT;

    #[inline]
    fn into_item(self, py: Python<'py>) -> Result<Option<Object<'py>>> {
        self.map(|item| item.into_python(py)).transpose()
    }
}

#[diagnostic::do_not_recommend]
impl<'py, T: IntoPython<'py>, E: Into<Error>> NextItem<'py> for Result<Option<T>, E> {
    const TYPE_HINT: TypeHint = <T as IntoPython<'py>>::TYPE_HINT;

    #[inline]
    fn into_item(self, py: Python<'py>) -> Result<Option<Object<'py>>> {
        self.map_err(E::into)?.into_item(py)
    }
}

/// What a function returns where Python needs a `T`.
#[diagnostic::on_unimplemented(
    message = "this function must return `{T}` or `Result<{T}>`, not `{Self}`"
)]
pub trait Returns<T> {
    /// The value or the error.
    fn into_result(self) -> Result<T>;
}

#[diagnostic::do_not_recommend]
impl<T> Returns<T> for T {
    #[inline]
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: Into<Error>> Returns<T> for Result<T, E> {
    #[inline]
    fn into_result(self) -> Result<T> {
        self.map_err(E::into)
    }
}

/// A parameter's default. `literal` is this type's method if `T` is [`Literal`], and else [`NoLiteral`]'s.
pub struct DefaultValue<T>(pub fn() -> T);

impl<T: Literal> DefaultValue<T> {
    /// The default, to show in a signature.
    pub fn literal<'py>(&self, py: Python<'py>) -> Option<Object<'py>> {
        self.0().into_python(py).ok()
    }
}

/// See [`DefaultValue`].
pub trait NoLiteral {
    /// Nothing: a signature shows `...`.
    fn literal<'py>(&self, _py: Python<'py>) -> Option<Object<'py>> {
        None
    }
}

impl<T> NoLiteral for DefaultValue<T> {}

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
