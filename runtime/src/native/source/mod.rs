//! The Python objects that hold native functions.

mod capsule;
mod cffi;
mod ctypes;
pub(super) mod description;
pub(super) mod numba;

use super::prototype::Prototype;
use crate::error::Result;
use crate::object::Object;
use description::NativeSource;

/// `None` if the object holds no native function. `wanted` is for compiling one on demand.
pub(super) fn find(object: &Object<'_>, wanted: &Prototype) -> Result<Option<NativeSource>> {
    if numba::is_dispatcher(object)? {
        return numba::dispatcher(object, wanted).map(Some);
    }
    let readers = [
        numba::wrapper_address,
        numba::cfunc,
        ctypes::function,
        cffi::function,
        capsule::capsule,
        capsule::low_level_callable,
    ];
    readers
        .into_iter()
        .find_map(|read| read(object).transpose())
        .transpose()
}
