//! Which entries `python` accepts, and who gets a fallback.

use fastrand::Rng;

use crate::{messages, parse};

#[test]
fn what_works_from_the_minimum_on_is_accepted() {
    let text = "python = '3.9'
        [functions]
        PyLong_FromLong = {}
        PyLong_AsInt = {}
        PyDict_GetItemRef = { optional = true }
        from_there = { signature = 'fn()', since = '3.9', except = '3.8' }
        for_a_platform = { signature = 'fn()', only = 'windows' }
        rescued = { signature = 'fn()', until = '3.10', safe = true, fallback = 'crate::f' }
        either_name = { symbol = ['PyLong_AsInt', '_PyLong_AsInt'], signature = 'fn(*mut PyObject) -> c_int' }
        on_our_word = { symbol = 'PyLong_AsInt', signature = 'fn(*mut PyObject) -> c_int', since = '3.7' }
        [fields]
        to_the_newest = { struct = 'S', type = 'c_int', offset = { '3.9-3.15' = 8 } }
        [constants]
        IN_RUST = { type = 'c_int', value = 1, since = '3.13', only = 'debug' }";
    assert_eq!(messages(text), [""; 0]);
    assert_eq!(parse(text).unwrap().python, Some(9));
}

/// Compares with a plain search through the versions, and tries each remedy.
#[test]
fn an_entry_is_refused_exactly_when_a_version_lacks_it() {
    let (mut random, mut refused) = (Rng::with_seed(1), 0);
    for _ in 0..500 {
        let (minimum, since, except) = (random.u8(7..17), random.u8(7..14), random.u8(7..17));
        let until = random.bool().then(|| random.u8(since + 2..18));
        let until_key = until.map_or(String::new(), |until| format!("until = '3.{until}'"));
        let text = |minimum: u8, remedy: &str| {
            format!(
                "python = '3.{minimum}'\n[functions.f]\nsignature = 'fn()'\nsafe = true
                 since = '3.{since}'\nexcept = '3.{except}'\n{until_key}\n{remedy}"
            )
        };
        let lacks = |minor| minor < since || minor == except || until.is_some_and(|it| minor >= it);

        let rescued = parse(&text(minimum, "fallback = 'crate::f'")).unwrap();
        let versions = rescued.entries[0].lacking(minimum);
        assert!(
            (7..30).all(|minor| versions.contains(minor) == (minor >= minimum && lacks(minor)))
        );
        parse(&text(minimum, "optional = true")).unwrap();

        let faults = parse(&text(minimum, "")).err().unwrap_or_default();
        assert_eq!(faults.len(), usize::from((minimum..30).any(lacks)));
        let Some(fault) = faults.first() else {
            continue;
        };
        refused += 1;
        let raised = fault
            .help
            .as_ref()
            .unwrap()
            .split_once("raise `python` to \"3.");
        assert_eq!(raised.is_none(), until.is_some());
        if let Some((_, minor)) = raised {
            let minor: u8 = minor.trim_end_matches('"').parse().unwrap();
            assert!(parse(&text(minor, "")).is_ok() && parse(&text(minor - 1, "")).is_err());
        }
    }
    assert!(
        (100..450).contains(&refused),
        "{refused} of 500: too one-sided"
    );
}

#[test]
fn those_who_get_a_fallback_are_named() {
    for (keys, expected) in [
        ("", "any Python that lacks it"),
        ("since = '3.8'", "Python 3.7"),
        (
            "since = '3.10'\nexcept = '3.12'\nuntil = '3.15'",
            "Python 3.7 to 3.9, 3.12, 3.15 and later",
        ),
        (
            "since = '3.13'\nonly = 'free-threaded'",
            "Python 3.7 to 3.12, and any other that lacks it",
        ),
    ] {
        let text =
            format!("[functions.f]\nsignature = 'fn()'\nsafe = true\nfallback = 'a::f'\n{keys}");
        assert_eq!(
            parse(&text).unwrap().entries[0].fallback_builds().unwrap(),
            expected
        );
    }
    let without = parse("[functions.PyDict_GetItemRef]").unwrap();
    assert_eq!(without.entries[0].fallback_builds(), None);
}
