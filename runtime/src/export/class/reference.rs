//! Borrows of a class's value that keep their instance alive.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::Class;
use super::borrow::Claim;
use super::borrowed::{Borrowed, Checked};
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
    claim: Claim,
    instance: Object<'py>,
    value: NonNull<T>,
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
    claim: Claim,
    instance: Object<'py>,
    value: NonNull<T>,
}

macro_rules! references {
    ($($name:ident: $reference:ty, if $bound:ident;)*) => {$(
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
                // SAFETY: the result has a claim of its own, and keeps the instance alive beside it.
                unsafe { Checked::require(object)?.borrow_in_turn(&Claim::new()) }
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'py, T: $bound> Borrowed<'_, 'py> for $name<'py, T> {
            type Class = T;

            #[inline]
            unsafe fn borrow(object: &Object<'py>, _: &Claim) -> Result<Self, usize> {
                let claim = Claim::new();
                // SAFETY: it is an instance of `T`, and the reference beside the claim outlives it.
                let value = NonNull::from(unsafe { <$reference>::borrow(object, &claim) }?);
                Ok(Self { claim, instance: object.clone(), value })
            }
        }

        /// The same instance. The borrow ends.
        impl<'py, T: Class> IntoPython<'py> for $name<'py, T> {
            const TYPE_HINT: TypeHint = class_hint(class_object::<T>);

            #[inline]
            fn into_python(self, _py: Python<'py>) -> Result<Object<'py>> {
                drop(self.claim);
                Ok(self.instance)
            }
        }

        impl<T: Class> Deref for $name<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                // SAFETY: the claim keeps any conflicting borrow from beginning.
                unsafe { self.value.as_ref() }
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
    Ref: &T, if Class;
    RefMut: &mut T, if Mutable;
}

impl<T: Class> DerefMut for RefMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the claim keeps any other borrow from beginning.
        unsafe { self.value.as_mut() }
    }
}
