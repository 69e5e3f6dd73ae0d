//! Lazily bound symbols.

pub(crate) mod guard;
pub(crate) mod untyped;

use std::fmt;
use std::marker::PhantomData;

use crate::library::from_address;
use untyped::UntypedSymbol;

/// One symbol of the process's Python, bound at its first use.
///
/// `T` is a function pointer, or a pointer to the variable. A symbol never starts the search for
/// Python: until one is loaded it is unavailable, and afterwards it binds to that one.
///
/// An entry of a table in a capsule imports the table's module when it is first used, for which the
/// thread must be attached.
///
/// ```
/// use python_capi::{CApi, Library};
///
/// Library::find()?;
/// let symbol = CApi::symbols().Py_IsInitialized();
/// assert!(symbol.is_available());
/// // SAFETY: this function may be called at any time.
/// let running = unsafe { symbol.get()?() } != 0;
/// # Ok::<(), python_capi::Error>(())
/// ```
#[repr(transparent)]
pub struct Symbol<T> {
    untyped: UntypedSymbol,
    address: PhantomData<fn() -> T>,
}

impl<T: Copy> Symbol<T> {
    /// The symbol's address, if a Python is loaded and has it.
    #[inline]
    pub(crate) fn find(&self) -> Option<T> {
        // SAFETY: `UntypedSymbol::typed` requires that `T` is the pointer type of this symbol.
        unsafe { from_address(self.untyped.find()) }
    }

    /// Whether a Python is loaded and has the symbol.
    #[inline]
    pub fn is_available(&self) -> bool {
        self.untyped.is_available()
    }

    /// The symbol's C name.
    pub fn name(&self) -> &'static str {
        self.untyped.name()
    }

    #[doc(hidden)]
    #[inline]
    pub fn untyped(&self) -> &UntypedSymbol {
        &self.untyped
    }
}

impl UntypedSymbol {
    /// Gives the symbol its type.
    ///
    /// # Safety
    /// `T` is the function pointer type of the symbol, or a pointer to it.
    #[inline]
    pub unsafe fn typed<T>(&self) -> &Symbol<T> {
        // SAFETY: `Symbol` is a transparent wrapper of `UntypedSymbol`.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }
}

impl<T> fmt::Debug for Symbol<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Symbol").field(&self.untyped.name()).finish()
    }
}
