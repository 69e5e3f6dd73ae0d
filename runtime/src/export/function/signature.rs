//! The parameters of a function that is made from a closure.

use super::arguments::{self, Arguments};
use crate::api::IntoPython;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};

/// Python's keywords. Importing `keyword` could wait for ever in the child of a fork.
const KEYWORDS: &str = python_capi_macros::python_keywords!();

#[derive(Debug)]
pub struct Signature {
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    /// How many parameters can be given by position.
    pub(super) positional: usize,
    /// Whether the parameters' names are the user's, and can be keywords.
    named: bool,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub default: Option<Handle>,
}

impl Signature {
    pub(super) fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            parameters: Vec::new(),
            positional: usize::MAX,
            named: true,
        }
    }

    /// Checks the description against a closure of `count` arguments.
    pub(super) fn complete(&mut self, py: Python<'_>, count: usize) -> Result<()> {
        if self.parameters.is_empty() {
            self.parameters.extend((1..=count).map(|number| Parameter {
                name: format!("arg{number}"),
                default: None,
            }));
            (self.named, self.positional) = (false, count);
        }
        self.positional = self.positional.min(count);
        let refuse = |fault: String| Err(Error::value_error(format!("{}() {fault}", self.name)));
        if self.parameters.len() != count {
            return refuse(format!(
                "names {} parameters, but its closure takes {count}",
                self.parameters.len()
            ));
        }
        for (index, Parameter { name, default }) in self.parameters.iter().enumerate() {
            let earlier = &self.parameters[..index];
            if let Some(fault) = fault_in_name(py, name)? {
                return refuse(format!("has the parameter {name:?}, which {fault}"));
            } else if earlier.iter().any(|other| other.name == *name) {
                return refuse(format!("has two parameters named '{name}'"));
            } else if index < self.positional
                && default.is_none()
                && earlier.iter().any(|other| other.default.is_some())
            {
                return refuse(format!(
                    "needs '{name}' before its optional parameters, or after `keyword_only`"
                ));
            }
        }
        Ok(())
    }

    /// The [`heading`] of the docstring, unless this version cannot spell a default.
    pub(super) fn text(&self, py: Python<'_>) -> Option<String> {
        let spell = |Parameter { name, default }: &Parameter| match default {
            Some(default) => with_default(py, name, Some(default.bind(py))),
            None => Some(name.clone()),
        };
        let mut list = self
            .parameters
            .iter()
            .map(spell)
            .collect::<Option<Vec<_>>>()?;
        if self.positional < list.len() {
            list.insert(self.positional, "*".to_owned());
        } else if !self.named && !list.is_empty() {
            list.push("/".to_owned());
        }
        Some(heading(&self.name, &list.join(", ")))
    }

    /// Whether that many positional arguments, and no keywords, fill every parameter.
    #[inline]
    pub(super) fn takes_as_they_are(&self, positional: usize) -> bool {
        positional == self.positional && positional == self.parameters.len()
    }

    /// Matches a call to the parameters, and gives one object for each.
    pub(super) fn bind<'py>(
        &self,
        py: Python<'py>,
        arguments: &[Object<'py>],
        names: Option<&Object<'py>>,
    ) -> Result<Vec<Object<'py>>> {
        let names = names.map(arguments::items).transpose()?.unwrap_or_default();
        let mut given = vec![None; self.parameters.len()];
        let index_of = |keyword: &str| {
            let mut names = self.parameters.iter().map(|parameter| &parameter.name);
            names.position(|name| self.named && name == keyword)
        };
        Arguments::new(arguments, &names).assign(
            &self.name,
            self.positional,
            &mut given,
            index_of,
            |name, _| Err(arguments::unexpected(&self.name, name)),
        )?;
        let pairs = given.into_iter().zip(&self.parameters);
        let values = pairs.map(|(value, Parameter { name, default, .. })| {
            let value = value.or_else(|| default.as_ref().map(|default| default.bind(py)));
            value
                .cloned()
                .ok_or_else(|| arguments::missing(&self.name, name))
        });
        values.collect()
    }

    /// Adds to a conversion's error which argument it was.
    #[cold]
    pub(super) fn name_argument(&self, index: usize, error: Error) -> Error {
        match self.parameters.get(index).filter(|_| self.named) {
            Some(parameter) => error.at(format_args!(
                "{}() argument '{}'",
                self.name, parameter.name
            )),
            None => error.at(format_args!("{}() argument {}", self.name, index + 1)),
        }
    }
}

/// Why `inspect.signature` could not read a built-in function's parameter of this name.
fn fault_in_name(py: Python<'_>, name: &str) -> Result<Option<String>> {
    let text = name.into_python(py)?;
    Ok(if !text.call_method("isidentifier", ())?.is_truthy()? {
        Some("is not an identifier".to_owned())
    } else if !name.is_ascii() {
        Some("is not ASCII, as `inspect` needs of a built-in function; rename it".to_owned())
    } else if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        Some(format!("is a keyword of Python; name it \"{name}_\""))
    } else {
        None
    })
}

/// The head of a docstring, from which `inspect.signature` reads `parameters`.
pub(crate) fn heading(function: &str, parameters: &str) -> String {
    // CPython looks for the part of the name after its last dot.
    let name = function.rsplit('.').next().unwrap_or(function);
    format!("{name}({parameters})\n--\n\n")
}

/// `name=default` for a [`heading`], with `...` for a default that is unknown or no literal.
pub(crate) fn with_default(
    py: Python<'_>,
    name: &str,
    default: Option<&Object<'_>>,
) -> Option<String> {
    // Given `...`, 3.7's `inspect` would silently leave the parameter out.
    let ellipsis = || (py.library().version() > (3, 7)).then(|| "...".to_owned());
    Some(format!(
        "{name}={}",
        default.and_then(literal).or_else(ellipsis)?
    ))
}

/// A default as source text, if `inspect` can read it back.
fn literal(value: &Object<'_>) -> Option<String> {
    let symbols = CApi::symbols();
    let is_literal = value.is_none()
        || [
            symbols.PyBool_Type(),
            symbols.PyLong_Type(),
            symbols.PyUnicode_Type(),
            symbols.PyBytes_Type(),
        ]
        .iter()
        .any(|class| value.is_exactly(class))
        || value.is_exactly(symbols.PyFloat_Type()) && value.extract().is_ok_and(f64::is_finite);
    let ascii = || {
        value
            .py()
            .import("builtins")?
            .call_method("ascii", (value,))?
            .extract()
    };
    is_literal.then(ascii)?.ok()
}
