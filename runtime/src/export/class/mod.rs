//! Rust types as Python classes: what `#[class]` and `#[function]` expand to.

pub(crate) mod borrow;
pub(crate) mod borrowed;
pub(crate) mod call;
pub(crate) mod collection;
mod collector;
pub(crate) mod conversion;
pub(crate) mod default;
pub(crate) mod definition;
pub(crate) mod enumeration;
pub(crate) mod exception;
pub(crate) mod field;
mod finalize;
pub(crate) mod flags;
mod instance;
mod level;
mod lifetime;
pub(crate) mod lock;
pub(crate) mod member;
pub(crate) mod parameter;
pub(crate) mod peer;
mod pickling;
mod reference;
pub(crate) mod reply;
pub(crate) mod slots;
#[cfg(feature = "async")]
pub(crate) mod suspended;
mod type_object;
pub(crate) mod values;

pub use flags::Flags;
pub use instance::Instance;
pub use reference::{Ref, RefMut};

use crate::error::Result;
use crate::object::{Object, Python};
use definition::Definition;

/// A Rust type that is a Python class. [`#[class]`](macro@crate::class) implements it.
///
/// ```
/// use python_capi::{Class, Object, Ref};
///
/// fn holds<T: Class>(object: &Object<'_>) -> bool {
///     object.is_instance(&object.py().class::<T>().unwrap()).unwrap()
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a Python class",
    note = "put `#[python_capi::class]` on an `impl` block of the type"
)]
pub trait Class: Definition {}

/// A class, an enum or a function that [`Object::add`] can put into a module.
///
/// [`#[class]`](macro@crate::class) and [`#[function]`](macro@crate::function) implement it.
///
/// ```
/// use python_capi::{Export, Object, Python, Result};
///
/// fn module_of<'py, T: Export>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
///     let module = py.new_module(name)?;
///     module.add::<T>().map(|()| module)
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be added to a module",
    note = "mark it with `#[python_capi::class]` or `#[python_capi::function]`"
)]
pub trait Export {
    #[doc(hidden)]
    fn add_to(module: &Object<'_>) -> Result<()>;
}

impl Object<'_> {
    /// Makes a class, an enum or a function a member of this module, under its Python name.
    ///
    /// A class or an enum is made once in a process. Its `__module__` is the first module that it is added to.
    ///
    /// ```
    /// #[python_capi::function]
    /// fn halve(x: f64) -> f64 {
    ///     x / 2.0
    /// }
    ///
    /// # python_capi::Python::attach(|py| {
    /// py.new_module("host")?.add::<halve>()?;
    /// py.run("import host; assert host.halve(x=5) == 2.5")?;
    /// # Ok(()) }).unwrap();
    /// ```
    pub fn add<T: Export>(&self) -> Result<()> {
        T::add_to(self)
    }
}

impl<'py> Python<'py> {
    /// The class object of `T`.
    pub fn class<T: Class>(self) -> Result<Object<'py>> {
        definition::class_object::<T>(self)
    }
}
