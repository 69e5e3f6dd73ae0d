//! Capsules that own a Rust value.

use std::any::{TypeId, type_name};
use std::ffi::{CString, c_void};

use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::export::pinned::Pinned;
use crate::ffi::{PyCapsule_Destructor, PyObject};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Object, Python};

/// C code trusts a capsule's name to say what its pointer is, and would crash on a Rust value that
/// was named `arrow_array` or `double (double)`. No C code accepts a name that begins like this.
const PREFIX: &str = "python_capi:";

/// Only the capsules of this copy of the crate have this destructor. A function may have several
/// addresses, so the one that is compared is kept here.
static DESTRUCTOR: PyCapsule_Destructor = Some(destroy);

/// What a capsule's context points at. Its pointer is `value`.
struct Contents {
    name: CString,
    type_id: TypeId,
    type_name: &'static str,
    value: Pinned,
}

impl<'py> Python<'py> {
    /// Puts `value` in a capsule: an object that Python code can keep and pass, but not look into.
    ///
    /// ```
    /// # python_capi::Python::attach(|py| {
    /// struct Connection { port: u16 }
    ///
    /// let capsule = py.capsule("db.connection", Connection { port: 5432 })?;
    /// assert_eq!(capsule.capsule_value::<Connection>("db.connection")?.port, 5432);
    /// assert!(capsule.capsule_value::<String>("db.connection").is_err());
    /// # Ok(()) }).unwrap();
    /// ```
    ///
    /// The value is dropped with the capsule, on the thread that lets go of it. The collector does
    /// not look inside, so a value that holds a [`Handle`](crate::Handle) to its own capsule is
    /// never dropped.
    ///
    /// Python sees the name as `python_capi:db.connection`, so that no C library takes the value
    /// for a struct of its own. To make a capsule for C, use [`CApi::PyCapsule_New`].
    ///
    /// # Errors
    /// `ValueError` if `name` contains a NUL.
    pub fn capsule<T: Send + Sync + 'static>(self, name: &str, value: T) -> Result<Object<'py>> {
        // SAFETY: only `capsule_value` reads a capsule with that prefix, and it checks the type.
        unsafe { new(self, full_name(name)?, value) }
    }
}

impl Object<'_> {
    /// Borrows the value that [`Python::capsule`] put in this capsule.
    ///
    /// # Errors
    /// `TypeError` if this is no capsule, has another name, holds another type, or was made by
    /// other code. That includes another library in the process that uses this crate.
    pub fn capsule_value<T: Send + Sync + 'static>(&self, name: &str) -> Result<&T> {
        let py = self.py();
        let refuse = |got: String| {
            Err(Error::type_error(format!(
                "expected the capsule {name:?} of {}, got {got}",
                type_name::<T>()
            )))
        };
        if !self.is_exactly(CApi::symbols().PyCapsule_Type()) {
            return refuse(self.type_name());
        }
        if !CApi::PyCapsule_IsValid(py, self, Some(&full_name(name)?))? {
            return refuse(match CApi::PyCapsule_GetName(py, self)? {
                Some(other) => format!("one named {other:?}"),
                None => "one with no name".to_owned(),
            });
        }
        let address = |function: PyCapsule_Destructor| function.map(|it| it as *const ());
        // SAFETY: the object is a capsule, and the destructor is only compared.
        if address(unsafe { CApi::PyCapsule_GetDestructor(py, self) }?) != address(DESTRUCTOR) {
            return refuse("one that another library made".to_owned());
        }
        // SAFETY: `new` made the capsule, so it owns a `Contents` for as long as `self` lives.
        let contents = unsafe { &*CApi::PyCapsule_GetContext(py, self)?.cast::<Contents>() };
        if contents.type_id != TypeId::of::<T>() {
            return refuse(format!("one of {}", contents.type_name));
        }
        // SAFETY: the value is a `T`, which is `Sync`, and is only ever shared.
        Ok(unsafe { &*contents.value.as_ptr::<T>() })
    }
}

fn full_name(name: &str) -> Result<CString> {
    CString::new([PREFIX, name].concat())
        .map_err(|_| Error::value_error(format!("the capsule's name {name:?} contains a NUL")))
}

/// A capsule that owns `value` and points at it.
///
/// # Safety
/// A `T` is what any code that accepts `name` takes the pointer for.
pub(super) unsafe fn new<T: Send + 'static>(
    py: Python<'_>,
    name: CString,
    value: T,
) -> Result<Object<'_>> {
    let contents = Box::new(Contents {
        name,
        type_id: TypeId::of::<T>(),
        type_name: type_name::<T>(),
        value: Pinned::new(value),
    });
    let (pointer, name) = (contents.value.as_ptr::<c_void>(), contents.name.as_ptr());
    // SAFETY: the name and the value stay in place until the capsule is destroyed. Until it has a
    // context, its destructor does nothing.
    unsafe {
        let capsule = raw!(PyCapsule_New(pointer, name, DESTRUCTOR));
        let capsule = Object::from_owned_ptr(py, capsule.unwrap_or_default())?;
        CApi::PyCapsule_SetContext(py, &capsule, Box::into_raw(contents).cast())?;
        Ok(capsule)
    }
}

unsafe extern "C" fn destroy(capsule: *mut PyObject) {
    // SAFETY: Python calls this attached and once, with a capsule of `new`.
    unsafe {
        unraisable(|_| {
            let contents = raw!(PyCapsule_GetContext(capsule)).unwrap_or_default();
            if !contents.is_null() {
                drop(Box::from_raw(contents.cast::<Contents>()));
            }
            Ok(())
        });
    }
}
