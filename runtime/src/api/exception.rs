//! Exceptions made from Rust values, and from the standard library's errors.

use std::any::Any;
use std::borrow::Cow;
use std::mem::take;
use std::str::Utf8Error;
use std::string::FromUtf8Error;

use crate::api::IntoPython;
use crate::capi::CApi;
use crate::error::{Error, Exception, key_quote};

impl Exception {
    /// An exception of this class. Nothing is converted until Python needs it, so this takes no token.
    ///
    /// A Rust tuple is several arguments, and `()` is none. Anything else is one, even a
    /// [`Handle`](crate::Handle) of a `tuple`. If the class refuses its arguments, Python sees that
    /// refusal instead. Showing the error needs Python only if the argument is not text.
    ///
    /// ```
    /// use python_capi::Exception;
    ///
    /// # python_capi::Python::attach(|py| {
    /// let key = py.eval("(1, 2)")?;
    /// assert_eq!(Exception::KeyError.error(key.unbind()).to_string(), "KeyError: (1, 2)");
    /// assert_eq!(Exception::OSError.error((2, "gone")).to_string(), "FileNotFoundError: [Errno 2] gone");
    /// assert_eq!(Exception::StopIteration.error(()).to_string(), "StopIteration");
    /// # Ok(()) }).unwrap();
    /// ```
    #[inline]
    pub fn error<A>(self, mut arguments: A) -> Error
    where
        A: for<'py> IntoPython<'py> + Send + Sync + 'static,
    {
        // These refuse a text, and need more than no argument.
        if let Self::BaseExceptionGroup
        | Self::ExceptionGroup
        | Self::UnicodeDecodeError
        | Self::UnicodeEncodeError
        | Self::UnicodeTranslateError = self
        {
            return self.lazy(arguments, None);
        }
        let message = match (self, take_text(&mut arguments)) {
            (Self::KeyError, Some(key)) if key_quote(&key).is_none() => {
                return self.lazy(key, None);
            }
            (_, Some(text)) => return Error::of_text(self.wrapper(), self.name(), text),
            // With no argument, these show their missing message as `None`.
            (Self::SyntaxError | Self::IndentationError | Self::TabError, None) => None,
            (_, None) => <dyn Any>::is::<()>(&arguments).then(String::new),
        };
        self.lazy(arguments, message)
    }

    /// `message` is what `str()` will give, if that is known.
    #[inline]
    fn lazy<A>(self, arguments: A, message: Option<String>) -> Error
    where
        A: for<'py> IntoPython<'py> + Send + 'static,
    {
        let class = self.wrapper();
        Error::lazy(
            self.name(),
            message,
            Box::new(move |py| match arguments.into_python(py)? {
                only if !A::IS_TUPLE.0 => class(py)?.call((only,)),
                unit if unit.is_none() => class(py)?.call(()),
                tuple => CApi::PyObject_Call(py, &class(py)?, &tuple, None),
            }),
        )
    }
}

/// Moves the text out of `value`, if it is one.
#[inline(always)]
fn take_text(value: &mut dyn Any) -> Option<Cow<'static, str>> {
    (value.downcast_ref::<&str>().map(|&text| text.into()))
        .or_else(|| value.downcast_mut::<String>().map(|text| take(text).into()))
        .or_else(|| {
            value
                .downcast_mut::<Box<str>>()
                .map(|text| take(text).into_string().into())
        })
        .or_else(|| value.downcast_mut().map(take))
}

macro_rules! standard_errors {
    ($($class:ident: $($error:ty),*;)*) => {$($(
        #[doc = concat!("Python's `", stringify!($class), "`.")]
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Exception::$class.error(error.to_string())
            }
        }
    )*)*};
}

standard_errors! {
    ValueError: std::num::ParseIntError, std::num::ParseFloatError, std::str::ParseBoolError,
        std::char::ParseCharError, std::char::CharTryFromError, std::net::AddrParseError,
        std::array::TryFromSliceError, std::ffi::NulError;
    OverflowError: std::num::TryFromIntError;
    MemoryError: std::collections::TryReserveError;
}

/// The `UnicodeDecodeError` that `bytes.decode` raises.
impl From<FromUtf8Error> for Error {
    fn from(error: FromUtf8Error) -> Self {
        decode_error(error.utf8_error(), error.into_bytes())
    }
}

/// A `UnicodeDecodeError` with an empty `object`, since this error does not have the bytes.
impl From<Utf8Error> for Error {
    fn from(error: Utf8Error) -> Self {
        decode_error(error, Vec::new())
    }
}

fn decode_error(error: Utf8Error, bytes: Vec<u8>) -> Error {
    let start = error.valid_up_to();
    let first = bytes.get(start);
    let (end, reason) = match (error.error_len(), first) {
        (None, _) => (bytes.len().max(start + 1), "unexpected end of data"),
        (Some(length), None) => (start + length, "invalid sequence"),
        (Some(length), Some(0xc2..=0xf4)) => (start + length, "invalid continuation byte"),
        (Some(length), Some(_)) => (start + length, "invalid start byte"),
    };
    let place = match first {
        Some(byte) if end == start + 1 => format!("byte {byte:#04x} in position {start}"),
        _ => format!("bytes in position {start}-{}", end - 1),
    };
    let message = format!("'utf-8' codec can't decode {place}: {reason}");
    Exception::UnicodeDecodeError.lazy(("utf-8", bytes, start, end, reason), Some(message))
}
