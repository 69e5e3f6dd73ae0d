//! Where a long text can be cut, so that a faulty one is refused before all of it is parsed.
//!
//! The TOML parser keeps every token and every error, and each user's build runs it unoptimised.

use toml_parser::lexer::TokenKind;

/// How many tokens the first prefix has. Each later one has four times as many.
const FIRST: usize = 1 << 15;
/// The most tokens that one key with its value may have.
const LONGEST_STATEMENT: usize = 1 << 16;

pub(crate) const TOO_MANY_TOKENS: &str =
    "this key and its value are longer than the limit of 65,536 tokens";

/// A place to cut at.
pub(crate) enum Cut {
    /// The end of a whole statement.
    After(usize),
    /// A statement that begins at `start` passes the limit at `end`.
    Overlong { start: usize, end: usize },
}

/// Ever longer prefixes of `text`; none for a short one.
pub(crate) fn cuts(text: &str) -> impl Iterator<Item = Cut> {
    let tokens = toml_parser::Source::new(text).lex();
    let tokens = tokens.take(if text.len() > FIRST { usize::MAX } else { 0 });
    let (mut next, mut depth) = (FIRST, 0_usize);
    // Where the open statement begins, in tokens and in bytes.
    let mut statement = (0, 0);
    tokens.enumerate().filter_map(move |(count, token)| {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.saturating_sub(1)
            }
            TokenKind::Newline if depth == 0 => {
                statement = (count, token.span().end());
                // With little text left, it is cheaper to go on to the end.
                if count >= next && text.len() - statement.1 > 8 * count {
                    next *= 4;
                    return Some(Cut::After(statement.1));
                }
            }
            _ => {}
        }
        (count - statement.0 > LONGEST_STATEMENT).then(|| Cut::Overlong {
            start: statement.1,
            end: token.span().end(),
        })
    })
}
