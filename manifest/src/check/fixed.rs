//! The rules for an argument's `value`, and for wrappers of variadic functions.

use super::DataEntries;
use crate::diagnostic::Report;
use crate::parse::{At, FixedKey};
use crate::{Data, Fixed, Item, Number, Passing, Safety, Span, Type, Wrapper};

pub(super) fn value(
    At { value, span }: &At<FixedKey>,
    ty: &Type,
    data: &DataEntries<'_>,
    report: &mut Report,
) -> Option<Fixed> {
    let is_text = ty.points_at("c_char") && !ty.is_mut_pointer();
    let is_nullable = ty.is_pointer()
        && !matches!(
            ty,
            Type::Callback {
                nullable: false,
                ..
            }
        )
        && *ty != Type::Named("va_list");
    let fixed = match value {
        FixedKey::Text(text) if is_text && text.contains('\0') => {
            report
                .error(span, "a C string cannot hold NUL")
                .help("remove it; one is added at the end");
            return None;
        }
        FixedKey::Text(text) => is_text.then(|| Fixed::Text(text.clone())),
        FixedKey::Number(Number::Integer(0)) if is_nullable => Some(Fixed::Null),
        FixedKey::Number(number) => number.as_value_of(ty).map(Fixed::Number),
        FixedKey::Data(name) if ty.is_object() => return object(name, data, report),
        FixedKey::Data(_) => None,
    };
    if fixed.is_none() {
        let fix = match () {
            () if is_text => "write text, or 0 for NULL",
            () if ty.is_object() => "write `{ data = \"NAME\" }`, or 0 for NULL",
            () if is_nullable => "write 0 for NULL",
            () if ty.is_number() => "write a number that it holds on every platform",
            () => "remove `value`",
        };
        report
            .error(
                span,
                format!("a parameter of type `{ty}` cannot have this value"),
            )
            .help(fix);
    }
    fixed
}

fn object(name: &At<String>, data: &DataEntries<'_>, report: &mut Report) -> Option<Fixed> {
    let fix = "name an object such as \"_Py_NoneStruct\"";
    let entry = data.require(name, fix, report)?;
    if !matches!(entry.item, Item::Data(Data { kind: Some(_), .. })) {
        report
            .error(
                &name.span,
                format!("`{}` does not hold an object", entry.name),
            )
            .help(fix);
    }
    Some(Fixed::Object(entry))
}

/// `span` is that of `safe` or `unsafe`.
pub(super) fn variadic(wrapper: &Wrapper, span: &Span, report: &mut Report) {
    let signature = &wrapper.signature;
    let Some(last) = wrapper.arguments[..signature.parameters.len()]
        .last()
        .filter(|_| signature.variadic)
    else {
        return;
    };
    if signature.variadic_parameters.is_empty() && !matches!(last.passing, Passing::Fixed(_)) {
        report
            .error(span, "a variadic function's wrapper must know what to pass for `...`")
            .help("list those parameters after it, or remove `safe` or `unsafe` and call it through `symbols()`");
    } else if matches!(
        (&wrapper.safety, &last.passing),
        (Safety::Safe(_), Passing::CStr { .. })
    ) {
        let name = &last.parameter.name;
        report
            .error(span, format!("`safe = true` needs a fixed `{name}`: another format would read other arguments"))
            .help(format!("write `args.{name}.value = \"…\"`, or `unsafe = \"what callers must ensure\"`"));
    }
}
