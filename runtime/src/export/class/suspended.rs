//! A call of an `async fn`, as the future that the macros write for it sees it.
//!
//! That future lives inside a coroutine, so only attached threads poll it or drop it.

use std::ops::{Deref, DerefMut};

use super::borrow::{Exclusive, Shared};
use super::call::Call;
use super::definition::{Definition, Mutable};
use crate::error::Result;
use crate::export::callable::arguments::Arguments;
use crate::export::callable::description::Description;
use crate::object::{Handle, Object, Python};

/// What is left of a [`Call`] once its arguments are converted.
pub struct Suspended {
    description: &'static Description,
    /// As in a [`Call`].
    pub receiver: Handle,
}

impl Suspended {
    /// Keeps what `finish` needs.
    pub fn new(call: Call<'_, '_>) -> Self {
        Self {
            description: call.description,
            receiver: call.receiver.clone().unbind(),
        }
    }

    /// The function's name, with that of its class.
    pub fn full_name(&self) -> &'static str {
        &self.description.full_name
    }

    /// Converts the function's result with `convert`.
    pub fn finish(
        &self,
        convert: impl for<'py> FnOnce(Call<'_, 'py>) -> Result<Object<'py>>,
    ) -> Result<Handle> {
        Python::attach(|py| {
            let call = Call {
                description: self.description,
                receiver: self.receiver.bind(py),
                arguments: Arguments::default(),
            };
            convert(call).map(Object::unbind)
        })
    }
}

/// A borrow of an instance's value that lasts across `await`.
pub struct Held<B>(B);

// SAFETY: a class's value is `Send` and `Sync`, and the flag that counts its borrows is atomic.
unsafe impl<T: Definition> Send for Held<Shared<'_, T>> {}
// SAFETY: as above.
unsafe impl<T: Definition> Send for Held<Exclusive<'_, T>> {}

/// `&T`.
pub fn hold_shared<T: Definition>(instance: &Handle) -> Result<Held<Shared<'_, T>>> {
    // SAFETY: the handle outlives the borrow.
    Python::attach(|py| unsafe { Shared::new(instance.bind(py)) }.map(Held))
}

/// `&mut T`.
pub fn hold_exclusive<T: Mutable>(instance: &Handle) -> Result<Held<Exclusive<'_, T>>> {
    // SAFETY: the handle outlives the borrow.
    Python::attach(|py| unsafe { Exclusive::new(instance.bind(py)) }.map(Held))
}

impl<B: Deref> Deref for Held<B> {
    type Target = B::Target;

    fn deref(&self) -> &B::Target {
        &self.0
    }
}

impl<B: DerefMut> DerefMut for Held<B> {
    fn deref_mut(&mut self) -> &mut B::Target {
        &mut self.0
    }
}
