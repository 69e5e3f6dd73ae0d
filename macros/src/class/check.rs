//! The rules that rustc would not check, or would explain badly.

use super::model::{Class, Enumeration, Extends, Identity, Input, Kind, Member, Name, Role};
use super::{Faults, special_methods, types};
use crate::keywords::KEYWORDS;

pub fn class(class: &Class, faults: &mut Faults) {
    identity(&class.identity, faults);
    members(&class.members, faults);
    for member in class.members.iter().filter(|_| class.frozen) {
        if let Some(&Input::Value {
            mutable: true,
            span,
            ..
        }) = member.inputs.first()
        {
            let fault = match member.is_field {
                true => "a `frozen` class has no `set`; remove one of the two",
                false => "a `frozen` class has no `&mut self`; take `&self`, or remove `frozen`",
            };
            faults.at(span, fault);
        }
    }
    collection(class, faults);
    if let Some(Extends::Exception(path)) = &class.extends
        && path
            .segments
            .last()
            .is_some_and(|it| it.ident.to_string().ends_with("ExceptionGroup"))
    {
        faults.add(path, "a group is made from other exceptions, so a class cannot extend it; raise the class inside a group");
    }
}

/// A base may have the methods that the abstract class asks for.
fn collection(class: &Class, faults: &mut Faults) {
    let Some(kind) = class.collection.as_ref().filter(|_| class.base().is_none()) else {
        return;
    };
    let needed = ["__len__", "__getitem__"]
        .into_iter()
        .chain((kind == "Mapping").then_some("__iter__"));
    for name in needed.filter(|name| class.members.iter().all(|it| it.name.text != *name)) {
        faults.add(kind, format!("a `{kind}` needs `{name}`"));
    }
}

pub fn members(members: &[Member], faults: &mut Faults) {
    for (index, current) in members.iter().enumerate() {
        member(current, faults);
        unique(current, &members[..index], faults);
        let Name { text, span } = &current.name;
        let is_its_getter = |other: &Member| other.role == Role::Getter && other.name.text == *text;
        if current.role == Role::Setter && !members.iter().any(is_its_getter) {
            let getter = if current.is_field {
                "`get(…)`"
            } else {
                "`#[python(get)]`"
            };
            faults.at(*span, format!("this sets `{text}`, which has no {getter}"));
        }
    }
}

pub fn enumeration(enumeration: &Enumeration, faults: &mut Faults) {
    identity(&enumeration.identity, faults);
    let (mut names, mut texts) = (Vec::new(), Vec::new());
    for variant in &enumeration.variants {
        let Name { text, span } = &variant.name;
        name(&variant.name, faults);
        if text.starts_with('_') || text == "mro" {
            faults.at(*span, "`enum.Enum` keeps this name for itself; choose another with `#[python(name = \"…\")]`");
        } else if names.contains(&text) {
            faults.at(*span, format!("there are two members named `{text}`"));
        } else if enumeration.base == "StrEnum" && texts.contains(&&variant.text) {
            faults.at(
                *span,
                format!("there are two members with the value {:?}", variant.text),
            );
        } else if enumeration.base == "Flag" && !variant.has_discriminant {
            faults.at(
                *span,
                "a member of a `Flag` needs its bits, as in `Read = 1, Write = 2, Run = 4`",
            );
        }
        if variant.conditions.is_empty() {
            names.push(text);
            texts.push(&variant.text);
        }
    }
}

pub fn member(member: &Member, faults: &mut Faults) {
    name(&member.name, faults);
    receiver(member, faults);
    parameters(member, faults);
    argument_count(member, faults);
    if member.is_async {
        asynchronous(member, faults);
    }
    let Name { text, span } = &member.name;
    if !matches!(member.role, Role::Constructor | Role::Function)
        && let Some(remedy) = special_methods::replacement(text, member.role == Role::Constant)
    {
        faults.at(*span, format!("a class cannot have `{text}`; {remedy}"));
    }
}

fn asynchronous(member: &Member, faults: &mut Faults) {
    let is_awaited = match member.role {
        Role::Constructor | Role::Getter | Role::Setter => false,
        Role::Method => special_methods::may_be_async(&member.name.text),
        _ => true,
    };
    if !cfg!(feature = "async") {
        faults.add(
            &member.ident,
            "an `async fn` needs python-capi's feature `async`",
        );
    } else if !is_awaited {
        faults.add(
            &member.ident,
            "Python does not await this member, so it cannot be `async`; write a method that is",
        );
    }
    let is_attached = |ty| types::mentions(ty, &["Object", "Ref", "RefMut"]);
    let owned =
        "this cannot be kept across an `await`; take a `Handle`, or a class as `&T` or `&mut T`";
    for input in &member.inputs {
        match input {
            Input::Token(span) => faults.at(
                *span,
                "an `async fn` cannot take the token; call `Python::attach` between its awaits",
            ),
            Input::Receiver(ty) if is_attached(ty) => faults.add(ty, owned),
            Input::Parameter(it) if is_attached(&it.ty) => faults.add(&it.ty, owned),
            _ => {}
        }
    }
}

fn identity(identity: &Identity, faults: &mut Faults) {
    name(&identity.name, faults);
    if let Some(module) = &identity.module
        && !module.value().split('.').all(is_identifier)
    {
        faults.add(
            module,
            "expected a module's full name, such as \"package.module\"",
        );
    }
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric())
        && text
            .chars()
            .all(|letter| matches!(letter, '_' | '0'..='9' | 'a'..='z' | 'A'..='Z' | '\u{aa}'..))
}

fn name(Name { text, span }: &Name, faults: &mut Faults) {
    if !is_identifier(text) {
        faults.at(*span, format!("{text:?} is not an identifier"));
    } else if KEYWORDS.split(' ').any(|keyword| keyword == text) {
        faults.at(
            *span,
            format!("`{text}` is a keyword of Python; rename it, as with `name = \"{text}_\"`"),
        );
    }
}

fn unique(member: &Member, earlier: &[Member], faults: &mut Faults) {
    let clashes = |other: &Member| {
        let roles = [member.role, other.role];
        other.name.text == member.name.text
            && !(roles.contains(&Role::Getter) && roles.contains(&Role::Setter))
    };
    if earlier.iter().any(clashes) {
        let message = match member.role {
            Role::Constructor => {
                "a class has one constructor; make this a static method".to_owned()
            }
            _ => format!("there are two members named `{}`", member.name.text),
        };
        faults.at(member.name.span, message);
    }
}

fn receiver(member: &Member, faults: &mut Faults) {
    let has_self = matches!(
        member.inputs.first(),
        Some(Input::Value { .. } | Input::Variant { .. })
    );
    let has_object = member
        .inputs
        .iter()
        .any(|input| matches!(input, Input::Receiver(_)));
    let fault = match member.role {
        Role::Function | Role::Constructor if has_self || has_object => {
            "this function has no instance, so it cannot take `self` or `this`"
        }
        Role::ClassMethod
            if has_self || !has_object && !special_methods::takes_class(&member.name.text) =>
        {
            "a class method takes the class first, as in `class: &Object<'_>`, and no `self`"
        }
        Role::Getter | Role::Setter if !has_self && !has_object => {
            "a property takes `&self` or `&mut self`"
        }
        Role::StaticMethod if special_methods::takes_instance(&member.name.text) => {
            "a special method takes `&self` or `&mut self`"
        }
        _ => return,
    };
    faults.add(&member.ident, fault);
}

fn parameters(member: &Member, faults: &mut Faults) {
    let all = Vec::from_iter(member.parameters());
    for (index, parameter) in all.iter().enumerate() {
        let (Name { text, span }, earlier) = (&parameter.name, &all[..index]);
        name(&parameter.name, faults);
        let follows = |kind| earlier.iter().any(|other| other.kind >= kind);
        let fault = if !text.is_ascii() {
            "`inspect` can read only ASCII names of parameters; rename it, as with `name = \"…\"`"
        } else if earlier.iter().any(|other| other.name.text == *text) {
            "another parameter has this name"
        } else if text == "self" || text == "cls" && member.role == Role::ClassMethod {
            "Python has this name for the instance or the class"
        } else if follows(Kind::VarKeyword) {
            "no parameter can follow `kwargs`"
        } else if parameter.kind == Kind::VarPositional && follows(Kind::VarPositional) {
            "`args` comes once, and before the keyword-only parameters"
        } else if parameter.kind == Kind::PositionalOnly && follows(Kind::VarPositional) {
            "a positional-only parameter comes before `args` and the keyword-only parameters"
        } else if parameter.is_variadic() && parameter.default.is_some() {
            "`args` and `kwargs` have no default: they are empty if nothing is left for them"
        } else if parameter.kind < Kind::VarPositional
            && parameter.default.is_none()
            && earlier.iter().any(|other| other.default.is_some())
        {
            "this follows a parameter with a default; give it a `default` too, or make it `keyword_only`"
        } else {
            continue;
        };
        faults.at(*span, fault);
    }
}

/// Whether the function can take the arguments that Python gives to a property or a special method.
fn argument_count(member: &Member, faults: &mut Faults) {
    let (given, what) = match (member.role, special_methods::find(&member.name.text)) {
        (Role::Getter, _) => (0, "a getter".to_owned()),
        (Role::Setter, _) => (1, "a setter".to_owned()),
        (Role::Method, Some(special)) => (special.arguments, format!("`{}`", member.name.text)),
        _ => return,
    };
    let positional = member
        .parameters()
        .filter(|parameter| parameter.kind < Kind::VarPositional)
        .count();
    let has_room = positional >= given
        || member
            .parameters()
            .any(|parameter| parameter.kind == Kind::VarPositional);
    let mut unfilled = member.parameters().skip(given.min(positional));
    if !has_room
        || unfilled.any(|parameter| parameter.default.is_none() && !parameter.is_variadic())
    {
        let plural = if given == 1 { "" } else { "s" };
        faults.add(
            &member.ident,
            format!("Python gives {what} {given} argument{plural} besides the instance"),
        );
    }
}
