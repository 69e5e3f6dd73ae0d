//! Whether repeated calls move the interpreter's total.
//!
//! On a debug build the total is of references. Other builds count only blocks of memory, which
//! still shows a fresh object that leaks, in the functions that the debug build's version lacks.

use std::collections::BTreeSet;

use python_capi::{Object, Python, Result, python_capi};

use crate::arguments::Values;
use crate::listing::{SAFE, Wrapper};
use crate::support;
use crate::sweep::{Case, call};

/// Whether the total should stand still for this wrapper on this build.
pub fn can_judge(wrapper: &str) -> bool {
    let python = support::python();
    match wrapper {
        // These builds put off freeing memory.
        _ if python.free_threaded => false,
        // It keeps its argument, and nothing can take that back.
        "PyCodec_Register" => python.minor >= 10,
        _ => true,
    }
}

/// Some cases from all over the set.
pub fn sample(cases: &BTreeSet<Case>) -> Vec<Case> {
    cases
        .iter()
        .step_by(cases.len() / 24 + 1)
        .cloned()
        .collect()
}

/// How far one round of `cases` moves the total. Caches fill in the first rounds, whereas a wrong
/// contract moves it in every one, so the first round that stands still settles it.
pub fn drift(values: &Values<'_>, wrapper: &Wrapper, cases: &[Case]) -> Result<i64> {
    let total = values.module.getattr("total")?;
    let mut drift = 0;
    for _ in 0..if cases.is_empty() { 0 } else { 8 } {
        let before: i64 = total.call(())?.extract()?;
        for case in cases {
            _ = call(values, wrapper, case);
        }
        drift = total.call(())?.extract::<i64>()? - before;
        if drift == 0 {
            break;
        }
    }
    Ok(drift)
}

#[python_capi(manifest = "tests/catalog/mutants.toml", unsafe(vouch))]
struct Mutants;

pub const MUTANTS: &[Wrapper] = wrappers! { Mutants
    fn PyObject_Repr(py: Python, object: &Object) -> Result<Object>;
    fn PyImport_GetModuleDict(py: Python) -> Result<Object>;
    fn PyList_SetItem(py: Python, list: &Object, index: isize, item: &Object) -> Result<()>;
    fn PyObject_Call(py: Python, callable: &Object, args: &Object, kwargs: &Object) -> Result<Object>;
};

#[test]
fn a_wrong_contract_moves_the_total() {
    if !support::python().debug {
        return support::skip("it needs a debug build");
    }
    support::in_fresh_process(|| {
        Python::attach(|py| {
            let values = Values::load(py)?;
            // Spare references, so that a mutant which releases too many frees nothing.
            let shared = [py.eval("__import__('sys').modules")?, py.none()?];
            shared
                .iter()
                .cycle()
                .take(200)
                .cloned()
                .for_each(std::mem::forget);

            let (list, none) = (values.position("list"), values.position("None"));
            let expected = [
                (vec![0, list], 1),
                (vec![0], -1),
                (vec![0, list, 0, none], -1),
            ];
            for (mutant, (case, moved)) in MUTANTS.iter().zip(expected) {
                let right = SAFE
                    .iter()
                    .find(|wrapper| wrapper.name == mutant.name)
                    .unwrap();
                let cases = [case];
                assert_eq!(drift(&values, right, &cases)?, 0, "{}", right.name);
                assert_eq!(drift(&values, mutant, &cases)?, moved, "{}", mutant.name);
            }
            Ok(())
        })
        .unwrap();
    });
}
