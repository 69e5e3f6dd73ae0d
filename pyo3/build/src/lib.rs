//! The build script of a program that uses `python-capi-pyo3`.
//!
//! ```no_run
//! // In `main` of build.rs:
//! python_capi_pyo3_build::link();
//! ```

mod config;
mod lock_file;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::{env, fs, process};

use config::{Abi, Config};

/// Both PyO3 and `pyo3-ffi` give their configuration to the packages that depend on them directly.
const CONFIG_VARIABLES: [&str; 2] = ["DEP_PYO3_PYTHON_PYO3_CONFIG", "DEP_PYTHON_PYO3_CONFIG"];

/// Has the package's executables and tests linked so that they can open any Python that PyO3 was built for.
///
/// The package must depend on PyO3 0.29 or later directly. If it does not, or if the target is not
/// x86-64 or aarch64 Linux with glibc, this prints why and fails the build.
pub fn link() {
    if let Err(problem) = try_link() {
        eprintln!("error: python-capi-pyo3: {problem}");
        process::exit(1);
    }
}

fn try_link() -> Result<(), String> {
    let variable = |name: &str| {
        env::var(name).map_err(|error| format!("{name}: {error}; call `link` from build.rs"))
    };
    let (target, features) = (variable("TARGET")?, env::var("CARGO_CFG_TARGET_FEATURE"));
    check_target(&target, &features.unwrap_or_default())?;
    let package = variable("CARGO_MANIFEST_DIR")?;
    let config =
        read_config().map_err(|problem| lock_file::too_old(package.as_ref()).unwrap_or(problem))?;

    let folder = Path::new(&variable("OUT_DIR")?).join("python-capi-pyo3");
    let write = |name: &str, text: &str| {
        let path = folder.join(name);
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(&path, text))
            .map(|()| path.display().to_string())
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    };

    // libpython must find the executable's variables. Its functions are hidden, and stay so.
    let exports = write("exports.list", "{ Py*; _Py*; PY_*; };\n")?;
    // Unlike `-Wl,` this does not split the path at a comma.
    println!("cargo::rustc-link-arg=-Xlinker");
    println!("cargo::rustc-link-arg=--dynamic-list={exports}");

    // The C compiler that drives the linker assembles this.
    let abi = write("abi.s", &assembly(config.abi))?;
    println!("cargo::rustc-link-arg={abi}");

    // PyO3 does not tell whether it links. If it does, the linker finds this script before libpython.
    if let Some(name) = config.library_name {
        write(&format!("lib{name}.a"), STILL_LINKED)?;
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    Ok(())
}

fn read_config() -> Result<Config, String> {
    let encoded = CONFIG_VARIABLES.iter().find_map(|name| env::var(name).ok());
    Config::decode(&encoded.ok_or(
        "PyO3's configuration did not reach this build script; \
         add pyo3, 0.29 or later, to the [dependencies] of this package",
    )?)
}

const STILL_LINKED: &str = "ASSERT(0, \"python-capi-pyo3: PyO3 still links to libpython; \
                            turn on its feature extension-module\");\n";

fn check_target(target: &str, features: &str) -> Result<(), String> {
    let processor = target.split('-').next();
    if !(matches!(processor, Some("x86_64" | "aarch64")) && target.ends_with("-linux-gnu")) {
        return Err(format!(
            "the target {target} is not supported, only x86-64 and aarch64 Linux with glibc. \
             For this one, leave out `link` and `python-capi-pyo3`, and let PyO3 link to Python; \
             see \"Other platforms\" in python-capi's docs/pyo3-programs.md"
        ));
    }
    if features.split(',').any(|feature| feature == "crt-static") {
        return Err("a static executable cannot load Python; build without crt-static".into());
    }
    Ok(())
}

/// Defines the `Abi` that `python-capi-pyo3` reads. The symbol's name is the linker's message to a
/// program that lacks it.
fn assembly(abi: Abi) -> String {
    let symbol = "\"python-capi-pyo3 needs a build.rs that calls python_capi_pyo3_build::link()\"";
    let (first, last) = (abi.first_minor, abi.last_minor.unwrap_or(u8::MAX));
    let [free_threaded, debug] = [abi.free_threaded, abi.debug].map(|it| it.map_or(2, u8::from));
    format!(
        ".section .note.GNU-stack, \"\", %progbits\n\
         .section .rodata\n\
         .globl {symbol}\n\
         .hidden {symbol}\n\
         {symbol}:\n\
         .byte {first}, {last}, {free_threaded}, {debug}\n"
    )
}
