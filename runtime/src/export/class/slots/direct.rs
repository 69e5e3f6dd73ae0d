//! Slots that call a class's special methods directly. Each does what CPython's dispatcher does.
//!
//! The dispatcher stays where nothing else can follow Python's rules:
//! - for attributes and descriptors, since `object.__setattr__` refuses a class with any other;
//! - for `**`, whose rules for a third argument change between versions;
//! - for an operator whose reflected method a subclass can inherit. Python tries that one first only
//!   if it is overridden, and asks so only when both operands have the dispatcher.

use std::ffi::c_int;
use std::ptr::{null, null_mut};

use crate::api::IntoPython;
use crate::capi::CApi;
use crate::error::{Error, Exception, Result};
use crate::export::callable::arguments::{Arguments, lent};
use crate::export::class::definition::Definition;
use crate::export::class::level::Described;
use crate::export::class::member::{Run, tuple_call};
use crate::export::class::reply::Reply;
use crate::export::heap_type::TypeSlot;
use crate::ffi::{self, Py_ssize_t, PyObject};
use crate::interpreter::trampoline::trampoline;
use crate::object::{Object, Python};
use crate::process::OnceCell;

type Pointer = *mut PyObject;

/// Defines [`slots`], and the names of each slot's methods, which its function finds by the slot's number.
macro_rules! slots {
    ($($function:ident: $($slot:ident $($name:literal)+),+;)*) => {
        /// Each direct slot of `T`. One that it lacks, or leaves to the dispatcher, is null.
        pub(in super::super) const fn slots<T: Definition>() -> [TypeSlot; [$($(ffi::$slot),+),*].len()] {
            [$($(
                match is_direct::<T>(&[$($name),+]) {
                    true => (ffi::$slot, $function::<T, { ffi::$slot }> as *const ()),
                    false => (ffi::$slot, null()),
                }
            ),+),*]
        }

        const fn names(slot: c_int) -> &'static [&'static str] {
            match slot {
                $($(ffi::$slot => &[$($name),+],)+)*
                _ => &[],
            }
        }
    };
}

slots! {
    unary: Py_tp_repr "__repr__", Py_tp_str "__str__", Py_tp_iter "__iter__",
        Py_am_await "__await__", Py_am_aiter "__aiter__", Py_am_anext "__anext__",
        Py_nb_negative "__neg__", Py_nb_positive "__pos__", Py_nb_absolute "__abs__",
        Py_nb_invert "__invert__", Py_nb_int "__int__", Py_nb_float "__float__", Py_nb_index "__index__";
    binary: Py_nb_add "__add__" "__radd__", Py_nb_subtract "__sub__" "__rsub__",
        Py_nb_multiply "__mul__" "__rmul__", Py_nb_matrix_multiply "__matmul__" "__rmatmul__",
        Py_nb_true_divide "__truediv__" "__rtruediv__", Py_nb_floor_divide "__floordiv__" "__rfloordiv__",
        Py_nb_remainder "__mod__" "__rmod__", Py_nb_divmod "__divmod__" "__rdivmod__",
        Py_nb_lshift "__lshift__" "__rlshift__", Py_nb_rshift "__rshift__" "__rrshift__",
        Py_nb_and "__and__" "__rand__", Py_nb_xor "__xor__" "__rxor__", Py_nb_or "__or__" "__ror__";
    with_argument: Py_mp_subscript "__getitem__", Py_nb_inplace_add "__iadd__",
        Py_nb_inplace_subtract "__isub__", Py_nb_inplace_multiply "__imul__",
        Py_nb_inplace_matrix_multiply "__imatmul__", Py_nb_inplace_true_divide "__itruediv__",
        Py_nb_inplace_floor_divide "__ifloordiv__", Py_nb_inplace_remainder "__imod__",
        Py_nb_inplace_lshift "__ilshift__", Py_nb_inplace_rshift "__irshift__",
        Py_nb_inplace_and "__iand__", Py_nb_inplace_xor "__ixor__", Py_nb_inplace_or "__ior__";
    // In the order of `Py_LT` to `Py_GE`.
    compare: Py_tp_richcompare "__lt__" "__le__" "__eq__" "__ne__" "__gt__" "__ge__";
    length: Py_mp_length "__len__", Py_sq_length "__len__";
    item: Py_sq_item "__getitem__";
    assign: Py_mp_ass_subscript "__setitem__" "__delitem__";
    contains: Py_sq_contains "__contains__";
    truth: Py_nb_bool "__bool__";
    hash: Py_tp_hash "__hash__";
    next: Py_tp_iternext "__next__";
    call: Py_tp_call "__call__";
}

const fn is_direct<T: Definition>(names: &[&str]) -> bool {
    let is_reflected =
        matches!(names, [_, second] if matches!(second.as_bytes(), [b'_', b'_', b'r', ..]));
    T::ALL_SPECIALS.are_methods(names)
        && !(is_reflected && T::ALL_SPECIALS.can_be_overridden(names[1]))
}

/// The method that has the name at `index` among those of the slot.
const fn method<T: Definition>(slot: c_int, index: usize) -> Option<Run> {
    T::ALL_SPECIALS.method(names(slot)[index])
}

/// Calls a method. One that the class lacks gives `NotImplemented`.
///
/// # Safety
/// The pointers are to live objects, and `instance` is of the class that has the method.
#[inline(always)]
unsafe fn ask<'py, const N: usize>(
    py: Python<'py>,
    method: Option<Run>,
    instance: Pointer,
    arguments: [Pointer; N],
) -> Result<Reply<'py>> {
    let Some(method) = method else {
        return py.not_implemented().map(Reply::Object);
    };
    // SAFETY: the objects outlive the call, and `Object` is a transparent pointer.
    let (instance, positional) = unsafe {
        (
            lent(py, &instance),
            &*(&raw const arguments).cast::<[Object<'py>; N]>(),
        )
    };
    method(
        instance,
        Arguments {
            positional,
            ..Arguments::default()
        },
    )
}

/// Defines the functions of slots. In each, Python is attached and lends the objects, and
/// `instance` is of `T`: a slot is called only through the type of such an object.
macro_rules! functions {
    ($(fn $name:ident($py:ident, $($parameter:ident: $ty:ty),*) -> $output:ty, else $failed:expr, $body:block)*) => {$(
        unsafe extern "C" fn $name<T: Definition, const SLOT: c_int>($($parameter: $ty),*) -> $output {
            // SAFETY: Python calls this attached, and lends the objects. An `instance` is of `T`.
            unsafe { trampoline($failed, #[inline(always)] |$py| $body) }
        }
    )*};
}

functions! {
    fn unary(py, instance: Pointer) -> Pointer, else null_mut(), {
        into_pointer(py, ask(py, const { method::<T>(SLOT, 0) }, instance, [])?)
    }

    fn with_argument(py, instance: Pointer, argument: Pointer) -> Pointer, else null_mut(), {
        into_pointer(py, ask(py, const { method::<T>(SLOT, 0) }, instance, [argument])?)
    }

    fn item(py, instance: Pointer, index: Py_ssize_t) -> Pointer, else null_mut(), {
        let index = index.into_python(py)?;
        Ok(with_argument::<T, { ffi::Py_mp_subscript }>(instance, index.as_ptr()))
    }

    fn binary(py, left: Pointer, right: Pointer) -> Pointer, else null_mut(), {
        // If both operands have this slot, they are of one type, and only the left one is asked.
        let reply = if has_slot_of::<T>(lent(py, &left), SLOT) {
            ask(py, const { method::<T>(SLOT, 0) }, left, [right])
        } else if const { method::<T>(SLOT, 1).is_some() } && has_slot_of::<T>(lent(py, &right), SLOT) {
            ask(py, const { method::<T>(SLOT, 1) }, right, [left])
        } else {
            ask(py, None, left, [])
        };
        into_pointer(py, reply?)
    }

    fn compare(py, instance: Pointer, other: Pointer, operator: c_int) -> Pointer, else null_mut(), {
        let has_own_not_equal = const { method::<T>(SLOT, ffi::Py_NE as usize).is_some() };
        let reply = match operator {
            ffi::Py_NE if has_own_not_equal => ask(py, const { method::<T>(SLOT, 3) }, instance, [other])?,
            // `object` supplies `==` by identity, and `!=` as the opposite of `==`.
            ffi::Py_EQ | ffi::Py_NE => {
                let equal = match const { method::<T>(SLOT, 2) } {
                    None if instance == other => Reply::Truth(true),
                    equal => ask(py, equal, instance, [other])?,
                };
                match operator == ffi::Py_EQ || equal.is_not_implemented(py) {
                    true => equal,
                    false => Reply::Truth(!equal.into_truth(py)?),
                }
            }
            ffi::Py_LT => ask(py, const { method::<T>(SLOT, 0) }, instance, [other])?,
            ffi::Py_LE => ask(py, const { method::<T>(SLOT, 1) }, instance, [other])?,
            ffi::Py_GT => ask(py, const { method::<T>(SLOT, 4) }, instance, [other])?,
            _ => ask(py, const { method::<T>(SLOT, 5) }, instance, [other])?,
        };
        into_pointer(py, reply)
    }

    fn length(py, instance: Pointer) -> Py_ssize_t, else -1, {
        match ask(py, const { method::<T>(SLOT, 0) }, instance, [])? {
            Reply::Integer(length) if length <= isize::MAX as i128 => Ok(length as isize),
            _ => Err(Error::overflow_error("cannot fit 'int' into an index-sized integer".to_owned())),
        }
    }

    fn assign(py, instance: Pointer, key: Pointer, value: Pointer) -> c_int, else -1, {
        match (value.is_null(), const { method::<T>(SLOT, 0) }, const { method::<T>(SLOT, 1) }) {
            (false, set @ Some(_), _) => ask(py, set, instance, [key, value]).map(|_| 0),
            (true, _, delete @ Some(_)) => ask(py, delete, instance, [key]).map(|_| 0),
            (false, ..) => Err(Exception::AttributeError.error("__setitem__")),
            (true, ..) => Err(Exception::AttributeError.error("__delitem__")),
        }
    }

    fn contains(py, instance: Pointer, item: Pointer) -> c_int, else -1, {
        ask(py, const { method::<T>(SLOT, 0) }, instance, [item])?.into_truth(py).map(c_int::from)
    }

    fn truth(py, instance: Pointer) -> c_int, else -1, {
        ask(py, const { method::<T>(SLOT, 0) }, instance, [])?.into_truth(py).map(c_int::from)
    }

    fn hash(py, instance: Pointer) -> Py_ssize_t, else -1, {
        let hash = match ask(py, const { method::<T>(SLOT, 0) }, instance, [])? {
            Reply::Integer(integer) => hash_of_integer(py, integer)?,
            other => hash_of_object(&other.into_object(py)?)?,
        };
        // The one value that means failure.
        Ok(if hash == -1 { -2 } else { hash })
    }

    fn next(py, instance: Pointer) -> Pointer, else null_mut(), {
        match ask(py, const { method::<T>(SLOT, 0) }, instance, [])? {
            Reply::Exhausted => Ok(null_mut()),
            item => into_pointer(py, item),
        }
    }
}

unsafe extern "C" fn call<T: Definition, const SLOT: c_int>(
    instance: Pointer,
    tuple: Pointer,
    keywords: Pointer,
) -> Pointer {
    // SAFETY: Python calls this attached, and lends an instance of `T`, a tuple, and a dict or null.
    // Only a class that has the method gets this slot.
    unsafe {
        tuple_call(
            const { method::<T>(SLOT, 0) }.unwrap_unchecked(),
            instance,
            tuple,
            keywords,
        )
    }
}

#[inline(always)]
fn into_pointer<'py>(py: Python<'py>, reply: Reply<'py>) -> Result<Pointer> {
    reply.into_object(py).map(Object::into_ptr)
}

/// Whether the type of an operand has the function that `T` has in this slot. A subclass in Python or
/// in Rust has another, but one in C inherits it.
#[inline(always)]
fn has_slot_of<T: Definition>(operand: &Object<'_>, slot: c_int) -> bool {
    let Some(own) = T::cell().get(operand.py()) else {
        return false;
    };
    let (class, own_pointer) = (operand.type_ptr(), own.as_ptr().cast());
    // SAFETY: the class of `T` and its subclasses are heap types, and the operand keeps its own alive.
    let function_of = |class| unsafe { raw!(PyType_GetSlot(class, slot)) };
    class == own_pointer
        || T::OPTIONS.subclass
            && operand.is_of(own)
            && function_of(class) == function_of(own_pointer)
}

/// An integer that fits is its own hash. Any other is hashed as an `int` is.
#[inline(always)]
fn hash_of_integer(py: Python<'_>, integer: i128) -> Result<isize> {
    static MODULUS: OnceCell<u64> = OnceCell::new();
    if let Ok(hash) = isize::try_from(integer) {
        return Ok(hash);
    }
    let read = || {
        py.import("sys")?
            .getattr("hash_info")?
            .getattr("modulus")?
            .extract()
    };
    let remainder = (integer.unsigned_abs() as u64 % MODULUS.get_or_try_init(py, read)?) as isize;
    Ok(if integer < 0 { -remainder } else { remainder })
}

fn hash_of_object(result: &Object<'_>) -> Result<isize> {
    let py = result.py();
    if !result.is_a(CApi::symbols().PyLong_Type()) {
        return Err(Error::type_error(
            "__hash__ method should return an integer",
        ));
    }
    CApi::PyLong_AsSsize_t(py, result).or_else(|_| {
        CApi::PyLong_Type(py)?
            .call_method("__hash__", (result,))?
            .extract()
    })
}
