//! What a module written in Cython publishes in `__pyx_capi__`.

use std::collections::BTreeMap;

use python_capi::{CApi, Object, Python};
use python_capi_manifest::nearest;
use serde::{Deserialize, Serialize};

/// The module that a Cython table stands for on one interpreter.
#[derive(Deserialize, Serialize)]
pub struct Module {
    pub name: String,
    /// Each function's and variable's C type, which is the name of its capsule.
    pub declared: BTreeMap<String, String>,
}

impl Module {
    /// Imports the first of `names` that exists and has the table, as a program would.
    pub(super) fn import(py: Python<'_>, names: &[String]) -> crate::Result<Self> {
        let mut first_failure = None;
        for name in names {
            let failure = match py.import(name) {
                Ok(module) => match module.getattr("__pyx_capi__") {
                    Ok(table) => {
                        return Self::read(name, &table).map_err(|error| {
                            format!("cannot read `{name}.__pyx_capi__`: {error}")
                        });
                    }
                    Err(_) => format!(
                        "`{name}` has no `__pyx_capi__`; the table's `cython` must name the compiled module itself"
                    ),
                },
                Err(error)
                    if CApi::PyExc_ModuleNotFoundError(py)
                        .is_ok_and(|class| error.is_instance(&class)) =>
                {
                    format!(
                        "cannot import `{name}`: {error}; install it for this Python, or correct the table's `cython`"
                    )
                }
                Err(error) => return Err(format!("cannot import `{name}`: {error}")),
            };
            first_failure.get_or_insert(failure);
        }
        Err(first_failure.unwrap_or_default())
    }

    /// Says that it has no `key`, and what it has instead.
    pub fn why_not(&self, key: &str) -> String {
        let keys = || self.declared.keys().map(String::as_str);
        let is_variant = |other: &&str| {
            let numbers = other
                .strip_prefix("__pyx_fuse_")
                .and_then(|rest| rest.strip_suffix(key));
            numbers.is_some_and(|numbers| numbers.chars().all(|c| c.is_ascii_digit() || c == '_'))
        };
        let variants = Vec::from_iter(
            keys()
                .filter(is_variant)
                .map(|variant| format!("`{variant}`, a `{}`", self.declared[variant])),
        );
        let help = match nearest(key, keys()) {
            _ if !variants.is_empty() => {
                format!("it has fused types, so name one of {}", variants.join("; "))
            }
            Some(guess) => format!("did you mean `{guess}`?"),
            None => "only what its `.pxd` file declares is there".to_owned(),
        };
        format!(
            "`{}` has no `{key}` in its `__pyx_capi__`; {help}",
            self.name
        )
    }

    fn read(name: &str, table: &Object<'_>) -> python_capi::Result<Self> {
        let mut declared = BTreeMap::new();
        for (key, capsule) in table.extract::<BTreeMap<String, Object<'_>>>()? {
            let ty = CApi::PyCapsule_GetName(table.py(), &capsule)?;
            declared.insert(key, ty.unwrap_or_default());
        }
        Ok(Self {
            name: name.to_owned(),
            declared,
        })
    }
}
