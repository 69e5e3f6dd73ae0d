//! A symbol's address, or the [`Error`] that `symbol`, a layer below, cannot make.

use std::ffi::c_void;
use std::ptr::NonNull;

use crate::capi::binder::loaded_library;
use crate::error::{Error, ErrorKind, Exception, Result};
use crate::library::cast;
use crate::object::attached::if_attached;
use crate::symbol::Symbol;
use crate::symbol::untyped::{LookupError, UntypedSymbol};

impl<T: Copy> Symbol<T> {
    /// The symbol's address, or an error that names the symbol and the Python that lacks it.
    #[inline]
    pub fn get(&self) -> Result<T> {
        let address = self.untyped().get()?;
        // SAFETY: `UntypedSymbol::typed` requires that `T` is the pointer type of this symbol.
        Ok(unsafe { cast(address) })
    }
}

/// As [`Symbol::get`], but `None` where a fallback is due: the loaded Python lacks the symbol.
#[inline]
pub fn unless_missing<T: Copy>(symbol: &Symbol<T>) -> Result<Option<T>> {
    // As in `UntypedSymbol::get`, the loop keeps the usual path to one test.
    loop {
        match symbol.untyped().bound() {
            // SAFETY: `UntypedSymbol::typed` requires that `T` is the pointer type of this symbol.
            Some(address) => return Ok(Some(unsafe { cast(address) })),
            None if symbol.untyped().bind_unless_missing()? => {}
            None => return Ok(None),
        }
    }
}

impl UntypedSymbol {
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

    /// If this succeeds, the symbol is bound.
    #[cold]
    fn bind_or_explain(&self) -> Result<()> {
        if self.find().is_some() {
            return Ok(());
        }
        match self.bind_in_table() {
            Some(Ok(_)) => Ok(()),
            Some(Err(error)) => Err(from_lookup(error)),
            None => Err(Error::from_load(self.why_missing())),
        }
    }

    /// Whether the symbol is bound now. A table that is there but cannot be used is an error.
    #[cold]
    fn bind_unless_missing(&self) -> Result<bool> {
        loaded_library()?;
        if self.find().is_some() {
            return Ok(true);
        }
        let error = match self.bind_in_table() {
            Some(Ok(_)) => return Ok(true),
            Some(Err(error)) => from_lookup(error),
            None => return Ok(false),
        };
        let is_missing = error.kind() == ErrorKind::MissingSymbol
            || if_attached(|py| error.is(py, Exception::ModuleNotFoundError)) == Some(true);
        if is_missing { Ok(false) } else { Err(error) }
    }
}

fn from_lookup(error: LookupError) -> Error {
    error.downcast().map_or_else(Error::other, |error| *error)
}
