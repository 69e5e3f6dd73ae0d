//! Finalising Python by hand.

use super::gate;
use crate::error::{Error, ErrorKind, Result};
use crate::interpreter::start;
use crate::library::Library;
use crate::object::Python;
use crate::object::attached::is_attached;

impl Python<'_> {
    /// Shuts Python down now, and frees it.
    ///
    /// Most programs need not call this: exit waits for Python's threads, runs its callbacks and
    /// destructors, and closes its files anyway.
    /// It is one-way: every later [`attach`](Self::attach) is an error.
    ///
    /// # Safety
    /// No thread, this one included, is inside `attach`, even within [`detach`](Self::detach). No
    /// pointer into Python, such as a buffer's memory or a compiled function, is used afterwards.
    /// A [`Handle`](crate::Handle) may still be dropped.
    ///
    /// # Errors
    /// This thread did not start Python, Python is already finalised, or its output could not be
    /// flushed. Only in the last case has the call had an effect.
    pub unsafe fn finalize() -> Result<()> {
        let refuse = |message| Err(Error::unsupported(message));
        if Library::current().is_some() && gate::is_finalizing() {
            return Err(gate::finalized());
        }
        match start::started_on_this_thread() {
            None => {
                return refuse(
                    "python-capi has not started Python; only whoever starts it may finalise it",
                );
            }
            // Python 3.9 to 3.12 would hang.
            Some(false) => return refuse("only the thread that started Python can finalise it"),
            Some(true) if is_attached() => {
                return refuse("Python cannot be finalised inside `attach`");
            }
            Some(true) => {}
        }
        // Releases what detached threads have dropped.
        Python::attach(|_| Ok(()))?;
        // SAFETY: this is the starting thread, and the caller promises that nothing is in use.
        let status = unsafe {
            raw!(PyGILState_Ensure());
            raw!(Py_FinalizeEx())
        };
        match status {
            Some(0) => Ok(()),
            _ => Err(Error::with_kind(
                ErrorKind::Other,
                "Python was finalised, but its output could not be flushed",
            )),
        }
    }
}
