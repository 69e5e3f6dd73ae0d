//! A `PyModuleDef` for whichever object header this build has.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use crate::capi::CApi;
use crate::capi::catalog::constants::{
    GIL_NOT_USED, MODULE_NAME_WORD, MODULE_SLOTS_WORD, MODULE_WORDS,
    MULTIPLE_INTERPRETERS_NOT_SUPPORTED,
};
use crate::capi::offsets::measured_type_offset;
use crate::error::{Error, Result};
use crate::export::heap_type::WORD;
use crate::ffi::{
    Py_mod_exec, Py_mod_gil, Py_mod_multiple_interpreters, PyModuleDef, PyModuleDef_Slot, PyObject,
};
use crate::object::Python;

pub(crate) type Exec = unsafe extern "C" fn(*mut PyObject) -> c_int;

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
        let unknown = || Error::unsupported("this Python's object header is not recognised");
        let type_index = measured_type_offset().ok_or_else(unknown)? / WORD;
        let none = CApi::symbols()._Py_NoneStruct().get()?.cast::<usize>();
        let slots = slots(self.exec, py.library().version().minor());
        // Every other member is zero.
        let words = vec![0_usize; type_index + 1 + MODULE_WORDS]
            .leak()
            .as_mut_ptr();
        // SAFETY: `None` has a whole header, and its words before the type say "static and
        // immortal" in this build's own way. The allocation has room for the header and the members.
        unsafe {
            for index in 0..type_index {
                words
                    .add(index)
                    .write(AtomicUsize::from_ptr(none.add(index)).load(Ordering::Relaxed));
            }
            let members = words.add(type_index + 1).cast::<*const c_void>();
            members
                .add(MODULE_NAME_WORD)
                .write(self.name.as_ptr().cast());
            members.add(MODULE_SLOTS_WORD).write(slots.cast());
            raw!(PyModuleDef_Init(words.cast()));
        }
        Ok(words.cast())
    }
}

/// A version refuses the slots of later ones.
fn slots(exec: Exec, minor: u8) -> *const PyModuleDef_Slot {
    let slots = [
        (7, Py_mod_exec, exec as usize),
        (
            12,
            Py_mod_multiple_interpreters,
            MULTIPLE_INTERPRETERS_NOT_SUPPORTED,
        ),
        (13, Py_mod_gil, GIL_NOT_USED),
        (7, 0, 0),
    ];
    let known = slots.into_iter().filter(|&(since, ..)| minor >= since);
    let slots = known.map(|(_, slot, value)| PyModuleDef_Slot {
        slot,
        value: value as *mut c_void,
    });
    Vec::from_iter(slots).leak().as_ptr()
}
