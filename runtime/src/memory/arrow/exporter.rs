//! The Python objects that offer Rust's Arrow data.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchIterator, StructArray};
use arrow_schema::{DataType, Field, Schema};

use super::exported_stream::Offer;
use super::{ARRAY, SCHEMA, STREAM, catching, import, pyarrow, value_error};
use crate::api::IntoPython;
use crate::capi::wrapper::{borrowed, failure};
use crate::error::{Error, Result};
use crate::export::heap_type::{HeapType, value_of};
use crate::ffi::{self, Py_ssize_t, PyMethodDef, PyObject};
use crate::interpreter::trampoline::trampoline;
use crate::memory::capsule;
use crate::object::{Object, Python};
use crate::process::OnceCell;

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
        static CLASSES: [OnceCell<HeapType<Exported>>; 4] = [const { OnceCell::new() }; 4];
        let (index, name, methods): (_, _, &[_]) = match self {
            Self::Schema(_) => (0, c"python_capi.ArrowSchema", &[C_SCHEMA]),
            Self::Array(_) => (1, c"python_capi.ArrowArray", &[C_SCHEMA, C_ARRAY]),
            Self::Batch(_) => (2, c"python_capi.ArrowBatch", &[C_SCHEMA, C_ARRAY, C_STREAM]),
            Self::Stream(_) => (3, c"python_capi.ArrowStream", &[C_SCHEMA, C_STREAM]),
        };
        let make = || {
            let table = Vec::from_iter(methods.iter().copied().chain([END])).leak();
            let mut slots = vec![(ffi::Py_tp_methods, table.as_ptr().cast())];
            slots.extend(
                self.rows()
                    .map(|_| (ffi::Py_sq_length, length as *const ())),
            );
            // SAFETY: each slot holds what its number calls for, and the table lives for good.
            unsafe { HeapType::new(py, name, 0, &slots) }
        };
        CLASSES[index]
            .get_or_try_init(py, make)?
            .instantiate(py, self)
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

type Method = unsafe extern "C" fn(*mut PyObject, *mut PyObject, *mut PyObject) -> *mut PyObject;

const fn method(name: &'static CStr, function: Method) -> PyMethodDef {
    PyMethodDef {
        ml_name: name.as_ptr(),
        // SAFETY: C stores each kind of method as this type, and calls it as the flags say.
        ml_meth: unsafe { std::mem::transmute::<Method, ffi::PyCFunction>(function) },
        ml_flags: ffi::METH_VARARGS | ffi::METH_KEYWORDS,
        ml_doc: null(),
    }
}

macro_rules! methods {
    ($($constant:ident $name:literal $body:ident;)*) => {$(
        const $constant: PyMethodDef = {
            unsafe extern "C" fn function(this: *mut PyObject, args: *mut PyObject, keywords: *mut PyObject) -> *mut PyObject {
                // SAFETY: Python calls a method attached, with an instance, a tuple, and a dict or null.
                unsafe { answer(this, args, keywords, $name, Exported::$body) }
            }
            method($name, function)
        };
    )*};
}

methods! {
    C_SCHEMA c"__arrow_c_schema__" schema_capsule;
    C_ARRAY c"__arrow_c_array__" array_capsules;
    C_STREAM c"__arrow_c_stream__" stream_capsule;
}

const END: PyMethodDef = PyMethodDef {
    ml_name: null(),
    ml_meth: None,
    ml_flags: 0,
    ml_doc: null(),
};

/// # Safety
/// The thread is attached, `this` is an instance, `args` a tuple, and `keywords` a dict or null.
unsafe fn answer(
    this: *mut PyObject,
    args: *mut PyObject,
    keywords: *mut PyObject,
    name: &CStr,
    body: for<'py> fn(&Exported, Python<'py>) -> Result<Object<'py>>,
) -> *mut PyObject {
    let (format, mut requested) = (c"|O".as_ptr(), null_mut::<PyObject>());
    let mut names = [c"requested_schema".as_ptr(), null()];
    // SAFETY: the thread is attached, and `this` is an instance. The format takes one optional
    // object, which the tuple `args` or the dict `keywords` keeps alive.
    unsafe {
        trampoline(null_mut(), |py| {
            let names = names.as_mut_ptr().cast();
            if raw!(PyArg_ParseTupleAndKeywords(
                args,
                keywords,
                format,
                names,
                &raw mut requested
            )) != Some(1)
            {
                return Err(failure(py, "PyArg_ParseTupleAndKeywords"));
            }
            let exported: &Exported = value_of(this).ok_or_else(no_data)?;
            if let Some(requested) = borrowed(py, requested).filter(|it| !it.is_none()) {
                exported.check_request(&requested)?;
                let this = Object::from_borrowed_ptr(py, this)?;
                let is_table = !matches!(exported, Exported::Array(_));
                if let Some(cast) = pyarrow::cast(&this, is_table, name, &requested)? {
                    return Ok(cast.into_ptr());
                }
            }
            body(exported, py).map(Object::into_ptr)
        })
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
