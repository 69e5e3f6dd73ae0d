//! Finding the handles that a value owns, for the cycle collector.

#![cfg_attr(
    not(feature = "class"),
    allow(dead_code, reason = "only a class begins a walk")
)]

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use crate::object::{Handle, Object};

/// How many derived values a walk enters by recursion. It comes back for those that lie deeper.
const DEEPEST: u32 = 32;

/// A type that is the only owner of the handles in it.
#[diagnostic::on_unimplemented(
    message = "the collector cannot look through `{Self}`",
    note = "it looks through a `Handle`, an `Instance`, a type with `#[derive(Traverse)]`, and an `Option`, `Box`, `Vec`, `VecDeque`, array, map, tuple, `Mutex` or `RwLock` of those",
    note = "in a derive, mark a field that holds no handle with `#[traverse(skip)]`"
)]
pub trait Traverse {
    /// Brings `walk` to each handle once. It runs none of the user's code.
    fn walk<'a>(&'a mut self, walk: &mut Walk<'a>);

    /// What may lie in a value.
    fn content() -> Content
    where
        Self: Sized;

    /// Whether a derived type in it implements `Drop`, and so can use its handles as it is dropped.
    fn has_drop(_seen: &mut Vec<TypeId>) -> bool
    where
        Self: Sized,
    {
        false
    }
}

/// What may lie in a value, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Content {
    NoHandles,
    Handles,
    DerivedTypes,
}

/// What a [`Walk`] does with each handle.
pub(crate) enum Action<'a> {
    Show(&'a mut dyn FnMut(&Handle)),
    /// Lets go of it. This is `None`, which takes its place.
    Clear(&'a Object<'a>),
}

/// One pass over the handles of a value.
pub struct Walk<'a> {
    action: Action<'a>,
    depth: u32,
    too_deep: Vec<&'a mut dyn Traverse>,
}

impl<'a> Walk<'a> {
    /// Takes `action` on all that `begin` brings the walk to.
    pub(crate) fn run(action: Action<'a>, begin: impl FnOnce(&mut Self)) {
        let mut walk = Self {
            action,
            depth: 0,
            too_deep: Vec::new(),
        };
        begin(&mut walk);
        while let Some(value) = walk.too_deep.pop() {
            value.walk(&mut walk);
        }
    }

    /// Walks the `fields` of a derived type, which may contain itself to any depth.
    pub fn enter<T: Traverse>(&mut self, value: &'a mut T, fields: fn(&'a mut T, &mut Self)) {
        if self.depth == DEEPEST {
            return self.too_deep.push(value);
        }
        self.depth += 1;
        fields(value, self);
        self.depth -= 1;
    }
}

/// [`Traverse::has_drop`] of the derived type `T`, which may contain itself.
pub fn has_drop_once<T: 'static>(
    seen: &mut Vec<TypeId>,
    ask: fn(&mut Vec<TypeId>) -> bool,
) -> bool {
    let is_new = !seen.contains(&TypeId::of::<T>());
    seen.extend(is_new.then_some(TypeId::of::<T>()));
    is_new && ask(seen)
}

/// [`Traverse::has_drop`] of the field that the function picks.
pub fn field_has_drop<T, F: Traverse>(_: fn(&T) -> &F) -> bool {
    F::has_drop(&mut Vec::new())
}

/// `DropProbe::<T>::IMPLEMENTS_DROP` is this type's constant if `T: Drop`, and else [`NoDrop`]'s.
pub struct DropProbe<T>(std::marker::PhantomData<T>);

#[allow(drop_bounds, reason = "the question is about `impl Drop` itself")]
impl<T: Drop> DropProbe<T> {
    /// It does.
    pub const IMPLEMENTS_DROP: bool = true;
}

/// See [`DropProbe`].
pub trait NoDrop {
    /// It does not.
    const IMPLEMENTS_DROP: bool = false;
}

impl<T> NoDrop for DropProbe<T> {}

impl Traverse for Handle {
    fn walk<'a>(&'a mut self, walk: &mut Walk<'a>) {
        match &mut walk.action {
            Action::Show(show) => show(self),
            Action::Clear(none) => *self = Self::new(none.clone()),
        }
    }

    fn content() -> Content {
        Content::Handles
    }
}

/// Containers that are cleared by emptying them, unless that could run a `Drop` of the user's.
macro_rules! collections {
    ($([$($parameter:tt)*] $ty:ty: $items:ident, $empty:expr;)*) => {$(
        impl<T: Traverse, $($parameter)*> Traverse for $ty {
            fn walk<'a>(&'a mut self, walk: &mut Walk<'a>) {
                match (T::content(), &walk.action) {
                    (Content::NoHandles, _) => {}
                    (Content::Handles, Action::Clear(_)) => _ = $empty(self),
                    _ => self.$items().for_each(|item| item.walk(walk)),
                }
            }

            fn content() -> Content {
                T::content()
            }

            fn has_drop(seen: &mut Vec<TypeId>) -> bool {
                T::has_drop(seen)
            }
        }
    )*};
}

collections! {
    [] Option<T>: iter_mut, Option::take;
    [] Vec<T>: iter_mut, Vec::clear;
    [] VecDeque<T>: iter_mut, VecDeque::clear;
    [] Box<[T]>: iter_mut, std::mem::take;
    [K] BTreeMap<K, T>: values_mut, BTreeMap::clear;
    [K, S] HashMap<K, T, S>: values_mut, HashMap::clear;
}

/// Types whose parts are fixed, and are cleared one by one.
macro_rules! fixed {
    ($([$($part:ident),* $(; $length:ident)?] $ty:ty: |$this:ident| $parts:expr;)*) => {$(
        impl<$($part: Traverse),* $(, const $length: usize)?> Traverse for $ty {
            fn walk<'a>(&'a mut self, walk: &mut Walk<'a>) {
                let $this = self;
                $parts.into_iter().for_each(|part| Traverse::walk(part, walk));
            }

            fn content() -> Content {
                Content::NoHandles$(.max($part::content()))*
            }

            fn has_drop(seen: &mut Vec<TypeId>) -> bool {
                $($part::has_drop(seen))||*
            }
        }
    )*};
}

fixed! {
    [T] Box<T>: |this| [&mut **this];
    [T; N] [T; N]: |this| this.iter_mut();
    [T] Mutex<T>: |this| [this.get_mut().unwrap_or_else(PoisonError::into_inner)];
    [T] RwLock<T>: |this| [this.get_mut().unwrap_or_else(PoisonError::into_inner)];
    [A, B] (A, B): |this| [&mut this.0 as &mut dyn Traverse, &mut this.1];
    [A, B, C] (A, B, C): |this| [&mut this.0 as &mut dyn Traverse, &mut this.1, &mut this.2];
}

/// Types that stand beside handles, in tuples and in derived types.
macro_rules! without_handles {
    ($([$($parameter:tt)*] $($ty:ty),*;)*) => {$(without_handles!(@each [$($parameter)*] $($ty),*);)*};
    (@each $parameters:tt $($ty:ty),*) => {$(without_handles!(@one $parameters $ty);)*};
    (@one [$($parameter:tt)*] $ty:ty) => {
        impl<$($parameter)*> Traverse for $ty {
            fn walk<'a>(&'a mut self, _: &mut Walk<'a>) {}

            fn content() -> Content {
                Content::NoHandles
            }
        }
    };
}

without_handles! {
    [] (), bool, char, f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize;
    [] String, &str, Box<str>, Arc<str>, std::path::PathBuf, std::time::Duration, std::time::SystemTime;
    [K] BTreeSet<K>;
    [K, S] HashSet<K, S>;
}
