//! What is left to pyarrow, if the program has imported it.

use crate::api::packages::loaded;
use crate::error::{Error, Result};
use crate::object::Object;

/// The class `RecordBatchReader`, unless pyarrow is not loaded or is too old to speak the interface.
fn reader_class<'py>(near: &Object<'py>) -> Result<Option<Object<'py>>> {
    match loaded(near, "pyarrow.lib", "RecordBatchReader")? {
        Some(class) if class.hasattr("from_stream")? => Ok(Some(class)),
        _ => Ok(None),
    }
}

/// `object`, or if it is pyarrow's reader, one that checks each batch.
///
/// `RecordBatchReader.from_batches` passes on whatever it is given, and the C interface has no type
/// for each batch, so another type's bytes would be read as the promised one's. The subclasses read
/// files, and keep to their schemas.
pub(super) fn with_checked_batches<'py>(object: &Object<'py>) -> Result<Object<'py>> {
    let py = object.py();
    let class = object.get_type()?;
    if !reader_class(object)?.is_some_and(|reader| reader.is(&class)) {
        return Ok(object.clone());
    }
    let schema = object.getattr("schema")?;
    let promised = schema.clone().unbind();
    let check = py
        .function("check")
        .build(move |py, (batch,): (Object<'_>,)| {
            let (promised, found) = (promised.bind(py), batch.getattr("schema")?);
            if found.ne(promised)? {
                return Err(Error::value_error(format!(
                    "expected a batch with the reader's schema ({promised}), got one with ({found})"
                )));
            }
            Ok(batch.unbind())
        })?;
    let batches = py.import("builtins")?.call_method("map", (check, object))?;
    class.call_method("from_batches", (schema, batches))
}

/// Has pyarrow take the data of `ours`, and answer a call of `method` that requests a schema.
///
/// The specification lets a producer that cannot cast give its own types, but `pyarrow.array` then
/// fails, and `RecordBatchReader.from_stream` ignores the request.
pub(super) fn cast<'py>(
    ours: &Object<'py>,
    is_table: bool,
    method: &str,
    requested: &Object<'py>,
) -> Result<Option<Object<'py>>> {
    let Some(reader) = reader_class(ours)? else {
        return Ok(None);
    };
    let pyarrow = ours.py().import("pyarrow")?;
    let theirs = match method {
        "__arrow_c_stream__" => reader.call_method("from_stream", (ours,))?,
        _ if is_table => pyarrow.call_method("record_batch", (ours,))?,
        _ => pyarrow.call_method("array", (ours,))?,
    };
    theirs.call_method(method, (requested,)).map(Some)
}
