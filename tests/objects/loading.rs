//! Loaded modules are what `importlib` would make, here and in `multiprocessing`'s children.

use std::fs;

use python_capi::{Object, Result};

use crate::{message, support, with};

#[test]
fn importlib_finds_and_reloads_a_loaded_module() {
    let folder = tempfile::tempdir().unwrap();
    with("import importlib.util, inspect, pkgutil", |s| {
        let path = folder.path().join("rules.txt");
        fs::write(&path, "x = 1")?;
        fs::write(folder.path().join("data"), "abc")?;
        s.set("file", s.py.load_file("from_file", &path)?)?;
        s.set("text", s.py.load_source("from_text", "def f(): pass")?)?;
        fs::write(&path, "x = 2")?;
        s.run(
            "
assert importlib.util.find_spec('from_file').origin == file.__file__
assert importlib.util.find_spec('from_text').origin == text.__file__ == '<from_text>'
assert pkgutil.get_data('from_file', 'data') == b'abc'
assert importlib.reload(file) is file and file.x == 2
del text.f
assert inspect.getsource(importlib.reload(text).f) == 'def f(): pass\\n'
",
        )?;
        assert!(!folder.path().join("__pycache__").exists());
        Ok(())
    });
}

#[test]
fn an_init_file_is_a_package() {
    let folder = tempfile::tempdir().unwrap();
    with("import sys", |s| {
        let load = |version: &str, rest: &str| {
            let package = folder.path().join(version);
            fs::create_dir(&package)?;
            fs::write(package.join("part.py"), format!("x = '{version}'"))?;
            let init = package.join("__init__.py");
            fs::write(&init, format!("from .part import x\n{rest}"))?;
            s.py.load_file("pkg", init)
        };
        assert!(message(load("broken", "1 / 0")).starts_with("ZeroDivisionError"));
        assert_eq!(s.repr("'pkg.part' in sys.modules")?, "False");
        assert_eq!(load("one", "")?.getattr("x")?.as_str()?, "one");
        assert_eq!(load("two", "")?.getattr("x")?.as_str()?, "two");
        assert!(load("three", "1 / 0").is_err());
        assert_eq!(s.py.import("pkg.part")?.getattr("x")?.as_str()?, "two");
        Ok(())
    });
}

#[test]
fn a_package_runs_the_text_that_its_submodules_have_now() {
    support::in_fresh_process(|| {
        let folder = tempfile::tempdir().unwrap();
        let setup = "
import importlib, os, pathlib, sys
sys.dont_write_bytecode = False
def write(name, text):
    'Every file and folder keeps one time, as if all edits came within a tick of the clock.'
    path = pathlib.Path(folder, name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    for changed in path, path.parent: os.utime(changed, (1e9, 1e9))
";
        with(setup, |s| {
            s.set("folder", folder.path())?;
            for n in 1..=3 {
                s.run(&format!(
                    "
for name in 'part', 'deep/part', 'late', 'new{n}': write(name + '.py', 'x = {n}')
write('__init__.py', 'from . import new{n}, part; from .deep import part as deep')
"
                ))?;
                let init = folder.path().join("__init__.py");
                s.set("edited", s.py.load_file("edited", init)?)?;
                s.run("import edited.late")?;
                let values = s.eval("edited.part.x, edited.deep.x, edited.late.x")?;
                assert_eq!(values.extract::<[i32; 3]>()?, [n; 3]);
                s.run(
                    "assert os.path.exists(importlib.util.cache_from_source(edited.part.__file__))",
                )?;
                s.run("os.utime(folder, (1e9, 1e9)); importlib.util.find_spec('edited.absent')")?;
            }
            s.run("write('part.py', 'x = 4'); assert importlib.reload(edited.part).x == 4")
        });
    });
}

#[test]
fn a_dotted_name_is_an_attribute_of_its_parent() {
    with("import importlib, sys", |s| {
        let app = s.py.load_source("app", "base = 1")?;
        let util = s.py.load_source("app.util", "from . import base")?;
        assert!(app.getattr("util")?.is(&util));
        assert!(s.py.load_source("app.util", "1 / 0").is_err());
        s.run("import app.util; assert importlib.reload(app.util).base == 1")?;
        assert!(s.py.load_source("app", "")?.getattr("util")?.is(&util));

        assert!(s.py.load_source("no.such.parent", "1 / 0").is_err());
        assert_eq!(s.repr("'no' in sys.modules")?, "False");
        s.py.load_source("no.such.parent", "x = 1")?;
        s.run("import no.such.parent; assert no.such.parent.x == 1")?;

        let replaced = "import sys; sys.modules[__name__] = 7";
        assert_eq!(s.py.load_source("seven", replaced)?.extract::<i8>()?, 7);
        Ok(())
    });
}

#[test]
fn after_a_failed_reload_each_traceback_quotes_its_own_text() {
    let folder = tempfile::tempdir().unwrap();
    with("", |s| {
        let path = folder.path().join("quoted.py");
        for is_file in [false, true] {
            let load = |text: &str| -> Result<Object<'_>> {
                fs::write(&path, text)?;
                match is_file {
                    true => s.py.load_file("quoted", &path),
                    false => s.py.load_source("quoted", text),
                }
            };
            let old = load("def f():\n    return 1 / 0  # old\n")?;
            for broken in ["\n[][0]  # new\n", "\n1 +* 2  # new\n"] {
                let failure = load(broken).unwrap_err().traceback(s.py);
                assert!(failure.contains("# new"), "{failure}");
                let later = old.call_method("f", ()).unwrap_err().traceback(s.py);
                assert!(later.contains("return 1 / 0  # old"), "{later}");
            }
            let mended = load("def f():\n    return 1 / 0  # mended\n")?;
            let later = mended.call_method("f", ()).unwrap_err().traceback(s.py);
            assert!(later.contains("# mended"), "{later}");
        }
        Ok(())
    });
}

const POOL: &str = "
import multiprocessing
def square(x): return x * x
class Cube:
    def of(self, x): return x ** 3
def run(method, *functions):
    results = []
    with multiprocessing.get_context(method).Pool(1) as pool:
        for function in functions:
            try: results.append(pool.map_async(function, [2, 3]).get(40))
            except ImportError as error: results.append(str(error))
    return results
";

#[test]
fn a_pool_runs_a_plugins_function_or_says_why_not() {
    support::in_fresh_process(|| {
        let folder = tempfile::tempdir().unwrap();
        with("", |s| {
            let path = folder.path().join("any name.txt");
            fs::write(&path, POOL)?;
            s.set("file", s.py.load_file("plugins.file", &path)?)?;
            // Children run the text that was loaded.
            fs::write(&path, "1 / 0")?;
            s.set("text", s.py.load_source("text", POOL)?)?;
            let host = s.py.new_module("host")?;
            s.py.function("f").add_to(&host, |_, (x,): (i8,)| Ok(x))?;
            s.set("host", host)?;
            s.set(
                "bound",
                s.py.load_source("bound", &format!("import host{POOL}"))?,
            )?;
            s.set(
                "methods",
                &["spawn", "forkserver"][..1 + usize::from(cfg!(unix))],
            )?;
            s.run(
                "
for method in methods:
    functions = file.square, text.Cube().of, bound.square, bound.Cube().of, host.f
    results = file.run(method, *functions)
    assert results[:2] == [[4, 9], [8, 27]], results
    assert all(\"No module named 'host'\" in result for result in results[2:4]), results
    assert all('ThreadPool' in result for result in results[2:]), results
",
            )?;
            let early =
                s.py.load_source("early", &format!("{POOL}result, = run('spawn', square)"))?;
            assert!(early.getattr("result")?.contains("still being loaded")?);
            Ok(())
        });
    });
}
