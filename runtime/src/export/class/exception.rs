//! Classes that extend a built-in exception, whose own code makes, traverses and frees its part of an instance.

use std::ffi::{c_int, c_void};
use std::mem::transmute_copy;
use std::ptr::null_mut;

use super::definition::{Definition, instantiate};
use super::level::{Described, Level};
use super::member::New;
use super::values::Values;
use crate::capi::CApi;
use crate::capi::catalog::offsets;
use crate::capi::offsets::Offset;
use crate::capi::wrapper::borrowed;
use crate::error::{Error, Exception, Result};
use crate::export::heap_type::class_of;
use crate::ffi::{self, PyObject, visitproc};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Handle, Object, Python};
use crate::symbol::guard::guarded;

type Pointer = *mut PyObject;

/// A class that extends a built-in exception, directly or not.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an exception",
    note = "give the class, or its first base, an option such as `extends = Exception::ValueError`"
)]
pub trait Raisable {}

/// The slots of a built-in exception class.
pub(super) struct BuiltinSlots {
    new: New,
    init: unsafe extern "C" fn(Pointer, Pointer, Pointer) -> c_int,
    deallocate: unsafe extern "C" fn(Pointer),
    pub traverse: unsafe extern "C" fn(Pointer, visitproc, *mut c_void) -> c_int,
    pub clear: unsafe extern "C" fn(Pointer) -> c_int,
}

impl BuiltinSlots {
    /// # Safety
    /// `class` is a built-in exception class.
    pub unsafe fn of(class: &Object<'_>) -> Result<Self> {
        // SAFETY: each field has the type of its slot, and every built-in exception fills these.
        unsafe {
            Ok(Self {
                new: slot(class, ffi::Py_tp_new, &offsets::TP_NEW)?,
                init: slot(class, ffi::Py_tp_init, &offsets::TP_INIT)?,
                deallocate: slot(class, ffi::Py_tp_dealloc, &offsets::TP_DEALLOC)?,
                traverse: slot(class, ffi::Py_tp_traverse, &offsets::TP_TRAVERSE)?,
                clear: slot(class, ffi::Py_tp_clear, &offsets::TP_CLEAR)?,
            })
        }
    }
}

/// A slot of a static type, which `PyType_GetSlot` gives only from 3.10.
///
/// # Safety
/// `class` is a type that has a function of type `F` in the slot with this number and offset.
unsafe fn slot<F>(class: &Object<'_>, number: c_int, offset: &Offset) -> Result<F> {
    // SAFETY: the offset is verified for this build, and the slot holds an `F`.
    unsafe {
        if class.py().library().version() >= (3, 10) {
            return Ok(transmute_copy(&CApi::PyType_GetSlot(
                class.py(),
                class,
                number,
            )?));
        }
        let offset = offset.require("extending an exception")?;
        Ok(class.as_ptr().byte_add(offset).cast::<F>().read())
    }
}

/// # Safety
/// The class of `level` has been made, and is an exception.
unsafe fn builtin(level: &Level) -> &'static BuiltinSlots {
    // SAFETY: the cell is filled before such a class is made.
    unsafe { level.cell().builtin.get().unwrap_unchecked() }
}

/// An instance with no arguments and no values yet.
///
/// # Safety
/// `class` is that of `level`, which is an exception, or derives from it.
pub(super) unsafe fn allocate<'py>(level: &Level, class: &Object<'py>) -> Result<Object<'py>> {
    let arguments = class.py().tuple::<()>([])?;
    // SAFETY: the class derives from the built-in one, whose `tp_new` gives a new reference or null.
    unsafe {
        let new = || (builtin(level).new)(class.as_ptr(), arguments.as_ptr(), null_mut());
        Object::from_owned_ptr(class.py(), guarded(new))
    }
}

/// Sets `args`: to the `positional` arguments of a constructor's call, or else to what `__getnewargs__` gives.
///
/// # Safety
/// `instance` is of `level`, which is an exception.
pub(super) unsafe fn set_arguments<'py>(
    level: &'static Level,
    instance: &Object<'py>,
    positional: Option<&[Object<'py>]>,
) -> Result<()> {
    let py = instance.py();
    let arguments = match positional {
        None if level.has_member("__getnewargs__") => {
            let given = instance.call_method("__getnewargs__", ())?;
            py.tuple(
                given
                    .extract::<Option<Vec<Object<'py>>>>()?
                    .unwrap_or_default(),
            )?
        }
        _ => py.tuple(positional.unwrap_or_default())?,
    };
    let args = CApi::PyExc_BaseException(py)?.getattr("args")?;
    args.call_method("__set__", (instance, &arguments))?;
    // The built-in class takes what it can from them, such as a `SystemExit`'s `code`.
    // SAFETY: the instance derives from that class, and the arguments are a tuple.
    unsafe { guarded(|| (builtin(level).init)(instance.as_ptr(), arguments.as_ptr(), null_mut())) };
    match Error::take(py) {
        Some(error) if !error.is(py, Exception::TypeError) => Err(error),
        _ => Ok(()),
    }
}

/// The class's `tp_init`. The constructor has done the work, and has taken keywords that the built-in
/// class would refuse. A subclass with an `__init__` of its own reaches that class's through `super()`.
pub(super) unsafe extern "C" fn init<T: Definition>(
    instance: Pointer,
    arguments: Pointer,
    keywords: Pointer,
) -> c_int {
    // SAFETY: Python calls this attached, with an instance of `T`. Both classes are heap types.
    unsafe {
        let init_of = |class: Pointer| raw!(PyType_GetSlot(class.cast(), ffi::Py_tp_init));
        let own = T::cell().get(Python::assume_attached());
        if own.is_some_and(|own| init_of(own.as_ptr()) == init_of(class_of(instance))) {
            return 0;
        }
        guarded(|| (builtin(T::LEVEL).init)(instance, arguments, keywords))
    }
}

/// Frees the built-in part of an instance, and with it the memory.
///
/// # Safety
/// The thread is attached, and this is the last step in deallocating an untracked instance of `level`.
pub(super) unsafe fn free(level: &Level, instance: Pointer) {
    unsafe extern "C" fn keep(object: Pointer, kept: *mut c_void) -> c_int {
        // SAFETY: `free` passes its list, and the instance keeps the object alive.
        unsafe {
            let handle = borrowed(Python::assume_attached(), object).map(Handle::new);
            (*kept.cast::<Vec<Handle>>()).extend(handle);
        }
        0
    }
    // Released as handles, a long chain of `__context__` is freed in a loop and not by recursion.
    let mut kept = Vec::<Handle>::new();
    // SAFETY: the instance derives from the built-in class, whose deallocator expects it to be tracked.
    unsafe {
        let builtin = builtin(level);
        (builtin.traverse)(instance, Some(keep), (&raw mut kept).cast());
        raw!(PyObject_GC_Track(instance.cast()));
        guarded(|| (builtin.deallocate)(instance));
        unraisable(|_| {
            drop(kept);
            Ok(())
        });
    }
}

/// An error that becomes an instance of these values when Python first needs it.
pub fn raise<V: Values<Class: Raisable>>(values: V) -> Error {
    let name = V::Class::LEVEL.identity.name;
    Error::lazy(name, None, Box::new(move |py| instantiate(py, values)))
}

macro_rules! tuples {
    ($(($($ty:ident),*))*) => {$(
        /// An exception of a class that extends another Rust class, from the values that its constructor would return.
        impl<$($ty),*> From<($($ty),*)> for Error
        where
            ($($ty),*): Values<Class: Raisable>,
        {
            fn from(values: ($($ty),*)) -> Self {
                raise(values)
            }
        }
    )*};
}

tuples!((A, B)(A, B, C)(A, B, C, D));
