//! Reading the fields that `get(…)` names.

use crate::api::convert::type_hint::Form;
use crate::api::{IntoPython, TypeHint};
use crate::error::Result;
use crate::object::{Object, Python};

/// A field of a borrowed value. `read` gives what stays good once the borrow has ended.
///
/// A call of it finds the first that applies: this type's own, [`ByClone`]'s or [`ByReference`]'s.
pub struct Field<'a, F>(pub &'a F);

impl Field<'_, String> {
    /// The `str`. Making it runs no Python code, so it needs no clone.
    #[inline(always)]
    pub fn read(self, py: Python<'_>) -> Result<Object<'_>> {
        self.0.into_python(py)
    }
}

/// See [`Field`].
pub trait ByClone<F> {
    /// A clone, since converting it may let other threads use the instance.
    fn read(self, py: Python<'_>) -> F;
}

impl<F: Clone> ByClone<F> for Field<'_, F> {
    #[inline(always)]
    fn read(self, _: Python<'_>) -> F {
        self.0.clone()
    }
}

/// See [`Field`].
pub trait ByReference<'a, F> {
    /// The object, for a field that holds handles.
    fn read<'py>(self, py: Python<'py>) -> Result<Object<'py>>
    where
        F: Shared<'a, 'py>;
}

impl<'a, F> ByReference<'a, F> for &Field<'a, F> {
    #[inline(always)]
    fn read<'py>(self, py: Python<'py>) -> Result<Object<'py>>
    where
        F: Shared<'a, 'py>,
    {
        self.0.to_python(py)
    }
}

/// A type whose reference converts.
#[diagnostic::on_unimplemented(
    message = "`get` cannot read a field of type `{Self}`",
    note = "such a field is `Clone`, or holds handles; keep a class in an `Instance<T>`, or write a getter"
)]
pub trait Shared<'a, 'py> {
    /// Converts the reference.
    fn to_python(&'a self, py: Python<'py>) -> Result<Object<'py>>;
}

#[diagnostic::do_not_recommend]
impl<'a, 'py, F: 'a> Shared<'a, 'py> for F
where
    &'a F: IntoPython<'py>,
{
    #[inline(always)]
    fn to_python(&'a self, py: Python<'py>) -> Result<Object<'py>> {
        self.into_python(py)
    }
}

/// The hint of the field that the function picks.
pub const fn field_hint<'py, S, F: IntoPython<'py>>(_: fn(&S) -> &F) -> TypeHint {
    F::TYPE_HINT
}

/// Whether converting a value with this hint makes a new instance that Python could change.
pub const fn copies_mutable_class(hint: TypeHint) -> bool {
    let mut parts = match hint.0 {
        Form::MutableValue(_) => return true,
        Form::Generic(_, parts) | Form::Union(parts) => parts,
        _ => return false,
    };
    while let [part, rest @ ..] = parts {
        if copies_mutable_class(*part) {
            return true;
        }
        parts = rest;
    }
    false
}

/// The same check for a class's `fields`, through derived types too, whose hints no constant can read.
#[cfg(feature = "derive")]
pub(super) fn refuse_copies(class: &str, fields: &[(&str, TypeHint)]) -> Result<()> {
    fn copies(hint: TypeHint, seen: &mut Vec<&'static str>) -> bool {
        match hint.0 {
            Form::Derived(describe) => {
                let (name, hint) = describe();
                let is_new = !seen.contains(&name);
                seen.extend(is_new.then_some(name));
                is_new && copies(hint, seen)
            }
            Form::Record(_, _, fields) => fields.iter().any(|it| copies(it.1, seen)),
            Form::Generic(_, parts) | Form::Union(parts) => {
                parts.iter().any(|it| copies(*it, seen))
            }
            _ => copies_mutable_class(hint),
        }
    }
    match fields.iter().find(|it| copies(it.1, &mut Vec::new())) {
        Some((field, _)) => Err(crate::error::Error::type_error(format!(
            "`get({field})` of {class} would copy a class that Python can change, and a change to the copy would be lost; keep it in an `Instance<T>`, or make it `frozen` with no `dict`"
        ))),
        None => Ok(()),
    }
}
