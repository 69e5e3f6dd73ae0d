//! The operations, as python-capi's documentation has them written.

#[path = "../harness.rs"]
mod harness;

use std::hint::black_box;
use std::thread;

use harness::{TEXT, measure, measure_batch, numbers, on_new_thread, repeat};
use python_capi::types::{Dict, List};
use python_capi::{CApi, Error, Exception, Handle, IntoPython, Python, Result};

fn main() -> Result<()> {
    Python::attach(|py| {
        py.run(harness::SUBJECTS)?;
        harness::requests().try_for_each(|(name, count)| run(py, &name, count))
    })
}

fn run(py: Python<'_>, name: &str, count: u64) -> Result<()> {
    let (add, counter) = (py.eval("add")?, py.eval("counter")?);
    let shared = add.clone().unbind();
    match name {
        "int" => {
            let int = measure(count, || CApi::PyLong_FromLong(py, black_box(1_000_000)));
            assert_eq!(int.extract::<i64>()?, 1_000_000);
        }
        "clone" => assert!(measure(count, || Ok::<_, Error>(counter.clone())).is(&counter)),
        "attribute" => {
            let value = measure(count, || counter.getattr("value"));
            assert_eq!(value.extract::<i64>()?, 1000);
        }
        "call" => {
            let sum: i64 = measure(count, || add.call((1000, 2000))?.extract());
            assert_eq!(sum, 3000);
        }
        "method" => {
            let value: i64 = measure(count, || counter.call_method("get", ())?.extract());
            assert_eq!(value, 1000);
        }
        "keyword" => {
            let sum: i64 = measure(count, || add.call_with((1000,), [("b", 2000)])?.extract());
            assert_eq!(sum, 3000);
        }
        "nested-attach" => assert!(measure(count, || Python::attach(|_| Ok(true)))),
        "attach" => {
            let worker = || measure(count, || Python::attach(|_| Ok(true)));
            assert!(py.detach(|| on_new_thread(worker)));
        }
        "row" => {
            let row = || Python::attach(|py| shared.bind(py).call((1000, 2000))?.extract());
            let sum: i64 = py.detach(|| on_new_thread(|| measure(count, row)));
            assert_eq!(sum, 3000);
        }
        "to-list" => {
            let numbers = numbers();
            let list = measure(count, || black_box(&numbers).into_python(py));
            assert!(list.eq(py.eval("numbers")?)?);
        }
        "from-list" => {
            let list = py.eval("numbers")?;
            assert_eq!(measure(count, || list.extract::<Vec<i64>>()), numbers());
        }
        "to-str" => {
            let text = measure(count, || black_box(TEXT).into_python(py));
            assert!(text.eq(py.eval("text")?)?);
        }
        "from-str" => {
            let text = py.eval("text")?;
            assert_eq!(measure(count, || text.extract::<String>()), TEXT);
        }
        "call-nothing" => {
            let idle = py.eval("idle")?;
            assert!(measure(count, || idle.call(())).is_none());
        }
        "set-attribute" => {
            measure(count, || counter.setattr("other", 2000));
            assert_eq!(counter.getattr("other")?.extract::<i64>()?, 2000);
        }
        "get-item" => {
            let settings = py.eval("settings")?;
            let height: i64 = measure(count, || settings.get_item("height")?.extract());
            assert_eq!(height, 2000);
        }
        "set-item" => {
            let dict = py.empty_dict()?;
            measure(count, || dict.set_item("height", 2000));
            assert!(dict.eq(py.eval("{'height': 2000}")?)?);
        }
        "new-keys" => {
            let groups = harness::key_groups();
            let mut groups = groups.iter().cycle();
            let dict = measure(count, || {
                let (dict, mut keys) = (Dict::new(py)?, groups.next().into_iter().flatten());
                keys.try_for_each(|key| dict.set(key.as_str(), true))
                    .map(|()| dict)
            });
            assert_eq!(dict.len()?, 100);
        }
        "length" => {
            let list = py.eval("numbers")?;
            assert_eq!(measure(count, || list.len()), 1000);
        }
        "compare" => {
            let (small, large) = (py.eval("1.5")?, py.eval("2.5")?);
            assert!(measure(count, || small.lt(&large)));
        }
        "operator" => {
            let (small, large) = (py.eval("1.5")?, py.eval("2.5")?);
            assert!(measure(count, || small.plus(&large)).eq(4)?);
        }
        "is-instance" => {
            let class = py.eval("Counter")?;
            assert!(measure(count, || counter.is_instance(&class)));
        }
        "iterator" => {
            let range = py.eval("range(100)")?;
            let sum = || {
                range
                    .iter()?
                    .map(|item| item?.extract::<i64>())
                    .sum::<Result<i64>>()
            };
            assert_eq!(measure(count, sum), 4950);
        }
        "dict-items" => {
            let squares: Dict<'_> = py.eval("squares")?.extract()?;
            let sum = || {
                squares
                    .items()?
                    .map(|entry| entry?.1.extract::<i64>())
                    .sum::<Result<i64>>()
            };
            assert_eq!(measure(count, sum), 328_350);
        }
        "append" => {
            let list = measure(count, || {
                let list = List::empty(py)?;
                (0..100)
                    .try_for_each(|number| list.append(number))
                    .map(|()| list)
            });
            assert!(list.eq(py.eval("list(range(100))")?)?);
        }
        "missing-key" => {
            let settings = py.eval("settings")?;
            let look_up = || {
                settings
                    .get_item("absent")
                    .err()
                    .ok_or("nothing was raised")
            };
            assert!(measure(count, || look_up()
                .map(|error| error.is(py, Exception::KeyError))));
        }
        "raise" => {
            let fail = py.eval("fail")?;
            let error = measure(count, || fail.call(()).err().ok_or("nothing was raised"));
            assert!(error.is_instance(&CApi::PyExc_ValueError(py)?));
        }
        "one-thread" => py.detach(|| call_on_threads(&shared, 1, count)),
        "two-threads" => py.detach(|| call_on_threads(&shared, 2, count)),
        "long-list" => {
            let numbers = Vec::from_iter(0..count.cast_signed());
            let there_and_back = |_| (&numbers).into_python(py)?.extract::<Vec<i64>>();
            assert!(measure_batch(count, there_and_back) == numbers);
        }
        _ => panic!("no operation is named {name}"),
    }
    Ok(())
}

/// Shares `count` calls of one function among the threads.
fn call_on_threads(add: &Handle, threads: u64, count: u64) {
    let work = |count| {
        Python::attach(|py| repeat(count, &mut || add.bind(py).call((1000, 2000))?.extract()))
    };
    let sums: Vec<i64> = measure_batch(count, |count| {
        thread::scope(|scope| {
            let workers =
                Vec::from_iter((0..threads).map(|_| scope.spawn(|| work(count / threads))));
            workers
                .into_iter()
                .map(|worker| worker.join().unwrap())
                .collect()
        })
    });
    assert!(sums.iter().all(|&sum| sum == 3000));
}
