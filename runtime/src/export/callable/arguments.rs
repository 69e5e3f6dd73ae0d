//! The arguments of a call, and how they are matched to parameters.

use std::borrow::Cow;
use std::fmt;
use std::ptr::{NonNull, from_ref, null_mut};

use super::description::{DefaultValue, Description, ParameterKind as Kind};
use crate::error::{Error, Result};
use crate::ffi::{Py_ssize_t, PyObject};
use crate::interpreter::trampoline::trampoline;
use crate::object::{Object, Python, inline};

/// What a caller gave.
#[derive(Clone, Copy, Default)]
pub struct Arguments<'a, 'py> {
    pub(crate) positional: &'a [Object<'py>],
    /// The keywords' names.
    pub(crate) names: &'a [Object<'py>],
    /// One value for each name.
    pub(crate) values: &'a [Object<'py>],
}

impl<'a, 'py> Arguments<'a, 'py> {
    /// Each keyword's name and value.
    #[inline]
    pub(crate) fn keywords(self) -> impl Iterator<Item = (&'a Object<'py>, &'a Object<'py>)> {
        self.names.iter().zip(self.values)
    }
}

/// The tuple for `*args` and the dict for `**kwargs`, of a function that has them.
pub struct Variadics<'py> {
    args: Option<Object<'py>>,
    kwargs: Option<Object<'py>>,
}

impl Variadics<'_> {
    /// For a function that has neither.
    pub const NONE: Self = Self {
        args: None,
        kwargs: None,
    };
}

impl Description {
    /// Makes what [`bind`](Self::bind) needs for `*args` and `**kwargs`. It is `bind` that fills the dict.
    #[cfg(feature = "class")]
    pub(crate) fn variadics<'py>(
        &self,
        py: Python<'py>,
        given: Arguments<'_, 'py>,
    ) -> Result<Variadics<'py>> {
        let has = |kind| self.parameters.iter().any(|it| it.kind == kind);
        let extra = given.positional.get(self.positional..).unwrap_or_default();
        Ok(Variadics {
            args: (has(Kind::VarPositional).then(|| py.tuple(extra))).transpose()?,
            kwargs: (has(Kind::VarKeyword).then(|| py.empty_dict())).transpose()?,
        })
    }

    /// The object for each of the `N` parameters, or `None` where a Rust default applies.
    /// Of several faults in a call, it reports the one that Python would.
    #[inline(always)]
    pub(crate) fn bind<'a, 'py, const N: usize>(
        &'a self,
        py: Python<'py>,
        given: Arguments<'a, 'py>,
        variadics: &'a Variadics<'py>,
    ) -> Result<[Option<&'a Object<'py>>; N]> {
        let mut bound = if given.names.is_empty() && given.positional.len() <= self.positional {
            std::array::from_fn(|index| given.positional.get(index))
        } else {
            let mut bound = [None; N];
            self.assign(given.positional, given.keywords(), variadics, &mut bound)?;
            bound
        };
        for (index, object) in bound.iter_mut().enumerate() {
            if object.is_none() {
                let parameter = &self.parameters[index];
                *object = match (&parameter.default, parameter.kind) {
                    (Some(DefaultValue::Object(default)), _) => Some(default.bind(py)),
                    (Some(DefaultValue::Rust(_)), _) => None,
                    (None, Kind::VarPositional) => variadics.args.as_ref(),
                    (None, Kind::VarKeyword) => variadics.kwargs.as_ref(),
                    (None, _) => return Err(self.missing(index)),
                };
            }
        }
        Ok(bound)
    }

    /// Puts each argument in the place of its parameter.
    #[inline]
    fn assign<'a, 'py>(
        &self,
        positional: &'a [Object<'py>],
        keywords: impl Iterator<Item = (&'a Object<'py>, &'a Object<'py>)>,
        variadics: &Variadics<'py>,
        bound: &mut [Option<&'a Object<'py>>],
    ) -> Result<()> {
        let (limit, count) = (self.positional, positional.len());
        for (place, argument) in bound.iter_mut().zip(&positional[..count.min(limit)]) {
            *place = Some(argument);
        }
        for (name, value) in keywords {
            let index = name.as_str().ok().and_then(|name| {
                self.parameters.iter().position(|it| {
                    it.name == name
                        && matches!(it.kind, Kind::PositionalOrKeyword | Kind::KeywordOnly)
                })
            });
            let fault = match (index.and_then(|it| bound.get_mut(it)), &variadics.kwargs) {
                (Some(Some(_)), _) => "multiple values for",
                (None, None) => "an unexpected keyword",
                (Some(place), _) => {
                    *place = Some(value);
                    continue;
                }
                (None, Some(kwargs)) => {
                    kwargs.set_item(name, value)?;
                    continue;
                }
            };
            return Err(self.refusal(format_args!("got {fault} argument {name:?}")));
        }
        if count > limit && variadics.args.is_none() {
            let plural = if limit == 1 { "" } else { "s" };
            return Err(self.refusal(format_args!(
                "takes at most {limit} positional argument{plural} ({count} given)"
            )));
        }
        Ok(())
    }

    #[cold]
    pub(super) fn missing(&self, index: usize) -> Error {
        let name = &self.parameters[index].name;
        self.refusal(format_args!("missing required argument '{name}'"))
    }

    #[cold]
    fn refusal(&self, fault: fmt::Arguments<'_>) -> Error {
        Error::type_error(format!("{}() {fault}", self.full_name))
    }
}

/// Answers a vector call with `body`.
///
/// # Safety
/// The thread is attached, and `body` does not keep the token. `names` is a tuple or null. `start`
/// points at `count` objects and one more for each name; with no objects it may be null.
#[inline(always)]
pub(crate) unsafe fn vector_call<'py>(
    start: *const *mut PyObject,
    count: Py_ssize_t,
    names: *mut PyObject,
    body: impl FnOnce(Python<'py>, Arguments<'_, 'py>) -> Result<Object<'py>>,
) -> *mut PyObject {
    // SAFETY: the thread is attached, the tuple and the objects outlive the call, and `Object` is a
    // transparent pointer.
    unsafe {
        trampoline(null_mut(), |py| {
            let tuple;
            let names: &[_] = if names.is_null() {
                &[]
            } else {
                tuple = items(lent(py, &names))?;
                &tuple
            };
            let start = NonNull::new(start.cast_mut()).unwrap_or(NonNull::dangling());
            let (start, count) = (start.as_ptr().cast::<Object<'py>>(), count as usize);
            let given = Arguments {
                positional: std::slice::from_raw_parts(start, count),
                names,
                values: std::slice::from_raw_parts(start.add(count), names.len()),
            };
            body(py, given).map(Object::into_ptr)
        })
    }
}

/// An object that Python lends, without counting a reference.
///
/// # Safety
/// `pointer` is not null, and its object lives as long as the result is used.
#[inline(always)]
pub(crate) unsafe fn lent<'a, 'py>(_: Python<'py>, pointer: &'a *mut PyObject) -> &'a Object<'py> {
    // SAFETY: the object is alive for `'a`, and `Object` is a transparent pointer that is not null.
    unsafe { &*from_ref(pointer).cast() }
}

/// The items of a tuple, which are copied only on a build whose layout is unknown.
#[inline]
pub(crate) fn items<'a, 'py>(tuple: &'a Object<'py>) -> Result<Cow<'a, [Object<'py>]>> {
    match inline::tuple_items(tuple) {
        Some(items) => Ok(Cow::Borrowed(items)),
        None => tuple.extract().map(Cow::Owned),
    }
}
