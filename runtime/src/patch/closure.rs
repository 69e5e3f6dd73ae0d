//! A Rust closure as a replacement.

use std::ptr::null_mut;
use std::sync::Arc;

use super::method::Shortcut;
use super::original::Original;
use super::stack::AppliedPatch;
use crate::api::IntoPython;
use crate::error::{Error, Result};
use crate::ffi::PyObject;
use crate::interpreter::trampoline::trampoline;
use crate::object::{Object, Python};
use crate::process::OnceCell;

type Pointer = *mut PyObject;

pub(super) struct Closure<'py> {
    pub function: Object<'py>,
    pub shortcut: Shortcut,
    /// Empty until the patch is applied, which is before any call can reach the function.
    original: Arc<OnceCell<Original>>,
}

impl<'py> Closure<'py> {
    pub fn new<R, F>(py: Python<'py>, name: &str, replacement: F) -> Result<Self>
    where
        R: IntoPython<'py>,
        F: Fn(Python<'py>, &Original, &[Object<'py>], Option<&Object<'py>>) -> Result<R>
            + Send
            + Sync
            + 'static,
    {
        let original = Arc::new(OnceCell::new());
        let body = Arc::new(Body {
            original: Arc::clone(&original),
            replacement,
        });
        let shortcut = Shortcut {
            call: Body::<F>::call_with_two::<R>,
            body: Arc::as_ptr(&body).cast(),
        };
        let function = py
            .function(name)
            .build_variadic(move |py, args, keywords| body.call(py, args, keywords))?;
        Ok(Self {
            function,
            shortcut,
            original,
        })
    }

    pub fn set_original(&self, applied: &AppliedPatch) {
        self.original.set(Original(applied.clone()));
    }
}

struct Body<F> {
    original: Arc<OnceCell<Original>>,
    replacement: F,
}

impl<'py, F> Body<F> {
    #[inline]
    fn call<R>(
        &self,
        py: Python<'py>,
        args: &[Object<'py>],
        keywords: Option<&Object<'py>>,
    ) -> Result<R>
    where
        F: Fn(Python<'py>, &Original, &[Object<'py>], Option<&Object<'py>>) -> Result<R>,
    {
        match self.original.get() {
            Some(original) => (self.replacement)(py, original, args, keywords),
            None => Err(Error::type_error(
                "this replacement's patch was never applied",
            )),
        }
    }

    /// # Safety
    /// The thread is attached, `body` is a live `Self`, and `args` are live objects.
    unsafe fn call_with_two<R: IntoPython<'py>>(body: *const (), args: &[Pointer; 2]) -> Pointer
    where
        F: Fn(Python<'py>, &Original, &[Object<'py>], Option<&Object<'py>>) -> Result<R>,
    {
        // SAFETY: the thread is attached, `body` and `args` are alive, and `Object` is a transparent
        // pointer. `F` is `'static`, so it cannot keep the token.
        unsafe {
            let args = std::slice::from_raw_parts(args.as_ptr().cast(), args.len());
            trampoline(null_mut(), |py| {
                let result = (*body.cast::<Self>()).call(py, args, None)?;
                result.into_python(py).map(Object::into_ptr)
            })
        }
    }
}
