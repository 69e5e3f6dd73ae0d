//! An exception's class name and message, copied when it is caught, without running Python code.
//!
//! For most built-in exceptions that is their whole text, which can then be shown with no GIL.
//! Only raw calls are made here: a wrapper's own error would need a snapshot in turn.

use std::ffi::{CStr, c_char, c_ulong};
use std::ptr::NonNull;

use crate::capi::CApi;
use crate::capi::catalog::layouts;
use crate::capi::wrapper::{borrowed, owned};
use crate::ffi::{Py_TPFLAGS_HEAPTYPE, PyObject};
use crate::object::{Object, inline};
use crate::process::OnceCell;

/// Longer text is not copied until it is asked for.
const LONGEST_TEXT: isize = 500;

#[derive(Default)]
pub(super) struct Snapshot {
    /// The `tp_name` of a static class, which never changes.
    static_name: Option<NonNull<c_char>>,
    /// With a `static_name` this is the message. Without one it is the name of the class.
    text: String,
    has_text: bool,
}

// SAFETY: the pointer is to constant text in a library that is never unloaded.
unsafe impl Send for Snapshot {}
// SAFETY: as for `Send`.
unsafe impl Sync for Snapshot {}

/// The offsets of three members of a class.
struct Offsets {
    name: usize,
    flags: usize,
    str: usize,
    /// The `tp_str` of `BaseException`, which shows a single argument as it is.
    base_str: usize,
}

#[inline]
fn offsets() -> Option<&'static Offsets> {
    static OFFSETS: OnceCell<Option<Offsets>> = OnceCell::new();
    let read = || {
        let str = layouts::TP_STR.get()?;
        let base = CApi::symbols().PyExc_BaseException().find()?;
        Some(Offsets {
            name: layouts::TP_NAME.get()?,
            flags: layouts::TP_FLAGS.get()?,
            str,
            // SAFETY: the symbol points at a static type, and the offset is verified for this build.
            base_str: unsafe { base.read().byte_add(str).cast::<usize>().read() },
        })
    };
    OFFSETS.get_or_init(read).as_ref()
}

impl Snapshot {
    /// Replaces the contents with those of `exception`.
    #[inline(always)]
    pub fn take(&mut self, exception: &Object<'_>) {
        let (class, text) = (exception.type_ptr(), &mut self.text);
        text.clear();
        // SAFETY: the offsets are verified for this build, and the exception keeps its class alive.
        (self.static_name, self.has_text) = unsafe {
            let flags = |at: &Offsets| class.byte_add(at.flags).cast::<c_ulong>().read();
            match offsets() {
                Some(at) if flags(at) & Py_TPFLAGS_HEAPTYPE == 0 => (
                    NonNull::new(class.byte_add(at.name).cast::<*mut c_char>().read()),
                    class.byte_add(at.str).cast::<usize>().read() == at.base_str
                        && copy_only_argument(exception, text).is_some(),
                ),
                _ => (None, copy_class_name(exception, text).is_some()),
            }
        };
    }

    pub fn class_name(&self) -> &str {
        let name = match self.static_name {
            // SAFETY: a class's name ends with NUL, and this one lives for good.
            Some(name) => unsafe { CStr::from_ptr(name.as_ptr()) }.to_str().ok(),
            None => self.has_text.then_some(self.text.as_str()),
        };
        let name = name.unwrap_or("Exception");
        name.rsplit_once('.').map_or(name, |(_module, name)| name)
    }

    /// What `str()` gives, if that is known.
    pub fn message(&self) -> Option<&str> {
        (self.has_text && self.static_name.is_some()).then_some(&self.text)
    }
}

fn copy_class_name(exception: &Object<'_>, text: &mut String) -> Option<()> {
    let class = exception.type_ptr();
    // SAFETY: the offset is verified for this build, and the exception keeps its class alive.
    unsafe {
        // Without the GIL, another thread could rename the class under a direct read.
        if let Some(name) = raw!(PyType_GetName(class)) {
            return copy_text(&or_clear(exception, name)?, text);
        }
        let name = class.byte_add(offsets()?.name).cast::<*const c_char>();
        text.push_str(&CStr::from_ptr(name.read()).to_string_lossy());
    }
    Some(())
}

/// # Safety
/// `result` is a new reference, or null with an exception pending.
#[inline]
unsafe fn or_clear<'py>(exception: &Object<'py>, result: *mut PyObject) -> Option<Object<'py>> {
    // SAFETY: the caller's promise.
    unsafe {
        if result.is_null() {
            raw!(PyErr_Clear());
        }
        owned(exception.py(), result)
    }
}

/// Copies the argument of an instance of a built-in exception class, if it has just one, a string.
#[inline(always)]
fn copy_only_argument(exception: &Object<'_>, text: &mut String) -> Option<()> {
    let (py, pointer) = (exception.py(), exception.as_ptr());
    // SAFETY: the object is an exception, and both calls give a new reference to its `args`.
    // That tuple keeps its item alive.
    unsafe {
        let arguments = raw!(PyException_GetArgs(pointer))
            .or_else(|| raw!(PyObject_GetAttrString(pointer, c"args".as_ptr())))?;
        let arguments = or_clear(exception, arguments)?;
        let tuple = arguments.as_ptr();
        match inline::tuple_items(&arguments) {
            Some([only]) => copy_text(only, text),
            None if arguments.is_exactly(CApi::symbols().PyTuple_Type())
                && raw!(PyTuple_Size(tuple))? == 1 =>
            {
                copy_text(&borrowed(py, raw!(PyTuple_GetItem(tuple, 0))?)?, text)
            }
            _ => None,
        }
    }
}

/// Copies the text of a short, exact `str`.
#[inline(always)]
fn copy_text(object: &Object<'_>, text: &mut String) -> Option<()> {
    if !object.is_exactly(CApi::symbols().PyUnicode_Type()) {
        return None;
    }
    let mut length = 0;
    // SAFETY: the object is a `str`, which keeps its strict UTF-8 form for as long as it lives.
    unsafe {
        let start = raw!(PyUnicode_AsUTF8AndSize(object.as_ptr(), &raw mut length))?;
        if start.is_null() {
            raw!(PyErr_Clear());
            return None;
        }
        let bytes = std::slice::from_raw_parts(start.cast(), length as usize);
        if length > LONGEST_TEXT {
            return None;
        }
        text.push_str(str::from_utf8_unchecked(bytes));
    }
    Some(())
}
