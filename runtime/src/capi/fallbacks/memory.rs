//! Reference counts, weak references and the collector.

use std::ffi::{CStr, c_int};

use super::builtin;
use crate::capi::CApi;
use crate::capi::catalog::offsets::TP_IS_GC;
use crate::error::{Error, Result};
use crate::ffi::{Py_TPFLAGS_HAVE_GC, Py_ssize_t, PyObject};
use crate::object::{Object, Python};
use crate::symbol::guard::guarded;

#[inline]
pub fn Py_NewRef<'py>(_py: Python<'py>, object: &Object<'py>) -> Result<Object<'py>> {
    Ok(object.clone())
}

#[inline]
pub fn Py_XNewRef<'py>(
    _py: Python<'py>,
    object: Option<&Object<'py>>,
) -> Result<Option<Object<'py>>> {
    Ok(object.cloned())
}

/// The count, with the references that asking for it holds.
#[inline]
fn count_in_a_call(object: &Object<'_>) -> Result<Py_ssize_t> {
    let py = object.py();
    CApi::PyLong_AsSsize_t(
        py,
        &builtin::function(py, c"sys", c"getrefcount", &[object])?,
    )
}

/// From 3.12 an immortal object reports a count that fits in 32 bits, and is too large to be true.
#[inline]
fn means_immortal(py: Python<'_>, count: Py_ssize_t) -> bool {
    let least = if cfg!(target_pointer_width = "64") {
        1 << 31
    } else {
        1 << 29
    };
    py.library().version() >= (3, 12) && u32::try_from(count).is_ok_and(|count| count >= least)
}

#[inline]
pub fn Py_REFCNT(py: Python<'_>, object: &Object<'_>) -> Result<Py_ssize_t> {
    let count = count_in_a_call(object)?;
    if means_immortal(py, count) {
        return Ok(count);
    }
    // The call held its argument. `sys` was also held as the module, and by its function.
    let is_sys = object.is(&builtin::module(py, c"sys")?);
    Ok(count - if is_sys { 3 } else { 1 })
}

#[inline]
pub fn PyUnstable_IsImmortal(py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(means_immortal(py, count_in_a_call(object)?))
}

/// Without the GIL a count of one proves nothing, since its two halves are not read together.
#[inline]
pub fn PyUnstable_Object_IsUniquelyReferenced(py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    Ok(!py.library().is_free_threaded() && Py_REFCNT(py, object)? == 1)
}

#[inline]
pub fn PyWeakref_GetRef<'py>(
    py: Python<'py>,
    reference: &Object<'py>,
) -> Result<Option<Object<'py>>> {
    if !CApi::PyWeakref_Check(py, reference)? {
        return Err(Error::expected("a weak reference", reference));
    }
    // SAFETY: every Python that lacks the real function has a GIL, which this thread keeps.
    let target = unsafe { CApi::PyWeakref_GetObject(py, reference) }?;
    Ok(Some(target).filter(|target| !target.is_none()))
}

#[inline]
pub fn PyWeakref_IsDead(py: Python<'_>, reference: &Object<'_>) -> Result<bool> {
    Ok(CApi::PyWeakref_GetRef(py, reference)?.is_none())
}

#[inline]
pub fn PyGC_IsEnabled(py: Python<'_>) -> Result<bool> {
    CApi::PyObject_IsTrue(py, &builtin::function(py, c"gc", c"isenabled", &[])?)
}

#[inline]
fn switch_collector(py: Python<'_>, function: &CStr) -> Result<bool> {
    let was_enabled = PyGC_IsEnabled(py)?;
    builtin::function(py, c"gc", function, &[])?;
    Ok(was_enabled)
}

#[inline]
pub fn PyGC_Enable(py: Python<'_>) -> Result<bool> {
    switch_collector(py, c"enable")
}

#[inline]
pub fn PyGC_Disable(py: Python<'_>) -> Result<bool> {
    switch_collector(py, c"disable")
}

#[inline]
pub fn PyObject_GC_IsTracked(py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    CApi::PyObject_IsTrue(py, &builtin::function(py, c"gc", c"is_tracked", &[object])?)
}

#[inline]
pub fn PyObject_IS_GC(py: Python<'_>, object: &Object<'_>) -> Result<bool> {
    type Inquiry = Option<unsafe extern "C-unwind" fn(*mut PyObject) -> c_int>;
    let class = object.get_type()?;
    if !CApi::PyType_HasFeature(py, &class, Py_TPFLAGS_HAVE_GC)? {
        return Ok(false);
    }
    let offset = TP_IS_GC.require("PyObject_IS_GC")?;
    // SAFETY: the offset is verified for this build, and the slot takes any instance of its type.
    unsafe {
        let slot = class.as_ptr().byte_add(offset).cast::<Inquiry>().read();
        Ok(slot.is_none_or(|is_gc| guarded(|| is_gc(object.as_ptr())) != 0))
    }
}
