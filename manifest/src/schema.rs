//! The manifest's JSON Schema, with which an editor completes and checks keys.
//!
//! Keys and choices come from the parser's lists. Rules between keys are left to the compiler.

use serde_json::{Map, Value, json};

use crate::parse::draft::{ARGUMENT_KEYS, FAILURES, OUTS, RETURNS};
use crate::parse::{self, Kind, numbers, tables};
use crate::versions::{NEWEST_MINOR, OLDEST_MINOR};
use crate::{Catalog, Condition, Only};

const IDENTIFIER: &str = "^[A-Za-z_][A-Za-z0-9_]*$";
const BUILDS: &str = r"^3\.[0-9]{1,2}(-3\.[0-9]{1,2}|t|t-3\.[0-9]{1,2}t)?$";

/// A key's values and its help. `None` for a key that has not been described.
type Described = Option<(Value, &'static str)>;

/// The schema as JSON of draft 7, with the names of `catalog`'s entries and tables.
pub fn schema(catalog: &Catalog<'_>) -> String {
    let mut root = keys(parse::KEYS, |key| top_level(key, catalog));
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!("python-capi manifest");
    root["properties"]["layouts"] = not_for_users(
        "object",
        "Only in an unedited copy of the first release's catalog.",
    );
    root["definitions"] = json!({
        "functions": entry(Kind::Function, catalog),
        "data": entry(Kind::Data, catalog),
        "fields": entry(Kind::Field, catalog),
        "constants": entry(Kind::Constant, catalog),
    });
    format!("{root:#}\n")
}

/// A table that may have these keys, and no others.
fn keys(names: &[&str], describe: impl Fn(&str) -> Described) -> Value {
    let properties = names.iter().map(|&name| {
        let values = describe(name).map_or(json!({}), |(mut values, help)| {
            values["description"] = json!(help);
            values
        });
        (name.to_owned(), values)
    });
    json!({ "type": "object", "properties": Map::from_iter(properties), "additionalProperties": false })
}

fn top_level(key: &str, catalog: &Catalog<'_>) -> Described {
    let entries = || section(key, catalog);
    Some(match key {
        "python" => (
            version(),
            "The oldest Python on which every entry must work, unless it is `optional`.",
        ),
        "functions" => (
            entries(),
            "C functions. An entry with no keys is the catalog's.",
        ),
        "data" => (
            entries(),
            "C variables. An entry with no keys is the catalog's.",
        ),
        "fields" => (entries(), "Members of C structs, by their offsets."),
        "constants" => (entries(), "Numbers that C has as macros or enumerators."),
        "tables" => (
            named(keys(tables::KEYS, table_key)),
            "C APIs that modules publish in capsules.",
        ),
        _ => return None,
    })
}

/// Entries under any name, with the catalog's names to complete.
fn section(section: &str, catalog: &Catalog<'_>) -> Value {
    let entry = json!({ "$ref": format!("#/definitions/{section}") });
    let known = names_in(section, catalog).into_iter().map(|name| {
        let doc = catalog.draft(name).and_then(|draft| draft.doc);
        let help = doc.unwrap_or_else(|| format!("The catalog's `{name}`."));
        // Draft 7 ignores whatever stands beside a `$ref`.
        let schema = json!({ "allOf": [entry], "description": help });
        (name.to_owned(), schema)
    });
    let known = Map::from_iter(known);
    let mut entries = named(entry);
    entries["properties"] = known.into();
    entries
}

fn names_in<'a>(section: &str, catalog: &Catalog<'a>) -> Vec<&'a str> {
    let header = format!("[{section}.");
    let is_there = |name: &&str| {
        catalog
            .section(name)
            .is_some_and(|it| it.starts_with(&header))
    };
    catalog.names().filter(is_there).collect()
}

fn entry(kind: Kind, catalog: &Catalog<'_>) -> Value {
    let mut entry = keys(kind.keys(), |key| entry_key(key, catalog));
    if matches!(kind, Kind::Field | Kind::Constant) {
        entry["properties"]["private"] = not_for_users(
            "boolean",
            "Only in the catalog: a number for the runtime alone.",
        );
    }
    entry
}

/// A key that a catalog has. taplo does not offer it.
fn not_for_users(ty: &str, help: &str) -> Value {
    json!({ "type": ty, "description": help, "x-taplo": { "hidden": true } })
}

fn entry_key(key: &str, catalog: &Catalog<'_>) -> Described {
    Some(match key {
        "signature" => (
            text(),
            "The C signature in Rust's syntax: `fn(list: *mut PyObject) -> c_int`.",
        ),
        "type" => (text(), "The C type in Rust's syntax: `*mut PyObject`."),
        "symbol" => (
            several(identifier()),
            "The C name, or names to try in order. By default, the entry's name.",
        ),
        "since" => (version(), "The first version of Python that has it."),
        "until" => (
            version(),
            "The first version of Python that no longer has it.",
        ),
        "except" => (
            any_number_of(version()),
            "Versions in between that lack it.",
        ),
        "only" => (
            any_number_of(choice(&Only::NAMES)),
            "The kind of build that has it, or several that must all hold.",
        ),
        "optional" => (
            flag(),
            "The program can do without it, so `python`, `bind_all` and `check --strict` do not require it.",
        ),
        "safe" => (
            flag(),
            "Makes a safe wrapper. An entry of your own needs `unsafe(vouch)` on the attribute.",
        ),
        "unsafe" => (
            text(),
            "Makes an unsafe wrapper. The text says what callers must ensure.",
        ),
        "returns" => (
            choice(RETURNS),
            "What the C value becomes. With `?`, NULL with no exception is `None`.",
        ),
        "error" => (
            either([json!({ "type": "integer" }), choice(FAILURES)]),
            "How failure shows: as this number, as NULL, only as an exception (`ask`), or never.",
        ),
        "args" => {
            let argument = keys(ARGUMENT_KEYS, |key| argument_key(key, catalog));
            (
                json!({ "type": "object", "additionalProperties": argument }),
                "How the wrapper passes each parameter, by its name in `signature`.",
            )
        }
        "attached" => (
            flag(),
            "With `false`, the wrapper takes no token and looks for no exception.",
        ),
        "prefer" => (
            text(),
            "A safe function of the catalog to call instead where Python has it, or a member of a module.",
        ),
        "fallback" => (
            pattern("^[A-Za-z0-9_#]+(::[A-Za-z0-9_#]+)+$"),
            "The path of a Rust function of the wrapper's type, called on a Python that lacks the symbol.",
        ),
        "doc" => (text(), "One sentence for the documentation."),
        "deprecated" => (
            text(),
            "What to use instead. Using the wrapper gives a warning with this text.",
        ),
        "table" => (
            suggested(catalog.table_names(), text()),
            "The table that holds it, if the library does not export it.",
        ),
        "index" => (
            by_build(unsigned(u16::MAX)),
            "The position of its pointer in the table, counted from 0. It may be given by build.",
        ),
        "declared" => (
            several(text()),
            "In a Cython table: the C declaration that names its capsule, or several of which one must.",
        ),
        "since_version" => (
            unsigned(u32::MAX),
            "The first `version` of the table that has it.",
        ),
        "until_version" => (
            unsigned(u32::MAX),
            "The first `version` of the table that no longer has it.",
        ),
        "struct" => (identifier(), "The C name of the struct, for `check`."),
        "member" => (
            by_build(text()),
            "The member as `offsetof` takes it. By default, the entry's name.",
        ),
        "offset" => (
            by_build(unsigned(i32::MAX)),
            "Bytes from the struct's start, by build: `{ \"3.7-3.12\" = 16, \"3.13t\" = 32 }`.",
        ),
        "targets" => (
            choice(numbers::TARGETS),
            "The targets on which the numbers hold. The first two are little-endian.",
        ),
        "header" => (
            any_number_of(text()),
            "Headers that `check` needs besides `Python.h`.",
        ),
        "is" => (
            types(catalog),
            "The `[data]` entry of the type whose instances have this field, or several.",
        ),
        "value" => (
            by_build(json!({ "type": "number" })),
            "The number. Given by build, it makes the constant a function.",
        ),
        "c" => (
            by_build(text()),
            "The C expression with this value, for `check`. By default, the entry's name.",
        ),
        _ => return None,
    })
}

fn argument_key(key: &str, catalog: &Catalog<'_>) -> Described {
    Some(match key {
        "steals" => (
            flag(),
            "C takes over the reference, so the wrapper consumes an `Object`.",
        ),
        "nullable" => (
            flag(),
            "The wrapper takes an `Option`, and passes NULL for `None`.",
        ),
        "is" => (
            types(catalog),
            "`TypeError` unless the object is an instance of this `[data]` entry, or of one of several.",
        ),
        "range" => (
            json!({ "type": "array", "items": { "type": "integer" }, "minItems": 2, "maxItems": 2 }),
            "`ValueError` unless the integer is within both ends.",
        ),
        "len" => (
            text(),
            "The wrapper takes a slice, and passes its length as the parameter of this name.",
        ),
        "out" => (
            choice(OUTS),
            "C writes through this pointer, and the wrapper returns what it wrote.",
        ),
        "raw" => (flag(), "An unsafe wrapper passes the pointer as it is."),
        "copy" => (
            flag(),
            "C gets a shallow copy of a container that it would keep, change or borrow from.",
        ),
        "lock" => (
            flag(),
            "The call holds the object's critical section on free-threaded builds.",
        ),
        "ensure" => (
            several(json!({ "enum": Condition::ALL.map(|it| it.word) })),
            "What must hold of the object besides its type.",
        ),
        "indexes" => (
            text(),
            "`IndexError` if this index is before the start of the argument of this name.",
        ),
        "initial" => (
            text(),
            "This out-parameter starts as the parameter of this name, in place of zero.",
        ),
        "omit_none" => (flag(), "Python's `None` in this out-parameter is Rust's."),
        "value" => {
            let data = |_: &str| Some((text(), "The `[data]` entry whose object is passed."));
            let object = all_required(keys(&["data"], data), &["data"]);
            (
                either([json!({ "type": ["string", "number"] }), object]),
                "Fixes the parameter as text, a number, 0 for NULL or an object. The wrapper does not take it.",
            )
        }
        _ => return None,
    })
}

fn table_key(key: &str) -> Described {
    let function = |names| all_required(keys(names, function_key), names);
    Some(match key {
        "capsule" => (
            several(text()),
            "A module, a dot and an attribute; or several, of which the first that exists is taken.",
        ),
        "cython" => (
            several(text()),
            "In place of `capsule`: the Cython module whose `__pyx_capi__` has the entries, or several to try.",
        ),
        "header" => (
            any_number_of(text()),
            "For `check` and `add`: the header that describes the table, or several to include in order.",
        ),
        "struct" => (
            identifier(),
            "The table's struct, if the header has several of function pointers.",
        ),
        "abi" => (
            function(tables::ABI_KEYS),
            "The entry that gives the table's ABI number, and the numbers accepted.",
        ),
        "version" => (
            function(tables::VERSION_KEYS),
            "The entry that gives a number which grows as entries are added.",
        ),
        "doc" => (text(), "One sentence for the documentation."),
        _ => return None,
    })
}

fn function_key(key: &str) -> Described {
    Some(match key {
        "index" => (
            unsigned(u16::MAX),
            "The position of an `unsigned (*)(void)` in the table.",
        ),
        "accepts" => (
            several(unsigned(u32::MAX)),
            "The results with which the table is used.",
        ),
        _ => return None,
    })
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn flag() -> Value {
    json!({ "type": "boolean" })
}

fn pattern(pattern: &str) -> Value {
    json!({ "type": "string", "pattern": pattern })
}

fn identifier() -> Value {
    pattern(IDENTIFIER)
}

fn unsigned(most: impl Into<i64>) -> Value {
    json!({ "type": "integer", "minimum": 0, "maximum": most.into() })
}

fn version() -> Value {
    let known = (OLDEST_MINOR..=NEWEST_MINOR).map(|minor| format!("3.{minor}"));
    suggested(known, pattern(r"^3\.(0|[1-9][0-9]?)$"))
}

/// The value of `is`.
fn types(catalog: &Catalog<'_>) -> Value {
    let is_type = |name: &&str| name.ends_with("Type") || name.starts_with("PyExc_");
    let known = names_in("data", catalog).into_iter().filter(is_type);
    several(suggested(known.chain(["iterator"]), text()))
}

fn choice<T>(choices: &[(&str, T)]) -> Value {
    json!({ "enum": Vec::from_iter(choices.iter().map(|(word, _)| word)) })
}

/// Any of `values`, with the `known` ones to complete.
fn suggested(known: impl Iterator<Item = impl Into<Value>>, values: Value) -> Value {
    either([json!({ "enum": Value::from_iter(known) }), values])
}

fn either(alternatives: [Value; 2]) -> Value {
    json!({ "anyOf": alternatives })
}

/// One value, or a list of at least one.
fn several(value: Value) -> Value {
    let list = json!({ "type": "array", "items": value, "minItems": 1 });
    either([value, list])
}

/// One value, or a list that may be empty.
fn any_number_of(value: Value) -> Value {
    let list = json!({ "type": "array", "items": value });
    either([value, list])
}

fn by_build(value: Value) -> Value {
    let rows = json!({ "type": "object", "propertyNames": pattern(BUILDS), "additionalProperties": value, "minProperties": 1 });
    either([value, rows])
}

/// A table of `values`, each under an identifier.
fn named(values: Value) -> Value {
    json!({ "type": "object", "propertyNames": identifier(), "additionalProperties": values })
}

fn all_required(mut table: Value, names: &[&str]) -> Value {
    table["required"] = json!(names);
    table
}
