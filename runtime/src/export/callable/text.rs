//! A signature as text, for docstrings and stubs.

use super::description::{DefaultValue, Description, Parameter, ParameterKind as Kind, Role};
use crate::capi::CApi;
use crate::object::{Object, Python};

impl Description {
    /// The head of the docstring of `function`, from which `inspect.signature` reads the parameters.
    /// It is empty if this version cannot spell a default.
    pub(crate) fn heading(&self, py: Python<'_>, function: &str) -> String {
        let mut words = match self.role {
            Role::Method => vec![(Kind::PositionalOnly, "$self".to_owned())],
            Role::ClassMethod => vec![(Kind::PositionalOnly, "$cls".to_owned())],
            _ => Vec::new(),
        };
        words.extend(self.parameters.iter().map(|parameter| {
            let default = parameter.default_text(py).map(|text| format!("={text}"));
            let word = [&*parameter.name, &default.unwrap_or_default()].concat();
            (parameter.kind, word)
        }));
        // Given `...`, 3.7's `inspect` would silently leave the parameter out.
        if py.library().version() == (3, 7) && words.iter().any(|(_, it)| it.ends_with("=...")) {
            return String::new();
        }
        // CPython looks for the part of the name after its last dot.
        let name = function.rsplit('.').next().unwrap_or(function);
        format!("{name}({})\n--\n\n", parameter_list(words))
    }
}

impl Parameter {
    /// The [`literal`] of the default, if there is a default.
    pub(crate) fn default_text(&self, py: Python<'_>) -> Option<String> {
        Some(match self.default.as_ref()? {
            DefaultValue::Object(object) => literal(Some(object.bind(py))),
            DefaultValue::Rust(evaluate) => literal(evaluate(py).as_ref()),
        })
    }
}

/// Joins the parameters' texts, with the stars and the slash that their kinds call for.
pub(crate) fn parameter_list(words: impl IntoIterator<Item = (Kind, String)>) -> String {
    let (mut list, mut slash, mut previous) = (Vec::new(), None, Kind::PositionalOnly);
    for (kind, word) in words {
        list.push(match kind {
            Kind::VarPositional => format!("*{word}"),
            Kind::KeywordOnly if previous < Kind::VarPositional => format!("*, {word}"),
            Kind::VarKeyword => format!("**{word}"),
            _ => word,
        });
        if kind == Kind::PositionalOnly {
            slash = Some(list.len());
        }
        previous = kind;
    }
    if let Some(index) = slash {
        list.insert(index, "/".to_owned());
    }
    list.join(", ")
}

/// A value as source text if `inspect` can read it back, and else `...`.
pub(crate) fn literal(value: Option<&Object<'_>>) -> String {
    let symbols = CApi::symbols();
    let classes = [
        symbols.PyBool_Type(),
        symbols.PyLong_Type(),
        symbols.PyUnicode_Type(),
        symbols.PyBytes_Type(),
    ];
    let value = value.filter(|value| {
        value.is_none()
            || classes.iter().any(|class| value.is_exactly(class))
            || value.is_exactly(symbols.PyFloat_Type()) && value.extract().is_ok_and(f64::is_finite)
    });
    let text = value.and_then(|value| CApi::PyObject_ASCII(value.py(), value).ok()?.extract().ok());
    text.unwrap_or_else(|| "...".to_owned())
}
