//! What the code of `#[derive(FromPython)]` and `#[derive(IntoPython)]` calls.

pub(crate) mod hint;
pub(crate) mod nesting;
pub(crate) mod record;
pub(crate) mod variant;
