//! The operations, as PyO3's guide has them written; and its expert forms.

#[path = "../harness.rs"]
mod harness;

use std::ffi::CString;
use std::hint::black_box;

use harness::{TEXT, measure, measure_batch, numbers, on_new_thread};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyCFunction, PyDict, PyTuple};

pub fn main() -> PyResult<()> {
    Python::attach(|py| {
        py.run(&CString::new(harness::SUBJECTS)?, None, None)?;
        harness::requests().try_for_each(|(name, count)| run(py, &name, count))
    })
}

#[pyfunction]
fn sum(a: i64, b: i64) -> i64 {
    a + b
}

fn run(py: Python<'_>, name: &str, count: u64) -> PyResult<()> {
    let eval = |code| py.eval(code, None, None);
    let (add, counter) = (eval(c"add")?, eval(c"counter")?);
    let shared = add.clone().unbind();
    // An outer attachment keeps the thread's state alive.
    let on_worker = |work: &(dyn Fn() + Sync)| {
        py.detach(|| {
            on_new_thread(|| {
                if name.starts_with("expert-") {
                    Python::attach(|py| py.detach(work))
                } else {
                    work()
                }
            });
        });
    };
    match name {
        "int" => {
            let int = measure(count, || black_box(1_000_000_i64).into_pyobject(py));
            assert_eq!(int.extract::<i64>()?, 1_000_000);
        }
        "clone" => assert!(measure(count, || Ok::<_, PyErr>(counter.clone())).is(&counter)),
        "attribute" => {
            let value = measure(count, || counter.getattr("value"));
            assert_eq!(value.extract::<i64>()?, 1000);
        }
        "expert-attribute" => {
            let value = measure(count, || counter.getattr(intern!(py, "value")));
            assert_eq!(value.extract::<i64>()?, 1000);
        }
        "call" => {
            let sum: i64 = measure(count, || add.call1((1000, 2000))?.extract());
            assert_eq!(sum, 3000);
        }
        "method" => {
            let value: i64 = measure(count, || counter.call_method0("get")?.extract());
            assert_eq!(value, 1000);
        }
        "expert-method" => {
            let call = || counter.call_method0(intern!(py, "get"))?.extract::<i64>();
            assert_eq!(measure(count, call), 1000);
        }
        "keyword" => {
            let sum: i64 = measure(count, || {
                let keywords = [("b", 2000)].into_py_dict(py)?;
                add.call((1000,), Some(&keywords))?.extract()
            });
            assert_eq!(sum, 3000);
        }
        "expert-keyword" => {
            let sum: i64 = measure(count, || {
                let keywords = [(intern!(py, "b"), 2000)].into_py_dict(py)?;
                add.call((1000,), Some(&keywords))?.extract()
            });
            assert_eq!(sum, 3000);
        }
        "nested-attach" => assert!(measure(count, || Python::attach(|_| PyResult::Ok(true)))),
        "attach" | "expert-attach" => {
            on_worker(&|| assert!(measure(count, || Python::attach(|_| PyResult::Ok(true)))));
        }
        "row" | "expert-row" => {
            let row = || Python::attach(|py| shared.bind(py).call1((1000, 2000))?.extract::<i64>());
            on_worker(&|| assert_eq!(measure(count, row), 3000));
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
        "callback" | "expert-callback" => {
            let closure = |args: &Bound<'_, PyTuple>, _: Option<&Bound<'_, PyDict>>| {
                args.extract().map(|(a, b): (i64, i64)| a + b)
            };
            let function = match name {
                "callback" => PyCFunction::new_closure(py, None, None, closure)?,
                _ => wrap_pyfunction!(sum, py)?,
            };
            let drive = eval(c"drive")?;
            let sum = measure_batch(count, |count| drive.call1((&function, count)));
            assert_eq!(sum.extract::<i64>()?, 3000);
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
