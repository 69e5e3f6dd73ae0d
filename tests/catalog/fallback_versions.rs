//! The fallbacks of the oldest Python, beside the real functions of the newest.

mod once {
    use std::collections::BTreeMap;
    use std::process::Command;
    use std::time::Duration;
    use std::{env, fs};

    use python_capi_manifest::{NEWEST_MINOR, OLDEST_MINOR};

    use crate::fallbacks::{Cases, MEANT, is_among, load, observe, with_fallbacks};
    use crate::support;
    use crate::sweep::Sweep;

    /// Tells a child where to write what each case gives.
    const TRANSCRIPT: &str = "PYTHON_CAPI_TRANSCRIPT";

    /// Where Python itself has changed, so that its twin in plain Python differs too.
    const CHANGED: &Cases = &[
        // What can be hashed or subscripted, and which attributes and names there are.
        ("PyDict_", "slice"),
        ("PyDict_", "built-in method"),
        ("PyMapping_", "static type"),
        ("PyObject_", "code, \"replace\""),
        ("PyType_Get", "extension type"),
        ("PyEval_GetFrameBuiltins", ""),
        ("PyFrame_GetBuiltins", ""),
        ("PyFrame_GetGlobals", ""),
        // Bytecode, frames, tracebacks, auditing and the hash function.
        ("PyCode_GetCode", ""),
        ("PyFrame_GetLasti", ""),
        ("PyFrame_GetLocals", ""),
        ("PyErr_DisplayException", ", exception)"),
        ("PySys_Audit", ""),
        ("Py_HashBuffer", ""),
        // How objects are kept.
        ("PyModule_GetStateSize", "imported module"),
        ("PyObject_GC_IsTracked", ""),
        ("PyObject_IS_GC", "capsule"),
        ("PyObject_IS_GC", "extension type"),
        ("PyUnstable_IsImmortal", ""),
    ];

    #[test]
    fn the_newest_python_has_every_function_that_has_a_fallback() {
        let mut entries = crate::entries();
        entries.retain(|it| it.fallback().is_some() && !it.has_version(NEWEST_MINOR));
        assert_eq!(Vec::from_iter(entries.iter().map(|it| &it.name)), [""; 0]);
    }

    fn write_transcript(path: &str) {
        support::attached::attach(|py| {
            let (values, mut lines) = (load(py)?, BTreeMap::new());
            for (wrapper, _) in with_fallbacks() {
                let mut sweep = Sweep::new(&values, wrapper);
                sweep.run();
                for case in sweep.cases() {
                    lines.insert(
                        sweep.show(&case),
                        observe(&values, wrapper, &case, false).behaviour,
                    );
                }
            }
            Ok(fs::write(path, serde_json::to_string(&lines).unwrap())?)
        });
    }

    /// A fallback stands on other functions, which may have done something else in an old Python.
    #[test]
    fn the_oldest_python_gives_the_answers_of_the_newest() {
        if let Ok(path) = env::var(TRANSCRIPT) {
            return write_transcript(&path);
        }
        let named = |minor| support::python_named(&format!("3.{minor}"));
        let Some((oldest, newest)) =
            named(NEWEST_MINOR).and_then(|new| Some((named(OLDEST_MINOR)?, new)))
        else {
            return;
        };
        let [old, new] = [oldest, newest].map(|python| -> BTreeMap<String, String> {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("verbose"), "one line\n").unwrap();
            let mut child = Command::new(env::current_exe().unwrap());
            child
                .args(["--exact", std::thread::current().name().unwrap()])
                .envs([("PYTHONHASHSEED", "0"), (TRANSCRIPT, "transcript")])
                .env("PYTHON_CAPI_PYTHON", &python.executable)
                .current_dir(&folder);
            support::run_within(&mut child, Duration::from_secs(240)).success();
            serde_json::from_str(&fs::read_to_string(folder.path().join("transcript")).unwrap())
                .unwrap()
        });
        let shared = Vec::from_iter(
            old.iter()
                .filter_map(|(call, old)| Some((call, old, new.get(call)?))),
        );
        assert!(
            shared.len() * 10 > new.len() * 9,
            "{} of {}",
            shared.len(),
            new.len()
        );
        let differences = shared.iter().filter(|(call, old, new)| {
            old != new && !is_among(CHANGED, call) && !is_among(MEANT, call)
        });
        let differences = Vec::from_iter(
            differences.map(|(call, old, new)| format!("{call}\n  old {old}\n  new {new}")),
        );
        assert!(differences.is_empty(), "{}", differences.join("\n"));
    }
}
