//! The special methods whose parameters or results Python prescribes. Any other is an ordinary method.

/// How Python calls a special method.
#[derive(Clone, Copy)]
pub struct Special {
    /// How many arguments it is given, besides the instance.
    pub arguments: usize,
    /// Whether an argument of the wrong type gives `NotImplemented`.
    pub is_operator: bool,
    pub result: Expected,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Anything,
    Bool,
    Length,
    /// An `Option`, whose `None` ends the iteration.
    NextItem,
    /// From an `async fn`, the same. From any other, an awaitable.
    NextAwaited,
    /// With no result, it gives the instance.
    InPlace,
}

const BINARY: &str = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or";

pub fn find(name: &str) -> Option<Special> {
    let word = name.strip_prefix("__")?.strip_suffix("__")?;
    let is_binary = |word: &str| BINARY.split(' ').any(|operator| operator == word);
    let (arguments, is_operator, result) = match word {
        "repr" | "str" | "hash" | "iter" | "reversed" | "enter" | "reduce" | "copy" | "neg"
        | "pos" | "abs" | "invert" | "int" | "float" | "index" => (0, false, Expected::Anything),
        "aiter" | "aenter" => (0, false, Expected::Anything),
        "anext" => (0, false, Expected::NextAwaited),
        "bool" => (0, false, Expected::Bool),
        "len" => (0, false, Expected::Length),
        "next" => (0, false, Expected::NextItem),
        "contains" => (1, false, Expected::Bool),
        "getitem" | "delitem" | "getattr" | "delattr" | "format" | "deepcopy" | "setstate" => {
            (1, false, Expected::Anything)
        }
        "setitem" | "setattr" => (2, false, Expected::Anything),
        "exit" | "aexit" => (3, false, Expected::Anything),
        "eq" | "ne" | "lt" | "le" | "gt" | "ge" => (1, true, Expected::Anything),
        _ if is_binary(word) || word.strip_prefix('r').is_some_and(is_binary) => {
            (1, true, Expected::Anything)
        }
        _ if word.strip_prefix('i').is_some_and(is_binary) => (1, true, Expected::InPlace),
        _ => return None,
    };
    Some(Special {
        arguments,
        is_operator,
        result,
    })
}

/// Whether Python calls a method of this name on an instance.
pub fn takes_instance(name: &str) -> bool {
    name == "__call__" || find(name).is_some()
}

/// Whether Python can await what a method of this name returns.
pub fn may_be_async(name: &str) -> bool {
    matches!(name, "__aenter__" | "__aexit__" | "__anext__") || find(name).is_none()
}

/// What to write instead of a method that a class cannot have.
pub fn replacement(name: &str) -> Option<&'static str> {
    match name {
        "__new__" | "__init__" => Some("mark the constructor with `#[python(new)]`"),
        "__del__" => Some("implement `Drop`"),
        "__traverse__" | "__clear__" => Some("name the fields in `#[class(traverse(…))]`"),
        "__richcmp__" => Some("write `__eq__`, `__lt__` and the others"),
        _ => None,
    }
}
