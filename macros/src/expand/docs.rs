//! The documentation of generated items.

use python_capi_manifest::{Entry, Safety};

pub fn symbol(entry: &Entry, is_unsafe: bool) -> String {
    let safety =
        "\n\n# Safety\n\nThe manifest describes the table truly, and this entry's place in it.";
    let (declaration, safety) = (entry.declaration(), if is_unsafe { safety } else { "" });
    format!(
        "{}\n\nIn C's terms: `{declaration}`.\n\n{}{safety}",
        summary(entry),
        versions(entry)
    )
}

pub fn wrapper(entry: &Entry) -> String {
    let mut paragraphs = vec![summary(entry)];
    let mut safety = None;
    if let Some(wrapper) = entry.wrapper() {
        paragraphs.extend(Some(wrapper.sentences().join(" ")).filter(|text| !text.is_empty()));
        if let Safety::Unsafe(text) = &wrapper.safety {
            safety = Some(format!("# Safety\n\n{}", as_text(text)));
        }
    }
    paragraphs.push(versions(entry));
    paragraphs.extend(
        entry
            .fallback_builds()
            .map(|builds| format!("On {builds}, a fallback in Rust takes its place.")),
    );
    paragraphs.extend(safety);
    paragraphs.join("\n\n")
}

fn summary(entry: &Entry) -> String {
    match (&entry.doc, &entry.in_table) {
        (Some(doc), _) => as_text(doc),
        (None, Some(_)) => format!("`{}`.", entry.c_name()),
        (None, None) => format!("CPython's `{}`.", entry.c_name()),
    }
}

fn versions(entry: &Entry) -> String {
    let (name, versions) = (entry.c_name(), entry.versions());
    // CPython documents only its own public names.
    if let Some(place) = &entry.in_table {
        format!("Python {versions}. It is {place}, whose module is imported at its first use.")
    } else if name.starts_with("Py") || name.starts_with("PY") {
        format!(
            "Python {versions}. See [`{name}`](https://docs.python.org/3/search.html?q={name})."
        )
    } else {
        format!("Python {versions}. In C it is `{name}`.")
    }
}

/// The note of `#[deprecated]`. rustdoc reads it as Markdown and rustc prints it as it is, so the
/// punctuation of an ordinary sentence is not escaped.
pub fn deprecation(note: &str) -> String {
    let may_be_a_list = note.starts_with(|first: char| first.is_ascii_digit());
    escaped(note, if may_be_a_list { "" } else { ".,;:'\"()?/" })
}

/// Escapes one line of the user's so that it cannot become a link, HTML or a doctest.
/// Only `inline code` keeps its meaning.
fn as_text(line: &str) -> String {
    escaped(line, "")
}

fn escaped(line: &str, harmless: &str) -> String {
    let pieces: Vec<_> = line.split('`').collect();
    let paired = pieces.len() % 2 == 1 && !line.contains("``");
    let mut text = String::new();
    for (index, piece) in pieces.into_iter().enumerate() {
        if index > 0 {
            text.push_str(if paired { "`" } else { "\\`" });
        }
        let is_code = paired && index % 2 == 1;
        for character in piece.chars() {
            // rustc refuses a doc comment with characters that reverse the direction of text.
            if character.is_control()
                || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            {
                text.extend(character.escape_unicode());
                continue;
            }
            if !is_code && character.is_ascii_punctuation() && !harmless.contains(character) {
                text.push('\\');
            }
            text.push(character);
        }
    }
    text
}
