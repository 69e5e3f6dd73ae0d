//! Objects as text and bytes.

use std::ffi::{CStr, c_ulong};
use std::fmt;

use super::Object;
use crate::capi::catalog::offsets::{TP_FLAGS, TP_NAME};
use crate::capi::{CApi, plain};
use crate::error::{Error, Exception, Result};
use crate::ffi::Py_TPFLAGS_HEAPTYPE;

impl Object<'_> {
    /// Borrows the text of a `str`, without copying it.
    #[inline]
    pub fn as_str(&self) -> Result<&str> {
        if !self.is_a(CApi::symbols().PyUnicode_Type()) {
            return Err(Error::expected("a str", self));
        }
        let mut length = 0;
        // SAFETY: the object is a `str`, which keeps its UTF-8 form for as long as it lives.
        match unsafe { raw!(PyUnicode_AsUTF8AndSize(self.as_ptr(), &raw mut length)) } {
            // SAFETY: CPython gives `length` bytes of strict UTF-8, which never change.
            Some(text) if !text.is_null() => unsafe {
                Ok(str::from_utf8_unchecked(std::slice::from_raw_parts(
                    text.cast(),
                    length as usize,
                )))
            },
            _ => Err(self.encoding_failure()),
        }
    }

    #[cold]
    fn encoding_failure(&self) -> Error {
        let error = crate::capi::wrapper::failure(self.py(), "PyUnicode_AsUTF8AndSize");
        if !error.is(self.py(), Exception::UnicodeError) {
            return error;
        }
        let message =
            "expected a str that UTF-8 can encode, got one with a lone surrogate".to_owned();
        Error::deferred(Exception::UnicodeError, message)
    }

    /// Borrows the contents of a `bytes`, without copying them.
    #[inline]
    pub fn as_bytes(&self) -> Result<&[u8]> {
        if !self.is_a(CApi::symbols().PyBytes_Type()) {
            return Err(Error::expected("bytes", self));
        }
        // SAFETY: the object is a `bytes`, whose contents stay as they are while it lives.
        unsafe {
            let (start, length) = CApi::PyBytes_AsStringAndSize(self.py(), self)?;
            Ok(std::slice::from_raw_parts(start.cast(), length as usize))
        }
    }

    /// The text of a `str`, with lone surrogates escaped as Python prints them.
    pub(crate) fn escaped_text(&self) -> Result<String> {
        let bytes = CApi::PyUnicode_AsEncodedString(
            self.py(),
            self,
            Some(c"utf-8"),
            Some(c"backslashreplace"),
        )?;
        Ok(String::from_utf8_lossy(bytes.as_bytes()?).into_owned())
    }

    /// The name of this class as a traceback spells it: with its module, unless that is implied.
    pub(crate) fn class_name(&self) -> String {
        let attribute = |name| plain::attribute(self, name)?.escaped_text();
        let name = attribute(c"__qualname__").unwrap_or_else(|_| "<unknown>".to_owned());
        match attribute(c"__module__") {
            Ok(module) if !matches!(module.as_str(), "builtins" | "__main__") => {
                format!("{module}.{name}")
            }
            _ => name,
        }
    }

    /// The name of this object's type, for messages.
    pub(crate) fn type_name(&self) -> String {
        if let Some(name) = self.static_type_name() {
            return name.to_owned();
        }
        self.get_type()
            .map_or_else(|_| "<unknown>".to_owned(), |class| class.class_name())
    }

    /// The same, with no look-up, if the type is static: its `tp_name` is that name, and never changes.
    pub(crate) fn static_type_name(&self) -> Option<&str> {
        let class = self.type_ptr();
        // SAFETY: the offsets are verified for this build, and the object keeps its type alive.
        let name = unsafe {
            if TP_FLAGS.read::<c_ulong>(class)? & Py_TPFLAGS_HEAPTYPE != 0 {
                return None;
            }
            CStr::from_ptr(TP_NAME.read(class)?).to_str().ok()?
        };
        Some(name.strip_prefix("builtins.").unwrap_or(name))
    }

    /// Formatting must not fail: `to_string` would panic.
    fn show(&self, text: Result<Object<'_>>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(
            &text
                .and_then(|text| text.escaped_text())
                .unwrap_or_else(|_| format!("<unprintable {} object>", self.type_name())),
        )
    }
}

impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.show(CApi::PyObject_Str(self.py(), self), f)
    }
}

impl fmt::Debug for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.show(CApi::PyObject_Repr(self.py(), self), f)
    }
}
