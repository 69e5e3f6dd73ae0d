//! Matching the arguments of a call to parameters.

use std::cell::OnceCell;
use std::fmt;
use std::sync::Arc;

use super::arguments::{Arguments, Keywords};
use super::description::{DefaultValue, Description, Parameter, ParameterKind as Kind};
use crate::api::name_cache::with_name;
use crate::capi::{CApi, plain};
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};
use crate::process;

/// The name of each parameter that a keyword can fill, as a `str`. Python interns the keywords that
/// it compiles, so those are found by address.
#[derive(Debug, Default)]
pub struct Names(process::OnceCell<Vec<(usize, Handle)>>);

impl Names {
    /// They are made for the first call that has a keyword.
    pub const fn new() -> Self {
        Self(process::OnceCell::new())
    }
}

/// Where a description keeps its [`Names`]. A constant cannot hold them.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum KeptNames {
    Static(fn() -> &'static Names),
    Shared(Arc<Names>),
    /// No keyword can fill a parameter.
    None,
}

/// The tuple for `*args` and the dict for `**kwargs`. Each is made only if it is needed.
#[derive(Default)]
pub struct Variadics<'py> {
    args: OnceCell<Object<'py>>,
    kwargs: OnceCell<Object<'py>>,
}

impl<'py> Variadics<'py> {
    /// The tuple, which is empty if no argument was left for it.
    #[cfg(feature = "class")]
    #[inline]
    pub fn args(&self, py: Python<'py>) -> Result<&Object<'py>> {
        get_or_make(&self.args, || py.tuple::<()>([]))
    }

    /// The dict, which is empty if no keyword was left for it.
    #[inline]
    pub fn kwargs(&self, py: Python<'py>) -> Result<&Object<'py>> {
        get_or_make(&self.kwargs, || py.empty_dict())
    }
}

#[inline]
fn get_or_make<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl Description {
    /// The object for each of the `N` parameters. It is `None` where a Rust default applies, and for
    /// `*args` or `**kwargs` that take nothing. Of several faults in a call, it reports the one that Python would.
    #[inline(always)]
    pub(crate) fn bind<'a, 'py, const N: usize>(
        &'a self,
        py: Python<'py>,
        given: Arguments<'a, 'py>,
        variadics: Option<&'a Variadics<'py>>,
    ) -> Result<[Option<&'a Object<'py>>; N]> {
        let (limit, count) = (self.positional, given.positional.len());
        let by_position = |index| given.positional.get(index).filter(|_| index < limit);
        let mut bound = match given.keywords {
            None => std::array::from_fn(by_position),
            Some(keywords) => {
                // An array of its own, so that the other can stay in registers.
                let mut bound = std::array::from_fn(by_position);
                self.bind_keywords(py, keywords, variadics, &mut bound)?;
                bound
            }
        };
        if count > limit {
            let takes_args =
                (self.parameters.get(limit)).is_some_and(|it| it.kind == Kind::VarPositional);
            let (Some(variadics), Some(place), true) =
                (variadics, bound.get_mut(limit), takes_args)
            else {
                return Err(self.too_many(count));
            };
            let tuple = || plain::tuple_of(py, given.positional[limit..].iter().cloned());
            *place = Some(get_or_make(&variadics.args, tuple)?);
        }
        for (index, object) in bound.iter_mut().enumerate() {
            if object.is_none() {
                let parameter = &self.parameters[index];
                *object = match (&parameter.default, parameter.kind) {
                    (Some(DefaultValue::Object(default)), _) => Some(default.bind(py)),
                    (Some(DefaultValue::Rust(_)), _)
                    | (_, Kind::VarPositional | Kind::VarKeyword) => None,
                    (None, _) => return Err(self.missing(index)),
                };
            }
        }
        Ok(bound)
    }

    /// Puts each keyword's value in the place of its parameter, or else in `**kwargs`.
    #[cold] // Not that it is rare: this keeps it from slowing the calls that have no keyword.
    fn bind_keywords<'a, 'py>(
        &self,
        py: Python<'py>,
        keywords: Keywords<'a, 'py>,
        variadics: Option<&'a Variadics<'py>>,
        bound: &mut [Option<&'a Object<'py>>],
    ) -> Result<()> {
        let names = self.names(py)?;
        keywords.for_each(py, |name, value| {
            let index = match names.iter().find(|(_, own)| own.bind(py).is(name)) {
                Some(&(index, _)) => Some(index),
                None if names.is_empty() => None,
                None => self.index_by_text(name),
            };
            match (index, variadics) {
                (Some(index), _) if bound[index].is_none() => bound[index] = Some(value),
                (None, Some(variadics))
                    if self
                        .parameters
                        .last()
                        .is_some_and(|it| it.kind == Kind::VarKeyword) =>
                {
                    let kwargs = bound[self.parameters.len() - 1].insert(variadics.kwargs(py)?);
                    CApi::PyDict_SetItem(py, kwargs, name, value)?;
                }
                _ => return Err(self.refuse_keyword(name, index.is_some())),
            }
            Ok(())
        })
    }

    #[inline(always)]
    fn names(&self, py: Python<'_>) -> Result<&[(usize, Handle)]> {
        let Names(cell) = match &self.names {
            KeptNames::Static(find) => find(),
            KeptNames::Shared(names) => names,
            KeptNames::None => return Ok(&[]),
        };
        match cell.get() {
            Some(names) => Ok(names),
            None => self
                .make_names(py)
                .map(|names| &**cell.get_or_init(|| names)),
        }
    }

    #[cold]
    fn make_names(&self, py: Python<'_>) -> Result<Vec<(usize, Handle)>> {
        let name = |(index, parameter): (usize, &Parameter)| {
            with_name(py, &parameter.name, |name| {
                Ok((index, Handle::new(name.clone())))
            })
        };
        self.by_keyword().map(name).collect()
    }

    /// The parameters that a keyword can fill, with their indexes.
    fn by_keyword(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        let all = self.parameters.iter().enumerate();
        all.filter(|(_, it)| matches!(it.kind, Kind::PositionalOrKeyword | Kind::KeywordOnly))
    }

    #[inline(never)]
    fn index_by_text(&self, name: &Object<'_>) -> Option<usize> {
        let name = name.as_str().ok()?;
        self.by_keyword()
            .find_map(|(index, it)| (it.name == name).then_some(index))
    }

    #[cold]
    fn refuse_keyword(&self, name: &Object<'_>, is_given_twice: bool) -> Error {
        let is_its_name = |it: &Parameter| name.as_str().is_ok_and(|name| it.name == name);
        let fault = match self.parameters.iter().find(|it| is_its_name(it)) {
            _ if is_given_twice => "multiple values for",
            Some(it) if it.kind == Kind::PositionalOnly => "a keyword for the positional-only",
            _ => "an unexpected keyword",
        };
        self.refusal(format_args!("got {fault} argument {name:?}"))
    }

    #[cold]
    fn too_many(&self, count: usize) -> Error {
        let (limit, plural) = (self.positional, if self.positional == 1 { "" } else { "s" });
        self.refusal(format_args!(
            "takes at most {limit} positional argument{plural} ({count} given)"
        ))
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
