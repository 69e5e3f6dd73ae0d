//! A symbol's address, or the [`Error`] that `symbol`, a layer below, cannot make.

use std::ffi::c_void;
use std::ptr::NonNull;

use crate::error::{Error, Result};
use crate::library::cast;
use crate::symbol::Symbol;
use crate::symbol::untyped::UntypedSymbol;

impl<T: Copy> Symbol<T> {
    /// The symbol's address, or an error that names the symbol and the Python that lacks it.
    #[inline]
    pub fn get(&self) -> Result<T> {
        let address = self.untyped().get()?;
        // SAFETY: `UntypedSymbol::typed` requires that `T` is the pointer type of this symbol.
        Ok(unsafe { cast(address) })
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
            Some(Err(error)) => Err(error.downcast().map_or_else(Error::other, |error| *error)),
            None => Err(Error::from_load(self.why_missing())),
        }
    }
}
