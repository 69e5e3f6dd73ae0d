//! Modules and exception classes made in Rust.

pub(crate) mod definition;
pub(crate) mod extension;

use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Object, Python};

impl<'py> Python<'py> {
    /// Makes an empty module that Python code can import, in place of any of that name.
    ///
    /// Fill it with [`Object::setattr`] and [`FunctionBuilder::add_to`](crate::FunctionBuilder::add_to). For
    /// `"host.io"`, the module `host` must be importable, and gains the attribute `io`.
    pub fn new_module(self, name: &str) -> Result<Object<'py>> {
        let module = self.empty_module(name)?;
        module.setattr(
            "__spec__",
            self.import("importlib.machinery")?
                .call_method("ModuleSpec", (name, ()))?,
        )?;
        if let Some((parent, child)) = name.rsplit_once('.') {
            self.import(parent)?.setattr(child, &module)?;
        }
        self.import("sys")?
            .getattr("modules")?
            .set_item(name, &module)?;
        Ok(module)
    }

    /// Makes an exception class called `"module.Name"`, derived from `base` or else from `Exception`.
    ///
    /// Raise it with [`Error::new`].
    pub fn new_exception(
        self,
        name: &str,
        doc: &str,
        base: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        let Some((module, name)) = name.rsplit_once('.') else {
            return Err(Error::value_error(format!(
                "an exception's name must be like \"module.Name\", got {name:?}"
            )));
        };
        let base = base.map_or_else(|| CApi::PyExc_Exception(self), |base| Ok(base.clone()))?;
        if !CApi::PyType_IsSubtype(self, &base, &CApi::PyExc_BaseException(self)?).unwrap_or(false)
        {
            return Err(Error::type_error(format!(
                "expected an exception class as the base, got {base:?}"
            )));
        }
        CApi::PyType_Type(self)?.call((
            name,
            (base,),
            self.dict([("__module__", module), ("__doc__", doc)])?,
        ))
    }
}
