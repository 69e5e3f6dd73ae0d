//! The rules for `copy`, `lock`, `ensure`, `indexes`, `initial` and `omit_none`.

use super::arguments::{position, refuse_unused};
use crate::diagnostic::Report;
use crate::parse::{ArgumentKeys, At};
use crate::{Argument, Out, Parameter, Passing, Precautions};

/// Fills in the precautions of arguments whose passing is settled.
pub(super) fn check(
    all_keys: &[ArgumentKeys],
    parameters: &[Parameter],
    arguments: &mut [Argument],
    report: &mut Report,
) {
    for keys in all_keys {
        let is_named = |parameter: &Parameter| parameter.name == keys.name;
        let Some(index) = parameters.iter().position(is_named) else {
            continue;
        };
        refuse_unused_keys(keys, &arguments[index], report);
        let ty = &parameters[index].ty;
        let mut other =
            |name: &Option<At<String>>, fits: &dyn Fn(&Argument) -> bool, needed: &str| {
                let At { value: name, span } = name.as_ref()?;
                let other = position(parameters, name, span, report)?;
                if !fits(&arguments[other]) {
                    report.error(span, format!("`{name}` must be {needed}"));
                }
                Some(other)
            };
        let is_sequence = |other: &Argument| {
            matches!(
                other.passing,
                Passing::Object {
                    nullable: false,
                    ..
                }
            )
        };
        let is_initial_value = |other: &Argument| {
            matches!(
                other.passing,
                Passing::Value { .. } | Passing::Length { .. }
            ) && other.parameter.ty.is_integer()
                && ty.pointee() == Some(&other.parameter.ty)
        };
        let indexes = other(
            &keys.indexes,
            &is_sequence,
            "an object that is not `nullable`",
        );
        let initial = other(
            &keys.initial,
            &is_initial_value,
            &format!("an integer of the type that `{}` points at", keys.name),
        );
        arguments[index].precautions = Precautions {
            copy: keys.copy.is_some(),
            lock: keys.lock.is_some(),
            ensure: keys.ensure.iter().map(|word| word.value).collect(),
            indexes,
            initial,
            omit_none: keys.omit_none.is_some(),
        };
    }
    for span in all_keys
        .iter()
        .filter_map(|keys| keys.lock.as_ref())
        .skip(1)
    {
        report
            .error(span, "only one parameter can have `lock`")
            .help("waiting for a second lock releases the first; `copy` the other argument");
    }
}

fn refuse_unused_keys(keys: &ArgumentKeys, argument: &Argument, report: &mut Report) {
    let (ty, passing) = (&argument.parameter.ty, &argument.passing);
    let is_object = matches!(passing, Passing::Object { .. });
    let uses = [
        ("copy", keys.copy.as_ref(), is_object, "an object"),
        (
            "lock",
            keys.lock.as_ref(),
            matches!(passing, Passing::Object { steals: false, .. }),
            "an object without `steals`",
        ),
        (
            "ensure",
            keys.ensure.first().map(|word| &word.span),
            is_object || matches!(passing, Passing::CStr { .. }),
            "an object or a `&CStr`",
        ),
        (
            "indexes",
            keys.indexes.as_ref().map(|name| &name.span),
            matches!(passing, Passing::Value { .. }) && ty.is_integer(),
            "an integer",
        ),
        (
            "initial",
            keys.initial.as_ref().map(|name| &name.span),
            matches!(passing, Passing::Out(Out::Value)),
            "a pointer with `out = \"value\"`",
        ),
        (
            "omit_none",
            keys.omit_none.as_ref(),
            matches!(passing, Passing::Out(Out::New { optional: true })),
            "a pointer with `out = \"new?\"`",
        ),
    ];
    refuse_unused(&uses, keys, ty, report);
}
