//! `io::Error` and `OSError`, in both directions.

use std::io::{self, ErrorKind as Kind};
use std::sync::Arc;

use super::{Builtin, Error, Exception, Repr, Result};
use crate::capi::{CApi, plain};
use crate::object::{Object, Python};

/// A kind, and the subclass of `OSError` for it. Holding an `Exception` would link every class.
struct Subclass {
    kind: Kind,
    class: Builtin,
    name: &'static str,
}

const fn subclass(kind: Kind, class: Exception) -> Subclass {
    let (class, name) = (class.wrapper(), class.name());
    Subclass { kind, class, name }
}

static SUBCLASSES: [Subclass; 12] = [
    subclass(Kind::AlreadyExists, Exception::FileExistsError),
    subclass(Kind::BrokenPipe, Exception::BrokenPipeError),
    subclass(Kind::ConnectionAborted, Exception::ConnectionAbortedError),
    subclass(Kind::ConnectionRefused, Exception::ConnectionRefusedError),
    subclass(Kind::ConnectionReset, Exception::ConnectionResetError),
    subclass(Kind::Interrupted, Exception::InterruptedError),
    subclass(Kind::IsADirectory, Exception::IsADirectoryError),
    subclass(Kind::NotADirectory, Exception::NotADirectoryError),
    subclass(Kind::NotFound, Exception::FileNotFoundError),
    subclass(Kind::PermissionDenied, Exception::PermissionError),
    subclass(Kind::TimedOut, Exception::TimeoutError),
    subclass(Kind::WouldBlock, Exception::BlockingIOError),
];

/// An `OSError`, of the subclass for the error's code, or else for its kind.
pub(super) fn os_error<'py>(py: Python<'py>, error: &io::Error) -> Result<Object<'py>> {
    let message = plain::string(py, &error.to_string())?;
    let Some(code) = error.raw_os_error() else {
        let row = SUBCLASSES.iter().find(|row| row.kind == error.kind());
        let class = row.map_or_else(|| CApi::PyExc_OSError(py), |row| (row.class)(py))?;
        return plain::call(&class, &[&message]);
    };
    // Given a code, `OSError` picks the subclass itself.
    let class = CApi::PyExc_OSError(py)?;
    let code = CApi::PyLong_FromLongLong(py, code.into())?;
    if cfg!(windows) {
        plain::call(&class, &[&py.none()?, &message, &py.none()?, &code])
    } else {
        plain::call(&class, &[&code, &message])
    }
}

/// Raised into Python it is an `OSError`, of the subclass for its code or its kind.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::other(error)
    }
}

/// An `io::Error` comes back as it was. Any other error is wrapped, and is raised as itself if it
/// reaches Python. A subclass of `OSError` gives its kind, and all else the kind `Other`.
impl From<Error> for io::Error {
    fn from(mut error: Error) -> Self {
        if let Some(Repr::Other(inner)) = Arc::get_mut(&mut error.0)
            && let Some(original) = inner.downcast_mut::<Self>()
        {
            return std::mem::replace(original, Kind::Other.into());
        }
        Self::new(kind_of(&error), error)
    }
}

fn kind_of(error: &Error) -> Kind {
    let error = error.unwrapped();
    let ask_python = || {
        error.read(|error, py| {
            let fits = |row: &&Subclass| (row.class)(py).is_ok_and(|it| error.is_instance(&it));
            let row = SUBCLASSES.iter().find(fits);
            row.map_or("", |row| row.name).to_owned()
        })
    };
    let name = match error.repr() {
        Repr::Caused { error, .. } => return kind_of(error),
        Repr::Message(..) | Repr::Other(_) => {
            return error.downcast_ref().map_or(Kind::Other, io::Error::kind);
        }
        Repr::Deferred(deferred) => deferred.class_name.to_owned(),
        Repr::Raised(raised) if raised.snapshot.has_static_class() => {
            raised.snapshot.class_name().to_owned()
        }
        Repr::Raised(_) => ask_python().unwrap_or_default(),
        Repr::Lazy(lazy) => ask_python().unwrap_or_else(|_| lazy.class_name.to_owned()),
    };
    let row = SUBCLASSES.iter().find(|row| row.name == name);
    row.map_or(Kind::Other, |row| row.kind)
}
