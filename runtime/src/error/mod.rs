//! The one error type.
//!
//! An exception's text comes from a copy made when it is caught (`snapshot`), or else from Python,
//! which may take attaching (`detached`). The outermost `attach` asks for the line before it returns.

mod causes;
mod detached;
mod exception;
mod raised;
mod reuse;
mod snapshot;

use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::capi::CApi;
use crate::library::LoadError;
use crate::object::{Object, Python};
pub(crate) use detached::{Attaching, set_attaching};
use raised::Raised;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A Python exception, a failure to find or bind Python, or an error of your own.
///
/// It can be sent to, shown on and dropped on any thread. An exception shows as
/// `TypeName: message`, and with `{:?}` its traceback follows. Its
/// [`source`](std::error::Error::source) chain gives its place, and its causes with theirs.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let error = py.eval("int('x')").unwrap_err();
/// assert!(error.is_instance(&python_capi::CApi::PyExc_ValueError(py)?));
/// assert!(error.to_string().starts_with("ValueError: invalid literal"));
/// assert!(format!("{error:?}").contains("Traceback"));
/// # Ok(()) }).unwrap();
/// ```
pub struct Error(ManuallyDrop<Arc<Repr>>); // Shared only with a thread that is fetching an exception's text.

/// What went wrong, broadly.
///
/// ```
/// use python_capi::{ErrorKind, Python};
///
/// match Python::attach(|py| py.run("print('hello')")) {
///     Err(error) if error.kind() == ErrorKind::NotFound => eprintln!("plugins are off: {error}"),
///     outcome => outcome?,
/// }
/// # Ok::<(), python_capi::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No usable Python was found, or none is loaded yet.
    NotFound,
    /// The process already has a Python, and another one or other settings were asked for.
    AlreadyLoaded,
    /// Python was found, but did not start.
    Start,
    /// Python has been finalised, or is being.
    Finalized,
    /// The loaded Python lacks a symbol.
    MissingSymbol,
    /// The loaded Python, or the place of the call, cannot support what was asked.
    Unsupported,
    /// A Python exception. Failed conversions and argument checks are exceptions too.
    Exception,
    /// An error given to [`Error::other`].
    Other,
}

/// The wrapper of a built-in exception class, such as `CApi::PyExc_TypeError`.
pub(crate) type Builtin = for<'py> fn(Python<'py>) -> Result<Object<'py>>;

enum Repr {
    Message(ErrorKind, String),
    Other(Box<dyn std::error::Error + Send + Sync>),
    /// An exception that is made only if Python gets to see it.
    Deferred {
        class: Builtin,
        class_name: &'static str,
        message: String,
        place: String,
    },
    Raised(Raised),
}

impl Error {
    fn of(repr: Repr) -> Self {
        Self(ManuallyDrop::new(Arc::new(repr)))
    }

    fn repr(&self) -> &Repr {
        &self.0
    }

    /// Carries an error of your own. Raised into Python it is a `RuntimeError`, or an `OSError`
    /// if it is an [`io::Error`](std::io::Error), and its sources are its chain of `__cause__`.
    /// An exception that is wrapped, directly or in an `io::Error`, is raised as itself.
    ///
    /// ```
    /// use python_capi::Error;
    ///
    /// let error = "x".parse::<u8>().map_err(Error::other).unwrap_err();
    /// assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
    /// ```
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::of(Repr::Other(error.into()))
    }

    /// A `TypeError`.
    pub fn type_error(message: impl Into<String>) -> Self {
        Self::deferred(CApi::PyExc_TypeError, "TypeError", message.into())
    }

    /// A `ValueError`.
    pub fn value_error(message: impl Into<String>) -> Self {
        Self::deferred(CApi::PyExc_ValueError, "ValueError", message.into())
    }

    pub(crate) fn overflow_error(message: String) -> Self {
        Self::deferred(CApi::PyExc_OverflowError, "OverflowError", message)
    }

    /// The `TypeError` of a conversion.
    #[cold]
    pub(crate) fn expected(what: &str, got: &Object<'_>) -> Self {
        Self::type_error(format!("expected {what}, got {}", got.type_name()))
    }

    #[cold]
    pub(crate) fn deferred(class: Builtin, class_name: &'static str, message: String) -> Self {
        Self::of(Repr::Deferred {
            class,
            class_name,
            message,
            place: String::new(),
        })
    }

    #[cold]
    pub(crate) fn with_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::of(Repr::Message(kind, message.into()))
    }

    pub(crate) fn from_load(error: LoadError) -> Self {
        match error {
            LoadError::NotFound(text) => Self::with_kind(ErrorKind::NotFound, text),
            LoadError::AlreadyLoaded(text) => Self::with_kind(ErrorKind::AlreadyLoaded, text),
            LoadError::Start(text) => Self::with_kind(ErrorKind::Start, text),
            LoadError::MissingSymbol(text) => Self::with_kind(ErrorKind::MissingSymbol, text),
        }
    }

    /// Says where in a collection a conversion failed, such as `[2]`. Outer steps come later.
    /// What Python code raised is left as it is.
    #[cold]
    pub(crate) fn at(mut self, step: fmt::Arguments<'_>) -> Self {
        if let Some(Repr::Deferred { place, .. }) = Arc::get_mut(&mut self.0) {
            place.insert_str(0, &step.to_string());
        }
        self
    }

    /// The exception that `Error::other` and `io::Error` have wrapped, or else `self`.
    fn unwrapped(&self) -> &Self {
        match self.repr() {
            Repr::Other(inner) => causes::exception_in(&**inner).unwrap_or(self),
            _ => self,
        }
    }

    /// What went wrong, broadly.
    pub fn kind(&self) -> ErrorKind {
        match self.repr() {
            Repr::Message(kind, _) => *kind,
            Repr::Other(_) => ErrorKind::Other,
            Repr::Deferred { .. } | Repr::Raised(_) => ErrorKind::Exception,
        }
    }

    /// The error that was given to [`Error::other`], if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        match self.repr() {
            Repr::Other(error) => error.downcast_ref(),
            _ => None,
        }
    }
}

/// A conversion's message, with the place in a collection where it failed.
fn placed(message: &str, place: &str) -> String {
    if place.is_empty() {
        message.to_owned()
    } else {
        format!("{message} at {place}")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.repr() {
            Repr::Message(_, message) => f.write_str(message),
            Repr::Other(error) => error.fmt(f),
            Repr::Deferred {
                class_name,
                message,
                place,
                ..
            } => write!(f, "{class_name}: {}", placed(message, place)),
            Repr::Raised(raised) => f.write_str(&raised.summary(self)),
        }
    }
}

/// What `unwrap` and a failing `main` print: the line of `Display`, and then any traceback or sources.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.to_string();
        f.write_str(&line)?;
        let error = self.unwrapped();
        if !matches!(error.repr(), Repr::Raised(_)) {
            return (self.sources()).try_for_each(|source| write!(f, "\nCaused by: {source}"));
        }
        if let Ok(traceback) = error.read(Self::traceback)
            // An exception that was never raised has nothing to add to its line.
            && traceback.lines().count() > line.split('\n').count()
        {
            write!(f, "\n{}", traceback.trim_end())?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self.repr() {
            Repr::Other(error) => error.source(),
            Repr::Raised(raised) => Some(raised.links(self)?),
            _ => None,
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::other(error)
    }
}
