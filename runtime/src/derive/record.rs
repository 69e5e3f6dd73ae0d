//! Named fields: reading them from a mapping or from attributes, and putting them in a `dict`.

use std::cell::Cell;

use crate::api::convert::map::is_mapping;
use crate::api::exact_dict::ExactDict;
use crate::api::name_cache::with_name;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::Object;

/// An object that is being read as a struct, or as a variant with named fields.
pub struct Record<'a, 'py> {
    object: &'a Object<'py>,
    dict: Option<ExactDict<'a, 'py>>,
    is_mapping: bool,
    type_name: &'static str,
    fields: &'static [&'static str],
    /// Whether any attribute has been found so far.
    has_field: Cell<bool>,
}

type Read<'py, T> = fn(&Object<'py>) -> Result<T>;

impl<'a, 'py> Record<'a, 'py> {
    /// Starts to read the `fields` of the Rust type `type_name`, which must be asked for in order.
    #[inline]
    pub fn new(
        object: &'a Object<'py>,
        type_name: &'static str,
        fields: &'static [&'static str],
    ) -> Result<Self> {
        let dict = ExactDict::of(object);
        Ok(Self {
            object,
            dict,
            is_mapping: dict.is_some() || is_mapping(object)?,
            type_name,
            fields,
            has_field: false.into(),
        })
    }

    /// Reads a field that has no default.
    #[inline(always)]
    pub fn required<T>(&self, name: &str, read: Read<'py, T>) -> Result<T> {
        let value = self.find(name)?.ok_or_else(|| self.missing(name))?;
        read(&value).map_err(|error| self.place(name, error))
    }

    /// Reads a field that has a default, if it is there.
    #[inline(always)]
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
                Err(self.has_no_field())
            }
            None => Ok(None),
        }
    }

    /// Inlined, so that the compiler finds the name's place in the cache.
    #[inline(always)]
    fn find(&self, name: &str) -> Result<Option<Object<'py>>> {
        with_name(self.object.py(), name, |name| match self.dict {
            Some(dict) => dict.get(name),
            None => self.find_in_other(name),
        })
    }

    fn find_in_other(&self, name: &Object<'py>) -> Result<Option<Object<'py>>> {
        let object = self.object;
        let value = match self.is_mapping {
            // Asked first, since a `defaultdict` would make up a value, and keep it.
            true => object
                .contains(name)?
                .then(|| object.get_item(name))
                .transpose()?,
            false => object.if_present(object.getattr_by(name))?,
        };
        self.has_field.set(self.has_field.get() || value.is_some());
        Ok(value)
    }

    #[cold]
    fn has_no_field(&self) -> Error {
        let what = format!("a mapping or an object with a field of {}", self.type_name);
        Error::expected(&what, self.object)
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
#[inline(always)]
pub fn set_field<'py>(dict: &Object<'py>, name: &str, value: Result<Object<'py>>) -> Result<()> {
    let value = value.map_err(|error| error.at(format_args!("['{name}']")))?;
    with_name(dict.py(), name, |key| {
        CApi::PyDict_SetItem(dict.py(), dict, key, &value)
    })
}
