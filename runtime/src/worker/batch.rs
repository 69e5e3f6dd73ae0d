//! Arrow batches as serde values: each array's buffers as bytes, which arrow-rs checks on arrival.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, BooleanArray, OffsetSizeTrait, RecordBatch, RecordBatchOptions, UInt8Array,
    UnionArray, make_array,
};
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, Schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::interpreter::trampoline::panic_message;

/// A `RecordBatch` as a job's argument or result, or as a part of one.
///
/// ```
/// use python_capi::worker::{Batch, Job};
///
/// static TRANSFORM: Job<Batch, Batch> = Job::new("transform", |py, Batch(batch)| {
///     py.import("plugin")?.call_method("transform", (batch,))?.extract().map(Batch)
/// });
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Batch(pub RecordBatch);

impl Serialize for Batch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let columns = Vec::from_iter(self.0.columns().iter().map(|it| Parts::of(it)));
        (&**self.0.schema_ref(), self.0.num_rows(), columns).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Batch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (schema, rows, columns) = <(Schema, usize, Vec<Parts>)>::deserialize(deserializer)?;
        let build = || {
            let column = |parts: Parts| parts.build().map(make_array);
            let columns: Result<Vec<ArrayRef>, _> = columns.into_iter().map(column).collect();
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            RecordBatch::try_new_with_options(schema.into(), columns?, &options)
        };
        // arrow-rs finds some faults only by assertions.
        match catch_unwind(AssertUnwindSafe(build)) {
            Ok(batch) => batch.map(Self).map_err(de::Error::custom),
            Err(panic) => Err(de::Error::custom(panic_message(panic))),
        }
    }
}

/// An array, taken apart.
#[derive(Serialize, Deserialize)]
struct Parts {
    data_type: DataType,
    length: usize,
    offset: usize,
    /// A bit for each row, from the first.
    validity: Option<Bytes>,
    buffers: Vec<Bytes>,
    children: Vec<Parts>,
}

impl Parts {
    /// Of a slice, only the memory that its rows use is taken, where that is one range.
    fn of(array: &dyn Array) -> Self {
        let data = array.to_data();
        let bytes = |buffer| Bytes(UInt8Array::new(From::from(buffer), None));
        let (mut buffers, mut offset) = (data.buffers().to_vec(), data.offset());
        let mut children = Vec::from_iter(data.child_data().iter().cloned().map(make_array));
        let used = match data.data_type() {
            DataType::Utf8 | DataType::Binary | DataType::List(_) | DataType::Map(..) => {
                Some(rebase::<i32, _>(&data))
            }
            DataType::LargeUtf8 | DataType::LargeBinary | DataType::LargeList(_) => {
                Some(rebase::<i64, _>(&data))
            }
            DataType::Boolean => {
                (buffers[0], offset) = (array.as_boolean().values().sliced(), 0);
                None
            }
            _ => None,
        };
        if let Some((offsets, start, length)) = used {
            (buffers[0], offset) = (offsets, 0);
            match &mut children[..] {
                [items] => *items = items.slice(start, length),
                _ => buffers[1] = buffers[1].slice_with_length(start, length),
            }
        }
        Self {
            data_type: data.data_type().clone(),
            length: data.len(),
            offset,
            validity: data.nulls().map(|nulls| bytes(nulls.inner().sliced())),
            buffers: buffers.into_iter().map(bytes).collect(),
            children: children.iter().map(|child| Self::of(child)).collect(),
        }
    }

    fn build(self) -> Result<ArrayData, ArrowError> {
        let buffer = |bytes: Bytes| bytes.0.values().inner().clone();
        let nulls = self.validity.map(|bits| {
            let bits = ArrayData::builder(DataType::Boolean).add_buffer(buffer(bits));
            let bits = bits.len(self.length).build().map(BooleanArray::from);
            bits.map(|bits| bits.values().clone().into())
        });
        let children: Result<_, _> = self.children.into_iter().map(Self::build).collect();
        let data = (ArrayData::builder(self.data_type).len(self.length))
            .offset(self.offset)
            .nulls(nulls.transpose()?)
            .buffers(self.buffers.into_iter().map(buffer).collect())
            .child_data(children?)
            .build()?;
        // The builder checks everything but a union's type ids and offsets.
        if let DataType::Union(..) = data.data_type() {
            let (fields, ids, offsets, children) = UnionArray::from(data.clone()).into_parts();
            UnionArray::try_new(fields, ids, offsets, children)?;
        }
        Ok(data)
    }
}

/// The array's offsets counted from its first, and the start and the length of what they span.
fn rebase<O: OffsetSizeTrait, Buffer: From<Vec<O>>>(data: &ArrayData) -> (Buffer, usize, usize) {
    let offsets = &data.buffer::<O>(0)[..=data.len()];
    let (first, last) = (offsets[0], offsets[data.len()]);
    let rebased = Vec::from_iter(offsets.iter().map(|&offset| offset - first));
    (rebased.into(), first.as_usize(), (last - first).as_usize())
}

/// One buffer. An array stands in for it, so that this crate need not depend on `arrow-buffer`.
struct Bytes(UInt8Array);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.values())
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Aligned;

        impl de::Visitor<'_> for Aligned {
            type Value = Bytes;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the bytes of an Arrow buffer")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Bytes, E> {
                // The copy is aligned for any type, as a `Vec<u8>` would not be.
                let copy = ArrayData::builder(DataType::UInt8).add_buffer(bytes.into());
                let copy = copy.len(bytes.len()).build().map_err(E::custom)?;
                Ok(Bytes(copy.into()))
            }
        }
        deserializer.deserialize_bytes(Aligned)
    }
}
