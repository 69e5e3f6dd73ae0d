//! The rules for `args`.

use super::{DataEntries, fixed, precautions};
use crate::diagnostic::Report;
use crate::parse::{ArgumentKeys, At, Draft, OutKey};
use crate::{
    Argument, Class, Expected, Fixed, Item, Out, Parameter, Passing, Precautions, Returns,
    Signature, Span, Type,
};

pub(super) fn check(
    draft: &Draft,
    signature: &Signature,
    returns: Returns,
    data: &DataEntries<'_>,
    report: &mut Report,
) -> Vec<Argument> {
    let parameters = &Vec::from_iter(signature.all_parameters().cloned());
    let mut passings: Vec<_> = parameters
        .iter()
        .map(|parameter| by_type(&parameter.ty))
        .collect();
    let mut lengths = Vec::new();
    for keys in &draft.arguments {
        let Some(index) = position(parameters, &keys.name, &keys.span, report) else {
            continue;
        };
        let ty = &parameters[index].ty;
        passings[index] = passing(keys, ty, returns, data, report);
        refuse_unused_keys(keys, ty, &passings[index], report);
        lengths.extend(keys.len.as_ref().map(|length| (index, length)));
    }
    for (slice, At { value: name, span }) in lengths {
        let Some(index) = position(parameters, name, span, report) else {
            continue;
        };
        match passings[index] {
            Passing::Value { range } if parameters[index].ty.is_integer() => {
                passings[index] = Passing::Length { of: slice, range };
            }
            _ => {
                _ = report.error(
                    span,
                    format!("`{name}` must be an integer that is the length of nothing else"),
                )
            }
        }
    }
    if passings
        .iter()
        .filter(|passing| matches!(passing, Passing::Out(Out::Len)))
        .count()
        > 1
    {
        report.error(
            &draft.name.span,
            "only one parameter can have `out = \"len\"`",
        );
    }
    let argument = |(parameter, passing)| Argument {
        parameter,
        passing,
        precautions: Precautions::default(),
    };
    let mut arguments = Vec::from_iter(parameters.iter().cloned().zip(passings).map(argument));
    precautions::check(&draft.arguments, parameters, &mut arguments, report);
    arguments
}

pub(super) fn position(
    parameters: &[Parameter],
    name: &str,
    span: &Span,
    report: &mut Report,
) -> Option<usize> {
    let plain = name.strip_prefix("r#").unwrap_or(name);
    let index = parameters
        .iter()
        .position(|parameter| parameter.name == plain);
    if index.is_none() {
        let message = format!("the signature has no parameter `{}`", name.escape_debug());
        let known = parameters.iter().map(|parameter| parameter.name.as_str());
        report.unknown(span, message, name, known, "use a name from `signature`");
    }
    index
}

/// How a parameter with no keys is passed.
fn by_type(ty: &Type) -> Passing {
    if ty.is_object() {
        Passing::Object {
            steals: false,
            nullable: false,
            is: Vec::new(),
        }
    } else if ty.points_at("c_char") && !ty.is_mut_pointer() {
        Passing::CStr { nullable: false }
    } else {
        Passing::Value { range: None }
    }
}

fn passing(
    keys: &ArgumentKeys,
    ty: &Type,
    returns: Returns,
    data: &DataEntries<'_>,
    report: &mut Report,
) -> Passing {
    let nullable = keys.nullable.is_some();
    let range = |applies: bool| {
        keys.range
            .as_ref()
            .filter(|_| applies)
            .map(|range| range.value)
    };
    if let Some(value) = &keys.value {
        return Passing::Fixed(fixed::value(value, ty, data, report).unwrap_or(Fixed::Null));
    }
    if keys.raw.is_some() {
        return Passing::Value { range: None };
    }
    if let Some(out) = &keys.out {
        check_out(out, ty, returns, report);
        return match out.value {
            OutKey::Out(out) => Passing::Out(out),
            OutKey::InOut => Passing::InOut {
                range: range(ty.pointee().is_some_and(Type::is_integer)),
            },
        };
    }
    if let Some(length) = &keys.len {
        return slice(ty, &length.span, report);
    }
    match by_type(ty) {
        Passing::Object { .. } => Passing::Object {
            steals: keys.steals.is_some(),
            nullable,
            is: keys
                .is
                .iter()
                .map(|name| expected(name, data, report))
                .collect(),
        },
        Passing::CStr { .. } => Passing::CStr { nullable },
        _ => Passing::Value {
            range: range(ty.is_integer()),
        },
    }
}

fn has_size(ty: &Type) -> bool {
    !matches!(
        ty.class(),
        Some(Class::Object | Class::Opaque | Class::Void)
    )
}

/// An out-parameter starts zeroed, which a bare function pointer does not allow. A type of the user's
/// is not read until C has filled it.
fn may_be_zero(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => may_be_zero(element),
        Type::Callback { nullable, .. } => *nullable,
        _ => has_size(ty),
    }
}

fn check_out(out: &At<OutKey>, ty: &Type, returns: Returns, report: &mut Report) {
    let target = ty.pointee().filter(|_| ty.is_mut_pointer());
    let (fits, needed) = match out.value {
        OutKey::Out(Out::New { .. }) => {
            (target.is_some_and(Type::is_object), "`*mut *mut PyObject`")
        }
        OutKey::Out(Out::Len) => (
            target.is_some_and(Type::is_integer),
            "a `*mut` pointer to an integer",
        ),
        OutKey::InOut => (
            target.is_some_and(Type::is_plain),
            "a `*mut` pointer to a number or to a struct of numbers",
        ),
        OutKey::Out(Out::Value) => (
            target.is_some_and(may_be_zero),
            "a `*mut` pointer to a number, a pointer or a struct",
        ),
    };
    if !fits {
        report.error(
            &out.span,
            format!("this `out` needs {needed}, but the parameter is `{ty}`"),
        );
    } else if out.value == OutKey::Out(Out::Len) && !matches!(returns, Returns::Str { .. }) {
        report
            .error(
                &out.span,
                "`out = \"len\"` is the length of a returned string",
            )
            .help("add `returns = \"str\"`, or write \"value\"");
    }
}

fn slice(ty: &Type, span: &Span, report: &mut Report) -> Passing {
    let mutable = ty.is_mut_pointer();
    let element = match ty.pointee() {
        Some(Type::Named("c_char" | "c_void")) => Some(Type::Named("u8")),
        Some(to) if to.points_at("PyObject") && !mutable => None,
        Some(to) if has_size(to) => Some(to.clone()),
        _ => {
            report.error(span, format!("`len` needs a pointer to the first of several values, but the parameter is `{ty}`"));
            None
        }
    };
    Passing::Slice { mutable, element }
}

fn expected(name: &At<String>, data: &DataEntries<'_>, report: &mut Report) -> Expected {
    if name.value == "iterator" {
        return Expected::Iterator;
    }
    let is_type = |item: &Item| match item {
        Item::Data(data) => data.ty == Type::Named("PyTypeObject") || data.ty.is_object(),
        _ => false,
    };
    let fix = "name a type such as \"PyList_Type\", or write \"iterator\"";
    // Any kind will do for a faulty name, since the entry is never expanded.
    let Some(entry) = data.require(name, fix, report) else {
        return Expected::Iterator;
    };
    if !is_type(&entry.item) {
        report
            .error(&name.span, format!("`{}` does not hold a type", entry.name))
            .help(fix);
    }
    Expected::Instance(entry)
}

fn refuse_unused_keys(keys: &ArgumentKeys, ty: &Type, passing: &Passing, report: &mut Report) {
    if let (Some(value), Some(_)) = (&keys.value, &keys.raw) {
        report
            .error(
                &value.span,
                "a parameter cannot have both `value` and `raw`",
            )
            .help("remove one");
    }
    let is_object = matches!(passing, Passing::Object { .. });
    let uses = [
        ("steals", keys.steals.as_ref(), is_object, "an object"),
        (
            "is",
            keys.is.first().map(|is| &is.span),
            is_object,
            "an object",
        ),
        (
            "nullable",
            keys.nullable.as_ref(),
            is_object || matches!(passing, Passing::CStr { .. }),
            "an object or a `&CStr`",
        ),
        (
            "range",
            keys.range.as_ref().map(|range| &range.span),
            matches!(
                passing,
                Passing::Value { range: Some(_) } | Passing::InOut { range: Some(_) }
            ),
            "an integer",
        ),
        (
            "len",
            keys.len.as_ref().map(|len| &len.span),
            matches!(passing, Passing::Slice { .. }),
            "a pointer without `out` or `raw`",
        ),
        (
            "out",
            keys.out.as_ref().map(|out| &out.span),
            matches!(passing, Passing::Out(_) | Passing::InOut { .. }),
            "a pointer without `raw`",
        ),
        ("raw", keys.raw.as_ref(), ty.is_pointer(), "a pointer"),
    ];
    refuse_unused(&uses, keys, ty, report);
}

/// A key, where it is written, whether it has an effect, and what it would have one on.
type Use<'a> = (&'a str, Option<&'a Span>, bool, &'a str);

/// A key that had no effect would leave the user believing in a check that is not made.
pub(super) fn refuse_unused(uses: &[Use<'_>], keys: &ArgumentKeys, ty: &Type, report: &mut Report) {
    for &(key, span, used, applies_to) in uses {
        if let (Some(span), false) = (span, used) {
            report
                .error(
                    span,
                    format!("`{key}` has no effect on `{}: {ty}`", keys.name),
                )
                .help(format!("it applies only to {applies_to}; remove it"));
        }
    }
}
