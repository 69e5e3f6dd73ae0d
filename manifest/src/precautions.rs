//! What a wrapper does because a C function trusts its caller more than Python code may.

use std::sync::Arc;

use crate::Entry;

/// The keys of an argument that leave its Rust type as it is.
#[derive(Clone, Debug, Default)]
pub struct Precautions {
    /// Whether C gets a shallow copy of a `dict` or `list`.
    pub copy: bool,
    /// Whether the call is made inside a critical section on the object.
    pub lock: bool,
    /// What must hold of the object before the call.
    pub ensure: Vec<Condition>,
    /// The position of the sequence that this integer is an index into.
    pub indexes: Option<usize>,
    /// The position of the parameter whose value this out-parameter starts with.
    pub initial: Option<usize>,
    /// Whether Python's `None` in this out-parameter becomes Rust's.
    pub omit_none: bool,
}

/// One word of `ensure`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The word. With `_` for `-`, it names a function of the runtime's `__private::ensure`.
    pub word: &'static str,
    /// What the wrapper does, as a sentence with `{}` for the parameter.
    pub sentence: &'static str,
}

impl Condition {
    pub(crate) const ALL: [Self; 9] = [
        Self::new(
            "builtins",
            "Gives {} a `__builtins__` if it has none, as `exec` does.",
        ),
        Self::new("callable", "Checks that {} is callable."),
        Self::new(
            "exact-str",
            "Checks that {} is a `str` and not of a subclass.",
        ),
        Self::new("mapping", "Checks that {} is a mapping."),
        Self::new(
            "module-dict",
            "Gives the module {} a `__dict__` if it has none.",
        ),
        Self::new(
            "no-free-variables",
            "Checks that {} is code with no free variables.",
        ),
        Self::new("not-a-class", "Checks that {} is not a class."),
        Self::new(
            "shallow-tuples",
            "Checks that tuples in {} are nested at most 100 deep.",
        ),
        Self::new(
            "warning-class",
            "Checks that {} is a subclass of `Warning`.",
        ),
    ];

    const fn new(word: &'static str, sentence: &'static str) -> Self {
        Self { word, sentence }
    }
}

/// What `prefer` names.
#[derive(Clone, Debug)]
pub struct Substitute {
    /// As written: a safe function of the catalog, `module.function()`, `module.attribute` or `runtime::function`.
    pub name: String,
}

impl Substitute {
    /// The module and its member, unless this is a function of the catalog.
    pub fn in_python(&self) -> Option<(&str, &str)> {
        self.name
            .strip_suffix("()")
            .unwrap_or(&self.name)
            .rsplit_once('.')
    }

    /// The name, if this is one of the functions that the runtime has for the catalog.
    pub fn in_runtime(&self) -> Option<&str> {
        (self.name.strip_prefix("runtime::")).filter(|name| crate::is_c_identifier(name))
    }

    /// Whether the member of a module is called, and not just read.
    pub fn is_called(&self) -> bool {
        self.name.ends_with("()")
    }
}

/// What a wrapper uses in place of its own function, where Python has it.
#[derive(Clone, Debug)]
pub struct Preferred {
    /// The value of the key.
    pub entry: Substitute,
    /// The catalog's entry, if the key names one. Its fallback is removed, as only the real function is preferred.
    pub function: Option<Arc<Entry>>,
    /// The positions of the `&CStr` arguments that it takes as `str` objects.
    pub decoded: Box<[usize]>,
    /// Whether it returns a pair, of which only the second is wanted.
    pub second_of_pair: bool,
}
