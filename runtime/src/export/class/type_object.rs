//! Making a class object from its [`Definition`].

use std::ffi::c_ulong;
use std::ptr::null;

use super::definition::Definition;
use super::member::{self, Code, Member, leak_text};
use super::{finalize, instance, special_methods, traverse};
use crate::api::IntoPython;
use crate::capi::CApi;
use crate::capi::catalog::offsets;
use crate::error::{Error, Result};
use crate::export::callable::builtin::c_string;
use crate::export::callable::record;
use crate::export::heap_type::{self, TypeSlot, WORD, change_namespace};
use crate::ffi::{self, PyMemberDef};
use crate::object::{Object, Python};

/// Makes the class of `T`, with every member but its constants.
pub(super) fn new<'py, T: Definition>(py: Python<'py>, module: &str) -> Result<Object<'py>> {
    let mut flags = 0;
    let mut slots = vec![(ffi::Py_tp_dealloc, instance::deallocate::<T> as *const ())];
    if T::SUBCLASS {
        flags |= ffi::Py_TPFLAGS_BASETYPE;
    }
    if T::FIELDS.is_some() {
        flags |= ffi::Py_TPFLAGS_HAVE_GC;
        slots.push((ffi::Py_tp_traverse, traverse::traverse::<T> as *const ()));
        slots.push((ffi::Py_tp_clear, traverse::clear::<T> as *const ()));
    }
    if instance::has_finalizer::<T>() {
        // Only 3.7 needs the flag. The slot is filled with the first instance, as a subclass's is.
        flags |= ffi::Py_TPFLAGS_HAVE_FINALIZE;
        finalize::measure_slot(py)?;
    }
    let (name, doc, size) = (T::IDENTITY.name, T::IDENTITY.doc, instance::size::<T>());
    // SAFETY: the slots are those of instances of that size.
    unsafe { build(py, (module, name, doc), flags, size, slots, T::MEMBERS) }
}

/// # Safety
/// `slots` suit instances of `size` bytes, whose first word is their list of weak references.
unsafe fn build<'py>(
    py: Python<'py>,
    (module, name, doc): (&str, &str, &str),
    flags: c_ulong,
    size: usize,
    mut slots: Vec<TypeSlot>,
    members: &'static [Member],
) -> Result<Object<'py>> {
    let minor = py.library().version().minor();
    let full_name = leak_text(&format!("{module}.{name}"))?;
    let constructor = members.iter().find_map(|member| match member.code {
        Code::Constructor(new, vectorcall) => Some((member, new, vectorcall)),
        _ => None,
    });
    let heading = constructor.map_or(String::new(), |(member, ..)| {
        member.description.heading(py, name)
    });
    let constructor_doc = constructor.map_or("", |(member, ..)| &member.description.doc);
    let doc = [doc, constructor_doc].join("\n\n");
    let doc = doc.trim_matches('\n');
    // Before 3.10, making a type from a spec cuts one heading off its docstring.
    let full_doc = c_string(&(heading.repeat(if minor < 10 { 2 } else { 1 }) + doc))?;

    let weak_list = heap_type::measure_header(full_name)?;
    let fields = [c"__weaklistoffset__".as_ptr(), null()].map(|name| PyMemberDef {
        name,
        r#type: ffi::Py_T_PYSSIZET,
        offset: weak_list as isize,
        flags: ffi::Py_READONLY,
        doc: null(),
    });
    if minor >= 9 {
        slots.push((ffi::Py_tp_members, fields.as_ptr().cast()));
    }
    let new = constructor.map_or(member::refuse_construction as _, |(_, new, _)| new);
    slots.push((ffi::Py_tp_new, new as *const ()));
    slots.push((ffi::Py_tp_alloc, instance::refuse_allocation as *const ()));
    slots.push((ffi::Py_tp_doc, full_doc.as_ptr().cast()));
    slots.extend(special_methods::slots(py, members)?);

    // SAFETY: the slots suit instances of `size` bytes. Python copies `fields` and the docstring, and
    // the type is still new when its fields are written, at offsets that are measured or verified.
    let class = unsafe {
        let class = heap_type::new_type(py, full_name, flags, size, &slots)?;
        if minor < 9 {
            let field = class.as_ptr().byte_add(offset_of_weak_list_offset(py)?);
            field.cast::<usize>().write(weak_list);
        }
        // This spares a call its tuple. It would bypass a `__new__` assigned to a mutable type.
        if let Some((.., vectorcall)) = constructor.filter(|_| minor >= 10)
            && let Some(offset) = offsets::TP_VECTORCALL.get()
        {
            let field = class.as_ptr().byte_add(offset);
            field.cast::<member::Vectorcall>().write(vectorcall);
        }
        class
    };
    change_namespace(&class, |namespace| {
        special_methods::remove_wrappers(namespace)?;
        namespace.set_item("__doc__", Some(doc).filter(|doc| !doc.is_empty()))?;
        for member in [&member::REFUSE_PICKLING].into_iter().chain(members) {
            if let Some(descriptor) = member.descriptor(&class, members)? {
                namespace.set_item(member.interned_name(py)?, descriptor)?;
            }
        }
        let descriptions = members.iter().map(|member| member.description.clone());
        record::write(namespace, descriptions.collect())
    })?;
    Ok(class)
}

/// Where a type keeps `tp_weaklistoffset`, which a spec cannot set before 3.9. It is the one word
/// of `type` itself that holds `type.__weakrefoffset__`.
fn offset_of_weak_list_offset(py: Python<'_>) -> Result<usize> {
    let class = CApi::PyType_Type(py)?;
    let value = class.getattr("__weakrefoffset__")?.extract()?;
    // SAFETY: `value` is the offset of a later field of every type.
    unsafe { offset_of_word(&class, value, value) }
}

/// The offset of the first field of `class` that holds `value`.
///
/// # Safety
/// The type object has at least `size` bytes.
pub(super) unsafe fn offset_of_word(
    class: &Object<'_>,
    size: usize,
    value: usize,
) -> Result<usize> {
    let header_size = heap_type::measure_header(c"type")?;
    // SAFETY: these words are among the `size` bytes that the caller promised.
    let holds_value = |&offset: &usize| unsafe {
        class.as_ptr().byte_add(offset).cast::<usize>().read() == value
    };
    (header_size..size)
        .step_by(WORD)
        .find(holds_value)
        .ok_or_else(|| {
            let message = "this Python's type objects have an unknown layout";
            Error::unsupported(message)
        })
}

pub(super) fn add_constants(class: &Object<'_>, members: &[Member]) -> Result<()> {
    for member in members {
        if let Code::Constant(make) = member.code {
            let (name, value) = (member.interned_name(class.py())?, make(class)?);
            // Another thread may have been first, and its value may be in use.
            change_namespace(class, |namespace| {
                CApi::PyDict_SetDefault(class.py(), namespace, &name, &value).map(drop)
            })?;
        }
    }
    Ok(())
}

pub(super) fn set_module(class: &Object<'_>, module: &str) -> Result<()> {
    change_namespace(class, |namespace| {
        // The type's attribute cache borrows the old name, and other threads may be reading it.
        std::mem::forget(namespace.get_item("__module__")?);
        namespace.set_item("__module__", module.into_python(class.py())?)
    })
}
