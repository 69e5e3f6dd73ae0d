//! The `__reduce__` of a class that has none. `object`'s would lose an instance's value.

use std::borrow::Cow;

use super::call::{Body, Call};
use super::level::Level;
use super::member::Member;
use super::reply::Reply;
use crate::api::{TypeHint, embedded};
use crate::capi::CApi;
use crate::error::Result;
use crate::export::callable::binding::KeptNames;
use crate::export::callable::builtin::c_string;
use crate::export::callable::description::{Description, Parameter, ParameterKind as Kind, Role};
use crate::export::callable::record;
use crate::export::opaque;
use crate::object::Object;

pub(super) const REDUCE: Member = Member::new::<Reduce, 0>();

/// Whether a base's way of pickling would lose this level's value, or call its constructor wrongly.
pub(super) fn needs_its_own(level: &'static Level) -> bool {
    let parameters = |level: &'static Level| {
        let mut members = level.members.iter().map(|it| it.description);
        let constructor = members.find(|it| matches!(it.role, Role::Constructor))?;
        Some(Vec::from_iter(
            constructor.parameters.iter().map(|it| &*it.name),
        ))
    };
    let Some(base) = level.base.filter(|_| level.is_empty) else {
        return true;
    };
    parameters(level).is_some_and(|own| Some(own) != base.lineage().find_map(parameters))
}

/// Hides the methods of `base` that `pickle` and `copy` would ask before `__reduce__`.
pub(super) fn hide_inherited(base: &'static Level, namespace: &Object<'_>) -> Result<()> {
    let object = CApi::PyBaseObject_Type(namespace.py())?;
    for name in ["__reduce_ex__", "__copy__", "__deepcopy__"] {
        if base.has_member(name) {
            let key = CApi::PyUnicode_InternFromString(namespace.py(), &c_string(name)?)?;
            namespace.set_item(key, object.optional_attribute(name)?)?;
        }
    }
    Ok(())
}

struct Reduce;

impl Body<0> for Reduce {
    const DESCRIPTION: &'static Description = &Description {
        name: Cow::Borrowed("__reduce__"),
        full_name: Cow::Borrowed("__reduce__"),
        doc: Cow::Borrowed(
            "Pickles an instance by `__getnewargs__`, `__getstate__` and `__setstate__`.",
        ),
        role: Role::Method,
        is_async: false,
        parameters: Cow::Borrowed(&[]),
        positional: 0,
        names: KeptNames::None,
        returns: TypeHint::ANY,
    };

    fn call<'py>(call: Call<'_, 'py>) -> Result<Reply<'py>> {
        call.bind::<0>(None)?;
        let record = record::nearest(&call.receiver.get_type()?)?;
        let members: &Vec<Description> = opaque::unwrap(&record)?;
        let constructor = members
            .iter()
            .find(|it| matches!(it.role, Role::Constructor));
        let is_required = |it: &Parameter| {
            it.default.is_none() && !matches!(it.kind, Kind::VarPositional | Kind::VarKeyword)
        };
        let needs_arguments = constructor.map(|it| it.parameters.iter().any(is_required));
        let reduce = embedded::globals!(call.py(), "pickling")?.get_item("reduce")?;
        (reduce.call((call.receiver, record::KEY, needs_arguments))).map(Reply::Object)
    }
}
