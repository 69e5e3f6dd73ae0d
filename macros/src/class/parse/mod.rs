//! Reads an item into the [model](super::model), and takes the `#[python]` attributes out of it.

mod implied;
mod inputs;
mod options;

use proc_macro2::{Span, TokenStream};
use syn::{
    Attribute, Fields, Ident, ImplItem, ImplItemConst, ImplItemFn, ItemEnum, ItemFn, ItemImpl,
    Path, ReturnType, Safety, Signature, parse_quote_spanned,
};

use super::model::{
    Class, Enumeration, Extends, Function, Identity, Input, Member, Methods, Name, Role, Variant,
};
use super::{Faults, special_methods, types};
use inputs::Receiver;
pub use options::Options;
use options::{conditions, doc};

const CLASS_OPTIONS: [&str; 16] = [
    "name", "module", "frozen", "subclass", "extends", "dict", "mapping", "sequence", "get", "set",
    "traverse", "eq", "ord", "hash", "str", "crate",
];

pub fn class(options: TokenStream, block: &mut ItemImpl, faults: &mut Faults) -> Option<Class> {
    let options = Options::of_attribute(options, &CLASS_OPTIONS, faults);
    let mut trait_methods = implied::trait_methods(&options, faults);
    let mut members = implied::fields(&options);
    members.extend(
        trait_methods
            .iter_mut()
            .map(|item| method(item, Receiver::Class, faults)),
    );
    members.extend(members_of(block, Receiver::Class, faults));
    let collection = options
        .one_of(&["mapping", "sequence"], faults)
        .and_then(|option| {
            let class = if option == "mapping" {
                "Mapping"
            } else {
                "Sequence"
            };
            Some(Ident::new(class, options.span_of(option)?))
        });
    Some(Class {
        identity: identity(&options, type_name("class", block, faults)?, &block.attrs),
        ty: (*block.self_ty).clone(),
        frozen: options.has("frozen"),
        subclass: options.has("subclass"),
        dict: options.has("dict"),
        extends: options.extends.map(base),
        collection,
        traverse: options.traverse,
        trait_methods,
        members,
    })
}

fn base(path: Path) -> Extends {
    match path.segments.iter().nth_back(1) {
        Some(segment) if segment.ident == "Exception" => Extends::Exception(path),
        _ => Extends::Class(path),
    }
}

pub fn methods(options: TokenStream, block: &mut ItemImpl, faults: &mut Faults) -> Option<Methods> {
    let runtime = Options::of_attribute(options, &["crate"], faults).runtime();
    let members = members_of(block, Receiver::Enum, faults);
    for constructor in members.iter().filter(|it| it.role == Role::Constructor) {
        faults.add(
            &constructor.ident,
            "an enum has no constructor; make this a static method",
        );
    }
    Some(Methods {
        runtime,
        name: type_name("methods", block, faults)?.to_string(),
        ty: (*block.self_ty).clone(),
        members,
    })
}

fn members_of(block: &mut ItemImpl, receiver: Receiver, faults: &mut Faults) -> Vec<Member> {
    Vec::from_iter(block.items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(item) => Some(method(item, receiver, faults)),
        ImplItem::Const(item) => Some(constant(item, faults)),
        other => {
            faults.add(
                other,
                "only functions and constants can be exported; move this to another `impl` block",
            );
            None
        }
    }))
}

/// The name of the type whose own block this must be.
fn type_name<'a>(attribute: &str, block: &'a ItemImpl, faults: &mut Faults) -> Option<&'a Ident> {
    if let Some((path, _)) = &block.trait_ {
        faults.add(
            path,
            format!("`#[{attribute}]` goes on the type's own `impl` block, not on that of a trait"),
        );
    }
    if !block.generics.params.is_empty() {
        faults.add(&block.generics, "a class cannot have generic parameters or lifetimes; wrap the type in a struct that has none");
    }
    let segment = types::last_segment(&block.self_ty);
    if segment.is_none() {
        faults.add(&block.self_ty, "expected the name of a struct or an enum");
    }
    segment.map(|segment| &segment.ident)
}

fn enum_base(extends: Option<&Path>, faults: &mut Faults) -> Ident {
    let is_known = |it: &&Ident| {
        ["Enum", "IntEnum", "StrEnum", "Flag"]
            .iter()
            .any(|name| it == name)
    };
    let base = extends.and_then(Path::get_ident).filter(is_known);
    if let (Some(path), None) = (extends, base) {
        faults.add(
            path,
            "an enum extends `Enum`, `IntEnum`, `StrEnum` or `Flag`",
        );
    }
    base.cloned()
        .unwrap_or_else(|| Ident::new("Enum", Span::call_site()))
}

pub fn enumeration(options: TokenStream, item: &mut ItemEnum, faults: &mut Faults) -> Enumeration {
    let options = Options::of_attribute(options, &["name", "module", "extends", "crate"], faults);
    let base = enum_base(options.extends.as_ref(), faults);
    let allowed: &[_] = if base == "StrEnum" {
        &["name", "value"]
    } else {
        &["name"]
    };
    if !item.generics.params.is_empty() {
        faults.add(
            &item.generics,
            "an exported enum cannot have generic parameters",
        );
    }
    let is_repr = |it: &&Attribute| it.path().is_ident("repr");
    let is_too_wide = |it: &&Attribute| it.parse_args().is_ok_and(|ty: Ident| ty == "u128");
    if let Some(repr) = item.attrs.iter().filter(is_repr).find(is_too_wide) {
        faults.add(
            repr,
            "the values of an exported enum must fit in an `i128`; use that or a narrower type",
        );
    }
    if item.variants.is_empty() {
        faults.add(&item.ident, "an exported enum needs a variant");
    }
    let variants = Vec::from_iter(item.variants.iter_mut().map(|variant| {
        if !matches!(variant.fields, Fields::Unit) {
            faults.add(&variant.fields, "a member of `enum.Enum` has no fields; to make this enum a class, put `#[class]` on an `impl` block of it");
        }
        let options = Options::take(&mut variant.attrs, allowed, faults);
        let name = options.name(&variant.ident, "");
        Variant {
            // As `enum.auto()` has it.
            text: options.value.map_or_else(|| name.text.to_lowercase(), |value| value.value()),
            has_discriminant: variant.discriminant.is_some(),
            name,
            ident: variant.ident.clone(),
            doc: doc(&variant.attrs),
            conditions: conditions(&variant.attrs),
        }
    }));
    Enumeration {
        identity: identity(&options, &item.ident, &item.attrs),
        ident: item.ident.clone(),
        base,
        variants,
    }
}

pub fn function(options: TokenStream, item: &mut ItemFn, faults: &mut Faults) -> Function {
    let options = Options::of_attribute(options, &["name", "crate"], faults);
    Options::take(&mut item.attrs, &[], faults);
    let name = options.name(&item.sig.ident, "");
    Function {
        runtime: options.runtime(),
        visibility: item.vis.clone(),
        member: callable(
            name,
            (Role::Function, Receiver::Class),
            &item.attrs,
            &mut item.sig,
            faults,
        ),
    }
}

fn identity(options: &Options, ident: &Ident, attributes: &[Attribute]) -> Identity {
    Identity {
        runtime: options.runtime(),
        name: options.name(ident, ""),
        module: options.module.clone(),
        doc: doc(attributes),
    }
}

fn constant(item: &mut ImplItemConst, faults: &mut Faults) -> Member {
    Member {
        name: Options::take(&mut item.attrs, &["name"], faults).name(&item.ident, ""),
        ident: item.ident.clone(),
        doc: doc(&item.attrs),
        role: Role::Constant,
        is_async: false,
        is_field: false,
        inputs: Vec::new(),
        output: item.ty.clone(),
    }
}

fn method(item: &mut ImplItemFn, receiver: Receiver, faults: &mut Faults) -> Member {
    let options = Options::take(
        &mut item.attrs,
        &["new", "get", "set", "classmethod", "name"],
        faults,
    );
    let (mut role, prefix) = match options.one_of(&["new", "get", "set", "classmethod"], faults) {
        Some("new") => (Role::Constructor, ""),
        Some("get") => (Role::Getter, "get_"),
        Some("set") => (Role::Setter, "set_"),
        Some(_) => (Role::ClassMethod, ""),
        None => (Role::Method, ""),
    };
    let mut name = options.name(&item.sig.ident, prefix);
    if role == Role::Constructor {
        options.one_of(&["new", "name"], faults);
        "__new__".clone_into(&mut name.text);
    } else if role == Role::Method && special_methods::takes_class(&name.text) {
        role = Role::ClassMethod;
    }
    let mut member = callable(name, (role, receiver), &item.attrs, &mut item.sig, faults);
    if role == Role::Method && !member.inputs.iter().any(Input::is_receiver) {
        member.role = Role::StaticMethod;
    }
    member
}

fn callable(
    name: Name,
    (role, receiver): (Role, Receiver),
    attributes: &[Attribute],
    signature: &mut Signature,
    faults: &mut Faults,
) -> Member {
    if let Safety::Unsafe(word) = signature.safety {
        faults.add(
            word,
            "Python could call this with any arguments, so it cannot be `unsafe`",
        );
    }
    for parameter in &signature.generics.params {
        if !matches!(parameter, syn::GenericParam::Lifetime(_)) {
            faults.add(
                parameter,
                "an exported function cannot be generic; take an `Object`, or name one type",
            );
        }
    }
    Member {
        inputs: inputs::read(signature, (&name.text, role, receiver), faults),
        output: match &signature.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => parse_quote_spanned!(signature.ident.span()=> ()),
        },
        ident: signature.ident.clone(),
        is_async: signature.asyncness.is_some(),
        is_field: false,
        doc: doc(attributes),
        name,
        role,
    }
}
