//! Python types whose instances each hold one Rust value.
//!
//! An instance is an object header, whose size is measured in the running Python, and then a
//! [`Contents`]. So these types work on debug builds and on versions that the catalog lacks.

use std::ffi::{CStr, c_int, c_uint, c_ulong};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::null;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::capi::CApi;
use crate::capi::catalog::layouts;
use crate::capi::offsets::measured_type_offset;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::{self, PyObject, PyType_Slot, PyType_Spec};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Handle, Object, Python};

pub(crate) const WORD: usize = size_of::<usize>();

/// The size of an object's header. It is set before the first type is made.
static HEADER_SIZE: AtomicUsize = AtomicUsize::new(0);

/// What follows the header. An instance that Python code made by itself is zeroed: it has no value.
#[repr(C)]
struct Contents<T> {
    value: MaybeUninit<T>,
    has_value: bool,
}

/// A type whose instances hold a `T`, which any thread may drop.
pub(crate) struct HeapType<T>(Handle, PhantomData<fn(T) -> T>);

impl<T: Send> HeapType<T> {
    /// Makes the type `name`, such as `module.Class`, from `Py_TPFLAGS_*` bits and pairs of a slot's
    /// number and its content. From 3.10 the type is immutable.
    ///
    /// Unless `slots` has a `Py_tp_dealloc`, the type gets one that drops the value.
    ///
    /// # Safety
    /// Each slot holds what its number calls for, and any table among them lives for good. With
    /// `Py_TPFLAGS_HAVE_GC` or `Py_TPFLAGS_BASETYPE`, `slots` has a `Py_tp_dealloc`.
    pub unsafe fn new(
        py: Python<'_>,
        name: &'static CStr,
        flags: c_ulong,
        slots: &[(c_int, *const ())],
    ) -> Result<Self> {
        let mut slots = slots.to_vec();
        if slots.iter().all(|&(slot, _)| slot != ffi::Py_tp_dealloc) {
            slots.push((ffi::Py_tp_dealloc, deallocate::<T> as *const ()));
        }
        let size = room_for::<Contents<T>>();
        // SAFETY: the caller's promise, and `deallocate` suits a type of this size.
        let class = unsafe { new_type(py, name, flags, size, &slots) }?;
        Ok(Self(class.unbind(), PhantomData))
    }

    /// The type object.
    #[inline]
    pub fn class<'py>(&self, py: Python<'py>) -> &Object<'py> {
        self.0.bind(py)
    }

    /// A new instance, which owns `value`.
    pub fn instantiate<'py>(&self, py: Python<'py>, value: T) -> Result<Object<'py>> {
        // SAFETY: a zeroed instance has no value, and no other code has seen this one yet.
        unsafe {
            let instance = CApi::PyType_GenericAlloc(py, self.class(py), 0)?;
            contents(instance.as_ptr()).write(Contents {
                value: MaybeUninit::new(value),
                has_value: true,
            });
            Ok(instance)
        }
    }
}

/// Makes a type whose instances have `size` bytes after their header. From 3.10 it is immutable.
///
/// # Safety
/// Each slot holds what its number calls for, and any table that Python keeps lives for good.
pub(crate) unsafe fn new_type<'py>(
    py: Python<'py>,
    name: &'static CStr,
    flags: c_ulong,
    size: usize,
    slots: &[(c_int, *const ())],
) -> Result<Object<'py>> {
    let header_size = measure_header(name)?;
    // Before 3.9 a spec cannot hold the buffer slot, so it is written into the finished type.
    let minor = py.library().version().minor();
    let (late, mut slots): (Vec<_>, Vec<_>) = slots
        .iter()
        .partition(|(slot, _)| minor < 9 && *slot == ffi::Py_bf_getbuffer);
    slots.push((0, null()));
    let mut slots = Vec::from_iter(slots.into_iter().map(|(slot, content)| PyType_Slot {
        slot,
        pfunc: content.cast_mut().cast(),
    }));
    let implied = match minor {
        ..10 => ffi::Py_TPFLAGS_HAVE_VERSION_TAG,
        _ => ffi::Py_TPFLAGS_IMMUTABLETYPE,
    };
    let mut spec = PyType_Spec {
        name: name.as_ptr(),
        basicsize: ((header_size + size).try_into())
            .map_err(|_| unsupported(name, "its value is too large; box it"))?,
        itemsize: 0,
        flags: (flags | implied) as c_uint,
        slots: slots.as_mut_ptr(),
    };
    // SAFETY: the caller's promise; the name is static and the slots are copied. A heap type
    // has a buffer table of its own, whose first member is the function that gets a buffer.
    unsafe {
        let class = CApi::PyType_FromSpec(py, &raw mut spec)?;
        if let [(_, get_buffer)] = late[..] {
            let offset = layouts::TP_AS_BUFFER.require("lending memory")?;
            let table = class.as_ptr().byte_add(offset).cast::<*mut *const ()>();
            table.read().write(get_buffer);
        }
        Ok(class)
    }
}

fn unsupported(name: &CStr, why: &str) -> Error {
    let message = format!("cannot make the type {name:?}: {why}");
    Error::with_kind(ErrorKind::Unsupported, message)
}

/// The size of an object's header, for making the type `name`.
pub(crate) fn measure_header(name: &CStr) -> Result<usize> {
    let unknown = || unsupported(name, "this Python's objects have a header of unknown size");
    let size = measured_type_offset().ok_or_else(unknown)? + WORD;
    HEADER_SIZE.store(size, Relaxed);
    Ok(size)
}

/// The first word after the header of an instance of a [`new_type`].
#[inline]
pub(crate) fn after_header(instance: *mut PyObject) -> *mut usize {
    instance.wrapping_byte_add(HEADER_SIZE.load(Relaxed)).cast()
}

/// How many bytes it takes to hold a `T` at [`aligned`], in whole words.
pub(crate) const fn room_for<T>() -> usize {
    (align_of::<T>().saturating_sub(WORD) + size_of::<T>()).next_multiple_of(WORD)
}

/// The first place for a `T` at or after `start`. Python's allocators promise little alignment.
#[inline]
pub(crate) fn aligned<T>(start: *mut usize) -> *mut T {
    if align_of::<T>() <= WORD {
        return start.cast();
    }
    (start.map_addr(|address| address.next_multiple_of(align_of::<T>()))).cast()
}

/// The value in `instance`, unless Python code made the instance without one.
///
/// # Safety
/// `instance` is of a [`HeapType<T>`], and lives for `'a`. Other threads may be reading the value.
#[inline]
pub(crate) unsafe fn value_of<'a, T>(instance: *mut PyObject) -> Option<&'a T> {
    // SAFETY: the caller's promise, and the flag says whether the value was written.
    unsafe {
        let contents = &*contents::<T>(instance);
        contents.has_value.then(|| contents.value.assume_init_ref())
    }
}

/// The value comes first in this, and right after the header unless it needs more than a word's alignment.
#[inline]
fn contents<T>(instance: *mut PyObject) -> *mut Contents<T> {
    aligned(after_header(instance))
}

unsafe extern "C" fn deallocate<T>(instance: *mut PyObject) {
    // SAFETY: Python calls this attached and once. The instance came from the object allocator and
    // is not tracked by the collector. The last word of its header is a reference to its type.
    unsafe {
        unraisable(|py| {
            let class = after_header(instance).cast::<*mut PyObject>().sub(1).read();
            let _class = Object::from_owned_ptr(py, class)?;
            // The value's destructor may panic, so it runs once the instance is freed.
            let _value = value_of::<T>(instance).map(|value| std::ptr::read(value));
            CApi::PyObject_Free(py, instance.cast())
        });
    }
}
