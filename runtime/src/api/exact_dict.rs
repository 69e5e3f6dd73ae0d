//! An object whose type is exactly `dict`, so that C may be called with no further check.

use std::mem::MaybeUninit;
use std::ptr::null_mut;

use crate::api::convert::sequence::with_capacity;
use crate::capi::CApi;
use crate::capi::wrapper::{Lock, ask, borrowed, failure, owned};
use crate::error::{Error, Exception, Result};
use crate::ffi::PyObject;
use crate::object::{Object, inline};

pub(crate) type Pair<'py> = (Object<'py>, Object<'py>);

#[derive(Clone, Copy)]
pub(crate) struct ExactDict<'a, 'py>(&'a Object<'py>);

impl<'a, 'py> ExactDict<'a, 'py> {
    #[inline(always)]
    pub fn of(object: &'a Object<'py>) -> Option<Self> {
        (object.is_exactly(CApi::symbols().PyDict_Type())).then_some(Self(object))
    }

    #[inline(always)]
    pub fn get(self, key: &Object<'py>) -> Result<Option<Object<'py>>> {
        let (py, dict, mut value) = (key.py(), self.0.as_ptr(), null_mut());
        // SAFETY: both objects are alive. The first call gives a new reference or null. The versions
        // that lack it have the GIL, under which the borrowed result of the second stays alive.
        let value = unsafe {
            match raw!(PyDict_GetItemRef(dict, key.as_ptr(), &raw mut value)) {
                Some(_) => owned(py, value),
                None => raw!(PyDict_GetItemWithError(dict, key.as_ptr()))
                    .and_then(|value| borrowed(py, value)),
            }
        };
        match value {
            Some(value) => Ok(Some(value)),
            None => ask(py).map(|()| None),
        }
    }

    #[inline(always)]
    pub fn set(self, key: &Object<'py>, value: &Object<'py>) -> Result<()> {
        // SAFETY: the three objects are alive, and the first is a `dict`.
        match unsafe {
            raw!(PyDict_SetItem(
                self.0.as_ptr(),
                key.as_ptr(),
                value.as_ptr()
            ))
        } {
            Some(0) => Ok(()),
            _ => Err(failure(key.py(), "PyDict_SetItem")),
        }
    }

    /// The pairs that it has at one moment.
    pub fn snapshot(self) -> Result<Vec<Pair<'py>>> {
        let (dict, mut section, mut position) = (self.0, MaybeUninit::uninit(), 0);
        let needs_lock = dict.py().library().is_free_threaded();
        // SAFETY: the dict is under the GIL or this lock, and nothing below runs Python code or
        // begins another section.
        unsafe {
            let _lock = Lock::new(&mut section, needs_lock.then_some(dict));
            let length = size(dict) as usize;
            let mut pairs = with_capacity(length)?;
            while pairs.len() < length
                && let Some(pair) = next_pair(dict, &mut position)
            {
                pairs.push(pair);
            }
            Ok(pairs)
        }
    }

    #[inline]
    pub fn cursor(self) -> Result<Cursor<'py>> {
        let (py, length) = (self.0.py(), CApi::PyDict_Size(self.0.py(), self.0)?);
        Ok(Cursor {
            dict: self.0.clone(),
            needs_lock: py.library().is_free_threaded(),
            position: 0,
            length,
            unread: length,
        })
    }
}

/// A place in an exact `dict`. It makes the checks of Python's own iterator.
#[derive(Debug)]
pub(crate) struct Cursor<'py> {
    dict: Object<'py>,
    needs_lock: bool,
    position: isize,
    length: isize,
    unread: isize,
}

impl<'py> Cursor<'py> {
    #[inline(always)]
    pub fn next(&mut self) -> Option<Result<Pair<'py>>> {
        #[cold]
        fn changed(what: &str) -> Error {
            Exception::RuntimeError.error(format!("dictionary {what} during iteration"))
        }
        let (dict, mut section) = (&self.dict, MaybeUninit::uninit());
        // SAFETY: the object is a `dict`, under the GIL or this lock, within which no other begins.
        let pair = unsafe {
            let _lock = Lock::new(&mut section, self.needs_lock.then_some(dict));
            if size(dict) != self.length {
                return Some(Err(changed("changed size")));
            }
            next_pair(dict, &mut self.position)?
        };
        self.unread -= 1;
        if self.unread < 0 && dict.py().library().version() >= (3, 8) {
            return Some(Err(changed("keys changed")));
        }
        Some(Ok(pair))
    }
}

/// # Safety
/// `dict` is a `dict`, under the GIL or its lock.
#[inline(always)]
unsafe fn size(dict: &Object<'_>) -> isize {
    // SAFETY: the caller vouches for the type and the lock, and for a `dict` the call cannot fail.
    unsafe {
        inline::dict_size(dict)
            .or_else(|| raw!(PyDict_Size(dict.as_ptr())))
            .unwrap_or(0)
    }
}

/// # Safety
/// `dict` is a `dict`, under the GIL or its lock. `position` began at zero, and only this moves it.
#[inline(always)]
unsafe fn next_pair<'py>(dict: &Object<'py>, position: &mut isize) -> Option<Pair<'py>> {
    let (mut key, mut value) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: the call checks the position against the present table, and unless it gives zero it
    // writes both objects. The GIL or the lock keeps them alive until they have been cloned.
    unsafe {
        if raw!(PyDict_Next(
            dict.as_ptr(),
            position,
            key.as_mut_ptr(),
            value.as_mut_ptr()
        ))? == 0
        {
            return None;
        }
        let cloned =
            |slot: MaybeUninit<*mut PyObject>| (*slot.as_ptr().cast::<Object<'py>>()).clone();
        Some((cloned(key), cloned(value)))
    }
}
