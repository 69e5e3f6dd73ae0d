//! Python types whose instances each hold one Rust value.
//!
//! An instance is an object header, whose size is measured in the running Python, and then a
//! [`Contents`]. So these types work on debug builds and on versions that the catalog lacks.

use std::ffi::{CStr, c_int, c_uint, c_ulong};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::capi::CApi;
use crate::capi::catalog::offsets;
use crate::capi::offsets::measured_type_offset;
use crate::error::{Error, Result};
use crate::ffi::{self, PyObject, PyType_Slot, PyType_Spec};
use crate::interpreter::trampoline::unraisable;
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

pub(crate) const WORD: usize = size_of::<usize>();

/// The size of an object's header. It is set before the first type is made.
static HEADER_SIZE: AtomicUsize = AtomicUsize::new(0);

/// A slot's number, and its content.
pub(crate) type TypeSlot = (c_int, *const ());

/// A value inside an object. One that Python code made by itself is zeroed: it has no value.
#[repr(C)]
pub(crate) struct Contents<T> {
    value: MaybeUninit<T>,
    has_value: bool,
}

impl<T> Contents<T> {
    pub fn insert(&mut self, value: T) -> &mut T {
        self.has_value = true;
        self.value.write(value)
    }

    #[inline]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: the flag says that the value was written.
        self.has_value
            .then(|| unsafe { self.value.assume_init_ref() })
    }

    pub fn take(&mut self) -> Option<T> {
        // SAFETY: the flag said that the value was written, and now keeps it from being read again.
        std::mem::take(&mut self.has_value).then(|| unsafe { self.value.assume_init_read() })
    }
}

/// A type whose instances hold a `T`, which any thread may drop. It is made with the first of them.
pub(crate) struct HeapType<T> {
    name: &'static CStr,
    slots: &'static [TypeSlot],
    complete: fn(&Object<'_>) -> Result<()>,
    class: OnceCell<Handle>,
    _value: PhantomData<fn(T) -> T>,
}

// SAFETY: the slots point only at functions, and at tables that never change.
unsafe impl<T> Sync for HeapType<T> {}

impl<T: Send> HeapType<T> {
    /// The type `name`, such as `module.Class`. `complete` gets it before it has an instance.
    ///
    /// # Safety
    /// Each slot holds what its number calls for, and any table among them stays as it is for good.
    pub const unsafe fn new(
        name: &'static CStr,
        slots: &'static [TypeSlot],
        complete: fn(&Object<'_>) -> Result<()>,
    ) -> Self {
        Self {
            name,
            slots,
            complete,
            class: OnceCell::new(),
            _value: PhantomData,
        }
    }

    /// A new instance, which owns `value`.
    pub fn instantiate<'py>(&self, py: Python<'py>, value: T) -> Result<Object<'py>> {
        let class = self.class.get_or_try_init(py, || {
            let slots = [self.slots, &[(ffi::Py_tp_dealloc, deallocate::<T> as _)]].concat();
            let size = size_of_instances(self.name, None)? + room_for::<Contents<T>>();
            // SAFETY: `new` was promised sound slots, and `deallocate` suits a type of this size.
            let class = unsafe { new_type(py, self.name, None, 0, size, &slots) }?;
            (self.complete)(&class).map(|()| class.unbind())
        })?;
        // SAFETY: a zeroed instance has no value, and no other code has seen this one yet.
        unsafe {
            let instance = CApi::PyType_GenericAlloc(py, class.bind(py), 0)?;
            (*contents(instance.as_ptr())).insert(value);
            Ok(instance)
        }
    }

    /// The value in `object`, if that is an instance with one. Other threads may be reading it.
    #[inline]
    #[allow(dead_code, reason = "only some features use it")]
    pub fn value<'a>(&self, object: &'a Object<'_>) -> Option<&'a T> {
        let is_instance = self.class.get()?.bind(object.py()).as_ptr() == object.type_ptr().cast();
        // SAFETY: the type was just checked, and the result borrows `object`.
        is_instance.then(|| unsafe { value_of(object.as_ptr()) })?
    }
}

/// Makes a type whose instances have `size` bytes, with those of `base`. From 3.10 it is immutable.
///
/// # Safety
/// Each slot holds what its number calls for, and any table that Python keeps lives for good.
pub(crate) unsafe fn new_type<'py>(
    py: Python<'py>,
    name: &'static CStr,
    base: Option<&Object<'py>>,
    flags: c_ulong,
    size: usize,
    slots: &[TypeSlot],
) -> Result<Object<'py>> {
    // Before 3.9 a spec cannot hold the buffer slots, so they are written into the finished type.
    let minor = py.library().version().minor();
    let (late, mut slots): (Vec<_>, Vec<_>) = slots.iter().partition(|(slot, _)| {
        minor < 9 && [ffi::Py_bf_getbuffer, ffi::Py_bf_releasebuffer].contains(slot)
    });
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
        basicsize: (size.try_into())
            .map_err(|_| unsupported(name, "its value is too large; box it"))?,
        itemsize: 0,
        flags: (flags | implied) as c_uint,
        slots: slots.as_mut_ptr(),
    };
    let bases = base.map(|base| py.tuple([base])).transpose()?;
    // SAFETY: each slot holds what its number calls for, the name is static, and the slots are copied.
    // A heap type has a buffer table of its own, and the offsets are verified for this build.
    unsafe {
        let class = CApi::PyType_FromSpecWithBases(py, &raw mut spec, bases.as_ref())?;
        for (slot, function) in late {
            let member = match slot {
                ffi::Py_bf_getbuffer => &offsets::BF_GETBUFFER,
                _ => &offsets::BF_RELEASEBUFFER,
            };
            let [table, member] =
                [&offsets::TP_AS_BUFFER, member].map(|it| it.require("lending memory"));
            let table = class.as_ptr().byte_add(table?).cast::<*mut *const ()>();
            table.read().byte_add(member?).write(function);
        }
        Ok(class)
    }
}

/// Changes the `dict` of an immutable type that [`new_type`] made, as C extensions do.
#[allow(dead_code, reason = "only some features use it")]
pub(crate) fn change_namespace<'py>(
    class: &Object<'py>,
    change: impl FnOnce(&Object<'py>) -> Result<()>,
) -> Result<()> {
    // SAFETY: the class is a heap type of ours, whose caches are emptied after the change. Its
    // slots need no update: they were chosen for the members that it is given.
    unsafe {
        let namespace = CApi::PyObject_GenericGetDict(class.py(), class, null_mut())?;
        let outcome = change(&namespace);
        CApi::PyType_Modified(class.py(), class).and(outcome)
    }
}

fn unsupported(name: &CStr, why: &str) -> Error {
    let message = format!("cannot make the type {name:?}: {why}");
    Error::unsupported(message)
}

/// The size of an instance of `base`, or else of an object's header, for making the type `name`.
pub(crate) fn size_of_instances(name: &CStr, base: Option<&Object<'_>>) -> Result<usize> {
    let unknown = || unsupported(name, "this Python's objects have a header of unknown size");
    let size = measured_type_offset().ok_or_else(unknown)? + WORD;
    HEADER_SIZE.store(size, Relaxed);
    base.map_or(Ok(size), |base| base.getattr("__basicsize__")?.extract())
}

/// The first word after the header of an instance of a [`new_type`].
#[inline]
fn after_header(instance: *mut PyObject) -> *mut usize {
    instance.wrapping_byte_add(HEADER_SIZE.load(Relaxed)).cast()
}

/// The real type of an instance, which is the last word of its header.
///
/// # Safety
/// The instance has not been freed.
#[inline]
pub(crate) unsafe fn class_of(instance: *mut PyObject) -> *mut PyObject {
    // SAFETY: the instance has not been freed, so its header can be read.
    unsafe { after_header(instance).cast::<*mut PyObject>().sub(1).read() }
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
    // SAFETY: the instance has contents of this type, and lives for `'a`.
    unsafe { (*contents::<T>(instance)).get() }
}

/// The value comes first in this, and right after the header unless it needs more than a word's alignment.
#[inline]
fn contents<T>(instance: *mut PyObject) -> *mut Contents<T> {
    aligned(after_header(instance))
}

unsafe extern "C" fn deallocate<T>(instance: *mut PyObject) {
    // SAFETY: Python calls this attached and once. The instance came from the object allocator and
    // is not tracked by the collector. It has a reference to its type.
    unsafe {
        unraisable(|py| {
            let _class = Object::from_owned_ptr(py, class_of(instance))?;
            // The value's destructor may panic, so it runs once the instance is freed.
            let _value = (*contents::<T>(instance)).take();
            CApi::PyObject_Free(py, instance.cast())
        });
    }
}
