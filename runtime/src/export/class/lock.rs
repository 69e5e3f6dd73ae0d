//! Making threads take turns at an instance, on a build with no GIL.
//!
//! A call borrows inside a critical section on its instances. CPython suspends a thread's sections
//! whenever it blocks, as it would give up the GIL, so they cannot deadlock. The borrow flag still
//! refuses a thread that comes in then.

use std::marker::PhantomData;
use std::mem::{MaybeUninit, transmute};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use crate::capi::CApi;
use crate::error::Result;
use crate::ffi::{PyCriticalSection2, PyObject};
use crate::object::{Object, Python};
use crate::symbol::guard::guarded;

/// Where CPython keeps its record of a [`Lock`].
pub type Section = MaybeUninit<PyCriticalSection2>;

type BeginOne = unsafe extern "C-unwind" fn(*mut Section, *mut PyObject);
type BeginTwo = unsafe extern "C-unwind" fn(*mut Section, *mut PyObject, *mut PyObject);
type End = unsafe extern "C-unwind" fn(*mut Section);

/// The functions that begin and end a section on one object, and on two. They stay null where there
/// is a GIL, so that one load tells a call both whether to lock and how.
static FUNCTIONS: [AtomicPtr<()>; 4] = [const { AtomicPtr::new(null_mut()) }; 4];

/// Comes before any class is made.
pub(super) fn prepare(py: Python<'_>) -> Result<()> {
    if py.library().is_free_threaded() {
        let symbols = CApi::symbols();
        let functions = [
            symbols.PyCriticalSection_Begin().get()? as *mut (),
            symbols.PyCriticalSection_End().get()? as *mut (),
            symbols.PyCriticalSection2_Begin().get()? as *mut (),
            symbols.PyCriticalSection2_End().get()? as *mut (),
        ];
        for (place, function) in FUNCTIONS.iter().zip(functions) {
            place.store(function, Relaxed);
        }
    }
    Ok(())
}

/// Whether threads must take turns. It is known once there is an instance.
#[inline(always)]
pub(super) fn is_needed() -> bool {
    !FUNCTIONS[0].load(Relaxed).is_null()
}

/// The first two of the `instances` that differ.
#[inline(always)]
pub(super) fn first_two<'a, 'py, const N: usize>(
    instances: [Option<&'a Object<'py>>; N],
) -> [Option<&'a Object<'py>>; 2] {
    let [mut first, mut second] = [None::<&Object<'py>>; 2];
    for instance in instances {
        match (first, instance) {
            (None, _) => first = instance,
            (Some(first), Some(other)) if second.is_none() && !other.is(first) => second = instance,
            _ => {}
        }
    }
    [first, second]
}

/// A critical section on up to two instances, until this is dropped.
pub struct Lock<'a> {
    section: *mut Section,
    end: Option<End>,
    _borrows: PhantomData<&'a mut Section>,
}

impl<'a> Lock<'a> {
    /// Locks the first two of the `instances` that differ. It does nothing where there is a GIL.
    ///
    /// # Safety
    /// They are instances of Rust classes. The lock is dropped, and after any critical section that begins later has ended.
    #[inline(always)]
    pub unsafe fn new<const N: usize>(
        section: &'a mut Section,
        instances: [Option<&'a Object<'_>>; N],
    ) -> Self {
        let [first, second] = first_two(instances);
        let function = |index: usize| FUNCTIONS[index].load(Relaxed);
        let section = std::ptr::from_mut(section);
        // SAFETY: each function is null or has that type, and they were stored before any instance
        // was made. The borrows keep the section in place, the objects alive and the thread attached.
        let end = unsafe {
            match (first, second) {
                (Some(first), None) => {
                    transmute::<*mut (), Option<BeginOne>>(function(0)).map(|begin| {
                        guarded(|| begin(section, first.as_ptr()));
                        transmute::<*mut (), End>(function(1))
                    })
                }
                (Some(first), Some(second)) => transmute::<*mut (), Option<BeginTwo>>(function(2))
                    .map(|begin| {
                        guarded(|| begin(section, first.as_ptr(), second.as_ptr()));
                        transmute::<*mut (), End>(function(3))
                    }),
                (None, _) => None,
            }
        };
        Self {
            section,
            end,
            _borrows: PhantomData,
        }
    }
}

impl Drop for Lock<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(end) = self.end {
            // SAFETY: the caller of `new` promised that this section is the innermost.
            guarded(|| unsafe { end(self.section) });
        }
    }
}
