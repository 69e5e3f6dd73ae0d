//! These need no Python, so one run is enough. `scripts/checks/pyo3.py` builds real programs.

mod once {
    use std::fs;

    use crate::config::{Abi, Config};
    use crate::{check_target, lock_file};

    fn decode(target: &str, flags: &str) -> Result<Abi, String> {
        let text = format!("version=3.13\ntarget_abi={target}\nbuild_flags={flags}\n");
        Config::decode(&hex::encode(text)).map(|config| config.abi)
    }

    #[test]
    fn each_kind_of_build_has_its_limits() {
        let (no, yes) = (Some(false), Some(true));
        for (target, flags, expected) in [
            ("CPython-abi3-3.9", "", (9, None, no, None)),
            ("CPython-abi3-3.11-debug", "Py_DEBUG", (11, None, no, None)),
            ("CPython-abi3t-3.15", "", (15, None, None, None)),
            ("CPython-gil_enabled-3.12", "", (12, Some(12), no, no)),
            (
                "CPython-gil_enabled-3.12-debug",
                "",
                (12, Some(12), no, yes),
            ),
            (
                "CPython-gil_enabled-3.12",
                "Py_REF_DEBUG,Py_DEBUG",
                (12, Some(12), no, yes),
            ),
            (
                "CPython-free_threaded-3.14",
                "Py_GIL_DISABLED",
                (14, Some(14), yes, no),
            ),
        ] {
            let abi = decode(target, flags).unwrap();
            let found = (
                abi.first_minor,
                abi.last_minor,
                abi.free_threaded,
                abi.debug,
            );
            assert_eq!(found, expected, "{target}");
        }
    }

    #[test]
    fn a_configuration_that_is_not_understood_is_refused() {
        let raw = |text: &str| Config::decode(text).map(|config| config.abi);
        for (result, cause) in [
            (decode("PyPy-gil_enabled-3.11", ""), "built for PyPy"),
            (
                decode("CPython-abi4-3.20", ""),
                "`CPython-abi4-3.20` is unknown",
            ),
            (decode("CPython-abi3-4.0", ""), "is unknown"),
            (decode("CPython-abi3-3.9-new", ""), "is unknown"),
            (decode("CPython-abi3-3.9", "Py_TRACE_REFS"), "Py_TRACE_REFS"),
            (
                raw(&hex::encode("version=3.12\nabi3=true\n")),
                "no `target_abi`",
            ),
            (raw("version=3.12"), "not hexadecimal"),
        ] {
            let problem = result.unwrap_err();
            assert!(problem.contains(cause), "{problem}");
        }
    }

    #[test]
    fn an_old_pyo3_is_named_from_the_workspaces_lock_file() {
        let workspace = tempfile::tempdir().unwrap();
        let problem = |name: &str, version: &str| {
            let lock = format!(
                "version = 4\n[[package]]\nname = 'app'\nversion = '0.1.0'\n\
                 [[package]]\nname = '{name}'\nversion = '{version}'\n"
            );
            fs::write(workspace.path().join("Cargo.lock"), lock).unwrap();
            lock_file::too_old(&workspace.path().join("crates/app"))
        };
        for version in ["0.16.0", "0.25.1", "0.28.9"] {
            let message = problem("pyo3-ffi", version).unwrap();
            assert!(message.starts_with(&format!("PyO3 {version} is too old")));
        }
        for version in ["0.29.0", "0.100.0-rc.1", "1.0.0"] {
            assert_eq!(problem("pyo3-ffi", version), None);
        }
        assert_eq!(problem("another", "0.25.1"), None);
    }

    #[test]
    fn only_two_targets_are_supported() {
        for target in ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"] {
            assert_eq!(check_target(target, "fxsr,sse2"), Ok(()));
            let problem = check_target(target, "crt-static,sse2").unwrap_err();
            assert!(problem.contains("without crt-static"), "{problem}");
        }
        for target in [
            "x86_64-pc-windows-gnu",
            "aarch64-apple-darwin",
            "x86_64-unknown-linux-musl",
            "x86_64-unknown-linux-gnux32",
            "i686-unknown-linux-gnu",
        ] {
            let problem = check_target(target, "").unwrap_err();
            assert!(
                problem.contains(target) && problem.contains("let PyO3 link"),
                "{problem}"
            );
        }
    }
}
