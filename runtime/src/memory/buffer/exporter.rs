//! The Python object that owns lent memory. Every view of the memory holds a reference to it.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null, null_mut};

use super::request::buffer_error;
use crate::error::Result;
use crate::export::heap_type::{HeapType, TypeSlot, value_of};
use crate::export::pinned::Pinned;
use crate::ffi::{self, Py_buffer, Py_ssize_t, PyObject};
use crate::interpreter::trampoline::trampoline;
use crate::object::{Object, Python};

/// Items in C order, and what keeps them alive.
pub(super) struct Loan {
    pub start: *mut c_void,
    pub count: Py_ssize_t,
    pub item_size: Py_ssize_t,
    pub shape: Box<[usize]>,
    pub strides: Box<[Py_ssize_t]>,
    pub format: &'static CStr,
    pub read_only: bool,
    pub _owner: Pinned,
}

// SAFETY: `start` points into the owner, which is `Send`.
unsafe impl Send for Loan {}

impl Loan {
    /// C order is Fortran's too, unless two dimensions have several items.
    fn is_in_fortran_order(&self) -> bool {
        self.count == 0 || self.shape.iter().filter(|&&length| length > 1).count() < 2
    }
}

/// # Safety
/// The loan describes its memory truly.
pub(super) unsafe fn new(py: Python<'_>, loan: Loan) -> Result<Object<'_>> {
    const SLOTS: &[TypeSlot] = &[(ffi::Py_bf_getbuffer, get_buffer as _)];
    // SAFETY: the function has that slot's signature.
    static CLASS: HeapType<Loan> =
        unsafe { HeapType::new(c"python_capi.Memory", SLOTS, |_| Ok(())) };
    CLASS.instantiate(py, loan)
}

unsafe extern "C" fn get_buffer(
    exporter: *mut PyObject,
    view: *mut Py_buffer,
    flags: c_int,
) -> c_int {
    let wants = |request| flags & request == request;
    let if_wanted = |request, field: *const Py_ssize_t| match wants(request) {
        true => field.cast_mut(),
        false => null_mut(),
    };
    // SAFETY: Python calls this attached, with an instance and a view to fill. The view gets a
    // reference to the instance, which keeps alive all that the view points at.
    unsafe {
        trampoline(-1, |py| {
            (*view).obj = null_mut();
            let loan: &Loan = value_of(exporter)
                .ok_or_else(|| buffer_error("this object holds no memory".to_owned()))?;
            if loan.read_only && wants(ffi::PyBUF_WRITABLE) {
                return Err(buffer_error("Rust lent this memory read-only".to_owned()));
            }
            if wants(ffi::PyBUF_F_CONTIGUOUS) && !loan.is_in_fortran_order() {
                return Err(buffer_error(
                    "Rust lent this memory in C order, not Fortran's".to_owned(),
                ));
            }
            // A view of no dimensions must have neither a shape nor strides.
            let (shape, strides) = match loan.shape.len() {
                0 => (null(), null()),
                _ => (loan.shape.as_ptr().cast(), loan.strides.as_ptr()),
            };
            view.write(Py_buffer {
                buf: loan.start,
                obj: Object::from_borrowed_ptr(py, exporter)?.into_ptr(),
                len: loan.count * loan.item_size,
                itemsize: loan.item_size,
                readonly: loan.read_only.into(),
                ndim: if wants(ffi::PyBUF_ND) {
                    loan.shape.len() as c_int
                } else {
                    1
                },
                format: if_wanted(ffi::PyBUF_FORMAT, loan.format.as_ptr().cast()).cast(),
                shape: if_wanted(ffi::PyBUF_ND, shape),
                strides: if_wanted(ffi::PyBUF_STRIDES, strides),
                suboffsets: null_mut(),
                internal: null_mut(),
            });
            Ok(0)
        })
    }
}
