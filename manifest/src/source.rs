//! A manifest file's text, and diagnostics shown against it.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Diagnostic;

/// Over twice the whole catalog, and little enough for an unoptimised build to refuse junk quickly.
pub(crate) const MAX_MANIFEST_BYTES: usize = 1 << 20;
pub(crate) const TOO_LARGE: &str = "the manifest is larger than the limit of 1 MiB";

/// Past this many, more errors only bury the first ones.
const PAGE: usize = 200;

/// Characters shown on each side of a fault in a very long line.
const CONTEXT: usize = 120;

/// The text of a manifest and the name to report it under.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    line_starts: OnceCell<Vec<usize>>,
}

impl Source {
    /// Wraps text that is already in memory.
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        let text = text
            .strip_prefix('\u{feff}')
            .unwrap_or(text)
            .replace("\r\n", "\n");
        Self {
            name: name.into(),
            text,
            line_starts: OnceCell::new(),
        }
    }

    /// Reads a UTF-8 file, and refuses one past the size limit without reading the rest.
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)?
            .take(MAX_MANIFEST_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        if bytes.len() > MAX_MANIFEST_BYTES {
            return Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                format!("{TOO_LARGE}; split it"),
            ));
        }
        let text = str::from_utf8(&bytes).map_err(|error| {
            io::Error::new(
                io::ErrorKind::InvalidData,
                format!("{error}; save the file as UTF-8"),
            )
        })?;
        Ok(Self::new(path.display().to_string(), text))
    }

    /// The text, with LF line ends and no byte order mark. Spans count from its start.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Formats a page of diagnostics, and then counts the rest.
    pub fn render_page(&self, diagnostics: &[Diagnostic]) -> Vec<String> {
        let shown = diagnostics
            .iter()
            .take(PAGE)
            .map(|fault| self.render(fault));
        let rest = diagnostics.len().saturating_sub(PAGE);
        let rest = (rest > 0).then(|| format!("the manifest has {rest} more errors at least"));
        shown.chain(rest).collect()
    }

    /// Formats a diagnostic as rustc would: message, `path:line:column`, the line underlined, the fix.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let start = self.boundary(diagnostic.span.start);
        let end = self.boundary(diagnostic.span.end).max(start);
        let starts = self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(breaks).collect()
        });
        let number = starts.partition_point(|&line_start| line_start <= start);
        let before = &self.text[starts[number - 1]..start];
        let column = before.chars().count() + 1;

        let in_line = |text: &str| -> String {
            let line = text.chars().take_while(|c| !matches!(c, '\n' | '\r'));
            line.take(CONTEXT)
                .map(|c| if c.is_control() { ' ' } else { c })
                .collect()
        };
        let shown_from = before
            .char_indices()
            .nth_back(CONTEXT - 1)
            .map_or(0, |(at, _)| at);
        let before = in_line(&before[shown_from..]);
        let rest = in_line(&self.text[start..]);
        let indent = " ".repeat(before.chars().count());
        let carets = "^".repeat(in_line(&self.text[start..end]).chars().count().max(1));
        let gutter = " ".repeat(number.to_string().len());

        let mut text = format!(
            "{}\n{gutter}--> {}:{number}:{column}\n{gutter} |\n{number} | {before}{rest}\n{gutter} | {indent}{carets}",
            diagnostic.message, self.name,
        );
        if let Some(help) = &diagnostic.help {
            text.push_str(&format!("\n{gutter} = help: {help}"));
        }
        text
    }

    fn boundary(&self, at: usize) -> usize {
        (0..=at.min(self.text.len()))
            .rfind(|&at| self.text.is_char_boundary(at))
            .unwrap_or(0)
    }
}
