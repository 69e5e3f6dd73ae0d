//! What the sweeps can do with any wrapper's result.

use std::fmt::Debug;

use python_capi::Object;
use python_capi::ffi::Py_complex;

pub trait Outcome: Debug {
    fn for_each_object(&self, _: &mut dyn FnMut(&Object<'_>)) {}

    /// As `Debug`, but an object's `repr` holds its address, and so is left out.
    fn without_objects(&self) -> String {
        format!("{self:?}")
    }

    /// Follows each object's pointer to its type, which crashes if the debugging allocator has freed it.
    fn touch(&self) {
        self.for_each_object(&mut |object| drop(object.get_type().unwrap()));
    }
}

impl Outcome for Object<'_> {
    fn for_each_object(&self, visit: &mut dyn FnMut(&Object<'_>)) {
        visit(self);
    }
    fn without_objects(&self) -> String {
        "_".to_owned()
    }
}

impl<T: Outcome> Outcome for Option<T> {
    fn for_each_object(&self, visit: &mut dyn FnMut(&Object<'_>)) {
        self.iter().for_each(|inner| inner.for_each_object(visit));
    }
    fn without_objects(&self) -> String {
        format!("{:?}", self.as_ref().map(T::without_objects))
    }
}

macro_rules! tuples {
    ($(($($index:tt $element:ident),*))*) => {$(
        impl<$($element: Outcome),*> Outcome for ($($element,)*) {
            fn for_each_object(&self, _visit: &mut dyn FnMut(&Object<'_>)) {
                $(self.$index.for_each_object(_visit);)*
            }
            fn without_objects(&self) -> String {
                format!("{:?}", ($(self.$index.without_objects(),)*))
            }
        }
    )*};
}
tuples!(() (0 A, 1 B) (0 A, 1 B, 2 C) (0 A, 1 B, 2 C, 3 D));

macro_rules! plain {
    ($($ty:ty)*) => {$(impl Outcome for $ty {})*};
}
plain!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f64 String Py_complex);
