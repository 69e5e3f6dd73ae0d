//! Versions and flavours of CPython.

use std::cmp::Ordering;
use std::fmt;

/// A version of CPython.
///
/// It compares with a pair by its major and minor version alone, so 3.12.1 equals `(3, 12)`.
///
/// ```
/// let version = python_capi::Library::find()?.version();
/// assert!(version >= (3, 7));
/// println!("Python {version}"); // such as 3.12.1
/// # Ok::<(), python_capi::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u8, u8, u8);

impl Version {
    /// The 3 of 3.12.1.
    pub fn major(self) -> u8 {
        self.0
    }

    /// The 12 of 3.12.1.
    pub fn minor(self) -> u8 {
        self.1
    }

    /// The 1 of 3.12.1.
    pub fn micro(self) -> u8 {
        self.2
    }

    /// Reads the start of `sys.version`, such as `3.15.0rc1 (main, …`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let ((major, minor), rest) = series_in(text)?;
        Some(Self(major, minor, number_in(rest.strip_prefix('.')?)?.0))
    }

    pub(super) fn series(self) -> Series {
        (self.0, self.1)
    }
}

impl PartialEq<(u8, u8)> for Version {
    #[inline]
    fn eq(&self, series: &(u8, u8)) -> bool {
        self.series() == *series
    }
}

impl PartialOrd<(u8, u8)> for Version {
    #[inline]
    fn partial_cmp(&self, series: &(u8, u8)) -> Option<Ordering> {
        Some(self.series().cmp(series))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// A major and a minor version.
pub(super) type Series = (u8, u8);

pub(super) const OLDEST: Series = (3, 7);

/// The error is the reason why no program can use a Python of this series.
pub(super) fn check_supported(series @ (major, minor): Series) -> Result<(), String> {
    match series < OLDEST {
        true => Err(format!("it is Python {major}.{minor}, which is too old")),
        false => Ok(()),
    }
}

/// The series that `text` starts with, and the rest.
fn series_in(text: &str) -> Option<(Series, &str)> {
    let (major, rest) = number_in(text)?;
    let (minor, rest) = number_in(rest.strip_prefix('.')?)?;
    Some(((major, minor), rest))
}

/// The number that `text` starts with, and the rest.
fn number_in(text: &str) -> Option<(u8, &str)> {
    let (digits, rest) =
        text.split_at_checked(text.bytes().take_while(u8::is_ascii_digit).count())?;
    Some((digits.parse().ok()?, rest))
}

/// What an executable and its library must agree on. File names spell it: `3.14t`, `3.11d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Build {
    pub series: Series,
    pub free_threaded: bool,
    pub debug: bool,
}

impl Build {
    /// Reads `3.12`, `3.14t` or `3.7m`, and nothing more.
    pub fn parse(text: &str) -> Option<Self> {
        let (series, flags) = series_in(text)?;
        let are_known = flags.bytes().all(|flag| b"tdm".contains(&flag));
        are_known.then(|| Self::with_flags(series, flags.as_bytes()))
    }

    /// The build that the letters after a version stand for.
    pub fn with_flags(series: Series, flags: &[u8]) -> Self {
        Self {
            series,
            free_threaded: flags.contains(&b't'),
            debug: flags.contains(&b'd'),
        }
    }

    /// Reads a file name such as `python3.12` or `python3.14t.exe`.
    pub fn of_program(name: &str) -> Option<Self> {
        Self::parse(
            name.strip_suffix(".exe")
                .unwrap_or(name)
                .strip_prefix("python")?,
        )
    }

    /// The builds of `series`, those with the most flags first.
    pub fn flavours(series: Series) -> [Self; 4] {
        ["td", "t", "d", ""].map(|flags| Self::with_flags(series, flags.as_bytes()))
    }

    /// A debug build shares its standard library's folder and its tag with the release build.
    pub fn release(self) -> Self {
        Self {
            debug: false,
            ..self
        }
    }

    pub fn without_dot(self) -> String {
        let t = if self.free_threaded { "t" } else { "" };
        format!("{}{}{t}", self.series.0, self.series.1)
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let t = if self.free_threaded { "t" } else { "" };
        let d = if self.debug { "d" } else { "" };
        write!(f, "{}.{}{t}{d}", self.series.0, self.series.1)
    }
}

#[cfg(test)]
mod once {
    use super::*;

    #[test]
    fn a_version_compares_with_a_pair_whatever_its_micro() {
        for version in [Version(3, 12, 0), Version(3, 12, 9)] {
            for (pair, order) in [
                ((2, 99), Ordering::Greater),
                ((3, 9), Ordering::Greater),
                ((3, 12), Ordering::Equal),
                ((3, 13), Ordering::Less),
                ((4, 0), Ordering::Less),
            ] {
                assert_eq!(version.partial_cmp(&pair), Some(order));
                assert_eq!(version == pair, order.is_eq());
            }
        }
        assert!(Version(3, 12, 0) < Version(3, 12, 9));
    }
}
