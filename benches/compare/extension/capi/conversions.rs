//! For each type, a class whose `set` converts from Python and whose `get` converts to it.

use std::collections::{HashMap, HashSet};

use python_capi::{IntoPython, Object, Python, Result};

macro_rules! define {
    ($($class:ident: $held:ty,)*) => {
        $(
            struct $class($held);

            #[python_capi::class]
            impl $class {
                #[python(new)]
                fn new() -> Self {
                    Self(Default::default())
                }

                fn set(&mut self, value: $held) {
                    self.0 = value;
                }

                fn get<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
                    (&self.0).into_python(py)
                }
            }
        )*

        pub fn add_to(module: &Object<'_>) -> Result<()> {
            $(module.add::<$class>()?;)*
            Ok(())
        }
    };
}

crate::holders::with_holders!(define);
