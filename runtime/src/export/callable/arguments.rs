//! The arguments of a call, as Python hands them over.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ptr::{NonNull, from_ref, null_mut};
use std::slice;

use crate::error::Result;
use crate::ffi::{Py_ssize_t, PyObject};
use crate::interpreter::trampoline::trampoline;
use crate::object::{Object, Python, inline};

/// What a caller gave.
#[derive(Clone, Copy, Default)]
pub struct Arguments<'a, 'py> {
    pub(crate) positional: &'a [Object<'py>],
    pub(crate) keywords: Option<Keywords<'a, 'py>>,
}

/// The keywords of a call. It is two words, so that a call with none pays only for one test.
#[derive(Clone, Copy)]
pub(crate) struct Keywords<'a, 'py> {
    /// A tuple.
    names: NonNull<PyObject>,
    /// One for each name.
    values: *const Object<'py>,
    _lent: PhantomData<&'a Object<'py>>,
}

impl<'a, 'py> Keywords<'a, 'py> {
    /// # Safety
    /// `names` is a tuple with one item for each of the `values`.
    #[cfg(feature = "class")]
    pub unsafe fn new(names: &'a Object<'py>, values: &'a [Object<'py>]) -> Option<Self> {
        Some(Self {
            names: NonNull::new(names.as_ptr())?,
            values: values.as_ptr(),
            _lent: PhantomData,
        })
    }

    /// Calls `f` with each keyword's name and value.
    #[inline(always)]
    pub fn for_each(
        self,
        py: Python<'py>,
        mut f: impl FnMut(&Object<'py>, &'a Object<'py>) -> Result<()>,
    ) -> Result<()> {
        let tuple = self.names.as_ptr();
        // SAFETY: the tuple lives for `'a`.
        let names = items(unsafe { lent(py, &tuple) })?;
        // SAFETY: there is one value for each name, and they live for `'a`.
        let values = unsafe { slice::from_raw_parts(self.values, names.len()) };
        for (name, value) in names.iter().zip(values) {
            f(name, value)?;
        }
        Ok(())
    }
}

/// Answers a vector call with `body`.
///
/// # Safety
/// The thread is attached, and `body` does not keep the token. `names` is a tuple or null. `start`
/// points at `count` objects and one more for each name; with no objects it may be null.
#[inline(always)]
pub(crate) unsafe fn vector_call<'py>(
    start: *const *mut PyObject,
    count: Py_ssize_t,
    names: *mut PyObject,
    body: impl FnOnce(Python<'py>, Arguments<'_, 'py>) -> Result<Object<'py>>,
) -> *mut PyObject {
    // SAFETY: the thread is attached, the tuple and the objects outlive the call, and `Object` is a
    // transparent pointer.
    unsafe {
        trampoline(null_mut(), |py| {
            let start = NonNull::new(start.cast_mut()).unwrap_or(NonNull::dangling());
            let (start, count) = (start.as_ptr().cast::<Object<'py>>(), count as usize);
            let given = Arguments {
                positional: slice::from_raw_parts(start, count),
                keywords: NonNull::new(names).map(|names| Keywords {
                    names,
                    values: start.add(count),
                    _lent: PhantomData,
                }),
            };
            body(py, given).map(Object::into_ptr)
        })
    }
}

/// An object that Python lends, without counting a reference.
///
/// # Safety
/// `pointer` is not null, and its object lives as long as the result is used.
#[inline(always)]
pub(crate) unsafe fn lent<'a, 'py>(_: Python<'py>, pointer: &'a *mut PyObject) -> &'a Object<'py> {
    // SAFETY: the object is alive for `'a`, and `Object` is a transparent pointer that is not null.
    unsafe { &*from_ref(pointer).cast() }
}

/// The items of a tuple, which are copied only on a build whose layout is unknown.
#[inline]
pub(crate) fn items<'a, 'py>(tuple: &'a Object<'py>) -> Result<Cow<'a, [Object<'py>]>> {
    match inline::tuple_items(tuple) {
        Some(items) => Ok(Cow::Borrowed(items)),
        None => tuple.extract().map(Cow::Owned),
    }
}
