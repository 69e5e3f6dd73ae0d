//! The members of the structs that headers define.

use super::tokens::Statement;
use super::types::{CType, declarators};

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
    pub body: Struct<'a>,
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
