//! The Rust type that serde is about to make, where that changes what it may be given.
//!
//! Serde has no decimals, paths or sets, and asks for them as for any text or sequence. But a
//! visitor's `Value` is the type itself. It is told by its crate and name: a `TypeId` would need
//! a dependency on that crate, at the user's version.

use std::borrow::Cow;
use std::fmt::Debug;
use std::path::Path;
use std::str::FromStr;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Target {
    package: &'static str,
    name: &'static str,
}

impl Target {
    pub const BIG_DECIMAL: Self = Self::new("bigdecimal", "BigDecimal");
    pub const DECIMAL: Self = Self::new("rust_decimal", "Decimal");
    pub const JSON: Self = Self::new("serde_json", "Value");
    pub const PATH: Self = Self::new("std", "PathBuf");
    pub const TIME_DELTA: Self = Self::new("chrono", "TimeDelta");
    /// Where serde keeps a value until it knows the real type: under `flatten`, and in an untagged
    /// or internally tagged enum.
    pub const BUFFER: Self = Self::new("serde", "Content");

    const fn new(package: &'static str, name: &'static str) -> Self {
        Self { package, name }
    }

    /// `T`, or what it holds if it is an `Option`.
    #[inline(always)]
    pub fn of<T>() -> Self {
        // The compiler decides these comparisons, so the commonest names are not parsed for each value.
        match std::any::type_name::<T>() {
            "f64" => Self::new("f64", "f64"),
            "alloc::string::String" => Self::new("alloc", "String"),
            "serde_json::value::Value" => Self::JSON,
            name if name.starts_with("alloc::vec::Vec<") => Self::new("alloc", "Vec"),
            name => Self::named(name),
        }
    }

    fn named(full_name: &'static str) -> Self {
        let inner = match full_name.strip_prefix('(') {
            // An internally tagged enum is read as a pair of its tag and a buffer.
            Some(items) => items
                .rsplit(' ')
                .next()
                .filter(|last| last.starts_with("serde")),
            None => full_name.strip_prefix("core::option::Option<"),
        };
        let path = inner.unwrap_or(full_name);
        let path = path.split(['<', '>', ')']).next().unwrap_or(path);
        let package = match path.split(':').next().unwrap_or(path) {
            "serde_core" => "serde",
            package => package,
        };
        Self::new(package, path.rsplit(':').next().unwrap_or(path))
    }

    #[inline]
    pub fn is_set(self) -> bool {
        matches!(self.name, "HashSet" | "BTreeSet" | "IndexSet")
    }

    /// One spelling for all the texts that this type reads as equal.
    pub fn normalise(self, text: &str) -> Cow<'_, str> {
        fn parsed<T: FromStr + Debug>(text: &str) -> Option<String> {
            text.parse().ok().map(|value: T| format!("{value:?}"))
        }
        let normal = match (self.package, self.name) {
            _ if self == Self::PATH => Some(format!("{:?}", Path::new(text).components())),
            _ if self == Self::DECIMAL => Some(match text.split_once('.').unwrap_or((text, "")) {
                ("-0", places) if places.trim_matches('0').is_empty() => "0.".to_owned(),
                (whole, places) => format!("{whole}.{}", places.trim_end_matches('0')),
            }),
            ("core" | "std", "IpAddr" | "Ipv6Addr") => parsed::<std::net::IpAddr>(text),
            ("uuid", "Uuid") => {
                let digits = text.trim_start_matches("urn:uuid:");
                Some(digits.replace(['-', '{', '}'], "").to_lowercase())
            }
            #[cfg(feature = "chrono")]
            ("chrono", _) => parsed::<chrono::DateTime<chrono::Utc>>(text)
                .or_else(|| parsed::<chrono::NaiveDateTime>(text))
                .or_else(|| parsed::<chrono::NaiveDate>(text))
                .or_else(|| parsed::<chrono::NaiveTime>(text)),
            _ => None,
        };
        normal.map_or(Cow::Borrowed(text), Cow::Owned)
    }
}
