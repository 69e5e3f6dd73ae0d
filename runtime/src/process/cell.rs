//! The one cell that is set once. The forms that call Python are added by the layers that can.

use std::fmt;

use once_cell::race::OnceBox;

/// A value that is made once, by code that calls Python.
///
/// With `std::sync::OnceLock`, a second thread would wait for the value while keeping the GIL from
/// the thread that makes it, and the child of a fork could wait for ever. This cell waits detached.
///
/// ```
/// use python_capi::{Handle, OnceCell, Python};
///
/// static DECIMAL: OnceCell<Handle> = OnceCell::new();
/// static PATTERN: OnceCell<Handle> = OnceCell::new();
///
/// Python::attach(|py| {
///     let price = DECIMAL.import(py, "decimal", "Decimal")?.call(("1.10",))?;
///     let compile = || Ok(py.import("re")?.call_method("compile", (r"\d\.\d\d",))?.unbind());
///     let pattern = PATTERN.get_or_try_init(py, compile)?.bind(py);
///     assert!(pattern.call_method("match", (price.to_string(),))?.is_truthy()?);
///     Ok(())
/// })?;
/// # Ok::<(), python_capi::Error>(())
/// ```
pub struct OnceCell<T>(OnceBox<T>);

impl<T> OnceCell<T> {
    /// An empty cell.
    pub const fn new() -> Self {
        Self(OnceBox::new())
    }

    /// The value, if it has been made. This never waits.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    /// This never waits, so several threads may run `make`. The first to finish wins.
    #[inline]
    pub(crate) fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(|| Box::new(make()))
    }

    /// False, and `value` is dropped, if the cell has one already.
    pub(crate) fn set(&self, value: T) -> bool {
        self.0.set(Box::new(value)).is_ok()
    }
}

impl<T> Default for OnceCell<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for OnceCell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OnceCell").field(&self.get()).finish()
    }
}
