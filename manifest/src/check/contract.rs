//! The rules for `safe`, `unsafe`, `returns`, `error` and `attached`.

use super::{DataEntries, arguments, fixed, prefer};
use crate::diagnostic::Report;
use crate::parse::{At, Draft};
use crate::{
    Argument, Catalog, Class, Failure, Fixed, Out, Passing, Returns, Safety, Signature, Span, Type,
    Width, Wrapper,
};

pub(super) fn wrapper(
    draft: &Draft,
    signature: &Signature,
    data: &DataEntries<'_>,
    catalog: &Catalog<'_>,
    report: &mut Report,
) -> Option<Wrapper> {
    let faults = report.count();
    let returns = returns(draft, &signature.output, report);
    let failure = failure(draft, &signature.output, returns, report);
    let arguments = arguments::check(draft, signature, returns, data, report);
    let (safety, span) = safety(draft, report)?;
    let mut wrapper = Wrapper {
        signature: signature.clone(),
        safety,
        attached: draft.detached.is_none(),
        arguments,
        returns,
        failure,
        preferred: None,
        fallback: draft.fallback.as_ref().map(|it| it.value.clone()),
    };
    // A refused key leaves its pointer without a meaning, which is not worth a second message.
    if report.count() == faults {
        fixed::variadic(&wrapper, span, report);
        if let Some(span) = &draft.detached {
            needs_no_token(&wrapper, span, report);
        }
        if let Safety::Safe(span) = &wrapper.safety {
            pointers_have_meanings(&wrapper, span, report);
        }
        if let Some(name) = &draft.prefer {
            wrapper.preferred = prefer::check(name, &wrapper, catalog, report);
        }
    }
    Some(wrapper)
}

fn safety<'a>(draft: &'a Draft, report: &mut Report) -> Option<(Safety, &'a Span)> {
    match (&draft.safe, &draft.contract) {
        (None, None) => return None,
        (Some(span), None) => return Some((Safety::Safe(span.clone()), span)),
        (Some(span), Some(_)) => report
            .error(span, "an entry cannot be both `safe` and `unsafe`")
            .help("remove one"),
        (None, Some(At { value, span })) if value.is_empty() => report
            .error(span, "`unsafe` is empty")
            .help("say what the caller must ensure"),
        (None, Some(At { value, span })) => return Some((Safety::Unsafe(value.clone()), span)),
    };
    None
}

fn returns(draft: &Draft, output: &Type, report: &mut Report) -> Returns {
    let Some(At { value, span }) = &draft.returns else {
        return if matches!(output, Type::Unit | Type::Never) {
            Returns::Unit
        } else {
            Returns::Value
        };
    };
    let (fits, needed) = match value {
        Returns::Object { .. } => (output.is_object(), "a pointer to an object"),
        Returns::Str { .. } => (output.points_at("c_char"), "a pointer to `c_char`"),
        Returns::Bool => (output.is_integer(), "an integer"),
        Returns::Unit | Returns::Value => return *value,
    };
    if !fits {
        report.error(
            span,
            format!("this `returns` needs {needed}, but the function returns `{output}`"),
        );
    }
    *value
}

fn failure(draft: &Draft, output: &Type, returns: Returns, report: &mut Report) -> Failure {
    let Some(At { value, span }) = &draft.failure else {
        return match () {
            () if returns.is_pointer() => Failure::Null,
            () if draft.detached.is_some() || *output == Type::Never => Failure::Never,
            () => Failure::Ask,
        };
    };
    let fits = match (*value, output.class()) {
        (Failure::Ask | Failure::Never, _) | (Failure::Sentinel(_), Some(Class::Float(_))) => true,
        (Failure::Null, _) => output.pointee().is_some(),
        // A negative sentinel stands for its two's complement, as in `(size_t)-1`.
        (Failure::Sentinel(sentinel), Some(Class::Integer(width))) => {
            let bits = if let Width::Bytes(bytes) = width {
                8 * u32::from(bytes)
            } else {
                32
            };
            (-(1_i128 << (bits - 1))..1 << bits).contains(&i128::from(sentinel))
        }
        (Failure::Sentinel(_), _) => false,
    };
    if !fits {
        report
            .error(
                span,
                format!("a function that returns `{output}` cannot fail with this value"),
            )
            .help("write an integer for a number, \"null\" for a pointer, or \"ask\" for anything");
    } else if draft.detached.is_some() && *value != Failure::Never {
        report
            .error(span, "a function with `attached = false` raises nothing")
            .help("remove `error`");
    }
    *value
}

fn needs_no_token(wrapper: &Wrapper, span: &Span, report: &mut Report) {
    let is_object = |argument: &Argument| {
        matches!(
            argument.passing,
            Passing::Object { .. }
                | Passing::Slice { element: None, .. }
                | Passing::Out(Out::New { .. })
                | Passing::Fixed(Fixed::Object(_))
        ) || !argument.precautions.ensure.is_empty()
    };
    if wrapper.arguments.iter().any(is_object) || matches!(wrapper.returns, Returns::Object { .. })
    {
        report
            .error(
                span,
                "a function that takes or returns objects needs an attached thread",
            )
            .help("remove `attached = false`");
    }
}

fn pointers_have_meanings(wrapper: &Wrapper, span: &Span, report: &mut Report) {
    // What a type of the user's holds is among the things that they vouch for.
    let is_plain_or_users = |ty: &Type| ty.is_plain() || matches!(ty, Type::Path(_));
    let mut refuse = |what: String, fix: &str| {
        report
            .error(span, format!("`safe = true` needs a meaning for {what}"))
            .help(format!(
                "{fix}, or write `unsafe = \"what callers must ensure\"`"
            ));
    };
    for Argument {
        parameter, passing, ..
    } in &wrapper.arguments
    {
        let (name, ty) = (&parameter.name, &parameter.ty);
        let fix = match passing {
            Passing::Value { .. } if !ty.is_plain() => {
                format!("say what it is with `args.{name}.len` or `args.{name}.out`")
            }
            Passing::Object { is, .. } if is.is_empty() && !ty.points_at("PyObject") => {
                format!("have its type tested with `args.{name}.is`")
            }
            Passing::Slice {
                element: Some(element),
                ..
            } if !element.is_plain() => "use a slice of numbers".to_owned(),
            Passing::Out(Out::Value) if !ty.pointee().is_some_and(is_plain_or_users) => {
                format!("write `args.{name}.out = \"new\"` if it receives a new reference")
            }
            _ => continue,
        };
        refuse(format!("the parameter `{name}: {ty}`"), &fix);
    }
    let output = &wrapper.signature.output;
    if wrapper.returns == Returns::Value && !output.is_plain() {
        refuse(
            format!("the returned `{output}`"),
            "say what it is with `returns`",
        );
    }
}
