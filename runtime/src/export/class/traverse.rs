//! Showing the cycle collector the handles that a value owns.
//!
//! The collector looks only into a value that nobody borrows. A borrowed instance is in use, so
//! neither it nor anything that it refers to is garbage.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ffi::{c_int, c_void};
use std::sync::{Mutex, PoisonError, RwLock};

use super::borrow::Exclusive;
use super::definition::Definition;
use super::{finalize, instance};
use crate::error::Result;
use crate::export::heap_type::class_of;
use crate::ffi::{PyObject, visitproc};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Handle, Python};

/// Calls its second argument with each field that `traverse` names.
pub type Fields<T> = fn(&mut T, &mut dyn FnMut(&mut dyn Traverse));

/// A type that is the only owner of the handles in it.
#[diagnostic::on_unimplemented(
    message = "the collector cannot look through `{Self}`",
    note = "a `traverse` field is a `Handle`, or an `Option`, `Box`, `Vec`, `VecDeque`, array, map, tuple, `Mutex` or `RwLock` of those"
)]
pub trait Traverse {
    /// Shows each handle once. It runs none of the user's code.
    fn visit(&mut self, show: &mut dyn FnMut(&Handle));

    /// Lets go of every handle.
    fn clear(&mut self, py: Python<'_>) -> Result<()>;
}

impl Traverse for Handle {
    fn visit(&mut self, show: &mut dyn FnMut(&Handle)) {
        show(self);
    }

    fn clear(&mut self, py: Python<'_>) -> Result<()> {
        *self = Self::new(py.none()?);
        Ok(())
    }
}

/// Containers that are cleared by emptying them.
macro_rules! collections {
    ($([$($parameter:tt)*] $ty:ty: $items:ident, $empty:expr;)*) => {$(
        impl<T: Traverse, $($parameter)*> Traverse for $ty {
            fn visit(&mut self, show: &mut dyn FnMut(&Handle)) {
                self.$items().for_each(|item| item.visit(show));
            }

            fn clear(&mut self, _py: Python<'_>) -> Result<()> {
                _ = $empty(self);
                Ok(())
            }
        }
    )*};
}

collections! {
    [] Option<T>: iter_mut, Option::take;
    [] Vec<T>: iter_mut, Vec::clear;
    [] VecDeque<T>: iter_mut, VecDeque::clear;
    [K] BTreeMap<K, T>: values_mut, BTreeMap::clear;
    [K, S] HashMap<K, T, S>: values_mut, HashMap::clear;
}

/// Types whose parts are fixed, and are cleared one by one.
macro_rules! fixed {
    ($([$($parameter:tt)*] $ty:ty: |$this:ident| $parts:expr;)*) => {$(
        impl<$($parameter)*> Traverse for $ty {
            fn visit(&mut self, show: &mut dyn FnMut(&Handle)) {
                let $this = self;
                $parts.into_iter().for_each(|part| Traverse::visit(part, show));
            }

            fn clear(&mut self, py: Python<'_>) -> Result<()> {
                let $this = self;
                $parts.into_iter().try_for_each(|part| Traverse::clear(part, py))
            }
        }
    )*};
}

fixed! {
    [T: Traverse] Box<T>: |this| [&mut **this];
    [T: Traverse, const N: usize] [T; N]: |this| this.each_mut();
    [T: Traverse] Mutex<T>: |this| [this.get_mut().unwrap_or_else(PoisonError::into_inner)];
    [T: Traverse] RwLock<T>: |this| [this.get_mut().unwrap_or_else(PoisonError::into_inner)];
    [A: Traverse, B: Traverse] (A, B): |this| [&mut this.0 as &mut dyn Traverse, &mut this.1];
    [A: Traverse, B: Traverse, C: Traverse] (A, B, C):
        |this| [&mut this.0 as &mut dyn Traverse, &mut this.1, &mut this.2];
}

/// Types that stand beside handles in tuples.
macro_rules! without_handles {
    ($($ty:ty),*) => {$(
        impl Traverse for $ty {
            fn visit(&mut self, _show: &mut dyn FnMut(&Handle)) {}

            fn clear(&mut self, _py: Python<'_>) -> Result<()> {
                Ok(())
            }
        }
    )*};
}

without_handles!(
    String, &str, bool, char, f32, f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize
);

/// The class's `tp_traverse`.
pub(super) unsafe extern "C" fn traverse<T: Definition>(
    instance: *mut PyObject,
    visit: visitproc,
    argument: *mut c_void,
) -> c_int {
    let (Some(visit), Some(fields)) = (visit, T::FIELDS) else {
        return 0;
    };
    let mut status = 0;
    // SAFETY: Python calls this attached, with a live instance of `T`. Each object that is shown
    // is one to which the instance owns a reference.
    unsafe {
        let py = Python::assume_attached();
        // The collector comes here before it finalises an instance, whose class may have changed.
        if instance::has_finalizer::<T>() {
            finalize::install::<T>(instance);
        }
        // Before 3.9 a subclass shows the class itself.
        if py.library().version() >= (3, 9) {
            status = visit(class_of(instance), argument);
        }
        let mut show = |handle: &Handle| {
            if status == 0 {
                status = visit(handle.bind(py).as_ptr(), argument);
            }
        };
        if let Ok(mut value) = Exclusive::<T>::of_instance(instance) {
            fields(&mut value, &mut |field| field.visit(&mut show));
        }
    }
    status
}

/// The class's `tp_clear`. A value that is still there stays, with its traversed fields emptied.
pub(super) unsafe extern "C" fn clear<T: Definition>(instance: *mut PyObject) -> c_int {
    // SAFETY: the caller is attached, and keeps this instance of `T` from being freed.
    unsafe {
        unraisable(|py| {
            let mut outcome = Ok(());
            if let (Some(fields), Ok(mut value)) =
                (T::FIELDS, Exclusive::<T>::of_instance(instance))
            {
                fields(&mut value, &mut |field| {
                    if let Err(error) = field.clear(py) {
                        outcome = Err(error);
                    }
                });
            }
            outcome
        });
    }
    0
}
