//! On a debug build, repeating an operation must not move the total count of references.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::thread;

use python_capi::types::{Bytes, Dict, List, Set, Str, Tuple, Type};
use python_capi::{Error, Exception, Interrupt, IntoPython, Object, Python, Result};

use crate::{Scope, support, with};

const SETUP: &str = "
import collections, gc, sys, threading
local = threading.local()
class C:
    def method(self, *a, **k): return a
    def fail(self):
        try: 1 / 0
        except Exception as error: raise ValueError('x') from error
c = C()
subclasses = collections.OrderedDict, type('L', (list,), {}), type('S', (set,), {})
def total():
    gc.collect()
    sys._clear_type_cache()
    return sys.gettotalrefcount()
";

type Operation = for<'py> fn(&Scope<'py>, &Object<'py>) -> Result<()>;

fn fails<T>(result: Result<T>) -> Result<()> {
    assert!(!crate::message(result).is_empty());
    Ok(())
}

const OPERATIONS: &[(&str, Operation)] = &[
    ("import, run and eval", |s, _| {
        s.py.import("os.path")
            .and(s.py.run("x = []"))
            .and(s.py.eval("x"))
            .and(fails(s.eval("(")))
    }),
    ("load", |s, _| {
        s.py.load_source("leak", "x = [1]")
            .and(fails(s.py.load_source("leak", "1 / 0")))
    }),
    ("attributes", |_, c| {
        c.setattr("a", [1])
            .and(c.getattr("a"))
            .and(c.delattr("a"))
            .and(c.hasattr("a"))
            .and(fails(c.getattr("a")))
    }),
    ("items", |s, c| {
        let dict = s.py.dict([("k", c)])?;
        dict.set_item(1, c)
            .and(dict.get_item(1))
            .and(dict.contains("k"))
            .and(dict.del_item(1))
            .and(fails(dict.get_item(1)))
    }),
    ("calls", |s, c| {
        c.call_method("method", (1000, "a", c))?;
        c.call_method_with("method", vec![c; 20], (("a", c), ("b", 0.5)))?;
        c.getattr("method")?
            .call_with((c,), &s.py.dict([("k", c)])?)?;
        fails(c.call_with((c,), [("a", c), ("a", c)])).and(fails(c.call((c,))))
    }),
    ("protocols", |s, c| {
        assert_eq!(s.py.list([c, c])?.iter()?.count(), 2);
        assert!(!format!("{c} {c:?}").is_empty());
        c.eq(c)
            .and(c.is_truthy())
            .and(c.is_instance(&c.get_type()?))
            .and(fails(c.lt(1)))
            .and(fails(c.len()))
    }),
    ("operators", |s, c| {
        let (name, number) = (Str::new(s.py, "a name")?, s.eval("2**70")?);
        c.setattr_by(&name, &number)?;
        c.getattr_by(&name)?.plus(1)?.pow(2)?.neg()?.hash()?;
        c.delattr_by(&name).and(c.hasattr_by(&name))?;
        c.repr().and(c.str()).and(c.is_sequence())?;
        s.py.not_implemented().and(fails(c.mul(c)))
    }),
    ("typed objects", |s, c| {
        for classes in ["dict, list, set", "subclasses"] {
            let made = s.eval(&format!("[it() for it in ({classes})]"))?;
            let (dict, list, set): (Dict<'_>, List<'_>, Set<'_>) = made.extract()?;
            dict.set(c, c).and(dict.set("k", c))?;
            dict.get(c).and(dict.get(1000))?;
            fails(dict.get(&list)).and(fails(dict.set(&list, c)))?;
            dict.items()?.try_for_each(|entry| entry.map(drop))?;
            fails(dict.items()?.try_for_each(|entry| dict.set(entry?, c)))?;
            list.append(c).and(list.append(c)).and(list.set(0, &set))?;
            list.get(0).and(list.get(9)).and(fails(list.set(9, c)))?;
            list.iter()?.next().transpose()?;
            set.add(c).and(fails(set.add(&list)))?;
        }
        Tuple::new(s.py, [c])?.get(0).and(Set::new(s.py, [c]))?;
        Bytes::new(s.py, b"ab").and(Type::of(c)?.name())?;
        fails(c.extract::<Dict<'_>>())
    }),
    ("conversions", |s, c| {
        type All = (
            u128,
            f64,
            bool,
            String,
            Vec<u8>,
            PathBuf,
            Option<()>,
            Vec<i64>,
            HashMap<char, HashSet<i8>>,
        );
        let all =
            s.eval("2**100, 0.5, True, 'é', bytearray(2), 'p', None, [1, 2**40], {'k': {1}}")?;
        all.extract::<All>()?.into_python(s.py)?;
        fails(all.extract::<Vec<u8>>())
            .and(fails(c.extract::<f64>()))
            .and(fails(s.eval("'\\ud800'")?.extract::<String>()))
    }),
    #[cfg(feature = "serde")]
    ("serde", |s, _| {
        type Json = python_capi::Serde<serde_json::Value>;
        s.eval("{'a': [1, 0.5, None, {'b'}]}")?
            .extract::<Json>()?
            .into_python(s.py)
            .and(fails(s.eval("[c]")?.extract::<Json>()))
    }),
    ("errors", |s, c| {
        let error = c.call_method("fail", ()).unwrap_err();
        assert!(error.traceback(s.py).contains("direct cause") && error.cause(s.py).is_some());
        assert!(error.is_instance(&error.value(s.py)?.get_type()?));
        Ok(())
    }),
    ("exceptions from Rust", |s, c| {
        let key = || Exception::KeyError.error(c.clone().unbind());
        let error = key().with_cause(Exception::OSError.error((2, c.clone().unbind())));
        error.value(s.py)?;
        drop((key(), std::io::Error::from(key())));
        fails::<()>(Err(error)).and(fails::<()>(Err(Exception::UnicodeDecodeError.error(1))))
    }),
    ("threads and handles", |s, c| {
        let (kept, dropped, local) = (
            c.clone().unbind(),
            c.clone().unbind(),
            s.eval("local")?.unbind(),
        );
        let worker = move || {
            Python::attach(|py| local.bind(py).setattr("value", kept)).inspect(|()| drop(dropped))
        };
        s.py.detach(|| {
            thread::spawn(worker)
                .join()
                .unwrap()
                .and(Python::attach(|_| Ok(())))
        })
    }),
    ("interrupts", |s, _| {
        let interrupt = Interrupt::new();
        fails(interrupt.watch(s.py, || interrupt.trigger().and(s.run("while True: pass"))))
    }),
    ("functions", |s, c| {
        let function = s.py.function("f").param("a").optional("b", c);
        let function = function.build(|_, (a, b): (i64, Object<'_>)| {
            if a > 0 {
                Ok(b)
            } else {
                b.call_method("fail", ())
            }
        })?;
        function
            .call((1, c))
            .and(function.call_with((), [("a", 1)]))?;
        fails(function.call((0,)))
            .and(fails(function.call(("a",))))
            .and(fails(function.call(())))?;
        fails(
            s.py.function("g")
                .build_variadic(|_, _, _| Err::<(), _>(Error::other("no")))?
                .call_with((c,), [("k", c)]),
        )
    }),
    ("modules and exceptions", |s, _| {
        let class = s.py.new_exception("leak.E", "", None)?;
        s.py.new_module("leak")?
            .setattr("E", &class)
            .and(fails::<()>(Err(Error::new(&class, "x"))))
    }),
];

#[test]
fn no_operation_leaks_a_reference() {
    if !support::python().debug {
        return support::skip("it needs a debug build");
    }
    support::in_fresh_process(|| {
        with(SETUP, |s| {
            let (c, total) = (s.eval("c")?, s.eval("total")?);
            let drift = |operation: Operation| {
                let mut totals = [0_i64; 3];
                for after in &mut totals {
                    (0..10).try_for_each(|_| operation(s, &c))?;
                    *after = total.call(())?.extract()?;
                }
                Result::<_>::Ok(totals[2] - totals[1])
            };
            assert_eq!(
                drift(|_, c| Ok(_ = c.clone().into_ptr()))?,
                10,
                "the measure sees a leak"
            );
            for (name, operation) in OPERATIONS {
                assert_eq!(drift(*operation)?, 0, "{name}");
            }
            Ok(())
        });
    });
}
