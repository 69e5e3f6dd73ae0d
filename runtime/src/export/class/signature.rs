//! The parameters of an exported function, and the matching of a call to them.

use crate::error::{Error, Result};
use crate::export::function::arguments::{self, Arguments};
use crate::export::function::signature::{heading, with_default};
use crate::export::stub::description::{Member, Parameter, ParameterKind as Kind, Role};
use crate::object::{Object, Python};

/// A function, or a member of a class.
pub struct Signature {
    /// Its name in messages, such as `Counter.add`.
    pub(super) name: &'static str,
    pub(super) member: Member,
    /// How many parameters can be given by position.
    pub(super) positional: usize,
}

impl Signature {
    /// `name` is the name in messages.
    pub const fn new(name: &'static str, member: Member) -> Self {
        let mut positional = 0;
        while positional < member.parameters.len()
            && matches!(
                member.parameters[positional].kind,
                Kind::PositionalOnly | Kind::PositionalOrKeyword
            )
        {
            positional += 1;
        }
        Self {
            name,
            member,
            positional,
        }
    }

    #[inline]
    fn index_of(&self, keyword: &str) -> Option<usize> {
        self.member.parameters.iter().position(|parameter| {
            parameter.name == keyword
                && matches!(
                    parameter.kind,
                    Kind::PositionalOrKeyword | Kind::KeywordOnly
                )
        })
    }

    /// Puts each argument into the slot of its parameter. There is no `*args` or `**kwargs`.
    #[inline]
    pub(super) fn assign<'a, 'py>(
        &self,
        given: Arguments<'a, 'py>,
        slots: &mut [Option<&'a Object<'py>>],
    ) -> Result<()> {
        let refuse =
            |name: &Object<'_>, _: &Object<'_>| Err(arguments::unexpected(self.name, name));
        given.assign(
            self.name,
            self.positional,
            slots,
            |name| self.index_of(name),
            refuse,
        )
    }

    /// As [`assign`](Self::assign), with a tuple for `*args` and a dict for `**kwargs`.
    pub(super) fn assign_variadic<'py>(
        &self,
        py: Python<'py>,
        mut given: Arguments<'_, 'py>,
        slots: &mut [Option<Object<'py>>],
    ) -> Result<()> {
        let mut keywords = None;
        for (slot, parameter) in slots.iter_mut().zip(self.member.parameters) {
            match parameter.kind {
                Kind::VarPositional => {
                    let count = self.positional.min(given.positional.len());
                    *slot = Some(py.tuple(&given.positional[count..])?);
                    given.positional = &given.positional[..count];
                }
                Kind::VarKeyword => keywords = Some(slot.insert(py.empty_dict()?).clone()),
                _ => {}
            }
        }
        let unmatched = |name: &Object<'py>, value: &Object<'py>| match &keywords {
            Some(keywords) => keywords.set_item(name, value),
            None => Err(arguments::unexpected(self.name, name)),
        };
        let mut named = vec![None; slots.len()];
        given.assign(
            self.name,
            self.positional,
            &mut named,
            |name| self.index_of(name),
            unmatched,
        )?;
        for (slot, argument) in slots.iter_mut().zip(named) {
            *slot = slot.take().or(argument.cloned());
        }
        Ok(())
    }

    #[cold]
    pub(super) fn missing(&self, index: usize) -> Error {
        arguments::missing(self.name, self.member.parameters[index].name)
    }

    /// Adds to a conversion's error which argument it was.
    #[cold]
    pub(super) fn name_argument(&self, index: usize, error: Error) -> Error {
        let (function, parameter) = (self.name, self.member.parameters[index].name);
        match self.member.role {
            Role::Setter => error.at(format_args!("{function}")),
            _ => error.at(format_args!("{function}() argument '{parameter}'")),
        }
    }

    /// The head of the docstring of `function`, unless this version cannot spell a default.
    /// `defaults` has an item for each parameter with one.
    pub(super) fn heading(
        &self,
        py: Python<'_>,
        function: &str,
        defaults: &[Option<Object<'_>>],
    ) -> Option<String> {
        let mut list = match self.member.role {
            Role::Method => vec!["$self".to_owned()],
            Role::ClassMethod => vec!["$cls".to_owned()],
            _ => Vec::new(),
        };
        let mut positional_only = list.len();
        let (mut defaults, mut has_star) = (defaults.iter(), false);
        for &Parameter {
            name,
            kind,
            has_default,
            ..
        } in self.member.parameters
        {
            match kind {
                Kind::PositionalOnly => positional_only += 1,
                Kind::KeywordOnly if !has_star => list.push("*".to_owned()),
                _ => {}
            }
            has_star |= matches!(kind, Kind::VarPositional | Kind::KeywordOnly);
            list.push(match kind {
                Kind::VarPositional => format!("*{name}"),
                Kind::VarKeyword => format!("**{name}"),
                _ if has_default => with_default(py, name, defaults.next()?.as_ref())?,
                _ => name.to_owned(),
            });
        }
        if positional_only > 0 {
            list.insert(positional_only, "/".to_owned());
        }
        Some(heading(function, &list.join(", ")))
    }
}
