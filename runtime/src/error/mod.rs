//! The one error type.
//!
//! An exception's text comes from a copy made when it is caught (`snapshot`), or else from Python,
//! which may take attaching (`detached`). The outermost `attach` asks for the line before it returns.

mod builtin;
mod causes;
mod deferred;
mod detached;
mod exception;
#[cfg(feature = "worker")]
pub(crate) mod failure;
mod io;
mod lazy;
mod raised;
mod reuse;
mod snapshot;

use std::borrow::Cow;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::library::LoadError;
use crate::object::{Object, Python};
pub use builtin::Exception;
use deferred::Deferred;
pub(crate) use deferred::key_quote;
pub(crate) use detached::{Attaching, set_attaching};
use lazy::Lazy;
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
/// assert!(error.is(py, python_capi::Exception::ValueError));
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
    /// An `Environment` could not be prepared: a requirement or a header is wrong, or the installer failed.
    Environment,
    /// A Python exception. Failed conversions and argument checks are exceptions too.
    Exception,
    /// An error given to [`Error::other`].
    Other,
    /// A worker process ended, or broke its channel, while it had the job.
    Crashed,
    /// A job passed its time limit, so its worker process was killed.
    TimedOut,
}

/// The wrapper of a built-in exception class, such as `CApi::PyExc_TypeError`.
pub(crate) type Builtin = for<'py> fn(Python<'py>) -> Result<Object<'py>>;

enum Repr {
    Message(ErrorKind, String),
    Other(Box<dyn std::error::Error + Send + Sync>),
    /// An exception that is made only if Python gets to see it.
    Deferred(Deferred),
    /// The same, for one whose arguments are not a single text.
    Lazy(Lazy),
    Raised(Raised),
    /// From [`Error::with_cause`].
    Caused {
        error: Error,
        cause: Error,
    },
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

    /// A `TypeError`. [`Exception::error`] makes an exception of any built-in class.
    pub fn type_error(message: impl Into<String>) -> Self {
        Self::deferred(Exception::TypeError, message.into())
    }

    /// A `ValueError`.
    pub fn value_error(message: impl Into<String>) -> Self {
        Self::deferred(Exception::ValueError, message.into())
    }

    /// `raise self from cause`. The cause is this error's `source` in Rust.
    ///
    /// ```
    /// use python_capi::Exception;
    ///
    /// let error = Exception::ValueError.error("bad row").with_cause("x".parse::<u8>().unwrap_err());
    /// assert_eq!(format!("{error:?}"), "ValueError: bad row\nCaused by: ValueError: invalid digit found in string");
    /// ```
    #[must_use]
    pub fn with_cause(self, cause: impl Into<Self>) -> Self {
        let (error, cause) = (self, cause.into());
        Self::of(Repr::Caused { error, cause })
    }

    pub(crate) fn overflow_error(message: String) -> Self {
        Self::deferred(Exception::OverflowError, message)
    }

    /// The `TypeError` of a conversion.
    #[cold]
    pub(crate) fn expected(what: &str, got: &Object<'_>) -> Self {
        let name = got
            .static_type_name()
            .map_or_else(|| got.type_name().into(), Cow::from);
        Self::type_error(["expected ", what, ", got ", &name].concat())
    }

    /// Inlined, so that a program links only the classes that it names.
    #[inline(always)]
    pub(crate) fn deferred(class: Exception, message: String) -> Self {
        Self::of_text(class.wrapper(), class.name(), message.into())
    }

    #[cold]
    pub(crate) fn with_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::of(Repr::Message(kind, message.into()))
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::with_kind(ErrorKind::Unsupported, message)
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
        let mut repr = Arc::get_mut(&mut self.0);
        while let Some(Repr::Caused { error, .. }) = repr {
            repr = Arc::get_mut(&mut error.0);
        }
        if let Some(Repr::Deferred(deferred)) = repr {
            deferred.add_outer_step(step);
        }
        self
    }

    /// [`at`](Self::at), for an item of a sequence.
    #[cold]
    pub(crate) fn at_index(self, index: usize) -> Self {
        self.at(format_args!("[{index}]"))
    }

    /// Whether this holds an exception object, which may have a traceback.
    fn is_raised(&self) -> bool {
        match self.unwrapped().repr() {
            Repr::Caused { error, .. } => error.is_raised(),
            repr => matches!(repr, Repr::Raised(_)),
        }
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
            #[cfg(feature = "worker")]
            Repr::Other(error) => (error.downcast_ref::<failure::Failure>())
                .map_or(ErrorKind::Other, |failure| failure.kind),
            #[cfg(not(feature = "worker"))]
            Repr::Other(_) => ErrorKind::Other,
            Repr::Deferred(_) | Repr::Lazy(_) | Repr::Raised(_) => ErrorKind::Exception,
            Repr::Caused { error, .. } => error.kind(),
        }
    }

    /// The error that was given to [`Error::other`], if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        match self.repr() {
            Repr::Other(error) => error.downcast_ref(),
            Repr::Caused { error, .. } => error.downcast_ref(),
            _ => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.repr() {
            Repr::Message(_, message) => f.write_str(message),
            Repr::Other(error) => error.fmt(f),
            Repr::Deferred(deferred) => f.write_str(&deferred.summary()),
            Repr::Lazy(lazy) => f.write_str(&lazy.summary(self)),
            Repr::Caused { error, .. } => fmt::Display::fmt(error, f),
            Repr::Raised(raised) => f.write_str(&raised.summary(self)),
        }
    }
}

/// What `unwrap` and a failing `main` print: the line of `Display`, and then any traceback or sources.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.to_string();
        f.write_str(&line)?;
        if !self.is_raised() {
            return (self.sources()).try_for_each(|source| write!(f, "\nCaused by: {source}"));
        }
        if let Ok(traceback) = self.read(Self::traceback)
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
            Repr::Caused { cause, .. } => Some(cause),
            _ => None,
        }
    }
}
