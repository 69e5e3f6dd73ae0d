//! Installations with `python3XY.dll` beside `python.exe`.

use std::path::{Path, PathBuf};

use super::{Installation, venv_home};
use crate::library::files::{absolute, children, name_of};
use crate::library::names::build_of_dll;
use crate::library::rejection::Rejection;
use crate::library::version::Build;

pub(super) fn read(executable: &Path) -> Option<Installation> {
    // Python shows its paths as it is given them, and PATH may have `/` or `..` in them.
    let executable = absolute(executable);
    let (folder, name) = (executable.parent()?, lower_name(&executable));
    let stem = name.strip_prefix("python")?.strip_suffix(".exe")?;
    let venv = venv_home(&executable).map(|home| absolute(&home));
    let home = venv.as_deref().unwrap_or(folder);
    let mut builds = Vec::from_iter(children(home).iter().filter_map(|file| build_of_dll(file)));
    builds.retain(|build| build.debug == stem.ends_with("_d"));
    if builds.len() > 1 {
        // Both flavours share the folder. Only the name `python3.Nt.exe` tells the free-threaded
        // one, and a venv of it has a launcher of that name too.
        builds.retain(|build| {
            let threaded = format!("3.{}t", build.series.1);
            let is_threaded = stem.trim_end_matches("_d").ends_with(&threaded)
                || venv.is_some() && folder.join(format!("python{threaded}.exe")).exists();
            build.free_threaded == is_threaded
        });
    }
    let [build] = builds[..] else { return None };
    Some(Installation {
        build,
        libraries: vec![library(build, home)],
        executable,
        wrapper: Default::default(),
    })
}

/// Refuses a file that only leads to a Python that cannot be used: the Store's alias, the stable
/// ABI's DLL, or the launcher of a venv whose base is gone. Running it could open a dialog.
pub(super) fn refuse_stub(file: &Path) -> Result<(), Rejection> {
    let home = venv_home(file);
    if is_from_microsoft_store(home.as_deref().unwrap_or(file)) {
        return Err(Rejection::new(
            "it is the Microsoft Store's, which gives other programs no DLL to load",
            "install Python from python.org, or set PYTHON_CAPI_PYTHON to another python.exe",
        ));
    }
    if ["python3.dll", "python3t.dll", "python3_d.dll"].contains(&lower_name(file).as_str()) {
        return Err(Rejection::new(
            "it only forwards the stable ABI, which cannot start Python",
            "name the python.exe beside it instead",
        ));
    }
    match home {
        // The venv's launcher would complain, in a dialog if it is `pythonw.exe`.
        Some(home) if !home.is_dir() => Err(Rejection::base_missing(format!(
            "its pyvenv.cfg names {}, which leads to no file",
            home.display()
        ))),
        _ => Ok(()),
    }
}

/// Whether `path` is the Store's alias, which may begin an installation if it is run, or a part of
/// the Store's own Python.
fn is_from_microsoft_store(path: &Path) -> bool {
    let text = path
        .to_string_lossy()
        .to_ascii_lowercase()
        .replace('/', r"\");
    text.contains(r"\microsoft\windowsapps\")
        || text.contains(r"\windowsapps\pythonsoftwarefoundation.python.")
}

pub(super) fn library(build: Build, home: &Path) -> PathBuf {
    let (digits, debug) = (build.without_dot(), debug_suffix(build));
    home.join(format!("python{digits}{debug}.dll"))
}

pub(super) fn executable_beside(library: &Path, build: Build) -> Option<PathBuf> {
    let (folder, debug) = (library.parent()?, debug_suffix(build));
    let plain = folder.join(format!("python{debug}.exe"));
    let numbered = folder.join(format!("python{}{debug}.exe", build.release()));
    let files = match build.free_threaded {
        true => [numbered, plain],
        false => [plain, numbered],
    };
    files.into_iter().find(|file| file.is_file())
}

fn debug_suffix(build: Build) -> &'static str {
    if build.debug { "_d" } else { "" }
}

fn lower_name(path: &Path) -> String {
    name_of(path).to_ascii_lowercase()
}

#[cfg(test)]
mod once {
    use super::super::test_folder::TestFolder;
    use super::*;

    /// python.org's installer can put all four in one folder.
    #[test]
    fn each_executable_leads_to_the_dll_of_its_flavour() {
        let tree = TestFolder::new();
        tree.file("Python 3/python3.dll", "");
        let pairs = [
            ("python.exe", "python314.dll"),
            ("python_d.exe", "python314_d.dll"),
            ("python3.14t.exe", "python314t.dll"),
            ("python3.14t_d.exe", "python314t_d.dll"),
        ];
        let at = |name| tree.file(&format!("Python 3/{name}"), "");
        for (executable, library) in pairs.map(|(one, other)| (at(one), at(other))) {
            let found = read(&executable).unwrap();
            assert_eq!(executable_beside(&library, found.build), Some(executable));
            assert_eq!(found.libraries, [library]);
        }
        assert!(read(&at("pip.exe")).is_none());

        tree.configure("venv", "Python 3");
        let launcher = tree.file("venv/Scripts/PYTHON.EXE", "");
        assert_eq!(read(&launcher).unwrap().libraries, [at("python314.dll")]);
        tree.file("venv/Scripts/python3.14t.exe", "");
        assert_eq!(read(&launcher).unwrap().libraries, [at("python314t.dll")]);
    }

    #[test]
    fn the_stores_python_is_refused_but_not_one_that_an_app_brings() {
        let (tree, package) = (
            TestFolder::new(),
            "PythonSoftwareFoundation.Python.3.12_qbz5n2kfra8p0",
        );
        tree.configure("venv", &format!("Local/Microsoft/WindowsApps/{package}"));
        let refusal = |name: &str| refuse_stub(&tree.at(name)).err().map(|it| it.reason);
        for name in [
            "Local/Microsoft/WindowsApps/python3.exe",
            &format!("Program Files/WindowsApps/{package}/python3.12.exe"),
            "venv/Scripts/python.exe",
        ] {
            assert!(refusal(name).unwrap().contains("Microsoft Store"), "{name}");
        }
        assert_eq!(refusal("Program Files/WindowsApps/An.App/python.exe"), None);
    }
}
