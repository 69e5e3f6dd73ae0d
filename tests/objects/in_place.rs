//! What reads or writes objects in place gives what CPython's functions give.

use std::collections::BTreeMap;
use std::sync::{Barrier, Mutex};
use std::thread;

use python_capi::types::List;
use python_capi::{CApi, Error, IntoPython, Object, Python, Result};

use crate::{Scope, message, support, with};

/// Runs `test` with those paths on, and then off.
pub fn on_both_paths(setup: &str, test: for<'py> fn(&Scope<'py>) -> Result<()>) {
    support::in_fresh_process(|| {
        with(setup, test);
        with(setup, |s| {
            python_capi::__private::disable_inline_paths(s.py);
            test(s)
        });
    });
}

#[test]
fn a_copied_string_is_the_one_that_decoding_gives() {
    let setup = "def facts(text): return text, hash(text), text.isascii(), text.__sizeof__(), text.encode()";
    on_both_paths(setup, |s| {
        let (facts, mut random) = (s.eval("facts")?, fastrand::Rng::with_seed(1));
        for length in (0..150).chain([4096, 100_001]) {
            let ascii = String::from_iter((0..length).map(|_| random.char('\0'..='\x7f')));
            let mut mixed = ascii.clone();
            mixed.insert(random.usize(..=length), '\u{80}');
            // One for each width of `str`.
            let wide = ['\u{ff}', '\u{100}', '\u{ffff}', '\u{10ffff}'].map(|widest| {
                let others = (0..length % 16).map(|_| random.char('\0'..=widest));
                String::from_iter(others.chain([widest]))
            });
            for text in [ascii, mixed].into_iter().chain(wide) {
                let decoded = CApi::PyUnicode_FromStringAndSize(s.py, text.as_bytes())?;
                assert!(
                    facts.call((&text,))?.eq(facts.call((decoded,))?)?,
                    "{text:?}"
                );
            }
        }
        assert!("a".into_python(s.py)?.is(&s.eval("chr(97)")?));
        Ok(())
    });
}

#[test]
fn a_list_is_read_whole_wherever_its_first_unusual_item_is() {
    on_both_paths("class Int(int): pass", |s| {
        for (unusual, value) in [("2**40", 1 << 40), ("True", 1), ("Int(-7)", -7)] {
            for position in 0..=4 {
                let mut expected = vec![-1000, 0, 5, (1 << 30) - 1];
                s.run(&format!(
                    "items = {expected:?}; items.insert({position}, {unusual})"
                ))?;
                expected.insert(position, value);
                for source in ["items", "tuple(items)"] {
                    assert_eq!(s.eval(source)?.extract::<Vec<i64>>()?, expected);
                }
            }
        }
        assert_eq!(
            s.eval("[0.5, 2, -1.5]")?.extract::<Vec<f64>>()?,
            [0.5, 2.0, -1.5]
        );
        assert!(message(s.eval("[1, 300]")?.extract::<Vec<u8>>()).ends_with("got 300 at [1]"));
        Ok(())
    });
}

/// Its conversion reads every list that the collector knows, which crashes on an empty slot.
struct Prying<'a, 'py>(&'a Object<'py>, Result<i64>);

impl<'py> IntoPython<'py> for Prying<'_, 'py> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        self.0.call(())?;
        self.1?.into_python(py)
    }
}

#[test]
fn python_never_finds_a_list_half_built() {
    let setup = "
import gc
def pry():
    gc.collect()
    for it in gc.get_objects():
        if type(it) is list: it[:]";
    on_both_paths(setup, |s| {
        let pry = s.eval("pry")?;
        let list = s.py.list([1, 2, 3].map(|it| Prying(&pry, Ok(it))))?;
        assert!(list.eq([1, 2, 3])? && s.eval("gc.is_tracked")?.call((list,))?.is_truthy()?);
        let failing = [Ok(1), Err(Error::value_error("no")), Ok(3)].map(|it| Prying(&pry, it));
        assert_eq!(message(s.py.list(failing)), "ValueError: no at [1]");
        Ok(())
    });
}

#[test]
fn a_list_has_the_items_that_its_iterator_gives_whatever_it_promised() {
    struct Promising(std::ops::Range<i64>, usize);
    impl Iterator for Promising {
        type Item = i64;
        fn next(&mut self) -> Option<i64> {
            self.0.next()
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.1, Some(self.1))
        }
    }
    on_both_paths("from gc import is_tracked", |s| {
        for (length, promised) in (0..4).flat_map(|length| (0..4).map(move |it| (length, it))) {
            let list = s.py.list(Promising(0..length, promised))?;
            assert!(list.eq(s.eval(&format!("list(range({length}))"))?)?);
            assert!(s.eval("is_tracked")?.call((list,))?.is_truthy()?);
        }
        assert!(message(s.py.list(Promising(0..1, usize::MAX))).starts_with("MemoryError"));
        Ok(())
    });
}

#[test]
fn appending_behaves_as_in_python_as_a_list_grows_and_while_it_is_sorted() {
    let setup = "
def grown(append):
    items, seen = [], []
    for number in range(200):
        append(items, number)
        if number % 7 == 0: del items[::2]
        seen.append((items[:], items.__sizeof__()))
    try: items.sort(key=lambda it: append(items, it) or it)
    except ValueError as error: seen.append(str(error))
    return seen";
    on_both_paths(setup, |s| {
        let append = s.py.function("append");
        s.set(
            "append",
            append.build(|_, (list, item): (List<'_>, Object<'_>)| list.append(item))?,
        )?;
        s.run(
            "found = grown(append); assert found == grown(list.append) and 'modified' in found[-1]",
        )
    });
}

#[test]
fn a_dict_is_read_as_its_items_are() {
    let setup = "
class Instance: pass
instance = Instance(); instance.b, instance.a = 1, 2
with_gaps = {str(it): it for it in range(300)}
for it in range(0, 300, 3): del with_gaps[str(it)]";
    on_both_paths(setup, |s| {
        for source in ["{}", "vars(instance)", "with_gaps"] {
            let found = Vec::from_iter(s.eval(source)?.extract::<BTreeMap<String, i64>>()?);
            assert!(s.eval(&format!("sorted({source}.items())"))?.eq(found)?);
        }
        Ok(())
    });
}

#[test]
fn the_count_of_a_shared_constant_ends_as_it_began() {
    on_both_paths("from sys import getrefcount", |s| {
        let dict = s.py.empty_dict()?;
        // The first look-up of a method replaces a `None` in CPython's cache of types.
        dict.call_method("pop", (0.5, 0))?;
        for source in ["None", "True", "False", "7", "int", "()"] {
            let (object, count) = (s.eval(source)?, s.eval("getrefcount")?);
            let before = count.call((&object,))?.extract::<u64>()?;
            drop(vec![object.clone(); 1000]);
            for value in [true, false] {
                dict.set_item(0.5, value)?;
                assert_eq!(dict.call_method("pop", (0.5,))?.extract::<bool>()?, value);
            }
            assert_eq!(
                count.call((&object,))?.extract::<u64>()?,
                before,
                "{source}"
            );
        }
        Ok(())
    });
}

#[test]
fn a_function_called_directly_behaves_as_in_python() {
    let setup = "
def echo(*args, **keywords): return args, keywords
def generate(n): yield n
def recurse(): recurse()
def changes(): pass
changes.__code__ = (lambda: 7).__code__";
    on_both_paths(setup, |s| {
        let echoed = s.eval("echo")?.call_with((1, "a"), [("b", 2)])?;
        assert_eq!(format!("{echoed:?}"), "((1, 'a'), {'b': 2})");
        assert!(
            s.eval("generate")?
                .call((3,))?
                .call_method("__next__", ())?
                .eq(3)?
        );
        assert!(s.eval("changes")?.call(())?.eq(7)?);
        assert!(message(s.eval("generate")?.call(())).starts_with("TypeError: generate() missing"));
        assert!(message(s.eval("recurse")?.call(())).starts_with("RecursionError"));
        Ok(())
    });
}

/// Without a GIL, the thread that made an object counts its references apart from the others.
#[test]
fn an_object_is_freed_once_by_whichever_thread_lets_go_last() {
    let setup = "
import gc, sys
freed = []
class Watched:
    def __del__(self): freed.append(1)";
    on_both_paths(setup, |s| {
        let count = |object: &Object<'_>| {
            object
                .py()
                .import("sys")?
                .call_method("getrefcount", (object,))?
                .extract::<i64>()
        };
        for (round, owner_is_last) in (0..20).zip([true, false].into_iter().cycle()) {
            let object = s.eval("Watched()")?;
            let (before, clones) = (count(&object)?, vec![object.clone(); 10]);
            assert_eq!(count(&object)?, before + 10);

            let (handles, barrier) = ([(); 3].map(|()| object.clone().unbind()), Barrier::new(4));
            let mut own = Some(object);
            thread::scope(|scope| {
                let barrier = &barrier;
                let workers = handles.map(|handle| {
                    scope.spawn(move || {
                        barrier.wait();
                        Python::attach(|py| Ok(vec![handle.bind(py).clone(); 2000].len()))?;
                        barrier.wait();
                        Python::attach(|_| {
                            drop(handle);
                            Ok(())
                        })
                    })
                });
                s.py.detach(|| barrier.wait());
                drop(vec![clones[0].clone(); 2000]);
                drop(clones);
                own.take_if(|_| !owner_is_last);
                assert!(s.eval("len(freed)")?.eq(round)?);
                s.py.detach(|| {
                    barrier.wait();
                    workers
                        .into_iter()
                        .try_for_each(|worker| worker.join().unwrap())
                })
            })?;
            assert!(!owner_is_last || s.eval("len(freed)")?.eq(round)?);
            drop(own);
            s.run("gc.collect()")?;
            assert!(s.eval("len(freed)")?.eq(round + 1)?);
        }
        Ok(())
    });
}

/// The names of the fields that are not read in place, since Python reports another layout.
fn refused_fields() -> Vec<String> {
    struct Recorder(Mutex<Vec<String>>);
    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }
        fn log(&self, record: &log::Record<'_>) {
            if let Some((name, _)) = record.args().to_string().split_once(" is not as listed") {
                self.0.lock().unwrap().push(name.to_owned());
            }
        }
        fn flush(&self) {}
    }
    static RECORDER: Recorder = Recorder(Mutex::new(Vec::new()));
    log::set_logger(&RECORDER).unwrap();
    log::set_max_level(log::LevelFilter::Info);
    with("", |s| {
        let (numbers, text): (Vec<i64>, String) = s.eval("[-7, 2**29], 'ab'")?.extract()?;
        assert_eq!((numbers, &*text), (vec![-7, 1 << 29], "ab"));
        Ok(())
    });
    RECORDER.0.lock().unwrap().clone()
}

#[test]
fn a_usual_build_reports_the_listed_layout() {
    support::in_fresh_process(|| assert_eq!(refused_fields(), [""; 0]));
}

#[test]
fn a_build_that_reports_another_layout_is_not_read_in_place() {
    if support::python().minor < 12 || support::python().debug {
        return support::skip("it needs a build whose integers are read in place");
    }
    // No such build is at hand, so this one is made to say what they would.
    let pretence = "
import gc, sys
def members(cls): return gc.get_referents(cls.__dict__)[0]
members(type(sys.int_info)).update(bits_per_digit=15, sizeof_digit=2)
size = type.__dict__['__basicsize__'].__get__
members(type)['__basicsize__'] = property(lambda cls: size(cls) - 8 * (cls is tuple))
sys._clear_type_cache()
";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sitecustomize.py"), pretence).unwrap();
    let child = support::fresh().env("PYTHONPATH", folder.path());
    let check = || assert_eq!(refused_fields(), ["`tuple_items`", "`long_tag`"]);
    if let Some(child) = child.run(check) {
        child.success();
    }
}
