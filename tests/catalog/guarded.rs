//! The functions that are safe only through a check, or through their strong-reference twin.

use std::ffi::{CStr, CString};
use std::ptr::null;

use python_capi::{CApi, Object, Python, Result};

use crate::answers::with;
use crate::results::raises;
use crate::support;

#[test]
fn borrowing_getters_answer_alike_on_every_version() -> Result<()> {
    Python::attach(|py| {
        let (list, dict) = (py.eval("[7]")?, py.eval("{'a': 1}")?);
        assert_eq!(CApi::PyList_GetItem(py, &list, 0)?.extract::<i32>()?, 7);
        raises(CApi::PyList_GetItem(py, &list, -1), "IndexError");
        raises(
            CApi::PyList_GetItem(py, &dict, 0),
            "TypeError: PyList_GetItem:",
        );

        let (present, absent) = (py.eval("'a'")?, py.eval("'b'")?);
        let found = [
            CApi::PyDict_GetItem(py, &dict, &present)?,
            CApi::PyDict_GetItemWithError(py, &dict, &present)?,
            CApi::PyDict_GetItemString(py, &dict, c"a")?,
            CApi::PyDict_GetItemWithError(py, &dict, &absent)?,
            CApi::PyDict_GetItem(py, &dict, &list)?,
            CApi::PyDict_GetItemString(py, &dict, c"\xff")?,
        ];
        assert_eq!(
            format!("{found:?}"),
            "[Some(1), Some(1), Some(1), None, None, None]"
        );
        raises(CApi::PyDict_GetItemWithError(py, &dict, &list), "TypeError");

        assert_eq!(
            CApi::PyDict_SetDefault(py, &dict, &present, &list)?.extract::<i32>()?,
            1
        );
        assert!(CApi::PyDict_SetDefault(py, &dict, &absent, &list)?.is(&list));

        let module = CApi::PyImport_AddModule(py, c"added")?;
        assert!(
            module.is(&CApi::PyImport_AddModule(py, c"added")?) && module.is(&py.import("added")?)
        );
        Ok(())
    })
}

const BARE: &str = "
import sys, types
def bare(name='unused'):
    module = sys.modules[name] = types.ModuleType.__new__(types.ModuleType)
    return module
";

#[test]
fn a_module_whose_init_never_ran_takes_values() {
    with(BARE, |py, fixture| {
        let bare = || fixture.call_method("bare", ());
        assert_eq!(
            CApi::PyDict_Size(py, &CApi::PyModule_GetDict(py, &bare()?)?)?,
            0
        );
        let modules = [bare()?, bare()?, bare()?, bare()?];
        CApi::PyModule_AddIntConstant(py, &modules[0], c"int", 7)?;
        assert_eq!(modules[0].getattr("int")?.extract::<i32>()?, 7);
        CApi::PyModule_AddStringConstant(py, &modules[1], c"int", c"seven")?;
        assert_eq!(modules[1].getattr("int")?.as_str()?, "seven");
        let int = py.eval("int")?;
        CApi::PyModule_AddType(py, &modules[2], &int)?;
        CApi::PyModule_AddObjectRef(py, &modules[3], c"int", &int)?;
        assert!(modules[2].getattr("int")?.is(&int) && modules[3].getattr("int")?.is(&int));
        Ok(())
    });
}

#[test]
fn a_module_whose_init_never_ran_takes_code() {
    with(BARE, |py, fixture| {
        let module = fixture.call_method("bare", ("target",))?;
        let code = py.eval("compile('size = len(\"ab\")', 'target.py', 'exec')")?;
        assert!(CApi::PyImport_ExecCodeModule(py, c"target", &code)?.is(&module));
        assert_eq!(module.getattr("size")?.extract::<i32>()?, 2);

        // Later versions give every module a dictionary, and their debug builds do not freeze this one.
        if support::python().minor < 11 {
            let module = fixture.call_method("bare", ("__hello__",))?;
            assert!(CApi::PyImport_ImportFrozenModule(py, c"__hello__")?);
            assert!(module.getattr("initialized")?.extract::<bool>()?);
        }
        Ok(())
    });
}

/// Stands for a thread that removes the module wherever the GIL could pass to it.
const REMOVER: &str = "
import sys
code = compile('ran.append(__name__)', 'target.py', 'exec')
__import__('builtins').ran = ran = []
def remove(*_): sys.modules.pop('target', None)
class Entry: __del__ = remove
";

#[test]
fn code_runs_in_a_module_that_is_removed_meanwhile() {
    with(REMOVER, |py, fixture| {
        let (code, name) = (fixture.getattr("code")?, py.eval("'target'")?);
        let sys = py.import("sys")?;
        sys.call_method("setprofile", (fixture.getattr("remove")?,))?;
        let cached = Some(c"__pycache__/target.cpython-37.pyc");
        for result in [
            CApi::PyImport_ExecCodeModule(py, c"target", &code),
            CApi::PyImport_ExecCodeModuleEx(py, c"target", &code, Some(c"target.py")),
            CApi::PyImport_ExecCodeModuleWithPathnames(py, c"target", &code, None, cached),
            CApi::PyImport_ExecCodeModuleObject(py, &name, &code, None, None),
        ] {
            raises(result, "ImportError: Loaded module 'target' not found");
        }
        let ran: Vec<String> = fixture.getattr("ran")?.extract()?;
        assert_eq!(ran, ["target"; 4]);
        Ok(())
    });
}

#[test]
fn a_module_is_added_though_the_entry_that_it_replaces_removes_it() {
    with(REMOVER, |py, fixture| {
        let modules = CApi::PyImport_GetModuleDict(py)?;
        modules.set_item("target", fixture.call_method("Entry", ())?)?;
        let module = CApi::PyImport_AddModule(py, c"target")?;
        assert_eq!(module.getattr("__name__")?.as_str()?, "target");
        Ok(())
    });
}

#[test]
fn a_module_gets_the_paths_that_c_gives_it() {
    with(REMOVER, |py, fixture| {
        let code = fixture.getattr("code")?;
        let symbols = CApi::symbols();
        let in_c = symbols.PyImport_ExecCodeModuleWithPathnames().get()?;
        let source = support::root().join("tests/catalog/values.pyc");
        let source = CString::new(source.to_str().unwrap()).unwrap();
        let paths = [
            None,
            Some(c"caf\xc3\xa9.py"),
            Some(c"absent.pyc"),
            Some(&source),
        ];
        let describe = py.eval(
            "lambda it: (__import__('sys').modules.pop('target') is it,
                it.__spec__.origin, vars(it).get('__file__'), vars(it).get('__cached__'))",
        )?;
        for (path, cached) in paths
            .into_iter()
            .flat_map(|path| paths.map(|it| (path, it)))
        {
            let got =
                CApi::PyImport_ExecCodeModuleWithPathnames(py, c"target", &code, path, cached);
            let got = describe.call((got?,))?;
            let [path, cached] = [path, cached].map(|it| it.map_or(null(), CStr::as_ptr));
            // SAFETY: the thread is attached, the paths may be null, and the result is a new reference.
            let expected = unsafe {
                Object::from_owned_ptr(py, in_c(c"target".as_ptr(), code.as_ptr(), path, cached))
            }?;
            assert_eq!(
                format!("{got:?}"),
                format!("{:?}", describe.call((expected,))?)
            );
        }
        Ok(())
    });
}

#[test]
fn code_that_needs_a_closure_is_refused() {
    with(
        "code = (lambda cell: lambda: cell)(1).__code__",
        |py, fixture| {
            let (code, name) = (fixture.getattr("code")?, py.eval("'target'")?);
            for result in [
                CApi::PyEval_EvalCode(py, &code, &CApi::PyDict_New(py)?, None),
                CApi::PyImport_ExecCodeModule(py, c"target", &code),
                CApi::PyImport_ExecCodeModuleEx(py, c"target", &code, None),
                CApi::PyImport_ExecCodeModuleWithPathnames(py, c"target", &code, None, None),
                CApi::PyImport_ExecCodeModuleObject(py, &name, &code, None, None),
            ] {
                let message = result.unwrap_err().to_string();
                assert!(
                    message.contains("no free variables, but it needs ('cell',)"),
                    "{message}"
                );
            }
            Ok(())
        },
    );
}

#[test]
fn a_class_that_makes_no_exception_is_a_type_error_inside_a_handler() {
    const SOURCE: &str = "
class Odd(Exception):
    def __new__(cls, *args): return object()
def in_a_handler(function):
    try: raise KeyError
    except KeyError: function()
";
    with(SOURCE, |py, fixture| {
        let check = py.function("check").build(|py, ()| {
            let (odd, pair) = (py.import("fixture")?.getattr("Odd")?, py.eval("1, 2")?);
            raises(CApi::PyErr_SetNone(py, &odd), "TypeError");
            raises(CApi::PyErr_SetObject(py, &odd, &pair), "TypeError");
            raises(CApi::PyErr_SetString(py, &odd, c"text"), "TypeError");

            let (class, other) = (CApi::PyExc_EOFError(py)?, py.eval("OSError(3)")?);
            let made = [py.none()?, pair, py.eval("'a'")?, other, class.call((4,))?].map(|value| {
                let error = CApi::PyErr_SetObject(py, &class, &value).unwrap_err();
                error.value(py).unwrap()
            });
            assert_eq!(
                format!("{made:?}"),
                "[EOFError(), EOFError(1, 2), EOFError('a'), EOFError(OSError(3)), EOFError(4)]"
            );
            assert_eq!(
                format!("{:?}", made[1].getattr("__context__")?),
                "KeyError()"
            );
            Ok(())
        })?;
        fixture.call_method("in_a_handler", (check,)).map(drop)
    });
}

#[test]
fn code_runs_as_under_eval() -> Result<()> {
    Python::attach(|py| {
        let code = py.eval("compile('len(text)', 'test', 'eval')")?;
        let run = |globals: &str, locals: &str| {
            CApi::PyEval_EvalCode(py, &code, &py.eval(globals)?, Some(&py.eval(locals)?))
        };
        assert_eq!(
            run("{}", "__import__('collections').UserDict(text='ab')")?.extract::<i32>()?,
            2
        );
        raises(run("{'__builtins__': {}}", "{'text': ''}"), "NameError");
        raises(
            run("{}", "7"),
            "TypeError: PyEval_EvalCode: `locals` must be a mapping",
        );

        let name = py.eval("type('Name', (str,), {})('target')")?;
        raises(
            CApi::PyImport_ExecCodeModuleObject(py, &name, &code, None, None),
            "TypeError",
        );
        Ok(())
    })
}

#[test]
fn an_instance_gives_its_dictionary_and_a_class_does_not() -> Result<()> {
    Python::attach(|py| {
        let class = py.eval("type('Plain', (), {})")?;
        let instance = class.call(())?;
        CApi::PyObject_GenericGetDict_Safe(py, &instance)?.set_item("size", 7)?;
        assert_eq!(instance.getattr("size")?.extract::<i32>()?, 7);
        raises(CApi::PyObject_GenericGetDict_Safe(py, &class), "TypeError");
        Ok(())
    })
}
