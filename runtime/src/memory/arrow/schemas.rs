//! Reading a producer's schema without losing a part of any type.

use std::sync::Arc;

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_schema::{DataType, Field, FieldRef};

use super::structs::CSchema;
use super::{ArrowResult, catching, fault};
use crate::error::{Error, Result};

/// The keys of a field's metadata that make it an extension type.
const EXTENSION_NAME: &str = "ARROW:extension:name";
const EXTENSION_METADATA: &str = "ARROW:extension:metadata";

pub(super) fn to_field(schema: &FFI_ArrowSchema) -> ArrowResult<Field> {
    catching(|| {
        let has_order = check(schema, &mut Vec::new())?;
        let field = Field::try_from(schema)?;
        Ok(if has_order {
            with_order(&field, schema)
        } else {
            field
        })
    })
}

/// Refuses what arrow-rs cannot hold, and says whether a dictionary is ordered. `path` has the
/// names of the fields around this one.
fn check<'a>(schema: &'a FFI_ArrowSchema, path: &mut Vec<&'a [u8]>) -> ArrowResult<bool> {
    let raw = CSchema::of(schema);
    let depth = path.len();
    path.extend(Some(raw.name()).filter(|name| !name.is_empty()));
    let place = || match path.join(&b'.') {
        names if names.is_empty() => "the schema".to_owned(),
        names => format!("the column {}", quoted(&names)),
    };
    let is_text = |bytes| str::from_utf8(bytes).is_ok();
    let not_text = |what: &str| {
        fault(format!(
            "the {what} of {} is not UTF-8, which arrow-rs requires; encode it or remove it",
            place()
        ))
    };
    if !is_text(raw.name()) {
        return Err(not_text("name"));
    }
    if let Some((key, _)) = raw
        .metadata()
        .find(|&(key, value)| !is_text(key) || !is_text(value))
    {
        return Err(not_text(&format!("metadata {}", quoted(key))));
    }
    let mut of_values = (schema.dictionary().into_iter()).flat_map(|it| CSchema::of(it).metadata());
    if let Some((_, name)) = of_values.find(|(key, _)| *key == EXTENSION_NAME.as_bytes()) {
        return Err(fault(format!(
            "{} is a dictionary of the extension type {}, which arrow-rs cannot hold; decode it \
             first, as pyarrow's `dictionary_decode()` does",
            place(),
            quoted(name)
        )));
    }
    let mut has_order = schema.dictionary_ordered();
    for inner in schema.children().chain(schema.dictionary()) {
        has_order |= check(inner, path)?;
    }
    path.truncate(depth);
    Ok(has_order)
}

fn quoted(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(
        |_| format!("\"{}\"", bytes.escape_ascii()),
        |text| format!("{text:?}"),
    )
}

/// Marks the ordered dictionaries, which older releases of arrow-rs read as unordered.
fn with_order(field: &Field, schema: &FFI_ArrowSchema) -> Field {
    let child = |index, field: &FieldRef| Arc::new(with_order(field, schema.child(index)));
    let data_type = match field.data_type() {
        DataType::Struct(fields) => {
            DataType::Struct((0..).zip(fields).map(|(at, it)| child(at, it)).collect())
        }
        DataType::List(item) => DataType::List(child(0, item)),
        DataType::LargeList(item) => DataType::LargeList(child(0, item)),
        DataType::FixedSizeList(item, width) => DataType::FixedSizeList(child(0, item), *width),
        DataType::Map(entry, is_sorted) => DataType::Map(child(0, entry), *is_sorted),
        other => other.clone(),
    };
    (field.clone().with_data_type(data_type)).with_dict_is_ordered(schema.dictionary_ordered())
}

/// The parts of a type that its `DataType` lacks: the extension's name and metadata, and the order.
pub(super) fn beyond_data_type(field: &Field) -> (Option<&String>, Option<&String>, bool) {
    let metadata = field.metadata();
    let is_ordered = field.dict_is_ordered() == Some(true);
    (
        metadata.get(EXTENSION_NAME),
        metadata.get(EXTENSION_METADATA),
        is_ordered,
    )
}

/// The field's `DataType`, if that is all of its type.
pub(super) fn whole_data_type(field: &Field) -> Result<&DataType> {
    let (what, remedy) = match beyond_data_type(field) {
        (Some(name), ..) => (format!("the extension type {name:?}"), "its storage type"),
        (.., true) => ("an ordered dictionary".to_owned(), "an unordered one"),
        _ => return Ok(field.data_type()),
    };
    Err(Error::type_error(format!(
        "expected a plain Arrow type, got {what}, which arrow-rs keeps only in a field; read it as \
         a column of a `RecordBatch`, or cast it to {remedy}"
    )))
}
