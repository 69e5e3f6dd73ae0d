//! A manifest after it has been checked.

use std::sync::Arc;

use crate::diagnostic::Report;
use crate::source::{MAX_MANIFEST_BYTES, TOO_LARGE};
use crate::{
    Availability, ByBuild, Catalog, Class, Constant, Diagnostic, Fallback, Field, InTable, Safety,
    Signature, Span, Table, Type, Wrapper, check, first_catalog, parse,
};

/// A checked manifest.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    /// The minor version from which every entry must work.
    pub python: Option<u8>,
    /// Functions, data, fields and constants, in the file's order.
    pub entries: Vec<Entry>,
    /// The catalog's fields and constants that only the runtime may use.
    pub private: Vec<Entry>,
    /// The file's own tables.
    pub tables: Vec<Arc<Table>>,
    /// The sections that are written as `functions = { … }`, to which TOML lets nothing be appended.
    pub inline_sections: Vec<String>,
}

impl Manifest {
    /// Parses a user's manifest, checks it against the catalog and fills it in from there.
    pub fn parse(text: &str, catalog: &Catalog<'_>) -> Result<Self, Vec<Diagnostic>> {
        let picks = first_catalog::as_manifest(text);
        let text = picks.as_deref().unwrap_or(text);
        // In python-capi's own package the manifest beside Cargo.toml is the catalog.
        Self::checked(text, (text != catalog.text()).then_some(catalog))
    }

    /// Parses and checks the whole catalog.
    pub fn parse_catalog(text: &str) -> Result<Self, Vec<Diagnostic>> {
        Self::checked(text, None)
    }

    /// Whether `text` is a catalog, though perhaps an edited one. Only those have private entries.
    pub fn is_catalog(text: &str) -> bool {
        parse::has_private_entry(text)
    }

    fn checked(text: &str, catalog: Option<&Catalog<'_>>) -> Result<Self, Vec<Diagnostic>> {
        if text.len() > MAX_MANIFEST_BYTES {
            let mut fault = Diagnostic::new(&(0..0), TOO_LARGE);
            fault.help("split it");
            return Err(vec![fault]);
        }
        let mut report = Report::default();
        let document = parse::document(text, catalog, &mut report);
        let tables = Vec::from_iter(document.tables.into_iter().map(Arc::new));
        let entries = check::entries(text, &document.drafts, &tables, catalog, &mut report);
        if let Some(minimum) = document.python {
            check::minimum(&entries, minimum, catalog, &mut report);
        }
        let (private, entries) = entries.into_iter().partition(|entry| entry.private);
        report.finish(Self {
            python: document.python,
            entries,
            private,
            tables,
            inline_sections: document.inline_sections,
        })
    }
}

/// One symbol or number.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The entry's name, which its slot and wrapper take.
    pub name: String,
    /// Where the name is written.
    pub span: Span,
    /// The names to look up, in order. Never empty.
    pub symbols: Vec<String>,
    /// Where it is, if the library does not export it.
    pub in_table: Option<InTable>,
    /// Whether only the runtime may use it.
    pub private: bool,
    /// The builds that have it.
    pub availability: Availability,
    /// Whether the program can do without it.
    pub optional: bool,
    /// Plain text that describes it.
    pub doc: Option<String>,
    /// Why its wrapper should not be used, and what to use instead.
    pub deprecated: Option<String>,
    /// Whose word the contract rests on.
    pub origin: Origin,
    /// The function or datum.
    pub item: Item,
    /// Comparisons with the catalog that only the target's compiler can settle.
    pub size_checks: Vec<SizeCheck>,
}

/// Whose word an entry rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The catalog's.
    Catalog,
    /// The user's: anything safe needs `unsafe(vouch)`.
    User,
}

/// What kind of symbol an entry is.
#[derive(Clone, Debug)]
pub enum Item {
    /// `[functions.NAME]`.
    Function(Function),
    /// `[data.NAME]`.
    Data(Data),
    /// `[fields.NAME]`.
    Field(Field),
    /// `[constants.NAME]`.
    Constant(Constant),
}

impl Item {
    /// Replaces the fallback of a function that has a wrapper.
    pub(crate) fn set_fallback(&mut self, fallback: Option<Fallback>) {
        if let Self::Function(Function {
            wrapper: Some(wrapper),
            ..
        }) = self
        {
            wrapper.fallback = fallback;
        }
    }
}

/// A C function.
#[derive(Clone, Debug)]
pub struct Function {
    /// The type of its slot.
    pub signature: Signature,
    /// Its wrapper, if the entry says `safe` or `unsafe`.
    pub wrapper: Option<Wrapper>,
}

/// A C variable.
#[derive(Clone, Debug)]
pub struct Data {
    /// The variable's type. Its slot holds a pointer to this.
    pub ty: Type,
    /// How to get an object from it, if it is one.
    pub kind: Option<DataKind>,
}

/// The two ways in which CPython exports an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataKind {
    /// The symbol is the object.
    Object,
    /// The symbol holds a pointer to the object.
    Pointer,
}

impl Data {
    pub(crate) fn new(ty: Type) -> Self {
        let kind = match ty.class() {
            Some(Class::Object) => Some(DataKind::Object),
            _ => ty.is_object().then_some(DataKind::Pointer),
        };
        Self { ty, kind }
    }
}

/// Two types that must have one size on the target.
#[derive(Clone, Debug)]
pub struct SizeCheck {
    /// The user's type.
    pub found: Type,
    /// The catalog's.
    pub expected: Type,
    /// What to report if they differ.
    pub diagnostic: Diagnostic,
}

impl Entry {
    /// The C name to show in messages and links.
    pub fn c_name(&self) -> &str {
        self.symbols
            .iter()
            .find(|symbol| **symbol == self.name)
            .or(self.symbols.first())
            .unwrap_or(&self.name)
    }

    /// The name to show in a wrapper's messages. A table's members have no C name worth showing.
    pub fn label(&self) -> &str {
        if self.in_table.is_some() {
            &self.name
        } else {
            self.c_name()
        }
    }

    /// The names to look for in the library: none, unless it is an exported symbol.
    pub fn exports(&self) -> &[String] {
        match (&self.item, &self.in_table) {
            (Item::Function(_) | Item::Data(_), None) => &self.symbols,
            _ => &[],
        }
    }

    /// The contract of a function or a field that has one.
    pub fn wrapper(&self) -> Option<&Wrapper> {
        match &self.item {
            Item::Function(function) => function.wrapper.as_ref(),
            Item::Field(field) => field.wrapper.as_ref(),
            Item::Data(_) | Item::Constant(_) => None,
        }
    }

    /// What its wrapper calls where Python lacks it.
    pub fn fallback(&self) -> Option<&Fallback> {
        self.wrapper()?.fallback.as_ref()
    }

    /// Whether the program works on a Python that lacks it.
    pub fn may_be_missing(&self) -> bool {
        self.optional || self.fallback().is_some()
    }

    /// The error to report if this entry is used without `unsafe(vouch)`.
    pub fn unvouched(&self) -> Option<Diagnostic> {
        let (Origin::User, Safety::Safe(span)) = (self.origin, &self.wrapper()?.safety) else {
            return None;
        };
        let mut diagnostic = Diagnostic::new(
            span,
            format!(
                "`safe = true` on `{}` is a claim that no compiler can check",
                self.name
            ),
        );
        diagnostic.help(
            "write `#[python_capi(unsafe(vouch))]` to stand behind it, or `unsafe = \"what callers must ensure\"`",
        );
        Some(diagnostic)
    }

    /// The wrapper's Rust signature, if the entry has a wrapper.
    pub fn wrapper_signature(&self) -> Option<String> {
        match &self.item {
            Item::Function(_) | Item::Field(_) => Some(self.wrapper()?.rust_signature(&self.name)),
            Item::Constant(Constant { ty, value, .. }) => matches!(value, ByBuild::Listed(_))
                .then(|| format!("fn {}(py: Python) -> Result<{ty}>", self.name)),
            Item::Data(data) => data
                .kind
                .map(|_| format!("fn {}(py: Python) -> Result<Object>", self.name)),
        }
    }
}
