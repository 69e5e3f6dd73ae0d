//! Named fields: reading them from a mapping or from attributes, and putting them in a `dict`.

use std::cell::Cell;

use crate::api::convert::map::is_mapping;
use crate::api::name_cache::with_name;
use crate::error::{Error, Result};
use crate::object::Object;

/// An object that is being read as a struct, or as a variant with named fields.
pub struct Record<'a, 'py> {
    object: &'a Object<'py>,
    is_mapping: bool,
    type_name: &'static str,
    fields: &'static [&'static str],
    /// Whether any field has been found so far.
    has_field: Cell<bool>,
}

type Read<'py, T> = fn(&Object<'py>) -> Result<T>;

impl<'a, 'py> Record<'a, 'py> {
    /// Starts to read the `fields` of the Rust type `type_name`, which must be asked for in order.
    pub fn new(
        object: &'a Object<'py>,
        type_name: &'static str,
        fields: &'static [&'static str],
    ) -> Result<Self> {
        Ok(Self {
            object,
            is_mapping: is_mapping(object)?,
            type_name,
            fields,
            has_field: false.into(),
        })
    }

    /// Reads a field that has no default.
    pub fn required<T>(&self, name: &str, read: Read<'py, T>) -> Result<T> {
        let value = self.find(name)?.ok_or_else(|| self.missing(name))?;
        read(&value).map_err(|error| self.place(name, error))
    }

    /// Reads a field that has a default, if it is there.
    pub fn optional<T>(&self, name: &str, read: Read<'py, T>) -> Result<Option<T>> {
        match self.find(name)? {
            Some(value) => read(&value)
                .map(Some)
                .map_err(|error| self.place(name, error)),
            // If every field has a default, any object at all would pass for the struct.
            None if !self.is_mapping
                && !self.has_field.get()
                && self.fields.last() == Some(&name) =>
            {
                let what = format!("a mapping or an object with a field of {}", self.type_name);
                Err(Error::expected(&what, self.object))
            }
            None => Ok(None),
        }
    }

    fn find(&self, name: &str) -> Result<Option<Object<'py>>> {
        let object = self.object;
        let value = match self.is_mapping {
            // Asked first, since a `defaultdict` would make up a value, and keep it.
            true => with_name(object.py(), name, |key| {
                object
                    .contains(key)?
                    .then(|| object.get_item(key))
                    .transpose()
            })?,
            false => object.optional_attribute(name)?,
        };
        self.has_field.set(self.has_field.get() || value.is_some());
        Ok(value)
    }

    #[cold]
    fn missing(&self, name: &str) -> Error {
        let kind = if self.is_mapping { "key" } else { "attribute" };
        Error::type_error(format!(
            "expected the {kind} '{name}' of {}, got {} without it",
            self.type_name,
            self.object.type_name()
        ))
    }

    #[cold]
    fn place(&self, name: &str, error: Error) -> Error {
        match self.is_mapping {
            true => error.at(format_args!("['{name}']")),
            false => error.at(format_args!(".{name}")),
        }
    }
}

/// Puts a field that has just been converted into the `dict` of its struct.
pub fn set_field<'py>(dict: &Object<'py>, name: &str, value: Result<Object<'py>>) -> Result<()> {
    let value = value.map_err(|error| error.at(format_args!("['{name}']")))?;
    with_name(dict.py(), name, |key| dict.set_item(key, value))
}
