use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use python_capi::{Error, FromPython, IntoPython, Object, Python, Result};

use crate::{Scope, message, support, with};

/// `value` becomes what `source` evaluates to, and that becomes `value`.
#[track_caller]
fn both_ways<'py, T: IntoPython<'py> + FromPython<'py> + Clone + PartialEq + Debug>(
    s: &Scope<'py>,
    value: T,
    source: &str,
) {
    let (expected, made) = (
        s.eval(source).unwrap(),
        value.clone().into_python(s.py).unwrap(),
    );
    assert!(
        made.eq(&expected).unwrap() && made.get_type().unwrap().is(&expected.get_type().unwrap()),
        "{made:?} is not {source}"
    );
    assert_eq!(expected.extract::<T>().unwrap(), value);
}

fn round_trips(s: &Scope<'_>) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(5);
    macro_rules! integers {
        ($($ty:ident)*) => {$(
            let samples = Vec::from_iter((0..$ty::BITS).flat_map(|bit| [random.$ty(..) >> bit, 1 << bit, $ty::MAX >> bit, $ty::MIN >> bit]));
            for &value in &samples {
                both_ways(s, value, &value.to_string());
            }
            assert_eq!(s.eval(&format!("{samples:?}"))?.extract::<Vec<$ty>>()?, samples);
            for outside in [format!("{} + 1", $ty::MAX), format!("{} - 1", $ty::MIN)] {
                let expected = concat!("OverflowError: expected an integer that fits in ", stringify!($ty), ", got ");
                assert!(message(s.eval(&outside)?.extract::<$ty>()).starts_with(expected));
            }
        )*};
    }
    integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    both_ways(
        s,
        vec![-0.5, f64::MAX, f64::INFINITY],
        "[-0.5, 1.7976931348623157e308, float('inf')]",
    );
    both_ways(s, (1.5_f32, true, (), 'é'), "(1.5, True, None, 'é')");
    both_ways(s, "a\0😀".to_owned(), "'a\\0😀'");
    both_ways(s, vec![0_u8, 255], "b'\\0\\xff'");
    both_ways(s, vec![Some(1), None], "[1, None]");
    both_ways(s, Vec::<i64>::new(), "[]");
    both_ways(s, [[1, 2], [3, 4]], "[[1, 2], [3, 4]]");
    both_ways(s, PathBuf::from("a b/c"), "'a b/c'");
    both_ways(
        s,
        HashMap::from([("a".to_owned(), vec![(1, 2)])]),
        "{'a': [(1, 2)]}",
    );
    both_ways(s, BTreeMap::from([(1, false)]), "{1: False}");
    both_ways(
        s,
        (HashSet::from([1, 2]), BTreeSet::from(['x'])),
        "({1, 2}, {'x'})",
    );
    Ok(())
}

#[test]
fn values_survive_the_trip() {
    with("", round_trips);
}

#[test]
fn the_portable_paths_give_the_same_values() {
    support::in_fresh_process(|| {
        with("", |s| {
            python_capi::__private::disable_inline_paths(s.py);
            round_trips(s)
        });
    });
}

#[test]
fn references_convert_like_their_values() {
    with("", |s| {
        let (words, map) = (
            vec!["a".to_owned()],
            BTreeMap::from([("k", Some((1, 2.0)))]),
        );
        let all = (
            &words,
            &words[..],
            &b"xy"[..],
            b"z",
            &map,
            &["s"],
            &HashSet::from([1]),
        )
            .into_python(s.py)?;
        assert_eq!(
            all.to_string(),
            "(['a'], ['a'], b'xy', b'z', {'k': (1, 2.0)}, ['s'], {1})"
        );
        Ok(())
    });
}

#[test]
fn relatives_are_accepted() {
    with(
        "import collections, enum, pathlib, types\nclass N(enum.IntEnum): A = 7",
        |s| {
            assert_eq!(
                s.eval("[1, N.A, True, 2**40]")?.extract::<Vec<i64>>()?,
                [1, 7, 1, 1 << 40]
            );
            assert_eq!(
                s.eval("(range(2), collections.deque([3]))")?
                    .extract::<Vec<Vec<f64>>>()?,
                [vec![0.0, 1.0], vec![3.0]]
            );
            assert_eq!(
                s.eval("[bytearray(b'a'), [98]]")?
                    .extract::<(Vec<u8>, Vec<u8>)>()?,
                (b"a".into(), b"b".into())
            );
            assert_eq!(
                s.eval("types.MappingProxyType({1: frozenset([2])})")?
                    .extract::<HashMap<i8, HashSet<i8>>>()?[&1],
                [2].into()
            );
            assert_eq!(
                s.eval("[pathlib.PurePath('a'), b'b']")?
                    .extract::<Vec<PathBuf>>()?,
                ["a", "b"].map(PathBuf::from)
            );
            if support::python().has("numpy") {
                s.run("import numpy as np")?;
                let values = s.eval("np.arange(3), np.float32(0.5), np.int8(1) > 0")?;
                assert_eq!(
                    values.extract::<(Vec<u16>, f64, bool)>()?,
                    (vec![0, 1, 2], 0.5, true)
                );
            }
            Ok(())
        },
    );
}

#[cfg(unix)]
#[test]
fn a_path_that_is_not_unicode_survives() {
    use std::os::unix::ffi::OsStrExt;
    with("import os", |s| {
        both_ways(
            s,
            PathBuf::from(std::ffi::OsStr::from_bytes(b"a\xff")),
            "os.fsdecode(b'a\\xff')",
        );
        Ok(())
    });
}

#[cfg(windows)]
#[test]
fn a_path_survives_a_lone_surrogate_and_the_legacy_encoding() {
    use std::os::windows::ffi::OsStringExt;
    let path = std::ffi::OsString::from_wide(&[0xe9, 0xd800, 0x61, 0xd83d, 0xde00]);
    support::in_fresh_process(|| {
        with(
            "import sys, warnings; warnings.simplefilter('ignore')",
            |s| {
                both_ways(s, path.clone(), r"'\xe9\ud800a\U0001f600'");
                s.run("sys._enablelegacywindowsfsencoding()")?;
                both_ways(s, path.clone(), r"'\xe9\ud800a\U0001f600'");
                Ok(())
            },
        );
    });
}

#[test]
fn errors_name_what_was_expected_what_came_and_where() {
    with("class Liar:\n  __class__ = str", |s| {
        macro_rules! refused {
            ($($source:literal as $ty:ty => $expected:literal,)*) => {$(
                assert_eq!(message(s.eval($source)?.extract::<$ty>()), $expected);
            )*};
        }
        refused! {
            "1.0" as i32 => "TypeError: expected an integer (i32), got float",
            "-1" as u64 => "OverflowError: expected an integer that fits in u64, got -1",
            "10**400" as i64 => "OverflowError: expected an integer that fits in i64, got one of more than 128 bits",
            "10**400" as f64 => "OverflowError: expected a number that fits in f64, got a larger int",
            "1e300" as f32 => "OverflowError: expected a number that fits in f32, got 1e300",
            "'1'" as f64 => "TypeError: expected a float, got str",
            "1" as bool => "TypeError: expected a bool, got int",
            "0" as () => "TypeError: expected None, got int",
            "b'a'" as String => "TypeError: expected a str, got bytes",
            "__import__('collections').deque()" as String => "TypeError: expected a str, got collections.deque",
            "Liar()" as String => "TypeError: expected a str, got Liar",
            "'ab'" as char => "ValueError: expected one character, got a str of 2",
            "1" as PathBuf => "TypeError: expected a path, got int",
            "'ab'" as Vec<String> => "TypeError: expected a sequence, got str",
            "{0: 1}" as Vec<i32> => "TypeError: expected a sequence, got dict",
            "__import__('collections').UserDict({0: 1})" as Vec<i32> => "TypeError: expected a sequence, got collections.UserDict",
            "[1]" as [i32; 2] => "ValueError: expected a sequence of 2 items, got 1",
            "(1, 2, 3)" as (i32, i32) => "ValueError: expected a tuple of 2 items, got 3",
            "[]" as HashMap<i32, i32> => "TypeError: expected a mapping, got list",
            "[1]" as HashSet<i32> => "TypeError: expected a set, got list",
            "[1, 2, 300]" as Vec<i8> => "OverflowError: expected an integer that fits in i8, got 300 at [2]",
            "['a', '\\ud800']" as Vec<String> => "UnicodeError: expected a str that UTF-8 can encode, got one with a lone surrogate at [1]",
            "{'k': [(1, 2), (3, None)]}" as HashMap<String, Vec<(i32, i32)>> => "TypeError: expected an integer (i32), got NoneType at ['k'][1][1]",
            "[{'x'}]" as Vec<HashSet<u8>> => "TypeError: expected an integer (u8), got str at [0][member 'x']",
            "range(10**18)" as Vec<i64> => "MemoryError: no room for 1000000000000000000 items",
        }
        Ok(())
    });
}

#[test]
fn a_collection_may_change_while_it_is_converted() {
    let setup = "class Does:\n  def __init__(self, action): self.action = action\n  def __index__(self):\n    self.action()\n    return 5";
    with(setup, |s| {
        s.run("a = [1, Does(lambda: a.clear()), 10**9, 10**10]")?;
        // Without the GIL, a snapshot of the list is read.
        let seen = if support::python().free_threaded {
            4
        } else {
            2
        };
        assert_eq!(
            s.eval("a")?.extract::<Vec<i64>>()?,
            [1, 5, 1_000_000_000, 10_000_000_000][..seen]
        );
        s.run("def grow(): b.extend([Does(grow)] * 1000)\nb = [Does(grow), 2]")?;
        assert_eq!(s.eval("b")?.extract::<Vec<i64>>()?, [5, 2]);
        s.run("c = {1: Does(lambda: c.clear()), 2: 10**10}")?;
        assert_eq!(
            s.eval("c")?.extract::<BTreeMap<i64, i64>>()?,
            [(1, 5), (2, 10_000_000_000)].into()
        );
        s.run("d = {Does(lambda: d.clear()), 7}")?;
        assert_eq!(s.eval("d")?.extract::<BTreeSet<i64>>()?, [5, 7].into());
        Ok(())
    });
}

#[test]
fn users_implement_the_traits() {
    #[derive(Clone, Debug, PartialEq)]
    struct Even(i64);
    impl<'py> IntoPython<'py> for Even {
        fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
            self.0.into_python(py)
        }
    }
    impl FromPython<'_> for Even {
        fn from_python(object: &Object<'_>) -> Result<Self> {
            Some(Self(object.extract()?))
                .filter(|even| even.0 % 2 == 0)
                .ok_or_else(|| Error::value_error("odd"))
        }
    }
    with("", |s| {
        both_ways(s, vec![Even(2)], "[2]");
        assert_eq!(
            message(s.eval("[2, 3]")?.extract::<Vec<Even>>()),
            "ValueError: odd at [1]"
        );
        Ok(())
    });
}

/// The last line of the stub of a function from `T` to `T`.
fn hints<'py, T: FromPython<'py> + IntoPython<'py>>(py: Python<'py>) -> Result<String> {
    let module = py.import("types")?.call_method("ModuleType", ("hints",))?;
    py.function("f")
        .param("x")
        .add_to(&module, |_, (x,): (T,)| Ok(x))?;
    let stub = python_capi::stub(&module)?;
    Ok(stub.lines().last().unwrap().to_owned())
}

#[test]
fn a_pointer_or_a_deque_converts_as_what_it_holds() {
    with("import collections", |s| {
        both_ways(s, Cow::from("é"), "'é'");
        both_ways(
            s,
            (
                Box::<str>::from("a"),
                Rc::<str>::from("b"),
                Arc::<str>::from("c"),
            ),
            "'a', 'b', 'c'",
        );
        both_ways(
            s,
            (Cow::from(Path::new("a")), Arc::<Path>::from(Path::new("b"))),
            "'a', 'b'",
        );
        both_ways(
            s,
            (
                Cow::from(&b"a"[..]),
                Box::<[u8]>::from(*b"b"),
                Arc::<[u8]>::from(*b"c"),
            ),
            "b'a', b'b', b'c'",
        );
        both_ways(s, (Rc::<[i8]>::from([1]), Box::new(2_u8)), "[1], 2");
        let mut wrapped = VecDeque::from([2_i8, 3]);
        wrapped.push_front(1);
        both_ways(s, wrapped.clone(), "[1, 2, 3]");
        assert_eq!(
            s.eval("collections.deque([1, 2, 3])")?
                .extract::<VecDeque<i8>>()?,
            wrapped
        );
        let borrowed = (
            wrapped,
            Arc::<[String]>::from(["a".to_owned()]),
            Rc::<str>::from("b"),
        );
        assert_eq!(
            (&borrowed).into_python(s.py)?.repr()?,
            "([1, 2, 3], ['a'], 'b')"
        );
        assert!(
            message(s.eval("'ab'")?.extract::<Box<[String]>>()).contains("expected a sequence")
        );
        assert_eq!(
            hints::<(Arc<[u8]>, VecDeque<Cow<'_, str>>)>(s.py)?,
            "def f(x: tuple[Sequence[int], Sequence[str]]) -> tuple[bytes, list[str]]: ..."
        );
        Ok(())
    });
}

#[test]
fn zero_is_no_non_zero() {
    with("", |s| {
        both_ways(
            s,
            (NonZero::<u8>::MAX, NonZero::<i128>::MIN),
            "255, -2**127",
        );
        assert_eq!(
            message(s.eval("[1, 0]")?.extract::<Vec<NonZero<u8>>>()),
            "ValueError: expected an integer that is not zero, got 0 at [1]"
        );
        assert!(message(s.eval("256")?.extract::<NonZero<u8>>()).starts_with("OverflowError"));
        assert_eq!(hints::<NonZero<u8>>(s.py)?, "def f(x: int) -> int: ...");
        Ok(())
    });
}

#[test]
fn an_ip_address_keeps_its_version_and_loses_nothing() {
    with("from ipaddress import *", |s| {
        let four = Ipv4Addr::new(192, 0, 2, 1);
        both_ways(s, four, "ip_address('192.0.2.1')");
        both_ways(s, IpAddr::from(four), "ip_address('192.0.2.1')");
        both_ways(
            s,
            IpAddr::from(four.to_ipv6_mapped()),
            "ip_address('::ffff:192.0.2.1')",
        );
        let refusal = |source| Result::<_>::Ok(message(s.eval(source)?.extract::<IpAddr>()));
        assert!(refusal("'192.0.2.1'")?.ends_with("an IPv6Address, got str"));
        assert!(refusal("ip_interface('192.0.2.1/24')")?.contains("network would be lost"));
        if support::python().minor >= 9 {
            assert!(refusal("ip_address('fe80::1%2')")?.contains("no scope"));
        }
        let other = s.eval("ip_address('192.0.2.1')")?.extract::<Ipv6Addr>();
        assert!(message(other).starts_with("TypeError: expected an IPv6Address, got"));
        assert_eq!(
            hints::<IpAddr>(s.py)?,
            "def f(x: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address: ..."
        );
        Ok(())
    });
}

#[test]
#[cfg(feature = "num-bigint")]
fn a_big_integer_has_any_size() {
    use num_bigint::{BigInt, BigUint};
    with("", |s| {
        // The last has more digits than Python converts to decimal.
        for bits in [0, 7, 63, 64, 128, 20_000] {
            for (sign, step) in [(1, -1), (1, 0), (-1, -1), (-1, 0)] {
                let value: BigInt = (BigInt::from(sign) << bits) + step;
                both_ways(s, value, &format!("({sign} << {bits}) + {step}"));
            }
            both_ways(s, BigUint::from(3_u8) << bits, &format!("3 << {bits}"));
        }
        assert!(message(s.eval("-1")?.extract::<BigUint>()).starts_with("OverflowError"));
        assert!(message(s.eval("1.0")?.extract::<BigInt>()).ends_with("(BigInt), got float"));
        assert_eq!(hints::<BigInt>(s.py)?, "def f(x: int) -> int: ...");
        Ok(())
    });
}

#[test]
#[cfg(feature = "indexmap")]
fn an_index_map_keeps_its_order() {
    type Map<K> = indexmap::IndexMap<K, u8, std::hash::RandomState>;
    with(
        "import collections\nmoved = collections.OrderedDict(b=1, c=2, a=3)\nmoved.move_to_end('b')",
        |s| {
            let map: Map<String> = s.eval("moved")?.extract()?;
            assert_eq!(
                (&map).into_python(s.py)?.repr()?,
                "{'c': 2, 'a': 3, 'b': 1}"
            );
            let merged = s.eval("{'a': 1, 'a/': 2}")?.extract::<Map<PathBuf>>();
            assert!(message(merged).contains("only 1 of 2 differ"));
            assert_eq!(
                hints::<Map<String>>(s.py)?,
                "def f(x: Mapping[str, int]) -> dict[str, int]: ..."
            );
            Ok(())
        },
    );
}

#[test]
#[cfg(feature = "jiff")]
fn the_types_of_jiff_have_hints() {
    with("", |s| {
        assert_eq!(
            hints::<(jiff::ZonedDateTime, jiff::civil::Date, jiff::tz::Offset)>(s.py)?,
            "def f(x: tuple[datetime, date, tzinfo]) -> tuple[datetime, date, timezone]: ..."
        );
        Ok(())
    });
}
