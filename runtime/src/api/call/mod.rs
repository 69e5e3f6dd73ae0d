//! Calling Python objects.

mod arguments;

use std::mem::MaybeUninit;
use std::ptr::null_mut;

pub use arguments::{Args, Keywords};

use crate::api::name_cache;
use crate::capi::CApi;
use crate::capi::plain::tuple_of;
use crate::error::Result;
use crate::ffi::PY_VECTORCALL_ARGUMENTS_OFFSET;
use crate::object::{Object, collector, inline};
use crate::symbol::guard::guarded;
use arguments::Stack;
use arguments::sealed::Positional;

/// Calls with fewer objects than this allocate nothing.
const INLINE_SLOTS: usize = 16;

impl<'py> Object<'py> {
    /// `self(*args)`.
    #[inline]
    pub fn call(&self, args: impl Args<'py>) -> Result<Self> {
        self.call_with(args, ())
    }

    /// `self(*args, **keywords)`.
    #[inline]
    pub fn call_with(&self, args: impl Args<'py>, keywords: impl Keywords<'py>) -> Result<Self> {
        self.invoke(None, args, keywords.pairs()?)
    }

    /// `self.name(*args)`.
    #[inline(always)]
    pub fn call_method(&self, name: &str, args: impl Args<'py>) -> Result<Self> {
        self.call_method_with(name, args, ())
    }

    /// `self.name(*args, **keywords)`.
    #[inline(always)]
    pub fn call_method_with(
        &self,
        name: &str,
        args: impl Args<'py>,
        keywords: impl Keywords<'py>,
    ) -> Result<Self> {
        name_cache::with_name(
            self.py(),
            name,
            #[inline(always)]
            |name| self.invoke(Some(name), args, keywords.pairs()?),
        )
    }

    #[inline(always)]
    fn invoke(
        &self,
        method: Option<&Self>,
        args: impl Positional<'py>,
        keywords: impl Positional<'py>,
    ) -> Result<Self> {
        collector::poll(self.py())?;
        let positional = usize::from(method.is_some()) + args.count();
        let needed = 1 + positional + keywords.count();
        let mut on_stack = [const { MaybeUninit::uninit() }; INLINE_SLOTS];
        let mut spilled;
        let slots: &mut [_] = if needed <= INLINE_SLOTS {
            &mut on_stack
        } else {
            spilled = Box::new_uninit_slice(needed);
            &mut spilled
        };
        let mut stack = Stack::new(self.py(), slots, method.map(|_| self));
        args.push_onto(&mut stack)?;
        keywords.push_onto(&mut stack)?;

        let symbols = CApi::symbols();
        let vectorcall = if method.is_some() {
            symbols.PyObject_VectorcallMethod().find()
        } else {
            inline::function_vectorcall(self).or_else(|| symbols.PyObject_Vectorcall().find())
        };
        let Some(vectorcall) = vectorcall else {
            // Lending a field to a function would keep the whole stack out of registers.
            let names = stack.keyword_names.take();
            let objects = stack.objects().split_at(positional);
            return self.call_by_tuple(method, objects, names.as_deref());
        };
        let (target, start) = (method.unwrap_or(self).as_ptr(), stack.start().cast());
        let names = stack
            .keyword_names
            .as_ref()
            .map_or(null_mut(), |names| names.as_ptr());
        // SAFETY: the stack holds the positional objects, then one for each name, with a writable
        // slot before them. The names are distinct strings, and the result is a new reference.
        unsafe {
            let result = guarded(|| {
                vectorcall(
                    target,
                    start,
                    positional | PY_VECTORCALL_ARGUMENTS_OFFSET,
                    names,
                )
            });
            let result = Self::from_owned_ptr(self.py(), result);
            stack.finish();
            result
        }
    }

    /// For the versions that do not export vector calls.
    fn call_by_tuple(
        &self,
        method: Option<&Self>,
        (positional, values): (&[Self], &[Self]),
        names: Option<&Self>,
    ) -> Result<Self> {
        let py = self.py();
        let callable = method.map_or_else(
            || Ok(self.clone()),
            |name| CApi::PyObject_GetAttr(py, self, name),
        )?;
        let args = tuple_of(py, positional.iter().skip(method.is_some().into()).cloned())?;
        let Some(names) = names else {
            return CApi::PyObject_Call(py, &callable, &args, None);
        };
        let keywords = CApi::PyDict_New(py)?;
        for (index, value) in (0..).zip(values) {
            let name = CApi::PySequence_GetItem(py, names, index)?;
            CApi::PyObject_SetItem(py, &keywords, &name, value)?;
        }
        CApi::PyObject_Call(py, &callable, &args, Some(&keywords))
    }
}
