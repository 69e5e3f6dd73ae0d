//! Objects that are known to be of a built-in type, or of a subclass of it.
//!
//! Each dereferences to [`Object`], which has `len`, `iter`, `contains` and the rest. A method
//! does what the same operation does in Python: on a subclass, it calls the overrides.
//!
//! ```
//! use python_capi::types::{Dict, List};
//!
//! # python_capi::Python::attach(|py| {
//! let groups: Dict<'_> = py.eval("{'odd': [1], 'none': None}")?.extract()?;
//! for entry in groups.items()? {
//!     let (name, members) = entry?;
//!     if let Some(list) = members.cast::<List>() {
//!         list.append(name)?;
//!     }
//! }
//! assert_eq!(groups.repr()?, "{'odd': [1, 'odd'], 'none': None}");
//! # Ok(()) }).unwrap();
//! ```

mod class;
mod dict;
mod sequence;
mod set;
mod text;

use std::fmt;
use std::ops::Deref;

pub use class::Type;
pub use dict::{Dict, DictItems};
pub use sequence::{List, Tuple};
pub use set::Set;
pub use text::{Bytes, Str};

use crate::api::{FromPython, IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};

/// The types of this module, which [`Object::cast`] takes.
pub trait View<'py>: sealed::View<'py> {}

mod sealed {
    use super::Object;

    pub trait View<'py> {
        /// The type, as an error names it.
        const EXPECTED: &'static str;

        fn view<'a>(object: &'a Object<'py>) -> Option<&'a Self>;
    }
}

impl<'py> Object<'py> {
    /// This object as one of the [`types`](crate::types), if its real type is that or derives from it.
    ///
    /// [`extract`](Self::extract) gives a `TypeError` in place of `None`.
    #[inline]
    pub fn cast<T: View<'py>>(&self) -> Option<&T> {
        T::view(self)
    }
}

/// [`Object::cast`], with the `TypeError` of a conversion.
#[inline]
pub(super) fn checked<'a, 'py, T: View<'py>>(object: &'a Object<'py>) -> Result<&'a T> {
    T::view(object).ok_or_else(|| Error::expected(T::EXPECTED, object))
}

macro_rules! views {
    ($($view:ident: $class:ident, $expected:literal, $hint:literal;)*) => {$(
        impl $view<'_> {
            /// As [`Object::unbind`].
            #[inline]
            pub fn unbind(self) -> Handle {
                self.0.unbind()
            }
        }

        impl<'py> View<'py> for $view<'py> {}

        impl<'py> sealed::View<'py> for $view<'py> {
            const EXPECTED: &'static str = $expected;

            #[inline]
            fn view<'a>(object: &'a Object<'py>) -> Option<&'a Self> {
                // SAFETY: the view is a transparent wrapper of `Object`.
                let view = unsafe { &*std::ptr::from_ref(object).cast() };
                object.is_a(CApi::symbols().$class()).then_some(view)
            }
        }

        impl<'py> Deref for $view<'py> {
            type Target = Object<'py>;

            #[inline]
            fn deref(&self) -> &Object<'py> {
                &self.0
            }
        }

        impl<'py> From<$view<'py>> for Object<'py> {
            #[inline]
            fn from(view: $view<'py>) -> Self {
                view.0
            }
        }

        /// The same object, and no copy.
        impl<'py> FromPython<'py> for $view<'py> {
            const TYPE_HINT: TypeHint = TypeHint::new($hint);

            #[inline]
            fn refuses(object: &Object<'py>) -> bool {
                object.cast::<Self>().is_none()
            }

            #[inline]
            fn from_python(object: &Object<'py>) -> Result<Self> {
                checked(object).cloned()
            }
        }

        impl<'py> IntoPython<'py> for $view<'py> {
            const TYPE_HINT: TypeHint = TypeHint::new($hint);

            #[inline]
            fn into_python(self, _py: Python<'py>) -> Result<Object<'py>> {
                Ok(self.0)
            }
        }

        impl<'py> IntoPython<'py> for &$view<'py> {
            const TYPE_HINT: TypeHint = TypeHint::new($hint);

            #[inline]
            fn into_python(self, _py: Python<'py>) -> Result<Object<'py>> {
                Ok(self.0.clone())
            }
        }

        impl fmt::Display for $view<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.0, f)
            }
        }

        impl fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&self.0, f)
            }
        }
    )*};
}

views! {
    Bytes: PyBytes_Type, "bytes", "bytes";
    Dict: PyDict_Type, "a dict", "dict[typing.Any, typing.Any]";
    List: PyList_Type, "a list", "list[typing.Any]";
    Set: PySet_Type, "a set", "set[typing.Any]";
    Str: PyUnicode_Type, "a str", "str";
    Tuple: PyTuple_Type, "a tuple", "tuple[typing.Any, ...]";
    Type: PyType_Type, "a class", "type[typing.Any]";
}
