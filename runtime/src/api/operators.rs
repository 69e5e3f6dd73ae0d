//! Python's comparisons and arithmetic.

use std::ffi::c_int;

use crate::api::IntoPython;
use crate::api::convert::sealed::Internal;
use crate::capi::CApi;
use crate::error::Result;
use crate::ffi;
use crate::object::{Object, Python};

impl<'py> Python<'py> {
    /// `NotImplemented`, with which a special method declines an operand.
    #[inline]
    pub fn not_implemented(self) -> Result<Object<'py>> {
        CApi::Py_NotImplemented(self)
    }
}

impl<'py> Object<'py> {
    #[inline]
    fn compare(&self, other: &Self, operator: c_int) -> Result<bool> {
        // Not `PyObject_RichCompareBool`, for which a NaN equals itself.
        CApi::PyObject_RichCompare(self.py(), self, other, operator)?.is_truthy()
    }

    /// `self ** other`.
    pub fn pow(&self, other: impl IntoPython<'py>) -> Result<Self> {
        let py = self.py();
        CApi::PyNumber_Power(py, self, &other.into_python(py)?, &py.none()?)
    }
}

macro_rules! comparisons {
    ($($method:ident $operator:tt $code:ident)*) => {
        impl<'py> Object<'py> {$(
            #[doc = concat!("`bool(self ", stringify!($operator), " other)`.")]
            #[inline]
            pub fn $method(&self, other: impl IntoPython<'py>) -> Result<bool> {
                other.lend(self.py(), |other| self.compare(other, ffi::$code), Internal)
            }
        )*}
    };
}
comparisons!(eq == Py_EQ  ne != Py_NE  lt < Py_LT  le <= Py_LE  gt > Py_GT  ge >= Py_GE);

macro_rules! binary {
    ($($method:ident $operator:literal $function:ident,)*) => {
        impl<'py> Object<'py> {$(
            #[doc = concat!("`self ", $operator, " other`.")]
            #[inline]
            pub fn $method(&self, other: impl IntoPython<'py>) -> Result<Self> {
                other.lend(self.py(), |other| CApi::$function(self.py(), self, other), Internal)
            }
        )*}
    };
}
binary! {
    plus "+" PyNumber_Add,
    sub "-" PyNumber_Subtract,
    mul "*" PyNumber_Multiply,
    matmul "@" PyNumber_MatrixMultiply,
    truediv "/" PyNumber_TrueDivide,
    floordiv "//" PyNumber_FloorDivide,
    modulo "%" PyNumber_Remainder,
    lshift "<<" PyNumber_Lshift,
    rshift ">>" PyNumber_Rshift,
    bitand "&" PyNumber_And,
    bitor "|" PyNumber_Or,
    bitxor "^" PyNumber_Xor,
}

macro_rules! unary {
    ($($method:ident $expression:literal $function:ident,)*) => {
        impl Object<'_> {$(
            #[doc = concat!("`", $expression, "`.")]
            pub fn $method(&self) -> Result<Self> {
                CApi::$function(self.py(), self)
            }
        )*}
    };
}
unary! {
    neg "-self" PyNumber_Negative,
    pos "+self" PyNumber_Positive,
    abs "abs(self)" PyNumber_Absolute,
    invert "~self" PyNumber_Invert,
}
