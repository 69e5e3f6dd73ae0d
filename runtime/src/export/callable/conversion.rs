//! What a parameter's Rust type can be.

use super::description::{Description, ParameterKind, Role};
use crate::api::{Extract, TypeHint};
use crate::error::{Error, Result};
use crate::object::Object;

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

    /// Whether that is sure to be a `TypeError`.
    fn refuses(object: &Object<'py>) -> bool;
}

#[diagnostic::do_not_recommend]
impl<'a, 'py, T: Extract<'a, 'py>> Argument<'a, 'py> for T {
    const TYPE_HINT: TypeHint = T::HINT;

    #[inline]
    fn from_argument(object: &'a Object<'py>) -> Result<Self> {
        object.extract()
    }

    #[inline]
    fn refuses(object: &Object<'py>) -> bool {
        T::is_refused(object)
    }
}

impl Description {
    /// Converts what [`bind`](Self::bind) gave for the parameter at `index`.
    #[inline(always)]
    pub(crate) fn convert<'a, 'py, T>(
        &self,
        index: usize,
        bound: Option<&'a Object<'py>>,
        convert: impl FnOnce(&'a Object<'py>) -> Result<T>,
    ) -> Result<T> {
        let object = bound.ok_or_else(|| self.missing(index))?;
        convert(object).map_err(|error| self.name_argument(index, error))
    }

    /// Adds to a conversion's error which argument it was.
    #[cold]
    fn name_argument(&self, index: usize, error: Error) -> Error {
        let (function, parameter) = (&self.full_name, &self.parameters[index]);
        match (self.role, parameter.kind) {
            (Role::Setter, _) => error.at(format_args!("{function}")),
            (Role::Function, ParameterKind::PositionalOnly) => {
                error.at(format_args!("{function}() argument {}", index + 1))
            }
            _ => error.at(format_args!("{function}() argument '{}'", parameter.name)),
        }
    }
}
