//! The object that owns a function's closure, and is its `__self__`.
//!
//! It is a module: with any other object there, Python would show, name and pickle the function as
//! a method of that object. It is not made as modules are, since free-threaded builds free those
//! only in a collection, and 3.13t never does once a second thread has run.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[cfg(feature = "class")]
use crate::api::TypeHint;
use crate::capi::CApi;
use crate::error::Result;
use crate::ffi::{Py_tp_free, PyObject, PyType_Slot, PyType_Spec};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

/// What follows a module's own fields. It is zero in an instance that Python code made.
#[repr(C)]
struct Fields {
    contents: Contents,
    #[cfg(feature = "class")]
    hints: Option<&'static Hints>,
}

/// The types of a closure, for its stub. A variadic one has no `parameters`.
#[cfg(feature = "class")]
pub(crate) struct Hints {
    pub parameters: &'static [TypeHint],
    pub returns: TypeHint,
}

/// The closure, and how to drop it.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Contents {
    pub payload: *mut c_void,
    pub free: Option<unsafe fn(*mut c_void)>,
}

/// The size of a module's own fields. It is set before the class is made.
static OFFSET: AtomicUsize = AtomicUsize::new(0);

/// A new owner, whose contents are zero.
pub(super) fn new(py: Python<'_>) -> Result<Object<'_>> {
    let namespace = py.dict([("__name__", "python_capi.function")])?;
    // SAFETY: a zeroed module lacks only its dict, which it gets before any other code uses it.
    unsafe {
        let owner = CApi::PyType_GenericAlloc(py, class(py)?, 0)?;
        CApi::PyObject_GenericSetDict(py, &owner, &namespace, null_mut())?;
        Ok(owner)
    }
}

/// Where the contents of `owner` are, if it came from [`new`].
#[inline]
pub(super) fn contents(owner: *mut PyObject) -> *mut Contents {
    owner.wrapping_byte_add(OFFSET.load(Relaxed)).cast()
}

/// Stores the types of `function`.
///
/// # Safety
/// No other thread can reach `function` yet.
#[cfg(feature = "class")]
pub(super) unsafe fn set_hints(function: &Object<'_>, hints: &'static Hints) -> Result<()> {
    if let Some(fields) = fields_of(function)? {
        // SAFETY: `function` keeps its owner alive, and the caller has it to itself.
        unsafe { (*fields).hints = Some(hints) };
    }
    Ok(())
}

/// The types of `function`, if it is one of this library's closures.
#[cfg(feature = "class")]
pub(crate) fn hints(function: &Object<'_>) -> Result<Option<&'static Hints>> {
    // SAFETY: `function` keeps its owner alive, whose hints no longer change.
    Ok(fields_of(function)?.and_then(|fields| unsafe { (*fields).hints }))
}

#[cfg(feature = "class")]
fn fields_of(function: &Object<'_>) -> Result<Option<*mut Fields>> {
    if !function.is_exactly(CApi::symbols().PyCFunction_Type()) {
        return Ok(None);
    }
    let (py, class) = (function.py(), class(function.py())?);
    let owner = CApi::PyCFunction_GetSelf(py, function)?;
    let owner = owner.filter(|owner| owner.type_ptr() == class.as_ptr().cast());
    Ok(owner.map(|owner| contents(owner.as_ptr()).cast()))
}

fn class(py: Python<'_>) -> Result<&Object<'_>> {
    static CLASS: OnceCell<Handle> = OnceCell::new();
    if let Some(class) = CLASS.get() {
        return Ok(class.bind(py));
    }
    let base = CApi::PyModule_Type(py)?;
    let offset = base.getattr("__basicsize__")?.extract()?;
    OFFSET.store(offset, Relaxed);
    let mut slots = [(Py_tp_free, free as *mut c_void), (0, null_mut())]
        .map(|(slot, pfunc)| PyType_Slot { slot, pfunc });
    let mut spec = PyType_Spec {
        name: c"python_capi.FunctionOwner".as_ptr(),
        basicsize: (offset + size_of::<Fields>()) as c_int,
        itemsize: 0,
        flags: 0,
        slots: slots.as_mut_ptr(),
    };
    let bases = py.tuple([base])?;
    // SAFETY: the name is static, the slots are copied, and the size has room for the base.
    let class = unsafe { CApi::PyType_FromSpecWithBases(py, &raw mut spec, Some(&bases)) }?;
    let class = class.unbind();
    Ok(CLASS.get_or_init(|| class).bind(py))
}

/// The last step of a module's deallocation.
unsafe extern "C" fn free(owner: *mut c_void) {
    // SAFETY: Python calls this attached and once, with an instance that the collector allocated.
    unsafe {
        let Contents { payload, free } = contents(owner.cast()).read();
        raw!(PyObject_GC_Del(owner));
        if let Some(free) = free {
            unraisable(|_| {
                free(payload);
                Ok(())
            });
        }
    }
}
