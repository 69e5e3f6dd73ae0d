//! What `#[class]` says about a type, and the class object that is made from it once.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::collection::Collection;
use super::exception::BuiltinSlots;
use super::level::{Described, Level};
use super::member::Member;
use super::slots::special::{Special, Specials};
use super::values::Values;
use super::{Class, lifetime, type_object};
use crate::api::TypeHint;
use crate::api::convert::type_hint::Form;
use crate::error::{Exception, Result};
use crate::export::traverse::Walk;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

/// A type's options and members. Any thread may use or drop a value, and several may share one.
pub trait Definition: Send + Sync + Sized + 'static {
    /// The Rust class that it extends, or [`NoBase`].
    type Base: Base;
    /// Its names and docstring.
    const IDENTITY: Identity;
    /// The options that are not names.
    const OPTIONS: Options;
    /// The fields through which the collector looks.
    const FIELDS: Option<Fields<Self>>;
    /// The name and the hint of each field that `get` reads.
    const READ_FIELDS: &'static [(&'static str, TypeHint)];
    /// Its members.
    const MEMBERS: &'static [Member];
    /// Those that have the name of a special method. Only constant code reads this.
    const SPECIALS: &'static [Special];

    /// Where its class is kept.
    fn cell() -> &'static ClassCell;
}

/// The options of `#[class]`, under their own names.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Options {
    pub frozen: bool,
    pub subclass: bool,
    pub dict: bool,
    pub collection: Option<Collection>,
    /// The option `extends`, if it names a built-in exception.
    pub exception: Option<Exception>,
}

/// The fields that `traverse` names.
pub struct Fields<T> {
    /// Brings a walk to each of them.
    pub walk: for<'a> fn(&'a mut T, &mut Walk<'a>),
    /// Whether the type, or a type in one of them, implements `Drop` and so can use their handles then.
    pub has_drop: fn() -> bool,
}

/// A class that is not frozen.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be borrowed mutably from Python",
    note = "it is a `frozen` class, or no class; use `Ref`, or remove `frozen`"
)]
pub trait Mutable: Class {}

/// A class with the option `subclass`.
pub trait Extensible: Class {}

/// What a class can extend.
#[diagnostic::on_unimplemented(
    message = "a class cannot extend `{Self}`",
    note = "a base is a Rust class with `#[class(subclass)]`, or a built-in exception such as `Exception::ValueError`"
)]
pub trait Base: 'static {
    /// Its level, if it is a Rust class.
    const BASE_LEVEL: Option<&'static Level>;
    /// Its special methods, if it is a Rust class.
    const BASE_SPECIALS: Option<&'static Specials>;
}

/// The [`Base`] of a class that extends `object` or a built-in exception.
pub enum NoBase {}

impl Base for NoBase {
    const BASE_LEVEL: Option<&'static Level> = None;
    const BASE_SPECIALS: Option<&'static Specials> = None;
}

#[diagnostic::do_not_recommend]
impl<T: Extensible> Base for T {
    const BASE_LEVEL: Option<&'static Level> = Some(T::LEVEL);
    const BASE_SPECIALS: Option<&'static Specials> = Some(T::ALL_SPECIALS);
}

/// Each `#[class]` implements this first. rustc's error about a second one can show nothing but its name.
#[allow(non_camel_case_types)]
pub trait OneClassAttributeForEachType_MergeTheBlocks_OrOnAnEnumUseTheAttributeMethods {}

/// What a class or an enum is called.
pub struct Identity {
    /// Its name in Python.
    pub name: &'static str,
    /// The option `module`.
    pub module: Option<&'static str>,
    /// Its docstring.
    pub doc: &'static str,
}

/// The `__module__` of a class that has not been added to a module.
pub(super) const NO_MODULE: &str = "builtins";

impl Identity {
    /// The name that a class takes as its `__module__` from being added to `module`.
    pub(super) fn module_name(&self, module: &Object<'_>) -> Result<String> {
        match self.module {
            Some(name) => Ok(name.to_owned()),
            None => module.getattr("__name__")?.extract(),
        }
    }
}

/// A class, which is kept for good, and what is learnt as it is made.
pub struct ClassCell {
    /// The class, perhaps still without its constants, which may be instances of it.
    class: OnceCell<Handle>,
    has_constants: OnceCell<()>,
    has_module: AtomicBool,
    has_told_base: AtomicBool,
    /// Where its level begins in an instance.
    pub(super) start: AtomicUsize,
    /// Whether its value is dropped as an instance is [finalised](super::finalize).
    pub(super) finalizes: AtomicBool,
    /// Those of the built-in exception from which it descends.
    pub(super) builtin: OnceCell<BuiltinSlots>,
}

impl ClassCell {
    /// An empty cell.
    #[allow(clippy::new_without_default, reason = "only statics are made")]
    pub const fn new() -> Self {
        Self {
            class: OnceCell::new(),
            has_constants: OnceCell::new(),
            has_module: AtomicBool::new(false),
            has_told_base: AtomicBool::new(false),
            start: AtomicUsize::new(0),
            finalizes: AtomicBool::new(false),
            builtin: OnceCell::new(),
        }
    }

    /// The class, if it has been made. It has, if there is an instance.
    #[inline]
    pub(super) fn get<'py>(&self, py: Python<'py>) -> Option<&Object<'py>> {
        self.class.get().map(|class| class.bind(py))
    }
}

impl Level {
    #[inline(always)]
    pub(super) fn class<'py>(&'static self, py: Python<'py>) -> Result<&'py Object<'py>> {
        let cell = self.cell();
        match (cell.has_constants.get(), cell.get(py)) {
            (Some(()), Some(class)) => Ok(class),
            _ => self.make_class(py, NO_MODULE),
        }
    }

    #[cold]
    fn make_class<'py>(&'static self, py: Python<'py>, module: &str) -> Result<&'py Object<'py>> {
        let (cell, module) = (self.cell(), self.identity.module.unwrap_or(module));
        let base = self.base.map(|base| base.class(py)).transpose()?;
        let make = || type_object::new(py, self, base, module).map(Handle::new);
        let class = cell.class.get_or_try_init(py, make)?.bind(py);
        complete_once(class, &cell.has_constants, &|| {
            type_object::add_constants(class, self.members)?;
            match self.base {
                Some(base) if !cell.has_told_base.swap(true, Relaxed) => {
                    type_object::tell_base(class, base)
                }
                _ => Ok(()),
            }
        })?;
        Ok(class)
    }

    fn add_to(&'static self, module: &Object<'_>) -> Result<()> {
        let module_name = self.identity.module_name(module)?;
        let class = self.make_class(module.py(), &module_name)?;
        if !self.cell().has_module.swap(true, Relaxed) {
            type_object::set_module(class, &module_name)?;
        }
        module.setattr(self.identity.name, class)
    }
}

/// Runs `complete`, which may use the class, unless that is `done` or this thread is doing it.
///
/// Threads may run it side by side, so that classes with constants of each other cannot deadlock.
pub(super) fn complete_once(
    class: &Object<'_>,
    done: &OnceCell<()>,
    complete: &dyn Fn() -> Result<()>,
) -> Result<()> {
    thread_local! {
        /// The addresses of the classes that this thread is completing.
        static UNFINISHED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    }
    struct Finish;
    impl Drop for Finish {
        fn drop(&mut self) {
            _ = UNFINISHED.try_with(|classes| classes.borrow_mut().pop());
        }
    }
    if done.get().is_some() {
        return Ok(());
    }
    let address = class.as_ptr().addr();
    let is_nested = UNFINISHED.try_with(|classes| {
        let is_nested = classes.borrow().contains(&address);
        classes.borrow_mut().push(address);
        is_nested
    });
    let _finish = Finish;
    if is_nested == Ok(false) {
        complete()?;
        done.set(());
    }
    Ok(())
}

/// The class object of `T`.
pub fn class_object<T: Definition>(py: Python<'_>) -> Result<Object<'_>> {
    T::LEVEL.class(py).cloned()
}

/// The hint of a class or an enum that Rust defines. Only `stub` calls `class`.
pub const fn class_hint(class: fn(Python<'_>) -> Result<Object<'_>>) -> TypeHint {
    TypeHint(Form::Class(class))
}

/// The hint of a `T` that becomes a new instance.
pub const fn value_hint<T: Definition>() -> TypeHint {
    let has_dict = T::OPTIONS.dict || T::OPTIONS.exception.is_some();
    match T::OPTIONS.frozen && !has_dict {
        true => class_hint(class_object::<T>),
        false => TypeHint(Form::MutableValue(class_object::<T>)),
    }
}

/// A new instance, which owns `values`.
#[inline]
pub fn instantiate<V: Values>(py: Python<'_>, values: V) -> Result<Object<'_>> {
    // SAFETY: it is the class of those values.
    unsafe { lifetime::new(V::Class::LEVEL.class(py)?, values, None) }
}

/// Makes the class of `T` a member of `module`.
pub fn add_class<T: Definition>(module: &Object<'_>) -> Result<()> {
    T::LEVEL.add_to(module)
}
