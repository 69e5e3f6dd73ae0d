//! Mistakes are compile errors on the user's own tokens. `TRYBUILD=overwrite` rewrites the snapshots.

use crate::support;

#[test]
fn rustc_says_what_the_snapshots_do() {
    if support::EMULATOR.is_some() {
        return support::skip("it compares the messages of this machine's compiler");
    }
    trybuild::TestCases::new().compile_fail("tests/class/ui/*.rs");
}
