//! Rust closures that Python can call.

mod check;
mod parameters;

pub use parameters::Params;

use std::mem::transmute;
use std::sync::Arc;

use super::callable::arguments::{Arguments, vector_call};
use super::callable::binding::KeptNames;
use super::callable::builtin;
use super::callable::description::{
    DefaultValue, Description, Parameter, ParameterKind as Kind, Role,
};
use super::pinned::Pinned;
use crate::api::{IntoPython, TypeHint};
use crate::error::{Error, Result};
use crate::ffi::{Py_ssize_t, PyObject};
use crate::object::{Object, Python};

/// Describes a function that Python can call, and makes it from a closure. See [`Python::function`].
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let host = py.new_module("host")?;
/// let greet = py.function("greet").param("name").keyword_only().optional("mark", "!");
/// greet.add_to(&host, |_py, (name, mark): (String, &str)| Ok(name + mark))?;
/// py.run("import host; assert host.greet('Ada', mark='?') == 'Ada?'")?;
/// # Ok(()) }).unwrap();
/// ```
#[derive(Debug)]
#[must_use = "nothing is made until `build` or `add_to`"]
pub struct FunctionBuilder<'py> {
    py: Python<'py>,
    name: String,
    doc: String,
    parameters: Vec<Parameter>,
    /// That of the next parameter.
    kind: Kind,
    /// The first fault in the description, which `build` reports.
    fault: Option<Error>,
}

impl<'py> Python<'py> {
    /// Starts describing a Python function called `name`.
    ///
    /// ```
    /// # python_capi::Python::attach(|py| {
    /// let unit = String::from("m");
    /// let scale = py
    ///     .function("scale")
    ///     .doc("Multiplies a length.")
    ///     .param("length")
    ///     .optional("by", 2.0)
    ///     .build(move |_py, (length, by): (f64, f64)| Ok(format!("{} {unit}", length * by)))?;
    /// assert_eq!(scale.call_with((3,), [("by", 10)])?.as_str()?, "30 m");
    /// # Ok(()) }).unwrap();
    /// ```
    pub fn function(self, name: &str) -> FunctionBuilder<'py> {
        FunctionBuilder {
            py: self,
            name: name.to_owned(),
            doc: String::new(),
            parameters: Vec::new(),
            kind: Kind::PositionalOrKeyword,
            fault: None,
        }
    }
}

impl<'py> FunctionBuilder<'py> {
    /// Sets the docstring.
    pub fn doc(mut self, doc: &str) -> Self {
        doc.clone_into(&mut self.doc);
        self
    }

    /// Names the next parameter, which callers must give. If none is named, all are positional only.
    ///
    /// A name is an ASCII identifier, and no keyword of Python. Building refuses any other, since
    /// `inspect.signature` could not read it.
    pub fn param(mut self, name: &str) -> Self {
        self.push(name, self.kind, None);
        self
    }

    /// Names the next parameter and gives it a default. As in Python, every call shares that object.
    pub fn optional(mut self, name: &str, default: impl IntoPython<'py>) -> Self {
        match default.into_python(self.py) {
            Ok(default) => {
                let default = DefaultValue::Object(Arc::new(default.unbind()));
                self.push(name, self.kind, Some(default));
            }
            Err(error) => _ = self.fault.get_or_insert(error),
        }
        self
    }

    /// Makes the parameters that follow keyword-only, like `*` in Python.
    pub fn keyword_only(mut self) -> Self {
        self.kind = Kind::KeywordOnly;
        self
    }

    /// Makes the function. The closure gets the token and a tuple of converted arguments.
    ///
    /// An error that it returns is raised in Python, and a panic is raised as `RuntimeError`.
    /// Several threads may be in it at once. It is dropped with the function; Python's collector
    /// cannot see the handles that it captures, so a cycle through one is never freed.
    pub fn build<P, R, F>(mut self, closure: F) -> Result<Object<'py>>
    where
        P: Params<'py>,
        R: IntoPython<'py>,
        F: Fn(Python<'py>, P) -> Result<R> + Send + Sync + 'static,
    {
        self.fault.take().map_or(Ok(()), Err)?;
        let count = P::TYPE_HINTS.len();
        if self.parameters.is_empty() {
            (1..=count).for_each(|it| self.push(&format!("arg{it}"), Kind::PositionalOnly, None));
        }
        self.set_types(P::TYPE_HINTS)?;
        self.finish(R::TYPE_HINT, move |py, description, given| {
            closure(py, P::from_call(py, description, given)?)?.into_python(py)
        })
    }

    /// Makes a function that takes anything, like `def f(*args, **kwargs)`.
    ///
    /// The closure gets the positional arguments, and a dict of the keywords if there are any.
    ///
    /// ```
    /// # python_capi::Python::attach(|py| {
    /// let count = py.function("count").build_variadic(|_py, args, keywords| {
    ///     Ok(args.len() + keywords.map_or(Ok(0), |keywords| keywords.len())?)
    /// })?;
    /// assert!(count.call_with((1, 2), [("c", 3)])?.eq(3)?);
    /// # Ok(()) }).unwrap();
    /// ```
    pub fn build_variadic<R, F>(mut self, closure: F) -> Result<Object<'py>>
    where
        R: IntoPython<'py>,
        F: Fn(Python<'py>, &[Object<'py>], Option<&Object<'py>>) -> Result<R>
            + Send
            + Sync
            + 'static,
    {
        self.fault.take().map_or(Ok(()), Err)?;
        if !self.parameters.is_empty() {
            return Err(self.refusal("is variadic, so it cannot name parameters"));
        }
        self.push("args", Kind::VarPositional, None);
        self.push("kwargs", Kind::VarKeyword, None);
        self.finish(R::TYPE_HINT, move |py, _, given| {
            let Some(keywords) = given.keywords else {
                return closure(py, given.positional, None)?.into_python(py);
            };
            let dict = py.empty_dict()?;
            keywords.for_each(py, |name, value| dict.set_item(name, value))?;
            // C code may pass an empty tuple of names.
            let dict = (!dict.is_empty()?).then_some(&dict);
            closure(py, given.positional, dict)?.into_python(py)
        })
    }

    /// As [`build`](Self::build), and makes the function a member of `module`.
    pub fn add_to<P, R, F>(self, module: &Object<'py>, closure: F) -> Result<()>
    where
        P: Params<'py>,
        R: IntoPython<'py>,
        F: Fn(Python<'py>, P) -> Result<R> + Send + Sync + 'static,
    {
        let name = self.name.clone();
        let function = self.build(closure)?;
        function.setattr("__module__", module.getattr("__name__")?)?;
        module.setattr(&name, function)
    }

    fn push(&mut self, name: &str, kind: Kind, default: Option<DefaultValue>) {
        self.parameters.push(Parameter {
            name: name.to_owned().into(),
            kind,
            default,
            hint: TypeHint::ANY,
        });
    }

    /// Gives each parameter the hint of the closure's, and checks them.
    fn set_types(&mut self, hints: &[TypeHint]) -> Result<()> {
        let (named, taken) = (self.parameters.len(), hints.len());
        if named != taken {
            let fault = format!("names {named} parameters, but its closure takes {taken}");
            return Err(self.refusal(&fault));
        }
        for (index, &hint) in hints.iter().enumerate() {
            self.parameters[index].hint = hint;
            let earlier = &self.parameters[..index];
            if let Some(fault) = check::fault_in(self.py, &self.parameters[index], earlier)? {
                return Err(self.refusal(&fault));
            }
        }
        Ok(())
    }

    fn refusal(&self, fault: &str) -> Error {
        Error::value_error(format!("{}() {fault}", self.name))
    }

    fn finish<B>(self, returns: TypeHint, body: B) -> Result<Object<'py>>
    where
        B: Fn(Python<'py>, &'py Description, Arguments<'py, 'py>) -> Result<Object<'py>>
            + Send
            + Sync
            + 'static,
    {
        let kinds = self.parameters.iter().map(|parameter| parameter.kind);
        let description = Description {
            name: self.name.clone().into(),
            full_name: self.name.into(),
            doc: self.doc.into(),
            role: Role::Function,
            is_async: false,
            positional: kinds.filter(|&kind| kind < Kind::VarPositional).count(),
            parameters: self.parameters.into(),
            names: KeptNames::Shared(Arc::default()),
            returns,
        };
        let state = Pinned::new((description.clone(), body));
        // SAFETY: that is the state which `call` reads.
        unsafe { builtin::new(self.py, &description, call::<B>, state) }
    }
}

/// Runs `B`. It gets the token and the arguments of each later call as if they lasted for `'py`.
unsafe extern "C" fn call<'py, B>(
    owner: *mut PyObject,
    start: *const *mut PyObject,
    count: Py_ssize_t,
    names: *mut PyObject,
) -> *mut PyObject
where
    B: Fn(Python<'py>, &'py Description, Arguments<'py, 'py>) -> Result<Object<'py>> + 'static,
{
    // SAFETY: Python makes this vector call attached, and keeps the owner and the arguments alive
    // through it. `B` is `'static`, so it has nowhere to keep anything that carries `'py` longer.
    unsafe {
        vector_call(start, count, names, |py, given| {
            let (description, body) = builtin::state::<(Description, B)>(owner);
            body(
                py,
                description,
                transmute::<Arguments<'_, 'py>, Arguments<'py, 'py>>(given),
            )
        })
    }
}
