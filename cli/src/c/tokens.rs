//! Preprocessed C, cut into top-level statements.

/// Words that say nothing of a type. Those in the first list take arguments.
const ANNOTATIONS: [&str; 7] = [
    "__attribute__",
    "__attribute",
    "__asm__",
    "__asm",
    "asm",
    "__declspec",
    "_Alignas",
];
const NOISE: [&str; 5] = [
    "__extension__",
    "extern",
    "register",
    "_Noreturn",
    "__cdecl",
];

/// A declaration without its annotations and its `;`. A body in braces is the one token `{}`.
#[derive(Default)]
pub struct Statement<'a> {
    pub tokens: Vec<&'a str>,
    pub file: &'a str,
    pub line: usize,
    pub never_returns: bool,
    /// The members of the struct or union that it defines.
    pub body: Vec<Statement<'a>>,
}

pub fn is_word(token: &str) -> bool {
    token.starts_with(is_word_character)
}

pub fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Every top-level statement but the definitions of functions.
pub fn statements(text: &str) -> Vec<Statement<'_>> {
    block(&mut tokens(text))
}

/// The statements up to the end, or to the `}` of a block that is already open.
fn block<'a>(tokens: &mut impl Iterator<Item = (&'a str, &'a str, usize)>) -> Vec<Statement<'a>> {
    let (mut statements, mut open) = (Vec::new(), Statement::default());
    while let Some((token, file, line)) = tokens.next() {
        if open.tokens.is_empty() {
            (open.file, open.line) = (file, line);
        }
        open.never_returns |= token == "_Noreturn";
        let mut rest = tokens.by_ref().map(|(token, ..)| token);
        match token {
            ";" => statements.push(std::mem::take(&mut open)),
            "{" if open.tokens.last() == Some(&")") => {
                skip_group(&mut rest, "{", "}", |_| {});
                open = Statement::default();
            }
            "{" => {
                open.body = block(tokens);
                open.tokens.push("{}");
            }
            "}" => break,
            _ if ANNOTATIONS.contains(&token) => {
                rest.find(|token| *token == "(");
                skip_group(&mut rest, "(", ")", |token| {
                    open.never_returns |= token.trim_matches('_') == "noreturn";
                });
            }
            _ if NOISE.contains(&token) => {}
            _ => open.tokens.push(token),
        }
    }
    statements
}

/// The tokens of a piece of preprocessed text.
pub fn words(text: &str) -> Vec<&str> {
    tokens(text).map(|(token, ..)| token).collect()
}

/// Consumes up to the `close` of a group that is already open.
fn skip_group<'a>(
    tokens: &mut impl Iterator<Item = &'a str>,
    open: &str,
    close: &str,
    mut visit: impl FnMut(&str),
) {
    let mut depth = 1;
    for token in tokens {
        depth += i32::from(token == open) - i32::from(token == close);
        if depth == 0 {
            return;
        }
        visit(token);
    }
}

/// Each token, with the file and line that the preprocessor's markers give it.
fn tokens(text: &str) -> impl Iterator<Item = (&str, &str, usize)> {
    let (mut file, mut next_line) = ("", 1);
    text.lines().flat_map(move |mut rest| {
        let line = next_line;
        next_line += 1;
        if let Some(directive) = rest.trim_start().strip_prefix('#') {
            if let Some((number, name)) = directive.split_once('"')
                && let Ok(number) = number.trim().parse()
            {
                (file, next_line) = (name.rsplit_once('"').map_or(name, |(name, _)| name), number);
            }
            rest = "";
        }
        std::iter::from_fn(move || {
            rest = rest.trim_start();
            let token;
            (token, rest) = rest.split_at(token_length(rest)?);
            Some((token, file, line))
        })
    })
}

fn token_length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    Some(match first {
        '"' | '\'' => {
            let mut escaped = false;
            let end = text[1..].find(|character| {
                let closes = character == first && !escaped;
                escaped = character == '\\' && !escaped;
                closes
            });
            end.map_or(text.len(), |end| end + 2)
        }
        '.' if text.starts_with("...") => 3,
        _ if is_word_character(first) => text.find(|c| !is_word_character(c)).unwrap_or(text.len()),
        _ => first.len_utf8(),
    })
}

/// Splits at the commas that are outside all brackets.
pub fn split_at_commas<'t, 'a>(tokens: &'t [&'a str]) -> impl Iterator<Item = &'t [&'a str]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += i32::from(matches!(*token, "(" | "[")) - i32::from(matches!(*token, ")" | "]"));
        depth == 0 && *token == ","
    })
}

/// Tokens as a person would space them.
pub fn spell(tokens: &[&str]) -> String {
    let mut text = String::new();
    let mut previous = "(";
    for &token in tokens {
        let starts_declarator = token == "*" && is_word(previous);
        if previous == "," || starts_declarator || (is_word(previous) && is_word(token)) {
            text.push(' ');
        }
        text.push_str(token);
        previous = token;
    }
    text
}
