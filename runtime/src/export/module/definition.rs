//! A `PyModuleDef` for whichever object header this build has.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use crate::capi::CApi;
use crate::capi::offsets::measured_type_offset;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::{PyModuleDef, PyObject};
use crate::object::Python;

pub(crate) type Exec = unsafe extern "C" fn(*mut PyObject) -> c_int;

// 3.15's headers renumber the slots, and 3.15 still takes these.
const EXEC: c_int = 2;
const MULTIPLE_INTERPRETERS: c_int = 3;
const GIL: c_int = 4;
const MULTIPLE_INTERPRETERS_NOT_SUPPORTED: usize = 0;
const GIL_NOT_USED: usize = 1;

/// What follows the object header, as the stable ABI fixes it.
#[repr(C)]
struct Fields {
    base: [usize; 3],
    name: *const c_char,
    doc: *const c_char,
    size: isize,
    methods: *const c_void,
    slots: *const Slot,
    traverse: *const c_void,
    clear: *const c_void,
    free: *const c_void,
}

#[repr(C)]
struct Slot(c_int, usize);

/// A module's definition, built at its first use and then kept for good.
pub struct Definition {
    name: &'static CStr,
    exec: Exec,
    built: AtomicPtr<PyModuleDef>,
}

impl Definition {
    /// For the import system: a module that `exec` fills.
    pub const fn extension(name: &'static CStr, exec: Exec) -> Self {
        Self {
            name,
            exec,
            built: AtomicPtr::new(null_mut()),
        }
    }

    pub(crate) fn get(&self, py: Python<'_>) -> Result<*mut PyModuleDef> {
        if self.built.load(Ordering::Acquire).is_null() {
            // A thread that loses this race leaks its few words.
            _ = self.built.compare_exchange(
                null_mut(),
                self.build(py)?,
                Ordering::Release,
                Ordering::Relaxed,
            );
        }
        Ok(self.built.load(Ordering::Acquire))
    }

    fn build(&self, py: Python<'_>) -> Result<*mut PyModuleDef> {
        const WORD: usize = size_of::<usize>();
        let unknown = || {
            Error::with_kind(
                ErrorKind::Unsupported,
                "this Python's object header is not recognised",
            )
        };
        let type_index = measured_type_offset().ok_or_else(unknown)? / WORD;
        let none = CApi::symbols()._Py_NoneStruct().get()?.cast::<usize>();
        let fields = Fields {
            base: [0; 3],
            name: self.name.as_ptr(),
            doc: null(),
            size: 0,
            methods: null(),
            slots: slots(self.exec, py.library().version().minor()),
            traverse: null(),
            clear: null(),
            free: null(),
        };
        let words = vec![0_usize; type_index + 1 + size_of::<Fields>() / WORD]
            .leak()
            .as_mut_ptr();
        // SAFETY: `None` has a whole header, and its words before the type say "static and
        // immortal" in this build's own way. The allocation has room for the header and the fields.
        unsafe {
            for index in 0..type_index {
                words
                    .add(index)
                    .write(AtomicUsize::from_ptr(none.add(index)).load(Ordering::Relaxed));
            }
            words.add(type_index + 1).cast::<Fields>().write(fields);
            raw!(PyModuleDef_Init(words.cast()));
        }
        Ok(words.cast())
    }
}

/// A version refuses the slots of later ones.
fn slots(exec: Exec, minor: u8) -> *const Slot {
    let slots = [
        (7, Slot(EXEC, exec as usize)),
        (
            12,
            Slot(MULTIPLE_INTERPRETERS, MULTIPLE_INTERPRETERS_NOT_SUPPORTED),
        ),
        (13, Slot(GIL, GIL_NOT_USED)),
        (7, Slot(0, 0)),
    ];
    Vec::from_iter(
        slots
            .into_iter()
            .filter(|(since, _)| minor >= *since)
            .map(|(_, slot)| slot),
    )
    .leak()
    .as_ptr()
}
