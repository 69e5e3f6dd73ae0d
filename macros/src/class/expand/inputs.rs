//! The code that turns a call's arguments into those of the Rust function.
//!
//! It converts them, then locks the instances, and borrows those last: converting an argument may run
//! Python code that uses them.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::body::Owner;
use super::default;
use crate::class::model::{Input, Kind, Member, Parameter, Role};
use crate::class::types;

/// The types of `*args` and `**kwargs` that need no tuple or dict when they take nothing.
const EMPTY_BY_DEFAULT: [&str; 5] = ["Vec", "HashMap", "BTreeMap", "IndexMap", "Option"];

/// An input that borrows the value of an instance.
pub struct Borrow {
    /// Names the `Checked` argument, or an `Option` of it if there is a default, and then the borrow.
    pub local: Ident,
    pub ty: TokenStream,
    pub default: Option<TokenStream>,
    /// The index of its parameter, unless it is the receiver.
    pub index: Option<usize>,
}

#[derive(Default)]
pub struct Inputs {
    /// Statements that bind and convert the arguments, and check the types of those that are borrowed.
    pub conversions: TokenStream,
    /// Those of parameters come before those of the receiver.
    pub borrows: Vec<Borrow>,
    /// Other expressions for objects that may be instances to lock.
    pub peers: Vec<TokenStream>,
    /// What the function is given.
    pub arguments: Vec<TokenStream>,
}

/// The local variable that holds the input at this position.
pub fn local(position: usize, input: &Input) -> Ident {
    let span = match input {
        Input::Value { span, .. } | Input::Variant { span, .. } | Input::Token(span) => *span,
        Input::Receiver(ty) => ty.span(),
        Input::Parameter(parameter) => parameter.ty.span(),
    };
    format_ident!("__argument{position}", span = span)
}

/// `is_operator` is whether an argument of the wrong type gives `NotImplemented`.
pub fn of(owner: &Owner<'_>, member: &Member, is_operator: bool) -> Inputs {
    let count = member.parameters().count();
    let slots = (0..count).map(slot);
    let bind = match member.parameters().any(Parameter::is_variadic) {
        true => quote! {
            let __variadics = <__class::Variadics<'_> as ::core::default::Default>::default();
            let [#(#slots),*] = __call.bind::<#count>(::core::option::Option::Some(&__variadics))?;
        },
        false => quote!(let [#(#slots),*] = __call.bind::<#count>(::core::option::Option::None)?;),
    };
    let mut inputs = Inputs {
        conversions: bind,
        ..Inputs::default()
    };
    let mut index = 0;
    for (position, input) in member.inputs.iter().enumerate() {
        let local = local(position, input);
        let value = match input {
            Input::Parameter(parameter) => {
                index += 1;
                inputs.parameter(member, parameter, index - 1, &local, is_operator)
            }
            _ => inputs.receiver(input, &local),
        };
        inputs.conversions.extend(quote!(let #local = #value;));
        inputs.arguments.push(match input {
            Input::Variant {
                by_reference: true, ..
            } => quote!(&#local),
            _ => quote!(#local),
        });
    }
    inputs.borrows.sort_by_key(|borrow| borrow.index.is_none());
    inputs.peers = peers(owner, member);
    inputs
}

fn slot(index: usize) -> Ident {
    format_ident!("__slot{index}")
}

/// The receiver and the parameters that are objects, which the function may borrow by itself. An
/// `Instance` names its class, and any other is taken for one of the owner's.
fn peers(owner: &Owner<'_>, member: &Member) -> Vec<TokenStream> {
    let own = matches!(owner, Owner::Class(_))
        .then(|| quote!(__class::Peer::<__runtime::Instance<Self>>::LEVEL));
    let is_receiver = |it: &Input| matches!(it, Input::Receiver(ty) if !types::borrows_class(ty));
    let has_this = member.role != Role::ClassMethod && member.inputs.iter().any(is_receiver);
    let this = (own.as_ref().filter(|_| has_this))
        .map(|own| quote!(__class::peer(__call.receiver().ok(), #own)));
    let others = member.parameters().enumerate().filter_map(|(index, it)| {
        let (slot, ty) = (slot(index), types::optional(&it.ty));
        let ty = types::reference(ty).map_or(ty, |it| &it.elem);
        let class = match () {
            () if it.is_variadic() || types::borrows_class(&it.ty) => None,
            () if types::is_named(ty, "Instance") => {
                let ty = types::without_lifetimes(ty);
                Some(quote!(__class::Peer::<#ty>::LEVEL))
            }
            () => own
                .clone()
                .filter(|_| types::is_one_of(ty, &["Object", "Handle"])),
        }?;
        Some(quote!(__class::peer(#slot, #class)))
    });
    this.into_iter().chain(others).collect()
}

impl Inputs {
    /// The value of an input that no caller fills.
    fn receiver(&mut self, input: &Input, local: &Ident) -> TokenStream {
        let (ty, value) = match input {
            Input::Receiver(ty) if types::borrows_class(ty) => {
                let ty = types::without_lifetimes(ty);
                (ty.clone(), quote!(__call.receiver_instance::<#ty>()?))
            }
            &Input::Value { mutable, .. } => {
                let ty = if mutable {
                    quote!(&mut Self)
                } else {
                    quote!(&Self)
                };
                // SAFETY: only a method or a property has `self`, and Python checks their receivers.
                (ty.clone(), quote!(unsafe { __call.this::<#ty>() }))
            }
            Input::Receiver(ty) => {
                let ty = types::without_lifetimes(ty);
                return quote!(__call.receiver::<#ty>()?);
            }
            Input::Variant { .. } => return quote!(__call.receiver::<Self>()?),
            _ => return quote!(__call.py()),
        };
        self.borrows.push(Borrow {
            local: local.clone(),
            ty,
            default: None,
            index: None,
        });
        value
    }

    fn parameter(
        &mut self,
        member: &Member,
        parameter: &Parameter,
        index: usize,
        local: &Ident,
        is_operator: bool,
    ) -> TokenStream {
        let (slot, ty) = (slot(index), types::without_lifetimes(&parameter.ty));
        let default = parameter.default.as_ref().map(default::value);
        if types::borrows_class(&parameter.ty) {
            let checked = match is_operator {
                true => or_not_implemented(&quote!(__call.instance_operand::<#ty>(#index, #slot)?)),
                false => quote!(__call.instance::<#ty>(#index, #slot)?),
            };
            let value = match default {
                Some(_) => {
                    quote!(if #slot.is_some() { ::core::option::Option::Some(#checked) } else { ::core::option::Option::None })
                }
                None => checked,
            };
            let (local, index) = (local.clone(), Some(index));
            self.borrows.push(Borrow {
                local,
                ty,
                default,
                index,
            });
            return value;
        }
        let conversion = conversion(member, parameter);
        let convert =
            quote_spanned!(parameter.ty.span()=> |__object| #conversion.convert(__object));
        let refuses =
            quote_spanned!(parameter.ty.span()=> |__object| #conversion.refuses(__object));
        let converted = |object: TokenStream| match is_operator {
            true => {
                or_not_implemented(&quote!(__call.operand(#index, #object, #refuses, #convert)?))
            }
            false => quote!(__call.argument(#index, #object, #convert)?),
        };
        let absent = match parameter.kind {
            _ if !parameter.is_variadic() => default,
            _ if types::is_one_of(&parameter.ty, &EMPTY_BY_DEFAULT) => {
                Some(quote!(::core::default::Default::default()))
            }
            Kind::VarPositional => {
                return converted(quote!(::core::option::Option::Some(
                    __variadics.args(__call.py())?
                )));
            }
            _ => {
                return converted(quote!(::core::option::Option::Some(
                    __variadics.kwargs(__call.py())?
                )));
            }
        };
        let given = converted(quote!(#slot));
        match absent {
            Some(absent) => {
                quote!({ let __value: #ty = if #slot.is_some() { #given } else { #absent }; __value })
            }
            None => given,
        }
    }

    /// An array of `Option<&Object>`, with the receiver first.
    pub fn instances_to_lock(&self) -> TokenStream {
        let instances =
            self.borrows
                .iter()
                .rev()
                .map(|Borrow { local, default, .. }| match default {
                    Some(_) => quote!(#local.as_ref().and_then(__class::Checked::to_lock)),
                    None => quote!(#local.to_lock()),
                });
        let instances = instances.chain(self.peers.iter().cloned());
        quote!([#(#instances),*])
    }

    /// Statements that lock and borrow, and statements that end all that early.
    pub fn begin_and_end(&self) -> (TokenStream, TokenStream) {
        if self.borrows.is_empty() && self.peers.is_empty() {
            return Default::default();
        }
        let instances = self.instances_to_lock();
        let lock = format_ident!(
            "{}",
            if self.peers.is_empty() {
                "Lock"
            } else {
                "PeerLock"
            }
        );
        let claims =
            Vec::from_iter((0..self.borrows.len()).map(|index| format_ident!("__claim{index}")));
        let borrows = self.borrows.iter().zip(&claims).map(|(borrow, claim)| {
            let local = &borrow.local;
            borrow.statement(&match borrow.index {
                Some(index) => quote!(unsafe { __call.borrow(#index, #local, &#claim) }?),
                None => quote!(unsafe { #local.borrow(&#claim) }?),
            })
        });
        // SAFETY: locals are dropped in the opposite order. So the claims end inside the lock and
        // while the arguments live, and any later critical section ends first. The caller ends the
        // claims early only for a result that borrows from none.
        let begin = quote! {
            let mut __section = __class::Section::uninit();
            let __instances = #instances;
            let __lock = unsafe { __class::#lock::new(&mut __section, __instances) };
            #(let #claims = __class::Claim::new();)*
            #(#borrows)*
        };
        (
            begin,
            quote!(#(unsafe { #claims.end() };)* ::core::mem::drop(__lock);),
        )
    }
}

impl Borrow {
    /// Replaces the local with `borrowed`, an expression that may use it, or with the default.
    pub fn statement(&self, borrowed: &TokenStream) -> TokenStream {
        let Self {
            local, ty, default, ..
        } = self;
        match default {
            Some(default) => quote! {
                let #local: #ty = match #local {
                    ::core::option::Option::Some(#local) => #borrowed,
                    ::core::option::Option::None => #default,
                };
            },
            None => quote!(let #local: #ty = #borrowed;),
        }
    }
}

fn or_not_implemented(operand: &TokenStream) -> TokenStream {
    quote! {
        match #operand {
            ::core::option::Option::Some(__operand) => __operand,
            ::core::option::Option::None => return __call.not_implemented(),
        }
    }
}

/// The runtime's `Conversion` to the type of a parameter that borrows no class.
pub fn conversion(member: &Member, parameter: &Parameter) -> TokenStream {
    let (ty, field) = (types::without_lifetimes(&parameter.ty), &member.ident);
    match member.is_field {
        true => {
            quote_spanned!(field.span()=> __class::Conversion::to_field(|__this: &Self| &__this.#field))
        }
        false => quote_spanned!(parameter.ty.span()=> __class::Conversion::<#ty>::NEW),
    }
}
