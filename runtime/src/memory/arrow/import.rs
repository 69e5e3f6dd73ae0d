//! Taking schemas, arrays and streams from Python's objects.

use std::ffi::CStr;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::from_ffi_and_data_type;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions, make_array, new_empty_array};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::schemas::{to_field, whole_data_type};
use super::structs::{CArray, CSchema, CStream, Owned};
use super::{ARRAY, ArrowResult, SCHEMA, STREAM, catching, fault, offsets, pyarrow, value_error};
use crate::capi::{CApi, plain};
use crate::error::{Error, Result};
use crate::object::Object;

/// The arrays of a stream. It ends after an error, since a stream that failed may not be read on.
pub(super) type Chunks = Box<dyn Iterator<Item = ArrowResult<ArrayRef>> + Send>;

/// The field of an object that has `__arrow_c_schema__`.
pub(super) fn field(object: &Object<'_>) -> Result<Field> {
    match call(object, "__arrow_c_schema__")? {
        Some(capsule) => field_in(&capsule),
        None => Err(Error::expected(
            "an Arrow schema (an object with __arrow_c_schema__)",
            object,
        )),
    }
}

/// The data of an object as one array.
pub(super) fn whole(object: &Object<'_>) -> Result<(Field, ArrayRef)> {
    if let Some(found) = array(object)? {
        return Ok(found);
    }
    let (field, chunks) = stream(object)?.ok_or_else(|| no_data(object))?;
    let mut with_rows = chunks.filter(|chunk| !chunk.as_ref().is_ok_and(|it| it.is_empty()));
    let first = with_rows.next().transpose().map_err(value_error)?;
    if with_rows.next().transpose().map_err(value_error)?.is_some() {
        return Err(Error::value_error(format!(
            "expected Arrow data in one chunk, got {} with several; read a table as a \
             `Box<dyn RecordBatchReader + Send>`, or join the chunks first: \
             `pyarrow.table(x).combine_chunks()` for a table or a data frame, \
             `pyarrow.chunked_array(x).combine_chunks()` for a column, or `x.rechunk()` in polars",
            object.type_name()
        )));
    }
    let empty = || catching(|| Ok(new_empty_array(field.data_type()))).map_err(value_error);
    let array = first.map_or_else(empty, Ok)?;
    Ok((field, array))
}

/// The array of an object that has `__arrow_c_array__`.
pub(super) fn array(object: &Object<'_>) -> Result<Option<(Field, ArrayRef)>> {
    let Some(capsules) = call(object, "__arrow_c_array__")? else {
        return Ok(None);
    };
    let (schema, array): (Object<'_>, Object<'_>) = capsules.extract()?;
    let field = field_in(&schema)?;
    // SAFETY: a capsule of that name holds such a struct.
    let array = unsafe { Owned::take(pointer(&array, ARRAY)?) }.ok_or_else(|| consumed(ARRAY))?;
    // SAFETY: the producer says that the array has that field's type.
    let array = unsafe { to_array(array, field.data_type()) }.map_err(value_error)?;
    Ok(Some((field, array)))
}

/// The chunks of an object that has `__arrow_c_stream__`.
pub(super) fn stream(object: &Object<'_>) -> Result<Option<(Field, Chunks)>> {
    let producer = pyarrow::with_checked_batches(object)?;
    let Some(capsule) = call(&producer, "__arrow_c_stream__")? else {
        return Ok(None);
    };
    // SAFETY: a capsule of that name holds such a struct.
    let stream = unsafe { Owned::<CStream>::take(pointer(&capsule, STREAM)?) };
    let mut stream = stream.ok_or_else(|| consumed(STREAM))?;
    let field = to_field(&stream.schema().map_err(value_error)?).map_err(value_error)?;
    let (mut unfinished, data_type) = (Some(stream), field.data_type().clone());
    let chunks = std::iter::from_fn(move || {
        let mut stream = unfinished.take()?;
        let chunk = stream.next().transpose()?;
        // SAFETY: the producer says that each chunk has the stream's type.
        let chunk = chunk.and_then(|chunk| unsafe { to_array(chunk, &data_type) });
        unfinished = chunk.is_ok().then_some(stream);
        Some(chunk)
    });
    Ok(Some((field, Box::new(chunks))))
}

fn call<'py>(object: &Object<'py>, method: &str) -> Result<Option<Object<'py>>> {
    object
        .optional_attribute(method)?
        .map(|method| method.call(()))
        .transpose()
}

fn pointer<T>(capsule: &Object<'_>, name: &CStr) -> Result<*mut T> {
    if !CApi::PyCapsule_IsValid(capsule.py(), capsule, Some(name))? {
        return Err(Error::type_error(format!(
            "expected a capsule named {name:?}, got {capsule:?}"
        )));
    }
    Ok(plain::capsule_pointer(capsule)?.as_ptr().cast())
}

/// The schema stays in its capsule, which releases it.
pub(super) fn field_in(capsule: &Object<'_>) -> Result<Field> {
    // SAFETY: a capsule of that name holds such a struct, and it outlives this function.
    let schema = unsafe { CSchema::borrow(pointer(capsule, SCHEMA)?) };
    to_field(schema.ok_or_else(|| consumed(SCHEMA))?).map_err(value_error)
}

/// # Safety
/// The array is valid, and of that type.
unsafe fn to_array(array: Owned<CArray>, data_type: &DataType) -> ArrowResult<ArrayRef> {
    catching(|| {
        // SAFETY: the array is valid and of `data_type`, as this function requires.
        let data = unsafe { from_ffi_and_data_type(array.into_ffi(data_type), data_type.clone()) }?;
        Ok(make_array(offsets::pushed_down(data)))
    })
}

/// A table crosses as a struct, whose fields are its columns.
pub(super) fn to_schema(field: &Field) -> Result<SchemaRef> {
    match whole_data_type(field)? {
        DataType::Struct(columns) => Ok(Arc::new(
            Schema::new(columns.clone()).with_metadata(field.metadata().clone()),
        )),
        other => Err(Error::type_error(format!(
            "expected an Arrow table, got a column of {other}"
        ))),
    }
}

/// `rows` is of the type that `schema` was made from.
pub(super) fn to_batch(schema: SchemaRef, rows: &ArrayRef) -> ArrowResult<RecordBatch> {
    if rows.null_count() > 0 {
        return Err(fault(format!(
            "expected a table, got a struct array with {} null row(s); read it as an array",
            rows.null_count()
        )));
    }
    // A table with no columns still has rows.
    let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    RecordBatch::try_new_with_options(schema, rows.as_struct().columns().to_vec(), &options)
}

pub(super) fn no_data(object: &Object<'_>) -> Error {
    Error::expected(
        "Arrow data (an object with __arrow_c_array__ or __arrow_c_stream__)",
        object,
    )
}

fn consumed(name: &CStr) -> Error {
    Error::value_error(format!(
        "expected a new {name:?} capsule, got one that was already consumed; ask its object for another"
    ))
}
