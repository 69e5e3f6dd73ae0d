//! Call whichever CPython the user has, from one binary built with no Python.
//!
//! ```
//! use python_capi::{CApi, Python, Result};
//!
//! fn main() -> Result<()> {
//!     Python::attach(|py| {
//!         let text: String = py.import("json")?.call_method("dumps", (vec![1, 2],))?.extract()?;
//!         assert_eq!(text, "[1, 2]");
//!         assert_eq!(CApi::PyLong_AsLong(py, &py.eval("6 * 7")?)?, 42);
//!         Ok(())
//!     })
//! }
//! ```
//!
//! [`Python::attach`] finds and starts Python, or joins the one that hosts the process. [`Object`] is
//! the object API, [`CApi`] is the C API, and [`macro@python_capi`] makes a table of your own.
//! The [`manual`] has a page for each topic.
//!
//! Only the Cargo features `catalog` and `embedding` are on by default. An extension module
//! [can do without both](manual::extensions#a-smaller-build).
//!
//! | Feature | Adds |
//! |---|---|
//! | `arrow` | Conversions of arrow-rs's arrays, schemas, batches and readers |
//! | `async` | The module `future`: awaiting Python from Rust and Rust from Python |
//! | `catalog` | [`CApi`]: every entry of the catalog, already expanded |
//! | `chrono`, `indexmap`, `jiff`, `num-bigint`, `rust_decimal`, `uuid` | Conversions of those crates' types |
//! | `class` | `#[class]` and `#[function]`: Rust types and functions for Python to use, and their stubs |
//! | `derive` | `#[derive(FromPython, IntoPython, Traverse)]` for structs and enums |
//! | `embedding` | Finding, starting and leaving Python. Without it, [`Python::attach`] only joins one that is running |
//! | `environment` | `Environment`: a cached venv with the packages that a script needs |
//! | `frame` | The module `frame`: a frame's variables by index, and evaluation hooks |
//! | `logging` | The module `logging`: Python's log records to the `log` crate, and the reverse |
//! | `native` | The module `native`: compiled Python functions as Rust function values |
//! | `patch` | The module `patch`: replacing and restoring the methods of types |
//! | `serde` | `Serde`, which converts any serde type |
//! | `static-python` | `allow_static_python!`, which lets a program run on a Python that has no shared library |
//! | `worker` | The module `worker`: jobs in other processes, which contain crashes and hangs and use every core |

// The generated code names this crate as its users do.
extern crate self as python_capi;

// The layers, from the bottom up. Each uses only those before it: see
// `docs/contributing/architecture.md`.
pub mod ffi;

mod process;

mod library;

mod symbol;

#[macro_use]
mod capi;
mod error;
mod object;

mod api;

mod interpreter;

mod export;

mod memory;

#[cfg(feature = "derive")]
mod derive;
#[cfg(feature = "environment")]
mod environment;
#[cfg(feature = "frame")]
pub mod frame;
#[cfg(feature = "async")]
pub mod future;
#[cfg(feature = "logging")]
pub mod logging;
#[cfg(feature = "native")]
pub mod native;
#[cfg(feature = "patch")]
pub mod patch;
#[cfg(feature = "worker")]
pub mod worker;

#[cfg(any(doc, doctest))]
pub mod manual;

#[cfg(feature = "serde")]
pub use api::convert::serde::Serde;
pub use api::{Args, Complex, Extract, FromPython, IntoPython, Iter, Keywords, TypeHint, types};
pub use capi::Field;
#[cfg(feature = "catalog")]
pub use capi::{CApi, CApiSymbols};
#[cfg(feature = "environment")]
pub use environment::Environment;
pub use error::{Error, ErrorKind, Exception, Result};
#[cfg(feature = "class")]
pub use export::class::{Class, Export, Flags, Instance, Ref, RefMut};
#[cfg(feature = "class")]
pub use export::stub::stub;
pub use export::{FunctionBuilder, Params};
#[cfg(feature = "embedding")]
pub use interpreter::PythonBuilder;
pub use interpreter::{Interrupt, callback};
#[cfg(feature = "embedding")]
pub use library::{Candidate, Finder};
pub use library::{Library, Origin, Version};
pub use memory::{Array, Buffer, Element};
pub use object::{Handle, Object, Python};
pub use process::OnceCell;
pub use symbol::Symbol;

/// Expands a manifest into a table of typed, lazily bound symbols with wrappers.
///
/// On a unit struct, the table holds every entry of `symbols.toml`, beside the package's
/// `Cargo.toml`. On a struct with fields, it holds the entries that the fields name, taken from the
/// manifest if there is one, then from the catalog; rustc checks each field's type.
///
/// ```
/// use python_capi::{Library, python_capi};
///
/// #[python_capi]
/// struct Lifecycle {
///     #[symbol = "Py_IsInitialized"]
///     is_initialized: unsafe extern "C" fn() -> std::ffi::c_int,
///     PyEval_InitThreads: Option<unsafe extern "C" fn()>, // may be missing
/// }
///
/// let table = Lifecycle::bind(&Library::find()?)?;
/// let running = unsafe { (table.is_initialized)() } != 0;
/// # Ok::<(), python_capi::Error>(())
/// ```
///
/// | Generated for `struct Api` | What it is |
/// |---|---|
/// | `Api::NAME(py, …)` | The wrapper, for an entry marked `safe` or `unsafe` and for data that is an object |
/// | `Api::NAME` | A constant |
/// | `Api::symbols().NAME()` | The entry's [`Symbol`] or [`Field`], a method of the generated `ApiSymbols` |
/// | `Api::bind(&library)` | The struct with every exported symbol bound, or an error naming the missing ones |
/// | `Api::bind_all()` | The same check against the Python that is already loaded |
///
/// | Option | Meaning |
/// |---|---|
/// | `manifest = "path"` | Another manifest, relative to `Cargo.toml` |
/// | `crate = path` | Where this crate is, if it was renamed or re-exported |
/// | `unsafe(vouch)` | You stand behind the manifest's own `safe = true`, `[data]` entries and tables |
pub use python_capi_macros::python_capi;

/// On an `impl` block, it exports every function and constant of the block. The type must be `Send + Sync`.
///
/// ```
/// use python_capi::{Handle, Python};
///
/// struct Counter {
///     total: i64,
///     listener: Option<Handle>,
/// }
///
/// /// Counts things.
/// #[python_capi::class(traverse(listener))]
/// impl Counter {
///     #[python(new)]
///     fn new(#[python(default = 0)] start: i64) -> Self {
///         Self { total: start, listener: None }
///     }
///
///     fn add(&mut self, by: i64) {
///         self.total += by;
///     }
///
///     #[python(get)]
///     fn total(&self) -> i64 {
///         self.total
///     }
/// }
///
/// Python::attach(|py| {
///     py.new_module("host")?.add::<Counter>()?;
///     py.run("import host; counter = host.Counter(); counter.add(by=2); assert counter.total == 2")
/// })?;
/// # Ok::<(), python_capi::Error>(())
/// ```
///
/// | Where | Options |
/// |---|---|
/// | `#[class(…)]` | `name = "…"`, `module = "…"`, `frozen`, `subclass`, `extends = Base`, `dict`, `mapping`, `sequence`, `get(field, …)`, `set(field, …)`, `traverse(field, …)`, `eq`, `ord`, `hash`, `str`, `crate = path` |
/// | `#[class(…)]` on an enum | `name = "…"`, `module = "…"`, `extends = IntEnum`, `StrEnum` or `Flag`, `crate = path` |
/// | `#[python(…)]` on a function | `new`, `get`, `set`, `classmethod`, `name = "…"` |
/// | `#[python(…)]` on a parameter | `default = value`, `positional_only`, `keyword_only`, `args`, `kwargs`, `this`, `name = "…"` |
/// | `#[python(…)]` on a constant or a variant | `name = "…"`; for a `StrEnum`, `value = "…"` |
///
/// The manual describes [each](manual::classes), and [special methods](manual::special_methods),
/// [inheritance](manual::inheritance) and [enums](manual::enums).
#[cfg(feature = "class")]
pub use python_capi_macros::class;

/// The enum itself has [`#[class]`](macro@class). The members are written as a class's are, with `self` or `&self`.
///
/// ```
/// #[python_capi::class]
/// enum Side {
///     Left,
///     Right,
/// }
///
/// #[python_capi::methods]
/// impl Side {
///     fn opposite(&self) -> Self {
///         match self {
///             Self::Left => Self::Right,
///             Self::Right => Self::Left,
///         }
///     }
/// }
///
/// # python_capi::Python::attach(|py| {
/// py.new_module("host")?.add::<Side>()?;
/// py.run("from host import Side; assert Side.Left.opposite() is Side.Right")?;
/// # Ok(()) }).unwrap();
/// ```
#[cfg(feature = "class")]
pub use python_capi_macros::methods;

/// Add it with [`Object::add`]. Its parameters take the options of a [class](macro@class)'s methods,
/// and the attribute itself takes `name = "…"` and `crate = path`.
///
/// ```
/// /// Repeats a text.
/// #[python_capi::function]
/// fn repeat(text: &str, #[python(keyword_only, default = 2)] times: usize) -> String {
///     text.repeat(times)
/// }
///
/// # python_capi::Python::attach(|py| {
/// py.new_module("host")?.add::<repeat>()?;
/// py.run("import host; assert host.repeat('ab', times=3) == 'ababab'")?;
/// # Ok(()) }).unwrap();
/// ```
#[cfg(feature = "class")]
pub use python_capi_macros::function;

/// A struct is read from a mapping or from attributes, and an enum is the first variant that fits.
///
/// ```
/// #[derive(python_capi::FromPython)]
/// struct Row {
///     name: String,
///     #[python(default)]
///     count: u32,
/// }
///
/// # python_capi::Python::attach(|py| {
/// let row: Row = py.eval("{'name': 'lamp'}")?.extract()?;
/// assert_eq!((row.name.as_str(), row.count), ("lamp", 0));
/// # Ok(()) }).unwrap();
/// ```
///
/// [The manual](manual::derives) has each shape and option.
#[cfg(feature = "derive")]
pub use python_capi_macros::FromPython;

/// A struct becomes a `dict`, and an enum what its variant holds.
///
/// [The manual](manual::derives) has each shape and option.
#[cfg(feature = "derive")]
pub use python_capi_macros::IntoPython;

/// The type may then stand in a field that a class names in `traverse`. Mark a field of any other
/// type, which holds no handle, with `#[traverse(skip)]`.
///
/// ```
/// use python_capi::{Handle, Traverse};
///
/// #[derive(Traverse)]
/// enum Rule {
///     Call(Handle),
///     All(Vec<Rule>),
///     Since(#[traverse(skip)] std::time::Instant),
/// }
///
/// struct Validator(Rule);
///
/// #[python_capi::class(traverse(0))]
/// impl Validator {}
/// ```
#[cfg(feature = "derive")]
pub use python_capi_macros::Traverse;

/// What generated code and this project's own tools use. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use python_capi_macros::expand_with_catalog;
    pub use std::string::String;

    pub use crate::capi::CApiSymbols as CatalogSymbols;
    pub use crate::capi::binder::{Binder, loaded_library};
    pub use crate::capi::catalog::CATALOG;
    pub use crate::capi::fallbacks;
    pub use crate::capi::field::{field, null_field, unlisted};
    pub use crate::capi::offsets::Offset;
    pub use crate::capi::table::{CapsuleTable, bound, bound_if_possible, fixed_object};
    pub use crate::capi::wrapper::*;
    pub use crate::export::module::definition::Definition;
    pub use crate::export::module::extension::{exec_extension, extension_name, init_extension};
    #[cfg(all(feature = "__test_switches", feature = "frame"))]
    pub use crate::frame::offsets::forget_frame_layout;
    #[cfg(feature = "__test_switches")]
    pub use crate::interpreter::start::start_with_named_options;
    #[cfg(feature = "embedding")]
    pub use crate::library::interposer::{CopyData, Interposer};
    #[cfg(all(
        feature = "static-python",
        target_os = "linux",
        target_env = "gnu",
        target_arch = "x86_64"
    ))]
    pub use crate::library::static_python::loader as static_python;
    pub use crate::library::{Address, Exports, from_address};
    #[cfg(feature = "__test_switches")]
    pub use crate::object::inline::disable as disable_inline_paths;
    pub use crate::symbol::guard::Guard;
    pub use crate::symbol::untyped::{UntypedSymbol, Unusual};

    /// The definitions that `python-capi show` prints.
    pub const FFI_SOURCES: [&str; 5] = [
        include_str!("ffi/callbacks.rs"),
        include_str!("ffi/definitions.rs"),
        include_str!("ffi/opaque.rs"),
        include_str!("ffi/scalars.rs"),
        include_str!("ffi/structs.rs"),
    ];

    /// What the derives expand to.
    #[cfg(feature = "derive")]
    pub mod derive {
        pub use crate::derive::{hint::*, nesting::*, record::*, variant::*};
        pub use crate::export::traverse::*;
    }

    /// What `#[class]` and `#[function]` expand to.
    #[cfg(feature = "class")]
    pub mod class {
        pub use std::borrow::Cow;

        pub use crate::export::callable::{binding::*, conversion::*, description::*};
        pub use crate::export::class::{borrow::*, borrowed::*, call::*, collection::*};
        pub use crate::export::class::{conversion::*, default::*, definition::*, enumeration::*};
        pub use crate::export::class::{exception::*, field::*, flags::*, lock::*, member::*};
        pub use crate::export::class::{
            parameter::*, peer::*, reply::*, slots::special::*, values::*,
        };
        pub use crate::export::traverse::*;
        #[cfg(feature = "async")]
        pub use crate::{export::class::suspended::*, future::awaitable::named as coroutine};
    }
}
