//! Applies the `PYTHON*` variables that a wrapper script sets, or refuses to start without them.
//!
//! Python reads them from the environment, which is the host's to change. So each needs another way in.

use std::env;
use std::ffi::{CStr, OsStr, c_int};

use super::settings::Settings;
use crate::capi::CApi;
use crate::error::{Error, ErrorKind, Result};
use crate::library::files::{paths_in, variable};
use crate::library::{Library, Wrapper};
use crate::object::Python;

/// A variable that turns something off.
pub(super) struct Flag {
    variable: &'static str,
    pub argument: &'static CStr,
    /// The option of `PyInitConfig` that becomes 0.
    pub option: &'static CStr,
    /// The `int` of 3.7 that becomes 1.
    pub global: fn() -> Result<*mut c_int>,
}

const FLAGS: &[Flag] = &[
    Flag {
        variable: "PYTHONNOUSERSITE",
        argument: c"-s",
        option: c"user_site_directory",
        global: || CApi::symbols().Py_NoUserSiteDirectory().get(),
    },
    Flag {
        variable: "PYTHONDONTWRITEBYTECODE",
        argument: c"-B",
        option: c"write_bytecode",
        global: || CApi::symbols().Py_DontWriteBytecodeFlag().get(),
    },
    Flag {
        variable: "PYTHONUNBUFFERED",
        argument: c"-u",
        option: c"buffered_stdio",
        global: || CApi::symbols().Py_UnbufferedStdioFlag().get(),
    },
];

/// The value of `name`, if the wrapper gives it another than the host's.
pub(super) fn value<'a>(
    library: &'a Library,
    settings: &Settings,
    name: &str,
) -> Option<&'a OsStr> {
    let value = library.wrapper().variables.get(name)?;
    (!settings.isolated).then_some(value)
}

/// The flags that the wrapper gives.
pub(super) fn flags(library: &Library, settings: &Settings) -> Vec<&'static Flag> {
    let is_given = |flag: &&Flag| value(library, settings, flag.variable).is_some_and(is_on);
    FLAGS.iter().filter(is_given).collect()
}

fn is_on(value: &OsStr) -> bool {
    !value.is_empty() && value.to_string_lossy().parse() != Ok(0)
}

/// Refuses a variable that has no way in, or where the host's own value would prevail.
pub(super) fn check(library: &Library, settings: &Settings) -> Result<(), String> {
    let wrapper = library.wrapper();
    for (name, value) in wrapper.variables.iter().filter(|_| !settings.isolated) {
        let applies = match (name.as_str(), variable(name)) {
            ("PYTHONHOME", own) => own.is_none(),
            ("PYTHONUTF8", _) => value == "0" || value == "1",
            ("PYTHONPATH", None) => true,
            ("PYTHONPATH", Some(_)) => {
                let is_kept = |own| env::split_paths(value).any(|entry| entry == own);
                paths_in(name).into_iter().all(is_kept)
            }
            (_, own) => {
                FLAGS.iter().any(|flag| flag.variable == name)
                    && (is_on(value) || !own.as_deref().is_some_and(is_on))
            }
        };
        if !applies {
            return Err(refusal(wrapper, name, value));
        }
    }
    Ok(())
}

fn refusal(wrapper: &Wrapper, name: &str, value: &OsStr) -> String {
    let remedy = match value.is_empty() {
        true => format!("unset {name}"),
        false => format!("set {name}=\"{}\"", value.display()),
    };
    format!(
        "the wrapper {} changes {name} in a way that this program cannot copy; {remedy} before \
         running the program, or choose the Python that the wrapper runs",
        wrapper.path.display()
    )
}

/// Gives a Python that has just started the wrapper's packages.
pub(super) fn after_start(py: Python<'_>, settings: &Settings) -> Result<()> {
    let (library, sys) = (py.library(), py.import("sys")?);
    let (wrapper, path) = (library.wrapper(), sys.getattr("path")?);
    if let Some(entries) = value(library, settings, "PYTHONPATH") {
        let finder = py.import("importlib.machinery")?.getattr("PathFinder")?;
        let (own, paths) = (paths_in("PYTHONPATH"), py.import("os.path")?);
        for entry in Vec::from_iter(env::split_paths(entries)).iter().rev() {
            let folder = paths.call_method("abspath", (entry.as_os_str(),))?;
            // `site` has run already, and has not seen these.
            for module in ["sitecustomize", "usercustomize"] {
                let found = finder.call_method("find_spec", (module, py.list([&folder])?))?;
                if !found.is_none() && !own.contains(entry) {
                    let refusal = refusal(wrapper, "PYTHONPATH", entries);
                    let message = format!("{module} in {} has not run: {refusal}", entry.display());
                    return Err(Error::with_kind(ErrorKind::Start, message));
                }
            }
            if path.contains(&folder)? {
                path.call_method("remove", (&folder,))?;
            }
            path.call_method("insert", (0, folder))?;
        }
    }
    for folder in &wrapper.site_folders {
        if !path.contains(folder.as_os_str())? {
            py.import("site")?
                .call_method("addsitedir", (folder.as_os_str(),))?;
        }
    }
    // A child process cannot inherit the variables, so it must get them from the wrapper again.
    if !wrapper.variables.is_empty() && !settings.isolated {
        sys.setattr("executable", wrapper.path.as_os_str())?;
    }
    Ok(())
}
