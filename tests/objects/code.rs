use crate::{message, with};

#[test]
fn namespaces() {
    with("x = 1", |s| {
        let locals = s.py.dict([("y", 2)])?;
        s.py.run_in("z = x + y", &s.globals, Some(&locals))?;
        assert_eq!(format!("{locals}"), "{'y': 2, 'z': 3}");
        assert_eq!(
            s.py.eval_in(" z * x\n", &s.globals, Some(&locals))?
                .extract::<i32>()?,
            3
        );
        assert!(message(s.py.eval_in("1", &s.py.list([1])?, None)).starts_with("TypeError"));
        s.py.run("in_main = 7")?;
        assert_eq!(
            s.py.import("__main__")?
                .getattr("in_main")?
                .extract::<i32>()?,
            7
        );
        assert!(s.py.import("os.path")?.hasattr("join")?);
        Ok(())
    });
}

#[test]
fn bad_source_is_an_error() {
    with("", |s| {
        assert!(message(s.run("def")).starts_with("SyntaxError"));
        assert!(message(s.run("a = 1\0")).contains("null bytes"));
        assert_eq!(
            message(s.py.import("no_such_module")),
            "ModuleNotFoundError: No module named 'no_such_module'"
        );
        Ok(())
    });
}

#[test]
fn files_load_as_people_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let source = "import dataclasses\n@dataclasses.dataclass\nclass Row:\n    name: 'str' = 'é'\n";
    let files: [(&str, Vec<u8>); 4] = [
        ("plain.py", source.into()),
        ("with bom é.py", format!("\u{feff}{source}").into()),
        ("crlf.txt", source.replace('\n', "\r\n").into()),
        (
            "latin.py",
            format!("# coding: latin-1\n{source}")
                .chars()
                .map(|c| c as u8)
                .collect(),
        ),
    ];
    // `dataclasses` uses `typing` even while another thread is still importing it.
    with("import pickle, typing", |s| {
        for (name, bytes) in files {
            let path = folder.path().join(name);
            std::fs::write(&path, bytes)?;
            let module = s.py.load_file("saved", &path)?;
            assert_eq!(
                module
                    .getattr("__file__")?
                    .extract::<std::path::PathBuf>()?,
                path
            );
            assert_eq!(
                s.repr("pickle.loads(pickle.dumps(__import__('saved').Row()))")?,
                "Row(name='é')"
            );
        }
        assert!(!folder.path().join("__pycache__").exists());
        assert!(
            message(s.py.load_file("absent", folder.path().join("absent.py")))
                .starts_with("FileNotFoundError")
        );
        Ok(())
    });
}

#[test]
fn a_failed_load_leaves_modules_as_they_were() {
    with("import sys", |s| {
        let error =
            s.py.load_source("plugin", "x = 1\nraise ValueError('early')\n")
                .unwrap_err();
        assert!(
            error.traceback(s.py).contains(
                "File \"<plugin>\", line 2, in <module>\n    raise ValueError('early')\n"
            )
        );
        assert_eq!(s.repr("'plugin' in sys.modules")?, "False");
        let good = s.py.load_source("plugin", "\u{feff}x = 1")?;
        assert!(s.py.load_source("plugin", "1 / 0").is_err());
        assert!(s.py.import("plugin")?.is(&good));
        Ok(())
    });
}
