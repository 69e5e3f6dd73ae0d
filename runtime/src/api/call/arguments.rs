//! What can be the arguments of a call.

use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::ptr;

use crate::api::IntoPython;
use crate::api::convert::tuple::for_each_tuple;
use crate::api::name_cache::{self, Name};
use crate::api::types::Dict;
use crate::error::Result;
use crate::object::{Object, Python};

/// The objects of one call, in the order of a vector call, after one free slot that the callee may use.
///
/// For a fixed number of arguments all that touches it is inlined, which keeps its fields in registers.
pub struct Stack<'a, 'py> {
    py: Python<'py>,
    slots: &'a mut [MaybeUninit<Object<'py>>],
    /// How many of the first objects the stack has no reference to.
    borrowed: usize,
    filled: usize,
    pub(super) keyword_names: ManuallyDrop<Option<Name<'py>>>,
}

impl<'a, 'py> Stack<'a, 'py> {
    /// `slots` must have room for `receiver`, everything that is pushed, and one more.
    #[inline(always)]
    pub(super) fn new(
        py: Python<'py>,
        slots: &'a mut [MaybeUninit<Object<'py>>],
        receiver: Option<&'a Object<'py>>,
    ) -> Self {
        if let Some(receiver) = receiver {
            // SAFETY: the copy is never dropped, and the original outlives the stack.
            slots[1].write(unsafe { ptr::read(receiver) });
        }
        let borrowed = usize::from(receiver.is_some());
        Self {
            py,
            slots,
            borrowed,
            filled: borrowed,
            keyword_names: ManuallyDrop::new(None),
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: impl IntoPython<'py>) -> Result<()> {
        self.slots[self.filled + 1].write(value.into_python(self.py)?);
        self.filled += 1;
        Ok(())
    }

    #[inline(always)]
    fn name_keywords(&mut self, names: &[&str]) -> Result<()> {
        if !names.is_empty() {
            *self.keyword_names = Some(name_cache::keywords(self.py, names)?);
        }
        Ok(())
    }

    /// The first object. The slot before it is writable.
    #[inline]
    pub(super) fn start(&mut self) -> *mut Object<'py> {
        self.slots.as_mut_ptr().wrapping_add(1).cast()
    }

    #[inline]
    pub(super) fn objects(&self) -> &[Object<'py>] {
        // SAFETY: `push` has written these slots.
        unsafe { std::slice::from_raw_parts(self.slots.as_ptr().add(1).cast(), self.filled) }
    }

    /// The objects that the stack has a reference to.
    #[inline(always)]
    fn owned(&mut self) -> *mut [Object<'py>] {
        let first = self.start().wrapping_add(self.borrowed);
        ptr::slice_from_raw_parts_mut(first, self.filled - self.borrowed)
    }

    /// Dropping, in a form that is inlined: the number of objects is then known, and the loop goes.
    #[inline(always)]
    pub(super) fn finish(mut self) {
        let (objects, names) = (self.owned(), self.keyword_names.take());
        mem::forget(self);
        for index in 0..objects.len() {
            // SAFETY: `push` has written this slot, and nothing else drops it.
            drop(unsafe { objects.cast::<Object<'_>>().add(index).read() });
        }
        if let Some(Name::Owned(names)) = names {
            drop(names);
        }
    }
}

impl Drop for Stack<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        // It takes values, so that the caller can keep the stack's fields in registers.
        #[inline(never)]
        unsafe fn drop_all(objects: *mut [Object<'_>], _names: Option<Name<'_>>) {
            // SAFETY: the caller owns these objects, and does not use them again.
            unsafe { objects.drop_in_place() }
        }
        // SAFETY: `push` has written these slots, and nothing else drops them.
        unsafe { drop_all(self.owned(), self.keyword_names.take()) }
    }
}

/// Positional arguments: `()`, a tuple of up to twelve values, or a `Vec` or slice of any length.
///
/// One argument is written `(value,)`.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let max = py.eval("max")?;
/// assert!(max.call((1, 2.5))?.eq(2.5)?); // max(1, 2.5)
/// assert!(max.call(vec![1, 2])?.eq(2)?); // max(*[1, 2])
/// assert!(max.call((vec![1, 2],))?.eq(2)?); // max([1, 2])
/// # Ok(()) }).unwrap();
/// ```
#[diagnostic::on_unimplemented(
    note = "arguments are a tuple: write `()` for none and `(value,)` for one"
)]
pub trait Args<'py>: sealed::Positional<'py> {}
impl<'py, T: sealed::Positional<'py>> Args<'py> for T {}

/// Keyword arguments: `(name, value)` pairs in a tuple, an array or a `Vec`, a `&Dict`, or a `&Object` that is a mapping.
///
/// A tuple lets the values differ in type: `(("indent", 2), ("sort_keys", true))`.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let int = py.eval("int")?;
/// assert!(int.call_with(("11",), [("base", 2)])?.eq(3)?);
/// assert!(int.call_with(("11",), &py.eval("{'base': 16}")?)?.eq(17)?);
/// # Ok(()) }).unwrap();
/// ```
pub trait Keywords<'py>: sealed::Named<'py> {}
impl<'py, T: sealed::Named<'py>> Keywords<'py> for T {}

pub(super) mod sealed {
    use super::{Result, Stack};

    pub trait Positional<'py> {
        /// Exactly how many objects `push_onto` pushes.
        fn count(&self) -> usize;
        fn push_onto(self, stack: &mut Stack<'_, 'py>) -> Result<()>;
    }

    pub trait Named<'py> {
        type Pairs: Positional<'py>;
        /// Something that pushes the values and names them.
        fn pairs(self) -> Result<Self::Pairs>;
    }

    pub struct Pairs<T>(pub T);
}
use sealed::{Named, Pairs, Positional};

impl<'py> Positional<'py> for () {
    #[inline]
    fn count(&self) -> usize {
        0
    }

    #[inline]
    fn push_onto(self, _stack: &mut Stack<'_, 'py>) -> Result<()> {
        Ok(())
    }
}

impl Named<'_> for () {
    type Pairs = ();

    #[inline]
    fn pairs(self) -> Result<()> {
        Ok(())
    }
}

impl<'py, T: IntoPython<'py>> Positional<'py> for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn push_onto(self, stack: &mut Stack<'_, 'py>) -> Result<()> {
        self.into_iter().try_for_each(|value| stack.push(value))
    }
}

impl<'a, 'py, T> Positional<'py> for &'a [T]
where
    &'a T: IntoPython<'py>,
{
    fn count(&self) -> usize {
        self.len()
    }

    fn push_onto(self, stack: &mut Stack<'_, 'py>) -> Result<()> {
        self.iter().try_for_each(|value: &'a T| stack.push(value))
    }
}

impl<'py, K: AsRef<str>, V: IntoPython<'py>> Positional<'py> for Pairs<Vec<(K, V)>> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn push_onto(self, stack: &mut Stack<'_, 'py>) -> Result<()> {
        stack.name_keywords(&Vec::from_iter(
            self.0.iter().map(|(name, _)| name.as_ref()),
        ))?;
        self.0
            .into_iter()
            .try_for_each(|(_, value)| stack.push(value))
    }
}

impl<'py, V: IntoPython<'py>, const N: usize> Positional<'py> for Pairs<[(&str, V); N]> {
    #[inline]
    fn count(&self) -> usize {
        N
    }

    #[inline(always)]
    fn push_onto(self, stack: &mut Stack<'_, 'py>) -> Result<()> {
        stack.name_keywords(&self.0.each_ref().map(|(name, _)| *name))?;
        self.0
            .into_iter()
            .try_for_each(|(_, value)| stack.push(value))
    }
}

macro_rules! named {
    ([$($generics:tt)*] $ty:ty) => {
        impl<'py, $($generics)*> Named<'py> for $ty {
            type Pairs = Pairs<Self>;

            #[inline]
            fn pairs(self) -> Result<Self::Pairs> {
                Ok(Pairs(self))
            }
        }
    };
}
named!([K: AsRef<str>, V: IntoPython<'py>] Vec<(K, V)>);
named!([V: IntoPython<'py>, const N: usize] [(&str, V); N]);

impl<'py> Named<'py> for &Object<'py> {
    type Pairs = Pairs<Vec<(String, Object<'py>)>>;

    fn pairs(self) -> Result<Self::Pairs> {
        crate::api::convert::map::pairs(self).map(Pairs)
    }
}

impl<'py> Named<'py> for &Dict<'py> {
    type Pairs = Pairs<Vec<(String, Object<'py>)>>;

    fn pairs(self) -> Result<Self::Pairs> {
        <&Object<'py>>::pairs(self)
    }
}

macro_rules! tuples {
    ($($ty:ident $index:tt),*) => {
        impl<'py, $($ty: IntoPython<'py>),*> Positional<'py> for ($($ty,)*) {
            #[inline]
            fn count(&self) -> usize {
                [$($index),*].len()
            }

            #[inline(always)]
            fn push_onto(self, stack: &mut Stack<'_, 'py>) -> Result<()> {
                $(stack.push(self.$index)?;)*
                Ok(())
            }
        }

        impl<'py, $($ty: IntoPython<'py>),*> Positional<'py> for Pairs<($((&str, $ty),)*)> {
            #[inline]
            fn count(&self) -> usize {
                [$($index),*].len()
            }

            #[inline(always)]
            fn push_onto(self, stack: &mut Stack<'_, 'py>) -> Result<()> {
                stack.name_keywords(&[$(self.0.$index.0),*])?;
                $(stack.push(self.0.$index.1)?;)*
                Ok(())
            }
        }

        named!([$($ty: IntoPython<'py>),*] ($((&str, $ty),)*));
    };
}
for_each_tuple!(tuples);
