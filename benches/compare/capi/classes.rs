//! Python uses a Rust class and function. `pyo3/classes.rs` is its twin.

#[path = "../harness.rs"]
#[allow(dead_code, reason = "the rest is for the operations")]
mod harness;

use python_capi::{Python, Result};

struct Counter {
    total: i64,
}

#[python_capi::class]
impl Counter {
    #[python(new)]
    fn new(#[python(default = 0)] start: i64) -> Self {
        Self { total: start }
    }

    fn add(&mut self, by: i64) -> i64 {
        self.total += by;
        self.total
    }

    #[python(get)]
    fn total(&self) -> i64 {
        self.total
    }

    fn __len__(&self) -> usize {
        self.total as usize
    }
}

#[python_capi::function]
fn scale(x: i64, #[python(default = 1)] by: i64, #[python(default = 0)] plus: i64) -> i64 {
    x * by + plus
}

fn main() -> Result<()> {
    Python::attach(|py| {
        py.run(include_str!("../classes.py"))?;
        let module = py.new_module("subjects")?;
        module.add::<Counter>()?;
        module.add::<scale>()?;
        for (name, count) in harness::requests() {
            let drive = py.eval(&name)?;
            let last = harness::measure_batch(count, |count| drive.call((&module, count)));
            assert_eq!(last.extract::<i64>()?, 3000);
        }
        Ok(())
    })
}
