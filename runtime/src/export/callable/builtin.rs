//! A built-in function object, and its `__self__`, which owns all that the function needs.
//!
//! The owner is a module: with any other object there, Python would show, name and pickle the
//! function as a method of that object. It is not made as modules are, since free-threaded builds
//! free those only in a collection, and 3.13t never does once a second thread has run.

use std::ffi::{CString, c_int, c_void};
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::description::{Description, Role};
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::export::heap_type::Contents;
use crate::export::pinned::Pinned;
use crate::ffi::{self, Py_ssize_t, PyMethodDef, PyObject, PyType_Slot, PyType_Spec};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

type Pointer = *mut PyObject;
pub(crate) type FastCall =
    unsafe extern "C" fn(Pointer, *const Pointer, Py_ssize_t, Pointer) -> Pointer;

/// What follows a module's own fields in an owner.
struct Owned {
    state: Pinned,
    method: MethodDefinition,
}

/// What Python needs of a function or a method that takes a vector call.
pub(crate) struct MethodDefinition {
    pub raw: PyMethodDef,
    /// The name and docstring that `raw` points at.
    _text: [CString; 2],
}

impl MethodDefinition {
    pub fn new(py: Python<'_>, description: &Description, code: FastCall) -> Result<Self> {
        let doc = description.heading(py, &description.name) + &description.doc;
        let text = [c_string(&description.name)?, c_string(&doc)?];
        let binding = match description.role {
            Role::ClassMethod => ffi::METH_CLASS,
            Role::StaticMethod => ffi::METH_STATIC,
            _ => 0,
        };
        let raw = PyMethodDef {
            ml_name: text[0].as_ptr(),
            // SAFETY: Python casts the pointer back, as the flags say.
            ml_meth: Some(unsafe { transmute::<FastCall, unsafe extern "C" fn(_, _) -> _>(code) }),
            ml_flags: ffi::METH_FASTCALL | ffi::METH_KEYWORDS | binding,
            ml_doc: text[1].as_ptr(),
        };
        Ok(Self { raw, _text: text })
    }
}

/// The size of a module's own fields. It is set before the class of owners is made.
static OFFSET: AtomicUsize = AtomicUsize::new(0);

/// Makes the function that `description` describes. `state` is dropped with it.
///
/// # Safety
/// Python may call `code` with an owner whose [`state`] is this one.
pub(crate) unsafe fn new<'py>(
    py: Python<'py>,
    description: &Description,
    code: FastCall,
    state: Pinned,
) -> Result<Object<'py>> {
    let method = MethodDefinition::new(py, description, code)?;
    let namespace = py.dict([("__name__", "python_capi.function")])?;
    #[cfg(feature = "class")]
    namespace.set_item(
        super::record::KEY,
        super::record::new(py, vec![description.clone()])?,
    )?;
    // SAFETY: a zeroed module lacks only its dict, which it gets before any other code uses it. The
    // function keeps the owner, and so the method, alive.
    unsafe {
        let owner = CApi::PyType_GenericAlloc(py, owner_class(py)?, 0)?;
        CApi::PyObject_GenericSetDict(py, &owner, &namespace, null_mut())?;
        let owned = (*contents(owner.as_ptr())).insert(Owned { state, method });
        // 3.9.0 reads the method's flags after releasing `__self__`, so there the owner stays.
        let version = py.library().version();
        if version == (3, 9) && version.micro() == 0 {
            std::mem::forget(owner.clone());
        }
        CApi::PyCFunction_NewEx(py, &raw mut owned.method.raw, Some(&owner), None)
    }
}

/// What [`new`] was given to keep.
///
/// # Safety
/// `owner` is the `__self__` of a function whose state is an `S`, and lives for `'a`.
#[inline]
pub(crate) unsafe fn state<'a, S>(owner: Pointer) -> &'a S {
    // SAFETY: `new` filled the owner before it made the function, and the state is an `S`.
    unsafe { &*(*contents(owner)).get().unwrap_unchecked().state.as_ptr() }
}

pub(crate) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| {
        Error::value_error(format!(
            "a function's name or docstring cannot hold NUL: {text:?}"
        ))
    })
}

#[inline]
fn contents(owner: Pointer) -> *mut Contents<Owned> {
    owner.wrapping_byte_add(OFFSET.load(Relaxed)).cast()
}

fn owner_class(py: Python<'_>) -> Result<&Object<'_>> {
    static CLASS: OnceCell<Handle> = OnceCell::new();
    if let Some(class) = CLASS.get() {
        return Ok(class.bind(py));
    }
    let base = CApi::PyModule_Type(py)?;
    let offset = base.getattr("__basicsize__")?.extract()?;
    OFFSET.store(offset, Relaxed);
    let mut slots = [(ffi::Py_tp_free, free as *mut c_void), (0, null_mut())]
        .map(|(slot, pfunc)| PyType_Slot { slot, pfunc });
    let mut spec = PyType_Spec {
        name: c"python_capi.FunctionOwner".as_ptr(),
        basicsize: (offset + size_of::<Contents<Owned>>()) as c_int,
        itemsize: 0,
        flags: 0,
        slots: slots.as_mut_ptr(),
    };
    let bases = py.tuple([base])?;
    // SAFETY: the name is static, the slots are copied, and the size has room for the base.
    let class = unsafe { CApi::PyType_FromSpecWithBases(py, &raw mut spec, Some(&bases)) }?;
    Ok(CLASS.get_or_init(|| class.unbind()).bind(py))
}

/// The last step of a module's deallocation.
unsafe extern "C" fn free(owner: *mut c_void) {
    // SAFETY: Python calls this attached and once, with an owner that the collector allocated.
    unsafe {
        let owned = (*contents(owner.cast())).take();
        raw!(PyObject_GC_Del(owner));
        unraisable(|_| {
            drop(owned);
            Ok(())
        });
    }
}
