//! The functions of `library` and `symbol` that return [`Error`].
//!
//! An `Error` can hold a Python exception, so it lies above those two layers. They report a plain
//! [`LoadError`], which is converted here.

use std::ffi::c_void;
use std::ptr::NonNull;

use crate::error::{Error, ErrorKind, Result};
use crate::library::{Finder, Library, LoadError, cast};
use crate::symbol::Symbol;
use crate::symbol::slot::Slot;

impl Error {
    pub(crate) fn from_load(error: LoadError) -> Self {
        match error {
            LoadError::NotFound(text) => Self::with_kind(ErrorKind::NotFound, text),
            LoadError::AlreadyLoaded(text) => Self::with_kind(ErrorKind::AlreadyLoaded, text),
            LoadError::Start(text) => Self::with_kind(ErrorKind::Start, text),
            LoadError::MissingSymbol(text) => Self::with_kind(ErrorKind::MissingSymbol, text),
        }
    }
}

impl Library {
    /// Finds and opens Python, without starting it. [`Finder`] gives the order, and has options.
    ///
    /// # Errors
    /// No usable Python was found. The message lists every candidate with its reason.
    pub fn find() -> Result<Self> {
        Finder::new().find()
    }
}

impl Finder {
    /// Finds and opens Python, without starting it.
    ///
    /// # Errors
    /// [`NotFound`](ErrorKind::NotFound) lists every candidate with its reason.
    /// [`AlreadyLoaded`](ErrorKind::AlreadyLoaded) means that the process has a Python, and it is not the one asked for.
    pub fn find(&self) -> Result<Library> {
        self.load().map_err(Error::from_load)
    }
}

impl<T: Copy> Symbol<T> {
    /// The symbol's address, or an error that names the symbol and the Python that lacks it.
    #[inline]
    pub fn get(&self) -> Result<T> {
        let address = self.untyped().get()?;
        // SAFETY: `Slot::typed` requires that `T` is the pointer type of this symbol.
        Ok(unsafe { cast(address) })
    }
}

impl Slot {
    #[inline]
    pub(crate) fn get(&self) -> Result<NonNull<c_void>> {
        // Loading the address again, and not returning it, keeps the usual path to one test.
        loop {
            match self.bound() {
                Some(address) => return Ok(address),
                None => self.bind_or_explain()?,
            }
        }
    }

    /// If this succeeds, the slot is bound.
    #[cold]
    fn bind_or_explain(&self) -> Result<()> {
        if self.find().is_some() {
            return Ok(());
        }
        match self.bind_in_table() {
            Some(Ok(_)) => Ok(()),
            Some(Err(error)) => Err(error.downcast().map_or_else(Error::other, |error| *error)),
            None => Err(Error::from_load(self.why_missing())),
        }
    }
}
