//! Keys and members of sets that differ on one side are never merged on the other.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, UNIX_EPOCH};

use python_capi::IntoPython;

use crate::{assert_says, with};

const MERGED: &str = "ValueError: expected keys that stay distinct when converted";

#[test]
fn keys_that_python_would_merge_are_refused() {
    let times = |step: u64| (0..10_000).map(move |n| UNIX_EPOCH + Duration::from_nanos(n * step));
    with("", |s| {
        let map = BTreeMap::from_iter(times(100).zip(0..));
        let set = BTreeSet::from_iter(times(100));
        for outcome in [
            (&map).into_python(s.py),
            (&set).into_python(s.py),
            HashMap::<_, i32>::from_iter(map).into_python(s.py),
            HashSet::<_>::from_iter(set).into_python(s.py),
        ] {
            assert_says(outcome, "only 1000 of 10000 differ");
        }
        assert_says(BTreeSet::from([None, Some(())]).into_python(s.py), MERGED);
        let apart = BTreeSet::from_iter(times(1000));
        assert_eq!(apart.into_python(s.py)?.len()?, 10_000);
        // This one stands for `{…}`, where a later pair replaces an earlier one.
        assert_eq!(s.py.dict([(1, 2), (1, 3)])?.to_string(), "{1: 3}");
        Ok(())
    });
}

#[cfg(feature = "serde")]
mod through_serde {
    use std::net::IpAddr;
    use std::path::PathBuf;

    use python_capi::Serde;
    use serde::{Deserialize, Serialize};
    use serde_json::Value;

    use super::*;
    use crate::read;

    #[derive(Serialize, Deserialize)]
    struct Open {
        id: i8,
        #[serde(flatten)]
        rest: BTreeMap<String, i8>,
    }

    #[test]
    fn keys_that_rust_would_merge_are_refused() {
        #[derive(PartialEq, Eq, Hash, Deserialize)]
        enum Side {
            Buy,
        }
        #[derive(PartialEq, Eq, Hash, Deserialize)]
        struct Id {
            id: i8,
        }
        let setup = "
day, text = date(2020, 1, 1), '2020-01-01'
Side, Row = enum.Enum('Side', 'Buy'), collections.namedtuple('Row', 'id rest')
";
        with(setup, |s| {
            macro_rules! refused {
                ($($ty:ty: $code:literal,)*) => {$(
                    assert_says(read::<Serde<$ty>>(s, $code), MERGED);
                )*};
            }
            refused! {
                BTreeMap<String, i64>: "{day: 1, text: 2}",
                Value: "[{day: 1, text: 2}]",
                Open: "{'id': 0, day: 1, text: 2}",
                BTreeMap<(i8, String), i8>: "{(1, day): 1, (1, text): 2}",
                BTreeSet<String>: "{day, text}",
                HashSet<String>: "[day, text]",
                HashSet<Vec<u8>>: "{b'a', (97,)}",
                HashMap<PathBuf, i8>: "{'a': 1, 'a/': 2}",
                HashMap<IpAddr, i8>: "{'::1': 1, '0::1': 2}",
                HashMap<Side, i8>: "{Side.Buy: 1, 'Buy': 2}",
                HashSet<Id>: "{Row(1, 2), Row(1, 3)}",
            }
            let apart = "{((1,), (2, 3)), ((1, 2), (3,)), ((12,), (3,))}";
            let Serde(apart): Serde<HashSet<Vec<Vec<u8>>>> = read(s, apart)?;
            let Serde(repeated): Serde<HashSet<String>> = read(s, "[text, text]")?;
            let Serde(listed): Serde<Vec<String>> = read(s, "[day, text]")?;
            assert_eq!((apart.len(), repeated.len(), listed.len()), (3, 1, 2));
            assert_says(read::<Serde<(i8, i8)>>(s, "{1, 2}"), "got set");
            Ok(())
        });
    }

    #[test]
    fn keys_that_python_would_merge_are_refused() {
        #[derive(PartialEq, Eq, Hash, Serialize)]
        #[serde(untagged)]
        enum Key {
            Number(i8),
            Flag(bool),
        }
        with("", |s| {
            let map = HashMap::from([(Key::Number(1), 1), (Key::Flag(true), 2)]);
            assert_says(Serde(map).into_python(s.py), MERGED);
            let rest = [("id".to_owned(), 2)].into();
            assert_says(Serde(Open { id: 1, rest }).into_python(s.py), MERGED);
            Ok(())
        });
    }
}
