//! C APIs that modules publish in capsules: the manifest's `[tables]`.

use std::ffi::{CStr, CString, c_uint, c_void};
use std::ops::Range;
use std::ptr::NonNull;

use crate::capi::binder::loaded_library;
use crate::capi::offsets::{Row, listed};
use crate::capi::{CApi, plain};
use crate::error::{Error, ErrorKind, Exception, Result};
use crate::library::Exports;
use crate::object::attached::if_attached;
use crate::object::{Object, Python};
use crate::process::OnceCell;
use crate::symbol::guard::guarded;
use crate::symbol::untyped::{LookupError, UntypedSymbol};

/// An array or a struct of pointers, or a Cython module's `dict` of capsules, imported when an entry of it is first used.
pub struct CapsuleTable {
    name: &'static str,
    /// Each is a module, a dot and an attribute.
    capsules: &'static [&'static str],
    /// The index of the function that gives the ABI number, and the numbers accepted.
    abi: Option<(usize, &'static [u32])>,
    /// The index of the function that gives the version.
    version: Option<usize>,
    loaded: OnceCell<Loaded>,
}

#[derive(Clone, Copy)]
struct Loaded {
    pointers: NonNull<*mut c_void>,
    version: u32,
}

// SAFETY: the pointers are only read, and their capsule is never released.
unsafe impl Send for Loaded {}
// SAFETY: as above.
unsafe impl Sync for Loaded {}

impl CapsuleTable {
    /// A table that is not loaded yet.
    pub const fn new(
        name: &'static str,
        capsules: &'static [&'static str],
        abi: Option<(usize, &'static [u32])>,
        version: Option<usize>,
    ) -> Self {
        Self {
            name,
            capsules,
            abi,
            version,
            loaded: OnceCell::new(),
        }
    }

    /// The pointer at `index`, if the table's version is among `versions`.
    ///
    /// # Safety
    /// The capsule is the table that was described, and in those versions it reaches `index`.
    pub unsafe fn entry(
        &self,
        name: &str,
        index: usize,
        versions: Range<u64>,
    ) -> Result<NonNull<c_void>, LookupError> {
        // SAFETY: the caller vouches that the capsule is this table.
        let load = || self.while_attached(name, |py| unsafe { self.load(py) });
        let loaded = self.loaded.get().copied().map_or_else(load, Ok)?;
        let (version, Range { start, end }) = (u64::from(loaded.version), versions);
        let reason = if version < start {
            format!("it needs version {start:#x} or later, and this one is {version:#x}")
        } else if version >= end {
            format!("it needs a version before {end:#x}, and this one is {version:#x}")
        // SAFETY: the caller vouches that the table reaches `index`, since the version fits.
        } else if let Some(pointer) = unsafe { loaded.pointer(index) } {
            return Ok(pointer);
        } else {
            format!("entry {index} is NULL")
        };
        Err(self.missing(name, &reason).into())
    }

    /// The index on the loaded build, of an entry that gives it by build.
    pub fn listed_index(&self, name: &str, rows: &[Row]) -> Result<usize> {
        let library = loaded_library()?;
        listed(rows, library).ok_or_else(|| {
            let reason = format!("its `index` does not list {}", library.describe());
            self.missing(name, &reason)
        })
    }

    /// The pointer under the first of `symbols` that a Cython module has. Cython names each capsule
    /// by its C declaration, which must be one of `declared`.
    pub fn cython_entry(
        &self,
        name: &str,
        symbols: &[&CStr],
        declared: &[&str],
    ) -> Result<NonNull<c_void>, LookupError> {
        let find = |py: Python<'_>| {
            let (module, capsules, path) = self.import(py)?;
            if !CApi::PyDict_Check(py, &capsules)? {
                let got = capsules.type_name();
                return Err(self.unusable(format!("`{path}` must be a dict, got {got}")));
            }
            for symbol in symbols {
                let Some(capsule) = CApi::PyDict_GetItemString(py, &capsules, symbol)? else {
                    continue;
                };
                let path = format!("{path}[{symbol:?}]");
                let found = self.name_of(&capsule, &path)?.unwrap_or_default();
                if !declared.contains(&found.as_str()) {
                    let message = format!(
                        "`{name}` cannot be used: `{path}` is declared as `{found}`, and this program expects `{}`; \
                         install a release that declares it so, or draft the entry again with `python-capi add --table`",
                        declared.join("` or `")
                    );
                    return Err(Error::unsupported(message));
                }
                let pointer = plain::capsule_pointer(&capsule)?;
                // The module or the capsule may own what the pointer points at.
                std::mem::forget((module, capsule));
                return Ok(pointer);
            }
            let symbols = Vec::from_iter(symbols.iter().map(|symbol| symbol.to_string_lossy()));
            Err(self.missing(
                name,
                &format!("`{path}` has no `{}`", symbols.join("` or `")),
            ))
        };
        Ok(self.while_attached(name, find)?)
    }

    /// Runs a step that imports the table's module, for the sake of the entry `name`.
    fn while_attached<T>(
        &self,
        name: &str,
        step: impl FnOnce(Python<'_>) -> Result<T>,
    ) -> Result<T> {
        if_attached(step).unwrap_or_else(|| {
            let message = format!(
                "`{name}` is in the table `{}`, which has to be imported; use it inside `Python::attach` first",
                self.name
            );
            Err(Error::unsupported(message))
        })
    }

    /// No lock is held during the import, which may run code that uses this table. So threads can
    /// race: the first to finish decides, and all entries come from its capsule.
    ///
    /// # Safety
    /// The capsule is the table that was described.
    unsafe fn load(&self, py: Python<'_>) -> Result<Loaded> {
        let (module, capsule, path) = self.import(py)?;
        let mut loaded = Loaded {
            pointers: self.pointers(&capsule, path)?,
            version: 0,
        };
        if let Some((index, accepts)) = self.abi {
            // SAFETY: the described table has the function for its ABI number there.
            let abi = unsafe { self.number(loaded, index) }?;
            if !accepts.contains(&abi) {
                let accepts =
                    Vec::from_iter(accepts.iter().map(|abi| format!("{abi:#x}"))).join(" or ");
                return Err(self.unusable(format!(
                    "`{path}` has the ABI number {abi:#x}, and this program accepts {accepts}; install a release of that ABI"
                )));
            }
        }
        if let Some(index) = self.version {
            // SAFETY: the described table has the function for its version there.
            loaded.version = unsafe { self.number(loaded, index) }?;
        }
        // The capsule may own the table, and the module what the table points at.
        std::mem::forget((module, capsule));
        Ok(*self.loaded.get_or_init(|| loaded))
    }

    /// The first module that has its capsule. Only an absent one makes way for the next.
    fn import<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, Object<'py>, &'static str)> {
        let mut first_error = None;
        for &path in self.capsules {
            let (module, attribute) = path.rsplit_once('.').unwrap_or_default();
            let [module, attribute] =
                [module, attribute].map(|name| CString::new(name).unwrap_or_default());
            let error = match CApi::PyImport_ImportModule(py, &module) {
                Ok(module) => match CApi::PyObject_GetAttrString(py, &module, &attribute) {
                    Ok(capsule) => return Ok((module, capsule, path)),
                    Err(error) if error.is(py, Exception::AttributeError) => error,
                    Err(error) => return Err(error),
                },
                Err(error) if error.is(py, Exception::ModuleNotFoundError) => error,
                Err(error) => return Err(error),
            };
            first_error.get_or_insert(error);
        }
        Err(first_error.unwrap_or_else(|| self.unusable("it names no capsule".to_owned())))
    }

    /// By convention a capsule is named by its path. numpy's has no name.
    fn pointers(&self, capsule: &Object<'_>, path: &str) -> Result<NonNull<*mut c_void>> {
        let name = self.name_of(capsule, path)?;
        if let Some(name) = name.as_deref().filter(|name| !self.capsules.contains(name)) {
            return Err(self.unusable(format!(
                "the capsule `{path}` is named `{name}`; if that is right, add it to `capsule`"
            )));
        }
        plain::capsule_pointer(capsule).map(NonNull::cast)
    }

    /// The name of what should be a capsule.
    fn name_of(&self, capsule: &Object<'_>, path: &str) -> Result<Option<String>> {
        let py = capsule.py();
        if !CApi::PyCapsule_CheckExact(py, capsule)? {
            return Err(self.unusable(format!(
                "`{path}` must be a capsule, got {}",
                capsule.type_name()
            )));
        }
        CApi::PyCapsule_GetName(py, capsule)
    }

    /// # Safety
    /// The entry at `index` is null, or a function that takes nothing and returns an `unsigned`.
    unsafe fn number(&self, loaded: Loaded, index: usize) -> Result<u32> {
        // SAFETY: the caller vouches that the entry is null or such a function.
        unsafe {
            let pointer = loaded
                .pointer(index)
                .ok_or_else(|| self.unusable(format!("entry {index} is NULL")))?;
            let function: unsafe extern "C-unwind" fn() -> c_uint = std::mem::transmute(pointer);
            Ok(guarded(|| function()))
        }
    }

    fn missing(&self, name: &str, reason: &str) -> Error {
        let message = format!(
            "`{name}` is not available in the table `{}`: {reason}",
            self.name
        );
        Error::with_kind(ErrorKind::MissingSymbol, message)
    }

    fn unusable(&self, reason: String) -> Error {
        Error::unsupported(format!(
            "the table `{}` cannot be used: {reason}",
            self.name
        ))
    }
}

impl Loaded {
    /// # Safety
    /// The table reaches `index`.
    unsafe fn pointer(self, index: usize) -> Option<NonNull<c_void>> {
        // SAFETY: the caller vouches that the table reaches `index`.
        NonNull::new(unsafe { self.pointers.add(index).read() })
    }
}

/// `symbol`, once it is bound. For an `is` that has no alternative outside a table.
#[inline]
pub fn bound(symbol: &'static UntypedSymbol) -> Result<&'static UntypedSymbol> {
    symbol.get().map(|_| symbol)
}

/// `symbol`, bound if its table can be loaded. If not, nothing is an instance of its type.
#[inline]
pub fn bound_if_possible(symbol: &'static UntypedSymbol) -> &'static UntypedSymbol {
    symbol.is_available();
    symbol
}

/// The object of a `[data]` entry, for a fixed argument.
///
/// # Safety
/// The symbol is an object, or with `is_pointer` a variable that points at one.
#[inline]
pub unsafe fn fixed_object(symbol: &UntypedSymbol, is_pointer: bool) -> Result<*mut c_void> {
    let address = symbol.get()?;
    Ok(if is_pointer {
        // SAFETY: the caller vouches that the symbol is a pointer variable.
        unsafe { address.cast().read() }
    } else {
        address.as_ptr()
    })
}
