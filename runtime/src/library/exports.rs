//! Looking a symbol up, and giving its address a type.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

/// Where a symbol is, if it was found.
pub type Address = Option<NonNull<c_void>>;

/// Something in which symbols can be looked up.
pub trait Exports {
    /// The address of the symbol `name`.
    fn address(&self, name: &CStr) -> Address;
    /// What an error calls this library.
    fn describe(&self) -> String;
}

/// An address as the pointer type `T`.
///
/// # Safety
/// `T` is a function pointer or a raw pointer.
#[inline]
pub unsafe fn from_address<T: Copy>(address: Address) -> Option<T> {
    // SAFETY: `T` is a function pointer or a raw pointer, as `cast` needs.
    address.map(|address| unsafe { cast(address) })
}

/// # Safety
/// `T` is a function pointer or a raw pointer.
#[inline]
pub(crate) unsafe fn cast<T: Copy>(address: NonNull<c_void>) -> T {
    const { assert!(size_of::<T>() == size_of::<NonNull<c_void>>()) };
    const { assert!(align_of::<T>() == align_of::<NonNull<c_void>>()) };
    // `transmute_copy` would add its own checks to the code of each of some hundred types.
    // SAFETY: the layouts agree, and any address but null is valid for both kinds of pointer.
    unsafe { *(&raw const address).cast::<T>() }
}
