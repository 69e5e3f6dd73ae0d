//! What the sweeps can do with any wrapper's result.

use std::fmt::Debug;

use python_capi::Object;
use python_capi::ffi::Py_complex;

pub trait Outcome: Debug {
    /// Follows each object's pointer to its type, which crashes if the debugging allocator has freed it.
    fn touch(&self) {}
}

impl Outcome for Object<'_> {
    fn touch(&self) {
        self.get_type().unwrap();
    }
}

impl<T: Outcome> Outcome for Option<T> {
    fn touch(&self) {
        self.iter().for_each(T::touch);
    }
}

macro_rules! tuples {
    ($(($($index:tt $element:ident),*))*) => {$(
        impl<$($element: Outcome),*> Outcome for ($($element,)*) {
            fn touch(&self) {
                $(self.$index.touch();)*
            }
        }
    )*};
}
tuples!(() (0 A, 1 B) (0 A, 1 B, 2 C) (0 A, 1 B, 2 C, 3 D));

macro_rules! plain {
    ($($ty:ty)*) => {$(impl Outcome for $ty {})*};
}
plain!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f64 String Py_complex);
