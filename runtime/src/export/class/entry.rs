//! The C entry points of exported functions, and the Python objects that call them.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{from_ref, null, null_mut};
use std::slice;

use super::call::{Body, Call};
use super::signature::Signature;
use crate::api::TypeHint;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::export::function::arguments::{self, Arguments};
use crate::export::function::builtin::{self, FastCall, c_string};
use crate::export::stub::description::{Member, Role};
use crate::export::stub::registry;
use crate::ffi::{self, Py_ssize_t, PyGetSetDef, PyMethodDef, PyObject};
use crate::interpreter::trampoline::trampoline;
use crate::object::{Object, Python};
use crate::process::OnceCell;

type Pointer = *mut PyObject;
pub(super) type New = unsafe extern "C" fn(Pointer, Pointer, Pointer) -> Pointer;
pub(super) type Vectorcall =
    unsafe extern "C" fn(Pointer, *const Pointer, usize, Pointer) -> Pointer;

/// A function or a member of a class, with the code by which Python reaches its [`Body`].
pub struct Entry {
    pub(super) signature: &'static Signature,
    defaults: fn(Python<'_>) -> Vec<Option<Object<'_>>>,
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

impl Entry {
    /// The entry of member `N` of `B`.
    pub const fn new<B: Body<N>, const N: usize>() -> Self {
        let code = match B::SIGNATURE.member.role {
            Role::Function | Role::Method | Role::StaticMethod | Role::ClassMethod => {
                Code::Method(fast_call::<B, N>)
            }
            Role::Constructor => Code::Constructor(new::<B, N>, vectorcall::<B, N>),
            Role::Getter => Code::Getter(get::<B, N>),
            Role::Setter => Code::Setter(set::<B, N>),
            Role::Constant => Code::Constant(|class| run::<B, N>(class, Arguments::new(&[], &[]))),
        };
        Self {
            signature: B::SIGNATURE,
            defaults: B::defaults,
            code,
        }
    }

    pub(super) fn interned_name<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        CApi::PyUnicode_InternFromString(py, &c_string(self.signature.member.name)?)
    }

    /// The head of the docstring of `function`, which is empty if this version cannot spell it.
    pub(super) fn heading(&self, py: Python<'_>, function: &str) -> String {
        (self.signature.heading(py, function, &(self.defaults)(py))).unwrap_or_default()
    }

    /// The definition of a function or a method, which lives for good.
    fn method(&self, py: Python<'_>, code: FastCall) -> Result<*mut PyMethodDef> {
        let Member {
            name, doc, role, ..
        } = self.signature.member;
        let doc = leak_text(&(self.heading(py, name) + doc))?;
        let mut definition = builtin::definition(leak_text(name)?, doc, code);
        definition.ml_flags |= match role {
            Role::ClassMethod => ffi::METH_CLASS,
            Role::StaticMethod => ffi::METH_STATIC,
            _ => 0,
        };
        Ok(Box::leak(Box::new(definition)))
    }

    /// What stands for this member in the `dict` of `class`. A setter is part of its getter's.
    pub(super) fn descriptor<'py>(
        &self,
        class: &Object<'py>,
        entries: &[Self],
    ) -> Result<Option<Object<'py>>> {
        let (py, member) = (class.py(), self.signature.member);
        // SAFETY: the definitions and their texts are never freed, and each function has the type that its place calls for.
        let descriptor = unsafe {
            match (self.code, member.role) {
                (Code::Method(code), Role::ClassMethod) => {
                    CApi::PyDescr_NewClassMethod(py, class, self.method(py, code)?)
                }
                (Code::Method(code), Role::StaticMethod) => {
                    let function =
                        CApi::PyCFunction_NewEx(py, self.method(py, code)?, Some(class), None)?;
                    CApi::PyStaticMethod_New(py, &function)
                }
                (Code::Method(code), _) => {
                    CApi::PyDescr_NewMethod(py, class, self.method(py, code)?)
                }
                (Code::Getter(get), _) => {
                    let set = entries.iter().find_map(|entry| match entry.code {
                        Code::Setter(set) if entry.signature.member.name == member.name => {
                            Some(set)
                        }
                        _ => None,
                    });
                    let definition = PyGetSetDef {
                        name: leak_text(member.name)?.as_ptr(),
                        get: Some(get),
                        set,
                        doc: if member.doc.is_empty() {
                            null()
                        } else {
                            leak_text(member.doc)?.as_ptr()
                        },
                        closure: null_mut(),
                    };
                    CApi::PyDescr_NewGetSet(py, class, Box::leak(Box::new(definition)))
                }
                _ => return Ok(None),
            }
        };
        as_exported(descriptor?, member).map(Some)
    }
}

/// `builtin` itself, unless `member` is an `async fn`.
fn as_exported(builtin: Object<'_>, member: Member) -> Result<Object<'_>> {
    match member.is_async {
        #[cfg(feature = "async")]
        true => crate::export::function::coroutine::wrap(builtin),
        _ => Ok(builtin),
    }
}

pub(super) fn leak_text(text: &str) -> Result<&'static CStr> {
    Ok(Box::leak(c_string(text)?.into_boxed_c_str()))
}

/// The definition of a function, which every module that has the function shares.
pub struct FunctionCell(OnceCell<SharedDefinition>);

struct SharedDefinition(*mut PyMethodDef);

// SAFETY: the definition and its texts are never changed or freed.
unsafe impl Send for SharedDefinition {}
// SAFETY: as for `Send`.
unsafe impl Sync for SharedDefinition {}

impl FunctionCell {
    /// An empty cell.
    #[allow(clippy::new_without_default, reason = "only statics are made")]
    pub const fn new() -> Self {
        Self(OnceCell::new())
    }

    /// Makes the function `B` a member of `module`.
    pub fn add_to<B: Body<0>>(&self, module: &Object<'_>) -> Result<()> {
        let py = module.py();
        let definition = match self.0.get() {
            Some(definition) => definition,
            None => {
                // A thread that loses this race leaks its definition.
                let definition = const { Entry::new::<B, 0>() }.method(py, fast_call::<B, 0>)?;
                self.0.get_or_init(|| SharedDefinition(definition))
            }
        };
        let module_name = module.getattr("__name__")?;
        // SAFETY: the definition lives for good.
        let function =
            unsafe { CApi::PyCFunction_NewEx(py, definition.0, Some(module), Some(&module_name)) }?;
        let function = as_exported(function, B::SIGNATURE.member)?;
        registry::record(&function, slice::from_ref(&B::SIGNATURE.member))?;
        module.setattr(B::SIGNATURE.member.name, function)
    }
}

#[inline(always)]
fn run<'py, B: Body<N>, const N: usize>(
    receiver: &Object<'py>,
    arguments: Arguments<'_, 'py>,
) -> Result<Object<'py>> {
    B::call(Call {
        signature: B::SIGNATURE,
        receiver,
        arguments,
    })
}

/// An object that Python lends, without counting a reference.
///
/// # Safety
/// `pointer` is not null, and its object lives as long as the result is used.
#[inline(always)]
unsafe fn lent<'a, 'py>(_py: Python<'py>, pointer: &'a Pointer) -> &'a Object<'py> {
    // SAFETY: the caller's promise, and `Object` is a transparent pointer.
    unsafe { &*from_ref(pointer).cast() }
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
        trampoline(null_mut(), |py| {
            let (count, tuple) = (count as usize, names);
            let items;
            let names: &[_] = if tuple.is_null() {
                &[]
            } else {
                items = arguments::items(lent(py, &tuple))?;
                &items
            };
            let given = Arguments {
                positional: arguments::array(start, count),
                names,
                values: arguments::array(start.wrapping_add(count), names.len()),
            };
            if const { matches!(B::SIGNATURE.member.role, Role::StaticMethod) } {
                return run::<B, N>(&py.none()?, given).map(Object::into_ptr);
            }
            run::<B, N>(lent(py, &receiver), given).map(Object::into_ptr)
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
    unsafe {
        trampoline(null_mut(), |py| {
            let (names, values) = match keywords.is_null() {
                true => Default::default(),
                false => names_and_values(lent(py, &keywords))?,
            };
            let positional = &*arguments::items(lent(py, &tuple))?;
            let given = Arguments {
                positional,
                names: &names,
                values: &values,
            };
            run::<B, N>(lent(py, &class), given).map(Object::into_ptr)
        })
    }
}

/// A copy, since converting an argument can run code that changes the dict.
fn names_and_values<'py>(dict: &Object<'py>) -> Result<(Vec<Object<'py>>, Vec<Object<'py>>)> {
    let items: Vec<(Object<'py>, Object<'py>)> = CApi::PyDict_Items(dict.py(), dict)?.extract()?;
    Ok(items.into_iter().unzip())
}

unsafe extern "C" fn get<B: Body<N>, const N: usize>(instance: Pointer, _: *mut c_void) -> Pointer {
    // SAFETY: Python calls this attached, and lends the instance.
    unsafe {
        trampoline(null_mut(), |py| {
            run::<B, N>(lent(py, &instance), Arguments::new(&[], &[])).map(Object::into_ptr)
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
                let message = format!("{} cannot be deleted", B::SIGNATURE.name);
                return Err(Error::deferred(
                    CApi::PyExc_AttributeError,
                    "AttributeError",
                    message,
                ));
            }
            let given = Arguments::new(slice::from_ref(lent(py, &value)), &[]);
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

/// The `__reduce__` of a class that has none. `object`'s would pickle an instance without its value.
pub(super) const REFUSE_PICKLING: Entry = Entry::new::<RefusePickling, 0>();

struct RefusePickling;

impl Body<0> for RefusePickling {
    const SIGNATURE: &'static Signature = &Signature::new(
        "__reduce__",
        Member {
            name: "__reduce__",
            doc: "Instances cannot be pickled or copied.",
            role: Role::Method,
            is_async: false,
            parameters: &[],
            returns: TypeHint::ANY,
        },
    );

    fn call<'py>(call: Call<'_, 'py>) -> Result<Object<'py>> {
        let name = call.receiver.type_name();
        Err(Error::type_error(format!(
            "cannot pickle or copy '{name}' objects: the class has no __reduce__"
        )))
    }
}
