//! `Box`, `Rc`, `Arc` and `Cow`, which are read as the owned form of what they hold.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::{FromPython, IntoPython, TypeHint};
use crate::error::Result;
use crate::object::{Object, Python};

impl<'py, T: IntoPython<'py>> IntoPython<'py> for Box<T> {
    const TYPE_HINT: TypeHint = T::TYPE_HINT;

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        T::into_python(*self, py)
    }
}

/// Always a `Cow::Owned`.
impl<'py, B: ToOwned<Owned: FromPython<'py>> + ?Sized> FromPython<'py> for Cow<'_, B> {
    const TYPE_HINT: TypeHint = B::Owned::TYPE_HINT;

    fn from_python(object: &Object<'py>) -> Result<Self> {
        object.extract().map(Self::Owned)
    }
}

macro_rules! read_as {
    ($([$($item:ident)?] $owned:ty => $ty:ty;)*) => {$(
        impl<'py, $($item: FromPython<'py>)?> FromPython<'py> for $ty {
            const TYPE_HINT: TypeHint = <$owned as FromPython>::TYPE_HINT;

            fn from_python(object: &Object<'py>) -> Result<Self> {
                object.extract::<$owned>().map(Self::from)
            }
        }
    )*};
}

read_as! {
    [T] T => Box<T>;
    [T] Vec<T> => Box<[T]>;
    [T] Vec<T> => Rc<[T]>;
    [T] Vec<T> => Arc<[T]>;
    [] String => Box<str>;
    [] String => Rc<str>;
    [] String => Arc<str>;
    [] OsString => Box<OsStr>;
    [] OsString => Rc<OsStr>;
    [] OsString => Arc<OsStr>;
    [] PathBuf => Box<Path>;
    [] PathBuf => Rc<Path>;
    [] PathBuf => Arc<Path>;
}
