//! Fields and constants against the compiler's offsets and values.

use std::collections::BTreeMap;

use python_capi_manifest::{Class, Diagnostic, Entry, Field, Item, Number, is_c_identifier};

use super::builds;
use super::prototype::{Examiner, Verdict};
use super::report::Report;
use crate::Result;
use crate::c::compiler::Compiler;
use crate::c::declaration::Declarations;
use crate::c::headers::{self, Scope};
use crate::c::meaning::{self, Meaning};
use crate::c::numbers::evaluate;
use crate::target::Target;

/// What an entry says of one build.
#[derive(Clone, Copy)]
struct Claim<'m> {
    entry: &'m Entry,
    /// The member, or the constant's expression.
    c: &'m str,
    number: Number,
}

/// `further` are the headers to try for an entry that names none.
pub fn check(
    entries: &[&Entry],
    further: &[&[String]],
    target: &Target,
    compiler: &Compiler,
    report: &mut Report,
) -> Result<()> {
    let (minor, flavour) = (target.minor, target.free_threaded);
    let mut groups = BTreeMap::<_, Vec<Claim<'_>>>::new();
    for &entry in entries {
        let (c, number, headers) = match &entry.item {
            Item::Field(field) => {
                let offset = field
                    .offset
                    .get(minor, flavour)
                    .map(|&offset| Number::Integer(offset.into()));
                (&field.member, offset, &field.headers)
            }
            Item::Constant(constant) => (
                &constant.c,
                constant.value.get(minor, flavour).copied(),
                &constant.headers,
            ),
            Item::Function(_) | Item::Data(_) => continue,
        };
        match c.get(minor, flavour).zip(number) {
            Some((c, number)) if builds::has(target, entry) => {
                groups
                    .entry(headers)
                    .or_default()
                    .push(Claim { entry, c, number });
            }
            _ => report.elsewhere(),
        }
    }
    for (headers, claims) in groups {
        let scope = if headers.is_empty() {
            Scope::Words(further)
        } else {
            Scope::Only(headers)
        };
        let verdicts = headers::search(
            compiler,
            scope,
            &claims,
            |claim| headers::last_word(claim.c),
            |claims, source| judge(claims, source, compiler),
        )?;
        for (claim, verdict) in claims.iter().zip(verdicts) {
            match verdict {
                Ok(verdict) => report.verdict(claim.entry, verdict),
                Err(reason) => {
                    let meaning = claim.meaning(scope, compiler)?;
                    let message = format!(
                        "`{}` has no value in {target}: {}",
                        claim.expression(),
                        meaning.as_ref().map_or(reason, ToString::to_string)
                    );
                    let mut diagnostic = Diagnostic::new(&claim.entry.span, message);
                    if meaning.is_none() {
                        diagnostic
                            .help("correct the name or the versions, or give the entry a `header`");
                    }
                    report.absent(claim.entry, diagnostic);
                }
            }
        }
    }
    Ok(())
}

impl Claim<'_> {
    fn field(&self) -> Option<&Field> {
        match &self.entry.item {
            Item::Field(field) => Some(field),
            _ => None,
        }
    }

    /// As a reader of C would write it.
    fn expression(&self) -> String {
        self.field().map_or_else(
            || self.c.to_owned(),
            |field| format!("offsetof({}, {})", field.structure, self.c),
        )
    }

    /// What the headers have under its name, when that has no value.
    fn meaning(&self, scope: Scope<'_>, compiler: &Compiler) -> Result<Option<Meaning>> {
        let name = match self.field() {
            Some(field) => format!("{}.{}", field.structure, self.c),
            None => self.c.to_owned(),
        };
        if !name.split('.').all(is_c_identifier) {
            return Ok(None);
        }
        Ok(meaning::of(&[&name], scope, compiler)?.pop().flatten())
    }

    /// An integer expression to ask for, and the answer that agrees with the entry.
    fn question(&self, known: &Declarations<'_>) -> (String, i128) {
        let c = self.c;
        match (self.field(), self.number, &self.entry.item) {
            (Some(field), Number::Integer(offset), _) => {
                (known.offset_of(&field.structure, c), offset)
            }
            (_, Number::Float(value), Item::Constant(constant))
                if constant.ty.class() == Some(Class::Float(4)) =>
            {
                (format!("(float)({c}) == (float){value:e}"), 1)
            }
            (_, Number::Float(value), _) => (format!("({c}) == {value:e}"), 1),
            (_, Number::Integer(value), _) => (c.to_owned(), value),
        }
    }
}

/// A verdict for each claim whose name `source` knows.
fn judge(claims: &[Claim<'_>], source: &str, compiler: &Compiler) -> Result<Vec<Option<Verdict>>> {
    let text = compiler.preprocess(source)?;
    let known = Declarations::parse(&text);
    let (questions, expected): (Vec<_>, Vec<_>) =
        claims.iter().map(|claim| claim.question(&known)).unzip();
    let answers = evaluate(compiler, source, &questions)?;

    let mut examiner = Examiner::new(&known);
    for ((claim, expected), answer) in claims.iter().zip(expected).zip(&answers) {
        let Some(answer) = *answer else { continue };
        let (part, number) = (
            if claim.field().is_some() {
                "offset"
            } else {
                "value"
            },
            claim.number,
        );
        match number {
            _ if answer == expected => {}
            Number::Integer(_) => {
                examiner.fault(format!("the {part} is {number} here, but {answer} in C"))
            }
            Number::Float(_) => {
                examiner.fault(format!("the value is {number} here, but another in C"))
            }
        }
        if let Some(Field {
            ty: Some(ty),
            structure,
            ..
        }) = claim.field()
        {
            match known
                .type_named(structure)
                .zip(known.member(structure, claim.c))
            {
                Some((structure, c)) => {
                    examiner.variable(ty, &format!("(({structure} *)0)->{}", claim.c), c)
                }
                None => examiner.doubt("the member's declaration is too involved to compare"),
            }
        }
        examiner.finish(claim.expression());
    }
    let mut verdicts = examiner.verdicts(&text, compiler)?.into_iter();
    Ok(answers
        .iter()
        .map(|answer| answer.and_then(|_| verdicts.next()))
        .collect())
}
