//! Describing a patch, and turning its replacement into an entry of the type's dict.

use super::adapters::{
    limiting_depth, mapping_not_implemented, requiring_instances, requiring_strings,
};
use super::class::Class;
use super::closure::Closure;
use super::original::Original;
use super::revert::{Patch, Undo};
use super::stack::AppliedPatch;
use super::{method, registry, rules, special_methods};
use crate::api::IntoPython;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

/// Describes a patch, and applies it. See [`Patch::builder`].
///
/// ```
/// # use python_capi::patch::Patch;
/// # python_capi::Python::attach(|py| {
/// py.run("from collections import deque\ndef minus(a, b): raise NotImplementedError")?;
/// let _patch = Patch::builder(&py.eval("deque")?, "__sub__")
///     .map_not_implemented()
///     .replace(py.eval("minus")?)?;
/// // The replacement declines, so Python asks the right operand.
/// assert_eq!(py.eval("deque('ab') - {'a': 1}.keys()")?.to_string(), "{'b'}");
/// # Ok(()) }).unwrap();
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing changes until `replace` or `replace_with`"]
pub struct PatchBuilder<'py> {
    class: Object<'py>,
    name: String,
    map_not_implemented: bool,
    allow_partial: bool,
    allow_any_instance: bool,
}

/// What a function in a class gets as its first argument.
#[derive(Clone, Copy, PartialEq)]
enum Receiver {
    Instance,
    Class,
    Nothing,
}

impl Patch {
    /// Starts describing a patch of the attribute `name` of the type `class`.
    pub fn builder<'py>(class: &Object<'py>, name: &str) -> PatchBuilder<'py> {
        PatchBuilder {
            class: class.clone(),
            name: name.to_owned(),
            map_not_implemented: false,
            allow_partial: false,
            allow_any_instance: false,
        }
    }
}

impl<'py> PatchBuilder<'py> {
    /// Returns `NotImplemented` when the replacement raises `NotImplementedError`, so that an
    /// operator goes on to try its other operand.
    pub fn map_not_implemented(mut self) -> Self {
        self.map_not_implemented = true;
        self
    }

    /// Applies the patch even where the interpreter bypasses it, as with `int.__add__`. It then
    /// runs for some uses and not for others, and which ones changes as code warms up.
    ///
    /// It also lets a replacement of `str.replace` or `bytes.replace` return another type.
    ///
    /// # Safety
    /// The interpreter's C code uses these methods too, and takes their results on trust. For any
    /// operands that the type accepted before, the replacement must do and return what the original
    /// does, unless you know that no C code makes such a call while the patch is live.
    pub unsafe fn allow_partial(mut self) -> Self {
        self.allow_partial = true;
        self
    }

    /// Lets a replacement of `__new__` return any object. Otherwise, asked for an instance of a C
    /// type, it must return one or the call raises `TypeError`.
    ///
    /// # Safety
    /// C code that calls a C type reads the result as that type's struct. No such code may get
    /// another kind of object.
    pub unsafe fn allow_any_instance(mut self) -> Self {
        self.allow_any_instance = true;
        self
    }

    /// Applies the patch, with a Python object as the attribute.
    ///
    /// It acts as it would in a class body, except that any callable that is not a class or a
    /// descriptor gets the instance first, as a function does.
    ///
    /// # Errors
    /// A refusal is of the kind [`Unsupported`](crate::ErrorKind::Unsupported). After any error,
    /// nothing has changed.
    pub fn replace(self, replacement: impl IntoPython<'py>) -> Result<Patch> {
        let class = self.checked_class()?;
        let (py, symbols) = (class.py(), CApi::symbols());
        let value = replacement.into_python(py)?;
        let kind = Class::of(&value)?;
        // In some versions, bound methods and partials have a `__get__` that binds nothing.
        let is_descriptor = kind.read(kind.offsets.get) != 0
            && !value.is_exactly(symbols.PyMethod_Type())
            && value.type_name() != "functools.partial";
        let is_callable = CApi::PyCallable_Check(py, &value)?;
        let implied = self.implied_receiver();
        let entry = if value.is_exactly(symbols.PyStaticMethod_Type()) {
            self.entry(value.getattr("__func__")?, Receiver::Nothing)?
        } else if value.is_exactly(symbols.PyClassMethod_Type()) {
            self.entry(value.getattr("__func__")?, Receiver::Class)?
        } else if is_callable && (implied.is_some() || !value.is_a(symbols.PyType_Type())) {
            match implied {
                None if is_descriptor && !self.is_adapted()? => value,
                implied => self.entry(value, implied.unwrap_or(Receiver::Instance))?,
            }
        } else if self.map_not_implemented
            || self.name == "__new__"
            || self.must_return_strings()?
            || special_methods::group(&self.name).is_some()
                && !(is_callable || is_descriptor || value.is_none())
        {
            return Err(Error::expected(
                &format!("a callable to replace {}", self.name),
                &value,
            ));
        } else {
            value
        };
        self.apply(&class, &entry, |_| {})
    }

    /// Applies the patch, with a closure as the method.
    ///
    /// The closure gets the [`Original`], the positional arguments starting with the instance, and
    /// a dict of the keywords if there are any. In place of `__new__` or a class method it gets the
    /// class first, and in place of a static method neither. An error that it returns is raised,
    /// and a panic is raised as `RuntimeError`. Several threads may be in it at once.
    ///
    /// ```
    /// # use python_capi::{Error, patch::Patch};
    /// # python_capi::Python::attach(|py| {
    /// let _patch = Patch::builder(&py.eval("float")?, "halved")
    ///     .replace_with(|_py, _original, args, _keywords| {
    ///         let [number] = args else { return Err(Error::type_error("halved() takes no arguments")) };
    ///         Ok(number.extract::<f64>()? / 2.0)
    ///     })?;
    /// assert_eq!(py.eval("(3.0).halved()")?.extract::<f64>()?, 1.5);
    /// # Ok(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    /// As for [`replace`](Self::replace).
    pub fn replace_with<R, F>(self, replacement: F) -> Result<Patch>
    where
        R: IntoPython<'py>,
        F: Fn(Python<'py>, &Original, &[Object<'py>], Option<&Object<'py>>) -> Result<R>
            + Send
            + Sync
            + 'static,
    {
        let class = self.checked_class()?;
        let closure = Closure::new(class.py(), &self.name, replacement)?;
        let symbols = CApi::symbols();
        let receiver = match (
            self.implied_receiver(),
            class.find(&special_methods::key(class.py(), &self.name)?)?,
        ) {
            (Some(implied), _) => implied,
            (_, Some((_, old))) if old.is_a(symbols.PyStaticMethod_Type()) => Receiver::Nothing,
            (_, Some((_, old)))
                if old.is_a(symbols.PyClassMethod_Type())
                    || old.is_a(symbols.PyClassMethodDescr_Type()) =>
            {
                Receiver::Class
            }
            _ => Receiver::Instance,
        };
        let entry = if receiver == Receiver::Instance && !self.is_adapted()? {
            method::new(&closure.function, Some(closure.shortcut))?
        } else {
            self.entry(closure.function.clone(), receiver)?
        };
        self.apply(&class, &entry, |applied| closure.set_original(applied))
    }

    fn checked_class(&self) -> Result<Class<'py>> {
        let class = Class::new(&self.class)?;
        rules::check(&class, &self.name, self.allow_partial)?;
        Ok(class)
    }

    /// What a class body makes of a plain function of this name, if not a method.
    fn implied_receiver(&self) -> Option<Receiver> {
        match self.name.as_str() {
            "__new__" => Some(Receiver::Nothing),
            "__init_subclass__" | "__class_getitem__" => Some(Receiver::Class),
            _ => None,
        }
    }

    fn constructs_exceptions(&self) -> Result<bool> {
        Ok(
            special_methods::group(&self.name) == Some(special_methods::Group::Constructor)
                && Class::new(&self.class)?.is_immutable()
                && CApi::PyExceptionClass_Check(self.class.py(), &self.class)?,
        )
    }

    /// `TextIOWrapper` and the import of extensions read the results of these two methods unchecked.
    fn must_return_strings(&self) -> Result<bool> {
        Ok(self.name == "replace"
            && !self.allow_partial
            && matches!(
                Class::new(&self.class)?.static_name(),
                Some("str" | "bytes")
            ))
    }

    /// Whether [`entry`](Self::entry) wraps a replacement that gets the instance.
    fn is_adapted(&self) -> Result<bool> {
        Ok(self.map_not_implemented
            || self.constructs_exceptions()?
            || self.must_return_strings()?)
    }

    /// What to put in the type's dict: `function`, with its adapters and its way of binding.
    fn entry(&self, mut function: Object<'py>, receiver: Receiver) -> Result<Object<'py>> {
        let py = function.py();
        if self.map_not_implemented {
            function = mapping_not_implemented(function, &self.name)?;
        }
        if self.constructs_exceptions()? {
            function = limiting_depth(function, &self.name)?;
        }
        if self.must_return_strings()? {
            function = requiring_strings(function, &self.class)?;
        }
        if self.name == "__new__" && !self.allow_any_instance {
            if receiver != Receiver::Nothing {
                return Err(Error::type_error(
                    "__new__ already gets the class, so it cannot be a classmethod",
                ));
            }
            function = requiring_instances(function)?;
        }
        match receiver {
            Receiver::Instance => method::new(&function, None),
            Receiver::Class => CApi::PyClassMethod_New(py, &function),
            Receiver::Nothing => CApi::PyStaticMethod_New(py, &function),
        }
    }

    fn apply(
        &self,
        class: &Class<'py>,
        entry: &Object<'py>,
        set_original: impl FnOnce(&AppliedPatch),
    ) -> Result<Patch> {
        let py = class.py();
        // `__setattr__` and `__delattr__` share a slot, and the built-in wrapper of each fails once
        // that slot has changed. So the other name gets a patch that only calls its original.
        let paired = match self.name.as_str() {
            "__setattr__" => Some("__delattr__"),
            "__delattr__" => Some("__setattr__"),
            _ => None,
        };
        let pass_on = |name| {
            let closure = Closure::new(py, name, |py, original, args, keywords| {
                original.call(py, args, keywords)
            })?;
            let entry = method::new(&closure.function, None)?;
            Undo::new(
                py,
                registry::push(class, name, &entry, |applied| closure.set_original(applied))?,
            )
        };
        let hidden = class.find(&special_methods::key(py, &self.name)?)?;
        Ok(Patch {
            has_original: hidden.is_some_and(|(_, hidden)| !hidden.is_none()),
            paired: paired
                .filter(|_| class.is_immutable())
                .map(pass_on)
                .transpose()?,
            own: Undo::new(py, registry::push(class, &self.name, entry, set_original)?)?,
        })
    }
}
