//! What may be a name, and which name a misspelling meant.

const RUST_KEYWORDS: &[&str] = &[
    "_", "Self", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue",
    "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if",
    "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub",
    "ref", "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// Longer than any real name; bounds the cost of comparing.
const LONGEST_MISSPELLING: usize = 80;

/// Whether C could declare a symbol of this name.
pub fn is_c_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether this can stand in an `#include <…>`, and stays inside the folders that are searched.
pub fn is_header_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    name.split('/')
        .all(|part| !matches!(part, "" | "..") && part.chars().all(is_plain))
}

pub(crate) fn is_rust_keyword(name: &str) -> bool {
    RUST_KEYWORDS.contains(&name)
}

/// Why a table cannot have a wrapper of this name, if it cannot.
pub fn reserved_reason(name: &str) -> Option<&'static str> {
    if matches!(name, "symbols" | "bind" | "bind_all") {
        Some("a function that every table has")
    } else {
        is_rust_keyword(name).then_some("a Rust keyword")
    }
}

/// The known name that `name` most likely misspells, if any is close.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST_MISSPELLING {
        return None;
    }
    let name = name.to_ascii_lowercase();
    let limit = (name.len() / 3).clamp(1, 5);
    known
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= limit)
        .map(|candidate| {
            (
                strsim::osa_distance(&name, &candidate.to_ascii_lowercase()),
                candidate,
            )
        })
        .filter(|&(distance, _)| distance <= limit)
        .min()
        .map(|(_, candidate)| candidate)
}
