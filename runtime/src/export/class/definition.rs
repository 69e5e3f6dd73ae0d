//! What `#[class]` says about a type, and the class object that is made from it once.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::member::Member;
use super::traverse::Fields;
use super::{Class, instance, type_object};
use crate::api::TypeHint;
use crate::api::convert::type_hint::Form;
use crate::error::Result;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

/// A type's options and members. Any thread may use or drop a value, and several may share one.
pub trait Definition: Send + Sync + Sized + 'static {
    /// Its names and docstring.
    const IDENTITY: Identity;
    /// Whether its values are never borrowed mutably.
    const FROZEN: bool;
    /// Whether Python may derive classes from it.
    const SUBCLASS: bool;
    /// The fields through which the collector looks.
    const FIELDS: Option<Fields<Self>>;
    /// Whether the type itself implements `Drop`, and so can use those fields as it is dropped.
    const IMPLEMENTS_DROP: bool;
    /// Its members.
    const MEMBERS: &'static [Member];

    /// Where its class is kept.
    fn cell() -> &'static ClassCell<Self>;
}

/// A class that is not frozen.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be borrowed mutably from Python",
    note = "it is a `frozen` class, or no class; use `Ref`, or remove `frozen`"
)]
pub trait Mutable: Class {}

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

/// The class of `T`, which is kept for good.
pub struct ClassCell<T> {
    /// The class, perhaps still without its constants, which may be instances of it.
    class: OnceCell<Handle>,
    has_constants: OnceCell<()>,
    has_module: AtomicBool,
    _value: PhantomData<fn(T) -> T>,
}

impl<T> ClassCell<T> {
    /// An empty cell.
    #[allow(clippy::new_without_default, reason = "only statics are made")]
    pub const fn new() -> Self {
        Self {
            class: OnceCell::new(),
            has_constants: OnceCell::new(),
            has_module: AtomicBool::new(false),
            _value: PhantomData,
        }
    }

    /// The class, if it has been made. It has, if there is an instance.
    #[inline]
    pub(super) fn get<'py>(&self, py: Python<'py>) -> Option<&Object<'py>> {
        self.class.get().map(|class| class.bind(py))
    }
}

#[inline]
fn class<'py, T: Definition>(py: Python<'py>, module: &str) -> Result<&'py Object<'py>> {
    let cell = T::cell();
    let make = || type_object::new::<T>(py, T::IDENTITY.module.unwrap_or(module)).map(Handle::new);
    let class = cell.class.get_or_try_init(py, make)?.bind(py);
    if cell.has_constants.get().is_none() {
        add_constants(class, T::MEMBERS, &cell.has_constants)?;
    }
    Ok(class)
}

/// Threads may do this side by side, so that classes with constants of each other cannot deadlock.
#[cold]
fn add_constants(class: &Object<'_>, members: &[Member], done: &OnceCell<()>) -> Result<()> {
    thread_local! {
        /// The addresses of the classes whose constants this thread is converting.
        static UNFINISHED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    }
    struct Finish;
    impl Drop for Finish {
        fn drop(&mut self) {
            _ = UNFINISHED.try_with(|classes| classes.borrow_mut().pop());
        }
    }
    let address = class.as_ptr().addr();
    let is_nested = UNFINISHED.try_with(|classes| {
        let is_nested = classes.borrow().contains(&address);
        classes.borrow_mut().push(address);
        is_nested
    });
    let _finish = Finish;
    if is_nested == Ok(false) {
        type_object::add_constants(class, members)?;
        done.set(());
    }
    Ok(())
}

/// The class object of `T`.
pub fn class_object<T: Definition>(py: Python<'_>) -> Result<Object<'_>> {
    class::<T>(py, NO_MODULE).cloned()
}

/// The hint of a class or an enum that Rust defines. Only `stub` calls `class`.
pub const fn class_hint(class: fn(Python<'_>) -> Result<Object<'_>>) -> TypeHint {
    TypeHint(Form::Class(class))
}

/// A new instance, which owns `value`.
#[inline]
pub fn instantiate<T: Definition>(py: Python<'_>, value: T) -> Result<Object<'_>> {
    // SAFETY: it is the class of `T`.
    unsafe { instance::new(class::<T>(py, NO_MODULE)?, value) }
}

/// Makes the class of `T` a member of `module`.
pub fn add_class<T: Definition>(module: &Object<'_>) -> Result<()> {
    let module_name = T::IDENTITY.module_name(module)?;
    let class = class::<T>(module.py(), &module_name)?;
    if !T::cell().has_module.swap(true, Relaxed) {
        type_object::set_module(class, &module_name)?;
    }
    module.setattr(T::IDENTITY.name, class)
}

/// `DropProbe::<T>::IMPLEMENTS_DROP` is this type's constant if `T: Drop`, and else [`NoDrop`]'s.
pub struct DropProbe<T>(PhantomData<T>);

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
