use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::settings::Settings;
use crate::capi::CApi;
use crate::error::Result;
use crate::ffi::wchar_t;
use crate::library::Library;
use crate::object::{Object, Python};

/// Encodings do not come from the C locale here.
pub unsafe fn set_locale_from_environment() -> bool {
    false
}

pub unsafe fn coerce_locale(_: &Settings) {}

/// Tells Python its executable, from which it finds its environment and standard library.
///
/// # Safety
/// Python has not started.
pub unsafe fn set_program_name(
    library: &Library,
    settings: &Settings,
    as_utf8: bool,
) -> Result<()> {
    let Some(executable) = library.executable() else {
        return Ok(());
    };
    let minor = library.version().minor();
    let has_home = settings.variable("PYTHONHOME").is_some();
    // SAFETY: Python has not started, and the strings are never freed.
    unsafe {
        let name = wide_string(executable.as_os_str(), as_utf8)?;
        CApi::Py_SetProgramName(name)?;
        // Before 3.11 the program's name plays no part in finding the standard library.
        if minor <= 10 {
            CApi::_Py_SetProgramFullPath(name)?;
        }
        if let (7, false, Some(home)) = (minor, has_home, library.path().parent()) {
            CApi::Py_SetPythonHome(wide_string(home.as_os_str(), as_utf8)?)?;
        }
    }
    Ok(())
}

/// `text` as a string that is never freed. It is `unsafe` only to match the Unix function.
pub unsafe fn wide_string(text: &OsStr, _as_utf8: bool) -> Result<*const wchar_t> {
    Ok(Vec::from_iter(text.encode_wide().chain([0]))
        .leak()
        .as_ptr())
}

/// Mends what Python works out from the name of the running program, which is not its own.
pub fn after_start(py: Python<'_>) -> Result<()> {
    let (sys, Some(base)) = (py.import("sys")?, py.library().base_executable()) else {
        return Ok(());
    };
    let prefix = |name| sys.getattr(name)?.extract::<OsString>();
    if prefix("prefix")? != prefix("base_prefix")? {
        // `multiprocessing` runs this, since a venv's launcher would not pass on its handles.
        sys.setattr("_base_executable", base.as_os_str())?;
    }
    replace_program_folder(&sys, base.parent().unwrap_or(&base))
}

/// Python puts the executable's folder on `sys.path`, after `Lib`. A program may lie in a folder of
/// downloads, from which nothing should be imported.
fn replace_program_folder(sys: &Object<'_>, own: &Path) -> Result<()> {
    let (path, program) = (sys.getattr("path")?, std::env::current_exe());
    let is = |index: usize, folder: Option<&Path>| {
        let entry = path.get_item(index).and_then(|it| it.extract::<OsString>());
        entry.is_ok_and(|entry| Some(Path::new(&entry)) == folder)
    };
    let (mut standard, program) = (PathBuf::new(), program.unwrap_or_default());
    standard.push(sys.getattr("base_prefix")?.extract::<OsString>()?);
    // It is `lib` before 3.11.
    let names = [standard.join("Lib"), standard.join("lib")];
    let follows_standard = |index| names.iter().any(|name| is(index, Some(name)));
    let length = path.len()?;
    let found =
        (1..length).find(|&index| follows_standard(index - 1) && is(index, program.parent()));
    let Some(index) = found else { return Ok(()) };
    if let Some(repeated) = (index + 1..length).find(|&later| is(later, Some(own))) {
        path.call_method("pop", (repeated,))?;
    }
    path.set_item(index, own.as_os_str())
}
