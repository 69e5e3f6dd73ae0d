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
    /// An integer type is hashed with no object between.
    Hash,
    /// An `Option`, whose `None` ends the iteration.
    NextItem,
    /// From an `async fn`, the same. From any other, an awaitable.
    NextAwaited,
    /// With no result, it gives the instance.
    InPlace,
}

const BINARY: &str = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or";

const NO_ARGUMENT: &str = "repr str bytes iter reversed enter reduce copy neg pos abs invert int float \
    complex index trunc floor ceil aiter aenter await dir length_hint sizeof fspath getstate getnewargs getnewargs_ex";
const ONE_ARGUMENT: &str = "getitem delitem missing getattr getattribute delattr delete format deepcopy \
    setstate reduce_ex buffer release_buffer instancecheck subclasscheck mro_entries";

pub fn find(name: &str) -> Option<Special> {
    let word = name.strip_prefix("__")?.strip_suffix("__")?;
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_binary = |word: &str| is_in(BINARY, word);
    let (arguments, is_operator, result) = match word {
        _ if is_in(NO_ARGUMENT, word) => (0, false, Expected::Anything),
        _ if is_in(ONE_ARGUMENT, word) => (1, false, Expected::Anything),
        "hash" => (0, false, Expected::Hash),
        "anext" => (0, false, Expected::NextAwaited),
        "bool" => (0, false, Expected::Bool),
        "len" => (0, false, Expected::Length),
        "next" => (0, false, Expected::NextItem),
        "contains" => (1, false, Expected::Bool),
        "setitem" | "setattr" | "get" | "set" | "set_name" => (2, false, Expected::Anything),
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
    matches!(name, "__call__" | "__round__") || find(name).is_some()
}

/// Whether a function of this name is a class method with no mark.
pub fn takes_class(name: &str) -> bool {
    matches!(name, "__class_getitem__" | "__init_subclass__")
}

/// Whether Python can await what a method of this name returns.
pub fn may_be_async(name: &str) -> bool {
    matches!(name, "__aenter__" | "__aexit__" | "__anext__") || find(name).is_none()
}

/// What to write instead of a member that a class cannot have.
pub fn replacement(name: &str, is_constant: bool) -> Option<&'static str> {
    match name {
        "__slots__" => Some("an instance has no `__dict__` unless the class has the option `dict`"),
        "__dict__" if is_constant => Some("use the option `dict`"),
        "__weakref__" if is_constant => Some("every instance takes weak references"),
        "__doc__" if is_constant => Some("write a doc comment"),
        "__module__" if is_constant => Some("use the option `module`"),
        "__name__" | "__qualname__" if is_constant => Some("use the option `name`"),
        "__abstractmethods__" | "__classcell__" | "__prepare__" => {
            Some("it has no metaclass and no `class` statement; put that in a Python subclass")
        }
        "__getbuffer__" | "__releasebuffer__" => {
            Some("write `__buffer__`, which returns a `memoryview`, and `__release_buffer__`")
        }
        "__concat__" | "__inplace_concat__" => Some("write `__add__` or `__iadd__`"),
        "__repeat__" | "__inplace_repeat__" => {
            Some("write `__mul__` and `__rmul__`, or `__imul__`")
        }
        "__new__" | "__init__" => Some("mark the constructor with `#[python(new)]`"),
        "__del__" => Some("implement `Drop`"),
        "__traverse__" | "__clear__" => Some("name the fields in `#[class(traverse(…))]`"),
        "__richcmp__" => Some("write `__eq__`, `__lt__` and the others"),
        _ => None,
    }
}
