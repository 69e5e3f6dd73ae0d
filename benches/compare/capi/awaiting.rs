//! Round trips between Rust's futures and asyncio.

#[path = "../harness.rs"]
#[allow(dead_code, reason = "the rest is for the operations")]
mod harness;

use harness::{measure, measure_batch};
use python_capi::{Error, Python, Result};
use tokio::runtime::Runtime;

fn main() -> Result<()> {
    let runtime = Runtime::new()?;
    Python::attach(|py| py.run(include_str!("../awaiting.py")))?;
    for (name, count) in harness::requests() {
        let result = match name.as_str() {
            "python" => await_python(&runtime, count)?,
            _ => Python::attach(|py| await_rust(py, &runtime, &name, count))?,
        };
        assert_eq!(result, 7);
    }
    Ok(())
}

fn await_python(runtime: &Runtime, count: u64) -> Result<i64> {
    let echo = Python::attach(|py| Ok(py.eval("echo")?.unbind()))?;
    Ok(measure(count, || {
        let task = Python::attach(|py| echo.bind(py).call((7,))?.into_future())?;
        let result = runtime.block_on(task)?;
        Python::attach(|py| result.into_object(py).extract())
    }))
}

fn await_rust(py: Python<'_>, runtime: &Runtime, name: &str, count: u64) -> Result<i64> {
    let (make, runtime) = (py.function("make"), runtime.handle().clone());
    let make = match name {
        "ready" => make.build(|py, ()| py.awaitable(async { Ok(7) }))?,
        "spawned" => make.build(move |py, ()| {
            let runtime = runtime.clone();
            py.awaitable(async move { runtime.spawn(async { 7 }).await.map_err(Error::other) })
        })?,
        _ => panic!("no operation is named {name}"),
    };
    let drive = py.eval("drive")?;
    measure_batch(count, |count| drive.call((&make, count))).extract()
}
