//! What macOS adds to a POSIX installation: frameworks, and a stub at `/usr/bin/python3`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::library::files::{children, name_of, resolved};
use crate::library::rejection::Rejection;
use crate::library::version::Build;

pub(super) const ENDINGS: &[&str] = &["dylib"];

/// Where the stub looks for developer tools: those that were selected, then the two usual places.
const TOOLS: [&str; 3] = [
    "var/db/xcode_select_link",
    "Applications/Xcode.app/Contents/Developer",
    "Library/Developer/CommandLineTools",
];

/// In `NAME.framework/Versions/3.N` the library is `NAME`.
pub(super) fn framework_library(prefix: &Path) -> Option<PathBuf> {
    let versions = prefix.parent().filter(|it| name_of(it) == "Versions")?;
    Some(prefix.join(versions.parent()?.file_stem()?))
}

/// A `bin/python3.N` under `prefix`.
///
/// Only Homebrew's default version has a `bin/python3`, and no free-threaded framework has.
pub(super) fn numbered_executable(prefix: &Path) -> Option<PathBuf> {
    let mut files = children(&prefix.join("bin")).into_iter();
    files.find(|file| Build::of_program(name_of(file)).is_some())
}

/// The stub runs the Python of the developer tools, or opens a dialog that offers to install them.
pub(super) fn resolve_stub(
    file: PathBuf,
    root: &Path,
    chosen: Option<&OsStr>,
) -> Result<PathBuf, Rejection> {
    if resolved(&file) != root.join("usr/bin/python3") {
        return Ok(file);
    }
    let folders = match chosen.map(Path::new) {
        Some(chosen) => vec![chosen.join("Contents/Developer"), chosen.to_owned()],
        None => TOOLS.map(|folder| root.join(folder)).into(),
    };
    for folder in folders {
        let executable = resolved(&folder).join("usr/bin/python3");
        if executable.is_file() {
            return Ok(executable);
        }
    }
    Err(Rejection::new(
        "it is only a stub for the developer tools of macOS, which were not found",
        "install Python from python.org or Homebrew, or run `xcode-select --install`",
    ))
}

#[cfg(all(test, unix))]
mod once {
    use std::fs;

    use super::super::test_folder::TestFolder;
    use super::super::{is_library, posix};
    use super::*;

    const TOOLS: &str = "Library/Developer/CommandLineTools";
    const XCODE: &str = "Applications/Xcode.app/Contents/Developer";

    /// Universal binaries of one size differ only after their padding.
    fn install(tree: &TestFolder, prefix: &str, build: &str, library: &str) -> PathBuf {
        let binary = format!("{}{prefix:200}{build:8}", "\0".repeat(1 << 14));
        tree.file(&format!("{prefix}/bin/python{build}"), binary);
        tree.file(&format!("{prefix}/lib/python{build}/os.py"), "");
        tree.file(&format!("{prefix}/{library}"), "")
    }

    /// Builds a framework, and gives its executable and its library.
    fn framework(tree: &TestFolder, folder: &str, name: &str, build: &str) -> (String, PathBuf) {
        let top = format!("{folder}/Frameworks/{name}.framework");
        let prefix = format!("{top}/Versions/{}", build.trim_end_matches('t'));
        tree.file(&format!("{prefix}/Resources/Info.plist"), "");
        let library = install(tree, &prefix, build, name);
        (format!("{prefix}/bin/python{build}"), library)
    }

    /// Checks the command at `name`, a venv that links to it, one that copies it, and its library.
    #[track_caller]
    fn assert_leads_to(tree: &TestFolder, name: &str, build: &str, library: &Path) {
        let (home, venv) = (name.rsplit_once('/').unwrap().0, name.replace('/', "-"));
        let linked = tree.link(&format!("linked/{venv}/bin/python"), name);
        let binary = fs::read(tree.at(name)).unwrap();
        let copied = tree.file(&format!("copied/{venv}/bin/python"), binary);
        tree.configure(&format!("linked/{venv}"), home);
        tree.configure(&format!("copied/{venv}"), home);
        for executable in [tree.at(name), linked, copied] {
            let found = posix::read(&executable, ENDINGS).unwrap();
            let first = found.libraries.iter().find(|file| file.is_file());
            assert_eq!(first.map(PathBuf::as_path), Some(library), "{executable:?}");
            assert_eq!(found.build.to_string(), build);
            assert_eq!(found.executable, executable);
            assert!(is_library(library) && !is_library(&executable));
            let beside = posix::executable_beside(library, found.build);
            assert_eq!(beside, Some(resolved(&tree.at(name))));
        }
    }

    #[test]
    fn python_org_links_every_version_into_one_folder() {
        let tree = TestFolder::new();
        let installed = [("Python", "3.12"), ("Python", "3.14"), ("PythonT", "3.14t")];
        let installed = installed.map(|(name, build)| {
            let (executable, library) = framework(&tree, "Library", name, build);
            tree.link(&format!("usr/local/bin/python{build}"), &executable);
            (build, library)
        });
        for (build, library) in installed {
            assert_leads_to(
                &tree,
                &format!("usr/local/bin/python{build}"),
                build,
                &library,
            );
        }
    }

    #[test]
    fn homebrew_links_through_its_cellar() {
        let (tree, keg) = (
            TestFolder::new(),
            "opt/homebrew/Cellar/python@3.11/3.11.9_1",
        );
        let (executable, library) = framework(&tree, keg, "Python", "3.11");
        tree.link(&format!("{keg}/bin/python3.11"), &executable);
        let opt = tree.link("opt/homebrew/opt/python@3.11", keg);
        tree.link(
            "opt/homebrew/bin/python3.11",
            &format!("{keg}/bin/python3.11"),
        );
        for folder in ["bin", "opt/python@3.11/bin"] {
            let name = format!("opt/homebrew/{folder}/python3.11");
            assert_leads_to(&tree, &name, "3.11", &library);
        }
        assert_eq!(numbered_executable(&opt), Some(opt.join("bin/python3.11")));
    }

    #[test]
    fn pyenv_conda_and_uv_have_a_dylib() {
        let tree = TestFolder::new();
        for (prefix, build, library) in [
            (".pyenv/versions/3.7.17", "3.7", "3.7m"),
            ("miniforge3/envs/etl", "3.12", "3.12"),
            ("uv/python/cpython-3.14.0+freethreaded", "3.14t", "3.14t"),
        ] {
            let library = install(
                &tree,
                prefix,
                build,
                &format!("lib/libpython{library}.dylib"),
            );
            let name = format!("{prefix}/bin/python3");
            tree.link(&name, &format!("{prefix}/bin/python{build}"));
            assert_leads_to(&tree, &name, build, &library);
        }
    }

    #[test]
    fn the_stub_stands_for_the_selected_tools_or_for_nothing() {
        let tree = TestFolder::new();
        let stub = tree.file("usr/bin/python3", "stub");
        let behind = |file: &Path, chosen: Option<PathBuf>| {
            resolve_stub(
                file.into(),
                &tree.root,
                chosen.as_deref().map(Path::as_os_str),
            )
        };
        for file in [&stub, &tree.link("bin/python", "usr/bin/python3")] {
            let remedy = behind(file, None).unwrap_err().remedy.unwrap();
            assert!(remedy.contains("xcode-select --install"), "{remedy}");
        }
        let [tools, xcode] = [TOOLS, XCODE].map(|folder| {
            let (executable, library) =
                framework(&tree, &format!("{folder}/Library"), "Python3", "3.9");
            let name = format!("{folder}/usr/bin/python3");
            let command = tree.link(&name, &executable);
            assert_leads_to(&tree, &name, "3.9", &library);
            assert_eq!(behind(&stub, None).unwrap(), command);
            command
        });
        tree.link("var/db/xcode_select_link", TOOLS);
        assert_eq!(behind(&stub, None).unwrap(), tools);
        let application = tree.at("Applications/Xcode.app");
        assert_eq!(behind(&stub, Some(application)).unwrap(), xcode);
        assert_eq!(behind(&xcode, None).unwrap(), xcode);
    }
}
