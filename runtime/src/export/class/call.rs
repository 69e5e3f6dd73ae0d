//! One call of an exported function, as its generated body sees it.

use std::ptr;

use super::borrow::Claim;
use super::borrowed::{Borrowed, Checked};
use super::definition::Definition;
use super::level::Described;
use super::lifetime;
use super::reply::Reply;
use super::slots::special::Inherited;
use super::values::Values;
use crate::error::{Error, Exception, Result};
use crate::export::callable::arguments::Arguments;
use crate::export::callable::binding::Variadics;
use crate::export::callable::conversion::Argument;
use crate::export::callable::description::Description;
use crate::object::{Object, Python};

/// What the macros write for each member. `N` tells the members of one type apart.
pub trait Body<const N: usize> {
    /// Its name and parameters.
    const DESCRIPTION: &'static Description;

    /// Converts the arguments, calls the Rust function, and converts its result.
    fn call<'py>(call: Call<'_, 'py>) -> Result<Reply<'py>>;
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
    #[inline(always)]
    pub fn py(self) -> Python<'py> {
        self.receiver.py()
    }

    /// The argument of each of the `N` parameters. It is `None` where the default applies, and for
    /// `*args` or `**kwargs` that take nothing.
    #[inline(always)]
    pub fn bind<const N: usize>(
        self,
        variadics: Option<&'a Variadics<'py>>,
    ) -> Result<[Option<&'a Object<'py>>; N]> {
        self.description.bind(self.py(), self.arguments, variadics)
    }

    /// Converts the argument of the parameter at `index`.
    #[inline(always)]
    pub fn argument<T>(
        self,
        index: usize,
        given: Option<&'a Object<'py>>,
        convert: impl FnOnce(&'a Object<'py>) -> Result<T>,
    ) -> Result<T> {
        self.description.convert(index, given, convert)
    }

    /// As [`argument`](Self::argument), with `None` for an operand that the operator does not take.
    #[inline(always)]
    pub fn operand<T>(
        self,
        index: usize,
        given: Option<&'a Object<'py>>,
        refuses: impl FnOnce(&Object<'py>) -> bool,
        convert: impl FnOnce(&'a Object<'py>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.argument(index, given, |object| {
            match (!refuses(object)).then(|| convert(object)).transpose() {
                Err(error) if self.declines(&error) => Ok(None),
                outcome => outcome,
            }
        })
    }

    /// A value that does not fit the Rust type is simply not equal. To other operators it is an error.
    #[cold]
    fn declines(self, error: &Error) -> bool {
        let is = |class| error.is(self.py(), class);
        is(Exception::TypeError)
            || matches!(&*self.description.name, "__eq__" | "__ne__")
                && (is(Exception::OverflowError) || is(Exception::ValueError))
    }

    /// Checks the type of the argument at `index`, which will be borrowed.
    #[inline(always)]
    pub fn instance<'c, B: Borrowed<'c, 'py>>(
        self,
        index: usize,
        given: Option<&'a Object<'py>>,
    ) -> Result<Checked<'a, 'py, B>> {
        self.argument(index, given, Checked::require)
    }

    /// As [`instance`](Self::instance), with `None` for an operand of another type.
    #[inline(always)]
    pub fn instance_operand<'c, B: Borrowed<'c, 'py>>(
        self,
        index: usize,
        given: Option<&'a Object<'py>>,
    ) -> Result<Option<Checked<'a, 'py, B>>> {
        self.argument(index, given, |object| Ok(Checked::new(object)))
    }

    /// Borrows the argument at `index`.
    ///
    /// # Safety
    /// The claim is dropped before the call ends.
    #[inline(always)]
    pub unsafe fn borrow<'c, B: Borrowed<'c, 'py>>(
        self,
        index: usize,
        instance: Checked<'a, 'py, B>,
        claim: &'c Claim,
    ) -> Result<B> {
        // SAFETY: an argument lives until the call ends.
        self.argument(index, Some(instance.object()), |_| unsafe {
            instance.borrow(claim)
        })
    }

    /// `NotImplemented`.
    #[inline]
    pub fn not_implemented(self) -> Result<Reply<'py>> {
        self.py().not_implemented().map(Reply::Object)
    }

    /// The instance of a method, or the class of a class method.
    #[inline(always)]
    pub fn receiver<T: Argument<'a, 'py>>(self) -> Result<T> {
        T::from_argument(self.receiver)
    }

    /// The instance of a method, for a parameter with `this` that borrows it.
    #[inline(always)]
    pub fn receiver_instance<'c, B: Borrowed<'c, 'py>>(self) -> Result<Checked<'a, 'py, B>> {
        Checked::require(self.receiver)
    }

    /// The instance of a method, for `self`.
    ///
    /// # Safety
    /// This is a call of a method or a property of the class of `B`. Python checks the type of their receivers.
    #[inline(always)]
    pub unsafe fn this<'c, B: Borrowed<'c, 'py>>(self) -> Checked<'a, 'py, B> {
        // SAFETY: Python has checked that the receiver is an instance of that class.
        unsafe { Checked::assume(self.receiver) }
    }

    /// The result of a supplied `__iter__` or `__aiter__`: that of the base's, or else the instance.
    #[inline(always)]
    pub fn iterator(self, inherited: Inherited) -> Result<Reply<'py>> {
        match inherited.0 {
            Some(method) => method(self.receiver, self.arguments),
            None => self.bind::<0>(None).and(self.receiver()).map(Reply::Object),
        }
    }

    /// The instance, for a method that returned `value`, a reference to `Self`.
    pub fn instance_of<T: Definition>(self, value: &T) -> Result<Object<'py>> {
        if ptr::eq(value, T::LEVEL.part(self.receiver.as_ptr()).value::<T>()) {
            return Ok(self.receiver.clone());
        }
        Err(Error::other(format!(
            "{}() returned a reference to a value other than `self`; return a `Ref` or a new value",
            self.description.full_name
        )))
    }

    /// The new instance of the class that a constructor was called on.
    #[inline(always)]
    pub fn construct<V: Values>(self, values: V) -> Result<Object<'py>> {
        let (class, level) = (self.receiver, V::Class::LEVEL);
        if !level.cell().get(self.py()).is_some_and(|own| own.is(class)) {
            level.require_concrete_subclass(class)?;
        }
        // SAFETY: the class is that of the values, or derives from it.
        unsafe { lifetime::new(class, values, Some(self.arguments.positional)) }
    }
}
