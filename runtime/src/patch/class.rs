//! A type object, and the words of it that a patch reads and writes.

use std::ffi::{CStr, c_char, c_ulong};
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use crate::capi::CApi;
use crate::capi::catalog::offsets;
use crate::capi::offsets::Offset;
use crate::error::{Error, Result};
use crate::ffi::{Py_TPFLAGS_HEAPTYPE, Py_TPFLAGS_IMMUTABLETYPE, PyObject};
use crate::object::{Object, Python};
use crate::process::OnceCell;

/// A table of slots that a type points at, such as its `PyNumberMethods`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SlotTable {
    pub pointer: usize,
    pub size: usize,
}

/// Where a slot is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Type(usize),
    Table(SlotTable, usize),
    Flag(c_ulong),
}

pub(super) fn offset(listed: &Offset) -> Result<usize> {
    listed.require("patching a type")
}

/// The offsets that are needed after start-up.
pub(super) struct TypeOffsets {
    pub object_type: usize,
    name: usize,
    basic_size: usize,
    flags: usize,
    base: usize,
    dict: usize,
    mro: usize,
    pub new: Place,
    pub init: Place,
    pub setattr: Place,
    pub next: Place,
    pub get: Place,
    pub set: Place,
    /// `tp_getattr` and `tp_setattr`, which take C strings and have no special method.
    pub legacy: [Place; 2],
}

impl TypeOffsets {
    pub fn get() -> Result<&'static Self> {
        static OFFSETS: OnceCell<TypeOffsets> = OnceCell::new();
        if let Some(offsets) = OFFSETS.get() {
            return Ok(offsets);
        }
        let place = |listed| offset(listed).map(Place::Type);
        let offsets = Self {
            object_type: offset(&offsets::OB_TYPE)?,
            name: offset(&offsets::TP_NAME)?,
            basic_size: offset(&offsets::TP_BASICSIZE)?,
            flags: offset(&offsets::TP_FLAGS)?,
            base: offset(&offsets::TP_BASE)?,
            dict: offset(&offsets::TP_DICT)?,
            mro: offset(&offsets::TP_MRO)?,
            new: place(&offsets::TP_NEW)?,
            init: place(&offsets::TP_INIT)?,
            setattr: place(&offsets::TP_SETATTRO)?,
            next: place(&offsets::TP_ITERNEXT)?,
            get: place(&offsets::TP_DESCR_GET)?,
            set: place(&offsets::TP_DESCR_SET)?,
            legacy: [place(&offsets::TP_GETATTR)?, place(&offsets::TP_SETATTR)?],
        };
        Ok(OFFSETS.get_or_init(|| offsets))
    }

    /// What `place` holds in the type at `class`. A missing table holds zeros.
    ///
    /// # Safety
    /// `class` is the exposed address of a live type.
    #[inline]
    pub unsafe fn read(&self, class: usize, place: Place) -> usize {
        // SAFETY: the caller keeps the type alive; every place is made from offsets verified for
        // this build.
        unsafe {
            match place {
                Place::Type(offset) => load(class + offset),
                Place::Table(table, offset) => match load(class + table.pointer) {
                    0 => 0,
                    start => load(start + offset),
                },
                Place::Flag(flag) => {
                    (self.flags(class).load(Ordering::Relaxed) & bits(flag)) as usize
                }
            }
        }
    }

    /// # Safety
    /// As for [`read`](Self::read). Layouts are little-endian, and no flag is above bit 31.
    unsafe fn flags<'a>(&self, class: usize) -> &'a AtomicU32 {
        // SAFETY: the caller keeps the type alive, and the low half of its flags is here.
        unsafe { AtomicU32::from_ptr(with_exposed_provenance_mut(class + self.flags)) }
    }
}

#[allow(
    clippy::unnecessary_cast,
    reason = "`long` has 32 bits on some targets"
)]
fn bits(flag: c_ulong) -> u32 {
    flag as u32
}

/// # Safety
/// `address` is that of a live, aligned word.
#[inline]
pub(super) unsafe fn load(address: usize) -> usize {
    // SAFETY: the caller gives the address of a live, aligned word.
    unsafe { AtomicUsize::from_ptr(with_exposed_provenance_mut(address)) }.load(Ordering::Acquire)
}

/// # Safety
/// As for [`load`], and `value` is what the word's readers expect.
pub(super) unsafe fn store(address: usize, value: usize) {
    // SAFETY: the caller gives a live, aligned word, and a value that its readers expect.
    unsafe { AtomicUsize::from_ptr(with_exposed_provenance_mut(address)) }
        .store(value, Ordering::Release);
}

/// A reference to a type. Its methods run no Python code, so patches and metaclasses cannot mislead them.
#[derive(Clone)]
pub(super) struct Class<'py> {
    object: Object<'py>,
    pub offsets: &'static TypeOffsets,
}

impl<'py> Class<'py> {
    pub fn new(object: &Object<'py>) -> Result<Self> {
        if !object.is_a(CApi::symbols().PyType_Type()) {
            return Err(Error::expected("a type", object));
        }
        Ok(Self {
            object: object.clone(),
            offsets: TypeOffsets::get()?,
        })
    }

    pub fn of(instance: &Object<'py>) -> Result<Self> {
        Self::new(&instance.get_type()?)
    }

    pub fn object(&self) -> &Object<'py> {
        &self.object
    }

    pub fn py(&self) -> Python<'py> {
        self.object.py()
    }

    pub fn address(&self) -> usize {
        self.object.as_ptr().expose_provenance()
    }

    pub fn read(&self, place: Place) -> usize {
        // SAFETY: `self` keeps the type alive.
        unsafe { self.offsets.read(self.address(), place) }
    }

    pub fn has(&self, flag: c_ulong) -> bool {
        self.read(Place::Flag(flag)) != 0
    }

    /// # Safety
    /// The type's instances and slots live up to what the flag says of them.
    pub unsafe fn set_flag(&self, flag: c_ulong, on: bool) {
        // SAFETY: `self` keeps the type alive.
        let flags = unsafe { self.offsets.flags(self.address()) };
        if on {
            flags.fetch_or(bits(flag), Ordering::AcqRel);
        } else {
            flags.fetch_and(!bits(flag), Ordering::AcqRel);
        }
    }

    /// Whether Python code cannot assign to its attributes, so that C code may rely on them.
    pub fn is_immutable(&self) -> bool {
        !self.has(Py_TPFLAGS_HEAPTYPE) || self.has(Py_TPFLAGS_IMMUTABLETYPE)
    }

    /// The C name of a static type: `int`, `numpy.ndarray`.
    pub fn static_name(&self) -> Option<&str> {
        if self.has(Py_TPFLAGS_HEAPTYPE) {
            return None;
        }
        let name = with_exposed_provenance_mut::<c_char>(self.read(Place::Type(self.offsets.name)));
        // SAFETY: every type has a name, and a static type's never changes.
        unsafe { CStr::from_ptr(name) }.to_str().ok()
    }

    /// Whether `address` is inside the type object, as the tables of a heap type are.
    pub fn contains(&self, address: usize) -> bool {
        let metatype = self.object.type_ptr().expose_provenance();
        // SAFETY: a type keeps its own type alive.
        let size = unsafe { load(metatype + self.offsets.basic_size) };
        self.has(Py_TPFLAGS_HEAPTYPE) && (self.address()..self.address() + size).contains(&address)
    }

    fn field(&self, offset: usize) -> Option<Object<'py>> {
        let pointer = with_exposed_provenance_mut::<PyObject>(self.read(Place::Type(offset)));
        // SAFETY: the callers name fields that hold null or a reference of the type's.
        unsafe { crate::capi::wrapper::borrowed(self.py(), pointer) }
    }

    /// The base whose memory layout it extends.
    pub fn base(&self) -> Option<Self> {
        Self::new(&self.field(self.offsets.base)?).ok()
    }

    pub fn mro(&self) -> Result<Vec<Self>> {
        let Some(mro) = self.field(self.offsets.mro) else {
            return Ok(vec![self.clone()]);
        };
        (0..CApi::PyTuple_Size(self.py(), &mro)?)
            .map(|index| Self::new(&CApi::PyTuple_GetItem(self.py(), &mro, index)?))
            .collect()
    }

    pub fn derives_from(&self, base: &Self) -> Result<bool> {
        CApi::PyType_IsSubtype(self.py(), &self.object, &base.object)
    }

    /// The real dict. From 3.12 the interpreter keeps those of its static types, and `tp_dict` is null.
    pub fn dict(&self) -> Result<Object<'py>> {
        let from_interpreter = || {
            // SAFETY: the object is a type, and the call returns null or a new reference.
            unsafe {
                let dict = raw!(PyType_GetDict(self.object.as_ptr().cast()));
                crate::capi::wrapper::owned(self.py(), dict.unwrap_or(null_mut()))
            }
        };
        from_interpreter()
            .or_else(|| self.field(self.offsets.dict))
            .ok_or_else(|| Error::type_error("the type is not ready, or has been torn down"))
    }

    /// The entry in its own dict.
    pub fn entry(&self, name: &Object<'py>) -> Result<Option<Object<'py>>> {
        CApi::PyDict_GetItemWithError(self.py(), &self.dict()?, name)
    }

    /// The entry that its instances find, and the class that holds it.
    pub fn find(&self, name: &Object<'py>) -> Result<Option<(Self, Object<'py>)>> {
        first_entry(self.mro()?, name)
    }
}

pub(super) fn first_entry<'py>(
    classes: impl IntoIterator<Item = Class<'py>>,
    name: &Object<'py>,
) -> Result<Option<(Class<'py>, Object<'py>)>> {
    for class in classes {
        if let Some(entry) = class.entry(name)? {
            return Ok(Some((class, entry)));
        }
    }
    Ok(None)
}

impl PartialEq for Class<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.object.is(&other.object)
    }
}
