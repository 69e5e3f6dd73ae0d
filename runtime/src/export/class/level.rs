//! One Rust class of a hierarchy, and its part of an instance's memory.
//!
//! An instance begins as an `object` or a built-in exception does. Then comes one level for each Rust
//! class, the base first. A level has, in this order:
//! - Python's list of weak references, in the first level;
//! - the borrow flag, unless the class needs none;
//! - a weak reference to the instance itself, in the first level that has `traverse`;
//! - the instance's `__dict__`, in the first level that asks for one;
//! - the value.

use std::iter::successors;
use std::mem::needs_drop;
use std::sync::atomic::Ordering::Relaxed;

use super::borrow::Flag;
use super::collection::Collection;
use super::definition::{Base, ClassCell, Definition, Identity, Options};
use super::member::Member;
use super::slots::special::Specials;
use super::{collector, lifetime, slots};
use crate::api::TypeHint;
use crate::capi::CApi;
use crate::error::{Builtin, Error, Result};
use crate::export::heap_type::{TypeSlot, WORD, aligned, room_for};
use crate::export::traverse::Action;
use crate::ffi::{Py_TPFLAGS_IS_ABSTRACT, PyObject};
use crate::object::Object;

type Pointer = *mut PyObject;

/// A [`Definition`] without its type, so that most code serves every class.
pub struct Level {
    pub(super) identity: Identity,
    pub(super) options: Options,
    pub(super) base: Option<&'static Level>,
    pub(super) members: &'static [Member],
    pub(super) layout: Layout,
    /// The built-in exception from which it descends.
    pub(super) exception: Option<Builtin>,
    /// Its own option, or else its base's.
    pub(super) collection: Option<Collection>,
    /// Whether it or a base has `traverse`.
    pub(super) is_traversed: bool,
    /// Whether it or a base gives instances a `__dict__`.
    pub(super) has_dict: bool,
    /// Whether it or a base is not frozen.
    pub(super) can_change: bool,
    /// The name and the hint of each field that `get` reads.
    #[cfg_attr(not(feature = "derive"), allow(dead_code))]
    pub(super) read_fields: &'static [(&'static str, TypeHint)],
    /// Whether the Rust type has no size.
    pub(super) is_empty: bool,
    /// The slots that allocate, traverse and free an instance. One that the class lacks is null.
    pub(super) lifetime_slots: &'static [TypeSlot],
    /// The slots that call special methods directly, likewise.
    pub(super) direct_slots: &'static [TypeSlot],
    pub(super) drop_value: Option<unsafe fn(Pointer)>,
    pub(super) walk: Option<unsafe fn(Pointer, Action<'_>)>,
    pub(super) has_drop: Option<fn() -> bool>,
    cell: fn() -> &'static ClassCell,
}

// SAFETY: its pointers are to functions.
unsafe impl Sync for Level {}

/// The index of each word of a level, and the level's size in bytes.
pub(super) struct Layout {
    /// The flag also says that there is a value. Python can allocate an instance of a subclass without one.
    flag: Option<usize>,
    pub watch: Option<usize>,
    pub dict: Option<usize>,
    value: usize,
    pub size: usize,
    /// Whether shared borrows are counted. The collector and the finaliser need a value to themselves.
    pub counts_borrows: bool,
}

/// What is worked out from a [`Definition`] at compile time.
pub(super) trait Described: Definition {
    const LEVEL: &'static Level = &Level::of::<Self>();
    const ALL_SPECIALS: &'static Specials = &Specials {
        own: Self::SPECIALS,
        is_extensible: Self::OPTIONS.subclass,
        base: Self::Base::BASE_SPECIALS,
    };
}

impl<T: Definition> Described for T {}

impl Level {
    const fn of<T: Definition>() -> Self {
        let (options, base, has_fields) = (T::OPTIONS, T::Base::BASE_LEVEL, T::FIELDS.is_some());
        let (exception, base_collection, base_is_traversed, base_has_dict) =
            match (base, options.exception) {
                (Some(base), _) => (
                    base.exception,
                    base.collection,
                    base.is_traversed,
                    base.has_dict,
                ),
                (None, Some(exception)) => (Some(exception.wrapper()), None, false, true),
                (None, None) => (None, None, false, false),
            };
        let (is_traversed, has_dict) = (
            has_fields || base_is_traversed,
            options.dict || base_has_dict,
        );
        let counts_borrows = !options.frozen || is_traversed;
        let mut words = base.is_none() as usize;
        let has_flag = counts_borrows || options.subclass || base.is_some() || has_dict;
        let flag = take_word(&mut words, has_flag);
        let watch = take_word(&mut words, has_fields && !base_is_traversed);
        let dict = take_word(&mut words, options.dict && !base_has_dict);
        // With nothing but the weak list, Python would take the class for one without fields, and
        // let `__class__` be assigned.
        let size = words * WORD + room_for::<T>();
        let size = if size > WORD { size } else { 2 * WORD };
        Self {
            identity: T::IDENTITY,
            options,
            base,
            members: T::MEMBERS,
            layout: Layout {
                flag,
                watch,
                dict,
                value: words,
                size,
                counts_borrows,
            },
            exception,
            collection: if options.collection.is_some() {
                options.collection
            } else {
                base_collection
            },
            is_traversed,
            has_dict,
            can_change: !options.frozen || matches!(base, Some(base) if base.can_change),
            read_fields: T::READ_FIELDS,
            is_empty: size_of::<T>() == 0,
            lifetime_slots: match (is_traversed || has_dict, exception.is_some()) {
                (false, _) => const { &lifetime::slots::<T>(false, false) },
                (true, false) => const { &lifetime::slots::<T>(true, false) },
                (true, true) => const { &lifetime::slots::<T>(true, true) },
            },
            direct_slots: const { &slots::direct::slots::<T>() },
            drop_value: if needs_drop::<T>() {
                Some(lifetime::drop_value::<T>)
            } else {
                None
            },
            walk: if has_fields {
                Some(collector::walk_fields::<T>)
            } else {
                None
            },
            has_drop: match T::FIELDS {
                Some(fields) => Some(fields.has_drop),
                None => None,
            },
            cell: T::cell,
        }
    }

    #[inline(always)]
    pub(super) fn cell(&self) -> &'static ClassCell {
        (self.cell)()
    }

    /// This level, and then each of its bases.
    #[inline(always)]
    pub(super) fn lineage(&'static self) -> impl Iterator<Item = &'static Self> {
        successors(Some(self), |level| level.base)
    }

    /// Whether this class or a Rust base has a member of this name.
    pub(super) fn has_member(&'static self, name: &str) -> bool {
        let mut members = self.lineage().flat_map(|level| level.members);
        members.any(|member| member.description.name == name)
    }

    /// Whether the collector tracks instances.
    #[inline(always)]
    pub(super) const fn is_collected(&self) -> bool {
        self.is_traversed || self.has_dict
    }

    /// Whether `object` is an instance of the class or of a subclass.
    #[inline(always)]
    pub(super) fn has_instance(&self, object: &Object<'_>) -> bool {
        (self.cell().get(object.py())).is_some_and(|class| object.is_of(class))
    }

    /// An error unless `class` is this level's or derives from it, and has no abstract method.
    pub(super) fn require_concrete_subclass(&self, class: &Object<'_>) -> Result<()> {
        let py = class.py();
        let is_subclass = |own| CApi::PyType_IsSubtype(py, class, own);
        if !self.cell().get(py).map_or(Ok(false), is_subclass)? {
            let name = self.identity.name;
            return Err(Error::type_error(format!(
                "{class:?} is no subclass of {name}"
            )));
        }
        // It is `object.__new__` that checks this, so Python's exceptions are exempt too.
        if self.exception.is_none()
            && CApi::PyType_GetFlags(py, class)? & Py_TPFLAGS_IS_ABSTRACT != 0
        {
            let methods = py
                .import("builtins")?
                .call_method("sorted", (class.getattr("__abstractmethods__")?,))?;
            return Err(Error::type_error(format!(
                "cannot instantiate the abstract class {}, which does not implement {methods}",
                class.class_name()
            )));
        }
        Ok(())
    }

    /// Where an instance has this level.
    #[inline(always)]
    pub(super) fn part(&self, instance: Pointer) -> Part {
        Part(
            instance
                .wrapping_byte_add(self.cell().start.load(Relaxed))
                .cast(),
        )
    }

    /// # Safety
    /// `part` is that of this level in an instance that lives for `'a`.
    #[inline(always)]
    pub(super) unsafe fn flag<'a>(&self, part: Part) -> Option<&'a Flag> {
        // SAFETY: the instance lives for `'a`, and has its flag there.
        (self.layout.flag).map(|index| unsafe { &*part.0.add(index).cast() })
    }
}

/// The first word of one level of an instance.
#[derive(Clone, Copy)]
pub(super) struct Part(*mut usize);

impl Part {
    /// The word that has this index.
    #[inline(always)]
    pub fn word<W>(self, index: usize) -> *mut W {
        self.0.wrapping_add(index).cast()
    }

    /// The value, if this is the level of `T`.
    #[inline(always)]
    pub fn value<T: Definition>(self) -> *mut T {
        aligned(self.word(T::LEVEL.layout.value))
    }
}

const fn take_word(words: &mut usize, is_needed: bool) -> Option<usize> {
    *words += is_needed as usize;
    if is_needed { Some(*words - 1) } else { None }
}
