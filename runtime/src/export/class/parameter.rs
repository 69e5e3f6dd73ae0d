//! How generated code converts an argument: as its type says, or else by cloning a class's value.
//!
//! A class does not implement `FromPython` itself, so that its author can.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use super::borrow::Claim;
use super::borrowed::Checked;
use super::lock::{Lock, Section};
use super::{Class, Ref};
use crate::api::convert::type_hint::Form;
use crate::api::{FromPython, TypeHint};
use crate::error::Result;
use crate::export::callable::conversion::Argument;
use crate::object::Object;

/// The conversion to `T`. Unless that is an [`Argument`], a call of a method finds [`ByCloning`]'s.
pub struct Conversion<'a, 'py, T>(PhantomData<fn(&'a Object<'py>) -> T>);

impl<T> Conversion<'_, '_, T> {
    /// The conversion to a type that is named.
    pub const NEW: Self = Self(PhantomData);

    /// The conversion to the type of the field that the function picks.
    #[inline(always)]
    pub fn to_field<S>(_: fn(&S) -> &T) -> Self {
        Self::NEW
    }
}

impl<'a, 'py, T: Argument<'a, 'py>> Conversion<'a, 'py, T> {
    /// Converts the argument.
    #[inline(always)]
    pub fn convert(self, object: &'a Object<'py>) -> Result<T> {
        T::from_argument(object)
    }

    /// Whether that is sure to be a `TypeError`.
    #[inline(always)]
    pub fn refuses(self, object: &Object<'py>) -> bool {
        T::refuses(object)
    }

    /// The parameter's type in a stub.
    pub fn hint(self) -> TypeHint {
        T::TYPE_HINT
    }
}

/// See [`Conversion`].
pub trait ByCloning<'py, T>: Sized {
    /// Converts the argument.
    #[inline(always)]
    fn convert(self, object: &Object<'py>) -> Result<T>
    where
        T: Cloned<'py>,
    {
        object.extract().map(T::unwrap)
    }

    /// Whether that is sure to be a `TypeError`.
    #[inline(always)]
    fn refuses(self, object: &Object<'py>) -> bool
    where
        T: Cloned<'py>,
    {
        <T::Wrapped as FromPython<'py>>::refuses(object)
    }

    /// The parameter's type in a stub.
    fn hint(self) -> TypeHint
    where
        T: Cloned<'py>,
    {
        <T::Wrapped as FromPython<'py>>::TYPE_HINT
    }
}

impl<'py, T> ByCloning<'py, T> for Conversion<'_, 'py, T> {}

/// A hint that cannot be worked out in a constant.
pub const fn lazy_hint(hint: fn() -> TypeHint) -> TypeHint {
    TypeHint(Form::Lazy(hint))
}

/// A class that is `Clone`, or a collection of such.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a Python function",
    note = "a parameter implements `FromPython`, or is `&str`, `&[u8]` or `&Object`; take a class as `&T` or `Ref<T>`, or by value if it is `Clone`"
)]
pub trait Cloned<'py> {
    /// The same type, with each class in a [`CloneOf`].
    type Wrapped: FromPython<'py>;

    /// Takes the values out.
    fn unwrap(wrapped: Self::Wrapped) -> Self;
}

/// A clone of the value in an instance.
pub struct CloneOf<T>(T);

impl<'py, T: Class + Clone> FromPython<'py> for CloneOf<T> {
    const TYPE_HINT: TypeHint = <Ref<'py, T> as FromPython<'py>>::TYPE_HINT;

    #[inline]
    fn refuses(object: &Object<'py>) -> bool {
        Checked::<&T>::new(object).is_none()
    }

    #[inline]
    fn from_python(object: &Object<'py>) -> Result<Self> {
        let (instance, mut section) = (Checked::<&T>::require(object)?, Section::uninit());
        // SAFETY: the lock and then the claim end in this function, while the object lives.
        unsafe {
            let _lock = Lock::new(&mut section, [instance.to_lock()]);
            let claim = Claim::new();
            Checked::<&T>::assume(object)
                .borrow(&claim)
                .cloned()
                .map(Self)
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Class + Clone> Cloned<'_> for T {
    type Wrapped = CloneOf<T>;

    #[inline]
    fn unwrap(wrapped: CloneOf<T>) -> T {
        wrapped.0
    }
}

macro_rules! collections {
    ($([$($parameter:tt)*] $ty:ty: $wrapped:ty, |$name:ident| $unwrap:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'py, T: Cloned<'py>, $($parameter)*> Cloned<'py> for $ty {
            type Wrapped = $wrapped;

            fn unwrap($name: $wrapped) -> Self {
                $unwrap
            }
        }
    )*};
}

collections! {
    [] Option<T>: Option<T::Wrapped>, |it| it.map(T::unwrap);
    [] Vec<T>: Vec<T::Wrapped>, |it| it.into_iter().map(T::unwrap).collect();
    [const N: usize] [T; N]: [T::Wrapped; N], |it| it.map(T::unwrap);
    [K: FromPython<'py> + Ord] BTreeMap<K, T>: BTreeMap<K, T::Wrapped>,
        |it| it.into_iter().map(|(key, value)| (key, T::unwrap(value))).collect();
    [K: FromPython<'py> + Eq + Hash, S: BuildHasher + Default] HashMap<K, T, S>: HashMap<K, T::Wrapped, S>,
        |it| it.into_iter().map(|(key, value)| (key, T::unwrap(value))).collect();
}
