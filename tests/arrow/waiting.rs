//! A producer may wait for a thread that needs the GIL. Each test hangs if it is called attached.

use arrow_array::RecordBatch;
use python_capi::Python;

use crate::{Reader, assert_says, numbers, read, reader, support, with, with_package};

#[test]
fn a_reader_of_a_slow_python_file_can_be_given_up() {
    if !support::python().has("pyarrow") {
        return support::skip("it needs pyarrow");
    }
    let setup = r"
import gc, io, time, pyarrow.csv
freed = []
class Slow(io.RawIOBase):
    reads = 0
    def __del__(self): freed.append(1)
    def readable(self): return True
    def read(self, size):
        self.reads += 1
        time.sleep(0.02)
        return b'n\n1\n' if self.reads == 1 else b'1\n' * 8 if self.reads < 20 else b''
opened = lambda: pyarrow.csv.open_csv(Slow(), pyarrow.csv.ReadOptions(block_size=16))
class Source:
    def __arrow_c_stream__(self): return opened().__arrow_c_stream__()
";
    support::in_fresh_process(|| {
        with_package("pyarrow", setup, |s| {
            for code in [
                "opened()",
                "Source()",
                "(lambda reader: reader.cast(reader.schema))(opened())",
            ] {
                drop(read::<Reader>(s, code)?);
                assert_says(read::<RecordBatch>(s, code), "in one chunk");
                // pyarrow may go on reading ahead, and crashes if the process ends meanwhile.
                s.run("while len(freed) < 2: gc.collect(); time.sleep(0.02)\nfreed.clear()")?;
            }
            Ok(())
        });
    });
}

fn wait_for_a_thread_that_attaches() {
    let work = || Python::attach(|py| py.run("import gc; gc.collect()"));
    std::thread::spawn(work).join().unwrap().unwrap();
}

#[test]
fn a_rust_reader_may_wait_as_it_reads_and_as_it_is_dropped() {
    struct Waits;
    impl Drop for Waits {
        fn drop(&mut self) {
            wait_for_a_thread_that_attaches();
        }
    }
    let waiting = || {
        reader([Waits].into_iter().map(|waits| {
            drop(waits);
            Ok(numbers([1]))
        }))
    };
    // A consumer that keeps the GIL, as a function of `PYFUNCTYPE` does. `get_next` is the second word.
    let setup = "
from ctypes import *
def first_length(offer):
    capsule, array = offer.__arrow_c_stream__(), (c_int64 * 10)()
    pointer = PYFUNCTYPE(c_void_p, py_object, c_char_p)(('PyCapsule_GetPointer', pythonapi))
    stream = pointer(capsule, b'arrow_array_stream')
    get_next = PYFUNCTYPE(c_int, c_void_p, c_void_p)(cast(stream, POINTER(c_void_p))[1])
    assert get_next(stream, array) == 0
    return array[0]
";
    support::in_fresh_process(|| {
        with(setup, |s| {
            s.set("unread", waiting())?;
            s.set("stream", waiting())?;
            s.run("del unread; assert first_length(stream) == 1")
        });
    });
}
