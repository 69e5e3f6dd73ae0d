//! From drafts to entries: the rules that involve more than one key.

mod arguments;
mod compare;
mod contract;
mod fixed;
mod minimum;
mod numbers;
mod precautions;
mod prefer;
mod tables;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use minimum::minimum;

use crate::diagnostic::Report;
use crate::parse::{At, Declared, Draft, Kind};
use crate::{
    Catalog, Data, Entry, Function, Item, Origin, Table, is_c_identifier, reserved_reason,
};

/// The `[data]` entries and the tables that an entry can name: the file's own, then the catalog's.
#[derive(Default)]
pub(crate) struct DataEntries<'a> {
    /// `None` for an entry that has a fault.
    pub own: HashMap<&'a str, Option<Arc<Entry>>>,
    pub tables: HashMap<&'a str, Arc<Table>>,
    pub catalog: Option<&'a Catalog<'a>>,
}

impl DataEntries<'_> {
    fn get(&self, name: &str) -> Option<Arc<Entry>> {
        let own = self.own.get(name).cloned().flatten();
        own.or_else(|| self.catalog?.get(name).map(Arc::new))
    }

    /// As [`get`](Self::get), with a report if there is no such entry.
    fn require(&self, name: &At<String>, fix: &str, report: &mut Report) -> Option<Arc<Entry>> {
        let (entry, shown) = (self.get(&name.value), name.value.escape_debug());
        if entry.is_none() && self.own.contains_key(name.value.as_str()) {
            report.error(&name.span, format!("the entry `{shown}` has an error"));
        } else if entry.is_none() {
            let message = format!("there is no `[data]` entry `{shown}`");
            report.unknown(
                &name.span,
                message,
                &name.value,
                self.names().chain(["iterator"]),
                fix,
            );
        }
        entry
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let known = self.catalog.into_iter().flat_map(Catalog::names);
        self.own.keys().copied().chain(known)
    }
}

/// Checks a user's drafts if `catalog` is given, and otherwise the catalog's own.
pub(crate) fn entries(
    text: &str,
    drafts: &[Draft],
    tables: &[Arc<Table>],
    catalog: Option<&Catalog<'_>>,
    report: &mut Report,
) -> Vec<Entry> {
    let itself = Catalog::new(if catalog.is_none() { text } else { "" });
    let check = |draft: &Draft, data: &DataEntries<'_>, report: &mut Report| match catalog {
        _ if !names_are_usable(draft, report) => None,
        None => standalone(draft, Origin::Catalog, data, &itself, report),
        Some(catalog) => users(draft, catalog, data, report),
    };
    let (variables, others): (Vec<_>, Vec<_>) =
        drafts.iter().partition(|draft| draft.kind == Kind::Data);

    let mut data = DataEntries {
        own: HashMap::new(),
        tables: tables
            .iter()
            .map(|table| (table.name.as_str(), table.clone()))
            .collect(),
        catalog,
    };
    for draft in variables {
        let entry = check(draft, &data, report).map(Arc::new);
        data.own.insert(&draft.name.value, entry);
    }
    let mut entries = Vec::new();
    let mut kinds: HashMap<_, _> = data.own.keys().map(|name| (*name, Kind::Data)).collect();
    for draft in others {
        if let Some(other) = kinds.insert(&draft.name.value, draft.kind) {
            let message = format!(
                "`{}` is both {} and {}",
                draft.name.value.escape_debug(),
                draft.kind.noun(),
                other.noun(),
            );
            report
                .error(&draft.name.span, message)
                .help("remove one of the two entries");
            continue;
        }
        entries.extend(check(draft, &data, report));
    }
    entries.extend(data.own.into_values().flatten().map(Arc::unwrap_or_clone));
    entries.sort_by_key(|entry| entry.span.start);
    compare::among_themselves(&entries, report);
    entries
}

fn names_are_usable(draft: &Draft, report: &mut Report) -> bool {
    let faults = report.count();
    for name in draft
        .symbols
        .iter()
        .chain([&draft.name])
        .filter(|name| !is_c_identifier(&name.value))
    {
        report
            .error(&name.span, format!("`{}` is not a C identifier", name.value.escape_debug()))
            .help("a symbol's name has only ASCII letters, digits and `_`, and no digit first; there are no wildcards");
    }
    if let Some(reason) = reserved_reason(&draft.name.value) {
        report
            .error(
                &draft.name.span,
                format!("`{}` is {reason}", draft.name.value),
            )
            .help("rename the entry and give the C name as `symbol`");
    }
    report.count() == faults
}

/// Checks an entry that says all there is to say about itself.
pub(crate) fn standalone(
    draft: &Draft,
    origin: Origin,
    data: &DataEntries<'_>,
    catalog: &Catalog<'_>,
    report: &mut Report,
) -> Option<Entry> {
    let name = &draft.name;
    if draft.ill_formed {
        return None;
    }
    if !draft.availability.overlaps(&draft.availability) {
        report
            .error(
                &name.span,
                format!("no supported Python can have `{}`", name.value),
            )
            .help("check `since`, `until` (the first version without it), `except` and `only`");
    }
    let item = match (
        draft.kind,
        draft.declared.as_ref().map(|declared| &declared.value),
    ) {
        (Kind::Field, _) => Item::Field(numbers::field(draft, data, catalog, report)?),
        (Kind::Constant, _) => Item::Constant(numbers::constant(draft, report)?),
        (_, Some(Declared::Type(ty))) => Item::Data(Data::new(ty.clone())),
        (_, Some(Declared::Signature(signature))) => Item::Function(Function {
            wrapper: contract::wrapper(draft, signature, data, catalog, report),
            signature: signature.clone(),
        }),
        (kind, None) => {
            report_missing(draft, kind.type_key(), report);
            return None;
        }
    };
    refuse_keys_without_a_wrapper(draft, &item, report);
    let symbols = if draft.symbols.is_empty() {
        std::slice::from_ref(name)
    } else {
        &draft.symbols
    };
    Some(Entry {
        name: name.value.clone(),
        span: name.span.clone(),
        in_table: tables::place(draft, data, report),
        private: draft.private,
        symbols: symbols.iter().map(|symbol| symbol.value.clone()).collect(),
        availability: draft.availability.clone(),
        optional: draft.optional,
        doc: draft.doc.clone(),
        deprecated: draft.deprecated.as_ref().map(|note| note.value.clone()),
        origin,
        item,
        size_checks: Vec::new(),
    })
}

fn refuse_keys_without_a_wrapper(draft: &Draft, item: &Item, report: &mut Report) {
    let fix = match item {
        Item::Function(_) | Item::Field(_) if draft.safe.is_none() && draft.contract.is_none() => {
            "add `safe` or `unsafe`, or remove it"
        }
        Item::Data(Data { kind: None, .. }) => "only data that is an object has one; remove it",
        _ => return,
    };
    let keys = [
        ("deprecated", draft.deprecated.as_ref().map(|it| &it.span)),
        ("prefer", draft.prefer.as_ref().map(|it| &it.span)),
        ("fallback", draft.fallback.as_ref().map(|it| &it.span)),
    ];
    for (key, span) in keys {
        if let Some(span) = span {
            report
                .error(
                    span,
                    format!("`{key}` has no effect on an entry with no wrapper"),
                )
                .help(fix);
        }
    }
}

fn users(
    draft: &Draft,
    catalog: &Catalog<'_>,
    data: &DataEntries<'_>,
    report: &mut Report,
) -> Option<Entry> {
    let name = &draft.name;
    if !draft.stands_alone && !draft.ill_formed {
        if let Some(known) = catalog.get(&name.value) {
            return merged(draft, known, report);
        }
        if draft.declared.is_none() {
            let message = format!("the catalog has no `{}`", name.value);
            if let Some(help) = crate::c_macro_help(&name.value) {
                report.error(&name.span, message).help(help);
                return None;
            }
            let fix = match draft.kind {
                Kind::Function | Kind::Data => {
                    format!("give the entry a `{}`", draft.kind.type_key())
                }
                Kind::Field | Kind::Constant => {
                    "remove it, and have `python-capi add` draft it".to_owned()
                }
            };
            report.unknown(&name.span, message, &name.value, catalog.names(), &fix);
            return None;
        }
    }
    let mut entry = standalone(draft, Origin::User, data, catalog, report)?;
    let span = &draft.declared.as_ref()?.span;
    for known in entry
        .exports()
        .to_vec()
        .iter()
        .flat_map(|symbol| catalog.binding(symbol))
    {
        if known.availability.overlaps(&entry.availability) {
            entry
                .size_checks
                .extend(compare::by_abi(&entry.item, &known, span, report));
        }
    }
    Some(entry)
}

fn kind_of(item: &Item) -> Kind {
    match item {
        Item::Function(_) => Kind::Function,
        Item::Data(_) => Kind::Data,
        Item::Field(_) => Kind::Field,
        Item::Constant(_) => Kind::Constant,
    }
}

/// Reports a key that the entry cannot do without.
fn report_missing(draft: &Draft, key: &str, report: &mut Report) {
    let name = &draft.name;
    report
        .error(&name.span, format!("`{}` has no `{key}`", name.value))
        .help("an entry with keys of its own takes nothing from the catalog: add it, or leave the entry empty");
}

/// The catalog's entry, with the user's `optional`, `fallback` and spelling of its type.
fn merged(draft: &Draft, mut entry: Entry, report: &mut Report) -> Option<Entry> {
    entry.span = draft.name.span.clone();
    if draft.kind != kind_of(&entry.item) {
        compare::report_wrong_section(&entry, &entry.span, report);
        return None;
    }
    entry.optional = draft.optional;
    if let Some(At { value, span }) = &draft.fallback {
        if entry.wrapper().is_none() {
            report
                .error(span, "`fallback` has no effect on an entry with no wrapper")
                .help("the catalog gives it none: add `signature`, and `safe` or `unsafe`");
        }
        entry.item.set_fallback(Some(value.clone()));
    }
    if let Some(declared) = &draft.declared {
        let mut item = entry.item.clone();
        match (&mut item, declared.value.clone()) {
            (Item::Function(function), Declared::Signature(signature)) => {
                function.signature = signature
            }
            (Item::Data(data), Declared::Type(ty)) => data.ty = ty,
            _ => return None,
        }
        compare::by_type(&item, &entry, &declared.span, report);
        entry.item = item;
    }
    Some(entry)
}
