//! Fieldless Rust enums as subclasses of `enum.Enum`.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::definition::{Identity, NO_MODULE, complete_once};
use super::member::{self, Code, Member};
use crate::api::IntoPython;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::export::callable::record;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

/// An enum that has `#[class]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an exported enum",
    note = "`#[methods]` adds to a fieldless enum that has `#[class]`; a class has all its members in its `#[class]` block"
)]
pub trait Enumerated: Sized {
    /// Its description.
    fn enumeration() -> &'static Enumeration;

    /// The discriminant of a variant.
    fn discriminant(self) -> i128;
}

/// What `#[methods]` says.
pub trait OneMethodsBlockForEachEnum: Enumerated {
    /// The members of the block.
    const MEMBERS: &'static [Member];
}

/// `Methods::<T>::MEMBERS` is this type's constant if `T` has a `#[methods]` block, and else [`NoMethods`]'s.
pub struct Methods<T>(PhantomData<T>);

impl<T: OneMethodsBlockForEachEnum> Methods<T> {
    /// The members of the block.
    pub const MEMBERS: &'static [Member] = T::MEMBERS;
}

/// See [`Methods`].
pub trait NoMethods {
    /// None.
    const MEMBERS: &'static [Member] = &[];
}

impl<T> NoMethods for Methods<T> {}

/// The base class, under its name in the module `enum`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, clippy::enum_variant_names)]
pub enum EnumBase {
    Enum,
    IntEnum,
    StrEnum,
    Flag,
}

/// One variant.
pub struct Variant {
    /// Its name in Python.
    pub name: &'static str,
    /// Its docstring.
    pub doc: &'static str,
    /// Its discriminant, which is the member's `value` unless it has a text.
    pub discriminant: i128,
    /// The member's `value` in a `StrEnum`.
    pub text: &'static str,
}

/// An enum's description, and its class, which is kept for good.
pub struct Enumeration {
    identity: Identity,
    base: EnumBase,
    variants: &'static [Variant],
    methods: &'static [Member],
    made: OnceCell<Made>,
    has_constants: OnceCell<()>,
    has_module: AtomicBool,
}

struct Made {
    class: Handle,
    /// One for each variant.
    members: Vec<Handle>,
}

impl Enumeration {
    /// The class is made at its first use.
    pub const fn new(
        identity: Identity,
        base: EnumBase,
        variants: &'static [Variant],
        methods: &'static [Member],
    ) -> Self {
        Self {
            identity,
            base,
            variants,
            methods,
            made: OnceCell::new(),
            has_constants: OnceCell::new(),
            has_module: AtomicBool::new(false),
        }
    }

    fn made(&self, py: Python<'_>) -> Result<&Made> {
        let made = self.made.get_or_try_init(py, || {
            let class = self.make_class(py)?;
            let member = |variant: &Variant| {
                let member = class.get_item(variant.name)?;
                if !variant.doc.is_empty() {
                    member.setattr("__doc__", variant.doc)?;
                }
                Ok(member.unbind())
            };
            let members = self.variants.iter().map(member).collect::<Result<_>>()?;
            self.add_methods(&class)?;
            Ok(Made {
                class: class.unbind(),
                members,
            })
        })?;
        let class = made.class.bind(py);
        complete_once(class, &self.has_constants, &|| self.add_constants(class))?;
        Ok(made)
    }

    fn make_class<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let Identity { name, module, doc } = self.identity;
        let pairs = py.list(
            self.variants
                .iter()
                .map(|variant| match self.base {
                    EnumBase::StrEnum => (variant.name, variant.text).into_python(py),
                    _ => (variant.name, variant.discriminant).into_python(py),
                })
                .collect::<Result<Vec<_>>>()?,
        )?;
        let options = [("module", module.unwrap_or(NO_MODULE)), ("qualname", name)];
        let class = self.base_class(py)?.call_with((name, pairs), options)?;
        class.setattr("__doc__", Some(doc).filter(|doc| !doc.is_empty()))?;
        if self.base == EnumBase::StrEnum {
            // As `enum.StrEnum` has it, for the versions that lack that class.
            for name in ["__str__", "__format__"] {
                class.setattr(name, CApi::PyUnicode_Type(py)?.getattr(name)?)?;
            }
        }
        Ok(class)
    }

    /// What makes the class, given its name and its members.
    fn base_class<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let module = py.import("enum")?;
        if self.base == EnumBase::StrEnum && py.library().version() < (3, 11) {
            let (partial, text) = (
                py.import("functools")?.getattr("partial")?,
                CApi::PyUnicode_Type(py)?,
            );
            return partial.call_with((module.getattr("Enum")?,), [("type", text)]);
        }
        module.getattr(&format!("{:?}", self.base))
    }

    fn add_methods(&self, class: &Object<'_>) -> Result<()> {
        let py = class.py();
        for method in self.methods {
            let name = &*method.description.name;
            if self.variants.iter().any(|variant| variant.name == name) {
                let message = format!("{} has two members named {name}", self.identity.name);
                return Err(Error::type_error(message));
            } else if let Some(descriptor) = method.descriptor(class, self.methods)? {
                class.setattr(name, descriptor)?;
            }
        }
        let has = |name| self.methods.iter().any(|it| it.description.name == name);
        if has("__eq__") && !has("__hash__") {
            class.setattr("__hash__", ())?;
        }
        class.setattr(record::KEY, member::record(py, self.methods)?)
    }

    /// They may be members, so they come once the enum converts.
    fn add_constants(&self, class: &Object<'_>) -> Result<()> {
        self.methods
            .iter()
            .try_for_each(|member| match member.code {
                Code::Constant(make) => class.setattr(&member.description.name, make(class)?),
                _ => Ok(()),
            })
    }

    /// The class object.
    pub fn class<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        (&self.made(py)?.class).into_python(py)
    }

    /// The member with this discriminant.
    pub fn member<'py>(&self, py: Python<'py>, discriminant: i128) -> Result<Object<'py>> {
        let mut pairs = self.variants.iter().zip(&self.made(py)?.members);
        let member =
            pairs.find_map(|(it, member)| (it.discriminant == discriminant).then_some(member));
        let missing = || {
            Error::value_error(format!(
                "{} has no value {discriminant}",
                self.identity.name
            ))
        };
        member.ok_or_else(missing)?.into_python(py)
    }

    /// The discriminant of `object`, if it is a member.
    pub fn discriminant(&self, object: &Object<'_>) -> Option<i128> {
        let mut pairs = self.variants.iter().zip(&self.made.get()?.members);
        pairs.find_map(|(it, member)| {
            member
                .bind(object.py())
                .is(object)
                .then_some(it.discriminant)
        })
    }

    /// Whether `object` is a member, or a combination of members of a `Flag`.
    pub fn has_instance(&self, object: &Object<'_>) -> bool {
        (self.made.get()).is_some_and(|made| object.is_of(made.class.bind(object.py())))
    }

    /// The error for an object that is no member.
    pub fn expected(&self, got: &Object<'_>) -> Error {
        let name = self.identity.name;
        match self.has_instance(got) {
            true => Error::value_error(format!("expected one member of {name}, got {got:?}")),
            false => Error::expected(&format!("a member of {name}"), got),
        }
    }

    /// Makes the class a member of `module`.
    pub fn add_to(&self, module: &Object<'_>) -> Result<()> {
        let (class, module_name) = (self.class(module.py())?, self.identity.module_name(module)?);
        if !self.has_module.swap(true, Relaxed) {
            class.setattr("__module__", module_name)?;
        }
        module.setattr(self.identity.name, class)
    }
}
