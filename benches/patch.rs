//! What a patch that calls the original adds to `ndarray[0]`.
//!
//! `cargo bench --bench patch`, with a Python that has numpy. The contestants take turns, and each
//! one's quickest round counts. It fails if the Rust replacement misses a target.

use std::process::ExitCode;

use python_capi::patch::Patch;
use python_capi::{Object, Python, Result};

python_capi::allow_static_python!();

const ROUNDS: usize = 200;
const MOST_ADDED_NS: f64 = 60.0;
const LEAST_SPEED_UP: f64 = 3.0;

fn main() -> Result<ExitCode> {
    Python::attach(|py| {
        let rivals = py.load_source("rivals", include_str!("patch_rivals.py"))?;
        let ndarray = py.import("numpy")?.getattr("ndarray")?;
        let builder = Patch::builder(&ndarray, "__getitem__");
        let time = || rivals.call_method("nanoseconds", ())?.extract::<f64>();
        let patched = |patch: Patch| -> Result<f64> {
            let nanoseconds = time()?;
            patch.revert(py).map(|()| nanoseconds)
        };
        let in_python: Object<'_> =
            rivals.call_method("calling", (ndarray.getattr("__getitem__")?,))?;

        let mut best = [f64::INFINITY; 4];
        for _ in 0..ROUNDS {
            let in_rust = builder.clone();
            let round = [
                time()?,
                patched(in_rust.replace_with(|py, original, args, keywords| {
                    original.call(py, args, keywords)
                })?)?,
                patched(builder.clone().replace(&in_python)?)?,
                rivals
                    .call_method("nanoseconds_with_ctypes", ())?
                    .extract()?,
            ];
            best = std::array::from_fn(|index| best[index].min(round[index]));
        }

        let [plain, rust, _, ctypes] = best;
        let flavour = if py.library().is_free_threaded() {
            "t"
        } else {
            ""
        };
        println!("ndarray[0] on Python {}{flavour}", py.library().version());
        let names = ["unpatched", "Rust closure", "Python function", "ctypes"];
        for (name, nanoseconds) in names.iter().zip(best) {
            println!(
                "{name:16} {nanoseconds:6.1} ns  {:+6.1}",
                nanoseconds - plain
            );
        }
        println!(
            "the Rust closure is {:.1}x as fast as ctypes",
            ctypes / rust
        );
        if rust - plain <= MOST_ADDED_NS && ctypes / rust >= LEAST_SPEED_UP {
            return Ok(ExitCode::SUCCESS);
        }
        println!("missed: at most +{MOST_ADDED_NS} ns, and at least {LEAST_SPEED_UP}x");
        Ok(ExitCode::FAILURE)
    })
}
