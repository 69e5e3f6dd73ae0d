//! Rust closures that Python can call.

pub(crate) mod arguments;
pub(crate) mod builtin;
#[cfg(all(feature = "async", feature = "class"))]
pub(crate) mod coroutine;
mod owner;
mod parameters;
pub(crate) mod signature;

pub use parameters::Params;

#[cfg(feature = "class")]
pub(crate) use owner::hints;

use crate::api::IntoPython;
use crate::error::{Error, Result};
use crate::object::{Object, Python};
use signature::{Parameter, Signature};

/// Describes a function that Python can call, and makes it from a closure. See [`Python::function`].
///
/// ```
/// # python_capi::Python::attach(|py| {
/// let host = py.new_module("host")?;
/// let greet = py.function("greet").param("name").keyword_only().optional("mark", "!");
/// greet.add_to(&host, |_py, (name, mark): (String, String)| Ok(name + &mark))?;
/// py.run("import host; assert host.greet('Ada', mark='?') == 'Ada?'")?;
/// # Ok(()) }).unwrap();
/// ```
#[derive(Debug)]
#[must_use = "nothing is made until `build` or `add_to`"]
pub struct FunctionBuilder<'py> {
    py: Python<'py>,
    signature: Signature,
    doc: String,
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
            signature: Signature::new(name),
            doc: String::new(),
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
        self.signature.parameters.push(Parameter {
            name: name.to_owned(),
            default: None,
        });
        self
    }

    /// Names the next parameter and gives it a default. As in Python, every call shares that object.
    pub fn optional(mut self, name: &str, default: impl IntoPython<'py>) -> Self {
        match default.into_python(self.py) {
            Ok(default) => self.signature.parameters.push(Parameter {
                name: name.to_owned(),
                default: Some(default.unbind()),
            }),
            Err(error) => _ = self.fault.get_or_insert(error),
        }
        self
    }

    /// Makes the parameters that follow keyword-only, like `*` in Python.
    pub fn keyword_only(mut self) -> Self {
        self.signature.positional = self
            .signature
            .positional
            .min(self.signature.parameters.len());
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
        self.fault.map_or(Ok(()), Err)?;
        self.signature.complete(self.py, P::COUNT)?;
        let signature = self.signature;
        let (name, doc) = (
            signature.name.clone(),
            signature.text(self.py).unwrap_or_default() + &self.doc,
        );
        let function = builtin::new(self.py, &name, &doc, move |py, arguments, names| {
            let bound;
            let arguments = if names.is_none() && signature.takes_as_they_are(arguments.len()) {
                arguments
            } else {
                bound = signature.bind(py, arguments, names)?;
                &bound
            };
            closure(py, P::from_arguments(arguments, &signature)?)?.into_python(py)
        })?;
        with_hints::<P, R>(function)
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
    pub fn build_variadic<R, F>(self, closure: F) -> Result<Object<'py>>
    where
        R: IntoPython<'py>,
        F: Fn(Python<'py>, &[Object<'py>], Option<&Object<'py>>) -> Result<R>
            + Send
            + Sync
            + 'static,
    {
        self.fault.map_or(Ok(()), Err)?;
        let name = &self.signature.name;
        if !self.signature.parameters.is_empty() {
            return Err(Error::value_error(format!(
                "{name}() is variadic, so it cannot name parameters"
            )));
        }
        let function = builtin::new(
            self.py,
            name,
            &(signature::heading(name, "*args, **kwargs") + &self.doc),
            move |py, arguments, names| {
                let Some(names) = names else {
                    return closure(py, arguments, None)?.into_python(py);
                };
                let names = arguments::items(names)?;
                let given = arguments::Arguments::new(arguments, &names);
                closure(py, given.positional, Some(&py.dict(given.keywords())?))?.into_python(py)
            },
        )?;
        with_hints::<(), R>(function)
    }

    /// As [`build`](Self::build), and makes the function a member of `module`.
    pub fn add_to<P, R, F>(self, module: &Object<'py>, closure: F) -> Result<()>
    where
        P: Params<'py>,
        R: IntoPython<'py>,
        F: Fn(Python<'py>, P) -> Result<R> + Send + Sync + 'static,
    {
        let name = self.signature.name.clone();
        let function = self.build(closure)?;
        function.setattr("__module__", module.getattr("__name__")?)?;
        module.setattr(&name, function)
    }
}

/// Notes the types of a function that was just made, for its stub.
#[inline]
#[cfg_attr(not(feature = "class"), allow(clippy::extra_unused_type_parameters))]
fn with_hints<'py, P: Params<'py>, R: IntoPython<'py>>(
    function: Object<'py>,
) -> Result<Object<'py>> {
    #[cfg(feature = "class")]
    {
        let hints = &const {
            owner::Hints {
                parameters: P::TYPE_HINTS,
                returns: R::TYPE_HINT,
            }
        };
        // SAFETY: the function is new, and has been given to no other code.
        unsafe { owner::set_hints(&function, hints) }?;
    }
    Ok(function)
}
