//! Errors in a manifest, each tied to the bytes that cause it.

/// A range of bytes in a manifest's text.
pub type Span = std::ops::Range<usize>;

/// One fault in a manifest. [`Source::render`](crate::Source::render) shows it in place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Where the fault is.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// The fix, where one is known.
    pub help: Option<String>,
}

impl Diagnostic {
    /// A fault with no suggested fix.
    pub fn new(span: &Span, message: impl Into<String>) -> Self {
        Self {
            span: span.clone(),
            message: message.into(),
            help: None,
        }
    }

    /// Adds the fix.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }
}

/// Gathers the faults of a whole file, so that the user sees them at once.
#[derive(Default)]
pub(crate) struct Report {
    diagnostics: Vec<Diagnostic>,
}

impl Report {
    /// A suggestion compares a name with the whole catalog, so only the first faults get one.
    const SUGGESTIONS: usize = 20;

    pub fn error(&mut self, span: &Span, message: impl Into<String>) -> &mut Diagnostic {
        self.push(Diagnostic::new(span, message))
    }

    pub fn push(&mut self, diagnostic: Diagnostic) -> &mut Diagnostic {
        let index = self.diagnostics.len();
        self.diagnostics.push(diagnostic);
        &mut self.diagnostics[index]
    }

    /// Reports an unknown `name`, with the nearest known one or else `otherwise` as the fix.
    pub fn unknown<'a>(
        &mut self,
        span: &Span,
        message: String,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) {
        let nearest = (self.count() < Self::SUGGESTIONS).then(|| crate::nearest(name, known));
        let help = match nearest.flatten() {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => otherwise.to_owned(),
        };
        self.error(span, message).help(help);
    }

    pub fn count(&self) -> usize {
        self.diagnostics.len()
    }

    pub fn finish<T>(mut self, value: T) -> Result<T, Vec<Diagnostic>> {
        if self.diagnostics.is_empty() {
            return Ok(value);
        }
        self.diagnostics
            .sort_by_key(|diagnostic| diagnostic.span.start);
        Err(self.diagnostics)
    }
}
