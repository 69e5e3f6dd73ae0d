//! The order in which installations are tried.

use std::cmp::Reverse;
use std::path::PathBuf;

use crate::library::files::name_of;

pub(super) fn sort_newest_first(paths: &mut [PathBuf]) {
    paths.sort_by_key(|path| newest_first(name_of(path)));
}

/// A sort key for a name such as `python3.14t` or `cpython-3.12.1-linux-x86_64-gnu`: the newest
/// version first, and a plain build before its other flavours and its pre-releases.
pub(super) fn newest_first(name: &str) -> impl Ord + use<> {
    let numbers = name.split(|character: char| !character.is_ascii_digit());
    let version = Vec::from_iter(numbers.filter_map(|it| it.parse::<u32>().ok()).take(3));
    (Reverse(version), name.len(), name.ends_with('t'))
}

#[cfg(test)]
mod once {
    #[test]
    fn newer_and_plainer_come_first() {
        let order = [
            "3.14.0",
            "3.14.0a1",
            "cpython-3.13.10-linux-x86_64-gnu",
            "3.13.9",
            "python3.13",
            "python3.13d",
            "python3.13t",
            "python3.9",
            "system",
        ];
        let mut names = [4, 8, 1, 6, 0, 7, 3, 5, 2].map(|index| order[index]);
        names.sort_by_key(|name| super::newest_first(name));
        assert_eq!(names, order);
    }
}
