//! What preprocessed headers declare. This only finds the parts; the compiler says what they mean.

use std::collections::{HashMap, HashSet};

use super::structs::Struct;
use super::tokens::{self, Statement, spell};
use super::types::{CFunction, CType, declarators};

/// The tag of the struct that stands in for a type whose definition is not at hand.
pub const UNDEFINED: &str = "python_capi_undefined";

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
            .find(|words| matches!(words, ["struct" | "union" | "enum", _, "{}"]))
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

    /// Whether it is built on a name that only stands in for a definition which is not at hand.
    pub fn is_undefined(&self, ty: &CType<'a>) -> bool {
        let aliased = self.aliased(&ty.base());
        aliased.is_some_and(|aliased| aliased.unqualified() == ["struct", UNDEFINED])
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

    /// The type of a member, or of a member's member: `long_value.lv_tag`.
    pub fn member(&self, structure: &str, path: &str) -> Option<&CType<'a>> {
        let (mut body, mut ty) = (self.struct_named(structure), None);
        for name in path.split('.') {
            let member = body?.members.iter().find(|member| member.name == name)?;
            (body, ty) = (
                self.body(&member.ty).or(Some(&member.body)),
                Some(&member.ty),
            );
        }
        ty
    }

    /// An expression for a member's offset. It does not compile if there is no such member.
    pub fn offset_of(&self, structure: &str, path: &str) -> String {
        let spelling = self
            .type_named(structure)
            .unwrap_or_else(|| "int".to_owned());
        format!("__builtin_offsetof({spelling}, {path})")
    }

    /// Whether the struct that `ty` is built on starts with an object header.
    pub fn is_object(&self, ty: &CType<'a>) -> bool {
        let mut base = ty.base();
        // Bounded, in case a header was misread.
        for _ in 0..16 {
            if base.is_named_as_an_object() {
                return true;
            }
            match self.body(&base).and_then(|body| body.members.first()) {
                Some(first) if first.name == "ob_base" => return true,
                Some(first) if !first.ty.is_pointer() => base = first.ty.base(),
                _ => break,
            }
        }
        false
    }

    pub fn is_typedef(&self, name: &str) -> bool {
        self.typedefs.contains_key(name)
    }

    /// Whether a struct, a union or an enum of this tag has a body.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tagged.contains_key(tag)
    }

    /// How C spells the typedef or struct `name`, if there is one.
    pub fn type_named(&self, name: &str) -> Option<String> {
        if self.is_typedef(name) {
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
            // A pointer to a pointer to a function is data.
            if is_pointer
                && ty
                    .function()
                    .map_or(ty.is_pointer(), |function| function.is_pointer)
            {
                return None;
            }
            if let Some(mut function) = ty.function() {
                function.is_pointer |= is_pointer;
                return Some(function);
            }
            let ([name] | [name, "*"]) = ty.unqualified()[..] else {
                return None;
            };
            is_pointer |= ty.is_pointer();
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
