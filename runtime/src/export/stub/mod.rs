//! A module's type stub. This file hands what Rust knows to `writer.py`, which reads the rest from
//! the live objects and writes the text.

use super::callable::description::{Description, Parameter, ParameterKind as Kind};
use super::callable::{record, text};
use crate::api::convert::type_hint::Form;
use crate::api::{IntoPython, TypeHint, embedded};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

/// The kinds, by the numbers that `inspect` gives them.
const KINDS: [Kind; 5] = [
    Kind::PositionalOnly,
    Kind::PositionalOrKeyword,
    Kind::VarPositional,
    Kind::KeywordOnly,
    Kind::VarKeyword,
];

/// The text of the module's type stub, its `.pyi` file. Needs the feature `class`.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let host = py.new_module("host")?;
/// let repeat = py.function("repeat").param("text").optional("times", 2);
/// repeat.add_to(&host, |_py, (text, times): (&str, usize)| Ok(text.repeat(times)))?;
///
/// let stub = python_capi::stub(&host)?;
/// assert_eq!(stub, "def repeat(text: str, times: int = 2) -> str: ...\n");
/// # Ok(()) }).unwrap();
/// ```
///
/// It declares what the module holds now: classes, enums, exceptions, functions and other values,
/// with defaults and docstrings. Types come from the [`TypeHint`] of each Rust parameter and result.
///
/// Call it in the library or program that made the module. Another one does not know its types.
pub fn stub(module: &Object<'_>) -> Result<String> {
    let py = module.py();
    if !module.is_a(CApi::symbols().PyModule_Type()) {
        return Err(Error::expected("a module", module));
    }
    let rust = py.empty_module("python_capi")?;
    py.function("members_in")
        .add_to(&rust, |py, (namespace,)| {
            let members = record::read(namespace)?;
            members
                .map(|all| py.list(all.iter().map(Plain)))
                .transpose()
        })?;
    py.function("literal")
        .add_to(&rust, |_, (value,)| Ok(text::literal(Some(value))))?;
    py.function("parameter_list")
        .add_to(&rust, |_, (words,): (Vec<(usize, String)>,)| {
            Ok(text::parameter_list(
                words.into_iter().map(|(kind, word)| (KINDS[kind], word)),
            ))
        })?;
    let globals = embedded::globals!(py, "writer")?;
    globals.get_item("write")?.call((module, rust))?.extract()
}

/// Converts a description to the tuples that `writer.py` reads.
struct Plain<'a, T>(&'a T);

impl<'py> IntoPython<'py> for Plain<'_, TypeHint> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        plain_hint(*self.0, &py.empty_dict()?)
    }
}

/// `derived` has the hints of the derived types so far. One that is met inside itself is `Any` there.
fn plain_hint<'py>(hint: TypeHint, derived: &Object<'py>) -> Result<Object<'py>> {
    let py = derived.py();
    let (head, arguments) = match hint.0 {
        Form::Expression(text) => return text.into_python(py),
        Form::Class(class) | Form::MutableValue(class) => return class(py),
        Form::Lazy(hint) => return plain_hint(hint(), derived),
        Form::Generic(class, arguments) => (class, arguments),
        Form::Union(members) => ("|", members),
        #[cfg(feature = "derive")]
        Form::Derived(describe) => {
            let (name, hint) = describe();
            if !derived.contains(name)? {
                derived.set_item(name, Plain(&TypeHint::ANY))?;
                derived.set_item(name, plain_hint(hint, derived)?)?;
            }
            return derived.get_item(name);
        }
        #[cfg(feature = "derive")]
        Form::Record(base, name, fields) => {
            let record = py.dict([("base", base), ("name", name)])?;
            let field = |&(name, hint)| Ok((name, plain_hint(hint, derived)?));
            let fields: Result<Vec<_>> = fields.iter().map(field).collect();
            return record.set_item("fields", fields?).map(|()| record);
        }
    };
    let arguments: Result<Vec<_>> = arguments
        .iter()
        .map(|&it| plain_hint(it, derived))
        .collect();
    (head, arguments?).into_python(py)
}

impl<'py> IntoPython<'py> for Plain<'_, Parameter> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let Self(parameter) = self;
        let (kind, hint) = (parameter.kind as u8, Plain(&parameter.hint));
        (&*parameter.name, kind, parameter.default_text(py), hint).into_python(py)
    }
}

impl<'py> IntoPython<'py> for Plain<'_, Description> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let Self(member) = self;
        let role = format!("{:?}", member.role);
        let parameters = py.list(member.parameters.iter().map(Plain))?;
        let (name, doc, returns) = (&*member.name, &*member.doc, Plain(&member.returns));
        (name, doc, role, member.is_async, parameters, returns).into_python(py)
    }
}
