//! Running source code, and loading modules.

use std::path::Path;

use crate::catalog::CApi;
use crate::convert::IntoPython;
use crate::error::Result;
use crate::object::Object;
use crate::token::Python;

impl<'py> Python<'py> {
    /// Imports a module. For `"os.path"` it gives `os.path`, not `os`.
    pub fn import(self, name: &str) -> Result<Object<'py>> {
        CApi::PyImport_Import(self, &name.into_python(self)?)
    }

    /// Evaluates an expression in `__main__`.
    pub fn eval(self, expression: &str) -> Result<Object<'py>> {
        self.eval_in(expression, &self.main_namespace()?, None)
    }

    /// Evaluates an expression in the dict `globals`, and in the mapping `locals` if there is one.
    pub fn eval_in(
        self,
        expression: &str,
        globals: &Object<'py>,
        locals: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        self.execute("eval", expression, globals, locals)
    }

    /// Runs statements in `__main__`.
    pub fn run(self, statements: &str) -> Result<()> {
        self.run_in(statements, &self.main_namespace()?, None)
    }

    /// Runs statements in the dict `globals`, and in the mapping `locals` if there is one.
    pub fn run_in(
        self,
        statements: &str,
        globals: &Object<'py>,
        locals: Option<&Object<'py>>,
    ) -> Result<()> {
        self.execute("exec", statements, globals, locals).map(drop)
    }

    fn execute(
        self,
        builtin: &str,
        source: &str,
        globals: &Object<'py>,
        locals: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        let arguments = (without_bom(source), globals, locals.unwrap_or(globals));
        self.import("builtins")?.call_method(builtin, arguments)
    }

    /// Runs a source file as the module `name`, reading it as Python would, whatever its extension.
    ///
    /// The module goes into `sys.modules`, which `pickle` and `dataclasses` rely on, in place of
    /// any module of that name. If its code fails, `sys.modules` is left as it was. The file's
    /// folder is not added to `sys.path`, and no `__pycache__` is written.
    pub fn load_file(self, name: &str, path: impl AsRef<Path>) -> Result<Object<'py>> {
        let path = std::path::absolute(path)?.into_python(self)?;
        let loader = self
            .import("importlib.machinery")?
            .call_method("SourceFileLoader", (name, &path))?;
        self.load(name, &loader.call_method("get_data", (&path,))?, &path)
    }

    /// Runs source text as the module `name`, as [`load_file`](Self::load_file) does a file.
    pub fn load_source(self, name: &str, source: &str) -> Result<Object<'py>> {
        let (source, file) = (without_bom(source), format!("<{name}>").into_python(self)?);
        // Lets tracebacks quote the lines. With no modification time, the entry is never expired.
        let lines = self.list(source.lines().map(|line| format!("{line}\n")))?;
        self.import("linecache")?
            .getattr("cache")?
            .set_item(&file, (source.len(), (), lines, &file))?;
        self.load(name, &source.into_python(self)?, &file)
    }

    fn load(self, name: &str, source: &Object<'py>, file: &Object<'py>) -> Result<Object<'py>> {
        let code = self
            .builtin("compile")?
            .call_with((source, file, "exec"), [("dont_inherit", true)])?;
        let module = self.empty_module(name)?;
        module.setattr("__file__", file)?;
        let (exec, namespace) = (self.builtin("exec")?, module.getattr("__dict__")?);

        let modules = self.import("sys")?.getattr("modules")?;
        let previous = modules.call_method("get", (name,))?;
        modules.set_item(name, &module)?;
        if let Err(error) = exec.call((code, namespace)) {
            _ = if previous.is_none() {
                modules.del_item(name)
            } else {
                modules.set_item(name, previous)
            };
            return Err(error);
        }
        Ok(module)
    }

    pub(crate) fn empty_module(self, name: &str) -> Result<Object<'py>> {
        CApi::PyModule_Type(self)?.call((name,))
    }

    fn main_namespace(self) -> Result<Object<'py>> {
        self.import("__main__")?.getattr("__dict__")
    }

    fn builtin(self, name: &str) -> Result<Object<'py>> {
        self.import("builtins")?.getattr(name)
    }
}

/// Drops the byte order mark of text that Windows saved. Python skips one only in files.
fn without_bom(source: &str) -> &str {
    source.strip_prefix('\u{feff}').unwrap_or(source)
}
