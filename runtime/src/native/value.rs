//! The Rust types that a native function can take and return.

use std::ffi::c_void;

use super::prototype::{Base, Type};
use crate::api::{Complex, FromPython, IntoPython};

pub trait Pointee: 'static {
    fn describe() -> Type;
}

pub trait Output: Copy + 'static {
    /// What the function is taken to return.
    type Raw;
    const ZERO: Self;
    fn describe() -> Type;
    fn from_raw(raw: Self::Raw) -> Self;
}

pub trait Argument: Output {}

/// A type that is no pointer, and so converts to Python and back.
pub trait Plain: Output + for<'py> IntoPython<'py> + for<'py> FromPython<'py> {}

macro_rules! numbers {
    ($($ty:ty: $base:expr, $zero:expr, $raw:ty, $narrow:expr;)*) => {$(
        impl Output for $ty {
            type Raw = $raw;
            const ZERO: Self = $zero;

            fn describe() -> Type {
                $base(size_of::<Self>()).into()
            }

            #[inline(always)]
            fn from_raw(raw: $raw) -> Self {
                $narrow(raw)
            }
        }

        impl Argument for $ty {}
        impl Plain for $ty {}
    )*};
}

// numba leaves the upper bits of a narrow result undefined, a bool's from the second on.
numbers! {
    bool: |_| Base::Bool, false, u32, |raw| raw & 1 == 1;
    i8: Base::Signed, 0, u32, |raw| raw as i8;
    u8: Base::Unsigned, 0, u32, |raw| raw as u8;
    i16: Base::Signed, 0, u32, |raw| raw as i16;
    u16: Base::Unsigned, 0, u32, |raw| raw as u16;
    i32: Base::Signed, 0, Self, Self::from;
    u32: Base::Unsigned, 0, Self, Self::from;
    i64: Base::Signed, 0, Self, Self::from;
    u64: Base::Unsigned, 0, Self, Self::from;
    isize: Base::Signed, 0, Self, Self::from;
    usize: Base::Unsigned, 0, Self, Self::from;
    f32: Base::Float, 0.0, Self, Self::from;
    f64: Base::Float, 0.0, Self, Self::from;
    Complex: Base::Complex, Self { re: 0.0, im: 0.0 }, Self, Self::from;
}

macro_rules! pointers {
    ($($mutability:tt $null:ident),*) => {$(
        impl<T: Pointee> Output for *$mutability T {
            type Raw = Self;
            const ZERO: Self = std::ptr::$null();

            fn describe() -> Type {
                T::describe().pointer()
            }

            #[inline(always)]
            fn from_raw(raw: Self) -> Self {
                raw
            }
        }

        impl<T: Pointee> Argument for *$mutability T {}
    )*};
}
pointers!(const null, mut null_mut);

impl<T: Argument> Pointee for T {
    fn describe() -> Type {
        <T as Output>::describe()
    }
}

impl Pointee for c_void {
    fn describe() -> Type {
        Base::Void.into()
    }
}

impl Output for () {
    type Raw = ();
    const ZERO: Self = ();

    fn describe() -> Type {
        Base::Void.into()
    }

    #[inline(always)]
    fn from_raw((): ()) {}
}

impl Plain for () {}
