//! Binding a whole table at once.

use crate::error::{Error, ErrorKind, Result};
use crate::library::{Address, Exports, Library};
use crate::symbol::untyped::{NOT_LOADED, UntypedSymbol};

/// Gathers the names of a table's missing symbols.
pub struct Binder<'a> {
    library: &'a Library,
    missing: Vec<&'static str>,
}

impl<'a> Binder<'a> {
    /// Starts with nothing missing.
    pub fn new(library: &'a Library) -> Self {
        Self {
            library,
            missing: Vec::new(),
        }
    }

    /// Binds a symbol and makes its field's value. `convert` fails if the field cannot do without it.
    pub fn field<T>(
        &mut self,
        symbol: &UntypedSymbol,
        convert: fn(Address) -> Option<T>,
    ) -> Option<T> {
        let value = convert(symbol.find());
        if value.is_none() {
            self.missing.push(symbol.name());
        }
        value
    }

    /// Binds those of `symbols` that the loaded build should have.
    pub fn expect(&mut self, symbols: &[&UntypedSymbol]) {
        for symbol in symbols {
            if symbol.is_expected_in(self.library) && symbol.find().is_none() {
                self.missing.push(symbol.name());
            }
        }
    }

    /// The table, unless anything was missing.
    pub fn finish<T>(self, table: impl FnOnce() -> Option<T>) -> Result<T> {
        table()
            .filter(|_| self.missing.is_empty())
            .ok_or_else(|| self.error())
    }

    fn error(&self) -> Error {
        let message = format!(
            "{} lacks `{}`; make such a field an `Option`, or correct the entry's `since`, `until` or `only`",
            self.library.describe(),
            self.missing.join("`, `")
        );
        Error::with_kind(ErrorKind::MissingSymbol, message)
    }
}

/// The library that has been accepted, without starting a search for one.
pub fn loaded_library() -> Result<&'static Library> {
    Library::current().ok_or_else(|| Error::with_kind(ErrorKind::NotFound, NOT_LOADED))
}
