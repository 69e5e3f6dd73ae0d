//! What a program or its user asked for.

mod wanted;

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf, is_separator};
use std::{env, fmt};

use super::files::absolute;
use super::rejection::Rejection;
use super::version::{Build, OLDEST, Series, Version, check_supported};
pub(crate) use wanted::Wanted;

/// The upper limit of a program that sets none.
pub(super) const NEWEST: Series = (u8::MAX, u8::MAX);

/// The meaning of [`Finder::python`](super::Finder::python)'s argument or `PYTHON_CAPI_PYTHON`.
pub(super) enum Choice {
    Version(Wanted),
    /// A name such as `python3.12`, which is looked up on `PATH` alone.
    Command(String),
    Path(PathBuf),
    /// Text that names no Python, and why not.
    Unknown(&'static str),
}

impl Choice {
    pub fn parse(choice: &OsStr) -> Self {
        let text = choice.to_str().unwrap_or_default().trim_ascii();
        if let Some(wanted) = Wanted::parse(text) {
            return Self::Version(wanted);
        }
        let is_like_a_range = text.starts_with(['<', '>', '=', '!', '^']) || text.starts_with("~=");
        if is_like_a_range && !Path::new(choice).exists() {
            return Self::Unknown("it is not a range of versions such as >=3.10,<3.14");
        }
        if ["python", "pypy"].iter().any(|name| text.starts_with(name))
            && !text.bytes().any(|byte| is_separator(byte.into()))
        {
            return Self::Command(text.to_owned());
        }
        // Service files and `.env` files leave `~` as it is.
        let path = Path::new(choice);
        Self::Path(match (path.strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => absolute(path),
        })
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
        check_supported(series).map_err(Rejection::unusable)?;
        let (major, minor) = series;
        let ((needed_major, needed_minor), rest) = match (&self.series, &self.wanted) {
            (range, _) if series < *range.start() => (*range.start(), "later"),
            (range, _) if series > *range.end() => (*range.end(), "earlier"),
            (_, Some(wanted)) if !wanted.allows_some_of(series) => {
                let is = format!("Python {major}.{minor}");
                return Err(self.unmet(is, &format!("Python {wanted}")));
            }
            _ => return Ok(()),
        };
        Err(self.unmet(
            format!("Python {major}.{minor}"),
            &format!("Python {needed_major}.{needed_minor} or {rest}"),
        ))
    }

    pub fn check_build(&self, build: Build) -> Result<(), Rejection> {
        self.check_series(build.series)?;
        if self.allows_flavour(build.free_threaded) {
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
        match &self.wanted {
            Some(wanted) if !wanted.allows(version) => {
                Err(self.unmet(format!("Python {version}"), &format!("Python {wanted}")))
            }
            _ => Ok(()),
        }
    }

    /// Whether a version was chosen, and it is not this one.
    pub fn wants_other_than(&self, build: Build, version: Option<Version>) -> bool {
        self.wanted.as_ref().is_some_and(|wanted| {
            !wanted.allows_some_of(build.series)
                || !wanted.allows_flavour(build.free_threaded)
                || version.is_some_and(|it| !wanted.allows(it))
        })
    }

    /// These limits as uv spells them.
    #[cfg(feature = "environment")]
    pub fn request(&self) -> String {
        let ((major, minor), last) = (OLDEST.max(*self.series.start()), *self.series.end());
        let mut all = vec![format!(">={major}.{minor}")];
        all.extend((last != NEWEST).then(|| format!("<{}.{}", last.0, u16::from(last.1) + 1)));
        all.extend(self.wanted.iter().flat_map(Wanted::specifiers));
        let flavour = if self.allows_flavour(false) {
            ""
        } else {
            "+freethreaded"
        };
        format!("cpython{}{flavour}", all.join(","))
    }

    /// The remedy for a candidate that nothing can mend.
    pub fn choose_another(&self) -> String {
        format!("set PYTHON_CAPI_PYTHON to the executable or environment of {self}")
    }

    fn allows_flavour(&self, free_threaded: bool) -> bool {
        self.free_threaded != Some(!free_threaded)
            && (self.wanted.as_ref()).is_none_or(|it| it.allows_flavour(free_threaded))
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
        let (mut first, mut last) = (OLDEST.max(*self.series.start()), *self.series.end());
        let mut exactly = None;
        // A choice that the program's limits rule out is no part of the remedy.
        if let Some(wanted) = &self.wanted {
            let mut all = Vec::from_iter((0..=u8::MAX).map(|minor| (3, minor)));
            all.retain(|&it| (first..=last).contains(&it) && wanted.allows_some_of(it));
            if let (Some(&oldest), Some(&newest)) = (all.first(), all.last()) {
                (first, last) = (oldest, if newest.1 == u8::MAX { NEWEST } else { newest });
                let is_whole = (oldest.1..=newest.1).all(|minor| wanted.allows_all_of((3, minor)));
                exactly = Some(wanted).filter(|_| !is_whole);
            }
        }
        if !self.allows_flavour(false) && self.free_threaded != Some(false) {
            f.write_str("free-threaded ")?;
        }
        let (major, minor) = first;
        match exactly {
            Some(wanted) => write!(f, "CPython {wanted}")?,
            None if last == NEWEST => write!(f, "CPython {major}.{minor} or later")?,
            None if last == first => write!(f, "CPython {major}.{minor}")?,
            None => write!(f, "CPython {major}.{minor} to {}.{}", last.0, last.1)?,
        }
        if self.free_threaded == Some(false) {
            f.write_str(" with the GIL")?;
        }
        Ok(())
    }
}
