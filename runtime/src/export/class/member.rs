//! The C entry points of exported functions, and the Python objects that call them.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null, null_mut};
use std::slice;

use super::call::{Body, Call};
use super::reply::Reply;
use crate::api::embedded;
use crate::capi::{CApi, plain};
use crate::error::{Error, Exception, Result};
use crate::export::callable::arguments::{self, Arguments, Keywords, lent, vector_call};
use crate::export::callable::builtin::{self, FastCall, MethodDefinition, c_string};
use crate::export::callable::description::{Description, Role};
use crate::export::callable::record;
use crate::export::pinned::Pinned;
use crate::ffi::{self, Py_ssize_t, PyGetSetDef, PyObject};
use crate::interpreter::trampoline::trampoline;
use crate::object::{Object, Python};

type Pointer = *mut PyObject;
pub(super) type New = unsafe extern "C" fn(Pointer, Pointer, Pointer) -> Pointer;
pub(super) type Vectorcall =
    unsafe extern "C" fn(Pointer, *const Pointer, usize, Pointer) -> Pointer;

/// A member of a class, with the code by which Python reaches its [`Body`].
pub struct Member {
    pub(super) description: &'static Description,
    pub(super) code: Code,
}

#[derive(Clone, Copy)]
pub(super) enum Code {
    Method(FastCall),
    Constructor(New, Vectorcall),
    Getter(unsafe extern "C" fn(Pointer, *mut c_void) -> Pointer),
    Setter(unsafe extern "C" fn(Pointer, Pointer, *mut c_void) -> c_int),
    /// It takes the class.
    Constant(for<'py> fn(&Object<'py>) -> Result<Object<'py>>),
}

impl Member {
    /// Member `N` of `B`.
    pub const fn new<B: Body<N>, const N: usize>() -> Self {
        let code = match B::DESCRIPTION.role {
            Role::Function | Role::Method | Role::StaticMethod | Role::ClassMethod => {
                Code::Method(fast_call::<B, N>)
            }
            Role::Constructor => Code::Constructor(new::<B, N>, vectorcall::<B, N>),
            Role::Getter => Code::Getter(get::<B, N>),
            Role::Setter => Code::Setter(set::<B, N>),
            Role::Constant => Code::Constant(|class| {
                run::<B, N>(class, Arguments::default())?.into_object(class.py())
            }),
        };
        Self {
            description: B::DESCRIPTION,
            code,
        }
    }

    pub(super) fn interned_name<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        CApi::PyUnicode_InternFromString(py, &c_string(&self.description.name)?)
    }

    /// What stands for this member in the `dict` of `class`. A setter is part of its getter's.
    pub(super) fn descriptor<'py>(
        &self,
        class: &Object<'py>,
        members: &[Self],
    ) -> Result<Option<Object<'py>>> {
        let (py, description) = (class.py(), self.description);
        // SAFETY: the definitions and their texts are never freed, and each function has the type that its place calls for.
        let descriptor = unsafe {
            match self.code {
                Code::Method(code) => {
                    let method = Box::new(MethodDefinition::new(py, description, code)?);
                    let method = &raw mut Box::leak(method).raw;
                    match description.role {
                        Role::ClassMethod => CApi::PyDescr_NewClassMethod(py, class, method),
                        Role::StaticMethod => {
                            let function = CApi::PyCFunction_NewEx(py, method, Some(class), None)?;
                            CApi::PyStaticMethod_New(py, &function)
                        }
                        _ => CApi::PyDescr_NewMethod(py, class, method),
                    }
                }
                Code::Getter(get) => {
                    let set = members.iter().find_map(|member| match member.code {
                        Code::Setter(set) if member.description.name == description.name => {
                            Some(set)
                        }
                        _ => None,
                    });
                    let definition = PyGetSetDef {
                        name: leak_text(&description.name)?.as_ptr(),
                        get: Some(get),
                        set,
                        doc: if description.doc.is_empty() {
                            null()
                        } else {
                            leak_text(&description.doc)?.as_ptr()
                        },
                        closure: null_mut(),
                    };
                    CApi::PyDescr_NewGetSet(py, class, Box::leak(Box::new(definition)))
                }
                _ => return Ok(None),
            }
        };
        as_exported(descriptor?, description).map(Some)
    }
}

/// `builtin` itself, unless it is an `async fn`. That must pass `inspect.iscoroutinefunction`, by
/// which frameworks decide what to await.
fn as_exported<'py>(builtin: Object<'py>, description: &Description) -> Result<Object<'py>> {
    if !(cfg!(feature = "async") && description.is_async) {
        return Ok(builtin);
    }
    let wrap = embedded::globals!(builtin.py(), "coroutine")?.get_item("wrap")?;
    wrap.call((builtin,))
}

/// What a class keeps under [`record::KEY`], for stubs.
pub(super) fn record<'py>(py: Python<'py>, members: &[Member]) -> Result<Object<'py>> {
    record::new(
        py,
        members.iter().map(|it| it.description.clone()).collect(),
    )
}

pub(super) fn leak_text(text: &str) -> Result<&'static CStr> {
    Ok(Box::leak(c_string(text)?.into_boxed_c_str()))
}

/// Makes the function `B` a member of `module`.
pub fn add_function<B: Body<0>>(module: &Object<'_>) -> Result<()> {
    let (py, description) = (module.py(), B::DESCRIPTION);
    // SAFETY: `fast_call` reads no state.
    let function = unsafe { builtin::new(py, description, fast_call::<B, 0>, Pinned::new(())) }?;
    function.setattr("__module__", module.getattr("__name__")?)?;
    module.setattr(&description.name, as_exported(function, description)?)
}

/// The type of [`run`].
pub(super) type Run = for<'a, 'py> fn(&'a Object<'py>, Arguments<'a, 'py>) -> Result<Reply<'py>>;

#[inline(always)]
pub(super) fn run<'a, 'py, B: Body<N>, const N: usize>(
    receiver: &'a Object<'py>,
    arguments: Arguments<'a, 'py>,
) -> Result<Reply<'py>> {
    B::call(Call {
        description: B::DESCRIPTION,
        receiver,
        arguments,
    })
}

unsafe extern "C" fn fast_call<B: Body<N>, const N: usize>(
    receiver: Pointer,
    start: *const Pointer,
    count: Py_ssize_t,
    names: Pointer,
) -> Pointer {
    // SAFETY: Python calls this attached. It lends a receiver unless the method is static, `count`
    // objects, and a tuple of names or null, with one more object for each name.
    unsafe {
        vector_call(start, count, names, |py, given| {
            // A static method has no receiver, and reads none.
            let receiver = match const { B::DESCRIPTION.role } {
                Role::StaticMethod => CApi::symbols()._Py_NoneStruct().get()?,
                _ => receiver,
            };
            run::<B, N>(lent(py, &receiver), given)?.into_object(py)
        })
    }
}

unsafe extern "C" fn vectorcall<B: Body<N>, const N: usize>(
    class: Pointer,
    start: *const Pointer,
    count: usize,
    names: Pointer,
) -> Pointer {
    let count = count & !ffi::PY_VECTORCALL_ARGUMENTS_OFFSET;
    // SAFETY: apart from that bit, the two conventions are the same.
    unsafe { fast_call::<B, N>(class, start, count as Py_ssize_t, names) }
}

unsafe extern "C" fn new<B: Body<N>, const N: usize>(
    class: Pointer,
    tuple: Pointer,
    keywords: Pointer,
) -> Pointer {
    // SAFETY: Python calls this attached, and lends a class, a tuple, and a dict or null.
    unsafe { tuple_call(run::<B, N>, class, tuple, keywords) }
}

/// Answers a call whose arguments come in a tuple and a dict.
///
/// # Safety
/// The thread is attached, and the objects outlive the call. `keywords` is a dict or null.
#[inline(always)]
pub(super) unsafe fn tuple_call(
    run: Run,
    receiver: Pointer,
    tuple: Pointer,
    keywords: Pointer,
) -> Pointer {
    // SAFETY: the thread is attached, and the objects outlive the call. There is a value for each name.
    unsafe {
        trampoline(null_mut(), |py| {
            let copied = (!keywords.is_null())
                .then(|| names_and_values(lent(py, &keywords)))
                .transpose()?;
            let given = Arguments {
                positional: &arguments::items(lent(py, &tuple))?,
                keywords: (copied.as_ref())
                    .and_then(|(names, values)| Keywords::new(names, values)),
            };
            Ok(run(lent(py, &receiver), given)?.into_object(py)?.into_ptr())
        })
    }
}

/// A tuple of the names, and the values. It is a copy, since converting an argument can run code that changes the dict.
fn names_and_values<'py>(dict: &Object<'py>) -> Result<(Object<'py>, Vec<Object<'py>>)> {
    let items: Vec<(Object<'py>, Object<'py>)> = CApi::PyDict_Items(dict.py(), dict)?.extract()?;
    let (names, values): (Vec<_>, _) = items.into_iter().unzip();
    // Python checks this only for a vector call.
    if !names
        .iter()
        .all(|it| it.is_a(CApi::symbols().PyUnicode_Type()))
    {
        return Err(Error::type_error("keywords must be strings"));
    }
    Ok((plain::tuple_of(dict.py(), names.into_iter())?, values))
}

unsafe extern "C" fn get<B: Body<N>, const N: usize>(instance: Pointer, _: *mut c_void) -> Pointer {
    // SAFETY: Python calls this attached, and lends the instance.
    unsafe {
        trampoline(null_mut(), |py| {
            let reply = run::<B, N>(lent(py, &instance), Arguments::default())?;
            Ok(reply.into_object(py)?.into_ptr())
        })
    }
}

unsafe extern "C" fn set<B: Body<N>, const N: usize>(
    instance: Pointer,
    value: Pointer,
    _: *mut c_void,
) -> c_int {
    // SAFETY: Python calls this attached, and lends the instance and the value, which is null for `del`.
    unsafe {
        trampoline(-1, |py| {
            if value.is_null() {
                let message = format!("{} cannot be deleted", B::DESCRIPTION.full_name);
                return Err(Exception::AttributeError.error(message));
            }
            let given = Arguments {
                positional: slice::from_ref(lent(py, &value)),
                ..Arguments::default()
            };
            run::<B, N>(lent(py, &instance), given).map(|_| 0)
        })
    }
}

/// The `tp_new` of a class with no constructor.
pub(super) unsafe extern "C" fn refuse_construction(
    class: Pointer,
    _: Pointer,
    _: Pointer,
) -> Pointer {
    // SAFETY: Python calls this attached, and lends the class.
    unsafe {
        trampoline(null_mut(), |py| {
            let name = lent(py, &class).class_name();
            Err(Error::type_error(format!(
                "cannot create '{name}' instances: the class has no constructor"
            )))
        })
    }
}
