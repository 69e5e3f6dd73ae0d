//! Reading objects' memory directly, on the builds where that is known to be right.
//!
//! Every path here starts switched off and has C-API calls behind it.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::{Object, count};
use crate::capi::catalog::constants::{LONG_NON_SIZE_BITS, LONG_SIGN_MASK};
use crate::capi::catalog::offsets::*;
use crate::capi::offsets::Offset;
use crate::capi::{CApi, plain};
use crate::error::Result;
use crate::ffi::{PyObject, PyTypeObject};
use crate::object::Python;
use crate::symbol::Symbol;
use crate::symbol::untyped::UntypedSymbol;

/// The offsets that the paths here use.
static SWITCHED: [&Offset; 16] = [
    &OB_TYPE,
    &OB_SIZE,
    &LIST_ITEMS,
    &LIST_CAPACITY,
    &DICT_SIZE,
    &TUPLE_ITEMS,
    &LONG_TAG,
    &FLOAT_VALUE,
    &ASCII_TEXT,
    &FUNCTION_VECTORCALL,
    &HAS_TZINFO,
    &DATETIME_DATA,
    &DATETIME_TZINFO,
    &DELTA_DAYS,
    &DELTA_SECONDS,
    &DELTA_MICROSECONDS,
];

impl Offset {
    #[inline]
    fn if_on(&self) -> Option<usize> {
        Some(self.inline.load(Relaxed)).filter(|&offset| offset != 0)
    }

    #[inline]
    fn of<T>(&self, object: *mut PyObject) -> Option<*mut T> {
        Some(object.wrapping_byte_add(self.if_on()?).cast())
    }

    /// A function that finds this field in an object whose real type is exactly `class`. It holds
    /// the offsets, so that a loop loads them once.
    #[inline]
    fn in_exactly<T>(
        &self,
        class: &Symbol<*mut PyTypeObject>,
    ) -> Option<impl Fn(&Object<'_>) -> Option<*mut T> + use<T>> {
        // `enable` has bound the class, in asking it for this offset.
        let class = class.untyped().bound()?.as_ptr().cast();
        let (type_offset, offset) = (OB_TYPE.if_on()?, self.if_on()?);
        Some(move |object: &Object<'_>| {
            let object = object.as_ptr();
            // SAFETY: the offset is verified for this build, and the object is alive.
            let own: *mut PyTypeObject = unsafe { *object.byte_add(type_offset).cast() };
            (own == class).then(|| object.wrapping_byte_add(offset).cast())
        })
    }
}

/// Switches on what is verified for this build. A debug build checks things in its functions.
pub(crate) fn enable(py: Python<'_>) {
    if py.library().is_debug() || OB_TYPE.get().is_none() {
        return;
    }
    let reported = reported_offsets(py);
    for offset in SWITCHED {
        let Some(listed) = offset.get() else { continue };
        match reported.iter().find(|(it, _)| ptr::eq(*it, offset)) {
            Some(&(_, found)) if found != Some(listed) => log::info!(
                "`{}` is not as listed in this build of Python, so its functions are called",
                offset.name
            ),
            _ => offset.inline.store(listed, Relaxed),
        }
    }
    count::set_in_place(py, true);
}

/// Where this interpreter says that fields are. Its version does not settle that: a build may have
/// 15-bit digits, and a pre-release or a fork may have other members.
fn reported_offsets(py: Python<'_>) -> [(&'static Offset, Option<usize>); 7] {
    const WORD: usize = size_of::<usize>();
    let number = |object: Result<Object<'_>>| -> Option<usize> {
        CApi::PyLong_AsLong(py, &object.ok()?).ok()?.try_into().ok()
    };
    let member = |of: Result<Object<'_>>, name| number(plain::attribute(&of.ok()?, name));
    let before_end = |class, bytes| member(class, c"__basicsize__")?.checked_sub(bytes);
    let has_wide_digits =
        member(CApi::PyLong_GetInfo(py), c"sizeof_digit") == Some(size_of::<u32>());
    let size_of_text = plain::string(py, "ab")
        .and_then(|text| plain::call(&plain::attribute(&text, c"__sizeof__")?, &[]));
    let vectorcall = || {
        let class = CApi::symbols().PyFunction_Type().find()?;
        // SAFETY: the symbol is a static type, and the offset is verified for this build.
        unsafe { TP_VECTORCALL_OFFSET.read(class) }
    };
    [
        (
            &LONG_TAG,
            before_end(CApi::PyLong_Type(py), WORD).filter(|_| has_wide_digits),
        ),
        (
            &FLOAT_VALUE,
            before_end(CApi::PyFloat_Type(py), size_of::<f64>()),
        ),
        (&LIST_ITEMS, before_end(CApi::PyList_Type(py), 2 * WORD)),
        (
            &LIST_CAPACITY,
            before_end(CApi::PyList_Type(py), WORD).filter(|_| !py.library().is_free_threaded()),
        ),
        (&TUPLE_ITEMS, before_end(CApi::PyTuple_Type(py), 0)),
        (
            &ASCII_TEXT,
            number(size_of_text).and_then(|size| size.checked_sub("ab\0".len())),
        ),
        (&FUNCTION_VECTORCALL, vectorcall()),
    ]
}

/// Switches everything off, so that tests can hold the two paths to the same results.
#[cfg(feature = "__test_switches")]
pub fn disable(py: Python<'_>) {
    count::set_in_place(py, false);
    for offset in SWITCHED {
        offset.inline.store(0, Relaxed);
    }
}

#[inline]
pub(super) fn type_of(object: &Object<'_>) -> *mut PyTypeObject {
    #[cold]
    fn by_call(object: &Object<'_>) -> *mut PyTypeObject {
        // The object keeps its type alive after this reference is dropped.
        object
            .get_type()
            .map_or(ptr::null_mut(), |class| class.as_ptr().cast())
    }
    match OB_TYPE.of::<*mut PyTypeObject>(object.as_ptr()) {
        // SAFETY: the offset is verified for this build, and the object is alive.
        Some(field) => unsafe { field.read() },
        None => by_call(object),
    }
}

/// Whether the real type is `class`, if that takes no call.
#[inline(always)]
pub(crate) fn has_type(object: &Object<'_>, class: &UntypedSymbol) -> Option<bool> {
    let (field, class) = (OB_TYPE.of::<*mut c_void>(object.as_ptr())?, class.bound()?);
    // SAFETY: the offset is verified for this build, and the object is alive.
    Some(unsafe { field.read() } == class.as_ptr())
}

/// A function that reads an exact `int` of one digit, on 3.12 and later.
#[inline]
pub(crate) fn int_reader() -> Option<impl Fn(&Object<'_>) -> Option<i64>> {
    // The tag holds the sign (0 positive, 1 zero, 2 negative) and, above that, the count of digits.
    // So the tags of the integers with fewer than two digits index this table.
    const SIGNS: [i64; 2 << LONG_NON_SIZE_BITS] = {
        let (mut signs, mut tag) = ([0; 2 << LONG_NON_SIZE_BITS], 0);
        while tag < signs.len() {
            signs[tag] = 1 - (tag & LONG_SIGN_MASK) as i64;
            tag += 1;
        }
        signs
    };
    let tag_of = LONG_TAG.in_exactly::<usize>(CApi::symbols().PyLong_Type())?;
    Some(move |object: &Object<'_>| {
        let tag = tag_of(object)?;
        // SAFETY: an `int` is immutable, and has room for a digit after its tag even when it is zero.
        // `enable` has asked how wide a digit is.
        let (tag, digit) = unsafe { (tag.read(), tag.add(1).cast::<u32>().read()) };
        Some(SIGNS.get(tag)? * i64::from(digit))
    })
}

/// A function that reads an exact `float`.
#[inline]
pub(crate) fn float_reader() -> Option<impl Fn(&Object<'_>) -> Option<f64>> {
    let value_of = FLOAT_VALUE.in_exactly::<f64>(CApi::symbols().PyFloat_Type())?;
    // SAFETY: the object is a `float`, which is immutable.
    Some(move |object: &Object<'_>| value_of(object).map(|value| unsafe { value.read() }))
}

/// A `str` made by copying, with no decoding, if `text` is ASCII. CPython shares the shortest ones.
#[inline]
pub(crate) fn ascii_string<'py>(py: Python<'py>, text: &str) -> Option<Result<Object<'py>>> {
    let offset = ASCII_TEXT
        .if_on()
        .filter(|_| text.len() > 1 && text.is_ascii())?;
    // SAFETY: the characters of a new ASCII string follow its struct, whose size is verified. They
    // are all set before any other code sees it.
    Some(unsafe {
        CApi::PyUnicode_New(py, text.len() as isize, 0x7f).inspect(|string| {
            let characters = string.as_ptr().byte_add(offset).cast();
            text.as_ptr().copy_to_nonoverlapping(characters, text.len());
        })
    })
}

/// The type of `PyObject_Vectorcall`.
type Vectorcall = unsafe extern "C-unwind" fn(
    *mut PyObject,
    *const *mut PyObject,
    usize,
    *mut PyObject,
) -> *mut PyObject;

/// The code that calls `callable`, if that is a Python function. `PyObject_Vectorcall` only adds a
/// check that the result and the pending exception agree, which the interpreter's always do.
#[inline]
pub(crate) fn function_vectorcall(callable: &Object<'_>) -> Option<Vectorcall> {
    let code_of = FUNCTION_VECTORCALL.in_exactly(CApi::symbols().PyFunction_Type())?;
    // SAFETY: the object is a function, and CPython reads this member in the same way.
    unsafe { *code_of(callable)? }
}

/// The packed fields of a `datetime`, and its `tzinfo` if it has one.
///
/// # Safety
/// `object` is a `datetime`.
#[inline]
pub(crate) unsafe fn datetime(object: &Object<'_>) -> Option<([u8; 10], Option<*mut PyObject>)> {
    let data = DATETIME_DATA.of::<[u8; 10]>(object.as_ptr())?;
    let has_zone = HAS_TZINFO.of::<u8>(object.as_ptr())?;
    let zone = DATETIME_TZINFO.of::<*mut PyObject>(object.as_ptr())?;
    // SAFETY: the offsets are verified, and a `datetime` is immutable. One with no zone ends
    // before that member, which is then not read.
    Some(unsafe { (data.read(), (has_zone.read() != 0).then(|| zone.read())) })
}

/// The days, seconds and microseconds of a `timedelta`.
///
/// # Safety
/// `object` is a `timedelta`.
#[inline]
pub(crate) unsafe fn timedelta(object: &Object<'_>) -> Option<[c_int; 3]> {
    // SAFETY: the offsets are verified, and a `timedelta` is immutable.
    let read = |offset: &Offset| Some(unsafe { offset.of::<c_int>(object.as_ptr())?.read() });
    Some([
        read(&DELTA_DAYS)?,
        read(&DELTA_SECONDS)?,
        read(&DELTA_MICROSECONDS)?,
    ])
}

/// The items of an exact `tuple`.
#[inline]
pub(crate) fn tuple_items<'a, 'py>(tuple: &'a Object<'py>) -> Option<&'a [Object<'py>]> {
    let (size, items) = (OB_SIZE.of::<usize>(tuple.as_ptr())?, tuple_slots(tuple)?);
    // SAFETY: the offsets are verified, `Object` is a transparent pointer, and a tuple that has
    // been handed out never changes.
    tuple
        .is_exactly(CApi::symbols().PyTuple_Type())
        .then(|| unsafe { std::slice::from_raw_parts(items.cast(), size.read()) })
}

/// The items of an exact `list`.
///
/// # Safety
/// The build has the GIL, or the list is locked. No Python code runs, and the thread stays attached,
/// while the slice is in use.
#[inline]
pub(crate) unsafe fn list_items<'a, 'py>(list: &'a Object<'py>) -> Option<&'a [Object<'py>]> {
    if !list.is_exactly(CApi::symbols().PyList_Type()) {
        return None;
    }
    let (size, items) = (
        OB_SIZE.of::<usize>(list.as_ptr())?,
        LIST_ITEMS.of::<*const Object<'py>>(list.as_ptr())?,
    );
    // SAFETY: the offsets are verified, `Object` is a transparent pointer, and a list's items are
    // null only while the C code that makes it has it to itself. An empty list may have no array.
    unsafe {
        Some(if size.read() == 0 {
            &[]
        } else {
            std::slice::from_raw_parts(items.read(), size.read())
        })
    }
}

/// An exact `list` under a GIL, whose items are read one at a time while it may change.
#[derive(Debug)]
pub(crate) struct ListReader<'py> {
    list: Object<'py>,
    size_offset: usize,
    items_offset: usize,
}

impl<'py> ListReader<'py> {
    #[inline]
    pub fn new(list: &Object<'py>) -> Option<Self> {
        let (size_offset, items_offset) = (OB_SIZE.if_on()?, LIST_ITEMS.if_on()?);
        let has_gil = !list.py().library().is_free_threaded();
        (has_gil && list.is_exactly(CApi::symbols().PyList_Type())).then(|| Self {
            list: list.clone(),
            size_offset,
            items_offset,
        })
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Object<'py>> {
        let list = self.list.as_ptr();
        // SAFETY: the offsets are verified, an exact `list` stays one, and the GIL keeps it as it
        // is until the item has a reference of its own.
        unsafe {
            let size: usize = *list.byte_add(self.size_offset).cast();
            let items: *const Object<'py> = *list.byte_add(self.items_offset).cast();
            (index < size).then(|| (*items.add(index)).clone())
        }
    }
}

/// Moves `item` into the spare room of a list, as `append` would, or else gives it back.
///
/// # Safety
/// `list` is a `list`.
#[inline(always)]
pub(crate) unsafe fn append<'py>(list: &Object<'py>, item: Object<'py>) -> Option<Object<'py>> {
    let list = list.as_ptr();
    let Some(capacity) = LIST_CAPACITY.of::<isize>(list) else {
        return Some(item);
    };
    let (Some(size), Some(items)) = (
        OB_SIZE.of::<isize>(list),
        LIST_ITEMS.of::<*mut Object<'py>>(list),
    ) else {
        return Some(item);
    };
    // SAFETY: the offsets are verified, and `enable` switches that of the capacity on only with a
    // GIL. The array has `capacity` slots, which is -1 during a sort.
    unsafe {
        if *size >= *capacity {
            return Some(item);
        }
        (*items).offset(*size).write(item);
        *size += 1;
    }
    None
}

/// The length of a `dict`.
///
/// # Safety
/// `dict` is a `dict`, under the GIL or its lock.
#[inline(always)]
pub(crate) unsafe fn dict_size(dict: &Object<'_>) -> Option<isize> {
    // SAFETY: the offset is verified, and no other thread is writing the member.
    DICT_SIZE
        .of::<isize>(dict.as_ptr())
        .map(|size| unsafe { size.read() })
}

/// Where the items of a new list go.
///
/// # Safety
/// `list` is a `list` that no other code has seen.
#[inline]
pub(crate) unsafe fn new_list_slots(list: &Object<'_>) -> Option<*mut *mut PyObject> {
    // SAFETY: the offset is verified, and nothing else can touch the list.
    LIST_ITEMS
        .of::<*mut *mut PyObject>(list.as_ptr())
        .map(|items| unsafe { items.read() })
}

/// Where the items of a `tuple` are.
#[inline]
pub(crate) fn tuple_slots(tuple: &Object<'_>) -> Option<*mut *mut PyObject> {
    TUPLE_ITEMS.of(tuple.as_ptr())
}
