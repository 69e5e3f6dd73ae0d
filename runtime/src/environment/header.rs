//! The header in which a script names its packages and its Python, as PEP 723 lays it out.

use std::fs;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::{cannot, failure, requirement};
use crate::error::Result;
use crate::library::Wanted;

/// The keys of `[tool.uv]` that say where packages come from. Without them the same names could
/// give somebody else's packages.
const SOURCES: [&str; 6] = [
    "sources",
    "index",
    "index-url",
    "extra-index-url",
    "find-links",
    "no-index",
];

#[derive(Default)]
pub(super) struct Header {
    pub requirements: Vec<String>,
    pub versions: Option<Wanted>,
}

/// A line's number, and what is wrong there.
type Fault = (usize, String);

impl Header {
    /// `None` if the script has no header.
    pub fn read(script: &Path) -> Result<Option<Self>> {
        let bytes = fs::read(script).map_err(|cause| cannot("read", script, cause))?;
        if bytes.contains(&0) {
            return Err(cannot(
                "read",
                script,
                "it is not text in UTF-8; save it so",
            ));
        }
        // The rest of a script may be in another encoding, which it declares.
        Self::find(&String::from_utf8_lossy(&bytes))
            .map_err(|(line, fault)| failure(format!("{}, line {line}: {fault}", script.display())))
    }

    fn find(source: &str) -> Result<Option<Self>, Fault> {
        let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        // What follows the `#` of each line that starts with one.
        let comments = source.split(['\n', '\r']).map(|it| it.strip_prefix('#'));
        let comments = Vec::from_iter(comments);
        let is_opening = |&index: &usize| comments[index].and_then(mark) == Some("script");
        let mut openings = (0..comments.len()).filter(is_opening);
        let Some(opening) = openings.next() else {
            return Ok(None);
        };
        // Blank lines stand for those above, so that the TOML's lines have the script's numbers.
        let (mut toml, mut first_fault) = ("\n".repeat(opening + 1), None);
        for (index, comment) in comments.iter().enumerate().skip(opening + 1) {
            let Some(comment) = comment else { break };
            if mark(comment) == Some("") {
                // This closes the header, unless it lies within a string of several lines.
                match DeTable::parse(&toml) {
                    Ok(table) => {
                        if let Some(second) = openings.find(|&it| it > index) {
                            return Err((second + 1, "a script can have only one header".into()));
                        }
                        return Self::from_table(table.get_ref(), &toml).map(Some);
                    }
                    Err(error) => first_fault.get_or_insert_with(|| {
                        let line = line_at(&toml, error.span().map_or(toml.len(), |it| it.start));
                        (line, format!("the header is not TOML: {}", error.message()))
                    }),
                };
            }
            toml += comment.strip_prefix(' ').unwrap_or(comment);
            toml += "\n";
        }
        let unclosed =
            "the header has no end; start each of its lines with `#`, and close it with `# ///`";
        Err(first_fault.unwrap_or((opening + 1, unclosed.into())))
    }

    fn from_table(table: &DeTable<'_>, toml: &str) -> Result<Self, Fault> {
        let mut header = Self::default();
        for (key, value) in table {
            let line = line_at(toml, key.span().start);
            let wrong = |fault: &str| (line, fault.to_owned());
            match (&**key.get_ref(), value.get_ref()) {
                ("dependencies", value) => {
                    let wrong = || {
                        wrong("`dependencies` must be a list of strings, such as [\"numpy>=2\"]")
                    };
                    for item in value.as_array().ok_or_else(wrong)?.iter() {
                        let checked = requirement(item.get_ref().as_str().ok_or_else(wrong)?);
                        let placed = |fault| (line_at(toml, item.span().start), fault);
                        header.requirements.push(checked.map_err(placed)?);
                    }
                }
                ("requires-python", DeValue::String(text)) if text.trim().is_empty() => {}
                ("requires-python", value) => {
                    let wrong = || wrong("`requires-python` must be a range, such as \">=3.10\"");
                    header.versions =
                        Some(value.as_str().and_then(Wanted::parse).ok_or_else(wrong)?);
                }
                ("tool", tools) => {
                    let is_set = |name: &&str| {
                        tools
                            .get("uv")
                            .is_some_and(|uv| uv.get_ref().get(*name).is_some())
                    };
                    if let Some(name) = SOURCES.into_iter().find(is_set) {
                        return Err(wrong(&format!(
                            "`tool.uv.{name}` is not supported; write the requirement as \
                             \"name @ URL\", or put the index in the settings of uv or pip"
                        )));
                    }
                }
                _ => {}
            }
        }
        Ok(header)
    }
}

/// The word after the slashes of `# /// script`, or the empty one of `# ///`.
fn mark(comment: &str) -> Option<&str> {
    Some(comment.trim_start().strip_prefix("///")?.trim())
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&it| it == b'\n').count()
}

#[cfg(test)]
mod once {
    use super::*;

    const HEADER: &str = "# /// script\n# requires-python = \">=3.10\"\n#\n# dependencies = [\n#   \"a>=1\", # why\n#   'b; os_name == \"nt\"',\n# ]\n# ///\n";

    #[test]
    fn it_is_read_as_people_save_it() {
        for source in [
            HEADER.to_owned(),
            HEADER.trim_end().to_owned(),
            format!("\u{feff}{}", HEADER.replace('\n', "\r\n")),
            HEADER.replace('\n', "\r"),
            HEADER.replace('\n', " \t\n"),
            HEADER.replace("# ", "#"),
            format!("#!/usr/bin/env python\n'''Text.'''\n\n{HEADER}# More.\nimport a\n"),
            format!("# /// other\n# ///\n{HEADER}# /// another\n# ///\n"),
            HEADER.replace(
                "# ]\n",
                "# ]\n# tool.x.y = '''\n# /// script\n# ///\n# '''\n",
            ),
        ] {
            let header = Header::find(&source).unwrap().unwrap();
            assert_eq!(header.requirements, ["a>=1", "b; os_name == \"nt\""]);
            assert_eq!(header.versions.unwrap().to_string(), ">=3.10");
        }
        for source in [
            "",
            "import a\n",
            "x = '# /// script'",
            "# /// scripts\n# ///",
        ] {
            assert!(Header::find(source).unwrap().is_none(), "{source}");
        }
    }

    #[test]
    fn a_fault_has_its_line() {
        for (source, line, expected) in [
            (HEADER.replace("#\n", "\n"), 1, "has no end"),
            (HEADER.replace("# ///\n", ""), 1, "has no end"),
            (format!("{HEADER}\n{HEADER}"), 10, "only one header"),
            (HEADER.replace("\"a>=1\"", "“a”"), 5, "not TOML"),
            (HEADER.replace("\"a>=1\"", "1"), 4, "a list of strings"),
            (HEADER.replace("a>=1", " -e ."), 5, "is an option"),
            (HEADER.replace("\">=3.10\"", "3.10"), 2, "must be a range"),
            (HEADER.replace(">=3.10", "^3.10"), 2, "must be a range"),
            (
                HEADER.replace("#\n", "# tool.uv.sources.a.path = '.'\n"),
                3,
                "`tool.uv.sources`",
            ),
        ] {
            let fault = Header::find(&source).err().unwrap();
            assert!(
                fault.0 == line && fault.1.contains(expected),
                "{fault:?} in\n{source}"
            );
        }
    }
}
