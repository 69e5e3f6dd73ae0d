//! Callbacks that see each frame before it runs (PEP 523).

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::callbacks::Callback;
use super::evaluator::update;
use super::locals::Locals;
use super::offsets::FrameOffsets;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::library::Exports;
use crate::object::Python;
use crate::object::attached::if_attached;

/// A callback that sees every frame, on every thread, just before it starts or resumes.
///
/// Dropping this removes the callback, on any thread and in any order. A call of it that is under
/// way is left to finish. Use [`std::mem::forget`] to keep it until Python ends.
///
/// ```
/// # use python_capi::frame::Hook;
/// # python_capi::Python::attach(|py| {
/// # if py.library().version() < (3, 9) { return Ok(()) }
/// let hook = Hook::install(py, |_py, locals| {
///     println!("entering {}", locals.code().getattr("co_name")?);
///     Ok(())
/// })?;
/// py.run("def greet(): pass\ngreet()")?; // prints `<module>`, then `greet`
/// drop(hook);
/// # Ok(()) }).unwrap();
/// ```
#[must_use = "dropping a hook removes it"]
pub struct Hook(Arc<Callback>);

impl Hook {
    /// Installs `callback`, in front of earlier hooks and of any other tool's frame evaluator.
    ///
    /// Python code that the callback runs is not shown to any hook. If it returns an error or
    /// panics, the exception is raised in the frame, and earlier hooks do not see that frame.
    ///
    /// The view is only lent:
    ///
    /// ```compile_fail,E0521
    /// use python_capi::frame::{Hook, Locals};
    /// fn keep(_: &'static Locals<'_>) {}
    /// python_capi::Python::attach(|py| Hook::install(py, |_, locals| Ok(keep(locals))));
    /// ```
    ///
    /// # Errors
    /// [`Unsupported`](crate::ErrorKind::Unsupported) before 3.9, and where the frame layout is not known.
    pub fn install<F>(py: Python<'_>, callback: F) -> Result<Self>
    where
        F: for<'py> Fn(Python<'py>, &Locals<'py>) -> Result<()> + Send + Sync + 'static,
    {
        require_support(py)?;
        let entry: Arc<Callback> = Arc::new(Callback {
            removed: AtomicBool::new(false),
            function: callback,
        });
        update(py, Some(Arc::clone(&entry)));
        Ok(Self(entry))
    }
}

impl Drop for Hook {
    fn drop(&mut self) {
        self.0.removed.store(true, SeqCst);
        // On a detached thread, the callback is left for the next frame to unlist.
        if_attached(|py| update(py, None));
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hook").finish_non_exhaustive()
    }
}

fn require_support(py: Python<'_>) -> Result<()> {
    let python = py.library().describe();
    let message = if py.library().version() < (3, 9) {
        format!(
            "a frame hook needs Python 3.9 or later, and this is {python}; use `sys.setprofile` here"
        )
    } else if FrameOffsets::get(py).is_none() {
        format!(
            "a frame hook needs the frame layout of {python}, which is not known for this build and target; \
             use a newer python-capi or another Python"
        )
    } else {
        CApi::symbols()
            ._PyInterpreterState_GetEvalFrameFunc()
            .get()?;
        return CApi::symbols()
            ._PyInterpreterState_SetEvalFrameFunc()
            .get()
            .map(drop);
    };
    Err(Error::unsupported(message))
}
