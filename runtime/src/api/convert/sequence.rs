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
use crate::object::inline::{self, ListReader};
use crate::object::{Object, Python};

impl<'py> Python<'py> {
    /// A new `list`.
    pub fn list<T: IntoPython<'py>>(
        self,
        items: impl IntoIterator<Item = T>,
    ) -> Result<Object<'py>> {
        let mut items = items.into_iter().fuse();
        let (list, length) = list_of_first(self, items.size_hint().0, &mut items)?;
        for (index, item) in (length..).zip(items) {
            CApi::PyList_Append(self, &list, &converted(self, index, item)?)?;
        }
        Ok(list)
    }

    /// A new `tuple`, of any length. For one of mixed types, convert a Rust tuple.
    pub fn tuple<T: IntoPython<'py>>(
        self,
        items: impl IntoIterator<Item = T>,
    ) -> Result<Object<'py>> {
        // All are converted before the tuple exists: Python code must not find it half built.
        let items = items.into_iter();
        let mut objects = with_capacity(items.size_hint().0)?;
        for item in items {
            objects.push(converted(self, objects.len(), item)?);
        }
        tuple_of(self, objects.into_iter())
    }
}

#[inline(always)]
fn converted<'py>(
    py: Python<'py>,
    index: usize,
    item: impl IntoPython<'py>,
) -> Result<Object<'py>> {
    item.into_python(py)
        .map_err(move |error| error.at_index(index))
}

/// A list of up to `limit` items, and its length. Converting them may run Python code, which must
/// not find the list half built, so meanwhile it is hidden from the collector.
#[inline(always)]
fn list_of_first<'py, T: IntoPython<'py>>(
    py: Python<'py>,
    limit: usize,
    items: &mut impl Iterator<Item = T>,
) -> Result<(Object<'py>, usize)> {
    // With no GIL, `PyList_New` may crash if memory runs out, so Rust's allocator is asked first.
    const LARGE: usize = 1 << 20;
    if limit > LARGE {
        std::hint::black_box(with_capacity::<Object<'py>>(limit)?);
    }
    // SAFETY: only the collector could hand out the list, and it is tracked again only once every
    // item is set. Freeing a list allows for empty slots, and for its being untracked.
    unsafe {
        let list = CApi::PyList_New(py, limit as isize)?;
        if limit == 0 {
            return Ok((list, 0));
        }
        raw!(PyObject_GC_UnTrack(list.as_ptr().cast()));
        let slots = inline::new_list_slots(&list);
        for index in 0..limit {
            // An iterator may give fewer items than it said.
            let Some(item) = items.next() else {
                return Ok((CApi::PyList_GetSlice(py, &list, 0, index as isize)?, index));
            };
            let item = converted(py, index, item)?;
            match slots {
                Some(slots) => slots.add(index).write(item.into_ptr()),
                None => CApi::PyList_SetItem(py, &list, index as isize, item)?,
            }
        }
        raw!(PyObject_GC_Track(list.as_ptr().cast()));
        Ok((list, limit))
    }
}

/// A length comes from Python, where `range(10**15)` is cheap. Failing to allocate must not abort.
#[inline]
pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    #[cold]
    fn no_room(capacity: usize) -> Error {
        Exception::MemoryError.error(format!("no room for {capacity} items"))
    }
    let mut vec = Vec::new();
    vec.try_reserve_exact(capacity)
        .map_err(|_| no_room(capacity))?;
    Ok(vec)
}

/// Pushes the first items of an exact list or tuple that need no call, and gives its length.
#[inline]
fn read_in_place<'py, T: FromPython<'py>>(
    object: &Object<'py>,
    needs_lock: bool,
    values: &mut Vec<T>,
) -> Result<Option<usize>> {
    let mut section = MaybeUninit::uninit();
    // SAFETY: a list is under the GIL or this lock, nothing below runs Python code or begins
    // another section, and the slice is not used after this function.
    let (_lock, list_items) = unsafe {
        let lock = Lock::new(&mut section, needs_lock.then_some(object));
        (lock, inline::list_items(object))
    };
    let Some(items) = list_items.or_else(|| inline::tuple_items(object)) else {
        return Ok(None);
    };
    *values = with_capacity(items.len())?;
    T::read_in_place(items, values, Internal);
    Ok(Some(items.len()))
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

    #[inline]
    fn refuses(object: &Object<'py>) -> bool {
        CApi::PySequence_Check(object.py(), object).is_ok_and(|is_sequence| !is_sequence)
    }

    fn from_python(object: &Object<'py>) -> Result<Self> {
        match T::vec_from_bytes(object, Internal) {
            Some(bytes) => Ok(bytes),
            None => read_items(object, |error, index, _| error.at_index(index)),
        }
    }
}

/// Converts the items of a sequence. `place` adds to an error which item it is about.
pub(super) fn read_items<'py, T: FromPython<'py>>(
    object: &Object<'py>,
    place: fn(Error, usize, &Object<'py>) -> Error,
) -> Result<Vec<T>> {
    let py = object.py();
    let may_change =
        py.library().is_free_threaded() && object.is_exactly(CApi::symbols().PyList_Type());
    let mut values = Vec::new();
    let length = read_in_place(object, may_change, &mut values)?;
    if length == Some(values.len()) {
        return Ok(values);
    }
    let read =
        |index, item: &Object<'py>| item.extract().map_err(|error| place(error, index, item));
    if let (Some(length), Some(list)) = (length, ListReader::new(object)) {
        // Converting an item may change the list, so each is looked up anew.
        for (index, item) in (values.len()..length).map_while(|it| Some((it, list.get(it)?))) {
            values.push(read(index, &item)?);
        }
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
    if let Some(items) = inline::tuple_items(object) {
        for (index, item) in items.iter().enumerate().skip(values.len()) {
            values.push(read(index, item)?);
        }
        return Ok(values);
    }
    let items = sequence_like::Items::new(object)?;
    values = with_capacity(items.length)?;
    for (index, item) in items.enumerate() {
        values.push(read(index, &item?)?);
    }
    Ok(values)
}

impl<'py, T: FromPython<'py>> FromPython<'py> for VecDeque<T> {
    const TYPE_HINT: TypeHint = <Vec<T> as FromPython>::TYPE_HINT;

    fn from_python(object: &Object<'py>) -> Result<Self> {
        object.extract::<Vec<T>>().map(Self::from)
    }
}

impl<'py, T: FromPython<'py>, const N: usize> FromPython<'py> for [T; N] {
    const TYPE_HINT: TypeHint = <Vec<T> as FromPython>::TYPE_HINT;

    #[inline]
    fn refuses(object: &Object<'py>) -> bool {
        Vec::<T>::refuses(object)
    }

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
