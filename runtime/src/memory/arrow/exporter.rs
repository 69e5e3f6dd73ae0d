//! The Python objects that offer Rust's Arrow data.

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchIterator, StructArray};
use arrow_schema::{DataType, Field, Schema};

use super::exported_stream::Offer;
use super::{ARRAY, SCHEMA, STREAM, catching, import, pyarrow, value_error};
use crate::api::IntoPython;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::export::heap_type::{HeapType, TypeSlot, change_namespace, value_of};
use crate::ffi::{self, Py_ssize_t, PyObject};
use crate::interpreter::trampoline::trampoline;
use crate::memory::capsule;
use crate::object::{Object, Python};

const C_ARRAY: &str = "__arrow_c_array__";
const C_STREAM: &str = "__arrow_c_stream__";
const SIZED: &[TypeSlot] = &[(ffi::Py_sq_length, length as _)];

/// The class of each variant of [`Exported`], in their order.
// SAFETY: `length` has its slot's signature.
static CLASSES: [HeapType<Exported>; 4] = unsafe {
    [
        HeapType::new(c"python_capi.ArrowSchema", &[], |it| add_methods(it, &[])),
        HeapType::new(c"python_capi.ArrowArray", SIZED, |it| {
            add_methods(it, &[C_ARRAY])
        }),
        HeapType::new(c"python_capi.ArrowBatch", SIZED, |it| {
            add_methods(it, &[C_ARRAY, C_STREAM])
        }),
        HeapType::new(c"python_capi.ArrowStream", &[], |it| {
            add_methods(it, &[C_STREAM])
        }),
    ]
};

/// What an object offers. Consumers choose by the methods that they find, so each has its own class.
pub(super) enum Exported {
    Schema(Field),
    Array(ArrayRef),
    Batch(RecordBatch),
    Stream(Offer),
}

/// The field by which a table's schema crosses.
pub(super) fn table_field(schema: &Schema) -> Field {
    Field::new("", DataType::Struct(schema.fields().clone()), false)
        .with_metadata(schema.metadata().clone())
}

impl Exported {
    pub fn into_object(self, py: Python<'_>) -> Result<Object<'_>> {
        let index = match self {
            Self::Schema(_) => 0,
            Self::Array(_) => 1,
            Self::Batch(_) => 2,
            Self::Stream(_) => 3,
        };
        CLASSES[index].instantiate(py, self)
    }

    fn of<'a>(object: &'a Object<'_>) -> Result<&'a Self> {
        (CLASSES.iter().find_map(|class| class.value(object))).ok_or_else(no_data)
    }

    fn rows(&self) -> Option<usize> {
        match self {
            Self::Array(array) => Some(array.len()),
            Self::Batch(batch) => Some(batch.num_rows()),
            Self::Schema(_) | Self::Stream(_) => None,
        }
    }

    fn field(&self) -> Field {
        match self {
            Self::Schema(field) => field.clone(),
            Self::Array(array) => Field::new("", array.data_type().clone(), true),
            Self::Batch(batch) => table_field(batch.schema_ref()),
            Self::Stream(offer) => table_field(offer.schema()),
        }
    }

    fn schema_capsule<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let schema = catching(|| FFI_ArrowSchema::try_from(self.field())).map_err(value_error)?;
        // SAFETY: that is the struct of this name. Dropping it releases it, unless it was moved out.
        unsafe { capsule::new(py, SCHEMA.into(), schema) }
    }

    fn array_capsules<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let data = match self {
            Self::Array(array) => array.to_data(),
            Self::Batch(batch) => StructArray::from(batch.clone()).into_data(),
            Self::Schema(_) | Self::Stream(_) => return Err(no_data()),
        };
        // SAFETY: as for the schema.
        let array = unsafe { capsule::new(py, ARRAY.into(), FFI_ArrowArray::new(&data)) }?;
        (self.schema_capsule(py)?, array).into_python(py)
    }

    fn stream_capsule<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let stream = match self {
            Self::Stream(offer) => offer.stream(),
            Self::Batch(batch) => {
                let reader = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
                Offer::new(Box::new(reader)).and_then(|offer| offer.stream())
            }
            Self::Schema(_) | Self::Array(_) => return Err(no_data()),
        };
        // SAFETY: as for the schema.
        unsafe { capsule::new(py, STREAM.into(), stream.map_err(value_error)?) }
    }

    /// A consumer may ask for other types of the same columns, and not for other columns.
    fn check_request(&self, requested: &Object<'_>) -> Result<()> {
        let columns = |field: Field| match field.data_type() {
            DataType::Struct(columns) => {
                let names = Vec::from_iter(columns.iter().map(|column| column.name()));
                format!("the columns {names:?}")
            }
            _ => "no columns, only values".to_owned(),
        };
        let (wanted, offered) = (columns(import::field_in(requested)?), columns(self.field()));
        if wanted != offered {
            return Err(Error::value_error(format!(
                "the requested schema has {wanted}, and the data has {offered}"
            )));
        }
        Ok(())
    }
}

fn no_data() -> Error {
    Error::type_error("this object holds no such Arrow data")
}

/// Gives `class` `__arrow_c_schema__`, and the methods of these names, which export data.
fn add_methods(class: &Object<'_>, names: &[&'static str]) -> Result<()> {
    let py = class.py();
    let add = |name: &str, function| {
        let method = CApi::PyInstanceMethod_New(py, &function)?;
        change_namespace(class, |namespace| namespace.set_item(name, method))
    };
    let name = "__arrow_c_schema__";
    let schema = |py, (this,)| Exported::of(this)?.schema_capsule(py);
    add(name, py.function(name).param("self").build(schema)?)?;
    names.iter().try_for_each(|&name| {
        let function = py
            .function(name)
            .param("self")
            .optional("requested_schema", ());
        add(
            name,
            function.build(move |_, (this, requested)| export(this, name, requested))?,
        )
    })
}

/// Answers a call of [`C_ARRAY`] or [`C_STREAM`].
fn export<'py>(
    this: &Object<'py>,
    method: &str,
    requested: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let exported = Exported::of(this)?;
    if let Some(requested) = requested {
        exported.check_request(requested)?;
        let is_table = !matches!(exported, Exported::Array(_));
        if let Some(cast) = pyarrow::cast(this, is_table, method, requested)? {
            return Ok(cast);
        }
    }
    match method {
        C_ARRAY => exported.array_capsules(this.py()),
        _ => exported.stream_capsule(this.py()),
    }
}

unsafe extern "C" fn length(this: *mut PyObject) -> Py_ssize_t {
    // SAFETY: Python calls this attached, with an instance.
    unsafe {
        trampoline(-1, |_| {
            let rows = value_of::<Exported>(this)
                .and_then(Exported::rows)
                .ok_or_else(no_data)?;
            rows.try_into().map_err(Error::other)
        })
    }
}
