//! Borrows of a class's value that keep their instance alive.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::Class;
use super::borrow::{Exclusive, Shared};
use super::definition::{Mutable, class_hint, class_object};
use crate::api::{FromPython, IntoPython, TypeHint};
use crate::error::Result;
use crate::object::{Object, Python};

/// A shared borrow of the Rust value in an instance of a [class](macro@crate::class).
///
/// Take it as a parameter, or [`extract`](Object::extract) it. That is a `TypeError` for an object
/// of another class, and a `RuntimeError` while the value is borrowed mutably.
///
/// ```
/// use python_capi::{IntoPython, Ref};
///
/// struct Document(String);
///
/// #[python_capi::class]
/// impl Document {
///     fn append(&mut self, text: &str) {
///         self.0 += text;
///     }
/// }
///
/// # python_capi::Python::attach(|py| {
/// let document = Document(String::new()).into_python(py)?;
/// py.eval("lambda document: document.append('hello')")?.call((&document,))?;
/// assert_eq!(document.extract::<Ref<Document>>()?.0, "hello");
/// # Ok(()) }).unwrap();
/// ```
pub struct Ref<'py, T: Class> {
    // Fields are dropped in order, so the borrow ends before the instance can be freed.
    value: Shared<'py, T>,
    instance: Object<'py>,
}

/// The exclusive borrow of the Rust value in an instance of a [class](macro@crate::class).
///
/// It is like [`Ref`], and a `RuntimeError` while there is any other borrow. A frozen class has none.
///
/// ```
/// use python_capi::{IntoPython, Ref, RefMut};
///
/// struct Score(u32);
///
/// #[python_capi::class]
/// impl Score {}
///
/// # python_capi::Python::attach(|py| {
/// let object = Score(0).into_python(py)?;
/// let mut score: RefMut<Score> = object.extract()?;
/// score.0 += 1;
/// assert!(object.extract::<Ref<Score>>().is_err());
/// # Ok(()) }).unwrap();
/// ```
pub struct RefMut<'py, T: Class> {
    // As in `Ref`.
    value: Exclusive<'py, T>,
    instance: Object<'py>,
}

macro_rules! references {
    ($($name:ident: $borrow:ident if $bound:ident,)*) => {$(
        impl<'py, T: Class> $name<'py, T> {
            /// The instance. This is no method, so that it hides none of `T`'s.
            #[inline]
            pub fn as_object(this: &Self) -> &Object<'py> {
                &this.instance
            }

            /// The token that this borrow proves.
            #[inline]
            pub fn py(&self) -> Python<'py> {
                self.instance.py()
            }
        }

        impl<'py, T: $bound> FromPython<'py> for $name<'py, T> {
            const TYPE_HINT: TypeHint = class_hint(class_object::<T>);

            #[inline]
            fn from_python(object: &Object<'py>) -> Result<Self> {
                // SAFETY: the reference beside the borrow outlives it.
                let value = unsafe { $borrow::new(object) }?;
                Ok(Self { value, instance: object.clone() })
            }
        }

        /// The same instance. The borrow ends.
        impl<'py, T: Class> IntoPython<'py> for $name<'py, T> {
            const TYPE_HINT: TypeHint = class_hint(class_object::<T>);

            #[inline]
            fn into_python(self, _py: Python<'py>) -> Result<Object<'py>> {
                drop(self.value);
                Ok(self.instance)
            }
        }

        impl<T: Class> Deref for $name<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                &self.value
            }
        }

        impl<T: Class + fmt::Debug> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::fmt(self, f)
            }
        }
    )*};
}

references! {
    Ref: Shared if Class,
    RefMut: Exclusive if Mutable,
}

impl<T: Class> DerefMut for RefMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
