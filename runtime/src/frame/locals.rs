//! The view of a frame's variables.

use std::cell::OnceCell;
use std::fmt;

use super::fallback::Fallback;
use super::offsets::FrameOffsets;
use super::reader::Reader;
use super::threads;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::interpreter::thread::pause::with_other_threads_paused;
use crate::object::{Object, Python};

/// A live view of a frame's locals, cells and free variables, in the order of [`slot_names`](super::slot_names()).
///
/// Every read shows the frame as it is then, even if its call has returned or its generator has
/// ended since the view was made. The view keeps the frame alive, and changes nothing in it.
///
/// ```
/// # use python_capi::frame::Locals;
/// # python_capi::Python::attach(|py| {
/// py.run("def count(start, step): yield start")?;
/// let generator = py.eval("count(10, 2)")?;
/// let locals = Locals::of(&generator.getattr("gi_frame")?)?;
/// assert_eq!(locals.get(1)?.value().unwrap().extract::<i64>()?, 2);
/// assert_eq!(locals.to_dict()?.to_string(), "{'start': 10, 'step': 2}");
/// # Ok(()) }).unwrap();
/// ```
///
/// # Threads
/// Without the GIL, a frame that another thread is running is refused. Reading a suspended or
/// finished frame pauses the other threads for a moment.
pub struct Locals<'py> {
    pub(super) access: Access<'py>,
    code: Object<'py>,
    pub(super) dict: OnceCell<Object<'py>>,
    /// Keeps the frame alive. A hook has no frame object, and its view ends before the frame does.
    _frame: Option<Object<'py>>,
}

pub(super) enum Access<'py> {
    /// No other thread can change the frame during a read.
    Exclusive(Reader),
    /// Other threads must be paused for each read.
    Shared(Reader),
    Fallback(Fallback<'py>),
}

/// What [`Locals::get`] found.
///
/// ```
/// # use python_capi::frame::{Locals, Slot};
/// # python_capi::Python::attach(|py| {
/// py.run("def echo(given):\n    later = yield given")?;
/// let generator = py.eval("echo(1)")?;
/// let locals = Locals::of(&generator.getattr("gi_frame")?)?;
/// assert!(matches!(locals.get(0)?, Slot::Value(_)));
/// assert!(matches!(locals.get(1)?, Slot::Unbound));
/// assert!(matches!(locals.get(2)?, Slot::OutOfRange));
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone, Debug)]
pub enum Slot<'py> {
    /// The variable's value. For a captured variable it is what the cell holds.
    Value(Object<'py>),
    /// The variable is not assigned yet, or was deleted, or the frame was cleared.
    Unbound,
    /// The code has no slot with that index.
    OutOfRange,
}

impl<'py> Slot<'py> {
    /// The value, if there is one.
    #[inline]
    pub fn value(self) -> Option<Object<'py>> {
        match self {
            Self::Value(value) => Some(value),
            Self::Unbound | Self::OutOfRange => None,
        }
    }
}

impl<'py> Locals<'py> {
    /// Makes a view of a frame object.
    ///
    /// # Errors
    /// `TypeError` if `frame` is not a frame. Without the GIL,
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if another thread may be running it.
    #[inline]
    pub fn of(frame: &Object<'py>) -> Result<Self> {
        let py = frame.py();
        if !frame.is_exactly(CApi::symbols().PyFrame_Type()) {
            return Err(Error::expected("a frame", frame));
        }
        let Some(offsets) = FrameOffsets::get(py) else {
            let (fallback, code) = Fallback::new(frame)?;
            return Ok(Self {
                access: Access::Fallback(fallback),
                code,
                dict: OnceCell::new(),
                _frame: None,
            });
        };
        let is_shared = match offsets.split() {
            Some(split) if py.library().is_free_threaded() => {
                !threads::is_on_this_thread(split, frame)?
            }
            _ => false,
        };
        // SAFETY: it is a frame, which the view keeps alive. Either it is on this thread's stack,
        // or the GIL or a pause keeps other threads from it.
        unsafe {
            let reader = || Reader::of_object(offsets, frame.as_ptr());
            if !is_shared {
                return Self::new(py, reader(), Access::Exclusive, Some(frame.clone()));
            }
            let reader = with_other_threads_paused(py, || {
                let reader = reader();
                threads::require_idle(&reader).map(|()| reader)
            })??;
            Self::new(py, reader, Access::Shared, Some(frame.clone()))
        }
    }

    /// # Safety
    /// The reader's frame outlives the view, and is as `access` says.
    #[inline]
    pub(super) unsafe fn new(
        py: Python<'py>,
        reader: Reader,
        access: fn(Reader) -> Access<'py>,
        frame: Option<Object<'py>>,
    ) -> Result<Self> {
        // SAFETY: the frame keeps its code alive.
        let code = unsafe { Object::from_borrowed_ptr(py, reader.code) }?;
        Ok(Self {
            access: access(reader),
            code,
            dict: OnceCell::new(),
            _frame: frame,
        })
    }

    /// The frame's code object.
    #[inline]
    pub fn code(&self) -> &Object<'py> {
        &self.code
    }

    /// How many slots the frame has, bound or not.
    #[inline]
    pub fn slot_count(&self) -> usize {
        match &self.access {
            Access::Exclusive(reader) | Access::Shared(reader) => reader.len,
            Access::Fallback(fallback) => fallback.names.len(),
        }
    }

    /// Reads one slot. Argument `i` is slot `i` on every version.
    ///
    /// # Errors
    /// Without the GIL, [`Unsupported`](crate::ErrorKind::Unsupported) while another thread is
    /// running the frame's generator. On an unknown version, the same for a slot that `f_locals`
    /// does not show, and whatever `f_locals` raises.
    #[inline]
    pub fn get(&self, index: usize) -> Result<Slot<'py>> {
        match &self.access {
            Access::Exclusive(reader) if index < reader.len => {
                // SAFETY: the slot exists, and no other thread can change the frame.
                let value = unsafe { reader.read(self.code.py(), index) }.value()?;
                Ok(value.map_or(Slot::Unbound, Slot::Value))
            }
            _ => self.get_slowly(index),
        }
    }

    #[cold]
    fn get_slowly(&self, index: usize) -> Result<Slot<'py>> {
        if index >= self.slot_count() {
            return Ok(Slot::OutOfRange);
        }
        let value = match &self.access {
            Access::Fallback(fallback) => fallback.read(index, self.is_function()?)?,
            // SAFETY: the slot exists, and reading it is all that is done.
            Access::Exclusive(reader) | Access::Shared(reader) => unsafe {
                self.with_exclusive_access(|| reader.read(self.code.py(), index))?
                    .value()?
            },
        };
        Ok(value.map_or(Slot::Unbound, Slot::Value))
    }

    /// Runs `read` while no other thread can change the frame.
    ///
    /// # Safety
    /// As for [`with_other_threads_paused`].
    pub(super) unsafe fn with_exclusive_access<T>(&self, read: impl FnOnce() -> T) -> Result<T> {
        match &self.access {
            // SAFETY: the caller's `read` is fit to run in a pause, and the check is made during
            // the pause.
            Access::Shared(reader) => unsafe {
                with_other_threads_paused(self.code.py(), || {
                    threads::require_idle(reader).map(|()| read())
                })?
            },
            _ => Ok(read()),
        }
    }
}

impl fmt::Debug for Locals<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Locals")
            .field("code", &self.code)
            .finish_non_exhaustive()
    }
}
