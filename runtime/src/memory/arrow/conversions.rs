//! `IntoPython` and `FromPython` for arrow-rs's types.

use std::any::type_name;
use std::iter::once;
use std::sync::Arc;

use arrow_array::types::{
    ArrowDictionaryKeyType, ArrowPrimitiveType, ByteArrayType, ByteViewType, RunEndIndexType,
};
use arrow_array::{
    Array, ArrayRef, BooleanArray, DictionaryArray, FixedSizeBinaryArray, FixedSizeListArray,
    GenericByteArray, GenericByteViewArray, GenericListArray, GenericListViewArray, MapArray,
    NullArray, OffsetSizeTrait, PrimitiveArray, RecordBatch, RecordBatchIterator, RunArray,
    StructArray, UnionArray, ffi_stream,
};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::exported_stream::Offer;
use super::exporter::{Exported, table_field};
use super::schemas::whole_data_type;
use super::{ArrowResult, Reader, import, value_error};
use crate::api::{FromPython, IntoPython, TypeHint};
use crate::error::{Error, Result};
use crate::object::{Object, Python};

/// Any object with the right methods is accepted, and no class of Python's library says so.
const ANY_PRODUCER: TypeHint = TypeHint::new("object");

/// Implements both conversions of a type that is cheap to clone, and that of a reference to it.
macro_rules! conversions {
    ($([$($generics:tt)*] $ty:ty: |$value:ident| $export:expr, |$object:ident| $import:expr;)*) => {$(
        impl<'py, $($generics)*> IntoPython<'py> for $ty {
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                let $value = self;
                $export.into_object(py)
            }
        }

        impl<'py, $($generics)*> IntoPython<'py> for &$ty {
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                <$ty>::clone(self).into_python(py)
            }
        }

        impl<$($generics)*> FromPython<'_> for $ty {
            const TYPE_HINT: TypeHint = ANY_PRODUCER;

            fn from_python($object: &Object<'_>) -> Result<Self> {
                $import
            }
        }
    )*};
}

conversions! {
    [] Field: |field| Exported::Schema(field), |object| import::field(object);
    [] DataType: |data_type| Exported::Schema(Field::new("", data_type, true)),
        |object| whole_data_type(&import::field(object)?).cloned();
    [] Schema: |schema| Exported::Schema(table_field(&schema)),
        |object| object.extract().map(Arc::unwrap_or_clone);
    [] SchemaRef: |schema| Exported::Schema(table_field(&schema)),
        |object| import::to_schema(&import::field(object)?);
    [] ArrayRef: |array| Exported::Array(array), |object| {
        let (field, array) = import::whole(object)?;
        whole_data_type(&field).map(|_| array)
    };
    [] RecordBatch: |batch| Exported::Batch(batch), |object| {
        let (field, rows) = import::whole(object)?;
        import::to_batch(import::to_schema(&field)?, &rows).map_err(value_error)
    };
}

macro_rules! arrays {
    ($([$($generics:tt)*] $ty:ty,)*) => {
        conversions! {$(
            [$($generics)*] $ty: |array| Exported::Array(Arc::new(array)), |object| typed(object);
        )*}
    };
}

arrays! {
    [] BooleanArray, [] FixedSizeBinaryArray, [] FixedSizeListArray, [] MapArray, [] NullArray,
    [] StructArray, [] UnionArray,
    [T: ArrowPrimitiveType] PrimitiveArray<T>,
    [T: ByteArrayType] GenericByteArray<T>,
    [T: ByteViewType] GenericByteViewArray<T>,
    [T: OffsetSizeTrait] GenericListArray<T>,
    [T: OffsetSizeTrait] GenericListViewArray<T>,
    [T: ArrowDictionaryKeyType] DictionaryArray<T>,
    [T: RunEndIndexType] RunArray<T>,
}

fn typed<A: Array + Clone + 'static>(object: &Object<'_>) -> Result<A> {
    let array: ArrayRef = object.extract()?;
    array.as_any().downcast_ref().cloned().ok_or_else(|| {
        // `a::PrimitiveArray<b::Int64Type>` becomes `PrimitiveArray<Int64Type>`.
        let parts = type_name::<A>().split_inclusive('<');
        let name = String::from_iter(parts.filter_map(|part| part.rsplit("::").next()));
        Error::type_error(format!(
            "expected an Arrow {name}, got an array of {}; cast it first, or read an `ArrayRef`",
            array.data_type()
        ))
    })
}

impl<'py> IntoPython<'py> for Reader {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        Exported::Stream(Offer::new(self).map_err(value_error)?).into_object(py)
    }
}

impl FromPython<'_> for Reader {
    const TYPE_HINT: TypeHint = ANY_PRODUCER;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let (field, chunks) = match import::stream(object)? {
            Some(stream) => stream,
            None => {
                let (field, rows) =
                    import::array(object)?.ok_or_else(|| import::no_data(object))?;
                (field, Box::new(once(Ok(rows))) as import::Chunks)
            }
        };
        let schema = import::to_schema(&field)?;
        let shared = Arc::clone(&schema);
        let batches = chunks.map(move |rows| import::to_batch(Arc::clone(&shared), &rows?));
        Ok(Box::new(RecordBatchIterator::new(batches, schema)))
    }
}

impl<'py, I> IntoPython<'py> for RecordBatchIterator<I>
where
    I: IntoIterator<Item = ArrowResult<RecordBatch>, IntoIter: Send> + 'static,
{
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        (Box::new(self) as Reader).into_python(py)
    }
}

#[allow(
    deprecated,
    reason = "its new name, since 60.1, is not in the earlier releases"
)]
type StreamReader = ffi_stream::ArrowArrayStreamReader;

impl<'py> IntoPython<'py> for StreamReader {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        (Box::new(self) as Reader).into_python(py)
    }
}

/// It reads through the boxed reader, which checks the rows and minds Python's shutdown.
impl FromPython<'_> for StreamReader {
    const TYPE_HINT: TypeHint = ANY_PRODUCER;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let stream = Offer::new(object.extract()?).and_then(|offer| offer.stream());
        stream.and_then(Self::try_new).map_err(value_error)
    }
}
