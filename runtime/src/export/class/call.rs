//! One call of an exported function, as its generated body sees it.

use std::ptr;

use super::borrow::{Exclusive, Shared};
use super::conversion::Argument;
use super::definition::{Definition, Mutable};
use super::instance;
use super::signature::Signature;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::export::function::arguments::Arguments;
use crate::object::{Object, Python};

/// What the macros write for each member. `N` tells the members of one type apart.
pub trait Body<const N: usize> {
    /// Its name and parameters.
    const SIGNATURE: &'static Signature;

    /// For each parameter with a default, that value if it can be a literal.
    fn defaults(_py: Python<'_>) -> Vec<Option<Object<'_>>> {
        Vec::new()
    }

    /// Converts the arguments, calls the Rust function, and converts its result.
    fn call<'py>(call: Call<'_, 'py>) -> Result<Object<'py>>;
}

/// The receiver and the arguments of a call.
#[derive(Clone, Copy)]
pub struct Call<'a, 'py> {
    pub(super) signature: &'static Signature,
    /// The instance of a method or a property, the module of a function, and otherwise the class.
    pub(super) receiver: &'a Object<'py>,
    pub(super) arguments: Arguments<'a, 'py>,
}

impl<'a, 'py> Call<'a, 'py> {
    /// The token.
    #[inline]
    pub fn py(self) -> Python<'py> {
        self.receiver.py()
    }

    /// The argument of each of the `N` parameters, if it was given.
    #[inline(always)]
    pub fn bind<const N: usize>(self) -> Result<[Option<&'a Object<'py>>; N]> {
        let Arguments {
            positional, names, ..
        } = self.arguments;
        if names.is_empty() && positional.len() <= self.signature.positional {
            return Ok(std::array::from_fn(|index| positional.get(index)));
        }
        let mut slots = [None; N];
        self.signature.assign(self.arguments, &mut slots)?;
        Ok(slots)
    }

    /// As [`bind`](Self::bind), for a function with `*args` or `**kwargs`.
    pub fn bind_variadic<const N: usize>(self) -> Result<[Option<Object<'py>>; N]> {
        let mut slots = [const { None }; N];
        self.signature
            .assign_variadic(self.py(), self.arguments, &mut slots)?;
        Ok(slots)
    }

    /// Converts the argument of the parameter at `index`.
    #[inline(always)]
    pub fn argument<'b, T: Argument<'b, 'py>>(
        self,
        index: usize,
        given: Option<&'b Object<'py>>,
    ) -> Result<T> {
        let given = given.ok_or_else(|| self.signature.missing(index))?;
        T::from_argument(given).map_err(|error| self.signature.name_argument(index, error))
    }

    /// As [`argument`](Self::argument), with `None` for an operand that the operator does not take.
    #[inline]
    pub fn operand<'b, T: Argument<'b, 'py>>(
        self,
        index: usize,
        given: Option<&'b Object<'py>>,
    ) -> Result<Option<T>> {
        match self.argument(index, given) {
            Err(error) if given.is_some() && self.declines(&error) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// A value that does not fit the Rust type is simply not equal. To other operators it is an error.
    #[cold]
    fn declines(self, error: &Error) -> bool {
        let is = |class| error.is(self.py(), class);
        is(CApi::PyExc_TypeError)
            || matches!(self.signature.member.name, "__eq__" | "__ne__")
                && (is(CApi::PyExc_OverflowError) || is(CApi::PyExc_ValueError))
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
            self.signature.name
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
