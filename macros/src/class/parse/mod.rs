//! Reads an item into the [model](super::model), and takes the `#[python]` attributes out of it.

mod inputs;
mod options;

use proc_macro2::TokenStream;
use syn::{
    Attribute, Fields, Ident, ImplItem, ImplItemConst, ImplItemFn, ItemEnum, ItemFn, ItemImpl,
    ReturnType, Safety, Signature, parse_quote_spanned,
};

use super::model::{Class, Enumeration, Function, Identity, Input, Member, Name, Role, Variant};
use super::{Faults, types};
use options::{Options, conditions, doc};

pub fn class(options: TokenStream, block: &mut ItemImpl, faults: &mut Faults) -> Option<Class> {
    let allowed = ["name", "module", "frozen", "subclass", "traverse", "crate"];
    let options = Options::of_attribute(options, &allowed, faults);
    let members = Vec::from_iter(block.items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(item) => Some(method(item, faults)),
        ImplItem::Const(item) => Some(constant(item, faults)),
        other => {
            faults.add(
                other,
                "only functions and constants can be exported; move this to another `impl` block",
            );
            None
        }
    }));
    if let Some((path, _)) = &block.trait_ {
        faults.add(
            path,
            "`#[class]` goes on the type's own `impl` block, not on that of a trait",
        );
    }
    if !block.generics.params.is_empty() {
        faults.add(&block.generics, "a class cannot have generic parameters or lifetimes; wrap the type in a struct that has none");
    }
    let Some(segment) = types::last_segment(&block.self_ty) else {
        faults.add(&block.self_ty, "expected the name of a struct or an enum");
        return None;
    };
    Some(Class {
        identity: identity(&options, &segment.ident, &block.attrs),
        ty: (*block.self_ty).clone(),
        frozen: options.has("frozen"),
        subclass: options.has("subclass"),
        traverse: options.traverse,
        members,
    })
}

pub fn enumeration(options: TokenStream, item: &mut ItemEnum, faults: &mut Faults) -> Enumeration {
    let options = Options::of_attribute(options, &["name", "module", "crate"], faults);
    if !item.generics.params.is_empty() {
        faults.add(
            &item.generics,
            "an exported enum cannot have generic parameters",
        );
    }
    if item.variants.is_empty() {
        faults.add(&item.ident, "an exported enum needs a variant");
    }
    let variants = Vec::from_iter(item.variants.iter_mut().map(|variant| {
        if !matches!(variant.fields, Fields::Unit) {
            faults.add(&variant.fields, "a member of `enum.Enum` has no fields; to make this enum a class, put `#[class]` on an `impl` block of it");
        }
        Variant {
            name: Options::take(&mut variant.attrs, &["name"], faults).name(&variant.ident, ""),
            ident: variant.ident.clone(),
            doc: doc(&variant.attrs),
            conditions: conditions(&variant.attrs),
        }
    }));
    Enumeration {
        identity: identity(&options, &item.ident, &item.attrs),
        ident: item.ident.clone(),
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
        member: callable(name, Role::Function, &item.attrs, &mut item.sig, faults),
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
        conditions: conditions(&item.attrs),
        role: Role::Constant,
        is_async: false,
        inputs: Vec::new(),
        output: item.ty.clone(),
    }
}

fn method(item: &mut ImplItemFn, faults: &mut Faults) -> Member {
    let options = Options::take(
        &mut item.attrs,
        &["new", "get", "set", "classmethod", "name"],
        faults,
    );
    let (role, prefix) = match options.one_of(&["new", "get", "set", "classmethod"], faults) {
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
    }
    let mut member = callable(name, role, &item.attrs, &mut item.sig, faults);
    let takes_instance = |input: &Input| matches!(input, Input::Value { .. } | Input::Receiver(_));
    if role == Role::Method && !member.inputs.iter().any(takes_instance) {
        member.role = Role::StaticMethod;
    }
    member
}

fn callable(
    name: Name,
    role: Role,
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
        inputs: inputs::read(signature, &name.text, role, faults),
        output: match &signature.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => parse_quote_spanned!(signature.ident.span()=> ()),
        },
        ident: signature.ident.clone(),
        is_async: signature.asyncness.is_some(),
        doc: doc(attributes),
        conditions: conditions(attributes),
        name,
        role,
    }
}
