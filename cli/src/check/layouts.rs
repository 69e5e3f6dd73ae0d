//! The catalog's offsets and sizes against the compiler's.

use python_capi_manifest::{Builds, Diagnostic, Layout};

use super::report::Report;
use crate::Result;
use crate::c::compiler::{Compiler, Question, Stage};
use crate::c::headers;
use crate::c::tokens::is_word_character;
use crate::target::Target;

pub fn check(
    layouts: &[Layout],
    target: &Target,
    compiler: &Compiler,
    report: &mut Report,
) -> Result<()> {
    let mut listed = Vec::new();
    for layout in layouts {
        match (
            for_build(&layout.values, target),
            for_build(&layout.c, target),
        ) {
            (Some(&value), Some(c)) if is_arithmetic(c) => listed.push((layout, value, c)),
            (Some(_), _) => {
                let message = format!(
                    "`{}` needs a `c` for {target} that is a plain expression",
                    layout.name
                );
                report.error(Diagnostic::new(&layout.span, message), &[]);
            }
            (None, _) => report.elsewhere(),
        }
    }
    if listed.is_empty() {
        return Ok(());
    }

    let includes = listed.iter().flat_map(|(layout, ..)| &layout.include);
    let source = compiler.includes(headers::INTERNAL, includes.map(String::as_str));
    let questions = Vec::from_iter(listed.iter().map(|&(.., c)| Question {
        expression: c.clone(),
        ..Question::default()
    }));
    for ((layout, value, c), answer) in
        listed
            .into_iter()
            .zip(compiler.ask(&source, Stage::Source, &questions)?)
    {
        let fault = match answer {
            Some(answer) if answer == value => {
                report.proven();
                continue;
            }
            Some(answer) => format!("is {answer}"),
            None => "does not compile".to_owned(),
        };
        let message = format!(
            "`{}` is {value} here, but `{c}` {fault} in {target}",
            layout.name
        );
        report.error(Diagnostic::new(&layout.span, message), &[]);
    }
    Ok(())
}

fn for_build<'l, T>(rows: &'l [(Builds, T)], target: &Target) -> Option<&'l T> {
    let has_layouts = cfg!(all(target_pointer_width = "64", target_endian = "little"));
    let row = rows
        .iter()
        .find(|(builds, _)| has_layouts && builds.contains(target.minor, target.free_threaded));
    row.map(|(_, value)| value)
}

/// Whether `c` stays within its own parentheses and its own line.
fn is_arithmetic(c: &str) -> bool {
    let mut depth = 0;
    let is_contained = c.chars().all(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth >= 0 && (is_word_character(character) || " (),.[]+-*/<>&|~!=".contains(character))
    });
    is_contained && depth == 0 && !c.contains("/*") && !c.contains("//")
}
