//! A handle that is known to hold an instance of one class.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use super::borrow::Claim;
use super::borrowed::Checked;
use super::definition::{Mutable, class_hint, class_object, instantiate};
use super::level::Described;
use super::values::Values;
use super::{Class, lifetime};
use crate::api::{FromPython, IntoPython, TypeHint};
use crate::error::{Error, Result};
use crate::export::callable::record;
use crate::export::traverse::{Content, Traverse, Walk};
use crate::object::{Handle, Object, Python};

/// A [`Handle`] that holds an instance of the [class](macro@crate::class) `T`, or of a subclass.
///
/// A field of this type is shared with Python, where a `T` would be copied.
///
/// ```
/// use python_capi::{Instance, Python};
///
/// struct Engine {
///     speed: u32,
/// }
///
/// #[python_capi::class(get(speed), set(speed))]
/// impl Engine {}
///
/// struct Car {
///     engine: Instance<Engine>,
/// }
///
/// #[python_capi::class(get(engine), traverse(engine))]
/// impl Car {}
///
/// Python::attach(|py| {
///     let engine = Instance::new(py, Engine { speed: 1 })?;
///     let car = Car { engine: engine.clone_ref(py) };
///     py.import("__main__")?.setattr("car", car)?;
///     py.run("car.engine.speed += 5")?;
///     assert_eq!(engine.with_borrow(py, |engine| engine.speed)?, 6);
///     Ok(())
/// })?;
/// # Ok::<(), python_capi::Error>(())
/// ```
#[repr(transparent)]
pub struct Instance<T>(Handle, PhantomData<fn() -> T>);

impl<T: Class> Instance<T> {
    /// Makes an instance of a `T`. For a class that extends another, give `(value, base)` as its constructor does.
    pub fn new(py: Python<'_>, values: impl Values<Class = T>) -> Result<Self> {
        instantiate(py, values).map(Self::holding)
    }

    /// As [`new`](Self::new), for an instance of `class`, which is that of `T` or a subclass in Python.
    ///
    /// No `__new__` or `__init__` runs, as none does when `pickle` restores a plain object.
    ///
    /// # Errors
    /// `TypeError` for any other class. One that Rust derives from `T` needs a value of its own.
    pub fn of_class(class: &Object<'_>, values: impl Values<Class = T>) -> Result<Self> {
        let (own, name) = (T::LEVEL.class(class.py())?, T::LEVEL.identity.name);
        T::LEVEL.require_concrete_subclass(class)?;
        if !record::nearest(class)?.is(&record::nearest(own)?) {
            let message = format!("an instance of {class:?} holds more Rust values than a {name}");
            return Err(Error::type_error(message));
        }
        // SAFETY: the class derives from that of `T`.
        unsafe { lifetime::new(class, values, None) }.map(Self::holding)
    }

    fn holding(instance: Object<'_>) -> Self {
        Self(instance.unbind(), PhantomData)
    }

    /// Calls `f` with a shared borrow of the value. Without the GIL, other threads wait meanwhile,
    /// as they do for a method.
    ///
    /// # Errors
    /// `RuntimeError` while the value is borrowed mutably.
    #[inline]
    pub fn with_borrow<R>(&self, py: Python<'_>, f: impl FnOnce(&T) -> R) -> Result<R> {
        let claim = Claim::new();
        // SAFETY: `self` keeps the instance alive, and the type of `f` lets it keep no reference.
        unsafe { Checked::<&T>::require(self.bind(py))?.borrow_during(&claim, f) }
    }

    /// As [`with_borrow`](Self::with_borrow), with the exclusive borrow.
    ///
    /// # Errors
    /// `RuntimeError` while there is any other borrow.
    #[inline]
    pub fn with_borrow_mut<R>(&self, py: Python<'_>, f: impl FnOnce(&mut T) -> R) -> Result<R>
    where
        T: Mutable,
    {
        let claim = Claim::new();
        // SAFETY: `self` keeps the instance alive, and the type of `f` lets it keep no reference.
        unsafe { Checked::<&mut T>::require(self.bind(py))?.borrow_during(&claim, f) }
    }

    /// Another reference to the same instance.
    #[inline]
    #[must_use]
    pub fn clone_ref(&self, py: Python<'_>) -> Self {
        Self(self.0.clone_ref(py), PhantomData)
    }
}

impl<T> Deref for Instance<T> {
    type Target = Handle;

    #[inline]
    fn deref(&self) -> &Handle {
        &self.0
    }
}

impl<T> From<Instance<T>> for Handle {
    #[inline]
    fn from(instance: Instance<T>) -> Self {
        instance.0
    }
}

impl<T: Class> FromPython<'_> for Instance<T> {
    const TYPE_HINT: TypeHint = class_hint(class_object::<T>);

    #[inline]
    fn refuses(object: &Object<'_>) -> bool {
        !T::LEVEL.has_instance(object)
    }

    #[inline]
    fn from_python(object: &Object<'_>) -> Result<Self> {
        match T::LEVEL.has_instance(object) {
            true => Ok(Self::holding(object.clone())),
            false => Err(Error::expected(T::LEVEL.identity.name, object)),
        }
    }
}

impl<'py, T: Class> IntoPython<'py> for Instance<T> {
    const TYPE_HINT: TypeHint = class_hint(class_object::<T>);

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        self.0.into_python(py)
    }
}

impl<'py, T: Class> IntoPython<'py> for &Instance<T> {
    const TYPE_HINT: TypeHint = class_hint(class_object::<T>);

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        (&self.0).into_python(py)
    }
}

/// A cleared one holds `None`, which each borrow refuses as it does any other object.
impl<T> Traverse for Instance<T> {
    fn walk<'a>(&'a mut self, walk: &mut Walk<'a>) {
        self.0.walk(walk);
    }

    fn content() -> Content {
        Content::Handles
    }
}

impl<T> fmt::Debug for Instance<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Instance").field(&self.0).finish()
    }
}
