//! The rules for `[fields]` and `[constants]`.

use super::{DataEntries, contract, report_missing};
use crate::diagnostic::Report;
use crate::parse::{ArgumentKeys, At, Declared, Draft};
use crate::{
    Availability, ByBuild, Catalog, Constant, Failure, Field, Only, Parameter, Returns, Signature,
    Targets, Type, Wrapper,
};

pub(super) fn field(
    draft: &Draft,
    data: &DataEntries<'_>,
    catalog: &Catalog<'_>,
    report: &mut Report,
) -> Option<Field> {
    let (keys, ty) = (&draft.numbers, declared_type(draft));
    require(
        draft,
        &[
            ("struct", keys.structure.is_some()),
            ("type", ty.is_some() || draft.private),
            ("offset", keys.offset.is_some()),
        ],
        report,
    )?;
    let offset = keys.offset.clone()?;
    if draft
        .availability
        .only
        .iter()
        .any(|only| matches!(only, Only::FreeThreaded | Only::Debug))
    {
        report
            .error(
                &draft.name.span,
                "a field's `only` can be just \"unix\" or \"windows\"",
            )
            .help("list the builds in `offset`");
    }
    Some(Field {
        structure: keys.structure.clone()?,
        member: spelling(draft, "member", &offset, report),
        wrapper: ty
            .clone()
            .and_then(|ty| reader(draft, ty, data, catalog, report)),
        ty: ty.map(|ty| ty.value.clone()),
        offset,
        is_of_an_object: !draft.is.is_empty(),
        targets: keys
            .targets
            .as_ref()
            .map_or(Targets::LittleEndian(64), |targets| targets.value),
        headers: keys.headers.clone(),
    })
}

pub(super) fn constant(draft: &Draft, report: &mut Report) -> Option<Constant> {
    let (keys, ty) = (&draft.numbers, declared_type(draft));
    require(
        draft,
        &[("type", ty.is_some()), ("value", keys.value.is_some())],
        report,
    )?;
    let At { value: ty, span } = ty?;
    if !ty.is_number() {
        report
            .error(
                &span,
                format!("a constant is a number, which `{ty}` is not"),
            )
            .help("write an integer or a float, such as `c_int`");
        return None;
    }
    let value = keys.value.as_ref()?.try_map(|At { value, span }| {
        let fitted = value.as_value_of(ty);
        if fitted.is_none() {
            report
                .error(
                    span,
                    format!("`{ty}` cannot hold {value} on every platform"),
                )
                .help("correct the value, or write another `type`");
        }
        fitted
    })?;
    match (&value, &keys.targets) {
        (ByBuild::Every(_), Some(targets)) => {
            report
                .error(&targets.span, "`targets` has no effect on a single value")
                .help("give `value` by build, or remove it");
        }
        (ByBuild::Listed(_), _) if draft.availability != Availability::default() => {
            report
                .error(
                    &draft.name.span,
                    "`since`, `until`, `except` and `only` have no effect on values by build",
                )
                .help("remove them; a build that `value` does not list has none");
        }
        _ => {}
    }
    Some(Constant {
        ty: ty.clone(),
        c: spelling(draft, "c", &value, report),
        value,
        targets: keys
            .targets
            .as_ref()
            .map_or(Targets::Any, |targets| targets.value),
        headers: keys.headers.clone(),
    })
}

fn declared_type(draft: &Draft) -> Option<At<&Type>> {
    match draft.declared.as_ref()? {
        At {
            value: Declared::Type(ty),
            span,
        } => Some(At {
            value: ty,
            span: span.clone(),
        }),
        _ => None,
    }
}

fn require(draft: &Draft, keys: &[(&str, bool)], report: &mut Report) -> Option<()> {
    let faults = report.count();
    for (key, _) in keys.iter().filter(|(_, is_given)| !is_given) {
        report_missing(draft, key, report);
    }
    (report.count() == faults).then_some(())
}

/// `member` or `c`, which must speak for every build that is listed with a number.
fn spelling<T>(
    draft: &Draft,
    key: &str,
    numbers: &ByBuild<T>,
    report: &mut Report,
) -> ByBuild<String> {
    let Some(At { value, span }) = &draft.numbers.spelling else {
        return ByBuild::Every(draft.name.value.clone());
    };
    let is_covered = |builds: &crate::Builds| {
        (builds.first..=builds.last).all(|minor| value.get(minor, builds.free_threaded).is_some())
    };
    if matches!(numbers, ByBuild::Listed(rows) if !rows.iter().all(|(builds, _)| is_covered(builds)))
    {
        report
            .error(
                span,
                format!("`{key}` leaves out a build that has a number"),
            )
            .help("list the same builds in both keys");
    }
    value.clone()
}

/// A field is read as if by a function that takes the struct and cannot fail.
fn reader(
    draft: &Draft,
    ty: At<&Type>,
    data: &DataEntries<'_>,
    catalog: &Catalog<'_>,
    report: &mut Report,
) -> Option<Wrapper> {
    let is_object = !draft.is.is_empty();
    let refusal = match (&draft.safe, &draft.returns) {
        (Some(span), _) if !is_object => Some((
            span,
            "`safe = true` needs `is`, to know that the object has this field",
            "name its type, such as \"PyCode_Type\", or write `unsafe = \"what callers must ensure\"`",
        )),
        (
            _,
            Some(At {
                value:
                    Returns::Unit
                    | Returns::Object {
                        borrowed: false, ..
                    },
                span,
            }),
        ) => Some((
            span,
            "a field cannot be read in this way",
            "write \"borrowed\", \"borrowed?\", \"str\", \"str?\" or \"bool\"",
        )),
        _ if (draft.safe.is_some() || draft.contract.is_some()) && !ty.value.can_be_passed() => {
            Some((
                &ty.span,
                "a field of this type cannot be read by value",
                "remove `safe` or `unsafe`, and take its offset from `symbols()`",
            ))
        }
        _ => None,
    };
    if let Some((span, message, fix)) = refusal {
        report.error(span, message).help(fix);
        return None;
    }
    let (name, to) = if is_object {
        ("object", "PyObject")
    } else {
        ("pointer", "c_void")
    };
    let parameter = Parameter {
        name: name.to_owned(),
        ty: Type::Pointer {
            mutable: is_object,
            to: Box::new(Type::Named(to)),
        },
    };
    let signature = Signature {
        parameters: vec![parameter],
        variadic: false,
        variadic_parameters: Vec::new(),
        output: ty.value.clone(),
    };
    let by_type = match () {
        () if ty.value.is_object() => Some(Returns::Object {
            borrowed: true,
            optional: false,
        }),
        () => ty
            .value
            .points_at("c_char")
            .then_some(Returns::Str { optional: false }),
    };
    let span = || ty.span.clone();
    let as_function = Draft {
        safe: draft.safe.clone(),
        contract: draft.contract.clone(),
        returns: draft.returns.clone().or(by_type.map(|value| At {
            value,
            span: span(),
        })),
        failure: Some(At {
            value: Failure::Never,
            span: span(),
        }),
        arguments: vec![ArgumentKeys {
            name: name.to_owned(),
            is: draft.is.clone(),
            ..ArgumentKeys::default()
        }],
        ..Draft::empty(draft.name.clone(), draft.kind)
    };
    contract::wrapper(&as_function, &signature, data, catalog, report)
}
