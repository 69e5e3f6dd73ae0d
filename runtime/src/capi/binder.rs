//! Binding a whole table at once.

use crate::error::{Error, ErrorKind, Result};
use crate::library::{Address, Exports, Library};
use crate::symbol::slot::{NOT_LOADED, Slot};

/// The outcome of looking one symbol up.
pub struct Found {
    name: &'static str,
    address: Address,
}

/// Gathers the names of a table's missing symbols.
pub struct Binder<'a> {
    exports: &'a dyn Exports,
    missing: Vec<&'static str>,
}

impl<'a> Binder<'a> {
    /// Starts with nothing missing.
    pub fn new(exports: &'a dyn Exports) -> Self {
        Self {
            exports,
            missing: Vec::new(),
        }
    }

    /// Binds a slot, in the process's one library.
    pub fn resolve(&self, slot: &Slot) -> Found {
        Found {
            name: slot.name(),
            address: slot.find(),
        }
    }

    /// Makes a field's value. `convert` fails if the field cannot do without the symbol.
    pub fn field<T>(&mut self, found: Found, convert: fn(Address) -> Option<T>) -> Option<T> {
        let value = convert(found.address);
        if value.is_none() {
            self.missing.push(found.name);
        }
        value
    }

    /// Binds those of `slots` that the loaded build should have.
    pub fn expect(&mut self, slots: &[&Slot]) {
        for slot in slots {
            let expected = Library::current().is_some_and(|library| slot.is_expected_in(library));
            if expected && slot.find().is_none() {
                self.missing.push(slot.name());
            }
        }
    }

    /// Fails if anything was missing.
    pub fn finish(self) -> Result<()> {
        self.finish_with(|| Some(()))
    }

    /// The table, unless anything was missing.
    pub fn finish_with<T>(self, table: impl FnOnce() -> Option<T>) -> Result<T> {
        table()
            .filter(|_| self.missing.is_empty())
            .ok_or_else(|| self.error())
    }

    fn error(&self) -> Error {
        let message = format!(
            "{} lacks `{}`; make such a field an `Option`, or correct the entry's `since`, `until` or `only`",
            self.exports.describe(),
            self.missing.join("`, `")
        );
        Error::with_kind(ErrorKind::MissingSymbol, message)
    }
}

/// The library that has been accepted, without starting a search for one.
pub fn loaded_library() -> Result<&'static Library> {
    Library::current().ok_or_else(|| Error::with_kind(ErrorKind::NotFound, NOT_LOADED))
}
