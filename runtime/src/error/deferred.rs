//! A built-in exception of one text, which is made only if Python gets to see it.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::raised::summary;
use super::{Builtin, Error, Exception, Repr, Result};
use crate::capi::plain;
use crate::object::{Object, Python};

pub(super) struct Deferred {
    pub class: Builtin,
    pub class_name: &'static str,
    text: Cow<'static, str>,
    /// Where in a collection a conversion failed.
    place: String,
}

impl Error {
    /// The text of a `KeyError` is its key, and must have a [`key_quote`].
    pub(crate) fn of_text(
        class: Builtin,
        class_name: &'static str,
        text: Cow<'static, str>,
    ) -> Self {
        let place = String::new();
        Self::of(Repr::Deferred(Deferred {
            class,
            class_name,
            text,
            place,
        }))
    }
}

impl Deferred {
    fn has_key(&self) -> bool {
        self.class_name == Exception::KeyError.name()
    }

    /// A key must stay as it is, so it takes no place.
    pub fn add_outer_step(&mut self, step: fmt::Arguments<'_>) {
        // Room for most steps, so that formatting need not grow it.
        const USUAL_STEP: usize = 64;
        if !self.has_key() {
            let mut place = String::with_capacity(USUAL_STEP + self.place.len());
            _ = place.write_fmt(step);
            self.place = place + &self.place;
        }
    }

    fn placed(&self) -> Cow<'_, str> {
        match self.place.is_empty() {
            true => Cow::Borrowed(&self.text),
            false => [&self.text, " at ", &self.place].concat().into(),
        }
    }

    /// The class, and its one argument.
    pub fn parts<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, Object<'py>)> {
        Ok(((self.class)(py)?, plain::string(py, &self.placed())?))
    }

    pub fn summary(&self) -> String {
        match key_quote(&self.text).filter(|_| self.has_key()) {
            Some(quote) => summary(self.class_name, &format!("{quote}{}{quote}", self.text)),
            None => summary(self.class_name, &self.placed()),
        }
    }
}

/// The quote with which `repr`, and so a `KeyError`, shows `key`. `None` if that takes an escape.
pub(crate) fn key_quote(key: &str) -> Option<char> {
    let (mut has_single, mut has_double) = (false, false);
    for character in key.chars() {
        match character {
            '\'' => has_single = true,
            '"' => has_double = true,
            ' '..='~' if character != '\\' => {}
            _ if character.is_alphanumeric() => {}
            _ => return None,
        }
    }
    match (has_single, has_double) {
        (false, _) => Some('\''),
        (true, false) => Some('"'),
        (true, true) => None,
    }
}
