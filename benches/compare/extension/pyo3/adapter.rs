//! The names that `examples/rust_json/reader.rs` uses, as inlined calls of PyO3.
//!
//! So the JSON job times one source on two libraries, and the two cannot drift apart.

use pyo3::IntoPyObjectExt;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyRecursionError;
use pyo3::prelude::*;

pub type Result<T> = PyResult<T>;

pub struct Error;

impl Error {
    pub fn from_value(value: Object<'_>) -> PyErr {
        PyErr::from_value(value.0)
    }
}

pub enum Exception {
    RecursionError,
}

impl Exception {
    pub fn error(self, message: &'static str) -> PyErr {
        PyRecursionError::new_err(message)
    }
}

#[derive(Clone, Copy)]
pub struct Token<'py>(Python<'py>);

impl<'py> Token<'py> {
    #[inline]
    pub fn none(self) -> Result<Object<'py>> {
        Ok(Object(self.0.None().into_bound(self.0)))
    }

    pub fn import(self, name: &str) -> Result<Object<'py>> {
        Ok(Object(self.0.import(name)?.into_any()))
    }
}

pub trait IntoPython<'py>: IntoPyObject<'py> {
    #[inline]
    fn into_python(self, py: Token<'py>) -> Result<Object<'py>> {
        self.into_bound_py_any(py.0).map(Object)
    }
}

impl<'py, T: IntoPyObject<'py>> IntoPython<'py> for T {}

#[derive(IntoPyObject)]
pub struct Object<'py>(pub Bound<'py, PyAny>);

impl<'py> Object<'py> {
    pub fn getattr(&self, name: &str) -> Result<Self> {
        self.0.getattr(name).map(Self)
    }

    pub fn call(&self, arguments: impl PyCallArgs<'py>) -> Result<Self> {
        self.0.call1(arguments).map(Self)
    }

    pub fn call_method(&self, name: &str, arguments: impl PyCallArgs<'py>) -> Result<Self> {
        self.0.call_method1(name, arguments).map(Self)
    }

    pub fn extract(&self) -> Result<Vec<u8>> {
        self.0.extract()
    }
}

pub mod types {
    use pyo3::prelude::*;
    use pyo3::types::{PyBytes, PyDict, PyList, PyString};

    use super::{Object, Result, Token};

    macro_rules! typed_objects {
        ($($name:ident($inner:ty)),*) => {$(
            #[derive(IntoPyObjectRef)]
            pub struct $name<'py>(pub Bound<'py, $inner>);

            impl<'py> From<$name<'py>> for Object<'py> {
                #[inline]
                fn from(typed: $name<'py>) -> Self {
                    Self(typed.0.into_any())
                }
            }
        )*};
    }

    typed_objects!(Dict(PyDict), List(PyList), Str(PyString));

    pub struct Bytes;

    impl Bytes {
        pub fn new<'py>(py: Token<'py>, bytes: &[u8]) -> Result<Object<'py>> {
            Ok(Object(PyBytes::new(py.0, bytes).into_any()))
        }
    }

    impl<'py> Dict<'py> {
        #[inline]
        pub fn new(py: Token<'py>) -> Result<Self> {
            Ok(Self(PyDict::new(py.0)))
        }

        #[inline]
        pub fn set(&self, key: impl IntoPyObject<'py>, value: Object<'py>) -> Result<()> {
            self.0.set_item(key, value.0)
        }
    }

    impl<'py> List<'py> {
        #[inline]
        pub fn empty(py: Token<'py>) -> Result<Self> {
            Ok(Self(PyList::empty(py.0)))
        }

        #[inline]
        pub fn append(&self, item: Object<'py>) -> Result<()> {
            self.0.append(item.0)
        }
    }

    impl<'py> Str<'py> {
        #[inline]
        pub fn new(py: Token<'py>, text: &str) -> Result<Self> {
            Ok(Self(PyString::new(py.0, text)))
        }

        #[inline]
        pub fn py(&self) -> Token<'py> {
            Token(self.0.py())
        }

        pub fn as_str(&self) -> Result<&str> {
            self.0.to_str()
        }
    }
}
