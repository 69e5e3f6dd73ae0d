//! Stands in for libpython when the program is linked, and connects to a real one when it runs.
//!
//! PyO3 names C symbols such as `PyList_New` and `PyList_Type`, and the linker wants a definition of
//! each. Here the executable defines all of the catalog's itself, so it names no libpython.
//!
//! A **function** is easy to forward. Ours is one jump through a pointer, which its first call sets
//! to the real function. It is hidden, so no library ever sees it. See `functions`.
//!
//! A **variable** cannot be forwarded: the address of `PyList_Type` is compiled into PyO3, and is the
//! type's identity. So libpython has to use ours. It does, because the loader looks every exported
//! name up in the executable first, also for a library that defines the name itself. Once libpython is
//! open, all its references lead to our storage, and its own `PyList_Type` is left unused.
//!
//! Our storage is still zero then, and the initial value is in that unused original. So we copy it
//! over: once, after the library is opened and before any of its code runs. The loader makes the same
//! copy before `main` for a C program that links to libpython, and calls it a *copy relocation*. We
//! only make it late. No address ever changes. See `variables`.
//!
//! Hence the limits. Only an executable comes first in the lookup. A Python that has already run has
//! used the zeroes. And a library that was linked to bypass the lookup would have two of every type.

mod functions;
mod start;
mod variables;

use std::arch::global_asm;
use std::fmt::Display;
use std::io::{self, Write};
use std::process;

use python_capi::__private::{CopyData, Exports, Interposer};

#[cfg(target_arch = "x86_64")]
macro_rules! processor_code {
    () => {
        include_str!("x86_64.s")
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! processor_code {
    () => {
        include_str!("aarch64.s")
    };
}

// One block makes one object file, so a linker that takes `install` has taken every definition.
macro_rules! define_symbols {
    (functions [$($function:literal)*] objects [$($object:literal)*] words [$($word:literal)*]) => {
        global_asm!(
            processor_code!(),
            include_str!("symbols.s"),
            concat!($("python_function ", $function, "\n",)*),
            concat!($("python_variable ", $object, ", OBJECT_SIZE\n",)*),
            concat!($("python_variable ", $word, ", WORD_SIZE\n",)*),
            bind = sym functions::bind,
        );

        const VARIABLE_COUNT: usize = [$($object,)* $($word,)*].len();
    };
}
python_capi::__with_symbol_names!(define_symbols);

/// What PyO3 was built for. `python-capi-pyo3-build` writes it, so this layout may never change.
#[repr(C)]
struct Abi {
    first_minor: u8,
    last_minor: u8,
    /// This and the next are 0 for no, 1 for yes and 2 for either.
    free_threaded: u8,
    debug: u8,
}

unsafe extern "C" {
    /// In `symbols.s`.
    safe static python_capi_pyo3_abi: &'static Abi;
}

/// The C library calls this before `main`, so python-capi's own `attach` may come first too.
#[used]
#[unsafe(link_section = ".init_array")]
static INSTALL: extern "C" fn() = install;

extern "C" fn install() {
    let abi = python_capi_pyo3_abi;
    let last = match abi.last_minor {
        u8::MAX => (u8::MAX, u8::MAX),
        minor => (3, minor),
    };
    let required = |flavour| (flavour < 2).then_some(flavour == 1);
    let interposer = Interposer {
        series: (3, abi.first_minor)..=last,
        free_threaded: required(abi.free_threaded),
        debug: required(abi.debug),
        prepare,
    };
    interposer.install();
}

fn prepare(library: &dyn Exports) -> Result<CopyData, String> {
    let copies = variables::plan(library)?;
    let append = start::find_append(library)?;
    Ok(Box::new(move || {
        // SAFETY: the core calls this once, for a library that stays open and has not run.
        unsafe {
            copies.make();
            start::add_waiting_modules(append);
        }
    }))
}

/// Ends the program, where PyO3 has called a C function that cannot return an error.
fn exit_with(problem: impl Display) -> ! {
    _ = writeln!(io::stderr(), "error: {problem}");
    process::exit(1)
}
