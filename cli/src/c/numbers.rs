//! The values of C's integer constant expressions.

use super::compiler::{Compiler, Question, Stage};
use crate::Result;

/// The value of each expression after `source`; `None` for one that is no integer constant.
pub fn evaluate(
    compiler: &Compiler,
    source: &str,
    expressions: &[impl AsRef<str>],
) -> Result<Vec<Option<i128>>> {
    // An answer has 32 bits. Only an integer can be an operand of `|`.
    let parts = |c: &str| {
        [
            format!("(({c}) | 0) < 0"),
            format!("(int)((unsigned long long)({c}) >> 32)"),
            format!("(int)({c})"),
        ]
    };
    let questions = Vec::from_iter(
        expressions
            .iter()
            .flat_map(|c| parts(c.as_ref()))
            .map(Question::from),
    );
    let answers = compiler.ask(source, Stage::Raw, &questions)?;
    let value = |&[is_negative, high, low]: &[Option<u32>; 3]| {
        Some((i128::from(high?) << 32 | i128::from(low?)) - (i128::from(is_negative?) << 64))
    };
    Ok(answers.as_chunks().0.iter().map(value).collect())
}
