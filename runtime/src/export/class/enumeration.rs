//! Fieldless Rust enums as subclasses of `enum.Enum`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::definition::{Identity, NO_MODULE};
use crate::api::IntoPython;
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

/// One variant.
pub struct Variant {
    /// Its name in Python.
    pub name: &'static str,
    /// Its docstring.
    pub doc: &'static str,
    /// Its discriminant, which is the member's `value`.
    pub value: i128,
}

/// An enum's description, and its class, which is kept for good.
pub struct Enumeration {
    identity: Identity,
    variants: &'static [Variant],
    made: OnceCell<Made>,
    has_module: AtomicBool,
}

struct Made {
    class: Handle,
    /// One for each variant.
    members: Vec<Handle>,
}

impl Enumeration {
    /// The class is made at its first use.
    pub const fn new(identity: Identity, variants: &'static [Variant]) -> Self {
        Self {
            identity,
            variants,
            made: OnceCell::new(),
            has_module: AtomicBool::new(false),
        }
    }

    fn made(&self, py: Python<'_>) -> Result<&Made> {
        self.made.get_or_try_init(py, || {
            let Identity { name, module, doc } = self.identity;
            let pairs = py.list(
                self.variants
                    .iter()
                    .map(|variant| (variant.name, variant.value)),
            )?;
            let options = [("module", module.unwrap_or(NO_MODULE)), ("qualname", name)];
            let class = py
                .import("enum")?
                .call_method_with("Enum", (name, pairs), options)?;
            class.setattr("__doc__", Some(doc).filter(|doc| !doc.is_empty()))?;
            let member = |variant: &Variant| {
                let member = class.get_item(variant.name)?;
                if !variant.doc.is_empty() {
                    member.setattr("__doc__", variant.doc)?;
                }
                Ok(member.unbind())
            };
            let members = self.variants.iter().map(member).collect::<Result<_>>()?;
            Ok(Made {
                class: class.unbind(),
                members,
            })
        })
    }

    /// The class object.
    pub fn class<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        (&self.made(py)?.class).into_python(py)
    }

    /// The member whose discriminant is `value`.
    pub fn member<'py>(&self, py: Python<'py>, value: i128) -> Result<Object<'py>> {
        let mut pairs = self.variants.iter().zip(&self.made(py)?.members);
        let member = pairs.find_map(|(variant, member)| (variant.value == value).then_some(member));
        let missing = || Error::value_error(format!("{} has no value {value}", self.identity.name));
        member.ok_or_else(missing)?.into_python(py)
    }

    /// The discriminant of `object`, if it is a member.
    pub fn value(&self, object: &Object<'_>) -> Option<i128> {
        let mut pairs = self.variants.iter().zip(&self.made.get()?.members);
        pairs.find_map(|(variant, member)| {
            member.bind(object.py()).is(object).then_some(variant.value)
        })
    }

    /// The error for an object that is no member.
    pub fn expected(&self, got: &Object<'_>) -> Error {
        Error::expected(&format!("a member of {}", self.identity.name), got)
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
