//! The parameters that borrow the value of an instance.
//!
//! A call first checks the type of each. It borrows them last, inside its [lock](super::lock), since
//! converting another argument may run Python code that uses the same instances.

use std::marker::PhantomData;

use super::Class;
use super::borrow::{Claim, has_value, refusal};
use super::definition::{Mutable, class_hint, class_object};
use super::level::Described;
use super::lock::{Lock, Section};
use super::peer;
use crate::api::TypeHint;
use crate::error::{Error, Result};
use crate::object::Object;

/// `&T`, `&mut T`, `Ref<T>` or `RefMut<T>` for a class `T`, or an `Option` of one of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a Python function",
    note = "a reference is `&str`, `&[u8]`, `&Object`, or to a class; `&mut` needs a class that is not `frozen`"
)]
pub trait Borrowed<'a, 'py>: Sized {
    /// The class whose value it borrows.
    type Class: Class;
    /// Whether it takes `None` too.
    const IS_OPTIONAL: bool = false;
    /// Its type in a stub.
    const TYPE_HINT: TypeHint = class_hint(class_object::<Self::Class>);

    /// Begins the borrow, which `claim` counts. The error is the state that prevents it.
    ///
    /// # Safety
    /// `object` is an instance of the class, or `None` where that is taken. It outlives the claim.
    unsafe fn borrow(object: &Object<'py>, claim: &'a Claim) -> Result<Self, usize>;
}

#[diagnostic::do_not_recommend]
impl<'a, T: Class> Borrowed<'a, '_> for &'a T {
    type Class = T;

    #[inline(always)]
    unsafe fn borrow(object: &Object<'_>, claim: &'a Claim) -> Result<Self, usize> {
        let part = T::LEVEL.part(object.as_ptr());
        // SAFETY: the instance outlives the claim, which keeps an exclusive borrow from beginning.
        unsafe { (claim.share(T::LEVEL, part)).map(|()| &*part.value()) }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Mutable> Borrowed<'a, '_> for &'a mut T {
    type Class = T;

    #[inline(always)]
    unsafe fn borrow(object: &Object<'_>, claim: &'a Claim) -> Result<Self, usize> {
        let part = T::LEVEL.part(object.as_ptr());
        // SAFETY: the instance outlives the claim, which keeps any other borrow from beginning.
        unsafe { (claim.take(T::LEVEL, part)).map(|()| &mut *part.value()) }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, 'py, B: Borrowed<'a, 'py>> Borrowed<'a, 'py> for Option<B> {
    type Class = B::Class;
    const IS_OPTIONAL: bool = true;
    const TYPE_HINT: TypeHint = TypeHint::union(&[B::TYPE_HINT, TypeHint::NONE]);

    #[inline(always)]
    unsafe fn borrow(object: &Object<'py>, claim: &'a Claim) -> Result<Self, usize> {
        // SAFETY: an object that is not `None` is an instance, and outlives the claim.
        (!object.is_none())
            .then(|| unsafe { B::borrow(object, claim) })
            .transpose()
    }
}

/// An argument that a `B` can borrow.
pub struct Checked<'o, 'py, B>(&'o Object<'py>, PhantomData<fn() -> B>);

impl<'a, 'o, 'py, B: Borrowed<'a, 'py>> Checked<'o, 'py, B> {
    /// `None` for an object of another type.
    #[inline(always)]
    pub(super) fn new(object: &'o Object<'py>) -> Option<Self> {
        let is_taken = B::Class::LEVEL.has_instance(object) || B::IS_OPTIONAL && object.is_none();
        is_taken.then_some(Self(object, PhantomData))
    }

    #[inline(always)]
    pub(super) fn require(object: &'o Object<'py>) -> Result<Self> {
        Self::new(object).ok_or_else(|| Error::expected(B::Class::LEVEL.identity.name, object))
    }

    /// # Safety
    /// `object` is an instance of the class.
    #[inline(always)]
    pub(super) unsafe fn assume(object: &'o Object<'py>) -> Self {
        Self(object, PhantomData)
    }

    /// The argument.
    #[inline(always)]
    pub fn object(&self) -> &'o Object<'py> {
        self.0
    }

    /// The instance, if threads must take turns at it.
    #[inline(always)]
    pub fn to_lock(&self) -> Option<&'o Object<'py>> {
        let is_none = B::IS_OPTIONAL && self.0.is_none();
        (!B::Class::LEVEL.options.frozen && !is_none).then_some(self.0)
    }

    /// Begins the borrow.
    ///
    /// # Safety
    /// The object outlives the claim.
    #[inline(always)]
    pub unsafe fn borrow(self, claim: &'a Claim) -> Result<B> {
        // SAFETY: the object's type is checked, and it outlives the claim.
        let outcome = unsafe { B::borrow(self.0, claim) };
        outcome.map_err(|state| refusal(B::Class::LEVEL.identity.name, state))
    }

    /// Gives `f` the borrow, inside a lock on the instance.
    ///
    /// # Safety
    /// The object outlives the claim, and the borrow is not used once `f` has returned.
    #[inline]
    pub(super) unsafe fn borrow_during<R>(
        self,
        claim: &'a Claim,
        f: impl FnOnce(B) -> R,
    ) -> Result<R> {
        let mut section = Section::uninit();
        let instance = self.to_lock().filter(|it| !peer::is_locked(it));
        // SAFETY: the object's type is checked, and it outlives the claim. A section that `f` begins
        // ends within it, and so does the use of the borrow.
        unsafe {
            let _lock = Lock::new(&mut section, [instance]);
            let result = f(self.borrow(claim)?);
            claim.end();
            Ok(result)
        }
    }

    /// As [`borrow`](Self::borrow), for code that has no lock. It waits for a call that has one.
    ///
    /// # Safety
    /// As for `borrow`.
    #[inline]
    pub(super) unsafe fn borrow_in_turn(self, claim: &'a Claim) -> Result<B> {
        // SAFETY: the object's type is checked, and it outlives the claim. No section begins inside the lock.
        unsafe {
            match B::borrow(self.0, claim) {
                Ok(borrowed) => Ok(borrowed),
                Err(state) => {
                    let mut section = Section::uninit();
                    let _lock =
                        Lock::new(&mut section, [self.to_lock().filter(|_| has_value(state))]);
                    self.borrow(claim)
                }
            }
        }
    }
}

/// Whether a function's result borrows none of its arguments, so that their borrows can end before it is converted.
///
/// `Elided` is `fn(&()) -> Output` as the user spelt `Output`. There a lifetime that is left out, even a
/// hidden one, is the argument's, and in `Output` itself it is `'static`: so the types differ if there is one.
#[inline(always)]
pub fn borrows_nothing<Elided: 'static, Output: 'static>() -> bool {
    std::any::TypeId::of::<Elided>() == std::any::TypeId::of::<fn(&()) -> Output>()
}
