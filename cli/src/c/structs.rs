//! The members of the structs that headers define.

use super::declaration::{CType, Declarations, declarators};
use super::tokens::Statement;

/// A struct or union with a body.
#[derive(Clone)]
pub struct Struct<'a> {
    pub file: &'a str,
    pub line: usize,
    /// In order. Those of an unnamed inner struct or union stand in its place.
    pub members: Vec<Member<'a>>,
}

#[derive(Clone)]
pub struct Member<'a> {
    pub name: &'a str,
    pub ty: CType<'a>,
    /// The struct or union that is defined with it; empty if none is.
    body: Struct<'a>,
}

impl<'a> Struct<'a> {
    /// The body in `statement`; empty if it has none.
    pub fn of(statement: &Statement<'a>) -> Self {
        let mut members = Vec::new();
        for inner in &statement.body {
            let body = Self::of(inner);
            let named = declarators(&inner.tokens);
            if named.is_empty() {
                members.extend(body.members.iter().cloned());
            }
            members.extend(named.into_iter().map(|(name, ty, _)| Member {
                name,
                ty,
                body: body.clone(),
            }));
        }
        Self {
            file: statement.file,
            line: statement.line,
            members,
        }
    }
}

impl<'a> Declarations<'a> {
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
}
