//! What preprocessed headers declare. This only finds the parts; the compiler says what they mean.

use std::collections::{HashMap, HashSet};

use super::structs::Struct;
use super::tokens::{self, Statement, is_word, spell, split_at_commas};

const QUALIFIERS: [&str; 9] = [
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
const BASIC_TYPES: [&str; 10] = [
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

/// A function or variable with external linkage.
pub struct Declaration<'a> {
    pub ty: CType<'a>,
    pub never_returns: bool,
    pub file: &'a str,
    pub line: usize,
    tokens: Vec<&'a str>,
}

/// The names in one translation unit.
#[derive(Default)]
pub struct Declarations<'a> {
    symbols: HashMap<&'a str, Declaration<'a>>,
    typedefs: HashMap<&'a str, CType<'a>>,
    structs: HashSet<&'a str>,
    /// Bodies by their tags.
    tagged: HashMap<&'a str, Struct<'a>>,
    /// Bodies by the typedefs that are declared with them.
    bodies: HashMap<&'a str, Struct<'a>>,
}

impl<'a> Declarations<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut all = Self::default();
        for statement in tokens::statements(text) {
            all.add(&statement);
        }
        all
    }

    fn add(&mut self, statement: &Statement<'a>) {
        let tags = statement
            .tokens
            .windows(2)
            .filter(|pair| pair[0] == "struct");
        self.structs.extend(tags.map(|pair| pair[1]));
        // A static function may share its name with an export, but says nothing of it.
        if statement.tokens.contains(&"static") {
            return;
        }
        let mut tokens = statement.tokens.clone();
        tokens.retain(|token| *token != "typedef");
        let is_typedef = tokens.len() < statement.tokens.len();
        if let Some([_, tag, _]) = tokens
            .windows(3)
            .find(|words| matches!(words, ["struct" | "union", _, "{}"]))
        {
            self.tagged.insert(tag, Struct::of(statement));
        }
        for (name, ty, tokens) in declarators(&tokens) {
            if is_typedef {
                if !statement.body.is_empty() && !ty.is_pointer() {
                    self.bodies.insert(name, Struct::of(statement));
                }
                self.typedefs.entry(name).or_insert(ty);
            } else {
                let Statement {
                    file,
                    line,
                    never_returns,
                    ..
                } = *statement;
                self.symbols.entry(name).or_insert(Declaration {
                    ty,
                    never_returns,
                    file,
                    line,
                    tokens,
                });
            }
        }
    }

    pub fn symbol(&self, name: &str) -> Option<&Declaration<'a>> {
        self.symbols.get(name)
    }

    pub fn symbol_names(&self) -> impl Iterator<Item = &'a str> {
        self.symbols.keys().copied()
    }

    /// What `ty` stands for, if it is a typedef's name.
    pub fn aliased(&self, ty: &CType<'a>) -> Option<&CType<'a>> {
        let [name] = ty.unqualified()[..] else {
            return None;
        };
        self.typedefs
            .get(name)
            .filter(|aliased| aliased.unqualified() != [name])
    }

    /// Whether it is `int` or `unsigned`, through typedefs.
    pub fn is_32_bit_integer(&self, ty: &CType<'a>) -> bool {
        match self.aliased(ty) {
            Some(aliased) => self.is_32_bit_integer(aliased),
            None => ty
                .unqualified()
                .iter()
                .all(|word| matches!(*word, "int" | "signed" | "unsigned")),
        }
    }

    /// The members of a struct or union, through typedefs.
    pub fn body(&self, ty: &CType<'a>) -> Option<&Struct<'a>> {
        match ty.unqualified()[..] {
            ["struct" | "union", tag] => self.tagged.get(tag),
            [name] => self
                .bodies
                .get(name)
                .or_else(|| self.body(self.aliased(ty)?)),
            _ => None,
        }
    }

    /// The names under which structs with a body are known: tags and typedefs.
    pub fn struct_names(&self) -> impl Iterator<Item = &'a str> {
        self.tagged.keys().chain(self.typedefs.keys()).copied()
    }

    pub fn struct_named(&self, name: &str) -> Option<&Struct<'a>> {
        match self.typedefs.get_key_value(name) {
            Some((name, _)) => self.body(&CType::of(&[name])),
            None => self.tagged.get(name),
        }
    }

    /// How C spells the typedef or struct `name`, if there is one.
    pub fn type_named(&self, name: &str) -> Option<String> {
        if self.typedefs.contains_key(name) {
            Some(name.to_owned())
        } else {
            self.structs
                .contains(name)
                .then(|| format!("struct {name}"))
        }
    }

    /// Takes apart a function or a pointer to one, through typedefs.
    pub fn function(&self, ty: &CType<'a>) -> Option<CFunction<'a>> {
        let (mut ty, mut is_pointer) = (ty, false);
        // Bounded, since `typedef T T;` is legal.
        for _ in 0..16 {
            if let Some(mut function) = ty.function() {
                function.is_pointer |= is_pointer;
                return Some(function);
            }
            let ([name] | [name, "*"]) = ty.unqualified()[..] else {
                return None;
            };
            is_pointer |= ty.0.contains(&"*");
            ty = self.typedefs.get(name)?;
        }
        None
    }
}

impl Declaration<'_> {
    /// The declaration as the header has it, once macros are expanded.
    pub fn text(&self) -> String {
        spell(&self.tokens)
    }

    pub fn is_thread_local(&self) -> bool {
        self.tokens
            .iter()
            .any(|token| matches!(*token, "_Thread_local" | "__thread"))
    }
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

    fn function(&self) -> Option<CFunction<'a>> {
        let open = self.0.iter().position(|token| *token == "(")?;
        let (output, rest) = self.0.split_at(open);
        let close = rest.iter().position(|token| *token == ")")?;
        let is_pointer = Self(rest[1..close].to_vec()).unqualified() == ["*"];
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
