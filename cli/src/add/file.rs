//! The manifest on disk. It is only ever appended to, so what the user wrote stays byte for byte.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use python_capi_manifest::Source;

use crate::{Result, manifest, schema};

/// Written beside a new manifest, whose first line names it, so that an editor needs no network.
const SCHEMA: &str = "symbols.schema.json";

pub struct File {
    pub source: Source,
    path: PathBuf,
    /// `None` if there is no such file yet.
    bytes: Option<Vec<u8>>,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        let path = manifest::file_in(path);
        if !path.exists() {
            let source = Source::new(path.display().to_string(), "");
            return Ok(Self {
                source,
                path,
                bytes: None,
            });
        }
        let source = manifest::read(&path)?;
        let bytes =
            fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        Ok(Self {
            source,
            path,
            bytes: Some(bytes),
        })
    }

    /// The text to append, with a blank line before each entry and the file's own line ends.
    pub fn addition(&self, entries: &[String]) -> String {
        let gap = match self.source.text() {
            _ if self.bytes.is_none() => &format!("#:schema ./{SCHEMA}\n\n"),
            text if text.is_empty() || text.ends_with("\n\n") => "",
            text if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        let text = format!("{gap}{}", entries.join("\n"));
        let bytes = self.bytes.as_deref().unwrap_or_default();
        let last_break = bytes.iter().rposition(|&byte| byte == b'\n');
        match last_break.is_some_and(|at| bytes[..at].ends_with(b"\r")) {
            true => text.replace('\n', "\r\n"),
            false => text,
        }
    }

    /// The manifest as it will be.
    pub fn source_with(&self, addition: &str) -> Source {
        let text = format!("{}{addition}", self.source.text());
        Source::new(self.path.display().to_string(), &text)
    }

    pub fn append(&self, addition: &str) -> Result<()> {
        self.try_append(addition)
            .map_err(|error| format!("cannot write {}: {error}", self.path.display()))
    }

    /// Gives a new manifest its schema, unless that is there. Returns a line for the user.
    pub fn write_schema(&self) -> Option<String> {
        let path = self.path.with_file_name(SCHEMA);
        (self.bytes.is_none() && !path.exists()).then(|| {
            let outcome = match fs::write(&path, schema::text()) {
                Ok(()) => "written for your editor".to_owned(),
                Err(error) => format!("cannot be written: {error}"),
            };
            format!(
                "{}: {outcome}; `python-capi schema` prints it afresh\n",
                path.display()
            )
        })
    }

    fn try_append(&self, addition: &str) -> io::Result<()> {
        // Drafting takes seconds, in which an editor may have saved the file.
        if fs::read(&self.path).ok() != self.bytes {
            return Err(io::Error::other("it has changed meanwhile; try again"));
        }
        let mut file = OpenOptions::new()
            .append(true)
            .create(true)
            .open(&self.path)?;
        file.write_all(addition.as_bytes()).inspect_err(|_| {
            _ = match &self.bytes {
                Some(bytes) => OpenOptions::new()
                    .write(true)
                    .open(&self.path)
                    .and_then(|file| file.set_len(bytes.len() as u64)),
                None => fs::remove_file(&self.path),
            }
        })
    }
}
