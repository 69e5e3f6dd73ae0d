//! Rust tuples, of up to twelve items.

use super::{FromPython, IntoPython, IsTuple, TypeHint};
use crate::capi::CApi;
use crate::capi::plain::tuple_of_array;
use crate::error::{Error, Result};
use crate::object::{Object, Python, inline};

#[inline]
fn is_tuple_or_list(object: &Object<'_>) -> bool {
    let symbols = CApi::symbols();
    object.is_a(symbols.PyTuple_Type()) || object.is_a(symbols.PyList_Type())
}

/// The items of a `tuple` that cannot be read in place. A `list` is taken too, as unpacking would.
fn copied_items<'py>(object: &Object<'py>, length: usize) -> Result<Vec<Object<'py>>> {
    let (py, symbols) = (object.py(), CApi::symbols());
    let tuple = match () {
        () if object.is_a(symbols.PyList_Type()) => CApi::PyList_AsTuple(py, object)?,
        // A plain tuple of the same items, for which no override of a subclass is asked.
        () if object.is_a(symbols.PyTuple_Type()) => {
            CApi::PyTuple_GetSlice(py, object, 0, isize::MAX)?
        }
        () => {
            return Err(Error::expected(
                &format!("a tuple of {length} items"),
                object,
            ));
        }
    };
    let items: Vec<Object<'py>> = tuple.extract()?;
    match items.len() {
        found if found == length => Ok(items),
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
                let items = [$(self.$index.into_python(py).map_err(|error| error.at_index($index))?),*];
                tuple_of_array(py, items)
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

            #[inline]
            fn refuses(object: &Object<'py>) -> bool {
                !is_tuple_or_list(object)
            }

            #[inline]
            fn from_python(object: &Object<'py>) -> Result<Self> {
                let length = [$($index),*].len();
                let copied;
                let items = match inline::tuple_items(object) {
                    Some(items) if items.len() == length => items,
                    _ => {
                        copied = copied_items(object, length)?;
                        &copied[..]
                    }
                };
                Ok(($(items[$index].extract::<$ty>().map_err(|error| error.at_index($index))?,)*))
            }
        }
    };
}
for_each_tuple!(convert);
