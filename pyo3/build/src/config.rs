//! Reads the configuration that PyO3 was really built with, which its features alone do not tell.
//!
//! The format is internal to PyO3: lines of `key=value`, in hexadecimal. Anything unknown in the lines
//! that matter fails the build, since a guess could crash the program.

/// The part of PyO3's configuration that matters for linking.
#[derive(Debug)]
pub struct Config {
    pub abi: Abi,
    /// What PyO3 would link to, such as `python3.12`.
    pub library_name: Option<String>,
}

/// The builds of Python 3 that a program runs on. `None` sets no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abi {
    pub first_minor: u8,
    pub last_minor: Option<u8>,
    pub free_threaded: Option<bool>,
    pub debug: Option<bool>,
}

impl Config {
    pub fn decode(encoded: &str) -> Result<Self, String> {
        let bytes = hex::decode(encoded).map_err(|_| unreadable("it is not hexadecimal"))?;
        let text = String::from_utf8_lossy(&bytes);
        let value = |key: &str| {
            text.lines()
                .find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
        };
        let required = |key| value(key).ok_or_else(|| unreadable(&format!("it has no `{key}`")));
        let (target, flags) = (required("target_abi")?, required("build_flags")?);
        let has_flag = |flag| flags.split(',').any(|other| other == flag);
        if has_flag("Py_TRACE_REFS") {
            return Err(format!(
                "PyO3 was built for a Python with Py_TRACE_REFS; {NO_PYTHON}"
            ));
        }
        Ok(Self {
            abi: Abi::parse(target, has_flag("Py_DEBUG"))?,
            library_name: value("lib_name").map(str::to_owned),
        })
    }
}

const NO_PYTHON: &str = "set PYO3_NO_PYTHON=1, and turn on its feature abi3-py39";

impl Abi {
    /// Reads a target such as `CPython-abi3-3.9` or `CPython-gil_enabled-3.12-debug`.
    fn parse(target: &str, has_debug_flag: bool) -> Result<Self, String> {
        let unknown = || unreadable(&format!("its ABI `{target}` is unknown"));
        let (implementation, kind, version, debug) = match Vec::from_iter(target.split('-'))[..] {
            [implementation, kind, version] => (implementation, kind, version, has_debug_flag),
            [implementation, kind, version, "debug"] => (implementation, kind, version, true),
            _ => return Err(unknown()),
        };
        if implementation != "CPython" {
            return Err(format!(
                "PyO3 was built for {implementation}, not CPython; {NO_PYTHON}"
            ));
        }
        let minor = version.strip_prefix("3.").and_then(|it| it.parse().ok());
        let minor = minor.ok_or_else(unknown)?;
        let (last_minor, free_threaded, debug) = match kind {
            "abi3" => (None, Some(false), None),
            "abi3t" => (None, None, None),
            "gil_enabled" => (Some(minor), Some(false), Some(debug)),
            "free_threaded" => (Some(minor), Some(true), Some(debug)),
            _ => return Err(unknown()),
        };
        Ok(Self {
            first_minor: minor,
            last_minor,
            free_threaded,
            debug,
        })
    }
}

fn unreadable(cause: &str) -> String {
    format!(
        "cannot read PyO3's configuration: {cause}. It takes PyO3 0.29 or later; \
         for a later one than 0.30, update python-capi-pyo3-build"
    )
}
