//! A conversion is exact, or refused.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::NonZero;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use python_capi::{Complex, FromPython, IntoPython, Object, Result};

use crate::{Scope, message, support, with};

const DUCKS: &str = "
import array, collections, ctypes, email.message
from decimal import Decimal
class Indexed:
    def __len__(self): return 2
    def __getitem__(self, index): return index + 0.5
class Iterated(Indexed):
    def __iter__(self): return iter([0.5, 1.5])
class Labelled(Indexed):
    def __iter__(self): return iter([0, 1])
class Longer(Indexed):
    def __iter__(self): return iter([0.5, 1.5, 2.5])
class Shorter(Indexed, collections.abc.Sequence):
    def __iter__(self): return iter([0.5])
letter = email.message.Message()
letter['To'] = 'you'
";

#[test]
fn only_a_sequence_of_its_items_is_a_vec() {
    with(DUCKS, |s| {
        for source in [
            "Indexed()",
            "Iterated()",
            "collections.deque([0.5, 1.5])",
            "array.array('f', [0.5, 1.5])",
            "(ctypes.c_double * 2)(0.5, 1.5)",
        ] {
            assert_eq!(s.eval(source)?.extract::<Vec<f64>>()?, [0.5, 1.5]);
        }
        let not_a_number = s.eval("array.array('d', [float('nan')])")?;
        assert!(not_a_number.extract::<Vec<f64>>()?[0].is_nan());
        for source in ["Labelled()", "Longer()", "Shorter()", "letter"] {
            let refusal = message(s.eval(source)?.extract::<Vec<Object<'_>>>());
            assert!(refusal.starts_with("TypeError: expected a sequence, got "));
        }
        Ok(())
    });
}

#[test]
fn a_data_frame_is_not_its_column_labels() {
    if !support::python().has("pandas") {
        return support::skip("it needs pandas");
    }
    with("import pandas as pd", |s| {
        for rows in ["[[1.5, 2.5, 3.5], [4.5, 5.5, 6.5]]", "[[1.5]]", "[]"] {
            let frame = s.eval(&format!("pd.DataFrame({rows})"))?;
            assert!(message(frame.extract::<Vec<f64>>()).contains("to_numpy"));
        }
        let series = s.eval("pd.Series([1.5, 2.5], index=['columns', 0])")?;
        assert_eq!(series.extract::<Vec<f64>>()?, [1.5, 2.5]);
        assert!(message(s.eval("pd.Series([1.5])")?.extract::<f64>()).starts_with("TypeError"));
        Ok(())
    });
}

#[test]
fn only_a_real_number_is_a_float() {
    with(DUCKS, |s| {
        let float = |source: &str| s.eval(source)?.extract::<f64>();
        assert_eq!(float("Decimal('0.1')")?, 0.1);
        assert_eq!(float("Decimal('-inf')")?, f64::NEG_INFINITY);
        assert!(message(float("Decimal('1e400')")).starts_with("OverflowError"));
        let mut refused = vec!["2+3j", "collections.UserString('1.5')"];
        if support::python().has("numpy") {
            s.run("import numpy as np")?;
            refused.extend([
                "np.complex128(2+3j)",
                "np.complex64(2)",
                "np.array(2+3j)",
                "np.datetime64('2024-01-01', 'ns')",
                "np.timedelta64(5, 'ns')",
                "np.str_('1.5')",
                "np.array('1.5')",
                "np.array([1.5])",
                "np.ma.masked",
            ]);
        }
        for source in refused {
            let refusal = message(float(source));
            assert!(refusal.starts_with("TypeError: expected a float, got "));
        }
        Ok(())
    });
}

#[test]
fn only_a_number_is_complex() {
    with(DUCKS, |s| {
        s.run("class Imaginary:\n    def __complex__(self): return 2j")?;
        let complex = |source: &str| s.eval(source)?.extract::<Complex>();
        let mut accepted = vec![
            ("2+3j", 2.0, 3.0),
            ("7", 7.0, 0.0),
            ("Decimal('0.5')", 0.5, 0.0),
            ("Imaginary()", 0.0, 2.0),
            ("complex('inf+1j')", f64::INFINITY, 1.0),
        ];
        let mut too_large = vec!["Decimal('1e400')", "10**400"];
        let mut refused = vec!["None", "'1j'", "collections.UserString('1.5')"];
        if support::python().has("numpy") {
            s.run("import numpy as np")?;
            accepted.extend([
                ("np.complex64(2+3j)", 2.0, 3.0),
                ("np.array(2+3j)", 2.0, 3.0),
                ("np.array(2+3j, object)", 2.0, 3.0),
                ("np.float32(0.5)", 0.5, 0.0),
            ]);
            if s.eval("np.finfo(np.longdouble).maxexp > 1024")?.extract()? {
                too_large.push("np.longdouble('1e400') * 1j");
            }
            refused.extend([
                "np.datetime64('2024-01-01', 'ns')",
                "np.timedelta64(5, 'ns')",
                "np.str_('1.5')",
                "np.array([1.5])",
                "np.ma.masked",
            ]);
        }
        for (source, re, im) in accepted {
            assert_eq!(complex(source)?, Complex { re, im }, "{source}");
        }
        for source in too_large {
            assert!(message(complex(source)).starts_with("OverflowError"));
        }
        for source in refused {
            let refusal = message(complex(source));
            assert!(refusal.starts_with("TypeError: expected a complex number, got "));
        }
        Ok(())
    });
}

#[test]
fn an_array_of_no_dimensions_is_its_scalar() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    with("import numpy as np", |s| {
        let arrays = s.eval("[*map(np.array, [True, 2**70, 0.5, 'ab', 'c', None, None])]")?;
        assert_eq!(
            arrays.extract::<(bool, i128, f64, String, char, (), Option<i8>)>()?,
            (true, 1 << 70, 0.5, "ab".to_owned(), 'c', (), None)
        );
        assert!(s.eval("np.array(1)")?.extract::<Vec<i8>>().is_err());
        let masked = s.eval("np.ma.array(5, mask=True)")?;
        assert!(masked.extract::<i8>().is_err());
        Ok(())
    });
}

#[test]
fn keys_that_differ_in_python_are_never_merged() {
    with("", |s| {
        let (dict, set) = (s.eval("{'a': 1, 'a/': 2}")?, s.eval("{b'a', (97,)}")?);
        for refusal in [
            message(dict.extract::<HashMap<PathBuf, i8>>()),
            message(dict.extract::<BTreeMap<PathBuf, i8>>()),
            message(set.extract::<HashSet<Vec<u8>>>()),
            message(set.extract::<BTreeSet<Vec<u8>>>()),
        ] {
            assert!(refusal.contains("only 1 of 2 differ"), "{refusal}");
        }
        Ok(())
    });
}

/// Checks every sample that converts to a `T`. `rounds` allows what `float()` does to a real number.
fn check<'py, T: FromPython<'py> + IntoPython<'py>>(s: &Scope<'py>, rounds: bool) -> Result<()> {
    let (same, mut converted) = (s.eval("same")?, 0);
    for sample in s.eval("samples")?.iter()? {
        let sample = sample?;
        let Ok(value) = sample.extract::<T>() else {
            continue;
        };
        let back = value.into_python(s.py)?;
        assert!(
            same.call((&sample, &back, rounds))?.is_truthy()?,
            "{sample:?} came back as {back:?} through {}",
            std::any::type_name::<T>()
        );
        converted += 1;
    }
    assert!(converted > 0, "{}", std::any::type_name::<T>());
    Ok(())
}

#[test]
fn whatever_converts_comes_back_equal() {
    // The samples switch warnings off for their process.
    support::in_fresh_process(|| {
        with(include_str!("samples.py"), |s| {
            let packages = ["numpy", "pandas"].map(|name| support::python().has(name));
            s.set("samples", s.eval("make_samples")?.call((14, packages))?)?;
            macro_rules! check {
            ($rounds:literal: $($ty:ty),*) => {$(
                check::<$ty>(s, $rounds)?;
                check::<Vec<$ty>>(s, $rounds)?;
                check::<Vec<Vec<$ty>>>(s, $rounds)?;
                check::<($ty, $ty)>(s, $rounds)?;
                check::<HashMap<String, $ty>>(s, $rounds)?;
            )*};
        }
            check!(false: bool, u8, i128, String, Option<i64>);
            check!(true: f64, Complex);
            check!(false: NonZero<i64>, IpAddr);
            macro_rules! check_alone {
                ($($ty:ty),*) => {$(check::<$ty>(s, false)?;)*};
            }
            check_alone!(BTreeSet<i64>, VecDeque<i64>, Box<i64>, Ipv4Addr, Ipv6Addr);
            check_alone!(Cow<'_, str>, Box<str>, Rc<str>, Arc<str>);
            check_alone!(Cow<'_, [u8]>, Box<[u8]>, Rc<[i64]>, Arc<[String]>);
            #[cfg(feature = "indexmap")]
            check_alone!(
                indexmap::IndexMap<String, i64, std::hash::RandomState>,
                indexmap::IndexSet<i64, std::hash::RandomState>
            );
            #[cfg(feature = "num-bigint")]
            check_alone!(num_bigint::BigInt, Vec<num_bigint::BigUint>);
            #[cfg(feature = "jiff")]
            {
                use jiff::civil::{Date, DateTime, Time};
                check_alone!(Date, Time, DateTime, jiff::SignedDuration, jiff::tz::Offset);
                check_alone!(
                    jiff::Timestamp,
                    Vec<jiff::ZonedDateTime>,
                    jiff::tz::TimeZone
                );
            }
            #[cfg(feature = "serde")]
            check::<python_capi::Serde<crate::serde::Any>>(s, false)?;
            Ok(())
        })
    });
}
