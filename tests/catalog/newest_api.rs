//! The example `newest_api`.

use std::fs;
use std::process::Command;

use python_capi::__private::CATALOG;
use python_capi_manifest::Catalog;

use crate::support;

#[test]
fn it_prints_the_same_on_every_version() {
    let last = match support::python().has("scipy") {
        true => "cbrt(27) = 3.000000",
        false => "no SciPy",
    };
    let expected = format!(
        "starts with to: true\ncounts: {{'to': 2, 'be': 2, 'or': 1, 'not': 1}}, and the list is []\n\
         to: Some(2)\nquestion: None\npopped: Some(1)\nstill there: false\njoined: b'a-b'\n\
         -2 has the sign -1 and the bytes [ff, ff, fe]\nas a u64: <class 'ValueError'>\n\
         class: collections.Counter\nhost.letters: Some(Counter({{'a': 2}}))\nhost.digits: None\n{last}\n"
    );
    let output = support::run(&mut Command::new(support::example("newest_api")));
    assert_eq!(output.success().stdout, expected);
}

mod once {
    use super::*;

    #[test]
    fn it_calls_twenty_functions_that_3_12_lacks() {
        let source =
            fs::read_to_string(support::root().join("examples/newest_api/main.rs")).unwrap();
        let catalog = Catalog::new(CATALOG);
        let called = catalog
            .names()
            .filter(|name| source.contains(&format!("Api::{name}(")));
        let entries = called.filter_map(|name| catalog.get(name));
        let newest = entries.filter(|it| !it.has_version(12) && it.has_version(14));
        assert!(newest.count() >= 20);
    }
}
