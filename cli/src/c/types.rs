//! C's types as the headers spell them, and the declarators that give them names.

use super::tokens::{is_word, spell, split_at_commas};

pub const QUALIFIERS: [&str; 9] = [
    "const",
    "volatile",
    "restrict",
    "__restrict",
    "__restrict__",
    "_Nullable",
    "_Nonnull",
    "_Thread_local",
    "__thread",
];
pub const BASIC_TYPES: [&str; 10] = [
    "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool",
];

/// A type as the headers spell it, with no name in it: `const char *`, `int (*)(void)`.
#[derive(Clone)]
pub struct CType<'a>(Vec<&'a str>);

/// The parts of a function's type.
pub struct CFunction<'a> {
    pub output: CType<'a>,
    pub parameters: Vec<CType<'a>>,
    pub names: Vec<Option<&'a str>>,
    pub variadic: bool,
    /// Whether the type was a pointer to this function.
    pub is_pointer: bool,
}

impl<'a> CType<'a> {
    pub fn text(&self) -> String {
        spell(&self.0)
    }

    pub fn of(tokens: &[&'a str]) -> Self {
        Self(tokens.to_vec())
    }

    /// What it is built on: `PyObject`, for `PyObject *const *`.
    pub fn base(&self) -> Self {
        Self(self.0[..specifier_count(&self.0)].to_vec())
    }

    /// As `PyDictObject` is, whose members some headers keep to themselves.
    pub fn is_named_as_an_object(&self) -> bool {
        matches!(self.unqualified()[..], [name] if name.trim_start_matches('_').starts_with("Py") && name.ends_with("Object"))
    }

    /// Whether it has a `*`; typedefs are not followed.
    pub fn is_pointer(&self) -> bool {
        self.0.contains(&"*")
    }

    pub fn is_bit_field(&self) -> bool {
        self.0.contains(&":")
    }

    /// What a plain pointer points at.
    pub fn pointee(&self) -> Option<Self> {
        let star = self.0.iter().rposition(|token| *token == "*")?;
        (self.unqualified().last() == Some(&"*")).then(|| Self(self.0[..star].to_vec()))
    }

    /// What an array holds.
    pub fn element(&self) -> Option<Self> {
        let open = self.0.iter().position(|token| *token == "[")?;
        (!self.0[..open].contains(&"(")).then(|| Self(self.0[..open].to_vec()))
    }

    /// The type that a parameter really has: an array is a pointer.
    pub fn decayed(&self) -> Self {
        self.element().map_or_else(
            || self.clone(),
            |element| Self([&element.0[..], &["*"]].concat()),
        )
    }

    /// Whether the outermost level is `const`.
    pub fn is_const(&self) -> bool {
        self.0
            .iter()
            .rev()
            .take_while(|token| **token != "*")
            .any(|token| *token == "const")
    }

    pub fn unqualified(&self) -> Vec<&'a str> {
        self.0
            .iter()
            .copied()
            .filter(|token| !QUALIFIERS.contains(token))
            .collect()
    }

    /// Its parts, if it is a function or a pointer to one. Typedefs are not followed.
    pub fn function(&self) -> Option<CFunction<'a>> {
        let open = self.0.iter().position(|token| *token == "(")?;
        let (output, rest) = self.0.split_at(open);
        let close = rest.iter().position(|token| *token == ")")?;
        let is_pointer = Self(rest[1..close].to_vec()).unqualified() == ["*"];
        if !is_pointer && rest[1] == "*" {
            return None;
        }
        let ["(", list @ .., ")"] = (if is_pointer { &rest[close + 1..] } else { rest }) else {
            return None;
        };
        let parameters =
            split_at_commas(list).filter(|tokens| !matches!(tokens, [] | ["void"] | ["..."]));
        let (names, parameters) = parameters.map(take_name).unzip();
        Some(CFunction {
            output: Self(output.to_vec()),
            parameters,
            names,
            variadic: list.last() == Some(&"..."),
            is_pointer,
        })
    }
}

/// What a declaration declares: each name, its type, and the tokens of both together.
pub fn declarators<'a>(tokens: &[&'a str]) -> Vec<(&'a str, CType<'a>, Vec<&'a str>)> {
    let (specifiers, declarators) = tokens.split_at(specifier_count(tokens));
    let named = split_at_commas(declarators).filter_map(|declarator| {
        let tokens = [specifiers, declarator].concat();
        let (name, ty) = take_name(&tokens);
        Some((name?, ty, tokens))
    });
    named.collect()
}

/// How many tokens come before the first declarator.
fn specifier_count(tokens: &[&str]) -> usize {
    let (mut has_type, mut wants_tag) = (false, false);
    let is_specifier = |token: &&&str| {
        let is_tag = std::mem::replace(
            &mut wants_tag,
            matches!(**token, "struct" | "union" | "enum"),
        );
        if QUALIFIERS.contains(token) {
            return true;
        }
        let is_type = is_tag
            || **token == "{}"
            || BASIC_TYPES.contains(token)
            || (is_word(token) && !has_type);
        has_type = true;
        is_type
    };
    tokens.iter().take_while(is_specifier).count()
}

/// Separates the declared name, if there is one, from its type.
fn take_name<'a>(tokens: &[&'a str]) -> (Option<&'a str>, CType<'a>) {
    let precedes_name = |token: &&str| matches!(*token, "*" | "(") || QUALIFIERS.contains(token);
    let at = (specifier_count(tokens)..tokens.len()).find(|&at| !precedes_name(&tokens[at]));
    let Some(at) = at.filter(|&at| is_word(tokens[at])) else {
        return (None, CType(tokens.to_vec()));
    };
    let rest = match (&tokens[..at], &tokens[at + 1..]) {
        // `int (name)(void)` keeps a macro of that name away.
        ([before @ .., "("], [")", after @ ..]) | (before, after) => [before, after].concat(),
    };
    (Some(tokens[at]), CType(rest))
}
