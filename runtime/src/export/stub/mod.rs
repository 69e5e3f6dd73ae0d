//! A module's type stub. This file hands what Rust knows to `writer.py`, which reads the rest from
//! the live objects and writes the text.

pub(crate) mod description;
pub(crate) mod registry;

use crate::api::convert::type_hint::Form;
use crate::api::{IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::export::function;
use crate::object::{Object, Python};
use description::{Member, Parameter};

/// The text of the module's type stub, its `.pyi` file. Needs the feature `class`.
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let host = py.new_module("host")?;
/// let repeat = py.function("repeat").param("text").optional("times", 2);
/// repeat.add_to(&host, |_py, (text, times): (String, usize)| Ok(text.repeat(times)))?;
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
    let members_of = py
        .function("members_of")
        .build(|_, (object,): (Object<'_>,)| {
            Ok(registry::find(&object).map(|all| Vec::from_iter(all.iter().map(Plain))))
        })?;
    let hints_of = py
        .function("hints_of")
        .build(|_, (object,): (Object<'_>,)| {
            Ok(function::hints(&object)?.map(|hints| {
                let parameters = Vec::from_iter(hints.parameters.iter().map(Plain));
                (parameters, Plain(&hints.returns))
            }))
        })?;
    let namespace = py.dict([("__name__", "python_capi")])?;
    py.run_in(include_str!("writer.py"), &namespace, None)?;
    let write = namespace.get_item("write")?;
    write.call((module, members_of, hints_of))?.extract()
}

/// Converts a description to the tuples that `writer.py` reads.
struct Plain<T: 'static>(&'static T);

impl<'py> IntoPython<'py> for Plain<TypeHint> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let (head, arguments) = match self.0.0 {
            Form::Expression(text) => return text.into_python(py),
            Form::Class(class) => return class(py),
            Form::Generic(class, arguments) => (class, arguments),
            Form::Union(members) => ("|", members),
        };
        (head, py.list(arguments.iter().map(Plain))?).into_python(py)
    }
}

impl<'py> IntoPython<'py> for Plain<Parameter> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let Self(parameter) = self;
        let (kind, hint) = (parameter.kind as u8, Plain(&parameter.hint));
        (parameter.name, kind, parameter.has_default, hint).into_python(py)
    }
}

impl<'py> IntoPython<'py> for Plain<Member> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        let Self(member) = self;
        let role = format!("{:?}", member.role);
        let parameters = py.list(member.parameters.iter().map(Plain))?;
        let returns = Plain(&member.returns);
        (
            member.name,
            member.doc,
            role,
            member.is_async,
            parameters,
            returns,
        )
            .into_python(py)
    }
}
