//! What a call of a `NativeFn` costs beside a bare pointer to the same code, and how it scales.
//!
//! `cargo bench --bench native`. The function is numba's if the Python has numba, else Rust's own
//! seen through ctypes. It exits with 1 if a target is missed, which a busy machine can cause.

use std::hint::black_box;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use python_capi::native::{Callable, NativeFn};
use python_capi::{Python, Result};

python_capi::allow_static_python!();

type Unary = fn(f64) -> f64;

/// Few enough that a run fits between two of the scheduler's interruptions.
const CALLS: u32 = 100_000;
const ROUNDS: usize = 1000;
const MOST_OVERHEAD: f64 = 1.1;
const LEAST_SCALING: f64 = 1.7;

extern "C" fn square(x: f64) -> f64 {
    x * x
}

/// Nanoseconds a call.
#[inline(never)]
fn time(calls: u32, call: impl Fn(f64) -> f64) -> f64 {
    let start = Instant::now();
    // With the counter as the argument, the compiler gives each contestant a different loop.
    for _ in 0..calls {
        black_box(call(black_box(1.5)));
    }
    start.elapsed().as_secs_f64() * 1e9 / f64::from(calls)
}

/// Nanoseconds a call, from the first thread's start to the last one's end.
fn time_on_threads(threads: u32, function: &NativeFn<Unary>) -> f64 {
    let arrived = AtomicU32::new(0);
    let work = || {
        // Threads take longer to start than the calls take, so they wait for each other.
        arrived.fetch_add(1, Ordering::Relaxed);
        while arrived.load(Ordering::Relaxed) < threads {
            std::thread::yield_now();
        }
        let start = Instant::now();
        time(CALLS, |x| function.call((x,)));
        (start, Instant::now())
    };
    let (start, end) = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        let own = work();
        let spans = others.into_iter().map(|other| other.join().unwrap());
        spans.fold(own, |all, one| (all.0.min(one.0), all.1.max(one.1)))
    });
    (end - start).as_secs_f64() * 1e9 / f64::from(CALLS * threads)
}

fn main() -> Result<ExitCode> {
    let (native, address, source) = Python::attach(|py| {
        let source = match py.import("numba") {
            Ok(numba) => numba.call_method("njit", (py.eval("lambda x: x * x")?,))?,
            Err(_) => NativeFn::<Unary>::from_fn(square).to_ctypes(py)?,
        };
        println!("Python {}, {source}", py.library().version());
        let native: NativeFn<Unary> = source.extract()?;
        py.run("import ctypes")?;
        let address_of = py.eval("lambda f: ctypes.cast(f, ctypes.c_void_p).value")?;
        let address: usize = address_of.call((native.to_ctypes(py)?,))?.extract()?;
        Ok((native, address, source.unbind()))
    })?;
    // SAFETY: `native` checked the type of the code at this address, and keeps it alive.
    let bare = unsafe { std::mem::transmute::<usize, extern "C" fn(f64) -> f64>(address) };
    let callable: Callable<Unary> = Python::attach(|py| source.bind(py).extract())?;
    let through_python = |py: Python<'_>| {
        let call = |x: f64| source.bind(py).call((x,))?.extract();
        Ok(time(CALLS / 100, |x| call(x).unwrap()))
    };

    let contestants: [(&str, &dyn Fn() -> f64); 6] = [
        ("bare function pointer", &|| time(CALLS, |x| bare(x))),
        ("NativeFn::call", &|| time(CALLS, |x| native.call((x,)))),
        ("Callable::call, native", &|| {
            time(CALLS, |x| callable.call((x,)).unwrap())
        }),
        ("through Python, attached", &|| {
            Python::attach(through_python).unwrap()
        }),
        ("NativeFn::call, 1 thread", &|| time_on_threads(1, &native)),
        ("NativeFn::call, 2 threads", &|| time_on_threads(2, &native)),
    ];
    // Taking turns and keeping the best keeps other load out of the ratios.
    let mut best = [f64::INFINITY; 6];
    for _ in 0..ROUNDS {
        for (best, (_, run)) in best.iter_mut().zip(contestants) {
            *best = best.min(run());
        }
    }
    for (best, (name, _)) in best.iter().zip(contestants) {
        println!("{name:<28}{best:>8.2} ns");
    }
    let (overhead, scaling) = (best[1] / best[0], best[4] / best[5]);
    println!("cost beside a bare pointer  {overhead:>8.2}x (target: at most {MOST_OVERHEAD})");
    println!("throughput of two threads   {scaling:>8.2}x (target: at least {LEAST_SCALING})");
    Ok(ExitCode::from(u8::from(
        overhead > MOST_OVERHEAD || scaling < LEAST_SCALING,
    )))
}
