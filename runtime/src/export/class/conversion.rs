//! What an exported function can return.

use super::reply::Reply;
use crate::api::{IntoPython, TypeHint};
use crate::error::{Error, Exception, Result};
use crate::object::{Object, Python};

/// What a function returns: a value that converts, or a `Result` of one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be returned to Python",
    note = "return a type that implements `IntoPython`, or a `python_capi::Result` of one",
    note = "a class that extends another needs its base's value too: return an `Instance<T>`"
)]
pub trait Outcome<'py> {
    /// Its type in a stub.
    const TYPE_HINT: TypeHint;

    /// Converts the result.
    fn into_reply(self, py: Python<'py>) -> Result<Reply<'py>>;
}

#[diagnostic::do_not_recommend]
impl<'py, T: IntoPython<'py>> Outcome<'py> for T {
    const TYPE_HINT: TypeHint = <T as IntoPython<'py>>::TYPE_HINT;

    #[inline(always)]
    fn into_reply(self, py: Python<'py>) -> Result<Reply<'py>> {
        self.into_python(py).map(Reply::Object)
    }
}

#[diagnostic::do_not_recommend]
impl<'py, T: IntoPython<'py>, E: Into<Error>> Outcome<'py> for Result<T, E> {
    const TYPE_HINT: TypeHint = <T as IntoPython<'py>>::TYPE_HINT;

    #[inline(always)]
    fn into_reply(self, py: Python<'py>) -> Result<Reply<'py>> {
        self.map_err(E::into)?.into_reply(py)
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

    /// Converts the item, or ends the iteration.
    #[inline(always)]
    fn into_reply(self, py: Python<'py>) -> Result<Reply<'py>> {
        Ok(self.into_item(py)?.map_or(Reply::Exhausted, Reply::Object))
    }

    /// Converts the item, or raises `StopAsyncIteration`.
    fn into_awaited(self, py: Python<'py>) -> Result<Reply<'py>> {
        let item = self.into_item(py)?.map(Reply::Object);
        item.ok_or_else(|| Exception::StopAsyncIteration.error(()))
    }
}

#[diagnostic::do_not_recommend]
impl<'py, T: IntoPython<'py>> NextItem<'py> for Option<T> {
    const TYPE_HINT: TypeHint = <T as IntoPython<'py>>::TYPE_HINT;

    #[inline(always)]
    fn into_item(self, py: Python<'py>) -> Result<Option<Object<'py>>> {
        self.map(|item| item.into_python(py)).transpose()
    }
}

#[diagnostic::do_not_recommend]
impl<'py, T: IntoPython<'py>, E: Into<Error>> NextItem<'py> for Result<Option<T>, E> {
    const TYPE_HINT: TypeHint = <T as IntoPython<'py>>::TYPE_HINT;

    #[inline(always)]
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
    #[inline(always)]
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: Into<Error>> Returns<T> for Result<T, E> {
    #[inline(always)]
    fn into_result(self) -> Result<T> {
        self.map_err(E::into)
    }
}
