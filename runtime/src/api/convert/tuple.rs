//! Rust tuples, of up to twelve items.

use super::{FromPython, IntoPython, IsTuple, TypeHint};
use crate::capi::CApi;
use crate::capi::plain::tuple_of;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

/// The object as a `tuple` of `length` items. A `list` is taken too, as unpacking would.
fn fixed<'py>(object: &Object<'py>, length: usize) -> Result<Object<'py>> {
    let (py, symbols) = (object.py(), CApi::symbols());
    let tuple = match () {
        () if object.is_a(symbols.PyTuple_Type()) => object.clone(),
        () if object.is_a(symbols.PyList_Type()) => CApi::PyList_AsTuple(py, object)?,
        () => {
            return Err(Error::expected(
                &format!("a tuple of {length} items"),
                object,
            ));
        }
    };
    match CApi::PyTuple_Size(py, &tuple)? {
        found if found as usize == length => Ok(tuple),
        found => Err(Error::value_error(format!(
            "expected a tuple of {length} items, got {found}"
        ))),
    }
}

/// Calls `$apply!` once for each length of tuple, with `Type index` pairs.
macro_rules! for_each_tuple {
    ($apply:ident) => {
        $apply!(A 0);
        $apply!(A 0, B 1);
        $apply!(A 0, B 1, C 2);
        $apply!(A 0, B 1, C 2, D 3);
        $apply!(A 0, B 1, C 2, D 3, E 4);
        $apply!(A 0, B 1, C 2, D 3, E 4, F 5);
        $apply!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $apply!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
        $apply!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8);
        $apply!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9);
        $apply!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10);
        $apply!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11);
    };
}
pub(crate) use for_each_tuple;

macro_rules! convert {
    ($($ty:ident $index:tt),*) => {
        impl<'py, $($ty: IntoPython<'py>),*> IntoPython<'py> for ($($ty,)*) {
            const TYPE_HINT: TypeHint = TypeHint::generic("tuple", &[$($ty::TYPE_HINT),*]);
            const IS_TUPLE: IsTuple = IsTuple(true);

            #[inline]
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                let items = [$(self.$index.into_python(py).map_err(|error| error.at(format_args!("[{}]", $index)))?),*];
                tuple_of(py, items.into_iter())
            }
        }

        impl<'a, 'py, $($ty),*> IntoPython<'py> for &'a ($($ty,)*)
        where
            $(&'a $ty: IntoPython<'py>),*
        {
            const TYPE_HINT: TypeHint = TypeHint::generic("tuple", &[$(<&'a $ty>::TYPE_HINT),*]);
            const IS_TUPLE: IsTuple = IsTuple(true);

            #[inline]
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                <($(&'a $ty,)*)>::into_python(($(&self.$index,)*), py)
            }
        }

        impl<'py, $($ty: FromPython<'py>),*> FromPython<'py> for ($($ty,)*) {
            const TYPE_HINT: TypeHint = TypeHint::generic("tuple", &[$($ty::TYPE_HINT),*]);

            fn from_python(object: &Object<'py>) -> Result<Self> {
                let tuple = fixed(object, [$($index),*].len())?;
                Ok(($(
                    CApi::PyTuple_GetItem(object.py(), &tuple, $index)?
                        .extract::<$ty>()
                        .map_err(|error| error.at(format_args!("[{}]", $index)))?,
                )*))
            }
        }
    };
}
for_each_tuple!(convert);
