//! For each type, a class whose `set` converts from Python and whose `get` converts to it.

use std::collections::{HashMap, HashSet};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

macro_rules! define {
    ($($class:ident: $held:ty,)*) => {
        $(
            #[pyclass(immutable_type)]
            struct $class($held);

            #[pymethods]
            impl $class {
                #[new]
                fn new() -> Self {
                    Self(Default::default())
                }

                fn set(&mut self, value: $held) {
                    self.0 = value;
                }

                fn get<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
                    (&self.0).into_bound_py_any(py)
                }
            }
        )*

        pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $(module.add_class::<$class>()?;)*
            Ok(())
        }
    };
}

crate::holders::with_holders!(define);
