//! Reading the last of 32 locals: by index, and through `f_locals`.
//!
//! ```sh
//! PYTHON_CAPI_PYTHON=3.12 cargo bench --bench frame
//! ```
//!
//! It fails if a read by index allocates, or is not 10 times faster (4 times from 3.13).

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use python_capi::frame::{self, Hook, Locals};
use python_capi::{CApi, Error, Object, Python, Result};

python_capi::allow_static_python!();

const ROUNDS: usize = 200;
const READS: u32 = 2000;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: everything is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller gives a layout whose size is not zero.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller gives a block that `alloc` took from `System` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Lowers `best` to this round's nanoseconds a call.
#[inline(never)]
fn time<T>(best: &mut f64, mut call: impl FnMut() -> Result<T>) -> Result<()> {
    let start = Instant::now();
    for _ in 0..READS {
        black_box(&call()?);
    }
    *best = best.min(start.elapsed().as_secs_f64() * 1e9 / f64::from(READS));
    Ok(())
}

/// Rust's allocations, and the most bytes that Python had allocated at once, during `work`.
fn allocations(py: Python<'_>, work: impl FnOnce() -> Result<()>) -> Result<(usize, usize)> {
    let tracemalloc = py.import("tracemalloc")?;
    let peak = tracemalloc.getattr("get_traced_memory")?;
    tracemalloc.call_method("start", ())?;
    tracemalloc.call_method("clear_traces", ())?;
    let before = ALLOCATIONS.load(Relaxed);
    work()?;
    let in_rust = ALLOCATIONS.load(Relaxed) - before;
    let (_, in_python): (usize, usize) = peak.call(())?.extract()?;
    tracemalloc.call_method("stop", ())?;
    Ok((in_rust, in_python))
}

fn reads<'py>(py: Python<'py>, (frame,): (Object<'py>,)) -> Result<()> {
    let locals = Locals::of(&frame)?;
    let index = frame::slot_index(locals.code(), "v31")?.unwrap();
    let (attribute, name) = (
        py.eval("'f_locals'")?,
        frame::slot_names(locals.code())?.get_item(index)?,
    );
    let by_index = || black_box(&locals).get(black_box(index));
    let with_new_view = || Locals::of(black_box(&frame))?.get(black_box(index));
    let by_name =
        || CApi::PyObject_GetItem(py, &CApi::PyObject_GetAttr(py, &frame, &attribute)?, &name);
    assert!(by_index()?.value().unwrap().is(&by_name()?));

    let [mut indexed, mut viewed, mut named] = [f64::MAX; 3];
    for _ in 0..ROUNDS {
        time(&mut indexed, by_index)?;
        time(&mut viewed, with_new_view)?;
        time(&mut named, by_name)?;
    }
    let allocated = allocations(py, || {
        (0..READS).try_for_each(|_| with_new_view().map(drop))
    })?;
    println!(
        "by index          {indexed:6.1} ns  ({:.0}x)",
        named / indexed
    );
    println!("new view and read {viewed:6.1} ns");
    println!("f_locals[name]    {named:6.1} ns");
    println!(
        "allocated         {} times in Rust, {} bytes in Python",
        allocated.0, allocated.1
    );

    let target = if py.library().version().minor() < 13 {
        10.0
    } else {
        4.0
    };
    if named / indexed < target || allocated != (0, 0) {
        return Err(Error::other(format!(
            "the target is {target}x, with no allocation"
        )));
    }
    Ok(())
}

fn hook_cost(py: Python<'_>) -> Result<()> {
    let function = py.eval("lambda: None")?;
    let [mut plain, mut hooked] = [f64::MAX; 2];
    for _ in 0..ROUNDS {
        time(&mut plain, || function.call(()))?;
        let _hook = Hook::install(py, |_, _| Ok(()))?;
        time(&mut hooked, || function.call(()))?;
    }
    println!("an empty hook     {:6.1} ns a call", hooked - plain);
    Ok(())
}

fn main() -> Result<()> {
    Python::attach(|py| {
        let library = py.library();
        println!(
            "Python {}{}",
            library.version(),
            if library.is_free_threaded() { "t" } else { "" }
        );
        let assignments: String = (0..32).map(|n| format!("    v{n} = object()\n")).collect();
        py.run(&format!(
            "import sys\ndef subject():\n{assignments}    reads(sys._getframe())"
        ))?;
        py.function("reads")
            .add_to(&py.import("__main__")?, reads)?;
        py.run("subject()")?;
        if library.version().minor() >= 9 {
            hook_cost(py)
        } else {
            Ok(())
        }
    })
}
