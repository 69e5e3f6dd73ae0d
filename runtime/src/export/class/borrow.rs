//! Checked borrows of an instance's value: many shared ones, or one exclusive.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::from_ref;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::definition::{Definition, Mutable};
use super::instance;
use crate::error::{Error, Exception, Result};
use crate::ffi::PyObject;
use crate::object::Object;

const NO_VALUE: usize = 0;
/// Each shared borrow adds one to this.
const UNBORROWED: usize = 1;
/// The instance has been finalised, and its value is gone.
const DROPPED: usize = usize::MAX - 1;
const EXCLUSIVE: usize = usize::MAX;

/// Whether an instance whose flag is in `state` has a value, borrowed or not.
#[inline]
pub(super) fn has_value(state: usize) -> bool {
    !matches!(state, NO_VALUE | DROPPED)
}

/// Whether an instance has its value, and who borrows it. Only attached threads change it.
#[repr(transparent)]
pub(super) struct Flag(AtomicUsize);

impl Flag {
    #[inline]
    pub fn has_value(&self) -> bool {
        has_value(self.0.load(Acquire))
    }

    #[inline]
    pub fn set_unborrowed(&self) {
        self.0.store(UNBORROWED, Release);
    }

    /// The error is the state that prevents it.
    #[inline]
    fn share(&self) -> Result<usize, usize> {
        self.0.fetch_update(Acquire, Relaxed, |state| {
            (UNBORROWED..DROPPED - 1)
                .contains(&state)
                .then(|| state + 1)
        })
    }

    /// The error is the state that prevents it.
    #[inline]
    fn take(&self) -> Result<usize, usize> {
        self.0
            .compare_exchange(UNBORROWED, EXCLUSIVE, Acquire, Relaxed)
    }
}

/// A shared borrow of the value in an instance that lives for `'a`. It is neither `Send` nor `Sync`.
pub struct Shared<'a, T: Definition> {
    /// The flag that counts this borrow.
    flag: Option<*const Flag>,
    value: *mut T,
    _instance: PhantomData<&'a ()>,
}

/// The exclusive borrow of the value in an instance that lives for `'a`.
pub struct Exclusive<'a, T> {
    flag: *const Flag,
    value: *mut T,
    _instance: PhantomData<&'a ()>,
}

impl<'a, T: Definition> Shared<'a, T> {
    /// # Safety
    /// The object outlives the borrow.
    #[inline]
    pub(super) unsafe fn new(object: &Object<'_>) -> Result<Self> {
        check_type::<T>(object)?;
        let (flag, value) = instance::parts::<T>(object.as_ptr());
        // SAFETY: it is an instance of `T`, and outlives the borrow.
        let flag = flag.map(|flag| unsafe { &*flag });
        let counting = flag.filter(|_| instance::counts_borrows::<T>());
        if let Some(flag) = counting {
            flag.share()
                .map_err(|state| refusal(T::IDENTITY.name, state))?;
        } else if flag.is_some_and(|flag| !flag.has_value()) {
            return Err(refusal(T::IDENTITY.name, NO_VALUE));
        }
        Ok(Self {
            flag: counting.map(from_ref),
            value,
            _instance: PhantomData,
        })
    }
}

impl<'a, T: Definition> Exclusive<'a, T> {
    /// # Safety
    /// The object outlives the borrow.
    #[inline]
    pub(super) unsafe fn new(object: &Object<'_>) -> Result<Self>
    where
        T: Mutable,
    {
        check_type::<T>(object)?;
        // SAFETY: it is an instance of `T`, and outlives the borrow.
        unsafe { Self::of_instance(object.as_ptr()) }
            .map_err(|state| refusal(T::IDENTITY.name, state))
    }

    /// The error is the state that prevents it.
    ///
    /// # Safety
    /// `instance` is an instance of `T`, and lives for `'a`.
    #[inline]
    pub(super) unsafe fn of_instance(instance: *mut PyObject) -> Result<Self, usize> {
        let (flag, value) = instance::parts::<T>(instance);
        // A value whose borrows are not counted may be shared at any time.
        let flag = flag
            .filter(|_| instance::counts_borrows::<T>())
            .ok_or(UNBORROWED + 1)?;
        // SAFETY: an instance of `T` has its flag there, and this one lives for `'a`.
        let flag = unsafe { &*flag };
        flag.take()?;
        Ok(Self {
            flag,
            value,
            _instance: PhantomData,
        })
    }

    /// Drops the value in place. Every later borrow is refused.
    pub(super) fn drop_value(self) {
        let this = ManuallyDrop::new(self);
        // SAFETY: the instance is still alive. This is the only borrow, and the flag lets no other begin.
        unsafe {
            (*this.flag).0.store(DROPPED, Release);
            this.value.drop_in_place();
        }
    }
}

#[inline]
fn check_type<T: Definition>(object: &Object<'_>) -> Result<()> {
    match T::cell().get(object.py()) {
        Some(class) if object.is_of(class) => Ok(()),
        _ => Err(Error::expected(T::IDENTITY.name, object)),
    }
}

#[cold]
fn refusal(class: &str, state: usize) -> Error {
    let message = match state {
        NO_VALUE => {
            return Error::type_error(format!(
                "this object has no value, since {class}.__new__ did not make it"
            ));
        }
        DROPPED => format!(
            "this {class} was dropped when Python finalised it, and a `__del__` cannot use or rescue it after that; keep a reference to it for as long as it is needed"
        ),
        EXCLUSIVE => format!(
            "this {class} is already mutably borrowed: another argument, a call in progress or another thread is changing it"
        ),
        _ => format!(
            "this {class} cannot be changed while it is borrowed: another argument, a call in progress or another thread is using it"
        ),
    };
    Exception::RuntimeError.error(message)
}

impl<T: Definition> Deref for Shared<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the value was written, and no exclusive borrow can begin while this lives.
        unsafe { &*self.value }
    }
}

impl<T> Deref for Exclusive<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the value was written, and no other borrow can begin while this lives.
        unsafe { &*self.value }
    }
}

impl<T> DerefMut for Exclusive<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `deref`.
        unsafe { &mut *self.value }
    }
}

impl<T: Definition> Drop for Shared<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(flag) = self.flag {
            // SAFETY: the instance is still alive.
            unsafe { &*flag }.0.fetch_sub(1, Release);
        }
    }
}

impl<T> Drop for Exclusive<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the instance is still alive.
        unsafe { &*self.flag }.set_unborrowed();
    }
}
