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

    /// As `FromPython::refuses`.
    #[doc(hidden)]
    fn is_refused(object: &Object<'py>) -> bool;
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

    #[inline]
    fn is_refused(object: &Object<'py>) -> bool {
        T::refuses(object)
    }
}

macro_rules! borrowed {
    ($($ty:ty as $view:ident: $hint:expr, $borrow:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, 'py> Extract<'a, 'py> for &'a $ty {
            const HINT: TypeHint = $hint;

            #[inline]
            fn extract_from(object: &'a Object<'py>, _: Internal) -> Result<Self> {
                $borrow(object)
            }

            #[inline]
            fn is_refused(object: &Object<'py>) -> bool {
                $view::refuses(object)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, 'py> Extract<'a, 'py> for Option<&'a $ty> {
            const HINT: TypeHint = TypeHint::union(&[$hint, TypeHint::NONE]);

            #[inline]
            fn extract_from(object: &'a Object<'py>, _: Internal) -> Result<Self> {
                (!object.is_none()).then(|| $borrow(object)).transpose()
            }

            #[inline]
            fn is_refused(object: &Object<'py>) -> bool {
                !object.is_none() && $view::refuses(object)
            }
        }
    )*};
}

borrowed! {
    str as Str: TypeHint::STR, Object::as_str;
    [u8] as Bytes: TypeHint::new("bytes"), Object::as_bytes;
    Object<'py> as Object: Object::TYPE_HINT, Ok;
    Bytes<'py> as Bytes: Bytes::TYPE_HINT, types::checked;
    Dict<'py> as Dict: Dict::TYPE_HINT, types::checked;
    List<'py> as List: List::TYPE_HINT, types::checked;
    Set<'py> as Set: Set::TYPE_HINT, types::checked;
    Str<'py> as Str: Str::TYPE_HINT, types::checked;
    Tuple<'py> as Tuple: Tuple::TYPE_HINT, types::checked;
    Type<'py> as Type: Type::TYPE_HINT, types::checked;
}
