//! The rules for `prefer`.

use std::sync::Arc;

use crate::diagnostic::Report;
use crate::parse::At;
use crate::precautions::Substitute;
use crate::{Catalog, Preferred, Safety, Span, Wrapper, is_c_identifier};

pub(super) fn check(
    At { value: name, span }: &At<String>,
    own: &Wrapper,
    catalog: &Catalog<'_>,
    report: &mut Report,
) -> Option<Preferred> {
    let substitute = Substitute { name: name.clone() };
    if substitute.in_python().is_some() {
        return in_python(substitute, span, own, report);
    }
    // rustc compares the types.
    if substitute.in_runtime().is_some() {
        return Some(Preferred {
            entry: substitute,
            function: None,
            decoded: Box::default(),
            second_of_pair: false,
        });
    }
    let Some(draft) = catalog.draft(name) else {
        let message = format!("the catalog has no `{}`", name.escape_debug());
        let fix = "`prefer` names a safe function of the catalog";
        report.unknown(span, message, name, catalog.names(), fix);
        return None;
    };
    // This also rules out a cycle, which `Catalog::get` would follow for ever.
    if let Some(further) = draft.prefer {
        report
            .error(span, format!("`{name}` has a `prefer` of its own"))
            .help(format!("name `{}`", further.value));
        return None;
    }
    let entry = catalog.get(name);
    let other = entry.as_ref().and_then(|entry| entry.wrapper());
    let Some(other) = other.filter(|other| matches!(other.safety, Safety::Safe(_))) else {
        report
            .error(
                span,
                format!("`{name}` is not a function with a safe wrapper"),
            )
            .help("name one that is, or remove `prefer`");
        return None;
    };

    let (own_inputs, other_inputs) = (own.inputs(), other.inputs());
    let mut fits = own.attached == other.attached && own_inputs.len() == other_inputs.len();
    let mut decoded = Vec::new();
    for ((index, given), (_, taken)) in own_inputs.iter().zip(&other_inputs) {
        match (given.as_str(), taken.as_str()) {
            ("&CStr", "&Object") => decoded.push(*index),
            (given, taken) => fits &= given == taken,
        }
    }
    let (own_outputs, other_outputs) = (own.outputs(), other.outputs());
    let second_of_pair = other_outputs.len() == 2 && own_outputs == other_outputs[1..];
    if !fits || (own_outputs != other_outputs && !second_of_pair) {
        report
            .error(
                span,
                format!("`{name}` takes or returns other types than this wrapper"),
            )
            .help(format!(
                "this is `{}`, and that is `{}`",
                own.rust_signature("_"),
                other.rust_signature(name)
            ));
        return None;
    }
    let mut function = entry?;
    function.item.set_fallback(None);
    Some(Preferred {
        entry: substitute,
        function: Some(Arc::new(function)),
        decoded: decoded.into(),
        second_of_pair,
    })
}

fn in_python(
    substitute: Substitute,
    span: &Span,
    own: &Wrapper,
    report: &mut Report,
) -> Option<Preferred> {
    let (module, member) = substitute.in_python()?;
    let (name, inputs) = (substitute.name.escape_debug(), own.inputs());
    if !module.split('.').chain([member]).all(is_c_identifier) {
        report
            .error(span, format!("`{name}` is not a member of a module"))
            .help("write it like \"pkgutil.get_importer()\" or \"sys.thread_info\"");
        return None;
    }
    let takes_objects = inputs
        .iter()
        .all(|(_, ty)| ty == "&Object" && substitute.is_called());
    if !takes_objects || own.outputs() != ["Object"] {
        let takes = if substitute.is_called() {
            "only `&Object`"
        } else {
            "nothing"
        };
        report
            .error(
                span,
                format!("`{name}` needs a wrapper that takes {takes} and returns `Object`"),
            )
            .help(format!("this is `{}`", own.rust_signature("_")));
        return None;
    }
    Some(Preferred {
        entry: substitute,
        function: None,
        decoded: Box::default(),
        second_of_pair: false,
    })
}
