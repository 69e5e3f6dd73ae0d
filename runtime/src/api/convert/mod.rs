//! Rust values to Python objects and back.

#[cfg(feature = "num-bigint")]
mod big_integer;
mod complex;
#[cfg(any(feature = "rust_decimal", feature = "serde"))]
mod decimal;
mod extract;
mod ip_address;
pub(crate) mod map;
mod number;
mod numpy;
mod pointer;
pub(crate) mod sequence;
mod sequence_like;
#[cfg(feature = "serde")]
pub(crate) mod serde;
mod text;
mod time;
pub(crate) mod tuple;
pub(crate) mod type_hint;
#[cfg(any(feature = "serde", feature = "uuid"))]
mod uuid;

pub use complex::Complex;
pub use extract::Extract;
pub use type_hint::TypeHint;

use crate::capi::CApi;
use crate::error::{Error, Exception, Result};
use crate::object::{Handle, Object, Python};
use sealed::{Internal, IsByte, IsTuple};

pub(crate) mod sealed {
    /// A parameter that no other crate can name, so that none can call or override its method.
    #[derive(Clone, Copy)]
    pub struct Internal;

    /// The type of a constant that no other crate can override.
    pub struct IsByte(pub(crate) bool);

    /// As `IsByte`.
    pub struct IsTuple(pub(crate) bool);
}

/// A value that can become a Python object.
///
/// | Rust | Python |
/// |---|---|
/// | integers, floats, `bool`, `()` | `int`, `float`, `bool`, `None` |
/// | `str`, `String`, `char`, `Path`, `OsStr` | `str` |
/// | `[u8]`, `Vec<u8>` | `bytes` |
/// | other slices, arrays and `Vec`; tuples | `list`; `tuple` |
/// | `HashMap`, `BTreeMap`; `HashSet`, `BTreeSet` | `dict`; `set` |
/// | `Option<T>` | `None`, or what `T` becomes |
/// | `Duration`; `SystemTime` | `timedelta`; `datetime` in UTC. Both are cut to microseconds |
///
/// ```
/// use python_capi::{IntoPython, Object, Python, Result};
///
/// struct Point(f64, f64);
///
/// impl<'py> IntoPython<'py> for Point {
///     fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
///         py.dict([("x", self.0), ("y", self.1)])
///     }
/// }
/// ```
pub trait IntoPython<'py>: Sized {
    /// The type of the object, in a stub. It is `typing.Any` unless you say.
    const TYPE_HINT: TypeHint = TypeHint::ANY;

    /// Whether a sequence of this type becomes `bytes`.
    #[doc(hidden)]
    const IS_BYTE: IsByte = IsByte(false);

    /// Whether this is a Rust tuple, which is several arguments of an exception.
    #[doc(hidden)]
    const IS_TUPLE: IsTuple = IsTuple(false);

    /// Makes the object.
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>>;

    /// Calls `f` with the object. A reference to one is passed on, with no change of its count.
    #[doc(hidden)]
    #[inline(always)]
    fn lend<T>(
        self,
        py: Python<'py>,
        f: impl FnOnce(&Object<'py>) -> Result<T>,
        _: Internal,
    ) -> Result<T> {
        f(&self.into_python(py)?)
    }

    /// As `lend`, for a key, which is cached if it is a `&str` that keeps coming.
    #[doc(hidden)]
    #[inline(always)]
    fn lend_as_key<T>(
        self,
        py: Python<'py>,
        f: impl FnOnce(&Object<'py>) -> Result<T>,
        _: Internal,
    ) -> Result<T> {
        self.lend(py, f, Internal)
    }

    /// What a sequence of this type becomes, which is `bytes` for `u8`.
    #[doc(hidden)]
    #[inline]
    fn sequence_into_python(
        items: impl Iterator<Item = Self>,
        py: Python<'py>,
        _: Internal,
    ) -> Result<Object<'py>> {
        py.list(items)
    }
}

/// A value that can be read from a Python object, with [`Object::extract`].
///
/// The types are those of [`IntoPython`]. Nothing is coerced silently: a `float` is not an
/// integer, an `int` is not a `bool`, and a `str` is not a sequence. An error names what was
/// expected, what came, and where in a collection. Return [`Error::type_error`] or
/// [`Error::value_error`] from your own implementation, and collections add the place to it.
///
/// ```
/// use python_capi::{FromPython, Object, Result};
///
/// struct Point(f64, f64);
///
/// impl FromPython<'_> for Point {
///     fn from_python(object: &Object<'_>) -> Result<Self> {
///         Ok(Point(object.getattr("x")?.extract()?, object.getattr("y")?.extract()?))
///     }
/// }
/// ```
pub trait FromPython<'py>: Sized {
    /// The type of the objects that are accepted, in a stub. It is `typing.Any` unless you say.
    const TYPE_HINT: TypeHint = TypeHint::ANY;

    /// Reads the value.
    fn from_python(object: &Object<'py>) -> Result<Self>;

    /// Whether reading `object` is sure to be a `TypeError`, so that an operator can decline it with no message.
    #[doc(hidden)]
    #[inline]
    fn refuses(_object: &Object<'py>) -> bool {
        false
    }

    /// Pushes the values of the first `items`, as far as `values` has room and they can be read
    /// without running Python code or detaching.
    #[doc(hidden)]
    #[inline]
    fn read_in_place(_items: &[Object<'py>], _values: &mut Vec<Self>, _: Internal) {}

    /// A whole `Vec` from `bytes`, for `u8`.
    #[doc(hidden)]
    #[inline]
    fn vec_from_bytes(_object: &Object<'py>, _: Internal) -> Option<Vec<Self>> {
        None
    }
}

impl Object<'_> {
    /// `isinstance(self, collections.abc.Mapping)`.
    pub fn is_mapping(&self) -> Result<bool> {
        map::is_mapping(self)
    }

    /// `isinstance(self, collections.abc.Sequence)`. A `str` is one, and an ndarray is not.
    pub fn is_sequence(&self) -> Result<bool> {
        let symbols = CApi::symbols();
        Ok(self.is_a(symbols.PyList_Type())
            || self.is_a(symbols.PyTuple_Type())
            || map::is_abstract(self, "Sequence")?)
    }
}

impl<'py> IntoPython<'py> for Object<'py> {
    #[inline]
    fn into_python(self, _py: Python<'py>) -> Result<Object<'py>> {
        Ok(self)
    }
}

impl<'py> IntoPython<'py> for &Object<'py> {
    #[inline]
    fn into_python(self, _py: Python<'py>) -> Result<Object<'py>> {
        Ok(self.clone())
    }

    #[inline(always)]
    fn lend<T>(
        self,
        _py: Python<'py>,
        f: impl FnOnce(&Object<'py>) -> Result<T>,
        _: Internal,
    ) -> Result<T> {
        f(self)
    }
}

impl<'py> FromPython<'py> for Object<'py> {
    #[inline]
    fn from_python(object: &Object<'py>) -> Result<Self> {
        Ok(object.clone())
    }

    #[inline]
    fn read_in_place(items: &[Object<'py>], values: &mut Vec<Self>, _: Internal) {
        values.extend_from_slice(items);
    }
}

impl<'py> IntoPython<'py> for Handle {
    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(self.into_object(py))
    }
}

impl<'py> IntoPython<'py> for &Handle {
    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        Ok(self.bind(py).clone())
    }
}

impl FromPython<'_> for Handle {
    #[inline]
    fn from_python(object: &Object<'_>) -> Result<Self> {
        Ok(object.clone().unbind())
    }
}

impl<'py> IntoPython<'py> for () {
    const TYPE_HINT: TypeHint = TypeHint::NONE;
    const IS_TUPLE: IsTuple = IsTuple(true);

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        py.none()
    }
}

impl FromPython<'_> for () {
    const TYPE_HINT: TypeHint = TypeHint::NONE;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        if object.is_none() || numpy::scalar(object)?.is_none() {
            Ok(())
        } else {
            Err(Error::expected("None", object))
        }
    }
}

impl<'py, T: IntoPython<'py>> IntoPython<'py> for Option<T> {
    const TYPE_HINT: TypeHint = TypeHint::union(&[T::TYPE_HINT, TypeHint::NONE]);

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        self.map_or_else(|| py.none(), |value| value.into_python(py))
    }
}

impl<'a, 'py, T> IntoPython<'py> for &'a Option<T>
where
    &'a T: IntoPython<'py>,
{
    const TYPE_HINT: TypeHint = TypeHint::union(&[<&'a T>::TYPE_HINT, TypeHint::NONE]);

    #[inline]
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        self.as_ref().into_python(py)
    }
}

impl<'py, T: FromPython<'py>> FromPython<'py> for Option<T> {
    const TYPE_HINT: TypeHint = TypeHint::union(&[T::TYPE_HINT, TypeHint::NONE]);

    #[inline]
    fn refuses(object: &Object<'py>) -> bool {
        !object.is_none() && T::refuses(object) && numpy::is_no_array(object)
    }

    #[inline]
    fn from_python(object: &Object<'py>) -> Result<Self> {
        if object.is_none() {
            return Ok(None);
        }
        object.extract().map(Some).or_else(|error| {
            let holds_none = numpy::scalar(object)?.is_none();
            holds_none.then_some(None).ok_or(error)
        })
    }
}

/// Turns Python's own `TypeError` into one that names what was expected and can take a place.
#[cold]
fn or_expected(error: Error, what: &str, got: &Object<'_>) -> Error {
    if error.is(got.py(), Exception::TypeError) {
        Error::expected(what, got)
    } else {
        error
    }
}

/// Implements the conversion of `&T` by copying.
macro_rules! by_reference {
    ($($ty:ty),*) => {$(
        impl<'py> IntoPython<'py> for &$ty {
            const TYPE_HINT: TypeHint = <$ty as IntoPython>::TYPE_HINT;
            const IS_BYTE: IsByte = <$ty>::IS_BYTE;

            #[inline]
            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                (*self).into_python(py)
            }

            #[inline]
            fn sequence_into_python(items: impl Iterator<Item = Self>, py: Python<'py>, internal: Internal) -> Result<Object<'py>> {
                <$ty>::sequence_into_python(items.copied(), py, internal)
            }
        }
    )*};
}
by_reference!(
    i8,
    i16,
    i32,
    i64,
    i128,
    isize,
    u8,
    u16,
    u32,
    u64,
    u128,
    usize,
    f32,
    f64,
    bool,
    char,
    (),
    &str,
    Complex,
    std::net::IpAddr,
    std::net::Ipv4Addr,
    std::net::Ipv6Addr,
    std::time::Duration,
    std::time::SystemTime
);
#[cfg(feature = "chrono")]
by_reference!(
    chrono::NaiveDate,
    chrono::NaiveTime,
    chrono::NaiveDateTime,
    chrono::TimeDelta,
    chrono::FixedOffset,
    chrono::Utc
);
#[cfg(feature = "jiff")]
by_reference!(
    jiff::civil::Date,
    jiff::civil::Time,
    jiff::civil::DateTime,
    jiff::SignedDuration,
    jiff::Timestamp,
    jiff::tz::Offset
);
#[cfg(feature = "rust_decimal")]
by_reference!(rust_decimal::Decimal);
#[cfg(feature = "uuid")]
by_reference!(::uuid::Uuid);
