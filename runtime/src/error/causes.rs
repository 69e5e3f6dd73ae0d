//! An error's causes, in both directions: Python's `__cause__` and Rust's `source`.

use std::fmt;

use super::exception::instantiate;
use super::io::os_error;
use super::{Error, ErrorKind, Result};
use crate::capi::{CApi, plain};
use crate::object::{Handle, Object, Python};

/// How many causes are followed. A chain in either language can be endless.
const MAX_CAUSES: usize = 64;

type DynError<'a> = &'a (dyn std::error::Error + 'static);

/// One step of an exception's `source` chain: where an exception was raised, or its cause's line.
#[derive(Debug)]
pub(super) struct Link {
    text: String,
    /// What the text is about. Python gets it back if this chain is raised inside another error.
    exception: Handle,
    next: Option<Box<Link>>,
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Link {
    fn source(&self) -> Option<DynError<'_>> {
        Some(self.next.as_deref()?)
    }
}

/// The place of `exception`, and then each cause that Python would print, with its place.
pub(super) fn links(exception: &Object<'_>) -> Option<Box<Link>> {
    let (mut steps, mut last) = (Vec::new(), exception.clone());
    for count in 0..=MAX_CAUSES {
        steps.extend(place(&last).ok().flatten().map(|text| (text, last.clone())));
        let Ok(Some((prefix, cause))) = cause_of(&last) else {
            break;
        };
        if cause.is(exception) || steps.iter().any(|(_, earlier)| earlier.is(&cause)) {
            break;
        }
        let text = match count {
            MAX_CAUSES => "further causes are left out".to_owned(),
            _ => format!("{prefix}{}", Error::from_value(cause.clone())),
        };
        steps.push((text, cause.clone()));
        last = cause;
    }
    steps.into_iter().rfold(None, |next, (text, exception)| {
        let exception = Handle::new(exception);
        Some(Box::new(Link {
            text,
            exception,
            next,
        }))
    })
}

/// The cause or else the context, after the words that tell them apart.
fn cause_of<'py>(exception: &Object<'py>) -> Result<Option<(&'static str, Object<'py>)>> {
    let py = exception.py();
    if let Some(cause) = CApi::PyException_GetCause(py, exception)? {
        return Ok(Some(("", cause)));
    }
    let is_hidden =
        CApi::PyObject_IsTrue(py, &plain::attribute(exception, c"__suppress_context__")?)?;
    let context = CApi::PyException_GetContext(py, exception)?.filter(|_| !is_hidden);
    Ok(context.map(|context| ("while handling ", context)))
}

/// The two ends of the traceback. The inner one is often in a library, and the outer one the user's.
fn place(exception: &Object<'_>) -> Result<Option<String>> {
    let describe = |entry: &Object<'_>| -> Result<String> {
        let code = plain::attribute(&plain::attribute(entry, c"tb_frame")?, c"f_code")?;
        let file = plain::attribute(&code, c"co_filename")?;
        let line = plain::attribute(entry, c"tb_lineno")?;
        let function = plain::attribute(&code, c"co_name")?;
        Ok(format!("{file}, line {line}, in {function}"))
    };
    let Some(outer) = CApi::PyException_GetTraceback(exception.py(), exception)? else {
        return Ok(None);
    };
    let mut inner = outer.clone();
    while let next = plain::attribute(&inner, c"tb_next")?
        && !next.is_none()
    {
        inner = next;
    }
    Ok(Some(match inner.is(&outer) {
        true => format!("at {}", describe(&inner)?),
        false => format!(
            "at {}, reached from {}",
            describe(&inner)?,
            describe(&outer)?
        ),
    }))
}

impl Error {
    pub(super) fn sources(&self) -> impl Iterator<Item = DynError<'_>> {
        let first = std::error::Error::source(self);
        std::iter::successors(first, |source| source.source()).take(MAX_CAUSES)
    }

    /// A new exception for an error that holds none, with its sources as its `__cause__` and so on.
    pub(super) fn new_exception<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let exception = from_rust(py, self)?;
        let mut last = exception.clone();
        for source in self.sources() {
            let original = match source.downcast_ref::<Link>() {
                Some(link) => Some(link.exception.bind(py).clone()),
                None => exception_in(source).map(|it| it.value(py)).transpose()?,
            };
            // An exception of Python's has its own causes already.
            if original.is_some() {
                CApi::PyException_SetCause(py, &last, original)?;
                break;
            }
            let cause = from_rust(py, source)?;
            CApi::PyException_SetCause(py, &last, Some(cause.clone()))?;
            last = cause;
        }
        Ok(exception)
    }
}

/// The exception that `error` is, or that `Error::other` and `io::Error` have wrapped in it.
pub(super) fn exception_in(mut error: DynError<'_>) -> Option<&Error> {
    while let Some(inner) = error.downcast_ref().and_then(std::io::Error::get_ref) {
        error = inner;
    }
    let error = error.downcast_ref().map(Error::unwrapped);
    error.filter(|error| error.kind() == ErrorKind::Exception)
}

/// An `OSError` for an `io::Error`, and a `RuntimeError` for any other.
fn from_rust<'py>(py: Python<'py>, error: DynError<'_>) -> Result<Object<'py>> {
    #[cfg(feature = "worker")]
    if let Some(failure) = error.downcast_ref().and_then(super::failure::Failure::of) {
        return failure.to_exception(py);
    }
    let wrapped = || error.downcast_ref::<Error>()?.downcast_ref();
    match error.downcast_ref().or_else(wrapped) {
        Some(error) => os_error(py, error),
        None => instantiate(&CApi::PyExc_RuntimeError(py)?, &error.to_string()),
    }
}
