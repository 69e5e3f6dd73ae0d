//! What is dropped is freed, however long one `attach` lasts.

use std::sync::{Arc, mpsc};
use std::thread;

use python_capi::{Buffer, Object, Python, Result};

use crate::support;

const ROUNDS: usize = 30_000;

/// Memory for Python that counts as alive in `census` until Python frees it.
fn counted<'py>(py: Python<'py>, census: &Arc<[u8]>) -> Result<Object<'py>> {
    py.lend(Arc::clone(census))
}

/// The most that were alive at once, over many calls of `round` in one `attach`.
fn most_alive(round: impl for<'py> Fn(Python<'py>, Object<'py>) -> Result<()>) -> usize {
    let census = Arc::from([0]);
    let most = Python::attach(|py| {
        (0..ROUNDS).try_fold(0, |most, _| {
            round(py, counted(py, &census)?)?;
            Ok(most.max(Arc::strong_count(&census) - 1))
        })
    });
    most.unwrap()
}

#[test]
fn handles_that_a_detached_thread_drops_are_released_meanwhile() {
    support::in_fresh_process(|| {
        let (sender, receiver) = mpsc::sync_channel(100);
        thread::spawn(move || receiver.into_iter().for_each(drop));
        // Plain lists, since a call from Python into Rust would release the handles too.
        Python::attach(|py| {
            let (item, count) = (
                py.eval("object()")?,
                py.import("sys")?.getattr("getrefcount")?,
            );
            for _ in 0..ROUNDS {
                sender.send(py.list([&item])?.unbind()).unwrap();
                assert!(count.call((&item,))?.lt(300)?);
            }
            Ok(())
        })
        .unwrap();
    });
}

#[test]
fn a_nested_attach_releases_a_dropped_buffer() {
    support::in_fresh_process(|| {
        Python::attach(|py| {
            let bytes = py.eval("bytearray(8)")?;
            let view: Buffer<u8> = bytes.extract()?;
            thread::spawn(move || drop(view)).join().unwrap();
            Python::attach(|_| bytes.call_method("append", (1,)).map(drop))
        })
        .unwrap();
    });
}

#[test]
fn cycles_made_in_a_rust_loop_are_collected() {
    support::in_fresh_process(|| {
        // 3.14t puts a collection off until the process has grown by a tenth.
        let ballast = [1_u8; 4000];
        let by_call = most_alive(|py, object| {
            let list = py.list([(object, &ballast)])?;
            list.call_method("append", (&list,)).map(drop)
        });
        let by_item = most_alive(|py, object| {
            let dict = py.dict([("memory", (object, &ballast))])?;
            dict.set_item("self", &dict)
        });
        assert!(by_call.max(by_item) < ROUNDS * 2 / 3, "{by_call} {by_item}");
    });
}
