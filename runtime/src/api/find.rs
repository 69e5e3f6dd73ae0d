//! Finding Python. The search is in `library`, which lies below [`Error`].

use crate::error::{Error, Result};
use crate::library::{Finder, Library};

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
    /// [`NotFound`](crate::ErrorKind::NotFound) lists every candidate with its reason.
    /// [`AlreadyLoaded`](crate::ErrorKind::AlreadyLoaded) means that the process has a Python, and it is not the one asked for.
    pub fn find(&self) -> Result<Library> {
        self.load().map_err(Error::from_load)
    }
}
