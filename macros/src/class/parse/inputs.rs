//! The parameters of a Rust function, and what Python gives for each.

use syn::spanned::Spanned;
use syn::{FnArg, Ident, Pat, PatType, ReceiverKind, Signature};

use super::options::{Options, conditions};
use crate::class::model::{Input, Kind, Parameter, Role};
use crate::class::{Faults, special_methods, types};

const OPTIONS: [&str; 6] = ["default", "keyword_only", "args", "kwargs", "this", "name"];

pub fn read(signature: &mut Signature, name: &str, role: Role, faults: &mut Faults) -> Vec<Input> {
    let is_special = role == Role::Method && special_methods::takes_instance(name);
    // A class method's first parameter is its class, and that of a special method its instance.
    let mut needs_receiver =
        role == Role::ClassMethod || is_special && signature.receiver().is_none();
    let mut kind = match role {
        Role::Method if special_methods::find(name).is_some() => Kind::PositionalOnly,
        Role::Setter => Kind::PositionalOnly,
        _ => Kind::PositionalOrKeyword,
    };
    let mut inputs = Vec::new();
    for (index, input) in signature.inputs.iter_mut().enumerate() {
        if is_lent_for_good(input) {
            let message = "Python lends this only for the call, so it cannot be `'static`; \
                keep a `String`, a `Vec` or a `Handle` instead";
            faults.add(&input, message);
        }
        let typed = match input {
            FnArg::Typed(typed) => typed,
            FnArg::Receiver(receiver) => {
                let mutable = match receiver.kind {
                    ReceiverKind::Reference(_, _, mutability) => mutability.is_some(),
                    _ => {
                        faults.add(
                            &receiver,
                            "Python keeps the value, so take `&self` or `&mut self`",
                        );
                        false
                    }
                };
                inputs.push(Input::Value {
                    mutable,
                    span: receiver.self_token.span,
                });
                continue;
            }
        };
        let is_token = types::is_named(&typed.ty, "Python");
        let allowed: &[_] = if is_token { &[] } else { &OPTIONS };
        let options = Options::take(&mut typed.attrs, allowed, faults);
        for condition in conditions(&typed.attrs) {
            faults.add(
                condition,
                "a parameter cannot be conditional; put `#[cfg]` on the function",
            );
        }
        if types::is_opaque(&typed.ty) {
            faults.add(
                &typed.ty,
                "an exported function cannot be generic; take an `Object`, or name one type",
            );
        }
        inputs.push(if is_token {
            Input::Token(typed.ty.span())
        } else if std::mem::take(&mut needs_receiver) || options.has("this") {
            if OPTIONS
                .iter()
                .any(|&option| option != "this" && options.has(option))
            {
                faults.add(
                    &typed.pat,
                    "this parameter is the instance or the class, and takes no other option",
                );
            }
            Input::Receiver(typed.ty.clone())
        } else {
            Input::Parameter(Box::new(parameter(
                typed, index, options, &mut kind, faults,
            )))
        });
    }
    inputs
}

/// `next_kind` is that of a parameter with no option, and changes at `keyword_only` and `args`.
fn parameter(
    typed: &PatType,
    index: usize,
    options: Options,
    next_kind: &mut Kind,
    faults: &mut Faults,
) -> Parameter {
    let kind = match options.one_of(&["keyword_only", "args", "kwargs"], faults) {
        Some("keyword_only") => Kind::KeywordOnly,
        Some("args") => Kind::VarPositional,
        Some(_) => Kind::VarKeyword,
        None => *next_kind,
    };
    if kind >= Kind::VarPositional {
        *next_kind = Kind::KeywordOnly;
    }
    let ident = match &*typed.pat {
        Pat::Ident(pattern) => pattern.ident.clone(),
        pattern => {
            if matches!(kind, Kind::PositionalOrKeyword | Kind::KeywordOnly) && !options.has("name")
            {
                faults.add(pattern, "Python needs a name for this parameter; give it one, or add `#[python(name = \"…\")]`");
            }
            Ident::new(&format!("arg{index}"), pattern.span())
        }
    };
    Parameter {
        name: options.name(&ident, ""),
        ty: (*typed.ty).clone(),
        kind,
        default: options.default,
    }
}

/// rustc refuses these too, but with an error about generated code.
fn is_lent_for_good(input: &FnArg) -> bool {
    match input {
        FnArg::Receiver(receiver) => {
            matches!(&receiver.kind, ReceiverKind::Reference(_, Some(lifetime), _) if lifetime.ident == "static")
        }
        FnArg::Typed(typed) => {
            let is_lent = types::reference(types::optional(&typed.ty)).is_some()
                || types::mentions(&typed.ty, &["Python", "Object", "Ref", "RefMut"]);
            is_lent && types::mentions(&typed.ty, &["static"])
        }
    }
}
