//! `first_catalog.toml` is the first release's catalog, byte for byte. Programs copied it whole.

mod once {
    use python_capi::__private::CATALOG;
    use python_capi_manifest::{Catalog, Diagnostic, Manifest, Origin, Source};

    const FIRST: &str = include_str!("first_catalog.toml");

    fn parse(text: &str) -> Result<Manifest, Vec<Diagnostic>> {
        Manifest::parse(Source::new("", text).text(), &Catalog::new(CATALOG))
    }

    #[test]
    fn it_gives_the_present_catalogs_entries() {
        let first = Source::new("", FIRST);
        let (first, headers) = (first.text(), ["\n[functions.", "\n[data."]);
        let count: usize = headers.map(|it| first.matches(it).count()).iter().sum();
        let from_windows = format!("\u{feff}{}", first.trim_end().replace('\n', "\r\n"));
        for text in [first, &from_windows] {
            let entries = parse(text).unwrap().entries;
            assert_eq!(entries.len(), count);
            for entry in entries {
                assert_eq!(entry.origin, Origin::Catalog);
                assert_eq!(first[entry.span], entry.name);
            }
        }
    }

    #[test]
    fn an_edit_to_it_is_an_error_until_it_can_take_effect() {
        let edited = FIRST.replacen("The type `object`.", "The root `object`.", 1);
        let faults = parse(&edited).map(drop).expect_err("the edit was ignored");
        let is_the_way_out = |fault: &Diagnostic| {
            let help = fault.help.as_deref().unwrap_or_default();
            help.contains("delete every `[layouts]`")
        };
        assert!(faults.iter().take(200).any(is_the_way_out), "{faults:?}");

        let (entries, _) = edited.split_once("[layouts.").unwrap();
        let first = &parse(entries).unwrap().entries[0];
        assert_eq!(first.doc.as_deref(), Some("The root `object`."));
    }
}
