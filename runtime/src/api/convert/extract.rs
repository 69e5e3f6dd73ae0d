//! Reading a value that may borrow from its object.

use super::sealed::Internal;
use super::{FromPython, TypeHint};
use crate::api::types::{self, Bytes, Dict, List, Set, Str, Tuple, Type};
use crate::error::Result;
use crate::object::Object;

/// What [`Object::extract`] can give: any type that implements [`FromPython`], or one that borrows
/// from the object for `'a`.
///
/// Those are `&str`, `&[u8]`, `&Object`, a reference to one of the [`types`](crate::types), and an
/// `Option` of any of them. For a type of your own, implement `FromPython`.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let name = py.eval("'Ada'")?;
/// assert_eq!(name.extract::<&str>()?, "Ada");
/// # Ok(()) }).unwrap();
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a Python object",
    note = "extract a type that implements `FromPython`, or `&str` or `&[u8]`"
)]
pub trait Extract<'a, 'py>: Sized {
    /// Its type in a stub.
    #[doc(hidden)]
    const HINT: TypeHint;

    #[doc(hidden)]
    fn extract_from(object: &'a Object<'py>, _: Internal) -> Result<Self>;
}

impl<'py> Object<'py> {
    /// Converts this object to a Rust value. A `&str` or a `&[u8]` borrows from it.
    #[inline]
    pub fn extract<'a, T: Extract<'a, 'py>>(&'a self) -> Result<T> {
        T::extract_from(self, Internal)
    }
}

#[diagnostic::do_not_recommend]
impl<'py, T: FromPython<'py>> Extract<'_, 'py> for T {
    const HINT: TypeHint = T::TYPE_HINT;

    #[inline]
    fn extract_from(object: &Object<'py>, _: Internal) -> Result<Self> {
        T::from_python(object)
    }
}

macro_rules! borrowed {
    ($($ty:ty: $hint:expr, $borrow:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, 'py> Extract<'a, 'py> for &'a $ty {
            const HINT: TypeHint = $hint;

            #[inline]
            fn extract_from(object: &'a Object<'py>, _: Internal) -> Result<Self> {
                $borrow(object)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, 'py> Extract<'a, 'py> for Option<&'a $ty> {
            const HINT: TypeHint = TypeHint::union(&[$hint, TypeHint::NONE]);

            #[inline]
            fn extract_from(object: &'a Object<'py>, _: Internal) -> Result<Self> {
                (!object.is_none()).then(|| $borrow(object)).transpose()
            }
        }
    )*};
}

borrowed! {
    str: TypeHint::STR, Object::as_str;
    [u8]: TypeHint::new("bytes"), Object::as_bytes;
    Object<'py>: Object::TYPE_HINT, Ok;
    Bytes<'py>: Bytes::TYPE_HINT, types::checked;
    Dict<'py>: Dict::TYPE_HINT, types::checked;
    List<'py>: List::TYPE_HINT, types::checked;
    Set<'py>: Set::TYPE_HINT, types::checked;
    Str<'py>: Str::TYPE_HINT, types::checked;
    Tuple<'py>: Tuple::TYPE_HINT, types::checked;
    Type<'py>: Type::TYPE_HINT, types::checked;
}
