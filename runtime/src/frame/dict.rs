//! A frame's variables by name.

use std::ffi::{c_int, c_void};
use std::ptr::{self, null_mut};

use super::locals::{Access, Locals};
use super::slot_names::slot_names;
use crate::capi::CApi;
use crate::capi::catalog::constants::CO_OPTIMIZED;
use crate::error::{Error, Result};
use crate::ffi::PyObject;
use crate::interpreter::trampoline::trampoline;
use crate::object::Object;

impl<'py> Locals<'py> {
    /// The mapping in which a module or class body keeps its names, or `None` for a function.
    ///
    /// It is the frame's own, so writing to it assigns. Such a frame has slots only for cells, free
    /// variables and inlined comprehensions.
    pub fn namespace(&self) -> Result<Option<Object<'py>>> {
        if self.is_function()? {
            return Ok(None);
        }
        match &self.access {
            Access::Fallback(fallback) => fallback.mapping().map(Some),
            // SAFETY: reading the field is all that is done.
            Access::Exclusive(reader) | Access::Shared(reader) => unsafe {
                self.with_exclusive_access(|| reader.namespace(self.code().py()))
            },
        }
    }

    /// The bound variables in a dict, which the first call builds and later calls give again.
    ///
    /// It is a snapshot: it does not follow the frame, and writing to it does not reach the frame.
    /// Of two slots with one name it has the first that is bound. For a module or class body it
    /// is a copy of the [`namespace`](Self::namespace), with the variables of a running inlined
    /// comprehension on top.
    pub fn to_dict(&self) -> Result<&Object<'py>> {
        if let Some(dict) = self.dict.get() {
            return Ok(dict);
        }
        // Not inside `get_or_init`: building can run Python code, which may ask for the dict too.
        let dict = self.build_dict()?;
        Ok(self.dict.get_or_init(|| dict))
    }

    /// Whether [`to_dict`](Self::to_dict) or [`locals_to_dict`] has built the dict.
    #[inline]
    pub fn is_dict_built(&self) -> bool {
        self.dict.get().is_some()
    }

    /// An opaque pointer for [`locals_to_dict`], valid until the view is moved or dropped.
    #[inline]
    pub fn as_ptr(&self) -> *const c_void {
        ptr::from_ref(self).cast()
    }

    pub(super) fn is_function(&self) -> Result<bool> {
        Ok(self.code().getattr("co_flags")?.extract::<c_int>()? & CO_OPTIMIZED != 0)
    }

    fn build_dict(&self) -> Result<Object<'py>> {
        let py = self.code().py();
        let dict = py.empty_dict()?;
        let reader = match &self.access {
            Access::Exclusive(reader) | Access::Shared(reader) => reader,
            Access::Fallback(fallback) => {
                return CApi::PyDict_Update(py, &dict, &fallback.mapping()?).map(|()| dict);
            }
        };
        let is_function = self.is_function()?;
        let names: Vec<Object<'py>> = slot_names(self.code())?.extract()?;
        let shown = (0..reader.len)
            .zip(&names)
            .filter(|&(index, _)| is_function || reader.is_hidden(index));
        let mut slots = Vec::with_capacity(reader.len);
        // SAFETY: the slots exist, and reading them into the room made above is all that is done.
        unsafe {
            self.with_exclusive_access(|| {
                slots.extend(shown.map(|(index, name)| (name, reader.read(py, index))))
            })
        }?;
        for (name, content) in slots {
            if let Some(value) = content.value()?
                && !dict.contains(name)?
            {
                dict.set_item(name, value)?;
            }
        }
        let Some(namespace) = self.namespace()? else {
            return Ok(dict);
        };
        let whole = py.empty_dict()?;
        CApi::PyDict_Update(py, &whole, &namespace)?;
        CApi::PyDict_Update(py, &whole, &dict)?;
        Ok(whole)
    }
}

/// [`Locals::to_dict`] for C, which sees it as `PyObject *(*)(const void *view)`.
///
/// The reference is borrowed from the view. On failure it is null, with an exception set.
///
/// ```
/// # use python_capi::frame::{Locals, locals_to_dict};
/// # python_capi::Python::attach(|py| {
/// py.run("def count(start, step): yield start")?;
/// let generator = py.eval("count(10, 2)")?;
/// let locals = Locals::of(&generator.getattr("gi_frame")?)?;
/// // C code makes this call, given the function and the pointer.
/// let dict = unsafe { locals_to_dict(locals.as_ptr()) };
/// assert_eq!(dict, locals.to_dict()?.as_ptr());
/// # Ok(()) }).unwrap();
/// ```
///
/// # Safety
/// `view` is null, or came from [`Locals::as_ptr`] on this thread and is still valid. The thread
/// is attached, with no exception pending.
pub unsafe extern "C" fn locals_to_dict(view: *const c_void) -> *mut PyObject {
    // SAFETY: the caller is attached, and `view` is null or a live view of this thread.
    unsafe {
        trampoline(null_mut(), |_| match view.cast::<Locals<'_>>().as_ref() {
            Some(locals) => locals.to_dict().map(Object::as_ptr),
            None => Err(Error::value_error(
                "the view is null; pass the pointer from `Locals::as_ptr`",
            )),
        })
    }
}
