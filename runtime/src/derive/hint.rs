//! The hints of derived conversions.

use crate::api::TypeHint;
use crate::api::convert::type_hint::Form;

type Fields = &'static [(&'static str, TypeHint)];

/// The mappings that a struct is read from. A `TypedDict` would turn away every other `dict`.
pub const MAPPING: TypeHint =
    TypeHint::generic("collections.abc.Mapping", &[TypeHint::STR, TypeHint::ANY]);

/// The hint that `describe` gives, after the name of its Rust type.
pub const fn hint(describe: fn() -> (&'static str, TypeHint)) -> TypeHint {
    TypeHint(Form::Derived(describe))
}

/// Any object with these attributes.
pub const fn attributes_hint(name: &'static str, fields: Fields) -> TypeHint {
    TypeHint(Form::Record("typing.Protocol", name, fields))
}

/// A `dict` with these keys.
pub const fn dict_hint(name: &'static str, fields: Fields) -> TypeHint {
    TypeHint(Form::Record("typing.TypedDict", name, fields))
}
