//! An exception's class name and message, copied when it is caught, without running Python code.
//!
//! For most built-in exceptions that is their whole text, which can then be shown with no GIL.

use std::ffi::{CStr, c_char, c_ulong};
use std::ptr::NonNull;

use crate::capi::CApi;
use crate::capi::catalog::offsets::{TP_FLAGS, TP_NAME, TP_STR};
use crate::capi::wrapper::owned;
use crate::ffi::{Py_TPFLAGS_HEAPTYPE, PyObject};
use crate::object::{Object, inline};

/// Longer text is not copied until it is asked for.
const LONGEST_TEXT: usize = 500;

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

impl Snapshot {
    /// Replaces the contents with as much as can be copied. `None` if that was not everything.
    #[inline(always)]
    pub fn take(&mut self, exception: &Object<'_>) -> Option<()> {
        (self.static_name, self.has_text) = (None, false);
        let class = exception.type_ptr();
        // SAFETY: the offsets are verified for this build, the exception keeps its class alive,
        // and `BaseException` is a static type.
        unsafe {
            let flags = TP_FLAGS.read::<c_ulong>(class);
            if flags.is_none_or(|flags| flags & Py_TPFLAGS_HEAPTYPE != 0) {
                // Without the GIL, another thread could rename the class under a direct read.
                return match raw!(PyType_GetName(class)) {
                    Some(name) => self.copy(or_clear(exception, name)?.as_str().ok()?),
                    None => self.copy(CStr::from_ptr(TP_NAME.read(class)?).to_str().ok()?),
                };
            }
            self.static_name = Some(TP_NAME.read(class)?);
            // The `str()` of `BaseException` shows a single argument as it is.
            let base = CApi::symbols().PyExc_BaseException().find()?.read();
            if TP_STR.read::<usize>(class)? != TP_STR.read::<usize>(base)? {
                return None;
            }
        }
        self.copy_only_argument(exception)
    }

    /// Copies the argument of a built-in exception, if it has just one, an exact `str`.
    #[inline(always)]
    fn copy_only_argument(&mut self, exception: &Object<'_>) -> Option<()> {
        let (py, pointer) = (exception.py(), exception.as_ptr());
        // SAFETY: the object is an exception, and both calls give a new reference to its `args`.
        let arguments = unsafe {
            let arguments = raw!(PyException_GetArgs(pointer))
                .or_else(|| raw!(PyObject_GetAttrString(pointer, c"args".as_ptr())))?;
            or_clear(exception, arguments)?
        };
        let fetched;
        let only = match inline::tuple_items(&arguments) {
            Some([only]) => only,
            None if CApi::PyTuple_Size(py, &arguments).ok()? == 1 => {
                fetched = CApi::PyTuple_GetItem(py, &arguments, 0).ok()?;
                &fetched
            }
            _ => return None,
        };
        let is_text = only.is_exactly(CApi::symbols().PyUnicode_Type());
        self.copy(is_text.then(|| only.as_str())?.ok()?)
    }

    #[inline(always)]
    fn copy(&mut self, text: &str) -> Option<()> {
        self.text.clear();
        self.has_text = text.len() <= LONGEST_TEXT;
        self.has_text.then(|| self.text.push_str(text))
    }

    pub fn has_static_class(&self) -> bool {
        self.static_name.is_some()
    }

    pub fn class_name(&self) -> &str {
        let name = match self.static_name {
            // SAFETY: a class's name ends with NUL, and this one lives for good.
            Some(name) => unsafe { CStr::from_ptr(name.as_ptr()) }.to_str().ok(),
            None => self.has_text.then_some(&*self.text),
        };
        let name = name.unwrap_or("Exception");
        name.rsplit_once('.').map_or(name, |(_module, name)| name)
    }

    /// What `str()` gives, if that is known.
    pub fn message(&self) -> Option<&str> {
        (self.has_text && self.static_name.is_some()).then_some(&self.text)
    }
}

/// Clears a failure, where a wrapper would take a snapshot of it, and with no memory fail again.
///
/// # Safety
/// `result` is a new reference, or null with an exception pending.
#[inline]
unsafe fn or_clear<'py>(exception: &Object<'py>, result: *mut PyObject) -> Option<Object<'py>> {
    // SAFETY: `exception` proves attachment, and the caller owns any reference in `result`.
    unsafe {
        if result.is_null() {
            raw!(PyErr_Clear());
        }
        owned(exception.py(), result)
    }
}
