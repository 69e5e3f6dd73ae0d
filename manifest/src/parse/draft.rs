//! The keys of one function, variable, field or constant.

use super::numbers::{NumberKeys, by_build};
use super::signature;
use super::table::{At, Key, Reader};
use crate::{
    Availability, ByBuild, Catalog, Condition, Failure, Fallback, Item, Number, Only, Out, Returns,
    Signature, Span, Type,
};

const FUNCTION_KEYS: &[&str] = &[
    "signature",
    "symbol",
    "since",
    "until",
    "except",
    "only",
    "safe",
    "unsafe",
    "returns",
    "error",
    "args",
    "attached",
    "prefer",
    "fallback",
    "optional",
    "doc",
    "deprecated",
    "table",
    "index",
    "declared",
    "since_version",
    "until_version",
];
const DATA_KEYS: &[&str] = &[
    "type",
    "symbol",
    "since",
    "until",
    "except",
    "only",
    "optional",
    "doc",
    "deprecated",
    "table",
    "index",
    "declared",
    "since_version",
    "until_version",
];
const FIELD_KEYS: &[&str] = &[
    "struct",
    "member",
    "type",
    "offset",
    "targets",
    "only",
    "header",
    "is",
    "returns",
    "safe",
    "unsafe",
    "optional",
    "doc",
    "deprecated",
];
const CONSTANT_KEYS: &[&str] = &[
    "type",
    "value",
    "c",
    "targets",
    "header",
    "since",
    "until",
    "except",
    "only",
    "optional",
    "doc",
    "deprecated",
];
pub(crate) const ARGUMENT_KEYS: &[&str] = &[
    "steals",
    "nullable",
    "is",
    "range",
    "len",
    "out",
    "raw",
    "copy",
    "lock",
    "ensure",
    "indexes",
    "initial",
    "omit_none",
    "value",
];

pub(crate) const RETURNS: &[(&str, Returns)] = &[
    (
        "new",
        Returns::Object {
            borrowed: false,
            optional: false,
        },
    ),
    (
        "new?",
        Returns::Object {
            borrowed: false,
            optional: true,
        },
    ),
    (
        "borrowed",
        Returns::Object {
            borrowed: true,
            optional: false,
        },
    ),
    (
        "borrowed?",
        Returns::Object {
            borrowed: true,
            optional: true,
        },
    ),
    ("str", Returns::Str { optional: false }),
    ("str?", Returns::Str { optional: true }),
    ("bool", Returns::Bool),
    ("unit", Returns::Unit),
];
pub(crate) const FAILURES: &[(&str, Failure)] = &[
    ("null", Failure::Null),
    ("ask", Failure::Ask),
    ("never", Failure::Never),
];
pub(crate) const OUTS: &[(&str, OutKey)] = &[
    ("new", OutKey::Out(Out::New { optional: false })),
    ("new?", OutKey::Out(Out::New { optional: true })),
    ("value", OutKey::Out(Out::Value)),
    ("len", OutKey::Out(Out::Len)),
    ("in-out", OutKey::InOut),
];

/// The value of `out`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OutKey {
    Out(Out),
    InOut,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Function,
    Data,
    Field,
    Constant,
}

impl Kind {
    /// The keys that an entry may have.
    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Function => FUNCTION_KEYS,
            Self::Data => DATA_KEYS,
            Self::Field => FIELD_KEYS,
            Self::Constant => CONSTANT_KEYS,
        }
    }

    /// The key that gives an entry's type.
    pub fn type_key(self) -> &'static str {
        if self == Self::Function {
            "signature"
        } else {
            "type"
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Function => "a function",
            Self::Data => "data",
            Self::Field => "a field",
            Self::Constant => "a constant",
        }
    }
}

/// The value of an argument's `value`.
pub(crate) enum FixedKey {
    Text(String),
    Number(Number),
    /// `{ data = "NAME" }`.
    Data(At<String>),
}

/// The value of `signature` or `type`.
#[derive(Clone)]
pub(crate) enum Declared {
    Signature(Signature),
    Type(Type),
}

pub(crate) struct Draft {
    pub name: At<String>,
    pub kind: Kind,
    pub declared: Option<At<Declared>>,
    /// Whether there is a key that the catalog's entry cannot take on, so that nothing is merged.
    pub stands_alone: bool,
    /// Whether a key was refused. Rules about the whole entry would then report its echoes.
    pub ill_formed: bool,
    pub symbols: Vec<At<String>>,
    pub availability: Availability,
    pub optional: bool,
    pub doc: Option<String>,
    pub deprecated: Option<At<String>>,
    pub prefer: Option<At<String>>,
    pub fallback: Option<At<Fallback>>,
    pub safe: Option<Span>,
    pub contract: Option<At<String>>,
    pub detached: Option<Span>,
    pub returns: Option<At<Returns>>,
    pub failure: Option<At<Failure>>,
    pub arguments: Vec<ArgumentKeys>,
    pub table: Option<At<String>>,
    pub index: Option<At<ByBuild<u16>>>,
    /// The key `declared`.
    pub c_declarations: Vec<At<String>>,
    pub since_version: Option<At<u32>>,
    pub until_version: Option<At<u32>>,
    pub numbers: NumberKeys,
    /// A field's `is`.
    pub is: Vec<At<String>>,
    pub private: bool,
}

impl Draft {
    pub fn empty(name: At<String>, kind: Kind) -> Self {
        Self {
            name,
            kind,
            declared: None,
            stands_alone: false,
            ill_formed: false,
            symbols: Vec::new(),
            availability: Availability::default(),
            optional: false,
            doc: None,
            deprecated: None,
            prefer: None,
            fallback: None,
            safe: None,
            contract: None,
            detached: None,
            returns: None,
            failure: None,
            arguments: Vec::new(),
            table: None,
            index: None,
            c_declarations: Vec::new(),
            since_version: None,
            until_version: None,
            numbers: NumberKeys::default(),
            is: Vec::new(),
            private: false,
        }
    }
}

#[derive(Default)]
pub(crate) struct ArgumentKeys {
    pub name: String,
    pub span: Span,
    pub steals: Option<Span>,
    pub nullable: Option<Span>,
    pub raw: Option<Span>,
    pub is: Vec<At<String>>,
    pub range: Option<At<(i64, i64)>>,
    pub len: Option<At<String>>,
    pub out: Option<At<OutKey>>,
    pub copy: Option<Span>,
    pub lock: Option<Span>,
    pub ensure: Vec<At<Condition>>,
    pub indexes: Option<At<String>>,
    pub initial: Option<At<String>>,
    pub omit_none: Option<Span>,
    pub value: Option<At<FixedKey>>,
}

pub(super) fn parse(
    reader: &mut Reader<'_>,
    kind: Kind,
    entry: &Key<'_>,
    catalog: Option<&Catalog<'_>>,
) -> Draft {
    let faults = reader.report.count();
    let name = At {
        value: entry.name.to_owned(),
        span: entry.name_span.clone(),
    };
    let mut draft = Draft::empty(name, kind);
    let known = kind.keys();
    let is_number = matches!(kind, Kind::Field | Kind::Constant);
    for key in &reader.table(entry) {
        draft.stands_alone |= match key.name {
            "optional" | "fallback" => false,
            "signature" | "type" => is_number,
            _ => true,
        };
        let availability = &mut draft.availability;
        match key.name {
            "private" if is_number && catalog.is_none() => {
                draft.private = reader.flag(key, true).is_some()
            }
            name if !known.contains(&name) => reader.unknown_key(key, known),
            "signature" | "type" => draft.declared = declared(reader, key, entry.name, catalog),
            "symbol" => draft.symbols = symbols(reader, key),
            "since" => availability.since = reader.version(key),
            "until" => availability.until = reader.version(key),
            "except" => availability
                .except
                .extend(key.elements().iter().filter_map(|key| reader.version(key))),
            "only" => {
                let kinds = key
                    .elements()
                    .into_iter()
                    .filter_map(|key| reader.choice(&key, &Only::NAMES));
                availability.only.extend(kinds.map(|only| only.value));
            }
            "doc" => draft.doc = reader.prose(key).map(|doc| doc.value),
            "deprecated" => draft.deprecated = deprecation(reader, key),
            "prefer" => draft.prefer = reader.string(key),
            "fallback" => draft.fallback = fallback(reader, key),
            "optional" => draft.optional = reader.flag(key, true).is_some(),
            "safe" => draft.safe = reader.flag(key, true),
            "unsafe" => draft.contract = reader.prose(key),
            "attached" => draft.detached = reader.flag(key, false),
            "returns" => draft.returns = reader.choice(key, RETURNS),
            "error" => draft.failure = failure(reader, key),
            "table" => draft.table = reader.string(key),
            "index" => {
                let index = by_build(reader, key, |reader, key| reader.unsigned(key, u16::MAX));
                draft.index = index.map(|index| key.at(index));
            }
            "declared" => draft.c_declarations = c_declarations(reader, key),
            "since_version" => {
                draft.since_version = reader
                    .unsigned(key, u32::MAX)
                    .map(|version| key.at(version))
            }
            "until_version" => {
                draft.until_version = reader
                    .unsigned(key, u32::MAX)
                    .map(|version| key.at(version))
            }
            "is" => draft.is = reader.strings(key),
            _ if is_number => draft.numbers.read(reader, key),
            _ => {
                draft.arguments = reader
                    .table(key)
                    .iter()
                    .map(|key| argument(reader, key))
                    .collect()
            }
        }
    }
    draft.availability.except.sort_unstable();
    draft.availability.except.dedup();
    draft.availability.only.sort_unstable();
    draft.availability.only.dedup();
    draft.ill_formed = reader.report.count() > faults;
    draft
}

/// Each `is` that names the entry repeats these in generated code, hence the limit.
fn symbols(reader: &mut Reader<'_>, key: &Key<'_>) -> Vec<At<String>> {
    let symbols = reader.strings(key);
    if symbols
        .iter()
        .map(|symbol| symbol.value.len())
        .sum::<usize>()
        > signature::MAX_BYTES
    {
        reader
            .report
            .error(&key.span, signature::TOO_LONG)
            .help("give fewer names");
    }
    symbols
}

fn declared(
    reader: &mut Reader<'_>,
    key: &Key<'_>,
    name: &str,
    catalog: Option<&Catalog<'_>>,
) -> Option<At<Declared>> {
    let text = reader.string(key)?.value;
    let parsed = match key.name {
        "signature" => signature::parse_signature(&text).map(Declared::Signature),
        _ => signature::parse_data_type(&text).map(Declared::Type),
    };
    let mut fault = match parsed {
        Ok(declared) => return Some(key.at(declared)),
        Err(fault) => fault,
    };
    // Escapes shift the offsets; then the whole string is underlined.
    let start = reader
        .text
        .get(key.span.clone())
        .and_then(|written| Some(written.get(1..)?.find(&text)? + 1));
    fault.span = match start.map(|start| key.span.start + start) {
        Some(start) => start + fault.span.start..start + fault.span.end,
        None => key.span.clone(),
    };
    if fault.message == signature::C_PROTOTYPE
        && let Some(Item::Function(function)) = catalog
            .and_then(|catalog| catalog.get(name))
            .map(|entry| entry.item)
    {
        fault.help(format!(
            "write \"{}\", or leave the entry empty to take the catalog's",
            function.signature
        ));
    }
    reader.report.push(fault);
    None
}

fn fallback(reader: &mut Reader<'_>, key: &Key<'_>) -> Option<At<Fallback>> {
    let text = reader.string(key)?.value;
    let path = Vec::from_iter(text.split("::").map(str::to_owned));
    if !signature::is_function_path(&path) {
        reader
            .report
            .error(&key.span, "`fallback` must be the path of a Rust function")
            .help("write it like \"crate::is_odd\"");
        return None;
    }
    Some(key.at(Fallback { path }))
}

fn c_declarations(reader: &mut Reader<'_>, key: &Key<'_>) -> Vec<At<String>> {
    let declarations = reader.strings(key);
    for At { value, span } in &declarations {
        // Cython writes neither, so such a text could never match.
        if value.is_empty() || value.trim() != value || value.contains(char::is_control) {
            reader
                .report
                .error(span, "`declared` must be the name of the entry's capsule, to the letter")
                .help("write it like \"double (double, int)\", or have `python-capi add --table` do so");
        }
    }
    declarations
}

fn failure(reader: &mut Reader<'_>, key: &Key<'_>) -> Option<At<Failure>> {
    if key.value.is_str() {
        reader.choice(key, FAILURES)
    } else if key.value.is_integer() {
        reader
            .integer(key)
            .map(|sentinel| key.at(Failure::Sentinel(sentinel)))
    } else {
        reader.expected(key, "an integer, \"null\", \"ask\" or \"never\"")
    }
}

fn argument(reader: &mut Reader<'_>, argument: &Key<'_>) -> ArgumentKeys {
    let mut keys = ArgumentKeys {
        name: signature::unraw(argument.name).to_owned(),
        span: argument.name_span.clone(),
        ..ArgumentKeys::default()
    };
    for key in &reader.table(argument) {
        match key.name {
            "steals" => keys.steals = reader.flag(key, true),
            "nullable" => keys.nullable = reader.flag(key, true),
            "raw" => keys.raw = reader.flag(key, true),
            "is" => keys.is = reader.strings(key),
            "range" => keys.range = range(reader, key),
            "len" => keys.len = reader.string(key),
            "out" => keys.out = reader.choice(key, OUTS),
            "copy" => keys.copy = reader.flag(key, true),
            "lock" => keys.lock = reader.flag(key, true),
            "ensure" => keys.ensure = conditions(reader, key),
            "indexes" => keys.indexes = reader.string(key),
            "initial" => keys.initial = reader.string(key),
            "omit_none" => keys.omit_none = reader.flag(key, true),
            "value" => keys.value = fixed(reader, key).map(|value| key.at(value)),
            _ => reader.unknown_key(key, ARGUMENT_KEYS),
        }
    }
    keys
}

fn fixed(reader: &mut Reader<'_>, key: &Key<'_>) -> Option<FixedKey> {
    if let Some(text) = key.value.as_str() {
        return Some(FixedKey::Text(text.to_owned()));
    } else if key.value.is_integer() || key.value.is_float() {
        return reader.number(key).map(FixedKey::Number);
    }
    match &key.value.as_table().map(Key::all).unwrap_or_default()[..] {
        [data] if data.name == "data" => reader.string(data).map(FixedKey::Data),
        _ => reader.expected(key, "text, a number, 0 for NULL, or `{ data = \"NAME\" }`"),
    }
}

/// Each condition once, in the order written.
fn conditions(reader: &mut Reader<'_>, key: &Key<'_>) -> Vec<At<Condition>> {
    let (words, elements) = (
        Condition::ALL.map(|condition| (condition.word, condition)),
        key.elements(),
    );
    if elements.is_empty() {
        reader
            .report
            .error(&key.span, "`ensure` is empty")
            .help("give a condition, or remove the key");
    }
    let mut conditions: Vec<At<Condition>> = Vec::new();
    for condition in elements
        .iter()
        .filter_map(|element| reader.choice(element, &words))
    {
        if conditions
            .iter()
            .all(|known| known.value != condition.value)
        {
            conditions.push(condition);
        }
    }
    conditions
}

fn deprecation(reader: &mut Reader<'_>, key: &Key<'_>) -> Option<At<String>> {
    let note = reader.prose(key)?;
    if note.value.is_empty() {
        reader
            .report
            .error(&note.span, "`deprecated` is empty")
            .help("say what to use instead");
    }
    Some(note)
}

fn range(reader: &mut Reader<'_>, key: &Key<'_>) -> Option<At<(i64, i64)>> {
    if let [low, high] = key.elements().as_slice() {
        let (low, high) = (reader.integer(low)?, reader.integer(high)?);
        if low <= high {
            return Some(key.at((low, high)));
        }
    }
    reader
        .report
        .error(
            &key.span,
            "`range` must be the lowest and the highest value allowed",
        )
        .help("write it like [0, 5]");
    None
}
