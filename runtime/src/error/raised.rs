//! An exception object inside an error, its one-line summary, `TypeName: message`, and its causes.

use super::causes::{self, Link};
use super::snapshot::Snapshot;
use super::{Error, Repr};
use crate::capi::CApi;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

#[derive(Default)]
pub(super) struct Raised {
    /// An instance of `BaseException`. It is `None` only while this waits to be reused.
    pub exception: Option<Handle>,
    pub snapshot: Snapshot,
    pub summary: OnceCell<String>,
    pub links: OnceCell<Option<Box<Link>>>,
}

impl Raised {
    pub fn exception<'py>(&self, py: Python<'py>) -> &Object<'py> {
        // SAFETY: this is reached through an `Error`, and `Error::raised` sets the field.
        unsafe { self.exception.as_ref().unwrap_unchecked() }.bind(py)
    }

    /// Asks Python for the summary and keeps it, unless it is known already.
    pub fn summarise(&self, py: Python<'_>) {
        if self.summary.get().is_some() || self.snapshot.message().is_some() {
            return;
        }
        let message = CApi::PyObject_Str(py, self.exception(py)).and_then(|it| it.escaped_text());
        self.summary.set(summary(
            self.snapshot.class_name(),
            message.as_deref().unwrap_or("<exception str() failed>"),
        ));
    }

    /// The summary, which may take attaching. `error` is the one that holds this.
    pub fn summary(&self, error: &Error) -> String {
        let name = self.snapshot.class_name();
        match (self.summary.get(), self.snapshot.message()) {
            (Some(summary), _) => summary.clone(),
            (_, Some(message)) => summary(name, message),
            _ => error
                .read(|error, py| {
                    error.prepare_to_leave(py);
                    error.to_string()
                })
                .unwrap_or_else(|reason| unavailable(name, &reason)),
        }
    }

    /// The `source` chain, which is read at its first use. `error` is the one that holds this.
    pub fn links(&self, error: &Error) -> Option<&Link> {
        if self.links.get().is_none() {
            _ = error.read(|error, py| {
                if let Repr::Raised(raised) = error.repr() {
                    raised.links.set(causes::links(raised.exception(py)));
                }
                String::new()
            });
        }
        self.links.get()?.as_deref()
    }
}

pub(super) fn unavailable(name: &str, reason: &Error) -> String {
    format!("{name}: <its text is unavailable: {reason}>")
}

pub(super) fn summary(name: &str, message: &str) -> String {
    let colon = if message.is_empty() { "" } else { ": " };
    format!("{name}{colon}{message}")
}
