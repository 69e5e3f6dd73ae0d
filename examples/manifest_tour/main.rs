//! Two tables in capsules, a struct's fields, a constant and a variadic, all from `symbols.toml`.
#![forbid(unsafe_code)]

use python_capi::{Python, Result, python_capi};

python_capi::allow_static_python!();

#[python_capi(manifest = "examples/manifest_tour/symbols.toml", unsafe(vouch))]
struct Api;

fn main() -> Result<()> {
    Python::attach(|py| {
        println!("date: {}", Api::PyDate_FromDate(py, 2024, 2, 29)?);
        println!("array: {}", Api::PyArray_Arange(py, 0.0, 2.0, 0.5)?);

        let code = py.eval("(lambda a, b, c: (yield)).__code__")?;
        let count = Api::co_argcount(py, &code)?;
        println!("arguments: {}", Api::text_of_count(py, count)?);
        let is_generator = Api::co_flags(py, &code)? & Api::CO_GENERATOR != 0;
        println!("generator: {is_generator}");
        Ok(())
    })
}
