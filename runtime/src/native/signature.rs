//! Rust `fn` types as the signatures of native functions.

use std::ffi::c_void;
use std::mem::transmute;

use super::prototype::Prototype;
use super::value::{Argument, Output, Plain};
use crate::api::IntoPython;
use crate::error::Result;
use crate::object::Object;
use crate::symbol::guard::guarded;

/// A `fn` type that describes a native function, such as `fn(f64, i32) -> f64`.
///
/// It has up to 16 parameters. Each, and the result, is an integer of up to 64 bits, `f32`, `f64`,
/// `bool`, [`Complex`](super::Complex), or a raw pointer to one of those, to `c_void` or to another
/// such pointer. The result may also be `()`.
///
/// ```
/// # use python_capi::{Python, Result, native::{NativeFn, Signature}};
/// fn global<S: Signature>(py: Python<'_>, name: &str) -> Result<NativeFn<S>> {
///     py.import("__main__")?.getattr(name)?.extract()
/// }
/// ```
#[diagnostic::on_unimplemented(
    note = "a signature is a plain `fn` type of numbers and raw pointers, such as `fn(f64) -> f64`"
)]
pub trait Signature: sealed::Sealed + Sized + 'static {
    /// The parameters, as a tuple.
    type Args: Copy;
    /// The result.
    type Output: Output;
    /// The same type with `extern "C"`.
    type Extern;

    #[doc(hidden)]
    fn prototype() -> Prototype;

    #[doc(hidden)]
    fn address(function: Self::Extern) -> *const c_void;

    /// # Safety
    /// `code` is a C function of this type, which may be called with `args`.
    #[doc(hidden)]
    unsafe fn invoke(code: *const c_void, args: Self::Args) -> Self::Output;

    /// # Safety
    /// As for `invoke`, with one more parameter.
    #[doc(hidden)]
    unsafe fn invoke_with<X>(code: *const c_void, args: Self::Args, last: X) -> Self::Output;
}

/// A [`Signature`] without pointers, which is therefore safe to call.
///
/// ```
/// # use python_capi::native::{NativeFn, PointerFree};
/// fn map<S: PointerFree>(function: &NativeFn<S>, rows: &[S::Args]) -> Vec<S::Output> {
///     rows.iter().map(|&row| function.call(row)).collect()
/// }
/// ```
#[diagnostic::on_unimplemented(
    note = "a function that takes or returns a pointer is called with the unsafe `call_unchecked`"
)]
pub trait PointerFree: Signature + sealed::Convert {}
impl<S: sealed::Convert> PointerFree for S {}

mod sealed {
    use super::{Object, Result, Signature};

    pub trait Sealed {}

    pub trait Convert: Signature {
        fn call_python(callable: &Object<'_>, args: Self::Args) -> Result<Self::Output>;
    }
}

macro_rules! signatures {
    (@one $($ty:ident $arg:ident)*) => {
        impl<R: Output, $($ty: Argument),*> sealed::Sealed for fn($($ty),*) -> R {}

        impl<R: Output, $($ty: Argument),*> Signature for fn($($ty),*) -> R {
            type Args = ($($ty,)*);
            type Output = R;
            type Extern = extern "C" fn($($ty),*) -> R;

            fn prototype() -> Prototype {
                Prototype { parameters: vec![$($ty::describe()),*], result: R::describe() }
            }

            fn address(function: Self::Extern) -> *const c_void {
                function as *const c_void
            }

            #[inline(always)]
            unsafe fn invoke(code: *const c_void, ($($arg,)*): Self::Args) -> R {
                // SAFETY: `code` is a C function of this type. It may take the GIL, hence the guard.
                unsafe {
                    let function = transmute::<*const c_void, unsafe extern "C-unwind" fn($($ty),*) -> R::Raw>(code);
                    R::from_raw(guarded(|| function($($arg),*)))
                }
            }

            #[inline(always)]
            unsafe fn invoke_with<X>(code: *const c_void, ($($arg,)*): Self::Args, last: X) -> R {
                // SAFETY: as for `invoke`.
                unsafe {
                    let function = transmute::<*const c_void, unsafe extern "C-unwind" fn($($ty,)* X) -> R::Raw>(code);
                    R::from_raw(guarded(|| function($($arg,)* last)))
                }
            }
        }

        impl<R: Plain, $($ty: Argument + Plain),*> sealed::Convert for fn($($ty),*) -> R {
            #[inline]
            fn call_python(callable: &Object<'_>, ($($arg,)*): Self::Args) -> Result<R> {
                let arguments: &[Object<'_>] = &[$(IntoPython::into_python($arg, callable.py())?),*];
                callable.call(arguments)?.extract()
            }
        }
    };
    () => {
        signatures!(@one);
    };
    ($first:ident $first_arg:ident $($ty:ident $arg:ident)*) => {
        signatures!(@one $first $first_arg $($ty $arg)*);
        signatures!($($ty $arg)*);
    };
}
signatures!(A a B b C c D d E e F f G g H h I i J j K k L l M m N n O o P p);
