//! Running source code, and loading modules.

use std::ffi::OsStr;
use std::path::Path;

use crate::api::{IntoPython, embedded};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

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
    ///
    /// ```
    /// # python_capi::Python::attach(|py| {
    /// let globals = py.dict([("x", 2)])?;
    /// py.run_in("y = x + 1", &globals, None)?;
    /// assert!(py.eval_in("x * y", &globals, None)?.eq(6)?);
    /// # Ok(()) }).unwrap();
    /// ```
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

    /// Runs a source file as the module `name`, as `importlib` would, whatever its extension.
    ///
    /// The module goes into `sys.modules`, in place of any module of that name. An `__init__.py`
    /// is a package, and `"app.util"` becomes an attribute of `app`, which is imported, or made
    /// empty if it exists nowhere. If the code fails, the old module stays as it was. The file's
    /// folder is not added to `sys.path`, and no bytecode is written for the file.
    ///
    /// A child process of `multiprocessing` is sent the text, and runs it if a task needs it.
    pub fn load_file(self, name: &str, path: impl AsRef<Path>) -> Result<Object<'py>> {
        self.load(name, std::path::absolute(path)?.as_os_str(), None)
    }

    /// Runs source text as the module `name`, as [`load_file`](Self::load_file) does a file.
    ///
    /// ```
    /// # python_capi::Python::attach(|py| {
    /// let plugin = py.load_source("plugin", "def double(x): return 2 * x")?;
    /// assert!(plugin.call_method("double", (21,))?.eq(42)?);
    /// # Ok(()) }).unwrap();
    /// ```
    pub fn load_source(self, name: &str, source: &str) -> Result<Object<'py>> {
        let file = format!("<{name}>");
        self.load(name, file.as_ref(), Some(without_bom(source)))
    }

    fn load(self, name: &str, file: &OsStr, source: Option<&str>) -> Result<Object<'py>> {
        match self.loader()?.call((name, file, source))?.extract()? {
            (module, None) => Ok(module),
            (_, Some(exception)) => Err(Error::from_value(exception)),
        }
    }

    /// The function `load` of `loader.py`.
    fn loader(self) -> Result<&'py Object<'py>> {
        const SOURCE: &str = include_str!("loader.py");
        static LOAD: OnceCell<Handle> = OnceCell::new();
        if let Some(load) = LOAD.get() {
            return Ok(load.bind(self));
        }
        let given = [("SOURCE", SOURCE.into_python(self)?)];
        let namespace = embedded::run(self, "loader", SOURCE, &given)?;
        let load = namespace.get_item("load")?.unbind();
        Ok(LOAD.get_or_init(|| load).bind(self))
    }

    pub(crate) fn empty_module(self, name: &str) -> Result<Object<'py>> {
        CApi::PyModule_Type(self)?.call((name,))
    }

    fn main_namespace(self) -> Result<Object<'py>> {
        self.import("__main__")?.getattr("__dict__")
    }
}

impl OnceCell<Handle> {
    /// `name` of `module`, which the first call imports. Use one cell for one name.
    ///
    /// Unlike [`get_or_try_init`](Self::get_or_try_init), this waits only as `import` does, so the
    /// module's own code may use the cell.
    #[inline]
    pub fn import<'a, 'py>(
        &'a self,
        py: Python<'py>,
        module: &str,
        name: &str,
    ) -> Result<&'a Object<'py>> {
        if let Some(value) = self.get() {
            return Ok(value.bind(py));
        }
        let value = py.import(module)?.getattr(name)?.unbind();
        Ok(self.get_or_init(|| value).bind(py))
    }
}

/// Drops the byte order mark of text that Windows saved. Python skips one only in files.
fn without_bom(source: &str) -> &str {
    source.strip_prefix('\u{feff}').unwrap_or(source)
}
