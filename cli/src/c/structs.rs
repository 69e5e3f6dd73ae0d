//! The members of the structs that headers define.

use super::declaration::{CType, Declarations, declarators};
use super::tokens::Statement;

/// A struct or union with a body.
#[derive(Clone, Default)]
pub struct Struct<'a> {
    /// In order. Those of an unnamed inner struct or union stand in its place.
    pub members: Vec<Member<'a>>,
}

#[derive(Clone)]
pub struct Member<'a> {
    pub name: &'a str,
    pub ty: CType<'a>,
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
            members.extend(named.into_iter().map(|(name, ty, _)| Member { name, ty }));
        }
        Self { members }
    }
}

impl<'a> Declarations<'a> {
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
