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
use crate::export::callable::arguments::lent;
use crate::export::heap_type::class_of;
use crate::ffi::{self, PyObject, visitproc};
use crate::interpreter::trampoline::{trampoline, unraisable};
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
    let arguments: Vec<Object<'py>> = match positional {
        None if level.has_member("__getnewargs__") => {
            let given = instance.call_method("__getnewargs__", ())?;
            given.extract::<Option<_>>()?.unwrap_or_default()
        }
        _ => positional.unwrap_or_default().to_vec(),
    };
    // The built-in class takes what it can from them, such as a `SystemExit`'s `code`.
    let its_own = py.tuple(&arguments[..count_for_builtin(instance, &arguments)?])?;
    // SAFETY: the instance is of `level`, and the arguments are a tuple.
    if let Err(error) = unsafe { initialize(level, instance, &its_own, null_mut()) }
        && !error.is(py, Exception::TypeError)
    {
        return Err(error);
    }
    let args = CApi::PyExc_BaseException(py)?.getattr("args")?;
    (args.call_method("__set__", (instance, py.tuple(arguments)?))).map(drop)
}

/// How many of a constructor's arguments the built-in class cannot misread.
fn count_for_builtin(instance: &Object<'_>, arguments: &[Object<'_>]) -> Result<usize> {
    let (py, symbols) = (instance.py(), CApi::symbols());
    let is_text = |it: &Object<'_>| it.is_a(symbols.PyUnicode_Type());
    Ok(if instance.is_of(&CApi::PyExc_OSError(py)?) {
        match arguments {
            // `errno`, `strerror` and perhaps `filename`.
            [code, text, rest @ ..] if code.is_a(symbols.PyLong_Type()) && is_text(text) => {
                2 + usize::from(rest.first().is_some_and(is_text))
            }
            _ => 0,
        }
    } else if instance.is_of(&CApi::PyExc_SyntaxError(py)?) {
        match arguments {
            // It would unpack any iterable as the file, the line, the column and the text.
            [_, place] if place.is_exactly(symbols.PyTuple_Type()) && place.len()? == 4 => 2,
            _ => arguments.len().min(1),
        }
    } else {
        arguments.len()
    })
}

/// Does what the built-in class's `__init__` does.
///
/// # Safety
/// `instance` is of `level`, which is an exception. `arguments` is a tuple, and `keywords` a dict or null.
unsafe fn initialize(
    level: &Level,
    instance: &Object<'_>,
    arguments: &Object<'_>,
    keywords: Pointer,
) -> Result<()> {
    let py = instance.py();
    let os_error = CApi::PyExc_OSError(py)?;
    if !instance.is_of(&os_error) {
        // SAFETY: the instance derives from that class, and the arguments have the types that it takes.
        unsafe {
            guarded(|| (builtin(level).init)(instance.as_ptr(), arguments.as_ptr(), keywords))
        };
        return Error::take(py).map_or(Ok(()), Err);
    }
    // The `__init__` of `OSError` does nothing for a class with another `__new__`, so a plain one reads them.
    // SAFETY: `keywords` is a dict or null.
    let keywords = unsafe { borrowed(py, keywords) };
    let plain = CApi::PyObject_Call(py, &os_error, arguments, keywords.as_ref())?;
    for name in [
        "args",
        "errno",
        "strerror",
        "filename",
        "filename2",
        "winerror",
    ] {
        let Some(field) = os_error.optional_attribute(name)? else {
            continue;
        };
        match plain.getattr(name)? {
            // `str()` would show a `None` that is stored.
            value if value.is_none() => field.call_method("__delete__", (instance,))?,
            value => field.call_method("__set__", (instance, value))?,
        };
    }
    Ok(())
}

/// The class's `tp_init`. The constructor has done the work, and has taken keywords that the built-in
/// class would refuse. A subclass with an `__init__` of its own reaches that class's through `super()`.
pub(super) unsafe extern "C" fn init<T: Definition>(
    instance: Pointer,
    arguments: Pointer,
    keywords: Pointer,
) -> c_int {
    // SAFETY: Python calls this attached, and lends an instance of `T`, a tuple, and a dict or null.
    // Both classes are heap types.
    unsafe {
        let init_of = |class: Pointer| raw!(PyType_GetSlot(class.cast(), ffi::Py_tp_init));
        let own = T::cell().get(Python::assume_attached());
        if own.is_some_and(|own| init_of(own.as_ptr()) == init_of(class_of(instance))) {
            return 0;
        }
        trampoline(-1, |py| {
            initialize(
                T::LEVEL,
                lent(py, &instance),
                lent(py, &arguments),
                keywords,
            )
            .map(|()| 0)
        })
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
