//! The Rust values of a new instance: one for its class, and one for each Rust base.

use super::Class;
use super::definition::NoBase;
use super::level::Described;
use crate::error::{Error, Result};
use crate::ffi::PyObject;

/// A `T`, or for a class that extends another the pair of a `T` and the values of its base.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the values of an instance",
    note = "give the value of a class; if that extends another, give `(value, base)`, and so on for the base"
)]
pub trait Values: Sized + Send + 'static {
    /// The class whose instances hold these.
    type Class: Class;

    /// # Safety
    /// `instance` is of that class or a subclass, and no other code has seen it.
    unsafe fn write(self, instance: *mut PyObject);
}

/// # Safety
/// As for [`Values::write`].
#[inline(always)]
unsafe fn write_level<T: Class>(value: T, instance: *mut PyObject) {
    let part = T::LEVEL.part(instance);
    // SAFETY: the instance has this level, which is still empty.
    unsafe {
        part.value::<T>().write(value);
        if let Some(flag) = T::LEVEL.flag(part) {
            flag.set_unborrowed();
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Class<Base = NoBase>> Values for T {
    type Class = T;

    #[inline(always)]
    unsafe fn write(self, instance: *mut PyObject) {
        // SAFETY: the instance is new, and of this class.
        unsafe { write_level(self, instance) }
    }
}

/// The values of a base's own bases may follow it, or be paired with it.
macro_rules! tuples {
    ($(($($ty:ident $name:ident),*) => $base:ty: $values:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        #[allow(unused_parens)]
        impl<T: Class, $($ty: Send + 'static),*> Values for (T, $($ty),*)
        where
            $base: Values<Class = T::Base>,
        {
            type Class = T;

            #[inline(always)]
            unsafe fn write(self, instance: *mut PyObject) {
                let (value, $($name),*) = self;
                // SAFETY: the instance is new, and has the level of `T` and those of its bases.
                unsafe {
                    Values::write($values, instance);
                    write_level(value, instance);
                }
            }
        }
    )*};
}

tuples! {
    (A a) => A: a;
    (A a, B b) => (A, B): (a, b);
    (A a, B b, C c) => (A, B, C): (a, b, c);
}

/// What the constructor of `T` returns.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not make an instance of `{T}`",
    note = "return `Self`, or `(Self, Base)` if the class extends another; or a `Result` of that"
)]
pub trait Constructs<T> {
    /// The values, without any `Result`.
    type Values: Values<Class = T>;

    /// The values or the error.
    fn into_values(self) -> Result<Self::Values>;
}

#[diagnostic::do_not_recommend]
impl<T, V: Values<Class = T>> Constructs<T> for V {
    type Values = V;

    #[inline(always)]
    fn into_values(self) -> Result<V> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, V: Values<Class = T>, E: Into<Error>> Constructs<T> for Result<V, E> {
    type Values = V;

    #[inline(always)]
    fn into_values(self) -> Result<V> {
        self.map_err(E::into)
    }
}
