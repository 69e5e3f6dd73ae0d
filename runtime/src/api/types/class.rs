//! `type`.

use crate::capi::CApi;
use crate::error::Result;
use crate::object::Object;

/// A class: an instance of `type`, or of another metaclass.
///
/// ```
/// use python_capi::types::Type;
///
/// # python_capi::Python::attach(|py| {
/// let class = Type::of(&py.eval("True")?)?;
/// assert_eq!(class.name()?, "bool");
/// assert!(class.is_subclass(&py.eval("int")?)?);
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone)]
#[repr(transparent)]
pub struct Type<'py>(pub(super) Object<'py>);

impl<'py> Type<'py> {
    /// `type(object)`.
    #[inline]
    pub fn of(object: &Object<'py>) -> Result<Self> {
        object.get_type().map(Self)
    }

    /// `self.__name__`.
    pub fn name(&self) -> Result<String> {
        self.getattr("__name__")?.extract()
    }

    /// `issubclass(self, class)`.
    pub fn is_subclass(&self, class: &Object<'py>) -> Result<bool> {
        CApi::PyObject_IsSubclass(self.py(), self, class)
    }
}
