//! The macros of `datetime.h` that read fields. Its constructors are in the catalog.
#![allow(non_snake_case)]

use std::ffi::{CStr, c_int};

use crate::capi::catalog::offsets;
use crate::capi::offsets::Offset;
use crate::capi::wrapper::{borrowed, wrong_type};
use crate::capi::{CApi, plain};
use crate::error::{Builtin, Result};
use crate::ffi::PyObject;
use crate::object::{Object, Python};

/// How a number is kept in a member.
enum Stored {
    /// As so many bytes, high one first, from this position in an array.
    Bytes {
        from: usize,
        count: usize,
    },
    Int,
}

/// One attribute of an object whose type has been checked.
struct Attribute<'a, 'py> {
    object: &'a Object<'py>,
    class: Object<'py>,
    name: &'static CStr,
}

impl<'a, 'py> Attribute<'a, 'py> {
    fn of(
        object: &'a Object<'py>,
        class: Builtin,
        name: &'static CStr,
        function: &str,
    ) -> Result<Self> {
        let class = class(object.py())?;
        if !object.is_of(&class) {
            return Err(wrong_type(&class.class_name(), object, function, "object"));
        }
        Ok(Self {
            object,
            class,
            name,
        })
    }

    /// Where a member is, unless this is a debug build or one whose offsets are not known.
    fn member(&self, offset: &Offset) -> Option<*const u8> {
        let offset = offset
            .get()
            .filter(|_| !self.object.py().library().is_debug())?;
        Some(self.object.as_ptr().wrapping_byte_add(offset).cast())
    }

    /// Asks the base type's own descriptor, so that a subclass's property makes no difference.
    fn by_call(&self) -> Result<Object<'py>> {
        let descriptor = plain::attribute(&self.class, self.name)?;
        plain::call(&plain::attribute(&descriptor, c"__get__")?, &[self.object])
    }

    /// # Safety
    /// `offset` is a member of the checked type, which holds the number as `stored` says.
    unsafe fn number(&self, offset: &Offset, stored: Stored) -> Result<c_int> {
        let Some(member) = self.member(offset) else {
            // Every one of these attributes is made from an `int`.
            return Ok(CApi::PyLong_AsLong(self.object.py(), &self.by_call()?)? as c_int);
        };
        // SAFETY: the caller vouches that the member holds the number as `stored` says, and these
        // objects never change.
        Ok(unsafe {
            match stored {
                Stored::Int => member.cast::<c_int>().read(),
                Stored::Bytes { from, count } => {
                    std::slice::from_raw_parts(member.add(from), count)
                        .iter()
                        .fold(0, |number, &byte| number << 8 | c_int::from(byte))
                }
            }
        })
    }

    /// # Safety
    /// `offset` is the `tzinfo` of the checked type.
    unsafe fn time_zone(&self, offset: &Offset) -> Result<Object<'py>> {
        let (Some(is_aware), Some(member)) =
            (self.member(&offsets::HAS_TZINFO), self.member(offset))
        else {
            return self.by_call();
        };
        let py = self.object.py();
        // SAFETY: the caller vouches that the member is the `tzinfo`. A naive object ends before
        // the member, which is then not read.
        let zone = unsafe {
            (is_aware.read() != 0).then(|| borrowed(py, member.cast::<*mut PyObject>().read()))
        };
        zone.flatten().map_or_else(|| py.none(), Ok)
    }
}

macro_rules! accessors {
    ($($class:ident $what:literal { $($name:ident $attribute:literal -> $output:ty = $read:ident($offset:ident $(, $stored:expr)?),)* })*) => {
        impl CApi {$($(
            #[doc = concat!("The attribute of this name, as a `datetime.", $what, "` stores it. Any other object is a `TypeError`.")]
            pub fn $name<'py>(_py: Python<'py>, object: &Object<'py>) -> Result<$output> {
                let attribute = Attribute::of(object, Self::$class, $attribute, stringify!($name))?;
                // SAFETY: each row below names a member of its own type.
                unsafe { attribute.$read(&offsets::$offset $(, $stored)?) }
            }
        )*)*}
    };
}

const fn bytes(from: usize, count: usize) -> Stored {
    Stored::Bytes { from, count }
}

accessors! {
    PyDateTime_DateType "date" {
        PyDateTime_GET_YEAR c"year" -> c_int = number(DATE_DATA, bytes(0, 2)),
        PyDateTime_GET_MONTH c"month" -> c_int = number(DATE_DATA, bytes(2, 1)),
        PyDateTime_GET_DAY c"day" -> c_int = number(DATE_DATA, bytes(3, 1)),
    }
    PyDateTime_DateTimeType "datetime" {
        PyDateTime_DATE_GET_HOUR c"hour" -> c_int = number(DATETIME_DATA, bytes(4, 1)),
        PyDateTime_DATE_GET_MINUTE c"minute" -> c_int = number(DATETIME_DATA, bytes(5, 1)),
        PyDateTime_DATE_GET_SECOND c"second" -> c_int = number(DATETIME_DATA, bytes(6, 1)),
        PyDateTime_DATE_GET_MICROSECOND c"microsecond" -> c_int = number(DATETIME_DATA, bytes(7, 3)),
        PyDateTime_DATE_GET_FOLD c"fold" -> c_int = number(DATETIME_FOLD, bytes(0, 1)),
        PyDateTime_DATE_GET_TZINFO c"tzinfo" -> Object<'py> = time_zone(DATETIME_TZINFO),
    }
    PyDateTime_TimeType "time" {
        PyDateTime_TIME_GET_HOUR c"hour" -> c_int = number(TIME_DATA, bytes(0, 1)),
        PyDateTime_TIME_GET_MINUTE c"minute" -> c_int = number(TIME_DATA, bytes(1, 1)),
        PyDateTime_TIME_GET_SECOND c"second" -> c_int = number(TIME_DATA, bytes(2, 1)),
        PyDateTime_TIME_GET_MICROSECOND c"microsecond" -> c_int = number(TIME_DATA, bytes(3, 3)),
        PyDateTime_TIME_GET_FOLD c"fold" -> c_int = number(TIME_FOLD, bytes(0, 1)),
        PyDateTime_TIME_GET_TZINFO c"tzinfo" -> Object<'py> = time_zone(TIME_TZINFO),
    }
    PyDateTime_DeltaType "timedelta" {
        PyDateTime_DELTA_GET_DAYS c"days" -> c_int = number(DELTA_DAYS, Stored::Int),
        PyDateTime_DELTA_GET_SECONDS c"seconds" -> c_int = number(DELTA_SECONDS, Stored::Int),
        PyDateTime_DELTA_GET_MICROSECONDS c"microseconds" -> c_int = number(DELTA_MICROSECONDS, Stored::Int),
    }
}
