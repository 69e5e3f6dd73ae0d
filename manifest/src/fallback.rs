//! The Rust function that a wrapper calls where Python lacks its symbol.

use std::fmt;

/// The value of `fallback`.
#[derive(Clone, Debug)]
pub struct Fallback {
    /// The function's path, by segments. There are at least two.
    pub path: Vec<String>,
}

impl Fallback {
    /// The name, if this is one of the functions that the runtime has for the catalog.
    pub fn in_runtime(&self) -> Option<&str> {
        match &self.path[..] {
            [module, name] if module == "runtime" => Some(name),
            _ => None,
        }
    }
}

impl fmt::Display for Fallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path.join("::"))
    }
}
