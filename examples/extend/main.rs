//! Calls a private CPython function that the catalog lacks. All it takes is `symbols.toml`.

use python_capi::{Python, Result, python_capi};

python_capi::allow_static_python!();

// No compiler can check the manifest's `safe = true`, so we vouch for it.
#[python_capi(manifest = "examples/extend/symbols.toml", unsafe(vouch))]
struct Private;

fn main() -> Result<()> {
    Python::attach(|py| {
        let (a, b) = (py.eval("6 ** 40")?, py.eval("10 ** 30")?);
        println!("gcd(6 ** 40, 10 ** 30) = {}", Private::gcd(py, &a, &b)?);

        if let Err(error) = Private::gcd(py, &a, &py.eval("'ten'")?) {
            println!("gcd(6 ** 40, 'ten') fails with {error}");
        }
        Ok(())
    })
}
