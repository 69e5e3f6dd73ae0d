//! Opens a Python that has no shared library, from its executable.
//!
//! Debian's and conda's `python3` hold the whole interpreter, and export the C API for the sake of
//! extension modules. That is nearly a shared library, but the system's loader will not open an
//! executable. So we give it a copy, in memory, whose headers call it a library. No machine code changes.
//!
//! That code was compiled to be the process's main program, and relies on it in three ways:
//!
//! 1. **Its address.** Debian's code works only at the address in its headers. The loader takes a
//!    library's address as a mere hint. So the copy's constructors are hidden from the loader, and
//!    we run them ourselves once we have seen that it took the hint.
//! 2. **The C library's variables.** A main program has its own `stdout`, `environ` and so on, which
//!    the loader fills at start-up (a *copy relocation*), and which the C library then uses too. We fill
//!    them, but the C library keeps its own. Only `environ` changes later: see `loader/environ.rs`.
//! 3. **Its thread-local variables.** A main program's lie just below the address in the `fs` register,
//!    and its code reaches them by fixed offsets. But that place is the real main program's. So
//!    `allow_static_python!` adds unused bytes to the end of that program's thread-locals, and Python's
//!    code finds those. This is why it takes a line in the executable's crate.
//!
//! Anything else that an executable may rely on is refused, by `loader/executable.rs`.
//!
//! This file is the hook that the rest of the runtime calls. The line installs `loader` in it before
//! `main`, so a program without the line contains none of that code.

#[cfg(all(
    feature = "static-python",
    target_os = "linux",
    target_env = "gnu",
    target_arch = "x86_64"
))]
pub mod loader;

use std::path::{Path, PathBuf};

use super::interposer;
use super::os::Image;
use super::rejection::Rejection;
use super::version::{Build, Series};
use crate::process::OnceCell;

/// The last version whose thread-locals are known.
const LAST_KNOWN: Series = (3, 15);

/// Each function's error is the reason to refuse.
struct Hook {
    check: fn(&Path, Build) -> Result<(), String>,
    open: fn(&Path, Build) -> Result<Image, String>,
    before_start: fn() -> Result<bool, String>,
}

static HOOK: OnceCell<Hook> = OnceCell::new();

/// Checks, without opening it, that `executable` can stand in for the libraries that were `tried`.
pub(super) fn check(executable: &Path, build: Build, tried: &[PathBuf]) -> Result<(), Rejection> {
    let mut rejection = Rejection::no_library(build, tried);
    let is_possible = cfg!(all(
        target_os = "linux",
        target_env = "gnu",
        target_arch = "x86_64"
    ));
    // An executable binds its data to itself, so it could not share an interposer's.
    if !is_possible || interposer::is_installed() {
        return Err(rejection);
    }
    if let Some(hook) = HOOK.get() {
        let checked = check_build(build).and_then(|()| (hook.check)(executable, build));
        return checked.map_err(|why| refuse(rejection, &why));
    }
    if let (Ok(()), Some(remedy)) = (check_build(build), &mut rejection.remedy) {
        *remedy += "; the program's author can have it open Python's executable instead, with the \
            feature static-python and `python_capi::allow_static_python!();` in the crate that has `main`";
    }
    Err(rejection)
}

fn check_build(build: Build) -> Result<(), String> {
    let why = match build {
        // These two allocate with mimalloc or assert on it, and so need its thread-local's initial value.
        _ if build.free_threaded => "it is a free-threaded build",
        _ if build.debug => "it is a debug build",
        _ if build.series > LAST_KNOWN => "this program does not know its version",
        _ => return Ok(()),
    };
    Err(why.to_owned())
}

/// Loads an executable that passed [`check`], without showing its symbols to other libraries.
pub(super) fn open(executable: &Path, build: Build) -> Result<Image, Rejection> {
    let rejection = Rejection::no_library(build, &[]);
    match HOOK.get() {
        Some(hook) => (hook.open)(executable, build).map_err(|why| refuse(rejection, &why)),
        None => Err(rejection),
    }
}

/// Shows an opened executable the environment as it is now. Says whether there is one.
pub(crate) fn before_start() -> Result<bool, String> {
    HOOK.get().map_or(Ok(false), |hook| (hook.before_start)())
}

fn refuse(mut rejection: Rejection, why: &str) -> Rejection {
    rejection.reason += &format!("; its executable cannot be opened instead, since {why}");
    rejection
}

/// Lets this program run on a Python that has no shared library, such as Debian's `python3` alone.
///
/// Write it once, in the executable's crate. In a `cdylib`, or with gold, it is an error when linking.
/// It has an effect only on x86-64 Linux with glibc, and a shared library is always preferred.
///
/// ```
/// python_capi::allow_static_python!();
///
/// fn main() -> python_capi::Result<()> {
///     python_capi::Python::attach(|py| py.run("print('Hello')"))
/// }
/// ```
///
/// [The manual](crate::manual::static_python) says which Pythons are still refused.
#[cfg(feature = "static-python")]
#[macro_export]
macro_rules! allow_static_python {
    () => {
        #[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
        const _: () = {
            mod static_python {
                ::core::arch::global_asm!(
                    // A second use of the line does nothing.
                    ".ifndef python_capi_reserve",
                    // A linker that refuses one of the two instructions below quotes this name.
                    r#".macro python_capi_define name="allow_static_python!() works only in an executable, not in a cdylib, and not with the gold linker""#,
                    r#".weak "\name""#,
                    r#".hidden "\name""#,
                    // lld orders sections as it first meets them, and `.tcommon` must follow `.tbss`.
                    r#".pushsection .tbss.python_capi, "awTR", @nobits"#,
                    "python_capi_reserve: .zero 1",
                    ".popsection",
                    // GNU ld puts a section of this name after all other thread-locals.
                    r#".pushsection .tcommon, "awT", @nobits"#,
                    ".balign {size}",
                    r#""\name": .zero {size}"#,
                    ".popsection",
                    // A constructor, which calls `install` with the offset of those bytes.
                    r#".pushsection .text.python_capi, "ax", @progbits"#,
                    // No linker allows this in a library.
                    r#"2: movq $"\name"@tpoff, %rdi"#,
                    // gold would lay `.tcommon` over `.tbss`. This is here because gold alone refuses it.
                    r#"movl $"\name"@SIZE, %esi"#,
                    "jmp {install}",
                    ".popsection",
                    r#".pushsection .init_array, "aw", @init_array"#,
                    ".balign 8",
                    ".quad 2b",
                    ".popsection",
                    ".endm",
                    "python_capi_define",
                    ".endif",
                    size = const $crate::__private::static_python::RESERVED,
                    install = sym $crate::__private::static_python::install,
                    options(att_syntax),
                );
            }
        };
    };
}
