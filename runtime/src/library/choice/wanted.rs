//! A version or a range of versions, as a user types it.

use std::fmt;
use std::ops::Range;

use crate::library::version::{Series, Version};

/// A major, a minor and a micro version.
type Release = [u32; 3];

const FIRST: Release = [0; 3];
const LAST: Release = [u32::MAX; 3];

/// `3`, `3.12`, `3.12.1`, `3.14t`, or specifiers of PEP 440 such as `>=3.10,<3.14`.
///
/// As for pip, a Python that is a pre-release counts as the release that it leads to.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    /// Without its `t`.
    text: String,
    clauses: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq)]
enum Clause {
    Within(Range<Release>),
    Outside(Range<Release>),
    FreeThreaded(bool),
}

impl Wanted {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_ascii();
        let versions = text.strip_suffix('t').unwrap_or(text);
        let is_bare = versions.starts_with(|first: char| first.is_ascii_digit());
        let mut clauses = if is_bare {
            let (numbers, _) = numbers_in(versions)?;
            vec![Clause::Within(starting_with(&numbers))]
        } else {
            let specifiers = versions.trim_end_matches(',').split(',');
            specifiers.map(Clause::parse).collect::<Option<_>>()?
        };
        // `3.14` and `3.14t` each name one build. `3` and a range leave the flavour open.
        if versions != text || is_bare && versions.contains('.') {
            clauses.push(Clause::FreeThreaded(versions != text));
        }
        let text = versions.to_owned();
        Some(Self { text, clauses })
    }

    pub(super) fn allows(&self, version: Version) -> bool {
        self.allows_release([version.major(), version.minor(), version.micro()])
    }

    pub(super) fn allows_some_of(&self, (major, minor): Series) -> bool {
        (0..=u8::MAX).any(|micro| self.allows_release([major, minor, micro]))
    }

    pub(super) fn allows_all_of(&self, (major, minor): Series) -> bool {
        (0..=u8::MAX).all(|micro| self.allows_release([major, minor, micro]))
    }

    pub(super) fn allows_flavour(&self, free_threaded: bool) -> bool {
        !self.clauses.contains(&Clause::FreeThreaded(!free_threaded))
    }

    fn allows_release(&self, release: [u8; 3]) -> bool {
        let release = release.map(u32::from);
        self.clauses.iter().all(|clause| match clause {
            Clause::Within(range) => range.contains(&release),
            Clause::Outside(range) => !range.contains(&release),
            Clause::FreeThreaded(_) => true,
        })
    }
}

#[cfg(feature = "environment")]
impl Wanted {
    /// What both allow.
    pub fn and(mut self, other: Self) -> Self {
        self.text = format!("{} and {}", self.text, other.text);
        self.clauses.extend(other.clauses);
        self
    }

    /// The same versions as specifiers of PEP 440, for another program to read.
    pub(in crate::library) fn specifiers(&self) -> Vec<String> {
        let dotted = |[major, minor, micro]: Release| format!("{major}.{minor}.{micro}");
        let mut all = Vec::new();
        for clause in &self.clauses {
            match *clause {
                Clause::Within(Range { start, end }) => {
                    all.extend((start != FIRST).then(|| format!(">={}", dotted(start))));
                    all.extend((end != LAST).then(|| format!("<{}", dotted(end))));
                }
                Clause::Outside(Range { start, end }) if start != end => all.push(match end {
                    [_, 0, 0] => format!("!={}.*", start[0]),
                    [_, _, 0] => format!("!={}.{}.*", start[0], start[1]),
                    _ => format!("!={}", dotted(start)),
                }),
                _ => {}
            }
        }
        all
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let t = if self.allows_flavour(false) { "" } else { "t" };
        write!(f, "{}{t}", self.text)
    }
}

impl Clause {
    /// Reads one specifier, such as `>= 3.10` or `!=3.12.*`.
    fn parse(text: &str) -> Option<Self> {
        let (operator, operand) = text.split_at(text.find(|it: char| it.is_ascii_digit())?);
        let (numbers, suffix) = numbers_in(operand.trim_ascii())?;
        let start = starting_with(&numbers).start;
        // The releases that equal the operand are `start..end`.
        let end = match suffix {
            Suffix::None => starting_with(&start).end,
            Suffix::Wildcard => starting_with(&numbers).end,
            Suffix::PreRelease => start,
        };
        Some(Self::Within(match (operator.trim_ascii(), &numbers[..]) {
            ("!=", _) => return Some(Self::Outside(start..end)),
            ("==" | "===", _) => start..end,
            (">=", _) => start..LAST,
            (">", _) => end..LAST,
            ("<", _) => FIRST..start,
            ("<=", _) => FIRST..end,
            ("~=", [fixed @ .., _]) if !fixed.is_empty() => start..starting_with(fixed).end,
            _ => return None,
        }))
    }
}

/// What follows the numbers of a version.
enum Suffix {
    None,
    Wildcard,
    PreRelease,
}

/// Reads the one to three numbers of `3`, `3.12.*` or `3.14.0rc1`.
fn numbers_in(text: &str) -> Option<(Vec<u16>, Suffix)> {
    let before_mark = |mark| {
        let (numbers, serial) = text.split_once(mark)?;
        serial.parse::<u16>().is_ok().then_some(numbers)
    };
    let pre_release = ["a", "b", "rc", ".dev"].into_iter().find_map(before_mark);
    let (numbers, suffix) = match (text.strip_suffix(".*"), pre_release) {
        (Some(numbers), _) => (numbers, Suffix::Wildcard),
        (_, Some(numbers)) => (numbers, Suffix::PreRelease),
        _ => (text, Suffix::None),
    };
    let numbers = numbers.split('.').map(|number| number.parse().ok());
    let numbers: Vec<u16> = numbers.collect::<Option<_>>()?;
    (numbers.len() <= 3).then_some((numbers, suffix))
}

/// The releases whose first numbers are `numbers`, of which there are one to three.
fn starting_with(numbers: &[impl Copy + Into<u32>]) -> Range<Release> {
    let start = std::array::from_fn(|index| numbers.get(index).map_or(0, |&it| it.into()));
    let mut end: Release = start;
    end[numbers.len() - 1] += 1;
    start..end
}

#[cfg(test)]
mod once {
    use super::*;

    const RELEASES: [&str; 6] = ["3.9.18", "3.10.0", "3.10.4", "3.12.0", "3.12.1", "3.14.0"];

    /// One letter for each of `RELEASES`.
    fn allowed(wanted: &Wanted) -> String {
        let allows = |text| wanted.allows(Version::parse(text).unwrap());
        String::from_iter(RELEASES.map(|text| if allows(text) { 'y' } else { '-' }))
    }

    #[test]
    fn each_form_allows_what_it_says() {
        for (text, expected) in [
            ("3", "yyyyyy"),
            ("3.1", "------"),
            ("3.10", "-yy---"),
            ("3.12.1", "----y-"),
            ("3.14.0rc1", "-----y"),
            ("==3.12", "---y--"),
            ("==3.12.*", "---yy-"),
            (">3.10", "--yyyy"),
            ("<=3.12", "yyyy--"),
            (">= 3.10.1, <3.14,", "--yyy-"),
            ("!=3.10.*,!=3.12.1,<4", "y--y-y"),
            ("!=3.*", "------"),
            ("~=3.10", "-yyyyy"),
            ("~=3.10.2", "--y---"),
            (">3.12.0rc1,<3.14.0a0", "---yy-"),
        ] {
            let wanted = Wanted::parse(text).unwrap();
            assert_eq!(allowed(&wanted), expected, "{text}");
            #[cfg(feature = "environment")]
            {
                let rewritten = Wanted::parse(&wanted.specifiers().join(",")).unwrap();
                assert_eq!(allowed(&rewritten), expected, "{text} as {rewritten}");
            }
        }
    }

    #[test]
    fn other_text_is_no_version() {
        for text in [
            "", "t", ",", ">=", "3.", "3.x", "3.1.2.3", "~=3", "=3.12", ">=3 <4", "3.99999",
            "3.12/bin", "venv3",
        ] {
            assert!(Wanted::parse(text).is_none(), "{text}");
        }
    }
}
