//! The file `.python-version`, in which pyenv and uv keep a project's choice of Python.

use std::path::PathBuf;

use super::{active, installed};
use crate::library::choice::{Choice, Wanted};
use crate::library::files::head;

/// What the nearest such file asks for.
pub struct VersionFile {
    pub path: PathBuf,
    /// Its first entry. pyenv allows more, which only provide further commands.
    pub entry: String,
}

impl VersionFile {
    /// `None` if there is no file, or it leaves the choice to `PATH`.
    pub fn nearest() -> Option<Self> {
        let path = active::in_or_above(".python-version").find(|file| file.is_file())?;
        let entry = first_entry(&head(&path)?).filter(|entry| entry != "system")?;
        Some(Self { path, entry })
    }

    pub fn choice(&self) -> Choice {
        // This is also how an absolute path is found, since joining one gives that path.
        let named = installed::pyenv_versions().join(&self.entry);
        if named.is_absolute() && named.exists() {
            return Choice::Path(named);
        }
        version_in(&self.entry).map_or(
            Choice::Unknown(
                "it is no version of CPython, no file, and nothing that pyenv has installed",
            ),
            Choice::Version,
        )
    }
}

fn first_entry(bytes: &[u8]) -> Option<String> {
    let text = match bytes.strip_prefix(b"\xff\xfe") {
        // What `echo 3.12 > .python-version` writes in Windows PowerShell.
        Some(rest) => {
            let units = rest.as_chunks().0.iter().copied().map(u16::from_le_bytes);
            String::from_utf16_lossy(&Vec::from_iter(units))
        }
        None => String::from_utf8_lossy(bytes).into_owned(),
    };
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
    let mut entries = lines.filter_map(|line| Some(line.split('#').next()?.trim()));
    entries.find(|entry| !entry.is_empty()).map(str::to_owned)
}

/// Also reads pyenv's `3.13t-dev`, and uv's `cpython@3.12` and `cpython-3.13.1+freethreaded-linux-x86_64-gnu`.
fn version_in(entry: &str) -> Option<Wanted> {
    let entry = entry.to_ascii_lowercase();
    let names = ["cpython", "python"];
    let rest = names.iter().find_map(|name| entry.strip_prefix(name));
    let rest = rest.unwrap_or(&entry).trim_start_matches(['@', '-', ' ']);
    let version = rest.split('-').next()?.replace("+freethreaded", "t");
    let version = version.trim_end_matches("+gil");
    Wanted::parse(version).or_else(|| match version.starts_with('3') {
        true => Wanted::parse(version.split([' ', '\t', ':']).next()?),
        false => None,
    })
}

#[cfg(test)]
mod once {
    use super::*;

    fn read(bytes: &[u8]) -> Option<String> {
        Some(version_in(&first_entry(bytes)?)?.to_string())
    }

    #[test]
    fn it_is_read_as_people_and_tools_save_it() {
        for (text, expected) in [
            ("3.12", Some("3.12")),
            (
                "\u{feff}\r\n# ours\r\n  3.12.1  # for now\r\n3.9\r\n",
                Some("3.12.1"),
            ),
            ("3.12\r3.9\r", Some("3.12")),
            ("3.12 3.9\n", Some("3.12")),
            (">= 3.10, < 3.13\n", Some(">= 3.10, < 3.13")),
            ("3.13t-dev\n", Some("3.13t")),
            ("Python 3.12.1\n", Some("3.12.1")),
            ("cpython@3.14+gil\n", Some("3.14")),
            (
                "cpython-3.13.1+freethreaded-linux-x86_64-gnu\n",
                Some("3.13.1t"),
            ),
            (">=3.10 <3.13\n", None),
            ("pypy3.10-7.3.12\n", None),
            ("# nothing\n", None),
        ] {
            assert_eq!(read(text.as_bytes()).as_deref(), expected, "{text:?}");
        }
        let from_powershell = "\u{feff}3.12\r\n".encode_utf16().flat_map(u16::to_le_bytes);
        assert_eq!(read(&Vec::from_iter(from_powershell)).unwrap(), "3.12");
    }
}
