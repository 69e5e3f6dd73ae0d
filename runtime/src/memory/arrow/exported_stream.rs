//! A Rust reader, made fit for C to call.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, Schema, SchemaRef};

use super::schemas::beyond_data_type;
use super::{ArrowResult, Reader, catching, detached, fault};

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
        if self.unread().is_none() {
            return Err(already_read());
        }
        let stream = Stream {
            offer: self.clone(),
            reader: None,
            failure: None,
        };
        Ok(FFI_ArrowArrayStream::new(Box::new(stream)))
    }

    fn unread(&self) -> MutexGuard<'_, Option<Caught>> {
        self.unread.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn already_read() -> ArrowError {
    fault(
        "this stream was already read; to use its rows twice, collect them first, as `pyarrow.table` does",
    )
}

/// A reader that runs detached, and whose panics do not unwind into C.
struct Caught(Option<Reader>);

impl Caught {
    fn next(&mut self) -> ArrowResult<Option<RecordBatch>> {
        detached(|| catching(|| self.0.as_mut().and_then(Iterator::next).transpose()))
    }
}

impl Drop for Caught {
    fn drop(&mut self) {
        // The panic hook has reported it, and the C interface has no way to.
        _ = detached(|| catching(|| Ok(self.0.take().map(drop))));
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
        if self.reader.is_none() {
            self.reader = self.offer.unread().take();
        }
        let reader = self.reader.as_mut().ok_or_else(already_read)?;
        let Some(batch) = reader.next()? else {
            return Ok(None);
        };
        check_batch(&batch, &self.offer.schema).map(|()| Some(batch))
    }
}

/// The consumer sees only the promised schema, and reads each batch's columns as that says.
fn check_batch(batch: &RecordBatch, promised: &Schema) -> ArrowResult<()> {
    let own = batch.schema_ref();
    let columns = || {
        own.fields()
            .iter()
            .zip(batch.columns())
            .zip(promised.fields())
    };
    let is_alike = own.fields().len() == promised.fields().len()
        && columns().all(|((own, column), promised)| {
            own.name() == promised.name()
                && column.data_type() == promised.data_type()
                && beyond_data_type(own) == beyond_data_type(promised)
        });
    if !is_alike {
        return Err(ArrowError::SchemaError(format!(
            "expected a batch with the reader's schema ({promised}), got one with ({own})"
        )));
    }
    for ((own, column), promised) in columns() {
        if own.is_nullable() && !promised.is_nullable() && column.logical_null_count() > 0 {
            return Err(ArrowError::SchemaError(format!(
                "got nulls in the column {:?}, where the reader's schema allows none",
                own.name()
            )));
        }
    }
    Ok(())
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
