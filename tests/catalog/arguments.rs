//! The values that the sweep can give each type of parameter.

use std::cell::RefCell;
use std::ffi::{CStr, CString};
use std::fmt::Debug;

use python_capi::ffi::{Py_complex, wchar_t};
use python_capi::{CApi, Object, Python, Result};

/// The objects of `values.py` or `races.py`.
pub struct Values<'py> {
    pub module: Object<'py>,
    pub labels: Vec<String>,
    makers: Vec<Object<'py>>,
    /// The objects made for the present call, each with its choice.
    pub made: RefCell<Vec<(usize, Object<'py>)>>,
}

/// Loads `NAME.py` of this folder.
pub fn load_module<'py>(py: Python<'py>, name: &str) -> Result<Object<'py>> {
    py.load_file(
        name,
        crate::support::root().join(format!("tests/catalog/{name}.py")),
    )
}

impl<'py> Values<'py> {
    pub fn load(py: Python<'py>) -> Result<Self> {
        Self::load_from(py, "values")
    }

    pub fn load_from(py: Python<'py>, name: &str) -> Result<Self> {
        let module = load_module(py, name)?;
        module.call_method("prepare", ())?;
        let table = module.getattr("VALUES")?;
        let labels = CApi::PyDict_Keys(py, &table)?.extract()?;
        let makers = CApi::PyDict_Values(py, &table)?
            .iter()?
            .collect::<Result<_>>()?;
        Ok(Self {
            module,
            labels,
            makers,
            made: RefCell::default(),
        })
    }

    pub fn py(&self) -> Python<'py> {
        self.module.py()
    }

    pub fn make(&self, choice: usize) -> Object<'py> {
        let object = self.makers[choice].call(()).unwrap();
        self.made.borrow_mut().push((choice, object.clone()));
        object
    }

    pub fn position(&self, label: &str) -> usize {
        self.labels
            .iter()
            .position(|known| known == label)
            .expect(label)
    }
}

/// A parameter's type. A choice is a position among its labels.
pub trait Argument<'a, 'py>: Sized {
    /// What must stay alive during the call.
    type Owner;
    fn labels(values: &Values<'py>) -> Vec<String>;
    fn count(values: &Values<'py>) -> usize {
        Self::labels(values).len()
    }
    fn make(values: &Values<'py>, choice: usize) -> Self::Owner;
    fn lend(owner: &'a mut Self::Owner) -> Self;
}

impl<'a, 'py> Argument<'a, 'py> for Python<'py> {
    type Owner = Self;
    fn labels(_: &Values<'py>) -> Vec<String> {
        vec!["py".to_owned()]
    }
    fn make(values: &Values<'py>, _: usize) -> Self {
        values.py()
    }
    fn lend(owner: &'a mut Self) -> Self {
        *owner
    }
}

impl<'a, 'py> Argument<'a, 'py> for &'a Object<'py> {
    type Owner = Object<'py>;
    fn labels(values: &Values<'py>) -> Vec<String> {
        values.labels.clone()
    }
    fn count(values: &Values<'py>) -> usize {
        values.labels.len()
    }
    fn make(values: &Values<'py>, choice: usize) -> Object<'py> {
        values.make(choice)
    }
    fn lend(owner: &'a mut Object<'py>) -> Self {
        owner
    }
}

impl<'a, 'py> Argument<'a, 'py> for Object<'py> {
    type Owner = Self;
    fn labels(values: &Values<'py>) -> Vec<String> {
        values.labels.clone()
    }
    fn count(values: &Values<'py>) -> usize {
        values.labels.len()
    }
    fn make(values: &Values<'py>, choice: usize) -> Self {
        values.make(choice)
    }
    fn lend(owner: &'a mut Self) -> Self {
        owner.clone()
    }
}

const OBJECT_SLICES: [&[&str]; 3] = [&[], &["list"], &["raiser", "dict", "huge int"]];

impl<'a, 'py> Argument<'a, 'py> for &'a [Object<'py>] {
    type Owner = Vec<Object<'py>>;
    fn labels(_: &Values<'py>) -> Vec<String> {
        labels(&OBJECT_SLICES)
    }
    fn make(values: &Values<'py>, choice: usize) -> Self::Owner {
        OBJECT_SLICES[choice]
            .iter()
            .map(|label| values.make(values.position(label)))
            .collect()
    }
    fn lend(owner: &'a mut Self::Owner) -> Self {
        owner
    }
}

impl<'a, 'py, T: Argument<'a, 'py>> Argument<'a, 'py> for Option<T> {
    type Owner = Option<T::Owner>;
    fn labels(values: &Values<'py>) -> Vec<String> {
        T::labels(values)
            .into_iter()
            .chain(["absent".to_owned()])
            .collect()
    }
    fn make(values: &Values<'py>, choice: usize) -> Self::Owner {
        (choice < T::count(values)).then(|| T::make(values, choice))
    }
    fn lend(owner: &'a mut Self::Owner) -> Self {
        owner.as_mut().map(T::lend)
    }
}

fn labels(choices: &[impl Debug]) -> Vec<String> {
    choices.iter().map(|choice| format!("{choice:?}")).collect()
}

/// Types whose values need no Python. Each is copied to the heap, where an overrun can be seen.
macro_rules! plain {
    ($($ty:ty = $choices:expr => $owner:ty, $own:expr, $lend:expr;)*) => {$(
        impl<'a, 'py> Argument<'a, 'py> for $ty {
            type Owner = $owner;
            fn labels(_: &Values<'py>) -> Vec<String> {
                labels(&$choices)
            }
            fn count(_: &Values<'py>) -> usize {
                $choices.len()
            }
            fn make(_: &Values<'py>, choice: usize) -> $owner {
                $own($choices[choice])
            }
            fn lend(owner: &'a mut $owner) -> Self {
                $lend(owner)
            }
        }
    )*};
}

const STRINGS: [&CStr; 14] = [
    c"real",
    c"",
    c"math",
    c"verbose",
    c"utf-8",
    c"cp1252",
    c"rot13",
    c"strict",
    c"replace",
    c"1 + 1",
    c"made.Class",
    c"__hello__",
    c"i",
    c"\xff%s%n",
];
const BYTES: [&[u8]; 7] = [
    b"12",
    b"",
    b"a\0\0\0",
    b"\xff\xfe\0\xd8\0",
    b"\\u12\\",
    b"\\777\\q",
    b"+A\xe2\x82",
];
const WIDE: [&[wchar_t]; 5] = [
    &[49, 50],
    &[],
    &[0xe9, 0, 0xd800],
    &[wchar_t::MAX],
    &[wchar_t::MIN, !0],
];
const LENGTHS: [usize; 4] = [64, 0, 1, 2];

plain! {
    &'a CStr = STRINGS => CString, CString::from, |text: &'a mut CString| text.as_c_str();
    &'a [u8] = BYTES => Vec<u8>, Vec::from, Vec::as_mut_slice;
    &'a [wchar_t] = WIDE => Vec<wchar_t>, Vec::from, Vec::as_mut_slice;
}

/// Buffers for C to fill. They start as digits, since a few functions only read them.
macro_rules! buffers {
    ($($element:ty)*) => {
        plain! {$(
            &'a mut [$element] = LENGTHS => Vec<$element>, |n| vec![49; n], Vec::as_mut_slice;
        )*}
    };
}
buffers!(u8 u16 i32 u32);

macro_rules! numbers {
    ($($ty:ty = $choices:expr;)*) => {
        plain! {$($ty = $choices => $ty, std::convert::identity, |number: &mut $ty| *number;)*}
    };
}
numbers! {
    i32 = [0, 1, 2, -1, 5, 10, 256, 257, 258, i32::MAX, i32::MIN];
    i64 = [0, 1, -1, 300, i64::MAX, i64::MIN];
    isize = [0, 1, 2, -1, -2, 300, isize::MAX, isize::MIN];
    u32 = [0, 1, 9, 49, 0xd800, 0x11_0000, u32::MAX];
    u64 = [0, 1, 300, u64::MAX];
    usize = [0, 1, 300, usize::MAX];
    f64 = [2.5, -0.0, 1e300, f64::NAN, f64::INFINITY];
    Py_complex = [Py_complex { real: 1.0, imag: f64::NAN }];
}
