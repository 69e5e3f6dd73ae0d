//! The documentation of generated items.

use python_capi_manifest::{Entry, Item, Safety};

pub fn slot(entry: &Entry) -> String {
    let declaration = match &entry.item {
        Item::Function(function) => function.signature.to_string(),
        Item::Data(data) => data.ty.to_string(),
    };
    format!(
        "{}\n\nIn C's terms: `{declaration}`.\n\n{}",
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
    paragraphs.extend(safety);
    paragraphs.join("\n\n")
}

fn summary(entry: &Entry) -> String {
    entry
        .doc
        .as_deref()
        .map_or_else(|| format!("CPython's `{}`.", entry.c_name()), as_text)
}

fn versions(entry: &Entry) -> String {
    let (name, versions) = (entry.c_name(), &entry.availability);
    // CPython documents only its public names.
    if name.starts_with("Py") || name.starts_with("PY") {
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
