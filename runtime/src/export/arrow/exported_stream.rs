//! A Rust reader, made fit for C to call.

use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};

use super::{ArrowResult, Reader, catching, fault};

/// A reader that can be offered as several streams, of which the first to be read gets the batches.
/// DuckDB opens a stream for the schema alone, and another for the rows.
#[derive(Clone)]
pub(super) struct Offer {
    schema: SchemaRef,
    unread: Arc<Mutex<Option<Caught>>>,
}

impl Offer {
    pub fn new(reader: Reader) -> ArrowResult<Self> {
        let schema = reader.schema();
        // A schema that cannot cross is refused now. In a callback, arrow-rs might abort.
        catching(|| FFI_ArrowSchema::try_from(&*schema))?;
        let unread = Arc::new(Mutex::new(Some(Caught(Some(reader)))));
        Ok(Self { schema, unread })
    }

    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    pub fn stream(&self) -> ArrowResult<FFI_ArrowArrayStream> {
        if self
            .unread
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .is_none()
        {
            return Err(already_read());
        }
        let stream = Stream {
            offer: self.clone(),
            reader: None,
            failure: None,
        };
        Ok(FFI_ArrowArrayStream::new(Box::new(stream)))
    }

    fn take(&self) -> ArrowResult<Caught> {
        let mut unread = self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        unread.take().ok_or_else(already_read)
    }
}

fn already_read() -> ArrowError {
    fault(
        "this stream was already read; to use its rows twice, collect them first, as `pyarrow.table` does",
    )
}

/// A reader whose panics do not unwind into C.
struct Caught(Option<Reader>);

impl Caught {
    fn next(&mut self) -> ArrowResult<Option<RecordBatch>> {
        catching(|| self.0.as_mut().and_then(Iterator::next).transpose())
    }
}

impl Drop for Caught {
    fn drop(&mut self) {
        // The panic hook has reported it, and the C interface has no way to.
        _ = catching(|| {
            self.0 = None;
            Ok(())
        });
    }
}

struct Stream {
    offer: Offer,
    reader: Option<Caught>,
    /// A stream that failed keeps failing, so that no consumer takes it for complete.
    failure: Option<String>,
}

impl Stream {
    fn read(&mut self) -> ArrowResult<Option<RecordBatch>> {
        let reader = match &mut self.reader {
            Some(reader) => reader,
            None => self.reader.insert(self.offer.take()?),
        };
        let Some(batch) = reader.next()? else {
            return Ok(None);
        };
        // The consumer reads the buffers as the stream's schema says, and would crash on others.
        let (promised, columns) = (self.offer.schema.fields(), batch.columns());
        let types = columns.iter().map(|column| column.data_type());
        if !types.eq(promised.iter().map(|field| field.data_type())) {
            return Err(ArrowError::SchemaError(format!(
                "expected a batch with the reader's schema ({}), got one with ({})",
                self.offer.schema,
                batch.schema()
            )));
        }
        Ok(Some(batch))
    }
}

impl Iterator for Stream {
    type Item = ArrowResult<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failure.is_none() {
            match self.read() {
                Ok(batch) => return batch.map(Ok),
                // The message becomes a C string, and arrow-rs aborts on a NUL in it.
                Err(error) => self.failure = Some(error.to_string().replace('\0', "\\0")),
            }
        }
        self.failure
            .clone()
            .map(|message| Err(ArrowError::ExternalError(message.into())))
    }
}

impl RecordBatchReader for Stream {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.offer.schema)
    }
}
