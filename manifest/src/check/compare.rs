//! Whether two declarations of one symbol agree.

use std::collections::HashMap;

use crate::diagnostic::Report;
use crate::{Class, Diagnostic, Entry, Item, Signature, SizeCheck, Span, Type, Width};

enum Agreement {
    Yes,
    No,
    IfSameSize,
}

type Rule = fn(&Type, &Type) -> Agreement;

/// For an entry that takes the catalog's contract: the same types, but for `c_void` pointers.
pub(super) fn by_type(item: &Item, known: &Entry, span: &Span, report: &mut Report) {
    let rule: Rule = |found, expected| {
        if same_type(found, expected) {
            Agreement::Yes
        } else {
            Agreement::No
        }
    };
    compare(item, known, "the catalog", rule, span, report);
}

/// For an entry that stands alone: only what would corrupt a call.
pub(super) fn by_abi(
    item: &Item,
    known: &Entry,
    span: &Span,
    report: &mut Report,
) -> Vec<SizeCheck> {
    compare(item, known, "the catalog", same_abi, span, report)
}

/// Two entries of one file may bind the same C name in the same version only if they agree.
pub(super) fn among_themselves(entries: &[Entry], report: &mut Report) {
    // Comparing with one entry for each distinct availability keeps this linear in practice.
    const RIVALS: usize = 32;
    let mut earlier: HashMap<&str, Vec<&Entry>> = HashMap::new();
    for entry in entries {
        for symbol in entry.exports() {
            let rivals = earlier.entry(symbol).or_default();
            if let Some(rival) = rivals
                .iter()
                .find(|rival| rival.availability.overlaps(&entry.availability))
            {
                let place = format!(
                    "`{}`, which binds `{symbol}` in the same versions,",
                    rival.name
                );
                compare(&entry.item, rival, &place, same_abi, &entry.span, report);
            }
            if rivals.len() < RIVALS
                && rivals
                    .iter()
                    .all(|rival| rival.availability != entry.availability)
            {
                rivals.push(entry);
            }
        }
    }
}

pub(super) fn report_wrong_section(known: &Entry, span: &Span, report: &mut Report) {
    let kind = super::kind_of(&known.item).noun();
    let section = match known.item {
        Item::Function(_) => "functions",
        Item::Data(_) => "data",
        Item::Field(_) => "fields",
        Item::Constant(_) => "constants",
    };
    report
        .error(span, format!("`{}` is {kind}", known.label()))
        .help(format!("list it under `[{section}]`"));
}

fn compare(
    item: &Item,
    known: &Entry,
    place: &str,
    rule: Rule,
    span: &Span,
    report: &mut Report,
) -> Vec<SizeCheck> {
    let name = known.c_name();
    let (pairs, spelling) = match (item, &known.item) {
        (Item::Data(found), Item::Data(expected)) => (
            Ok(vec![("the type".to_owned(), &found.ty, &expected.ty)]),
            expected.ty.to_string(),
        ),
        (Item::Function(found), Item::Function(expected)) => (
            paired(&found.signature, &expected.signature),
            expected.signature.to_string(),
        ),
        _ => {
            report_wrong_section(known, span, report);
            return Vec::new();
        }
    };
    let fault = |message| Diagnostic {
        help: Some(format!("there it is \"{spelling}\"")),
        ..Diagnostic::new(span, message)
    };
    let mut size_checks = Vec::new();
    match pairs {
        Err((found, expected)) => {
            report.push(fault(format!(
                "`{name}` has {found} here, but {place} has {expected}"
            )));
        }
        Ok(pairs) => {
            for (part, found, expected) in pairs {
                let diagnostic = fault(format!(
                    "{part} of `{name}` is `{found}` here, but {place} has `{expected}`"
                ));
                match rule(found, expected) {
                    Agreement::Yes => {}
                    Agreement::No => _ = report.push(diagnostic),
                    Agreement::IfSameSize => {
                        size_checks.push(SizeCheck {
                            found: found.clone(),
                            expected: expected.clone(),
                            diagnostic,
                        });
                    }
                }
            }
        }
    }
    size_checks
}

type Pairs<'a> = Vec<(String, &'a Type, &'a Type)>;

/// The corresponding types of two signatures, or else their two counts.
fn paired<'a>(
    found: &'a Signature,
    expected: &'a Signature,
) -> Result<Pairs<'a>, (String, String)> {
    let count = |signature: &Signature| {
        let count = signature.parameters.len();
        let dots = if signature.variadic { " and `...`" } else { "" };
        format!(
            "{count} parameter{}{dots}",
            if count == 1 { "" } else { "s" }
        )
    };
    if count(found) != count(expected) {
        return Err((count(found), count(expected)));
    }
    let parameters = found
        .parameters
        .iter()
        .zip(&expected.parameters)
        .enumerate();
    let pairs = parameters.map(|(index, (found, expected))| {
        (format!("parameter {}", index + 1), &found.ty, &expected.ty)
    });
    Ok(pairs
        .chain([(
            "the return type".to_owned(),
            &found.output,
            &expected.output,
        )])
        .collect())
}

fn same_type(a: &Type, b: &Type) -> bool {
    match (a, b) {
        _ if a.is_pointer()
            && b.is_pointer()
            && (a.points_at("c_void") || b.points_at("c_void")) =>
        {
            true
        }
        (Type::Named(_), Type::Named(_)) => a.canonical() == b.canonical(),
        (
            Type::Pointer {
                mutable: a_mutable,
                to: a,
            },
            Type::Pointer {
                mutable: b_mutable,
                to: b,
            },
        ) => a_mutable == b_mutable && same_type(a, b),
        (Type::Array(a, _), Type::Array(b, _)) => same_type(a, b),
        (Type::Callback { signature: a, .. }, Type::Callback { signature: b, .. }) => {
            paired(a, b).is_ok_and(|pairs| pairs.iter().all(|(_, a, b)| same_type(a, b)))
        }
        // A typedef of a callback, spelt out.
        (Type::Callback { .. }, named) | (named, Type::Callback { .. }) => {
            named.class() == Some(Class::Callback)
        }
        _ => a == b,
    }
}

fn same_abi(a: &Type, b: &Type) -> Agreement {
    let is_void = |ty: &Type| matches!(ty, Type::Unit | Type::Never);
    let is_sizeless = |ty: &Type| {
        matches!(ty, Type::Array(..))
            || matches!(
                ty.class(),
                Some(Class::Object | Class::Opaque | Class::Void)
            )
    };
    let agree = |agree| if agree { Agreement::Yes } else { Agreement::No };
    match (a.class(), b.class()) {
        _ if same_type(a, b) => Agreement::Yes,
        _ if is_void(a) || is_void(b) => agree(is_void(a) && is_void(b)),
        _ if matches!(a, Type::Path(_)) || matches!(b, Type::Path(_)) => {
            if is_sizeless(a) || is_sizeless(b) {
                Agreement::Yes
            } else {
                Agreement::IfSameSize
            }
        }
        _ if is_sizeless(a) || is_sizeless(b) => agree(is_sizeless(a) && is_sizeless(b)),
        _ if a.is_pointer() || b.is_pointer() => agree(a.is_pointer() && b.is_pointer()),
        (Some(Class::Integer(Width::Bytes(a))), Some(Class::Integer(Width::Bytes(b)))) => {
            agree(a == b)
        }
        (Some(Class::Integer(_) | Class::Bool), Some(Class::Integer(_) | Class::Bool)) => {
            Agreement::IfSameSize
        }
        _ => Agreement::No,
    }
}
