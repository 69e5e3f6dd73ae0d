//! What takes the place of `mod.rs` without the feature `embedding`: Python is only ever joined.

use super::exit::gate;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::library::host;

/// Joins the Python that is running.
pub(super) fn ensure_started() -> Result<()> {
    host::join(explain).map_err(Error::from_load)?;
    match CApi::Py_IsFinalizing()? {
        true => Err(gate::finalized()),
        false => Ok(()),
    }
}

fn explain(refusal: Option<&str>) -> String {
    match refusal {
        Some(reason) => format!("the Python that runs in this process cannot be used: {reason}"),
        None => "no Python is running in this process; to find and start one, turn on \
                 python-capi's Cargo feature `embedding`"
            .to_owned(),
    }
}

#[inline]
pub(super) fn is_starting_thread() -> bool {
    false
}
