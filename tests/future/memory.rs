//! Memory over many round trips.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use python_capi::Python;

use crate::support::{self, block_on};
use crate::{Script, finish};

/// How many round trips each way to make, in place of the usual few.
const ROUND_TRIPS: &str = "PYTHON_CAPI_ROUND_TRIPS";

static BYTES: AtomicIsize = AtomicIsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: the caller gives a layout whose size is not zero.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: the caller gives a block that `alloc` took from `System` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn memory_is_flat() {
    let count = std::env::var(ROUND_TRIPS).map_or(2000, |it| it.parse().expect(ROUND_TRIPS));
    let limit = std::time::Duration::from_secs(120 + count / 500);
    let output = support::fresh().time_limit(limit).run(|| {
        let script = Script::new("async def job(n): return [await woken_by_rust(), 1 / (n % 10)]");
        // Python awaits a Rust future that awaits Python, and is woken through the relay.
        script.define("woken_by_rust", || async {
            Python::attach(|py| py.import("asyncio")?.call_method("sleep", (0,))?.into_future())?.await
        });
        let measure = |count: u64| {
            for _ in 0..count / 100 {
                let batch: Vec<_> = script.with(|scope| {
                    let job = scope.eval("job")?;
                    (0..100).map(|n| job.call((n,))?.into_future()).collect()
                });
                assert_eq!(batch.into_iter().map(block_on).filter(Result::is_err).count(), 10);
            }
            finish(script.task("echo(0)"));
            let blocks: isize = script.eval("(gc.collect(), sys.getallocatedblocks())[1]");
            (blocks, BYTES.load(Relaxed))
        };
        let (before, after) = (measure(500), measure(count));
        println!("{count} round trips: Python's blocks and Rust's bytes went from {before:?} to {after:?}");
        assert!(after.0 - before.0 < 1000 && after.1 - before.1 < 16_000);
    });
    if let Some(output) = output {
        print!("{}", output.success().stdout);
    }
}
