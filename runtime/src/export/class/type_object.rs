//! Making a class object from its [`Level`].

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::Relaxed;

use super::exception::BuiltinSlots;
use super::level::Level;
use super::member::{self, Code, Member, leak_text};
use super::{finalize, lock, pickling, slots};
use crate::api::IntoPython;
use crate::capi::CApi;
use crate::capi::catalog::offsets;
use crate::error::{Error, Result};
use crate::export::callable::builtin::c_string;
use crate::export::callable::record;
use crate::export::heap_type::{self, WORD, change_namespace};
use crate::ffi::{self, PyGetSetDef, PyMemberDef};
use crate::object::{Object, Python};

/// Makes the class of `level`, with every member but its constants. `base` is that of its Rust base.
pub(super) fn new<'py>(
    py: Python<'py>,
    level: &'static Level,
    base: Option<&Object<'py>>,
    module: &str,
) -> Result<Object<'py>> {
    let (cell, minor) = (level.cell(), py.library().version().minor());
    #[cfg(feature = "derive")]
    super::field::refuse_copies(level.identity.name, level.read_fields)?;
    let full_name = leak_text(&format!("{module}.{}", level.identity.name))?;
    let builtin = level.exception.map(|class| class(py)).transpose()?;
    if let Some(builtin) = &builtin {
        // SAFETY: it is a built-in exception class.
        cell.builtin.set(unsafe { BuiltinSlots::of(builtin) }?);
    }
    let base = base.or(builtin.as_ref());
    let start = heap_type::size_of_instances(full_name, base)?;
    cell.start.store(start, Relaxed);
    finalize::decide(py, level)?;
    lock::prepare(py)?;

    let constructor = level.members.iter().find_map(|member| match member.code {
        Code::Constructor(new, vectorcall) => Some((member, new, vectorcall)),
        _ => None,
    });
    let (doc, full_doc) = docstrings(py, level, constructor.map(|(member, ..)| member))?;
    let special_words = special_words(level, start);
    let definitions = member_definitions(&special_words);
    let mut slots = slots::of(py, level)?;
    slots.extend(level.lifetime_slots.iter().filter(|&&(slot, function)| {
        !function.is_null() && (slot != ffi::Py_tp_finalize || level.finalizes())
    }));
    if minor >= 9 {
        slots.push((ffi::Py_tp_members, definitions.as_ptr().cast()));
    }
    let new = constructor.map_or(member::refuse_construction as _, |(_, new, _)| new);
    slots.push((ffi::Py_tp_new, new as *const ()));
    slots.push((ffi::Py_tp_doc, full_doc.as_ptr().cast()));

    // SAFETY: the slots suit instances with this level. Python copies `definitions` and the docstring,
    // and the type is still new when its fields are written, at offsets that are measured or verified.
    let class = unsafe {
        let size = start + level.layout.size;
        let class = heap_type::new_type(py, full_name, base, flags(py, level), size, &slots)?;
        for word in special_words.iter().filter(|_| minor < 9) {
            let field = class.as_ptr().byte_add(word.offset_in_type(py)?);
            field.cast::<usize>().write(word.offset);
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
        slots::remove_wrappers(namespace)?;
        namespace.set_item("__doc__", Some(doc).filter(|doc| !doc.is_empty()))?;
        add_members(&class, namespace, level)
    })?;
    if let Some(collection) = level.options.collection {
        (collection.abstract_class(py)?).call_method("register", (&class,))?;
    }
    Ok(class)
}

fn flags(py: Python<'_>, level: &Level) -> std::ffi::c_ulong {
    let all = [
        (level.options.subclass, ffi::Py_TPFLAGS_BASETYPE),
        (level.is_collected(), ffi::Py_TPFLAGS_HAVE_GC),
        // Only 3.7 needs this one.
        (level.finalizes(), ffi::Py_TPFLAGS_HAVE_FINALIZE),
        (true, level.collection.map_or(0, |it| it.flag(py))),
    ];
    all.iter()
        .filter(|(is_set, _)| *is_set)
        .map(|(_, flag)| flag)
        .sum()
}

/// The class's `__doc__`, and the text for its spec, which begins with the constructor's signature.
fn docstrings(
    py: Python<'_>,
    level: &Level,
    constructor: Option<&Member>,
) -> Result<(String, CString)> {
    let constructor = constructor.map(|member| member.description);
    let heading = constructor.map_or(String::new(), |it| it.heading(py, level.identity.name));
    let doc = [level.identity.doc, constructor.map_or("", |it| &it.doc)].join("\n\n");
    let doc = doc.trim_matches('\n');
    // Before 3.10, making a type from a spec cuts one heading off its docstring.
    let headings = if py.library().version() < (3, 10) {
        2
    } else {
        1
    };
    Ok((doc.to_owned(), c_string(&(heading.repeat(headings) + doc))?))
}

/// A word of an instance that Python itself uses.
struct SpecialWord {
    /// The member by which a spec gives its offset, from 3.9.
    member: &'static CStr,
    /// The attribute of a type that shows that offset.
    attribute: &'static str,
    offset: usize,
}

impl SpecialWord {
    /// Where a type keeps the offset. It is the one word of `type` itself that holds its own.
    fn offset_in_type(&self, py: Python<'_>) -> Result<usize> {
        let class = CApi::PyType_Type(py)?;
        let value = class.getattr(self.attribute)?.extract()?;
        let size = class.getattr("__weakrefoffset__")?.extract()?;
        // SAFETY: `size` is the offset of a field of every type, which comes after these.
        unsafe { offset_of_word(&class, size, value) }
    }
}

fn special_words(level: &Level, start: usize) -> Vec<SpecialWord> {
    let word = |member, attribute, index: usize| SpecialWord {
        member,
        attribute,
        offset: start + index * WORD,
    };
    let weak_list =
        (level.base.is_none()).then(|| word(c"__weaklistoffset__", "__weakrefoffset__", 0));
    let dict = (level.layout.dict).map(|index| word(c"__dictoffset__", "__dictoffset__", index));
    weak_list.into_iter().chain(dict).collect()
}

fn member_definitions(words: &[SpecialWord]) -> Vec<PyMemberDef> {
    let entries = words.iter().map(|word| (word.member.as_ptr(), word.offset));
    let definition = |(name, offset)| PyMemberDef {
        name,
        r#type: ffi::Py_T_PYSSIZET,
        offset: offset as isize,
        flags: ffi::Py_READONLY,
        doc: null(),
    };
    entries.chain([(null(), 0_usize)]).map(definition).collect()
}

fn add_members<'py>(
    class: &Object<'py>,
    namespace: &Object<'py>,
    level: &'static Level,
) -> Result<()> {
    let py = class.py();
    if level.layout.dict.is_some() {
        namespace.set_item("__dict__", dict_descriptor(class)?)?;
    }
    if let Some(collection) = level.options.collection {
        let source = collection.abstract_class(py)?;
        for name in level.mixins() {
            let key = CApi::PyUnicode_InternFromString(py, &c_string(name)?)?;
            namespace.set_item(key, source.getattr(name)?)?;
        }
    }
    let needs_own_pickling = pickling::needs_its_own(level);
    if let Some(base) = level.base.filter(|_| needs_own_pickling) {
        pickling::hide_inherited(base, namespace)?;
    }
    let reduce = needs_own_pickling.then_some(&pickling::REDUCE);
    for member in reduce.into_iter().chain(level.members) {
        if let Some(descriptor) = member.descriptor(class, level.members)? {
            namespace.set_item(member.interned_name(py)?, descriptor)?;
        }
    }
    namespace.set_item(record::KEY, member::record(py, level.members)?)
}

fn dict_descriptor<'py>(class: &Object<'py>) -> Result<Object<'py>> {
    let symbols = CApi::symbols();
    // SAFETY: the two functions have the types of a getter and a setter, and the definition is never freed.
    unsafe {
        let definition = PyGetSetDef {
            name: c"__dict__".as_ptr(),
            get: Some(std::mem::transmute::<
                *const (),
                unsafe extern "C" fn(_, _) -> _,
            >(
                symbols.PyObject_GenericGetDict().get()? as *const ()
            )),
            set: Some(std::mem::transmute::<
                *const (),
                unsafe extern "C" fn(_, _, _) -> _,
            >(
                symbols.PyObject_GenericSetDict().get()? as *const ()
            )),
            doc: null(),
            closure: null_mut(),
        };
        CApi::PyDescr_NewGetSet(class.py(), class, Box::leak(Box::new(definition)))
    }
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
    let header_size = heap_type::size_of_instances(c"type", None)?;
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
            let mut is_first = false;
            // Another thread may have been first, and its value may be in use.
            change_namespace(class, |namespace| {
                let kept = CApi::PyDict_SetDefault(class.py(), namespace, &name, &value)?;
                is_first = kept.is(&value);
                Ok(())
            })?;
            let set_name = value.get_type()?.optional_attribute("__set_name__")?;
            if let Some(set_name) = set_name.filter(|_| is_first) {
                set_name.call((value, class, name))?;
            }
        }
    }
    Ok(())
}

/// Calls the `__init_subclass__` that `class` inherits from `base`, as a `class` statement would.
pub(super) fn tell_base(class: &Object<'_>, base: &'static Level) -> Result<()> {
    if base.has_member("__init_subclass__") {
        let inherited = CApi::PySuper_Type(class.py())?.call((class, class))?;
        inherited.call_method("__init_subclass__", ())?;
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
