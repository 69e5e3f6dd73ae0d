//! An exception object inside an error, and its one-line summary, `TypeName: message`.

use std::sync::OnceLock;

use super::Error;
use super::snapshot::Snapshot;
use crate::capi::{CApi, plain};
use crate::object::{Handle, Object, Python};

#[derive(Default)]
pub(super) struct Raised {
    /// An instance of `BaseException`. It is `None` only while this waits to be reused.
    pub exception: Option<Handle>,
    pub snapshot: Snapshot,
    pub summary: OnceLock<String>,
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
        let exception = self.exception(py);
        let name = exception
            .get_type()
            .and_then(|class| plain::attribute(&class, c"__name__")?.escaped_text());
        let message = CApi::PyObject_Str(py, exception).and_then(|text| text.escaped_text());
        // Not `get_or_init`: `__str__` may release the GIL to a thread that would then wait here.
        _ = self.summary.set(summary(
            name.as_deref().unwrap_or("Exception"),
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
                .unwrap_or_else(|reason| format!("{name}: <its text is unavailable: {reason}>")),
        }
    }
}

fn summary(name: &str, message: &str) -> String {
    let colon = if message.is_empty() { "" } else { ": " };
    format!("{name}{colon}{message}")
}
