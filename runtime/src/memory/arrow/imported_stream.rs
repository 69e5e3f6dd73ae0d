//! A producer's stream, as a Rust iterator.

use arrow_array::ArrayRef;
use arrow_schema::Field;

use super::structs::{CStream, Owned};
use super::{ArrowResult, import, schemas};

/// The arrays of a stream. It ends after an error, since a stream that failed may not be read on.
pub(super) struct Chunks {
    field: Field,
    stream: Option<Owned<CStream>>,
}

impl Chunks {
    pub fn new(mut stream: Owned<CStream>) -> ArrowResult<Self> {
        Ok(Self {
            field: schemas::to_field(&stream.schema()?)?,
            stream: Some(stream),
        })
    }

    pub fn field(&self) -> &Field {
        &self.field
    }
}

impl Iterator for Chunks {
    type Item = ArrowResult<ArrayRef>;

    fn next(&mut self) -> Option<Self::Item> {
        let chunk = self.stream.as_mut()?.next().transpose();
        // SAFETY: the producer says that each chunk has the stream's type.
        let convert = |chunk| unsafe { import::to_array(chunk, self.field.data_type()) };
        let chunk = chunk.map(|chunk| chunk.and_then(convert));
        if !matches!(chunk, Some(Ok(_))) {
            self.stream = None;
        }
        chunk
    }
}
