//! The types of a buffer's items.

use std::ffi::CStr;
#[cfg(target_has_atomic = "64")]
use std::sync::atomic::AtomicU64;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicUsize, Ordering};

#[cfg(target_has_atomic = "64")]
use crate::api::Complex;

/// A type that a buffer can hold: an integer of up to 64 bits, `f32`, `f64`, `bool` or
/// [`Complex`](crate::Complex).
///
/// Types of 64 bits need a target with atomics of that size, which 32-bit PowerPC and MIPS lack.
///
/// ```
/// # use python_capi::{Buffer, Element, Object, Result};
/// # python_capi::Python::attach(|py| {
/// fn first<T: Element>(array: &Object<'_>) -> Result<Option<T>> {
///     Ok(array.extract::<Buffer<T>>()?.get(0))
/// }
/// assert_eq!(first::<u8>(&py.eval("b'abc'")?)?, Some(b'a'));
/// # Ok(()) }).unwrap();
/// ```
pub trait Element: Sealed {}

pub trait Sealed: Copy + Send + Sync + 'static {
    const NAME: &str;
    /// How the `struct` module spells the type.
    const FORMAT: &CStr;
    /// What atomic access needs, which on 32-bit targets can be more than the type's own alignment.
    const ALIGNMENT: usize = size_of::<Self>();

    /// # Safety
    /// `item` is readable and has that alignment.
    unsafe fn load(item: *mut Self) -> Self;

    /// # Safety
    /// `item` is writable and has that alignment, and no Rust reference to it exists.
    unsafe fn store(self, item: *mut Self);
}

/// Items are read and written atomically, since any thread may be writing to them.
macro_rules! elements {
    ($($ty:ident $format:literal $atomic:ident $decode:expr, $encode:expr;)*) => {$(
        impl Element for $ty {}

        impl Sealed for $ty {
            const NAME: &str = stringify!($ty);
            const FORMAT: &CStr = $format;

            #[inline]
            unsafe fn load(item: *mut Self) -> Self {
                // SAFETY: `item` is readable and aligned for the atomic, which has its size.
                $decode(unsafe { $atomic::from_ptr(item.cast()) }.load(Ordering::Relaxed))
            }

            #[inline]
            unsafe fn store(self, item: *mut Self) {
                // SAFETY: `item` is writable, unborrowed and aligned for the atomic, which has its size.
                unsafe { $atomic::from_ptr(item.cast()) }.store($encode(self), Ordering::Relaxed);
            }
        }
    )*};
}

elements! {
    u8 c"B" AtomicU8 u8::from, u8::from;
    u16 c"H" AtomicU16 u16::from, u16::from;
    u32 c"I" AtomicU32 u32::from, u32::from;
    usize c"N" AtomicUsize usize::from, usize::from;
    i8 c"b" AtomicU8 u8::cast_signed, i8::cast_unsigned;
    i16 c"h" AtomicU16 u16::cast_signed, i16::cast_unsigned;
    i32 c"i" AtomicU32 u32::cast_signed, i32::cast_unsigned;
    isize c"n" AtomicUsize usize::cast_signed, isize::cast_unsigned;
    f32 c"f" AtomicU32 f32::from_bits, f32::to_bits;
    // Python can put any byte in a buffer of bools.
    bool c"?" AtomicU8 |byte| byte != 0, u8::from;
}

#[cfg(target_has_atomic = "64")]
elements! {
    u64 c"Q" AtomicU64 u64::from, u64::from;
    i64 c"q" AtomicU64 u64::cast_signed, i64::cast_unsigned;
    f64 c"d" AtomicU64 f64::from_bits, f64::to_bits;
}

#[cfg(target_has_atomic = "64")]
impl Element for Complex {}

/// Each of the two parts is read and written atomically.
#[cfg(target_has_atomic = "64")]
impl Sealed for Complex {
    const NAME: &str = "Complex";
    const FORMAT: &CStr = c"Zd";
    const ALIGNMENT: usize = f64::ALIGNMENT;

    #[inline]
    unsafe fn load(item: *mut Self) -> Self {
        // SAFETY: `item` is readable and aligned as an `f64`, so both parts are.
        unsafe {
            Self {
                re: f64::load(&raw mut (*item).re),
                im: f64::load(&raw mut (*item).im),
            }
        }
    }

    #[inline]
    unsafe fn store(self, item: *mut Self) {
        // SAFETY: `item` is writable, unborrowed and aligned as an `f64`, so both parts are.
        unsafe {
            self.re.store(&raw mut (*item).re);
            self.im.store(&raw mut (*item).im);
        }
    }
}

/// The format to export: the one that numpy gives its own integer of that size, so that an array
/// made from the buffer has the usual `dtype`. numpy takes `long` wherever it fits.
pub(super) fn exported_format<T: Element>() -> &'static CStr {
    let is_long = size_of::<T>() == size_of::<std::ffi::c_long>();
    match kind(T::FORMAT.to_bytes()) {
        Some(Kind::Signed) if is_long => c"l",
        Some(Kind::Unsigned) if is_long => c"L",
        Some(Kind::Signed) if size_of::<T>() == 8 => c"q",
        Some(Kind::Unsigned) if size_of::<T>() == 8 => c"Q",
        _ => T::FORMAT,
    }
}

/// Whether items of this format and size are `T`s. The size decides between `l`, `q` and the like.
pub(super) fn holds<T: Element>(format: &[u8], item_size: usize) -> bool {
    let code = match format {
        [b'@' | b'=', code @ ..] => code,
        [b'<', code @ ..] if cfg!(target_endian = "little") || item_size == 1 => code,
        [b'>' | b'!', code @ ..] if cfg!(target_endian = "big") || item_size == 1 => code,
        code => code,
    };
    item_size == size_of::<T>() && kind(code) == kind(T::FORMAT.to_bytes())
}

#[derive(PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
    Complex,
    Bool,
}

fn kind(code: &[u8]) -> Option<Kind> {
    match code {
        b"b" | b"h" | b"i" | b"l" | b"q" | b"n" => Some(Kind::Signed),
        b"B" | b"H" | b"I" | b"L" | b"Q" | b"N" | b"c" => Some(Kind::Unsigned),
        b"f" | b"d" => Some(Kind::Float),
        // numpy writes `Zd`, and ctypes `D`.
        b"Zd" | b"D" => Some(Kind::Complex),
        b"?" => Some(Kind::Bool),
        _ => None,
    }
}
