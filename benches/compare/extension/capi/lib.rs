//! The benchmark's extension, as python-capi's manual has it written.

mod calls;
mod conversions;
#[path = "../holders.rs"]
mod holders;
#[cfg(feature = "records")]
#[path = "../orders.rs"]
mod orders;
#[cfg(feature = "records")]
#[path = "../../../../examples/rust_json/reader.rs"]
mod reader;
#[cfg(feature = "records")]
mod records;
#[cfg(feature = "records")]
#[path = "../../../../examples/rust_json/shared.rs"]
mod shared;

use python_capi::{Object, Result};

python_capi::extension!(subject, init);

fn init(module: &Object<'_>) -> Result<()> {
    #[cfg(feature = "records")]
    records::add_to(module)?;
    calls::add_to(module)?;
    conversions::add_to(module)
}
