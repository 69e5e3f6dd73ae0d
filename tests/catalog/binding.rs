//! The catalog's extent.

use python_capi::{CApi, Python};

#[test]
fn every_symbol_binds() {
    Python::attach(|_| CApi::bind_all()).unwrap();
}

mod once {
    use std::fs;

    use python_capi_manifest::{Entry, Item, Safety};

    use crate::support;

    #[test]
    fn the_manual_gives_the_true_figures() {
        let entries = crate::entries();
        let functions = Vec::from_iter(entries.iter().filter_map(|entry| match &entry.item {
            Item::Function(function) => Some(function),
            _ => None,
        }));
        let wrappers = Vec::from_iter(
            functions
                .iter()
                .filter_map(|function| function.wrapper.as_ref()),
        );
        let safe = wrappers
            .iter()
            .filter(|wrapper| matches!(wrapper.safety, Safety::Safe(_)))
            .count();
        let fixed = functions
            .iter()
            .filter(|function| !function.signature.variadic)
            .count();
        assert!(safe >= 550 && wrappers.len() * 100 >= fixed * 95);

        let manual = fs::read_to_string(support::root().join("docs/catalog.md")).unwrap();
        for (what, count) in [
            ("Functions with a safe wrapper", safe),
            ("Functions with an `unsafe` wrapper", wrappers.len() - safe),
            (
                "Functions with a typed symbol only",
                functions.len() - wrappers.len(),
            ),
            (
                "Functions with a [fallback](#fallbacks)",
                entries.iter().filter_map(Entry::fallback).count(),
            ),
            (
                "Data",
                entries
                    .iter()
                    .filter(|entry| matches!(entry.item, Item::Data(_)))
                    .count(),
            ),
        ] {
            let row = format!("| {what} | {count} |");
            assert!(manual.contains(&row), "docs/catalog.md should say {row}");
        }
    }

    #[test]
    fn every_entry_is_described() {
        let bare = crate::entries()
            .into_iter()
            .filter(|entry| entry.doc.is_none());
        assert_eq!(Vec::from_iter(bare.map(|entry| entry.name)), [""; 0]);
    }
}
