//! Owning the C structs of a producer, and calling it.
//!
//! A producer may take the GIL in any callback: pyarrow does, to release memory that numpy owns or
//! to run a generator. That would crash once Python is finalised. arrow-rs keeps the callbacks of
//! these structs private, so the structs are declared here as Arrow's specification has them.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::{ManuallyDrop, transmute};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::AcqRel};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_schema::DataType;

use super::{ArrowResult, detached, fault};
use crate::error::Result;
use crate::interpreter::exit::gate;
use crate::object::attached::is_attached;
use crate::symbol::guard::guarded;

/// It is `None` in a struct that was released, or moved elsewhere.
type Release<T> = Option<unsafe extern "C-unwind" fn(*mut T)>;

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct CArray {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *mut *const c_void,
    children: *mut *mut CArray,
    dictionary: *mut CArray,
    release: Release<Self>,
    private_data: *mut c_void,
}

#[repr(C)]
pub(super) struct CSchema {
    format: *const c_char,
    name: *const c_char,
    metadata: *const c_char,
    flags: i64,
    n_children: i64,
    children: *mut *mut CSchema,
    dictionary: *mut CSchema,
    release: Release<Self>,
    private_data: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct CStream {
    get_schema: Option<unsafe extern "C-unwind" fn(*mut Self, *mut FFI_ArrowSchema) -> c_int>,
    get_next: Option<unsafe extern "C-unwind" fn(*mut Self, *mut CArray) -> c_int>,
    get_last_error: Option<unsafe extern "C-unwind" fn(*mut Self) -> *const c_char>,
    release: Release<Self>,
    private_data: *mut c_void,
}

/// A struct that can be moved, and must be released once.
pub(super) trait Releasable: Copy {
    /// Whether releasing it may wait for a thread that needs the GIL. No producer can do that for
    /// an array, since pyarrow releases those attached.
    const MAY_WAIT: bool;

    /// # Safety
    /// `this` points at such a struct.
    unsafe fn release(this: *mut Self) -> *mut Release<Self>;
}

impl Releasable for CArray {
    const MAY_WAIT: bool = false;

    unsafe fn release(this: *mut Self) -> *mut Release<Self> {
        // SAFETY: `this` points at an array, so its field is in bounds.
        unsafe { &raw mut (*this).release }
    }
}

impl Releasable for CStream {
    const MAY_WAIT: bool = true;

    unsafe fn release(this: *mut Self) -> *mut Release<Self> {
        // SAFETY: `this` points at a stream, so its field is in bounds.
        unsafe { &raw mut (*this).release }
    }
}

impl CSchema {
    /// # Safety
    /// `this` points at a schema, which nothing releases during `'a`.
    pub unsafe fn borrow<'a>(this: *const Self) -> Option<&'a FFI_ArrowSchema> {
        // SAFETY: `this` lasts for `'a`, and both types are the struct of the specification.
        unsafe { (*this).release.map(|_| &*this.cast()) }
    }

    /// The same schema, whose texts need not be UTF-8.
    pub fn of(schema: &FFI_ArrowSchema) -> &Self {
        // SAFETY: both types are the struct of the specification.
        unsafe { &*std::ptr::from_ref(schema).cast() }
    }

    pub fn name(&self) -> &[u8] {
        if self.name.is_null() {
            return b"";
        }
        // SAFETY: a name is a C string that lasts as long as its schema.
        unsafe { CStr::from_ptr(self.name) }.to_bytes()
    }

    /// Each key and its value.
    pub fn metadata(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let length_at = |place: *const u8| {
            // SAFETY: the specification puts a 32-bit number first, and before each key and value.
            usize::try_from(unsafe { place.cast::<i32>().read_unaligned() }).unwrap_or(0)
        };
        let start = self.metadata.cast::<u8>();
        let count = if start.is_null() { 0 } else { length_at(start) };
        let mut next = start.wrapping_add(4);
        let mut text = move || {
            // SAFETY: that many bytes follow the length, and they last as long as the schema.
            let bytes = unsafe { std::slice::from_raw_parts(next.add(4), length_at(next)) };
            next = bytes.as_ptr_range().end;
            bytes
        };
        (0..count).map(move |_| (text(), text()))
    }
}

/// A producer's struct, which is released when this is dropped.
pub(super) struct Owned<T: Releasable>(T);

// SAFETY: the specification lets any one thread at a time use a stream, and any release a struct.
unsafe impl<T: Releasable> Send for Owned<T> {}

impl<T: Releasable> Owned<T> {
    /// Moves the struct out of `source`, unless another consumer has. Of two threads, one gets it.
    ///
    /// # Safety
    /// `source` points at a struct that a producer filled.
    pub unsafe fn take(source: *mut T) -> Option<Self> {
        // SAFETY: `source` is a filled struct, and a callback is a pointer that may be null.
        unsafe {
            let slot = AtomicPtr::<c_void>::from_ptr(T::release(source).cast());
            let release = transmute::<*mut c_void, Release<T>>(slot.swap(null_mut(), AcqRel))?;
            let mut moved = source.read();
            *T::release(&raw mut moved) = Some(release);
            Some(Self(moved))
        }
    }

    fn as_ptr(&mut self) -> *mut T {
        &raw mut self.0
    }
}

impl<T: Releasable> Drop for Owned<T> {
    /// When Python is shutting down, a detached thread leaves the memory to the system.
    fn drop(&mut self) {
        _ = call_producer(T::MAY_WAIT, || {
            let this = self.as_ptr();
            // SAFETY: the struct is ours, and is released only here.
            unsafe { (*T::release(this)).map(|release| guarded(|| release(this))) }
        });
    }
}

/// Runs `call` unless Python is shutting down and this thread is detached.
fn call_producer<T: Send>(may_wait: bool, call: impl FnOnce() -> T + Send) -> Result<T> {
    let _entry = (!is_attached()).then(gate::enter).transpose()?;
    Ok(if may_wait { detached(call) } else { call() })
}

impl CArray {
    /// Hides the one buffer that polars gives an array of nulls. It should have none, and arrow-rs refuses it.
    ///
    /// # Safety
    /// The array is valid, and of that type.
    unsafe fn hide_buffers_of_nulls(&mut self, data_type: &DataType) {
        let child_types = match data_type {
            DataType::Null => return self.n_buffers = 0,
            DataType::Struct(fields) => Vec::from_iter(fields.iter().map(|it| it.data_type())),
            DataType::List(item)
            | DataType::LargeList(item)
            | DataType::FixedSizeList(item, _)
            | DataType::Map(item, _) => vec![item.data_type()],
            _ => return,
        };
        for (index, child_type) in (0..self.n_children as usize).zip(child_types) {
            // SAFETY: a valid array has `n_children` valid children of those types, and owns them.
            unsafe { (**self.children.add(index)).hide_buffers_of_nulls(child_type) };
        }
    }
}

impl Owned<CArray> {
    /// The same array for arrow-rs, which will release it by dropping `self`.
    ///
    /// # Safety
    /// The array is valid, and of that type.
    pub unsafe fn into_ffi(self, data_type: &DataType) -> FFI_ArrowArray {
        unsafe extern "C-unwind" fn release(array: *mut CArray) {
            // SAFETY: arrow-rs calls this once, with the struct that is made below.
            unsafe {
                (*array).release = None;
                drop(Box::from_raw((*array).private_data.cast::<Owned<CArray>>()));
            }
        }
        let mut array = self.0;
        // SAFETY: the array is valid and of `data_type`, as this function requires.
        unsafe { array.hide_buffers_of_nulls(data_type) };
        array.release = Some(release);
        array.private_data = Box::into_raw(Box::new(self)).cast();
        // SAFETY: both types are the struct of the specification.
        unsafe { transmute::<CArray, FFI_ArrowArray>(array) }
    }
}

impl Owned<CStream> {
    pub fn schema(&mut self) -> ArrowResult<FFI_ArrowSchema> {
        let get_schema = self
            .0
            .get_schema
            .ok_or_else(|| fault("the stream has no schema"))?;
        self.call(|stream| {
            let mut schema = ManuallyDrop::new(FFI_ArrowSchema::empty());
            // SAFETY: the stream is live, and fills the struct if it succeeds.
            match unsafe { get_schema(stream, &raw mut *schema) } {
                0 => Ok(ManuallyDrop::into_inner(schema)),
                code => Err(code),
            }
        })
    }

    pub fn next(&mut self) -> ArrowResult<Option<Owned<CArray>>> {
        let get_next = self
            .0
            .get_next
            .ok_or_else(|| fault("the stream has no chunks"))?;
        // SAFETY: the stream is live, and fills the struct if it succeeds. At its end it gives a
        // released one, as a zeroed one is.
        self.call(|stream| unsafe {
            let mut array = std::mem::zeroed();
            match get_next(stream, &raw mut array) {
                0 => Ok(Owned::take(&raw mut array)),
                code => Err(code),
            }
        })
    }

    /// Calls the stream, and turns an error code into its message.
    fn call<T: Send>(
        &mut self,
        callback: impl FnOnce(*mut CStream) -> Result<T, c_int> + Send,
    ) -> ArrowResult<T> {
        let call =
            || guarded(|| callback(&raw mut self.0)).map_err(|code| fault(self.last_error(code)));
        call_producer(true, call).map_err(|error| fault(error.to_string()))?
    }

    fn last_error(&mut self, code: c_int) -> String {
        // SAFETY: the last call failed. The text is null, or a C string until the next call.
        let text = self.0.get_last_error.and_then(|get| unsafe {
            let text = guarded(|| get(&raw mut self.0));
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
        });
        format!(
            "the stream failed: {}",
            text.unwrap_or_else(|| format!("error code {code}"))
        )
    }
}
