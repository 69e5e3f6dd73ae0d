//! Integers, floats and `bool`.

use std::ffi::c_long;
use std::mem::ManuallyDrop;
use std::num::NonZero;

use super::sequence::push_while;
use super::{FromPython, Internal, IntoPython, IsByte, TypeHint, numpy, or_expected};
use crate::capi::CApi;
use crate::error::{Error, Exception, Result};
use crate::object::{Object, Python, inline};

#[inline]
fn small_integer_reader<T: TryFrom<i64>>() -> Option<impl Fn(&Object<'_>) -> Option<T>> {
    let read = inline::int_reader()?;
    Some(move |object: &Object<'_>| T::try_from(read(object)?).ok())
}

/// Whether the object is sure to have no `__index__`.
#[inline]
fn is_no_integer(object: &Object<'_>) -> bool {
    // SAFETY: the thread is attached and the object is alive.
    let lacks_index = || match unsafe { raw!(PyIndex_Check(object.as_ptr())) } {
        Some(answer) => answer == 0,
        None => class_lacks_index(object),
    };
    !object.is_exactly(CApi::symbols().PyLong_Type()) && lacks_index()
}

/// For 3.7, which has no `PyIndex_Check`, and whose `PyNumber_Check` overlooks `__index__`.
#[cold]
fn class_lacks_index(object: &Object<'_>) -> bool {
    let has_index = object.get_type().and_then(|it| it.hasattr("__index__"));
    has_index.is_ok_and(|has_index| !has_index)
}

/// Whether the object is sure to have none of the methods that make a number of it.
#[inline]
fn is_no_number(object: &Object<'_>) -> bool {
    !object.is_exactly(CApi::symbols().PyFloat_Type())
        && CApi::PyNumber_Check(object.py(), object).is_ok_and(|is_number| !is_number)
}

/// The `int` of anything with `__index__`, which is being read as the integer type called `name`.
pub(super) fn index<'py>(object: &Object<'py>, name: &str) -> Result<Object<'py>> {
    let what = || ["an integer (", name, ")"].concat();
    // This spares Python the making of an exception that would be replaced.
    if is_no_integer(object) {
        return Err(Error::expected(&what(), object));
    }
    CApi::PyNumber_Index(object.py(), &numpy::scalar(object)?)
        .map_err(|error| or_expected(error, &what(), object))
}

/// Reads an `int`, or anything with `__index__`, as the integer type called `name`.
fn integer<T: TryFrom<i64> + TryFrom<i128> + TryFrom<u128>>(
    object: &Object<'_>,
    name: &str,
) -> Result<T> {
    let py = object.py();
    let indexed;
    let int = if object.is_exactly(CApi::symbols().PyLong_Type()) {
        object
    } else {
        indexed = index(object, name)?;
        &indexed
    };
    if let (value, 0) = CApi::PyLong_AsLongLongAndOverflow(py, int)?
        && let Ok(value) = T::try_from(value)
    {
        return Ok(value);
    }
    let refuse = |got: String| {
        Error::overflow_error(format!(
            "expected an integer that fits in {name}, got {got}"
        ))
    };
    match wide(int)? {
        (Some(value), _) => T::try_from(value).map_err(|_| refuse(value.to_string())),
        (_, Some(value)) => T::try_from(value).map_err(|_| refuse(value.to_string())),
        (None, None) => Err(refuse("one of more than 128 bits".to_owned())),
    }
}

/// The sign and digits of an `int` in hexadecimal, the one form that every version offers for any size.
pub(super) fn hexadecimal(int: &Object<'_>) -> Result<String> {
    // SAFETY: 16 is one of the four bases.
    let text = unsafe { CApi::PyNumber_ToBase(int.py(), int, 16) }?;
    Ok(text.as_str()?.replacen("0x", "", 1))
}

/// Reads an `int` of more than 64 bits.
#[cold]
fn wide(int: &Object<'_>) -> Result<(Option<i128>, Option<u128>)> {
    let text = hexadecimal(int)?;
    let signed = i128::from_str_radix(&text, 16).ok();
    Ok((signed, u128::from_str_radix(&text, 16).ok()))
}

#[cold]
fn from_decimal(py: Python<'_>, digits: String) -> Result<Object<'_>> {
    CApi::PyNumber_Long(py, &digits.into_python(py)?)
}

macro_rules! integers {
    ($($ty:ident $({ is_byte: $is_byte:item into: $into:item from: $from:item })?)*) => {$(
        impl<'py> IntoPython<'py> for $ty {
            const TYPE_HINT: TypeHint = TypeHint::new("int");

            #[inline]
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                #[allow(irrefutable_let_patterns, clippy::unnecessary_fallible_conversions, clippy::useless_conversion)]
                if let Ok(value) = c_long::try_from(self) {
                    CApi::PyLong_FromLong(py, value)
                } else if let Ok(value) = i64::try_from(self) {
                    CApi::PyLong_FromLongLong(py, value)
                } else if let Ok(value) = u64::try_from(self) {
                    CApi::PyLong_FromUnsignedLongLong(py, value)
                } else {
                    from_decimal(py, self.to_string())
                }
            }
            $($is_byte $into)?
        }

        impl<'py> FromPython<'py> for $ty {
            const TYPE_HINT: TypeHint = TypeHint::new("int");

            #[inline]
            fn refuses(object: &Object<'py>) -> bool {
                is_no_integer(object)
            }

            #[inline]
            fn from_python(object: &Object<'py>) -> Result<Self> {
                let value = small_integer_reader().and_then(|read| read(object));
                value.map_or_else(|| integer(object, stringify!($ty)), Ok)
            }

            #[inline]
            fn read_in_place(items: &[Object<'py>], values: &mut Vec<Self>, _: Internal) {
                push_while(items, values, small_integer_reader());
            }
            $($from)?
        }
    )*};
}

integers! {
    i8 i16 i32 i64 i128 isize u16 u32 u64 u128 usize
    u8 {
        is_byte: const IS_BYTE: IsByte = IsByte(true);
        into: fn sequence_into_python(items: impl Iterator<Item = Self>, py: Python<'py>, _: Internal) -> Result<Object<'py>> {
            CApi::PyBytes_FromStringAndSize(py, &Vec::from_iter(items))
        }
        from: fn vec_from_bytes(object: &Object<'py>, _: Internal) -> Option<Vec<Self>> {
            let symbols = CApi::symbols();
            if !object.is_a(symbols.PyBytes_Type()) && !object.is_a(symbols.PyByteArray_Type()) {
                return None;
            }
            // For a `bytearray` this takes a copy, which no other thread can resize.
            Some(CApi::PyBytes_FromObject(object.py(), object).ok()?.as_bytes().ok()?.to_vec())
        }
    }
}

macro_rules! non_zero {
    ($($ty:ty)*) => {$(
        impl<'py> IntoPython<'py> for NonZero<$ty> {
            const TYPE_HINT: TypeHint = TypeHint::new("int");

            #[inline]
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                self.get().into_python(py)
            }
        }

        impl<'py> IntoPython<'py> for &NonZero<$ty> {
            const TYPE_HINT: TypeHint = TypeHint::new("int");

            #[inline]
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                self.get().into_python(py)
            }
        }

        impl FromPython<'_> for NonZero<$ty> {
            const TYPE_HINT: TypeHint = TypeHint::new("int");

            #[inline]
            fn from_python(object: &Object<'_>) -> Result<Self> {
                Self::new(object.extract()?)
                    .ok_or_else(|| Error::value_error("expected an integer that is not zero, got 0"))
            }
        }
    )*};
}
non_zero!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl<'py> IntoPython<'py> for f64 {
    const TYPE_HINT: TypeHint = TypeHint::new("float");

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        CApi::PyFloat_FromDouble(py, self)
    }
}

impl<'py> IntoPython<'py> for f32 {
    const TYPE_HINT: TypeHint = TypeHint::new("float");

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        f64::from(self).into_python(py)
    }
}

/// Reads a real number as `float()` does, which may round it.
fn float(object: &Object<'_>) -> Result<f64> {
    let (py, symbols) = (object.py(), CApi::symbols());
    let is_builtin = object.is_a(symbols.PyFloat_Type()) || object.is_a(symbols.PyLong_Type());
    let scalar;
    let object = if is_builtin {
        object
    } else {
        scalar = numpy::scalar(object)?;
        &scalar
    };
    if !is_builtin && !may_be_real(object)? {
        return Err(Error::expected("a float", object));
    }
    match CApi::PyFloat_AsDouble(py, object) {
        Ok(value) => unless_overflowed(value, object),
        Err(error) if error.is(py, Exception::OverflowError) => Err(too_large(object)),
        Err(error) => Err(or_expected(error, "a float", object)),
    }
}

/// Gives `value`, which was read from `object`, unless it is infinite and `object` is not.
///
/// A `Decimal` or a `longdouble` that is too large becomes infinite, and raises nothing. An object
/// that cannot be ordered is no such number, and is taken at its word.
pub(super) fn unless_overflowed(value: f64, object: &Object<'_>) -> Result<f64> {
    if value.is_infinite() && object.ne(value)? && object.lt(0).is_ok() {
        return Err(too_large(object));
    }
    Ok(value)
}

fn too_large(object: &Object<'_>) -> Error {
    let got = object.type_name();
    Error::overflow_error(format!(
        "expected a number that fits in f64, got a larger {got}"
    ))
}

/// Complex numbers, dates, text and collections of one item can have a `__float__` too.
pub(super) fn may_be_real(object: &Object<'_>) -> Result<bool> {
    if let Some(kind) = numpy::scalar_kind(object)? {
        return Ok(matches!(kind, 'b' | 'i' | 'u' | 'f'));
    }
    // An array that is left after taking its scalar is a masked value, or has dimensions.
    let is_collection = numpy::is_array(object)? || object.len().is_ok();
    Ok(!is_collection && !object.is_a(CApi::symbols().PyComplex_Type()))
}

impl<'py> FromPython<'py> for f64 {
    const TYPE_HINT: TypeHint = TypeHint::new("float");

    #[inline]
    fn refuses(object: &Object<'py>) -> bool {
        is_no_number(object)
    }

    #[inline]
    fn from_python(object: &Object<'py>) -> Result<Self> {
        let value = inline::float_reader().and_then(|read| read(object));
        value.map_or_else(|| float(object), Ok)
    }

    #[inline]
    fn read_in_place(items: &[Object<'py>], values: &mut Vec<Self>, _: Internal) {
        push_while(items, values, inline::float_reader());
    }
}

impl FromPython<'_> for f32 {
    const TYPE_HINT: TypeHint = TypeHint::new("float");

    #[inline]
    fn refuses(object: &Object<'_>) -> bool {
        is_no_number(object)
    }

    fn from_python(object: &Object<'_>) -> Result<Self> {
        let value: f64 = object.extract()?;
        if value.is_finite() && (value as Self).is_infinite() {
            return Err(Error::overflow_error(format!(
                "expected a number that fits in f32, got {value:e}"
            )));
        }
        Ok(value as Self)
    }
}

impl<'py> IntoPython<'py> for bool {
    const TYPE_HINT: TypeHint = TypeHint::new("bool");

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        CApi::PyBool_FromLong(py, self.into())
    }

    #[inline(always)]
    fn lend<T>(
        self,
        py: Python<'py>,
        f: impl FnOnce(&Object<'py>) -> Result<T>,
        _: Internal,
    ) -> Result<T> {
        let symbols = CApi::symbols();
        let symbol = if self {
            symbols._Py_TrueStruct()
        } else {
            symbols._Py_FalseStruct()
        };
        // SAFETY: the symbol is an object that is never freed, and no reference is given back.
        f(&ManuallyDrop::new(unsafe {
            Object::from_non_null(py, symbol.untyped().get()?.cast())
        }))
    }
}

impl FromPython<'_> for bool {
    const TYPE_HINT: TypeHint = TypeHint::new("bool");

    #[inline]
    fn refuses(object: &Object<'_>) -> bool {
        is_no_number(object)
    }

    #[inline]
    fn from_python(object: &Object<'_>) -> Result<Self> {
        if object.is_exactly(CApi::symbols().PyBool_Type()) {
            return object.is_truthy();
        }
        // Comparing numpy's numbers gives its own bool, which is no subclass of Python's.
        let scalar = numpy::scalar(object)?;
        if scalar.is_exactly(CApi::symbols().PyBool_Type())
            || numpy::scalar_kind(&scalar)? == Some('b')
        {
            return scalar.is_truthy();
        }
        Err(Error::expected("a bool", object))
    }
}
