//! The operations, each in PyO3's fastest form.

#[path = "../harness.rs"]
mod harness;

use std::ffi::CString;
use std::hint::black_box;

use harness::{TEXT, measure, numbers, on_new_thread};
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList};

pub fn main() -> PyResult<()> {
    Python::attach(|py| {
        py.run(&CString::new(harness::SUBJECTS)?, None, None)?;
        harness::requests().try_for_each(|(name, count)| run(py, &name, count))
    })
}

fn run(py: Python<'_>, name: &str, count: u64) -> PyResult<()> {
    let eval = |code| py.eval(code, None, None);
    let (add, counter) = (eval(c"add")?, eval(c"counter")?);
    let shared = add.clone().unbind();
    // An outer attachment keeps the thread's state alive.
    let on_worker = |work: &(dyn Fn() + Sync)| {
        py.detach(|| on_new_thread(|| Python::attach(|py| py.detach(work))));
    };
    let row = || Python::attach(|py| shared.bind(py).call1((1000, 2000))?.extract::<i64>());
    match name {
        "int" => {
            let int = measure(count, || black_box(1_000_000_i64).into_pyobject(py));
            assert_eq!(int.extract::<i64>()?, 1_000_000);
        }
        "clone" => assert!(measure(count, || Ok::<_, PyErr>(counter.clone())).is(&counter)),
        "attribute" => {
            let value = measure(count, || counter.getattr(intern!(py, "value")));
            assert_eq!(value.extract::<i64>()?, 1000);
        }
        "call" => {
            let sum: i64 = measure(count, || add.call1((1000, 2000))?.extract());
            assert_eq!(sum, 3000);
        }
        "method" => {
            let call = || counter.call_method0(intern!(py, "get"))?.extract::<i64>();
            assert_eq!(measure(count, call), 1000);
        }
        "keyword" => {
            let sum: i64 = measure(count, || {
                let keywords = [(intern!(py, "b"), 2000)].into_py_dict(py)?;
                add.call((1000,), Some(&keywords))?.extract()
            });
            assert_eq!(sum, 3000);
        }
        "nested-attach" => assert!(measure(count, || Python::attach(|_| PyResult::Ok(true)))),
        "attach" => {
            on_worker(&|| assert!(measure(count, || Python::attach(|_| PyResult::Ok(true)))));
        }
        "row" => on_worker(&|| assert_eq!(measure(count, row), 3000)),
        "row-with-new-state" => {
            assert_eq!(py.detach(|| on_new_thread(|| measure(count, row))), 3000)
        }
        "to-list" => {
            let numbers = numbers();
            let list = measure(count, || black_box(&numbers).into_pyobject(py));
            assert!(list.eq(eval(c"numbers")?)?);
        }
        "from-list" => {
            let list = eval(c"numbers")?;
            assert_eq!(measure(count, || list.extract::<Vec<i64>>()), numbers());
        }
        "to-str" => {
            let text = measure(count, || black_box(TEXT).into_pyobject(py));
            assert!(text.as_any().eq(eval(c"text")?)?);
        }
        "from-str" => {
            let text = eval(c"text")?;
            assert_eq!(measure(count, || text.extract::<String>()), TEXT);
        }
        "call-nothing" => {
            let idle = eval(c"idle")?;
            assert!(measure(count, || idle.call0()).is_none());
        }
        "set-attribute" => {
            measure(count, || counter.setattr(intern!(py, "other"), 2000));
            assert_eq!(counter.getattr("other")?.extract::<i64>()?, 2000);
        }
        "get-item" => {
            let settings = eval(c"settings")?;
            let height: i64 = measure(count, || {
                settings.get_item(intern!(py, "height"))?.extract()
            });
            assert_eq!(height, 2000);
        }
        "set-item" => {
            let dict = PyDict::new(py).into_any();
            measure(count, || dict.set_item(intern!(py, "height"), 2000));
            assert!(dict.eq(eval(c"{'height': 2000}")?)?);
        }
        "new-keys" => {
            let groups = harness::key_groups();
            let mut groups = groups.iter().cycle();
            let dict = measure(count, || {
                let (dict, mut keys) = (PyDict::new(py), groups.next().into_iter().flatten());
                keys.try_for_each(|key| dict.set_item(key.as_str(), true))
                    .map(|()| dict)
            });
            assert_eq!(dict.len(), 100);
        }
        "length" => {
            let list = eval(c"numbers")?;
            assert_eq!(measure(count, || list.len()), 1000);
        }
        "compare" => {
            let (small, large) = (eval(c"1.5")?, eval(c"2.5")?);
            assert!(measure(count, || small.lt(&large)));
        }
        "operator" => {
            let (small, large) = (eval(c"1.5")?, eval(c"2.5")?);
            assert!(measure(count, || small.add(&large)).eq(4)?);
        }
        "is-instance" => {
            let class = eval(c"Counter")?;
            assert!(measure(count, || counter.is_instance(&class)));
        }
        "iterator" => {
            let range = eval(c"range(100)")?;
            let sum = || {
                range
                    .try_iter()?
                    .map(|item| item?.extract::<i64>())
                    .sum::<PyResult<i64>>()
            };
            assert_eq!(measure(count, sum), 4950);
        }
        "dict-items" => {
            let squares = eval(c"squares")?.cast_into::<PyDict>()?;
            let sum = || {
                squares
                    .iter()
                    .map(|(_, value)| value.extract::<i64>())
                    .sum::<PyResult<i64>>()
            };
            assert_eq!(measure(count, sum), 328_350);
        }
        "append" => {
            let list = measure(count, || {
                let list = PyList::empty(py);
                (0..100)
                    .try_for_each(|number| list.append(number))
                    .map(|()| list)
            });
            assert!(list.eq(eval(c"list(range(100))")?)?);
        }
        "missing-key" => {
            let settings = eval(c"settings")?;
            let look_up = || {
                settings
                    .get_item(intern!(py, "absent"))
                    .err()
                    .ok_or("nothing was raised")
            };
            assert!(measure(count, || look_up()
                .map(|error| error.is_instance_of::<PyKeyError>(py))));
        }
        "raise" => {
            let fail = eval(c"fail")?;
            let error = measure(count, || fail.call0().err().ok_or("nothing was raised"));
            assert!(error.is_instance_of::<PyValueError>(py));
        }
        _ => panic!("no operation is named {name}"),
    }
    Ok(())
}
