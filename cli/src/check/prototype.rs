//! Entries against the declarations of one translation unit.

use std::path::Path;

use python_capi_manifest::{Entry, Function, Item, Out, Passing, Type};

use super::claim::{self, Claims};
use crate::Result;
use crate::c::compiler::{Compiler, Question, Stage};
use crate::c::declaration::{Declaration, Declarations};
use crate::c::types::{CFunction, CType};

/// An entry, and one of the C names that it binds.
#[derive(Clone, Copy)]
pub struct Subject<'m> {
    pub entry: &'m Entry,
    pub symbol: &'m str,
}

/// What the headers say of a [`Subject`].
pub enum Verdict {
    Proven,
    Unproven(String),
    Differs {
        /// A clause for each part that differs.
        faults: Vec<String>,
        /// The headers' declaration, and where it is.
        declared: String,
    },
}

/// What a false answer to a question means.
enum Otherwise {
    Fault(String),
    /// We took the declaration apart wrongly, so the other answers are worth nothing.
    Misread,
}

/// The questions about one subject, and what is plain without asking.
#[derive(Default)]
struct Comparison {
    meanings: Vec<Otherwise>,
    faults: Vec<String>,
    doubt: Option<String>,
    declared: String,
}

/// Compares types of the manifest with those of one translation unit, in one run of the compiler.
pub struct Examiner<'d, 'a> {
    known: &'d Declarations<'a>,
    claims: Claims<'d, 'a>,
    questions: Vec<Question>,
    current: Comparison,
    finished: Vec<Comparison>,
}

/// A verdict for each subject that `source` declares.
pub fn compare(
    subjects: &[Subject<'_>],
    source: &str,
    compiler: &Compiler,
) -> Result<Vec<Option<Verdict>>> {
    let text = compiler.preprocess(source)?;
    let known = Declarations::parse(&text);
    let mut examiner = Examiner::new(&known);
    let declarations = Vec::from_iter(subjects.iter().map(|subject| known.symbol(subject.symbol)));
    for (subject, declaration) in subjects.iter().zip(&declarations) {
        if let Some(declaration) = declaration {
            examiner.symbol(subject, declaration);
            examiner.finish(quote(declaration, compiler.include()));
        }
    }
    let mut verdicts = examiner.verdicts(&text, compiler)?.into_iter();
    Ok(declarations
        .iter()
        .map(|declaration| declaration.and_then(|_| verdicts.next()))
        .collect())
}

impl<'d, 'a> Examiner<'d, 'a> {
    pub fn new(known: &'d Declarations<'a>) -> Self {
        Self {
            known,
            claims: Claims::new(known),
            questions: Vec::new(),
            current: Comparison::default(),
            finished: Vec::new(),
        }
    }

    /// Ends one comparison. `declared` is what to show of the headers if it fails.
    pub fn finish(&mut self, declared: String) {
        let mut comparison = std::mem::take(&mut self.current);
        comparison.doubt = self.claims.take_doubt().or(comparison.doubt);
        self.finished.push(Comparison {
            declared,
            ..comparison
        });
    }

    /// A verdict for each finished comparison. `text` is the preprocessed unit.
    pub fn verdicts(self, text: &str, compiler: &Compiler) -> Result<Vec<Verdict>> {
        let context = format!("{text}\n{}", claim::PRELUDE);
        let mut answers = compiler
            .ask(&context, Stage::Preprocessed, &self.questions)?
            .into_iter();
        Ok(self
            .finished
            .into_iter()
            .map(|comparison| comparison.verdict(&mut answers))
            .collect())
    }

    fn symbol(&mut self, subject: &Subject<'_>, declaration: &Declaration<'a>) {
        let function = self
            .known
            .function(&declaration.ty)
            .filter(|function| !function.is_pointer);
        match (&subject.entry.item, function) {
            (Item::Function(entry), Some(function)) => {
                self.function(subject.symbol, entry, &function);
                if entry.signature.output == Type::Never && !declaration.never_returns {
                    self.doubt("the headers do not say that it never returns");
                }
            }
            (_, None) if declaration.is_thread_local() => {
                self.fault(
                    "each thread has its own, so one address cannot stand for it".to_owned(),
                );
            }
            (Item::Data(data), None) => self.variable(&data.ty, subject.symbol, &declaration.ty),
            (_, function) => self.wrong_section(function.is_some()),
        }
    }

    /// An entry of a table, whose pointer has the type `c`.
    pub fn pointer(&mut self, item: &Item, c: &CType<'a>) {
        let target = format!("*({})0", c.text());
        match (item, self.known.function(c)) {
            _ if c.unqualified() == ["void", "*"] => self.doubt("the header gives it no type"),
            (Item::Function(entry), Some(function)) => self.function(&target, entry, &function),
            (Item::Data(data), None) => {
                self.variable(&data.ty, &target, &c.pointee().unwrap_or_else(|| c.clone()))
            }
            (_, function) => self.wrong_section(function.is_some()),
        }
    }

    /// `place` is an expression of the type `c`.
    pub fn variable(&mut self, ty: &Type, place: &str, c: &CType<'a>) {
        let condition = self.claims.variable(ty, place, c);
        self.expect(condition, differs("the type", ty, &c.text()));
    }

    fn wrong_section(&mut self, is_function: bool) {
        self.fault(String::from(match is_function {
            true => "it is a function, and belongs under `[functions]`",
            false => "it is a variable, and belongs under `[data]`",
        }));
    }

    fn function(&mut self, symbol: &str, entry: &Function, function: &CFunction<'a>) {
        let signature = &entry.signature;
        let mut list = Vec::from_iter(function.parameters.iter().map(|parameter| parameter.text()));
        list.extend(function.variadic.then(|| "...".to_owned()));
        let list = if list.is_empty() {
            "void".to_owned()
        } else {
            list.join(", ")
        };
        let rebuilt = format!("{} ({list})", function.output.text());
        self.expect(
            claim::same(&format!("__typeof__({symbol})"), &rebuilt),
            Otherwise::Misread,
        );

        let ours = count(signature.parameters.len(), signature.variadic);
        let theirs = count(function.parameters.len(), function.variadic);
        if ours == theirs {
            for ((parameter, c), number) in signature
                .parameters
                .iter()
                .zip(&function.parameters)
                .zip(1..)
            {
                let condition = self.claims.parameter(&parameter.ty, c);
                self.expect(
                    condition,
                    differs(&format!("parameter {number}"), &parameter.ty, &c.text()),
                );
            }
        } else {
            self.fault(format!("it has {ours} here, but {theirs} in C"));
        }
        // Any pointer matches one to a type of the user's, but here C writes the whole of it.
        for argument in entry.wrapper.iter().flat_map(|wrapper| &wrapper.arguments) {
            if let (Passing::Out(Out::Value), Some(ty @ Type::Path(_))) =
                (&argument.passing, argument.parameter.ty.pointee())
            {
                self.doubt(&format!("C cannot see the Rust type `{ty}`"));
            }
        }
        let condition = self.claims.output(&signature.output, &function.output);
        self.expect(
            condition,
            differs(
                "the return type",
                &signature.output,
                &function.output.text(),
            ),
        );
    }

    fn expect(&mut self, condition: String, otherwise: Otherwise) {
        self.questions.push(self.claims.question(condition));
        self.current.meanings.push(otherwise);
    }

    pub fn doubt(&mut self, reason: &str) {
        self.current.doubt = Some(reason.to_owned());
    }

    pub fn fault(&mut self, fault: String) {
        self.current.faults.push(fault);
    }
}

impl Comparison {
    /// Takes this comparison's answers off the front of `answers`.
    fn verdict(mut self, answers: &mut impl Iterator<Item = Option<u32>>) -> Verdict {
        let mut misread = false;
        for (meaning, answer) in self.meanings.into_iter().zip(answers) {
            match meaning {
                _ if answer == Some(1) => {}
                Otherwise::Fault(fault) => self.faults.push(fault),
                Otherwise::Misread => misread = true,
            }
        }
        if misread {
            Verdict::Unproven("the prototype is too involved to compare".to_owned())
        } else if self.faults.is_empty() {
            self.doubt.map_or(Verdict::Proven, Verdict::Unproven)
        } else {
            Verdict::Differs {
                faults: self.faults,
                declared: self.declared,
            }
        }
    }
}

fn differs(part: &str, ours: &Type, theirs: &str) -> Otherwise {
    Otherwise::Fault(format!("{part} is `{ours}` here, but `{theirs}` in C"))
}

fn count(count: usize, variadic: bool) -> String {
    let (plural, dots) = (
        if count == 1 { "" } else { "s" },
        if variadic { " and `...`" } else { "" },
    );
    format!("{count} parameter{plural}{dots}")
}

fn quote(declaration: &Declaration<'_>, include: &Path) -> String {
    let file = Path::new(declaration.file);
    let file = file.strip_prefix(include).unwrap_or(file).display();
    format!("{}  ({file}:{})", declaration.text(), declaration.line)
}
