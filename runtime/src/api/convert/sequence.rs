//! Lists, `Vec`, `VecDeque`, slices and arrays.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::mem::MaybeUninit;
use std::rc::Rc;
use std::sync::Arc;

use super::{FromPython, Internal, IntoPython, IsByte, TypeHint, sequence_like};
use crate::capi::CApi;
use crate::capi::plain::tuple_of;
use crate::capi::wrapper::Lock;
use crate::error::{Error, Exception, Result};
use crate::ffi::PyObject;
use crate::object::{Object, Python, inline};

impl<'py> Python<'py> {
    /// A new `list`.
    pub fn list<T: IntoPython<'py>>(
        self,
        items: impl IntoIterator<Item = T>,
    ) -> Result<Object<'py>> {
        list_of(self, converted(self, items)?)
    }

    /// A new `tuple`, of any length. For one of mixed types, convert a Rust tuple.
    pub fn tuple<T: IntoPython<'py>>(
        self,
        items: impl IntoIterator<Item = T>,
    ) -> Result<Object<'py>> {
        tuple_of(self, converted(self, items)?.into_iter())
    }
}

/// Converts all items before their container exists: Python code must not find it half built.
#[inline]
fn converted<'py, T: IntoPython<'py>>(
    py: Python<'py>,
    items: impl IntoIterator<Item = T>,
) -> Result<Vec<Object<'py>>> {
    let items = items.into_iter();
    let mut objects = with_capacity(items.size_hint().0)?;
    for item in items {
        objects.push(
            item.into_python(py)
                .map_err(|error| error.at(format_args!("[{}]", objects.len())))?,
        );
    }
    Ok(objects)
}

fn list_of<'py>(py: Python<'py>, mut items: Vec<Object<'py>>) -> Result<Object<'py>> {
    // SAFETY: every item is set before any other code runs, and the references move to the list.
    unsafe {
        let list = CApi::PyList_New(py, items.len() as isize)?;
        if let Some(slots) = inline::new_list_slots(&list).filter(|slots| !slots.is_null()) {
            slots.copy_from_nonoverlapping(items.as_ptr().cast::<*mut PyObject>(), items.len());
            items.set_len(0);
        }
        for (index, item) in items.into_iter().enumerate() {
            CApi::PyList_SetItem(py, &list, index as isize, item)?;
        }
        Ok(list)
    }
}

/// A length comes from Python, where `range(10**15)` is cheap. Failing to allocate must not abort.
pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut vec = Vec::new();
    vec.try_reserve_exact(capacity)
        .map_err(|_| Exception::MemoryError.error(format!("no room for {capacity} items")))?;
    Ok(vec)
}

/// Pushes the first items of an exact list or tuple that need no call. True if that was all of them.
#[inline]
fn read_in_place<'py, T: FromPython<'py>>(
    object: &Object<'py>,
    needs_lock: bool,
    values: &mut Vec<T>,
) -> Result<bool> {
    let mut section = MaybeUninit::uninit();
    // SAFETY: a list is under the GIL or this lock, nothing below runs Python code or begins
    // another section, and the slice is not used after this function.
    let (_lock, list_items) = unsafe {
        let lock = Lock::new(&mut section, needs_lock.then_some(object));
        (lock, inline::list_items(object))
    };
    let Some(items) = list_items.or_else(|| inline::tuple_items(object)) else {
        return Ok(false);
    };
    *values = with_capacity(items.len())?;
    T::read_in_place(items, values, Internal);
    Ok(values.len() == items.len())
}

/// Pushes what `read` gives for each item, until it gives nothing or `values` has no more room.
#[inline]
pub(super) fn push_while<T>(
    items: &[Object<'_>],
    values: &mut Vec<T>,
    read: Option<impl Fn(&Object<'_>) -> Option<T>>,
) {
    let Some(read) = read else { return };
    let mut pairs = values.spare_capacity_mut().iter_mut().zip(items);
    let room = pairs.len();
    let unread = pairs.position(|(slot, item)| read(item).map(|it| slot.write(it)).is_none());
    // SAFETY: the slots before the first unread item were just written.
    unsafe { values.set_len(values.len() + unread.unwrap_or(room)) };
}

/// From any sequence but a `str`: an object whose iterator gives the items that its length and
/// indices promise. If it changes meanwhile, no more items are read than it first had.
impl<'py, T: FromPython<'py>> FromPython<'py> for Vec<T> {
    const TYPE_HINT: TypeHint = TypeHint::generic("collections.abc.Sequence", &[T::TYPE_HINT]);

    fn from_python(object: &Object<'py>) -> Result<Self> {
        let py = object.py();
        if let Some(bytes) = T::vec_from_bytes(object, Internal) {
            return Ok(bytes);
        }
        let may_change =
            py.library().is_free_threaded() && object.is_exactly(CApi::symbols().PyList_Type());
        let mut values = Self::new();
        if read_in_place(object, may_change, &mut values)? {
            return Ok(values);
        }
        // Without the GIL another thread may be changing a list, so a snapshot of it is read.
        let snapshot;
        let mut object = object;
        if may_change {
            values.clear();
            snapshot = CApi::PyList_AsTuple(py, object)?;
            object = &snapshot;
        }
        let items = sequence_like::Items::new(object)?;
        if values.capacity() == 0 {
            values = with_capacity(items.length)?;
        }
        for (index, item) in items.enumerate().skip(values.len()) {
            values.push(
                item?
                    .extract()
                    .map_err(|error| error.at(format_args!("[{index}]")))?,
            );
        }
        Ok(values)
    }
}

impl<'py, T: FromPython<'py>> FromPython<'py> for VecDeque<T> {
    const TYPE_HINT: TypeHint = <Vec<T> as FromPython>::TYPE_HINT;

    fn from_python(object: &Object<'py>) -> Result<Self> {
        object.extract::<Vec<T>>().map(Self::from)
    }
}

impl<'py, T: FromPython<'py>, const N: usize> FromPython<'py> for [T; N] {
    const TYPE_HINT: TypeHint = <Vec<T> as FromPython>::TYPE_HINT;

    fn from_python(object: &Object<'py>) -> Result<Self> {
        Self::try_from(object.extract::<Vec<T>>()?).map_err(|items| {
            Error::value_error(format!(
                "expected a sequence of {N} items, got {}",
                items.len()
            ))
        })
    }
}

/// Each line has a type, and the type of the items that the methods give.
macro_rules! sequences {
    ($([$($generics:tt)*] $ty:ty => $item:ty, $($method:ident()).*;)*) => {$(
        impl<'py, $($generics)*> IntoPython<'py> for $ty
        where
            $item: IntoPython<'py>,
        {
            const TYPE_HINT: TypeHint = match <$item>::IS_BYTE {
                IsByte(true) => TypeHint::new("bytes"),
                IsByte(false) => TypeHint::generic("list", &[<$item>::TYPE_HINT]),
            };

            #[inline]
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                <$item>::sequence_into_python(self$(.$method())*, py, Internal)
            }
        }
    )*};
}

sequences! {
    [T] Vec<T> => T, into_iter();
    [T] VecDeque<T> => T, into_iter();
    [T] Box<[T]> => T, into_iter();
    [T, const N: usize] [T; N] => T, into_iter();
    [T: Clone] Cow<'_, [T]> => T, iter().cloned();
    [T: Clone] Rc<[T]> => T, iter().cloned();
    [T: Clone] Arc<[T]> => T, iter().cloned();
    ['a, T] &'a [T] => &'a T, iter();
    ['a, T] &'a Vec<T> => &'a T, iter();
    ['a, T] &'a VecDeque<T> => &'a T, iter();
    ['a, T] &'a Box<[T]> => &'a T, iter();
    ['a, T, const N: usize] &'a [T; N] => &'a T, iter();
    ['a, T: Clone] &'a Cow<'_, [T]> => &'a T, iter();
    ['a, T] &'a Rc<[T]> => &'a T, iter();
    ['a, T] &'a Arc<[T]> => &'a T, iter();
}
