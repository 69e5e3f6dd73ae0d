//! Instances that a function takes as objects, and may borrow by itself.
//!
//! Its call [locks](super::lock) them with the others. To lock one again would block, and so let
//! other threads in, and therefore the thread notes which they are.

use std::cell::Cell;
use std::marker::PhantomData;

use super::level::{Described, Level};
use super::lock::{self, Lock, Section};
use super::{Class, Instance};
use crate::object::Object;

thread_local! {
    /// The addresses of the instances in this thread's innermost [`PeerLock`].
    static LOCKED: Cell<[usize; 2]> = const { Cell::new([0; 2]) };
}

/// Whether the call in progress has locked `instance`.
#[inline]
pub(super) fn is_locked(instance: &Object<'_>) -> bool {
    lock::is_needed() && LOCKED.get().contains(&instance.as_ptr().addr())
}

/// A [`Lock`] whose instances the thread has noted.
pub struct PeerLock<'a> {
    _lock: Lock<'a>,
    /// What was noted before, if this locks anything.
    outer: Option<[usize; 2]>,
}

impl<'a> PeerLock<'a> {
    /// As [`Lock::new`].
    ///
    /// # Safety
    /// As for that.
    #[inline(always)]
    pub unsafe fn new<const N: usize>(
        section: &'a mut Section,
        instances: [Option<&'a Object<'_>>; N],
    ) -> Self {
        let pair = lock::first_two(instances);
        let addresses = || pair.map(|it| it.map_or(0, |it| it.as_ptr().addr()));
        Self {
            // SAFETY: they are instances, and the caller drops this after any later section has ended.
            _lock: unsafe { Lock::new(section, pair) },
            outer: (pair[0].is_some() && lock::is_needed()).then(|| LOCKED.replace(addresses())),
        }
    }
}

impl Drop for PeerLock<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.outer.inspect(|&outer| LOCKED.set(outer));
    }
}

/// `Peer::<P>::LEVEL` is the class that a parameter of type `P` holds, or else [`AnyObject`]'s `None`.
pub struct Peer<P>(PhantomData<P>);

impl<T: Class> Peer<Instance<T>> {
    /// That of `T`.
    pub const LEVEL: Option<&'static Level> = Some(T::LEVEL);
}

/// See [`Peer`].
pub trait AnyObject {
    /// Its class is not known.
    const LEVEL: Option<&'static Level> = None;
}

impl<P> AnyObject for Peer<P> {}

/// `object`, if it is an instance of `class` at which threads take turns.
#[inline(always)]
pub fn peer<'a, 'py>(
    object: Option<&'a Object<'py>>,
    class: Option<&'static Level>,
) -> Option<&'a Object<'py>> {
    let class = class.filter(|class| class.can_change && lock::is_needed())?;
    object.filter(|object| class.has_instance(object))
}
