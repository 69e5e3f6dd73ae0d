//! The special methods that have a slot.

use std::ffi::CString;

use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Group {
    Operator,
    Conversion,
    Item,
    Container,
    /// The comparisons, and `__hash__`.
    Comparison,
    Text,
    Call,
    Iteration,
    Attribute,
    Descriptor,
    Constructor,
}

const GROUPS: [(Group, &str); 11] = [
    (
        Group::Operator,
        "__add__ __radd__ __iadd__ __sub__ __rsub__ __isub__ __mul__ __rmul__ __imul__ \
         __matmul__ __rmatmul__ __imatmul__ __truediv__ __rtruediv__ __itruediv__ \
         __floordiv__ __rfloordiv__ __ifloordiv__ __mod__ __rmod__ __imod__ __divmod__ __rdivmod__ \
         __pow__ __rpow__ __ipow__ __lshift__ __rlshift__ __ilshift__ \
         __rshift__ __rrshift__ __irshift__ __and__ __rand__ __iand__ __xor__ __rxor__ __ixor__ \
         __or__ __ror__ __ior__ __neg__ __pos__ __abs__ __invert__",
    ),
    (Group::Conversion, "__bool__ __int__ __float__ __index__"),
    (Group::Item, "__getitem__ __setitem__ __delitem__"),
    (Group::Container, "__len__ __contains__"),
    (
        Group::Comparison,
        "__lt__ __le__ __eq__ __ne__ __gt__ __ge__ __hash__",
    ),
    (Group::Text, "__repr__ __str__"),
    (Group::Call, "__call__"),
    (
        Group::Iteration,
        "__iter__ __next__ __await__ __aiter__ __anext__",
    ),
    (
        Group::Attribute,
        "__getattribute__ __getattr__ __setattr__ __delattr__",
    ),
    (Group::Descriptor, "__get__ __set__ __delete__"),
    (Group::Constructor, "__init__ __new__"),
];

/// Every name. Each operator comes just before its reflected form.
pub(super) fn all() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|(_, names)| names.split(' '))
}

pub(super) fn group(name: &str) -> Option<Group> {
    let mut groups = GROUPS.iter();
    groups
        .find(|(_, names)| names.split(' ').any(|listed| listed == name))
        .map(|&(group, _)| group)
}

/// The name as a key of a type's dict.
pub(super) fn key<'py>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
    let text = CString::new(name).map_err(|_| {
        Error::value_error(format!("an attribute's name cannot hold NUL: {name:?}"))
    })?;
    CApi::PyUnicode_InternFromString(py, &text)
}
