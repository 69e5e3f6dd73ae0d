//! The static behind a symbol: its names, the builds that have it, and its address once known.

use std::ffi::{CStr, c_void};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use crate::library::{Address, Exports, Library, LoadError};

pub(crate) const NOT_LOADED: &str =
    "no Python is loaded yet; call `Python::attach` or `Library::find` first";

/// A symbol without its type.
///
/// It is kept small: each pointer here costs a constant to build and a relocation to load.
pub struct UntypedSymbol {
    address: AtomicPtr<c_void>,
    missing: AtomicBool,
    since: u8,
    until: u8,
    only: u8,
    name: &'static str,
    unusual: Option<&'static Unusual>,
}

/// Aliases, excluded versions and places in tables, stored apart to keep `UntypedSymbol` small.
pub struct Unusual {
    /// The names to look up, in place of the symbol's own.
    pub symbols: &'static [&'static CStr],
    /// The versions that lack the symbol.
    pub except: &'static [u8],
    /// Finds an entry of a table in a capsule, which the library does not export.
    pub lookup: Option<Lookup>,
}

type Lookup = fn() -> Result<NonNull<c_void>, LookupError>;

/// The crate's `Error`, which lies above this layer.
pub type LookupError = Box<dyn std::error::Error + Send + Sync>;

impl UntypedSymbol {
    /// An unbound symbol, whose `name` ends with NUL. Versions are minor numbers, `until` excluded.
    /// `only` has one bit each for free-threaded, debug, Unix and Windows builds.
    pub const fn new(
        name: &'static str,
        since: u8,
        until: u8,
        only: u8,
        unusual: Option<&'static Unusual>,
    ) -> Self {
        let (address, missing) = (AtomicPtr::new(ptr::null_mut()), AtomicBool::new(false));
        Self {
            address,
            missing,
            since,
            until,
            only,
            name,
            unusual,
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name.strip_suffix('\0').unwrap_or(self.name)
    }

    /// The address, if it has been found already.
    #[inline]
    pub(crate) fn bound(&self) -> Address {
        NonNull::new(self.address.load(Ordering::Acquire))
    }

    #[inline]
    pub(crate) fn find(&self) -> Address {
        self.bound().or_else(|| self.bind())
    }

    /// Threads that race here find the same answer, so no lock is needed. The ABI tells the
    /// compiler that this never unwinds, which spares each caller a landing pad.
    #[cold]
    extern "C" fn bind(&self) -> Address {
        if self.missing.load(Ordering::Relaxed) {
            return None;
        }
        let library = Library::current()?;
        let name = [CStr::from_bytes_with_nul(self.name.as_bytes()).ok()?];
        let symbols = self.unusual.map_or(&name[..], |unusual| unusual.symbols);
        let address = symbols
            .iter()
            .filter(|_| self.is_expected_in(library))
            .find_map(|symbol| library.address(symbol));
        match address {
            Some(address) => self.address.store(address.as_ptr(), Ordering::Release),
            None => self.missing.store(true, Ordering::Relaxed),
        }
        address
    }

    /// Binds an entry of a table, unless it is for other builds. This may import a module, which
    /// [`find`](Self::find) never does, and a failure is not remembered.
    #[cold]
    pub(crate) fn bind_in_table(&self) -> Option<Result<NonNull<c_void>, LookupError>> {
        let lookup = self.unusual?.lookup?;
        let found = self.is_expected_in(Library::current()?).then(lookup)?;
        Some(found.inspect(|address| self.address.store(address.as_ptr(), Ordering::Release)))
    }

    #[inline]
    pub(crate) fn is_available(&self) -> bool {
        self.find().is_some() || matches!(self.bind_in_table(), Some(Ok(_)))
    }

    /// Makes the symbol look missing, or ends that, so that a test can reach a wrapper's fallback.
    #[cfg(feature = "__test_switches")]
    pub fn set_hidden(&self, hidden: bool) {
        self.missing.store(hidden, Ordering::Relaxed);
        self.address.store(ptr::null_mut(), Ordering::Release);
    }

    /// Why [`find`](Self::find) gives nothing.
    pub(crate) fn why_missing(&self) -> LoadError {
        let name = self.name();
        let Some(library) = Library::current() else {
            return LoadError::NotFound(format!("cannot bind `{name}`: {NOT_LOADED}"));
        };
        let reason = self
            .reason_not_in(library)
            .unwrap_or_else(|| "its library does not export it".to_owned());
        let message = format!(
            "`{name}` is not available in {}: {reason}",
            library.describe()
        );
        LoadError::MissingSymbol(message)
    }

    /// Whether the manifest says that this build has the symbol.
    pub(crate) fn is_expected_in(&self, library: &Library) -> bool {
        self.reason_not_in(library).is_none()
    }

    fn reason_not_in(&self, library: &Library) -> Option<String> {
        let minor = library.version().minor();
        if minor < self.since {
            return Some(format!("it needs Python 3.{} or later", self.since));
        } else if minor >= self.until {
            return Some(format!("it needs a Python before 3.{}", self.until));
        } else if self
            .unusual
            .is_some_and(|unusual| unusual.except.contains(&minor))
        {
            return Some(format!("3.{minor} left it out"));
        }
        let kinds = [
            (library.is_free_threaded(), "free-threaded"),
            (library.is_debug(), "debug"),
            (cfg!(unix), "Unix"),
            (cfg!(windows), "Windows"),
        ];
        let unmet = |&(bit, (met, _)): &(usize, (bool, &str))| self.only >> bit & 1 != 0 && !met;
        let (_, (_, builds)) = kinds.into_iter().enumerate().find(unmet)?;
        Some(format!("only {builds} builds have it"))
    }
}
