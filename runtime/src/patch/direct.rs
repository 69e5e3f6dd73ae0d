//! Calling a type's own C functions, not through the wrappers in its dict.
//!
//! For indexing and operators that is only quicker. The wrappers of `__new__`, `__setattr__` and
//! `__delattr__` look at the slots, which a patch has changed, so there it is the only way.

use std::ffi::c_int;
use std::mem::transmute_copy;
use std::ptr::null_mut;

use super::class::{Class, Place};
use super::forwarder;
use super::slots::{Role, TypeSlots};
use crate::capi::{CApi, wrapper};
use crate::error::{Error, Result};
use crate::ffi::PyObject;
use crate::object::Object;
use crate::symbol::guard::guarded;

type Pointer = *mut PyObject;
type Binary = unsafe extern "C-unwind" fn(Pointer, Pointer) -> Pointer;
pub(super) type Ternary = unsafe extern "C-unwind" fn(Pointer, Pointer, Pointer) -> Pointer;
type Store = unsafe extern "C-unwind" fn(Pointer, Pointer, Pointer) -> c_int;

/// # Safety
/// `address` is that of a function of the pointer type `F`.
#[inline]
pub(super) unsafe fn function<F>(address: usize) -> F {
    // SAFETY: the caller gives the address of a function of type `F`.
    unsafe { transmute_copy(&std::ptr::with_exposed_provenance::<()>(address)) }
}

/// The function in a slot or, if that is a forwarder, the one that it replaced.
fn c_function(class: &Class<'_>, place: Place) -> usize {
    let value = class.read(place);
    forwarder::replaced_by(value).unwrap_or(value)
}

#[derive(Clone, Copy)]
pub(super) enum Direct {
    Binary(Binary),
    Reflected(Binary),
    SetItem(Store),
}

impl Direct {
    /// The function that `entry` wraps, if `entry` is the class's own slot wrapper for `name`.
    pub fn find(
        slots: &TypeSlots,
        class: &Class<'_>,
        name: &str,
        entry: Option<&Object<'_>>,
    ) -> Option<Self> {
        if !class.is_immutable() || !entry?.is_exactly(CApi::symbols().PyWrapperDescr_Type()) {
            return None;
        }
        let table = match name {
            "__getitem__" | "__setitem__" => slots.mapping,
            "__pow__" | "__rpow__" => return None,
            _ => slots.number,
        };
        let slot = slots.of(name).into_iter().find(|slot| {
            matches!((slot.role, slot.place), (Role::Dispatch(_), Place::Table(own, _)) if own == table)
                && slot.serves(name)
        })?;
        let address = c_function(class, slot.place);
        // If this slot is inherited, the wrapper is that of the name's other slot.
        if [0, slot.dispatcher(), c_function(&class.base()?, slot.place)].contains(&address) {
            return None;
        }
        // SAFETY: each arm has the signature of the slots that it matches.
        unsafe {
            match slot.names[..] {
                _ if name == "__getitem__" => Some(Self::Binary(function(address))),
                _ if name == "__setitem__" => Some(Self::SetItem(function(address))),
                [(left, _), _] if left == name => Some(Self::Binary(function(address))),
                [_, _] => Some(Self::Reflected(function(address))),
                _ => None,
            }
        }
    }

    /// `None` if the arguments do not fit. The caller then calls the wrapper, which raises.
    ///
    /// # Safety
    /// `self` came from [`find`](Self::find) for `class`.
    #[inline]
    pub unsafe fn call<'py>(
        self,
        class: &Object<'py>,
        args: &[Object<'py>],
    ) -> Option<Result<Object<'py>>> {
        if !args.first()?.is_of(class) {
            return None;
        }
        // SAFETY: the receiver is an instance of the class whose function this is.
        unsafe {
            let result = match (self, args) {
                (Self::Binary(call), [a, b]) | (Self::Reflected(call), [b, a]) => {
                    guarded(|| call(a.as_ptr(), b.as_ptr()))
                }
                (Self::SetItem(call), [receiver, key, value]) => {
                    return Some(store(call, receiver, key, Some(value)));
                }
                _ => return None,
            };
            Some(Object::from_owned_ptr(class.py(), result))
        }
    }
}

/// # Safety
/// `call` is a slot of the receiver's type.
unsafe fn store<'py>(
    call: Store,
    receiver: &Object<'py>,
    key: &Object<'py>,
    value: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let value = value.map_or(null_mut(), Object::as_ptr);
    // SAFETY: the caller gives a slot of the receiver's type, and the objects are alive.
    match guarded(|| unsafe { call(receiver.as_ptr(), key.as_ptr(), value) }) {
        ..0 => Err(wrapper::failure(receiver.py(), "a slot")),
        _ => receiver.py().none(),
    }
}

/// The C function in `place` of the nearest base, or the class itself, that has one.
fn nearest(slots: &TypeSlots, class: &Class<'_>, place: Place) -> Option<usize> {
    let bases = std::iter::successors(Some(class.clone()), Class::base);
    let mut functions = bases.map(|base| c_function(&base, place));
    functions.find(|&function| function != slots.dispatcher(place))
}

/// `holder.__new__(*args, **keywords)`, where that is the built-in one.
pub(super) fn new<'py>(
    holder: &Class<'py>,
    args: &[Object<'py>],
    keywords: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let (py, offsets) = (holder.py(), holder.offsets);
    let slots = TypeSlots::get(py)?;
    let [class, args @ ..] = args else {
        return Err(Error::type_error("__new__() needs the class to make"));
    };
    let (class, address) = (Class::new(class)?, c_function(holder, offsets.new));
    let is_its_own = address != 0 && nearest(slots, &class, offsets.new) == Some(address);
    if !is_its_own || !class.derives_from(holder)? {
        return Err(Error::type_error(format!(
            "{}.__new__() cannot make a {}; call that class's own __new__",
            holder.object().class_name(),
            class.object().class_name()
        )));
    }
    // `object.__new__` ignores the arguments meant for `__init__`, but only while not overridden.
    let (args, keywords) =
        if address == slots.object_new && class.read(offsets.init) != slots.object_init {
            (py.tuple::<()>([])?, None)
        } else {
            (py.tuple(args)?, keywords)
        };
    let keywords = keywords.map_or(null_mut(), Object::as_ptr);
    // SAFETY: the function is the one that makes this class, and takes a tuple and a dict or null.
    unsafe {
        let call: Ternary = function(address);
        let made = guarded(|| call(class.object().as_ptr(), args.as_ptr(), keywords));
        Object::from_owned_ptr(py, made)
    }
}

/// `holder.__setattr__(receiver, name, value)`, or with no value `__delattr__`, where that is the
/// built-in one. `None` if the receiver's type has another C function: the wrapper then raises.
pub(super) fn set_attribute<'py>(
    holder: &Class<'py>,
    receiver: &Object<'py>,
    name: &Object<'py>,
    value: Option<&Object<'py>>,
) -> Result<Option<Object<'py>>> {
    let (slots, place) = (TypeSlots::get(holder.py())?, holder.offsets.setattr);
    let class = Class::of(receiver)?;
    let address = nearest(slots, holder, place).filter(|&address| address != 0);
    match address {
        Some(address)
            if name.is_a(CApi::symbols().PyUnicode_Type())
                && class.derives_from(holder)?
                && nearest(slots, &class, place) == Some(address) =>
        {
            // SAFETY: it is the function that sets attributes of the receiver's C type.
            unsafe { store(function(address), receiver, name, value) }.map(Some)
        }
        _ => Ok(None),
    }
}
