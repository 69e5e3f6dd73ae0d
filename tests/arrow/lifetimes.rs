//! Memory is released once, by whoever lets go last.

use std::sync::{Arc, Barrier};
use std::thread;

use arrow_array::{Int64Array, RecordBatch};
use python_capi::Python;

use crate::{Reader, assert_says, batches, numbers, read, reader, support, with, with_package};

/// Releasing this array runs Python code, on whichever thread does it.
const NUMPY_BACKED: &str = "
import gc, weakref, numpy as np, pyarrow as pa
released = []
def backed():
    values = np.arange(3)
    weakref.finalize(values, released.append, 1)
    return pa.record_batch({'n': values})
stream = lambda: pa.RecordBatchReader.from_batches(backed().schema, (backed() for _ in range(50)))
";

#[test]
fn rusts_memory_lasts_as_long_as_its_last_holder() {
    with("", |s| {
        let array = Int64Array::from(vec![1]);
        let holders = || array.values().inner().strong_count();
        s.set("array", &array)?;
        s.run("capsules = array.__arrow_c_array__()")?;
        let back: Int64Array = read(s, "array")?;
        s.run("del array")?;
        assert_eq!(holders(), 3);
        s.run("del capsules")?;
        assert_eq!(holders(), 2);
        thread::spawn(|| drop(back)).join().unwrap();
        assert_eq!(holders(), 1);

        let witness = Arc::new(());
        let held = Arc::clone(&witness);
        s.set(
            "stream",
            reader((0..).map(move |_| Ok(numbers([Arc::strong_count(&held) as i64])))),
        )?;
        let mut back: Reader = read(s, "stream")?;
        s.run("del stream")?;
        assert_eq!(back.next().unwrap().unwrap(), numbers([2]));
        drop(back);
        assert_eq!(Arc::strong_count(&witness), 1);
        Ok(())
    });
}

#[test]
fn of_threads_that_race_for_a_capsule_one_gets_it() {
    with("from types import SimpleNamespace as Offers", |s| {
        s.set("batch", numbers([1]))?;
        let offer = "Offers(__arrow_c_array__=lambda kept=batch.__arrow_c_array__(): kept)";
        let (offers, start) = (
            s.eval(&format!("[{offer} for _ in range(200)]"))?.unbind(),
            Barrier::new(4),
        );
        let take = || {
            start.wait();
            Python::attach(|py| {
                Ok(offers
                    .bind(py)
                    .iter()?
                    .flat_map(|it| it?.extract::<RecordBatch>())
                    .count())
            })
        };
        let taken: usize = s.py.detach(|| {
            thread::scope(|threads| {
                [(); 4]
                    .map(|()| threads.spawn(take))
                    .map(|it| it.join().unwrap().unwrap())
                    .iter()
                    .sum()
            })
        });
        assert_eq!(taken, 200);
        Ok(())
    });
}

#[test]
fn pythons_memory_is_released_on_detached_threads() {
    with_package("pyarrow", NUMPY_BACKED, |s| {
        let batch: RecordBatch = read(s, "backed()")?;
        s.run("gc.collect(); assert released == []")?;
        let readers: Vec<Reader> = read(s, "[stream() for _ in range(4)]")?;
        s.py.detach(|| {
            thread::scope(|threads| {
                for (reader, shared) in readers.into_iter().zip(std::iter::repeat_n(batch, 4)) {
                    threads.spawn(move || assert_eq!(batches(reader), vec![shared; 50]));
                }
            });
        });
        // A free-threaded build leaves an object for the thread that made it, or for the collector.
        s.run("gc.collect()")?;
        assert_eq!(read::<usize>(s, "len(released)")?, 1 + 4 * 51);
        Ok(())
    });
}

#[test]
fn a_producer_is_not_called_once_python_is_finalised() {
    if !support::python().has("pyarrow") {
        return support::skip("it needs pyarrow");
    }
    support::in_fresh_process(|| {
        let (batch, mut stream): (RecordBatch, Reader) = Python::attach(|py| {
            read(
                &support::Scope::new(py, NUMPY_BACKED)?,
                "backed(), stream()",
            )
        })
        .unwrap();
        // SAFETY: no other thread uses Python, and no object is left.
        unsafe { Python::finalize() }.unwrap();
        drop(batch);
        assert_says(stream.next().unwrap(), "has been finalised");
    });
}
