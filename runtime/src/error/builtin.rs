//! The built-in exception classes.

use super::{Builtin, Result};
use crate::capi::{CApi, plain};
use crate::object::{Object, Python};

macro_rules! exception {
    ($($class:ident = $wrapper:path, $doc:literal;)*) => {
        /// A built-in exception class. It makes an [`Error`](crate::Error) with no token, and tests one.
        ///
        /// ```
        /// use python_capi::{Exception, Python};
        ///
        /// let error = Exception::KeyError.error("absent");
        /// assert_eq!(error.to_string(), "KeyError: 'absent'");
        /// assert!(Python::attach(|py| Ok(error.is(py, Exception::LookupError)))?);
        /// # Ok::<(), python_capi::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Exception {
            $(#[doc = $doc] $class,)*
            /// The class `ExceptionGroup`. Python has it from 3.11.
            ExceptionGroup,
        }

        // These are inlined so that a program links the symbols of only the classes that it names.
        impl Exception {
            #[inline(always)]
            pub(crate) const fn wrapper(self) -> Builtin {
                match self {
                    $(Self::$class => $wrapper,)*
                    Self::ExceptionGroup => exception_group,
                }
            }

            #[inline(always)]
            pub(crate) const fn name(self) -> &'static str {
                match self {
                    $(Self::$class => stringify!($class),)*
                    Self::ExceptionGroup => "ExceptionGroup",
                }
            }
        }
    };
}
with_exception_classes!(exception);

impl Exception {
    /// The class object, or an error of the kind `MissingSymbol` if this Python is too old to have it.
    #[inline]
    pub fn class(self, py: Python<'_>) -> Result<Object<'_>> {
        self.wrapper()(py)
    }
}

/// The one built-in class that has no symbol. It came with its base, which has one.
fn exception_group(py: Python<'_>) -> Result<Object<'_>> {
    CApi::PyExc_BaseExceptionGroup(py)?;
    plain::module_member(py, "builtins", "ExceptionGroup")
}
