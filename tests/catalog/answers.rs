//! Calls in which the C function, left to itself, crashes or gives another answer than Python.

use python_capi::{CApi, Object, Python, Result, ffi};

use crate::results::raises;
use crate::support;

/// Runs `source` as a module and then `test`, where a crash ends only a child and freed memory is overwritten.
pub fn with(source: &str, test: impl for<'py> FnOnce(Python<'py>, &Object<'py>) -> Result<()>) {
    let body = || Python::attach(|py| test(py, &py.load_source("fixture", source)?)).unwrap();
    if let Some(child) = support::fresh().env("PYTHONMALLOC", "debug").run(body) {
        child.success();
    }
}

type Call = for<'py> fn(
    Python<'py>,
    &Object<'py>,
    &Object<'py>,
    Option<&Object<'py>>,
) -> Result<Object<'py>>;

/// The wrappers that can call any object with keywords.
fn calls() -> Vec<Call> {
    vec![
        |py, callable, args, kwargs| CApi::PyObject_Call(py, callable, args, kwargs),
        |py, callable, args, kwargs| {
            CApi::PyEval_CallObjectWithKeywords(py, callable, Some(args), kwargs)
        },
        |py, callable, args, kwargs| {
            CApi::PyObject_VectorcallDict(py, callable, &args.extract::<Vec<Object<'_>>>()?, kwargs)
        },
    ]
}

#[test]
fn a_callee_does_not_adopt_the_keywords() {
    with("from functools import partial", |py, module| {
        for call in calls() {
            let keywords = py.eval("{'base': 2}")?;
            let partial = call(
                py,
                &module.getattr("partial")?,
                &py.eval("(int, '11')")?,
                Some(&keywords),
            )?;
            keywords.set_item("base", 16)?;
            assert_eq!(partial.call(())?.extract::<i32>()?, 3);
        }
        Ok(())
    });
}

#[test]
fn a_callee_keeps_a_keyword_that_is_replaced_under_it() {
    let source = "
def keywords():
    def key(item):
        made['key'] = None
        return -item
    made = {'key': lambda item: key(item)}
    return made
";
    with(source, |py, module| {
        let mut calls = calls();
        calls.push(CApi::PyCFunction_Call);
        if support::python().minor >= 13 {
            calls.push(|py, callable, args, kwargs| {
                CApi::PyVectorcall_Call(py, callable, args, kwargs)
            });
        }
        for call in calls {
            let keywords = module.call_method("keywords", ())?;
            let largest = call(
                py,
                &py.eval("max")?,
                &py.eval("([3, 1, 2],)")?,
                Some(&keywords),
            )?;
            assert_eq!(largest.extract::<i32>()?, 1);
        }
        Ok(())
    });
}

#[test]
fn subclasses_are_unpacked_as_stars_would() {
    let source = "
import collections
keywords = collections.OrderedDict(a=1, b=2)
keywords.move_to_end('a')
point = collections.namedtuple('Point', 'x y')(1, 2)
";
    with(source, |py, module| {
        let (keywords, point) = (module.getattr("keywords")?, module.getattr("point")?);
        for call in calls() {
            let names = call(
                py,
                &py.eval("lambda *_, **given: list(given)")?,
                &point,
                Some(&keywords),
            )?;
            assert_eq!(names.to_string(), "['b', 'a']");
            assert_eq!(
                call(py, &py.eval("OSError")?, &point, None)?
                    .getattr("args")?
                    .to_string(),
                "(1, 2)"
            );
        }
        let error = CApi::PyObject_CallObject(py, &py.eval("ValueError")?, Some(&point))?;
        assert_eq!(error.to_string(), "(1, 2)");
        Ok(())
    });
}

#[test]
fn a_new_exception_leaves_its_namespace_alone() -> Result<()> {
    Python::attach(|py| {
        let namespace = py.eval("{'code': 7}")?;
        CApi::PyErr_NewExceptionWithDoc(py, c"a.A", Some(c"About A."), None, Some(&namespace))?;
        let second = CApi::PyErr_NewException(py, c"b.B", None, Some(&namespace))?;
        assert_eq!(second.to_string(), "<class 'b.B'>");
        assert_eq!(namespace.to_string(), "{'code': 7}");
        Ok(())
    })
}

#[test]
fn a_traceback_is_printed_whole_if_it_is_cut_meanwhile() {
    let source = "
def inner(): raise KeyError
def middle(): inner()
def outer():
    try: middle()
    except KeyError as error: return error.__traceback__
traceback = outer()
class File:
    text = ''
    def write(self, text):
        if 'in middle' in text: traceback.tb_next = None
        self.text += text
file = File()
";
    with(source, |py, module| {
        let file = module.getattr("file")?;
        CApi::PyTraceBack_Print(py, &module.getattr("traceback")?, &file)?;
        let text = file.getattr("text")?.to_string();
        let places = Vec::from_iter(
            text.lines()
                .filter_map(|line| Some(line.split_once(", line ")?.1)),
        );
        assert_eq!(places, ["5, in outer", "3, in middle", "2, in inner"]);
        Ok(())
    });
}

#[test]
fn a_path_hook_may_replace_the_hooks_and_the_cache() {
    let source = "
import sys
def replace(path):
    if path == 'made up':
        sys.path_hooks, sys.path_importer_cache = sys.path_hooks[:], {}
    raise ImportError
def accept(path):
    if path == 'made up':
        return 7
    raise ImportError
sys.path_hooks, sys.path_importer_cache = [replace, accept, *sys.path_hooks], {}
";
    with(source, |py, _| {
        assert_eq!(
            CApi::PyImport_GetImporter(py, &py.eval("'made up'")?)?.extract::<i32>()?,
            7
        );
        assert!(CApi::PyImport_GetImporter(py, &py.eval("'nowhere'")?)?.is_none());
        Ok(())
    });
}

#[test]
fn asking_about_threads_keeps_nothing() {
    with(
        "from sys import getallocatedblocks, thread_info",
        |py, module| {
            let blocks = || {
                module
                    .call_method("getallocatedblocks", ())?
                    .extract::<i64>()
            };
            let (expected, before) = (module.getattr("thread_info")?.to_string(), blocks()?);
            for _ in 0..2000 {
                assert_eq!(CApi::PyThread_GetInfo(py)?.to_string(), expected);
            }
            let kept = blocks()? - before;
            assert!(kept < 1000, "{kept} blocks were kept");
            Ok(())
        },
    );
}

#[test]
fn a_deleted_key_is_freed() {
    with("from sys import getallocatedblocks", |py, module| {
        let blocks = || {
            module
                .call_method("getallocatedblocks", ())?
                .extract::<i64>()
        };
        let (dict, before) = (CApi::PyDict_New(py)?, blocks()?);
        for number in 0..20_000 {
            let key = std::ffi::CString::new(format!("key{number}")).unwrap();
            CApi::PyDict_SetItemString(py, &dict, &key, &py.none()?)?;
            CApi::PyDict_DelItemString(py, &dict, &key)?;
        }
        let kept = blocks()? - before;
        assert!(kept < 2000, "{kept} blocks were kept");
        Ok(())
    });
}

#[test]
fn a_big_endian_stream_decodes_in_chunks_of_any_size() -> Result<()> {
    type Decode = for<'py> fn(Python<'py>, &[u8], i32) -> Result<(Object<'py>, i32, isize)>;
    let decoders: [(&str, Decode); 2] = [
        ("utf-16-be", |py, bytes, order| {
            CApi::PyUnicode_DecodeUTF16Stateful_WithOrder(py, bytes, None, order)
        }),
        ("utf-32-be", |py, bytes, order| {
            CApi::PyUnicode_DecodeUTF32Stateful_WithOrder(py, bytes, None, order)
        }),
    ];
    Python::attach(|py| {
        for (encoding, decode) in decoders {
            let stream = py
                .eval("'\\ufeffa\\U0001f600\\ufeffz'")?
                .call_method("encode", (encoding,))?;
            for size in 1..9 {
                let (mut text, mut waiting, mut order) = (String::new(), Vec::new(), 0);
                for chunk in stream.as_bytes()?.chunks(size) {
                    waiting.extend(chunk);
                    let (piece, found, used) = decode(py, &waiting, order)?;
                    text += piece.as_str()?;
                    order = found;
                    waiting.drain(..used as usize);
                }
                assert_eq!((text.as_str(), order), ("a\u{1f600}\u{feff}z", 1));
            }
        }
        assert_eq!(
            CApi::PyUnicode_DecodeUTF16_WithOrder(py, b"\0a", None, 1)?
                .0
                .as_str()?,
            "a"
        );
        assert_eq!(
            CApi::PyUnicode_DecodeUTF32_WithOrder(py, b"\0\0\0a", None, 1)?
                .0
                .as_str()?,
            "a"
        );
        Ok(())
    })
}

#[test]
fn the_bytes_used_are_counted() -> Result<()> {
    Python::attach(|py| {
        for (bytes, used) in [
            (&b"hello"[..], 5),
            (b"he\xe2\x82", 2),
            (b"\xe2", 0),
            (b"", 0),
        ] {
            assert_eq!(CApi::PyUnicode_DecodeUTF8Stateful(py, bytes, None)?.1, used);
        }
        Ok(())
    })
}

#[test]
fn an_index_counts_from_the_end_once() -> Result<()> {
    Python::attach(|py| {
        let range = py.eval("range(3)")?;
        assert_eq!(
            CApi::PySequence_GetItem(py, &range, -3)?.extract::<i32>()?,
            0
        );
        raises(CApi::PySequence_GetItem(py, &range, -4), "IndexError");
        raises(CApi::PySequence_GetItem(py, &range, -5), "IndexError");
        let list = py.eval("__import__('collections').UserList('abc')")?;
        raises(
            CApi::PySequence_SetItem(py, &list, -5, &range),
            "IndexError",
        );
        raises(CApi::PySequence_DelItem(py, &list, -5), "IndexError");
        assert_eq!(list.to_string(), "['a', 'b', 'c']");
        let endless = py.eval("type('Echo', (), {'__getitem__': lambda self, index: index})()")?;
        assert_eq!(
            CApi::PySequence_GetItem(py, &endless, -5)?.extract::<i32>()?,
            -5
        );
        Ok(())
    })
}

#[test]
fn what_is_not_being_handled_is_absent() {
    let source = "
import ctypes
def handling(address, keep_traceback):
    try: raise KeyError
    except KeyError as error:
        if not keep_traceback: error.__traceback__ = None
        return ctypes.PYFUNCTYPE(ctypes.c_int)(address)()
";
    extern "C" fn count_present() -> i32 {
        let present = Python::attach(|py| {
            let (class, value, traceback) = CApi::PyErr_GetExcInfo(py)?;
            Ok([class, value, traceback].iter().flatten().count())
        });
        present.unwrap() as i32
    }
    with(source, |_, module| {
        let address = count_present as extern "C" fn() -> i32 as usize;
        let handling = |keep: bool| {
            module
                .call_method("handling", (address, keep))?
                .extract::<i32>()
        };
        assert_eq!(
            (count_present(), handling(true)?, count_present()),
            (0, 3, 0)
        );
        // Earlier versions keep the traceback apart from the exception, as `sys.exc_info()` shows.
        assert_eq!(
            handling(false)?,
            if support::python().minor >= 11 { 2 } else { 3 }
        );
        Ok(())
    });
}

#[test]
fn deeply_nested_classes_are_an_error() {
    let source = "
import gc
gc.disable()
deep = KeyError
for _ in range(300_000): deep = (deep,)
";
    with(source, |py, module| {
        let matches =
            |class| CApi::PyErr_GivenExceptionMatches(py, &py.eval("KeyError()")?, &class);
        assert!(matches(py.eval("(OSError, ((), LookupError))")?)?);
        raises(matches(module.getattr("deep")?), "RecursionError");
        Ok(())
    });
}

#[test]
fn what_python_refuses_is_refused() -> Result<()> {
    Python::attach(|py| {
        let int = py.eval("int")?;
        raises(CApi::PyErr_WarnEx(py, Some(&int), c"1", 1), "TypeError");
        raises(CApi::PyCallIter_New(py, &py.none()?, &int), "TypeError");
        Ok(())
    })
}

#[test]
fn source_finds_the_builtins() -> Result<()> {
    Python::attach(|py| {
        let globals = CApi::PyDict_New(py)?;
        let length = CApi::PyRun_String(py, c"len('a')", ffi::Py_eval_input, &globals, &globals)?;
        assert_eq!(length.extract::<i32>()?, 1);
        Ok(())
    })
}
