//! The steps that generated wrappers are made of.

pub mod ensure;
mod precautions;
pub mod substitutes;

use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

pub use precautions::*;

pub use crate::capi::lookup::unless_missing;
pub use crate::capi::plain::{call, module_member};

use crate::capi::catalog::offsets;
use crate::capi::field::null_field;
use crate::error::{Error, Exception, Result};
use crate::ffi::{PyObject, PyTypeObject};
use crate::object::{Object, Python, inline};
use crate::symbol::untyped::UntypedSymbol;

/// An argument that C takes as a pointer.
pub trait IntoC {
    /// The pointer. An owned object's reference goes with it.
    fn into_c(self) -> *mut c_void;
}

impl IntoC for &Object<'_> {
    #[inline]
    fn into_c(self) -> *mut c_void {
        self.as_ptr().cast()
    }
}

impl IntoC for Object<'_> {
    #[inline]
    fn into_c(self) -> *mut c_void {
        self.into_ptr().cast()
    }
}

impl IntoC for &CStr {
    #[inline]
    fn into_c(self) -> *mut c_void {
        self.as_ptr().cast_mut().cast()
    }
}

impl<T: IntoC> IntoC for Option<T> {
    #[inline]
    fn into_c(self) -> *mut c_void {
        self.map_or(ptr::null_mut(), T::into_c)
    }
}

/// A slice's start. An empty one points at zeros, since C may glance at its first element.
#[inline]
pub fn first_element<T>(slice: &[T]) -> *const T {
    static ZEROS: [u128; 2] = [0; 2];
    if slice.is_empty() {
        ZEROS.as_ptr().cast()
    } else {
        slice.as_ptr()
    }
}

/// A slice's length as the integer that C wants.
#[inline]
pub fn length<T: TryFrom<usize>>(length: usize, function: &str, parameter: &str) -> Result<T> {
    T::try_from(length).map_err(|_| {
        Error::overflow_error(format!(
            "{function}: a length of {length} is too large for `{parameter}`"
        ))
    })
}

/// The check for `range`.
#[inline]
pub fn require_range(
    value: i128,
    low: i64,
    high: i64,
    function: &str,
    parameter: &str,
) -> Result<()> {
    #[cold]
    fn refuse(value: i128, low: i64, high: i64, function: &str, parameter: &str) -> Error {
        Error::value_error(format!(
            "{function}: `{parameter}` must be from {low} to {high}, got {value}"
        ))
    }
    if (low.into()..=high.into()).contains(&value) {
        Ok(())
    } else {
        Err(refuse(value, low, high, function, parameter))
    }
}

/// One alternative of `is`.
#[derive(Clone, Copy)]
pub enum Kind {
    /// The symbol is the type.
    StaticType(&'static UntypedSymbol),
    /// The symbol points at the type.
    PointedType(&'static UntypedSymbol),
    /// The object's type has `__next__`.
    Iterator,
}

impl Kind {
    /// `None` for a type that this Python lacks, of which nothing is an instance.
    #[inline]
    unsafe fn class(self) -> Option<NonNull<PyTypeObject>> {
        match self {
            Self::StaticType(symbol) => Some(symbol.find()?.cast()),
            // SAFETY: the caller says that the symbol is a pointer variable.
            Self::PointedType(symbol) => NonNull::new(unsafe { symbol.find()?.cast().read() }),
            Self::Iterator => None,
        }
    }
}

/// The check for `is`, on the real type: `__class__` cannot fool it.
///
/// # Safety
/// Each symbol is what its [`Kind`] says.
#[inline(always)]
pub unsafe fn require_kind(
    object: &Object<'_>,
    kinds: &[Kind],
    function: &str,
    parameter: &str,
) -> Result<()> {
    // Only the commonest case is inlined: an object of exactly the first type.
    if let [Kind::StaticType(first), ..] = kinds
        && inline::has_type(object, first) == Some(true)
    {
        return Ok(());
    }
    // SAFETY: the caller vouches that each symbol is what its kind says.
    unsafe { require_any_kind(object, kinds, function, parameter) }
}

#[inline(never)]
unsafe fn require_any_kind(
    object: &Object<'_>,
    kinds: &[Kind],
    function: &str,
    parameter: &str,
) -> Result<()> {
    let matches = |kind: &Kind| match kind {
        Kind::Iterator => is_iterator(object),
        // SAFETY: the caller vouches that each symbol is what its kind says.
        _ => unsafe { kind.class() }.is_some_and(|class| object.has_base(class.as_ptr())),
    };
    if kinds.iter().any(matches) {
        Ok(())
    } else {
        // SAFETY: the caller vouches that each symbol is what its kind says.
        Err(unsafe { wrong_kind(object, kinds, function, parameter) })
    }
}

fn is_iterator(object: &Object<'_>) -> bool {
    let class = object.type_ptr();
    // SAFETY: the thread is attached, the object keeps its type alive, and the member is a pointer.
    unsafe {
        let answer = raw!(PyIter_Check(object.as_ptr())).map(|answer| answer != 0);
        // 3.7 has the test only as a macro. A type has `__next__` exactly when it has the slot.
        answer
            .or_else(|| Some(offsets::TP_ITERNEXT.read::<usize>(class)? != 0))
            .unwrap_or_else(|| {
                raw!(PyObject_HasAttrString(class.cast(), c"__next__".as_ptr())) == Some(1)
            })
    }
}

#[cold]
unsafe fn wrong_kind(
    object: &Object<'_>,
    kinds: &[Kind],
    function: &str,
    parameter: &str,
) -> Error {
    let name = |kind: &Kind| match kind {
        Kind::Iterator => Some("an iterator".to_owned()),
        // SAFETY: the caller vouches that the symbol gives a live type.
        _ => unsafe { borrowed(object.py(), kind.class()?.as_ptr().cast()) }
            .map(|class| class.class_name()),
    };
    let expected = Vec::from_iter(kinds.iter().filter_map(name)).join(" or ");
    wrong_type(&expected, object, function, parameter)
}

/// The error for an argument that is not `expected`.
#[cold]
pub(super) fn wrong_type(expected: &str, got: &Object<'_>, function: &str, name: &str) -> Error {
    let got = got.type_name();
    Error::type_error(format!(
        "{function}: `{name}` must be {expected}, got {got}"
    ))
}

/// Takes a pending exception into an error.
#[inline]
pub fn ask(py: Python<'_>) -> Result<()> {
    // SAFETY: `py` proves that the thread is attached.
    match unsafe { raw!(PyErr_Occurred()) } {
        Some(class) if !class.is_null() => Err(failure(py, "a call")),
        _ => Ok(()),
    }
}

/// As [`ask`], releasing the call's result if there is an exception.
///
/// # Safety
/// `result` is null or a reference that the caller owns.
#[inline]
pub unsafe fn ask_owning(py: Python<'_>, result: *mut PyObject) -> Result<()> {
    // SAFETY: the caller owns any reference in `result`.
    ask(py).inspect_err(|_| drop(unsafe { owned(py, result) }))
}

/// The error of a call that reported failure.
#[cold]
pub fn failure(py: Python<'_>, function: &str) -> Error {
    Error::take(py).unwrap_or_else(|| silent_failure(function))
}

#[cold]
fn silent_failure(function: &str) -> Error {
    Error::deferred(
        Exception::SystemError,
        format!("{function} failed without setting an exception"),
    )
}

/// A result that the contract says is never NULL.
#[inline]
pub fn present<T>(value: Option<T>, function: &str) -> Result<T> {
    value.ok_or_else(|| silent_failure(function))
}

/// Adopts a new reference.
///
/// # Safety
/// `pointer` is null or a reference that the caller owns.
#[inline]
pub unsafe fn owned(py: Python<'_>, pointer: *mut PyObject) -> Option<Object<'_>> {
    // SAFETY: the caller gives up the reference.
    NonNull::new(pointer).map(|pointer| unsafe { Object::from_non_null(py, pointer) })
}

/// Adopts a new reference, or takes the exception that NULL stands for.
///
/// # Safety
/// As for [`owned`].
#[inline]
pub unsafe fn new_object<'py>(
    py: Python<'py>,
    pointer: *mut PyObject,
    function: &str,
) -> Result<Object<'py>> {
    // SAFETY: the caller gives up any reference in `pointer`.
    unsafe { owned(py, pointer) }.ok_or_else(|| failure(py, function))
}

/// Adds a reference to a borrowed one.
///
/// # Safety
/// `pointer` is null or a live object.
#[inline]
pub unsafe fn borrowed(py: Python<'_>, pointer: *mut PyObject) -> Option<Object<'_>> {
    // SAFETY: the caller keeps the object alive; the temporary is never dropped, and its clone owns
    // a reference.
    unsafe { owned(py, pointer) }.map(|object| Object::clone(&ManuallyDrop::new(object)))
}

/// Copies a returned string.
///
/// # Safety
/// `text` is null, or has `length` bytes, or else ends with NUL.
pub unsafe fn copy_string(
    text: *const c_char,
    length: Option<usize>,
    function: &str,
) -> Result<Option<String>> {
    if text.is_null() {
        return Ok(None);
    }
    // SAFETY: the caller vouches for `length` bytes, or for a NUL at the end.
    let bytes = unsafe {
        length.map_or_else(
            || CStr::from_ptr(text).to_bytes(),
            |length| std::slice::from_raw_parts(text.cast(), length),
        )
    };
    match str::from_utf8(bytes) {
        Ok(text) => Ok(Some(text.to_owned())),
        Err(error) => Err(Error::value_error(format!(
            "{function} returned a string that is not UTF-8: {error}"
        ))),
    }
}

/// The object that a data symbol is.
///
/// # Safety
/// The symbol is an object.
#[inline]
pub unsafe fn static_object<'py>(py: Python<'py>, symbol: &UntypedSymbol) -> Result<Object<'py>> {
    // SAFETY: the caller vouches that the symbol is an object; static objects are never freed.
    let object = ManuallyDrop::new(unsafe { Object::from_non_null(py, symbol.get()?.cast()) });
    Ok(Object::clone(&object))
}

/// The object that a data symbol points at.
///
/// # Safety
/// The symbol holds null or a pointer to a live object.
#[inline]
pub unsafe fn pointed_object<'py>(py: Python<'py>, symbol: &UntypedSymbol) -> Result<Object<'py>> {
    // SAFETY: the caller vouches that the symbol holds null or a live object.
    unsafe { borrowed(py, symbol.get()?.cast().read()) }.ok_or_else(|| null_field(symbol.name()))
}
