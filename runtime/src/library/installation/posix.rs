//! Installations with `bin` and `lib` under a prefix, which macOS frameworks are too.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

use super::{Installation, macos, venv_home};
use crate::library::files::{children, head, name_of, resolved, size};
use crate::library::version::Build;

/// How many environments made from environments are followed.
const NESTING: usize = 8;

pub(super) fn read(executable: &Path, endings: &[&str]) -> Option<Installation> {
    let mut real = resolved(executable);
    if head(&real)?.starts_with(b"#!") {
        return None;
    }
    for _ in 0..NESTING {
        let Some(home) = venv_home(&real) else { break };
        real = original_of(&real, &home)?;
    }
    let prefix = real.parent()?.parent()?;
    let build = build_of(&real, prefix)?;
    Some(Installation {
        build,
        executable: executable.to_owned(),
        libraries: libraries(build, prefix, endings),
        wrapper: Default::default(),
    })
}

/// The executable that an environment copied from `home`.
fn original_of(copy: &Path, home: &Path) -> Option<PathBuf> {
    let files = children(home);
    let is_original =
        |file: &&PathBuf| name_of(file).starts_with("python") && is_copy_of(file, copy);
    // A numbered name tells the version. A plain one may be a link to it, or another copy.
    let numbered = |file: &&PathBuf| Build::of_program(name_of(file)).is_some();
    let original = files.iter().filter(numbered).find(is_original);
    Some(resolved(
        original.or_else(|| files.iter().find(is_original))?,
    ))
}

/// A free-threaded or debug build is also installed under the plain name, which hides its flavour.
fn build_of(real: &Path, prefix: &Path) -> Option<Build> {
    let named = Build::of_program(name_of(real))?;
    for build in Build::flavours(named.series) {
        let flavoured = real.parent()?.join(format!("python{build}"));
        if (flavoured == real || is_copy_of(real, &flavoured))
            && has_standard_library(prefix, build)
        {
            return Some(build);
        }
    }
    let threaded = Build {
        free_threaded: true,
        ..named
    };
    [named, threaded]
        .into_iter()
        .find(|&build| has_standard_library(prefix, build))
}

/// Compares the sizes and the first bytes of two executables. Those hold the build id, also after
/// the padding of a universal binary.
fn is_copy_of(one: &Path, other: &Path) -> bool {
    size(other).is_some_and(|same| size(one) == Some(same)) && head(one) == head(other)
}

fn has_standard_library(prefix: &Path, build: Build) -> bool {
    let (release, packed) = (build.release(), build.without_dot());
    ["lib", "lib64"].iter().any(|lib| {
        prefix.join(format!("{lib}/python{release}/os.py")).exists()
            || prefix
                .join(format!("{lib}/python{release}/os.pyc"))
                .exists()
            || prefix.join(format!("{lib}/python{packed}.zip")).exists()
    })
}

pub(super) fn libraries(build: Build, prefix: &Path, endings: &[&str]) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(macos::framework_library(prefix));
    let machine = if ARCH == "x86" { "i386" } else { ARCH };
    let multiarch = format!("lib/{machine}-linux-gnu");
    // Where `lib` and `lib64` both hold a libpython, the one in `lib` is 32-bit.
    let names = if cfg!(target_pointer_width = "64") {
        ["lib64", "lib", &multiarch]
    } else {
        ["lib", "lib32", &multiarch]
    };
    for name in &names {
        let folder = prefix.join(name);
        if folder.is_dir() {
            add_libraries(&mut files, build, &folder, endings);
        }
    }
    files
}

pub(super) fn add_libraries(
    files: &mut Vec<PathBuf>,
    build: Build,
    folder: &Path,
    endings: &[&str],
) {
    let flags: &[&str] = if build.series == (3, 7) {
        &["m", ""]
    } else {
        &[""]
    };
    for flag in flags {
        for ending in endings {
            let file = folder.join(format!("libpython{build}{flag}.{ending}"));
            if !files.contains(&file) {
                files.push(file);
            }
        }
    }
}

pub(super) fn executable_beside(library: &Path, build: Build) -> Option<PathBuf> {
    let real = resolved(library);
    let mut prefixes = real.ancestors().skip(1).take(3);
    let prefix = prefixes.find(|prefix| has_standard_library(prefix, build))?;
    Some(prefix.join(format!("bin/python{build}")))
}

#[cfg(test)]
mod once {
    use super::super::test_folder::TestFolder;
    use super::*;

    #[test]
    fn two_flavours_share_a_prefix() {
        for (plain, expected) in [("with gil", "3.14"), ("no   gil", "3.14t")] {
            let tree = TestFolder::new();
            let executable = tree.file("bin/python3.14", plain);
            tree.file("bin/python3.14t", "no   gil");
            tree.file("lib64/python3.14/os.py", "");
            tree.file("lib64/python3.14t/os.py", "");
            let found = read(&executable, &["so"]).unwrap();
            assert_eq!(found.build.to_string(), expected);
        }
    }
}
