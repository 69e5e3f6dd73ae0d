//! One call of an exported function, as its generated body sees it.

use std::ptr;

use super::borrow::{Exclusive, Shared};
use super::definition::{Definition, Mutable};
use super::instance;
use crate::capi::CApi;
use crate::error::{Error, Exception, Result};
use crate::export::callable::arguments::{Arguments, Variadics};
use crate::export::callable::conversion::Argument;
use crate::export::callable::description::Description;
use crate::object::{Object, Python};

/// What the macros write for each member. `N` tells the members of one type apart.
pub trait Body<const N: usize> {
    /// Its name and parameters.
    const DESCRIPTION: &'static Description;

    /// Converts the arguments, calls the Rust function, and converts its result.
    fn call<'py>(call: Call<'_, 'py>) -> Result<Object<'py>>;
}

/// The receiver and the arguments of a call.
#[derive(Clone, Copy)]
pub struct Call<'a, 'py> {
    pub(super) description: &'static Description,
    /// The instance of a method or a property, the `__self__` of a function, and otherwise the class.
    pub(super) receiver: &'a Object<'py>,
    pub(super) arguments: Arguments<'a, 'py>,
}

impl<'a, 'py> Call<'a, 'py> {
    /// The token.
    #[inline]
    pub fn py(self) -> Python<'py> {
        self.receiver.py()
    }

    /// What `*args` and `**kwargs` take.
    pub fn variadics(self) -> Result<Variadics<'py>> {
        self.description.variadics(self.py(), self.arguments)
    }

    /// The argument of each of the `N` parameters, or `None` where the default applies.
    #[inline(always)]
    pub fn bind<const N: usize>(
        self,
        variadics: &'a Variadics<'py>,
    ) -> Result<[Option<&'a Object<'py>>; N]> {
        self.description.bind(self.py(), self.arguments, variadics)
    }

    /// Converts the argument of the parameter at `index`.
    #[inline(always)]
    pub fn argument<'b, T: Argument<'b, 'py>>(
        self,
        index: usize,
        given: Option<&'b Object<'py>>,
    ) -> Result<T> {
        self.description.convert(index, given)
    }

    /// As [`argument`](Self::argument), with `None` for an operand that the operator does not take.
    #[inline]
    pub fn operand<'b, T: Argument<'b, 'py>>(
        self,
        index: usize,
        given: Option<&'b Object<'py>>,
    ) -> Result<Option<T>> {
        match self.argument(index, given) {
            Err(error) if self.declines(&error) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// A value that does not fit the Rust type is simply not equal. To other operators it is an error.
    #[cold]
    fn declines(self, error: &Error) -> bool {
        let is = |class| error.is(self.py(), class);
        is(Exception::TypeError)
            || matches!(&*self.description.name, "__eq__" | "__ne__")
                && (is(Exception::OverflowError) || is(Exception::ValueError))
    }

    /// `NotImplemented`.
    pub fn not_implemented(self) -> Result<Object<'py>> {
        CApi::Py_NotImplemented(self.py())
    }

    /// The instance of a method, or the class of a class method.
    #[inline]
    pub fn receiver<T: Argument<'a, 'py>>(self) -> Result<T> {
        T::from_argument(self.receiver)
    }

    /// `&self`.
    #[inline(always)]
    pub fn shared<T: Definition>(self) -> Result<Shared<'a, T>> {
        // SAFETY: the receiver lives for `'a`.
        unsafe { Shared::new(self.receiver) }
    }

    /// `&mut self`.
    #[inline(always)]
    pub fn exclusive<T: Mutable>(self) -> Result<Exclusive<'a, T>> {
        // SAFETY: the receiver lives for `'a`.
        unsafe { Exclusive::new(self.receiver) }
    }

    /// The instance, for a method that returned `value`, a reference to `Self`.
    pub fn instance_of<T: Definition>(self, value: &T) -> Result<Object<'py>> {
        if ptr::eq(value, instance::parts::<T>(self.receiver.as_ptr()).1) {
            return Ok(self.receiver.clone());
        }
        Err(Error::other(format!(
            "{}() returned a reference to a value other than `self`; return a `Ref` or a new value",
            self.description.full_name
        )))
    }

    /// The new instance of the class that a constructor was called on.
    #[inline(always)]
    pub fn construct<T: Definition>(self, value: T) -> Result<Object<'py>> {
        let (py, class) = (self.py(), self.receiver);
        match T::cell().get(py) {
            Some(own) if own.is(class) || CApi::PyType_IsSubtype(py, class, own)? => {
                // SAFETY: that was just checked.
                unsafe { instance::new(class, value) }
            }
            _ => Err(Error::type_error(format!(
                "{class:?} is no subclass of {}",
                T::IDENTITY.name
            ))),
        }
    }
}
