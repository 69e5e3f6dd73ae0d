//! Members of C structs: the manifest's `[fields]`.

use std::fmt;
use std::marker::PhantomData;

use crate::capi::binder::loaded_library;
use crate::capi::offsets::Offset;
use crate::error::{Error, Result};
use crate::library::Exports;

/// A member of a C struct, of type `T`, at an offset that depends on the build of Python.
///
/// `Api::symbols().NAME()` gives one for each `[fields.NAME]` of a manifest.
///
/// ```
/// use python_capi::{Python, python_capi};
///
/// #[python_capi(manifest = "examples/manifest_tour/symbols.toml", unsafe(vouch))]
/// struct Api;
///
/// Python::attach(|py| {
///     let code = py.eval("(lambda a, b: 0).__code__")?;
///     // SAFETY: this is a code object, and its count of arguments never changes.
///     assert_eq!(unsafe { Api::symbols().co_argcount().read(code.as_ptr()) }?, 2);
///     Ok(())
/// })?;
/// # Ok::<(), python_capi::Error>(())
/// ```
pub struct Field<T> {
    offset: Offset,
    ty: PhantomData<fn(T) -> T>,
}

/// A field whose offset has not been looked up yet.
pub const fn field<T>(offset: Offset) -> Field<T> {
    Field {
        offset,
        ty: PhantomData,
    }
}

impl<T> Field<T> {
    /// Its distance in bytes from the struct's start, in the loaded Python.
    ///
    /// # Errors
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the entry does not list this build and target.
    #[inline]
    pub fn offset(&self) -> Result<usize> {
        let offset = self.offset.get();
        offset.ok_or_else(|| unlisted(self.offset.name, "offset"))
    }

    /// Copies the member out. A pointer stays a pointer: no reference is added.
    ///
    /// # Safety
    /// `base` points at a live struct of the entry's kind, the entry's offset and type are right,
    /// and no other thread is writing the member.
    #[inline]
    pub unsafe fn read<S>(&self, base: *const S) -> Result<T> {
        // SAFETY: the caller vouches for a live struct with a `T` here, which nothing is writing.
        Ok(unsafe { base.byte_add(self.offset()?).cast::<T>().read_unaligned() })
    }

    /// Overwrites the member. No reference is added or released.
    ///
    /// # Safety
    /// As for [`read`](Self::read); no other thread is reading the member either, and the code
    /// that owns the struct can cope with `value`.
    #[inline]
    pub unsafe fn write<S>(&self, base: *mut S, value: T) -> Result<()> {
        // SAFETY: the caller vouches for a live struct with a `T` here, which nothing else is using.
        unsafe {
            base.byte_add(self.offset()?)
                .cast::<T>()
                .write_unaligned(value)
        };
        Ok(())
    }
}

impl<T> fmt::Debug for Field<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Field").field(&self.offset.name).finish()
    }
}

/// The error for an entry whose `key` has no number for the loaded Python.
#[cold]
pub fn unlisted(name: &str, key: &str) -> Error {
    let library = match loaded_library() {
        Ok(library) => library,
        Err(error) => return error,
    };
    let message = format!(
        "`{name}` has no `{key}` for {} on this target; list that build in its entry, and prove it with `python-capi check`",
        library.describe()
    );
    Error::unsupported(message)
}

/// The error for a field or a variable that should hold a string or an object.
#[cold]
pub fn null_field(name: &str) -> Error {
    Error::value_error(format!("`{name}` is NULL"))
}
