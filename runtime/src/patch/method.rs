//! Making any callable take the instance first, as a function in a class does.
//!
//! `instancemethod` does that, at the cost of a bound method for each call. So a built-in
//! function is wrapped in a type that, from 3.8, the interpreter calls without binding.

use std::cell::Cell;
use std::mem::transmute;
use std::ptr::{null_mut, with_exposed_provenance, with_exposed_provenance_mut};

use super::class::{Class, Place, load, store};
use crate::capi::CApi;
use crate::capi::catalog::offsets;
use crate::capi::wrapper::{borrowed, owned};
use crate::error::{Error, Result};
use crate::export::heap_type::{HeapType, TypeSlot, WORD, value_of};
use crate::ffi::{self, PyObject};
use crate::interpreter::trampoline::trampoline;
use crate::object::{Handle, Object, Python};
use crate::symbol::guard::guarded;

type Pointer = *mut PyObject;
type Vectorcall = unsafe extern "C-unwind" fn(Pointer, *const Pointer, usize, Pointer) -> Pointer;

/// Calls a Rust closure with two arguments, as `x[key]` does, without going through its function
/// object. It is valid while that object lives.
#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    pub call: unsafe fn(*const (), &[Pointer; 2]) -> Pointer,
    pub body: *const (),
}

/// What an instance holds.
#[repr(C)]
struct Method {
    /// Where the interpreter looks for the instance's vectorcall. It is set only if `function` has one.
    vectorcall: Option<Vectorcall>,
    function: Handle,
    function_vectorcall: Option<Vectorcall>,
    shortcut: Option<Shortcut>,
}

// SAFETY: `shortcut` points at a closure that is `Send + Sync`.
unsafe impl Send for Method {}

const SLOTS: &[TypeSlot] = &[
    (ffi::Py_tp_new, refuse as _),
    (ffi::Py_tp_descr_get, bind as _),
    (ffi::Py_tp_call, call as _),
];

// SAFETY: each function has its slot's signature.
static CLASS: HeapType<Method> =
    unsafe { HeapType::new(c"python_capi.method", SLOTS, enable_vectorcall) };

/// Wraps `callable` as a method. A `shortcut` must lead to the same closure.
pub(super) fn new<'py>(callable: &Object<'py>, shortcut: Option<Shortcut>) -> Result<Object<'py>> {
    let (py, kind) = (callable.py(), Class::of(callable)?);
    if !callable.is_exactly(CApi::symbols().PyCFunction_Type()) {
        return CApi::PyInstanceMethod_New(py, callable);
    }
    let function_vectorcall = offsets::TP_VECTORCALL_OFFSET.get().and_then(|offset| {
        let field = callable.as_ptr().expose_provenance() + kind.read(Place::Type(offset));
        // SAFETY: that is where a built-in function keeps its vectorcall, or null. It never changes.
        unsafe { transmute::<*const (), Option<Vectorcall>>(with_exposed_provenance(load(field))) }
    });
    let method = Method {
        vectorcall: function_vectorcall.and(Some(forward)),
        function: callable.clone().unbind(),
        function_vectorcall,
        shortcut,
    };
    CLASS.instantiate(py, method)
}

/// Whether [`new`] could have made `entry`.
pub(super) fn is_method(entry: &Object<'_>) -> bool {
    CLASS.value(entry).is_some() || entry.is_exactly(CApi::symbols().PyInstanceMethod_Type())
}

thread_local! {
    /// A [`Shortcut`] skips Python's check on recursion, so nested calls go through the dispatcher.
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Calls the Rust closure that `name` finds in `class`, without CPython's dispatcher. `None` if
/// `name` finds anything else.
///
/// # Safety
/// The thread is attached, and these are the exposed addresses of a live type and live objects.
#[inline]
pub(super) unsafe fn call_closure(class: usize, name: &Handle, args: [usize; 2]) -> Option<usize> {
    // SAFETY: the thread is attached, and the type and the objects are alive. The builds whose lookup
    // gives a borrowed reference have the GIL.
    // `entry` keeps the closure alive even if it reverts itself.
    unsafe {
        let py = Python::assume_attached();
        let (class, name) = (with_exposed_provenance_mut(class), name.bind(py).as_ptr());
        let entry = if py.library().is_free_threaded() {
            owned(py, raw!(_PyType_LookupRef(class, name))?)
        } else {
            borrowed(py, raw!(_PyType_Lookup(class, name))?)
        }?;
        let Shortcut { call, body } = CLASS.value(&entry)?.shortcut?;
        IS_INSIDE.with(|is_inside| {
            (!is_inside.replace(true)).then(|| {
                let result = call(body, &args.map(with_exposed_provenance_mut));
                is_inside.set(false);
                result.expose_provenance()
            })
        })
    }
}

/// Completes [`CLASS`]. 3.8 has no way to say this in a spec.
fn enable_vectorcall(made: &Object<'_>) -> Result<()> {
    // SAFETY: no instance exists yet, and each will have its vectorcall just after its header.
    unsafe {
        if let Some(offset) = offsets::TP_VECTORCALL_OFFSET.get() {
            let class = Class::new(made)?;
            store(class.address() + offset, class.offsets.object_type + WORD);
            let flags = ffi::Py_TPFLAGS_HAVE_VECTORCALL | ffi::Py_TPFLAGS_METHOD_DESCRIPTOR;
            class.set_flag(flags, true);
        }
    }
    Ok(())
}

fn refusal() -> Error {
    Error::type_error("only a patch can make a python_capi.method")
}

unsafe extern "C-unwind" fn forward(
    method: Pointer,
    args: *const Pointer,
    count: usize,
    names: Pointer,
) -> Pointer {
    // SAFETY: Python calls this attached, with a vectorcall's arguments and the live instance in
    // which it found this function. `new` put it there only beside the function's own.
    unsafe {
        let method: &Method = value_of(method).unwrap_unchecked();
        let function = method.function.bind(Python::assume_attached()).as_ptr();
        let vectorcall = method.function_vectorcall.unwrap_unchecked();
        guarded(|| vectorcall(function, args, count, names))
    }
}

unsafe extern "C" fn call(method: Pointer, args: Pointer, keywords: Pointer) -> Pointer {
    // SAFETY: Python calls this attached, with an instance, a tuple, and a dict or null.
    unsafe {
        trampoline(null_mut(), |py| {
            let method: &Method = value_of(method).ok_or_else(refusal)?;
            let function = method.function.bind(py).as_ptr();
            Ok(raw!(PyObject_Call(function, args, keywords)).unwrap_or(null_mut()))
        })
    }
}

unsafe extern "C" fn bind(method: Pointer, instance: Pointer, _class: Pointer) -> Pointer {
    // SAFETY: Python calls this attached, with an instance of this type, and an object or null.
    unsafe {
        trampoline(null_mut(), |py| {
            let method: &Method = value_of(method).ok_or_else(refusal)?;
            match borrowed(py, instance) {
                Some(instance) => CApi::PyMethod_New(py, method.function.bind(py), &instance),
                None => Ok(method.function.bind(py).clone()),
            }
            .map(Object::into_ptr)
        })
    }
}

unsafe extern "C" fn refuse(_class: Pointer, _args: Pointer, _keywords: Pointer) -> Pointer {
    // SAFETY: Python calls this attached.
    unsafe { trampoline(null_mut(), |_| Err(refusal())) }
}
