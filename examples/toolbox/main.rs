//! One extension file for every Python.
//!
//! ```sh
//! cargo build --example toolbox
//! cp target/debug/examples/libtoolbox.so toolbox.so   # on Windows: toolbox.dll to toolbox.pyd
//! python3 -c 'import toolbox; print(toolbox.add(1, 2))'
//! ```

mod awaiting;
mod frames;
mod journal;
mod native;
mod patching;
mod worker;

use python_capi::{Exception, Handle, Object, Result};

python_capi::extension!(toolbox, init);

fn init(module: &Object<'_>) -> Result<()> {
    module.setattr("__doc__", "What python-capi can do, from Python.")?;
    let add = module
        .py()
        .function("add")
        .doc("Adds two 64-bit integers.")
        .param("a")
        .param("b");
    add.add_to(module, |_, (a, b): (i64, i64)| {
        let overflow = || Exception::OverflowError.error("the sum does not fit in 64 bits");
        a.checked_add(b).ok_or_else(overflow)
    })?;
    let in_background = module.py().function("in_background").param("function");
    in_background
        .doc("Has a Rust thread call `function`, and returns the result.")
        .add_to(module, |py, (function,): (Handle,)| {
            py.detach(|| worker::call(function))
        })?;
    awaiting::add_to(module)?;
    patching::add_to(module)?;
    frames::add_to(module)?;
    journal::add_to(module)?;
    native::add_to(module)
}
