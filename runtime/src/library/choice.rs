//! What a program or its user asked for.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf, is_separator};
use std::{env, fmt};

use super::files::absolute;
use super::rejection::Rejection;
use super::version::{Build, Series, Version, number_in, series_in};

const OLDEST: Series = (3, 7);
/// The upper limit of a program that sets none.
pub(super) const NEWEST: Series = (u8::MAX, u8::MAX);

/// The meaning of [`Finder::python`](super::Finder::python)'s argument or `PYTHON_CAPI_PYTHON`.
pub(super) enum Choice<'a> {
    Version(Wanted),
    /// A name such as `python3.12`, which is looked up on `PATH` alone.
    Command(&'a str),
    Path(PathBuf),
}

impl<'a> Choice<'a> {
    pub fn parse(choice: &'a OsStr) -> Self {
        let text = choice.to_str().unwrap_or_default().trim_ascii();
        if let Some(wanted) = Wanted::parse(text) {
            return Self::Version(wanted);
        }
        if ["python", "pypy"].iter().any(|name| text.starts_with(name))
            && !text.bytes().any(|byte| is_separator(byte.into()))
        {
            return Self::Command(text);
        }
        // Service files and `.env` files leave `~` as it is.
        let path = Path::new(choice);
        Self::Path(match (path.strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => absolute(path),
        })
    }
}

/// A version as a user types it: `3.12`, `3.12.1` or `3.14t`.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    build: Build,
    micro: Option<u8>,
}

impl Wanted {
    fn parse(text: &str) -> Option<Self> {
        let (series, rest) = series_in(text)?;
        let (micro, rest) = match rest.strip_prefix('.') {
            Some(rest) => number_in(rest).map(|(micro, rest)| (Some(micro), rest))?,
            None => (None, rest),
        };
        let build = Build::with_flags(series, rest.as_bytes());
        matches!(rest, "" | "t").then_some(Self { build, micro })
    }
}

/// The limits within which a candidate must fall.
pub(super) struct Limits {
    pub series: RangeInclusive<Series>,
    pub free_threaded: Option<bool>,
    pub wanted: Option<Wanted>,
}

impl Limits {
    pub fn check_series(&self, series: Series) -> Result<(), Rejection> {
        let (major, minor) = series;
        let ((needed_major, needed_minor), rest) = match (&self.series, self.wanted) {
            _ if series < OLDEST => {
                return Err(Rejection::unusable(format!(
                    "it is Python {major}.{minor}, which is too old"
                )));
            }
            (range, _) if series < *range.start() => (*range.start(), " or later"),
            (range, _) if series > *range.end() => (*range.end(), " or earlier"),
            (_, Some(Wanted { build, .. })) if series != build.series => {
                (build.series, if build.free_threaded { "t" } else { "" })
            }
            _ => return Ok(()),
        };
        Err(self.unmet(
            format!("Python {major}.{minor}"),
            &format!("Python {needed_major}.{needed_minor}{rest}"),
        ))
    }

    pub fn check_build(&self, build: Build) -> Result<(), Rejection> {
        self.check_series(build.series)?;
        let other = Some(!build.free_threaded);
        if self.free_threaded != other && self.wanted.map(|it| it.build.free_threaded) != other {
            return Ok(());
        }
        Err(if build.free_threaded {
            self.unmet(
                format!("the free-threaded Python {build}"),
                "a build with the GIL",
            )
        } else {
            self.unmet(
                format!("Python {build} with the GIL"),
                "a free-threaded build",
            )
        })
    }

    pub fn check_micro(&self, version: Version) -> Result<(), Rejection> {
        match self.wanted.and_then(|wanted| wanted.micro) {
            Some(micro) if micro != version.micro() => Err(self.unmet(
                format!("Python {version}"),
                &format!("Python {}.{}.{micro}", version.major(), version.minor()),
            )),
            _ => Ok(()),
        }
    }

    /// Whether a version was chosen, and it is not this one.
    pub fn wants_other_than(&self, build: Build, version: Option<Version>) -> bool {
        self.wanted.is_some_and(|it| it.build != build.release())
            || version.is_some_and(|it| self.check_micro(it).is_err())
    }

    /// The remedy for a candidate that nothing can mend.
    pub fn choose_another(&self) -> String {
        format!("set PYTHON_CAPI_PYTHON to the executable or environment of {self}")
    }

    fn unmet(&self, is: String, needed: &str) -> Rejection {
        Rejection::new(
            format!("it is {is}, and {needed} is needed"),
            format!("install {self}, and put it on PATH or name it in PYTHON_CAPI_PYTHON"),
        )
    }
}

/// Describes a Python that would do, such as `free-threaded CPython 3.13 or later`.
impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = (OLDEST.max(*self.series.start()), *self.series.end());
        let wanted = self
            .wanted
            .filter(|it| (first..=last).contains(&it.build.series));
        let free_threaded = self
            .free_threaded
            .or(wanted.map(|it| it.build.free_threaded));
        if free_threaded == Some(true) {
            f.write_str("free-threaded ")?;
        }
        let (major, minor) = wanted.map_or(first, |it| it.build.series);
        write!(f, "CPython {major}.{minor}")?;
        match wanted.map(|it| it.micro) {
            Some(Some(micro)) => write!(f, ".{micro}")?,
            None if last == NEWEST => f.write_str(" or later")?,
            None if last != first => write!(f, " to {}.{}", last.0, last.1)?,
            _ => {}
        }
        if self.free_threaded == Some(false) {
            f.write_str(" with the GIL")?;
        }
        Ok(())
    }
}
