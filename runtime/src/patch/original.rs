//! What a patch hides.

use std::fmt;

use super::class::{Class, first_entry};
use super::slots::TypeSlots;
use super::stack::AppliedPatch;
use super::{direct, method};
use crate::api::name_cache::with_name;
use crate::api::{IntoPython, TypeHint};
use crate::capi::CApi;
use crate::error::{Error, Exception, Result};
use crate::object::{Object, Python};
use crate::symbol::guard::guarded;

/// What a call would reach without a patch and those made after it: an earlier patch that is still
/// live, the type's own attribute, or a base's.
///
/// It still works once the patch is reverted. Converted to Python, it is a function.
///
/// ```
/// # use python_capi::patch::Patch;
/// # python_capi::Python::attach(|py| {
/// let patch = Patch::builder(&py.eval("str")?, "title").replace(py.eval("lambda s: '?'")?)?;
/// let original = patch.original().expect("str has a `title`");
/// assert_eq!(original.call(py, &[py.eval("'hi'")?], None)?.as_str()?, "Hi");
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone)]
pub struct Original(pub(super) AppliedPatch);

impl Original {
    /// Calls it with what the replacement got: the instance or the class first, then the other
    /// arguments, and a dict of keywords if there are any.
    ///
    /// If it is a property or a plain value, this reads it from the instance.
    ///
    /// # Errors
    /// Its own, or `AttributeError` if the patch added the name.
    #[inline]
    pub fn call<'py>(
        &self,
        py: Python<'py>,
        args: &[Object<'py>],
        keywords: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        let AppliedPatch { stack, id, .. } = &self.0;
        if let (Some(direct), None) = (stack.direct, keywords)
            && !stack.has_patch_beneath(*id)
            // SAFETY: it was found for the stack's class.
            && let Some(result) = unsafe { direct.call(stack.class.bind(py), args) }
        {
            return result;
        }
        self.call_entry(py, args, keywords)
    }

    /// The entry, and the class that holds it. Like `super`, this follows the receiver's bases.
    fn find<'py>(
        &self,
        py: Python<'py>,
        receiver: Option<&Object<'py>>,
    ) -> Result<Option<(Class<'py>, Object<'py>)>> {
        let AppliedPatch { stack, id, .. } = &self.0;
        let class = Class::new(stack.class.bind(py))?;
        if let Some(entry) = stack.beneath(py, *id) {
            return Ok(Some((class, entry)));
        }
        let start = match receiver {
            Some(receiver) if receiver.is_of(class.object()) => Class::of(receiver)?,
            Some(receiver) => match Class::new(receiver) {
                Ok(subclass) if subclass.derives_from(&class)? => subclass,
                _ => class.clone(),
            },
            None => class.clone(),
        };
        let bases = start.mro()?.into_iter().skip_while(|base| *base != class);
        with_name(py, &stack.name, |name| first_entry(bases.skip(1), name))
    }

    fn call_entry<'py>(
        &self,
        py: Python<'py>,
        args: &[Object<'py>],
        keywords: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        let (stack, symbols) = (&self.0.stack, CApi::symbols());
        if let Some(keywords) = keywords.filter(|dict| !dict.is_a(symbols.PyDict_Type())) {
            return Err(Error::expected("a dict of keywords", keywords));
        }
        let Some((holder, entry)) = self.find(py, args.first())? else {
            let class = stack.class.bind(py).class_name();
            let message = format!("{class} has no '{}' beneath the patch", stack.name);
            return Err(Exception::AttributeError.error(message));
        };
        let offsets = holder.offsets;
        let is_wrapper = holder.is_immutable() && entry.is_exactly(symbols.PyWrapperDescr_Type());
        let done = match (stack.name.as_str(), args, keywords) {
            ("__new__", ..) if entry.is_exactly(symbols.PyCFunction_Type()) => {
                let is_c_function =
                    holder.read(offsets.new) != TypeSlots::get(py)?.dispatcher(offsets.new);
                let made = is_c_function.then(|| direct::new(&holder, args, keywords));
                Some(made.unwrap_or_else(|| call(&entry, args, keywords))?)
            }
            ("__setattr__", [receiver, name, value], None) if is_wrapper => {
                direct::set_attribute(&holder, receiver, name, Some(value))?
            }
            ("__delattr__", [receiver, name], None) if is_wrapper => {
                direct::set_attribute(&holder, receiver, name, None)?
            }
            // `object.__init__` ignores the arguments meant for `__new__`, but only while not overridden.
            ("__init__", [receiver, ..], _) if is_wrapper && holder.base().is_none() => {
                let has_new =
                    Class::of(receiver)?.read(offsets.new) != TypeSlots::get(py)?.object_new;
                has_new.then(|| py.none()).transpose()?
            }
            _ => None,
        };
        done.map_or_else(|| call_as_method(&entry, args, keywords), Ok)
    }
}

pub(super) fn call<'py>(
    callable: &Object<'py>,
    args: &[Object<'py>],
    keywords: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let py = callable.py();
    match keywords {
        Some(_) => CApi::PyObject_Call(py, callable, &py.tuple(args)?, keywords),
        None => callable.call(args),
    }
}

/// Calls an entry of a type's dict, given the arguments that a function in its place would get.
fn call_as_method<'py>(
    entry: &Object<'py>,
    args: &[Object<'py>],
    keywords: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let (py, symbols) = (entry.py(), CApi::symbols());
    let unbound = [
        symbols.PyWrapperDescr_Type(),
        symbols.PyMethodDescr_Type(),
        symbols.PyClassMethodDescr_Type(),
        symbols.PyFunction_Type(),
    ];
    if unbound.iter().any(|class| entry.is_exactly(class)) || method::is_method(entry) {
        return call(entry, args, keywords);
    } else if entry.is_a(symbols.PyStaticMethod_Type()) || entry.is_a(symbols.PyClassMethod_Type())
    {
        return call(&entry.getattr("__func__")?, args, keywords);
    }
    let [receiver, rest @ ..] = args else {
        return Err(Error::type_error(
            "the original needs the instance as its first argument",
        ));
    };
    let kind = Class::of(entry)?;
    let value = match kind.read(kind.offsets.get) {
        0 => entry.clone(),
        // SAFETY: this is the entry's own `tp_descr_get`, which checks the instance that it is given.
        get => unsafe {
            let get: direct::Ternary = direct::function(get);
            let class = receiver.get_type()?;
            let value = guarded(|| get(entry.as_ptr(), receiver.as_ptr(), class.as_ptr()));
            Object::from_owned_ptr(py, value)?
        },
    };
    let is_data = kind.read(kind.offsets.set) != 0 || !CApi::PyCallable_Check(py, &value)?;
    if is_data && rest.is_empty() && keywords.is_none() {
        Ok(value)
    } else {
        call(&value, rest, keywords)
    }
}

impl<'py> IntoPython<'py> for Original {
    const TYPE_HINT: TypeHint = TypeHint::new("collections.abc.Callable[..., typing.Any]");

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        py.function(&self.0.stack.name)
            .doc("Calls what a patch hides.")
            .build_variadic(move |py, args, keywords| self.call(py, args, keywords))
    }
}

impl fmt::Debug for Original {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Original").field(&self.0.stack.name).finish()
    }
}
