//! The parameters of a Rust function, and what Python gives for each.

use syn::spanned::Spanned;
use syn::{FnArg, Ident, Pat, PatType, ReceiverKind, Signature};

use super::options::{Options, conditions};
use crate::class::model::{Input, Kind, Parameter, Role};
use crate::class::{Faults, special_methods, types};

const OPTIONS: [&str; 7] = [
    "default",
    "positional_only",
    "keyword_only",
    "args",
    "kwargs",
    "this",
    "name",
];

/// What `self` is.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    Class,
    Enum,
}

pub fn read(
    signature: &mut Signature,
    (name, role, receiver_kind): (&str, Role, Receiver),
    faults: &mut Faults,
) -> Vec<Input> {
    let is_special = role == Role::Method && special_methods::takes_instance(name);
    // A class method's first parameter is its class, and that of a special method its instance.
    let mut needs_receiver = role == Role::ClassMethod && !leaves_out_class(signature, name)
        || is_special && signature.receiver().is_none();
    let may_be_static = matches!(role, Role::Method | Role::Getter | Role::Setter);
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
                inputs.push(own_value(receiver, receiver_kind, faults));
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
        if options.has("positional_only") {
            make_positional_only(&mut inputs);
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
        } else if may_be_static && is_meant_as_instance(typed, &options, &inputs) {
            let message = "to take the instance here, mark this parameter `#[python(this)]`; \
                for a static method, give it another name";
            faults.add(&typed.pat, message);
            Input::Receiver(typed.ty.clone())
        } else {
            Input::Parameter(Box::new(parameter(
                typed, index, options, &mut kind, faults,
            )))
        });
    }
    inputs
}

fn own_value(receiver: &syn::Receiver, kind: Receiver, faults: &mut Faults) -> Input {
    let span = receiver.self_token.span;
    let (lifetime, mutable) = match &receiver.kind {
        ReceiverKind::Reference(_, lifetime, mutability) => (Some(lifetime), mutability.is_some()),
        _ => (None, false),
    };
    if kind == Receiver::Enum {
        if mutable {
            faults.add(
                receiver,
                "a member of an enum cannot change, so take `self` or `&self`",
            );
        }
        let by_reference = lifetime.is_some();
        return Input::Variant { by_reference, span };
    } else if lifetime.is_none() {
        faults.add(
            receiver,
            "Python keeps the value, so take `&self` or `&mut self`",
        );
    }
    let is_named = matches!(lifetime, Some(Some(lifetime)) if lifetime.ident != "_");
    Input::Value {
        mutable,
        is_named,
        span,
    }
}

/// PyO3 takes a first parameter with such a name for the instance.
fn is_meant_as_instance(typed: &PatType, options: &Options, earlier: &[Input]) -> bool {
    let is_first = earlier.iter().all(|input| matches!(input, Input::Token(_)));
    let has_such_name = matches!(&*typed.pat, Pat::Ident(pattern)
        if ["slf", "self_", "this"].contains(&pattern.ident.to_string().trim_start_matches('_')));
    is_first && has_such_name && !options.has("name")
}

/// Whether one of the two implicit class methods has no parameter for the class.
fn leaves_out_class(signature: &Signature, name: &str) -> bool {
    let mut given = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) if !types::is_named(&typed.ty, "Python") => Some(typed),
        _ => None,
    });
    let is_keyword = |it: &PatType| {
        let has_options = it.attrs.iter().any(|it| it.path().is_ident("python"));
        has_options || !types::mentions(&it.ty, &["Object", "Type", "Handle"])
    };
    match name {
        "__class_getitem__" => given.count() < 2,
        "__init_subclass__" => given.next().is_none_or(is_keyword),
        _ => false,
    }
}

fn make_positional_only(earlier: &mut [Input]) {
    for input in earlier {
        if let Input::Parameter(parameter) = input
            && parameter.kind == Kind::PositionalOrKeyword
        {
            parameter.kind = Kind::PositionalOnly;
        }
    }
}

/// `next_kind` is that of a parameter with no option, and changes at `keyword_only` and `args`.
fn parameter(
    typed: &PatType,
    index: usize,
    options: Options,
    next_kind: &mut Kind,
    faults: &mut Faults,
) -> Parameter {
    let kind = match options.one_of(
        &["positional_only", "keyword_only", "args", "kwargs"],
        faults,
    ) {
        Some("positional_only") => Kind::PositionalOnly,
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
