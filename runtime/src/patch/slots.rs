//! Which slots each special method feeds, learnt by watching CPython update a throwaway class.

use super::class::{Class, Place, SlotTable, offset};
use super::special_methods;
use crate::capi::CApi;
use crate::capi::catalog::offsets;
use crate::error::{Error, Result};
use crate::export::heap_type::WORD;
use crate::ffi::Py_TPFLAGS_HAVE_VECTORCALL;
use crate::object::{Handle, Python};
use crate::process::OnceCell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Points at this function of CPython's, which calls the method that the type's dict names.
    Dispatch(usize),
    /// Lets calls skip `tp_call`, `tp_new` or `tp_init`, so it is cleared while that is patched.
    Vectorcall,
    /// A sequence's own `+` or `*`. C code calls these unchecked, so a patch never clears them;
    /// CPython does, in a class that is made while the patch is live.
    Sequence,
}

pub(super) struct TypeSlot {
    pub place: Place,
    pub role: Role,
    pub names: Vec<(&'static str, Handle)>,
}

impl TypeSlot {
    pub fn serves(&self, name: &str) -> bool {
        self.names.iter().any(|(own, _)| *own == name)
    }

    pub fn dispatcher(&self) -> usize {
        match self.role {
            Role::Dispatch(dispatcher) => dispatcher,
            Role::Vectorcall | Role::Sequence => 0,
        }
    }
}

pub(super) struct TypeSlots {
    all: Vec<TypeSlot>,
    pub number: SlotTable,
    pub mapping: SlotTable,
    /// The `tp_iternext` of a class with no `__next__`. A running loop calls that slot unchecked, so
    /// a revert writes this and not null.
    pub no_next: usize,
    pub object_new: usize,
    pub object_init: usize,
    pub object_setattr: usize,
    /// `type.__subclasses__`, from before any patch.
    pub subclasses: Handle,
}

impl TypeSlots {
    pub fn get(py: Python<'_>) -> Result<&'static Self> {
        static SLOTS: OnceCell<TypeSlots> = OnceCell::new();
        SLOTS.get_or_try_init(py, || Self::learn(py))
    }

    /// The slots that a patch of `name` may change.
    pub fn of<'a>(&'a self, name: &str) -> Vec<&'a TypeSlot> {
        let is_changed = |slot: &&TypeSlot| {
            slot.serves(name) || self.plain_names(slot).iter().any(|(it, _)| *it == name)
        };
        self.all.iter().filter(is_changed).collect()
    }

    /// For the slot of `+=` or `*=`, the plain operator's names. While `slot` is empty, Python tries
    /// those ahead of a sequence's own in-place operation.
    pub fn plain_names(&self, slot: &TypeSlot) -> &[(&'static str, Handle)] {
        let name = match (slot.role, slot.names[0].0) {
            (Role::Dispatch(_), "__iadd__") => "__add__",
            (Role::Dispatch(_), "__imul__") => "__mul__",
            _ => return &[],
        };
        let is_plain = |it: &&TypeSlot| it.role != Role::Sequence && it.serves(name);
        self.all.iter().find(is_plain).map_or(&[], |it| &it.names)
    }

    pub fn dispatcher(&self, place: Place) -> usize {
        let slot = self.all.iter().find(|slot| slot.place == place);
        slot.map_or(0, TypeSlot::dispatcher)
    }

    fn learn(py: Python<'_>) -> Result<Self> {
        let table = |pointer, size| -> Result<_> {
            Ok(SlotTable {
                pointer: offset(pointer)?,
                size: offset(size)?,
            })
        };
        let number = table(&offsets::TP_AS_NUMBER, &offsets::NUMBER_METHODS_SIZE)?;
        let mapping = table(&offsets::TP_AS_MAPPING, &offsets::MAPPING_METHODS_SIZE)?;
        let places = places([
            number,
            mapping,
            table(&offsets::TP_AS_SEQUENCE, &offsets::SEQUENCE_METHODS_SIZE)?,
            table(&offsets::TP_AS_ASYNC, &offsets::ASYNC_METHODS_SIZE)?,
        ])?;
        let metatype = Class::new(&CApi::PyType_Type(py)?)?;
        let object = Class::new(&CApi::PyBaseObject_Type(py)?)?;
        let list = Class::new(&CApi::PyList_Type(py)?)?;
        let subclass = |base: &Class<'_>| {
            let bases = (base.object().clone().unbind(),);
            Class::new(&metatype.object().call(("probe", bases, py.empty_dict()?))?)
        };
        let (plain, sequence) = (subclass(&object)?, subclass(&list)?);
        let offsets = object.offsets;
        let mut slots = Self {
            all: Vec::new(),
            number,
            mapping,
            no_next: plain.read(offsets.next),
            object_new: object.read(offsets.new),
            object_init: object.read(offsets.init),
            object_setattr: object.read(offsets.setattr),
            subclasses: metatype
                .entry(&special_methods::key(py, "__subclasses__")?)?
                .ok_or_else(|| Error::type_error("`type` has no `__subclasses__`"))?
                .unbind(),
        };
        for name in special_methods::all() {
            for (place, value) in changes(&plain, name, &places)? {
                slots.add(py, place, Role::Dispatch(value), name)?;
            }
        }
        for name in ["__add__", "__iadd__", "__mul__", "__rmul__", "__imul__"] {
            for (place, value) in changes(&subclass(&sequence)?, name, &places)? {
                if value == 0 {
                    slots.add(py, place, Role::Sequence, name)?;
                }
            }
        }
        if let Some(vectorcall) = offsets::TP_VECTORCALL.get() {
            slots.add(py, Place::Type(vectorcall), Role::Vectorcall, "__new__")?;
            slots.add(py, Place::Type(vectorcall), Role::Vectorcall, "__init__")?;
            let flag = Place::Flag(Py_TPFLAGS_HAVE_VECTORCALL);
            slots.add(py, flag, Role::Vectorcall, "__call__")?;
        }
        Ok(slots)
    }

    fn add(&mut self, py: Python<'_>, place: Place, role: Role, name: &'static str) -> Result<()> {
        let name = (name, special_methods::key(py, name)?.unbind());
        match self.all.iter_mut().find(|slot| slot.place == place) {
            Some(slot) => slot.names.push(name),
            None => self.all.push(TypeSlot {
                place,
                role,
                names: vec![name],
            }),
        }
        Ok(())
    }
}

fn places(tables: [SlotTable; 4]) -> Result<Vec<Place>> {
    let in_type = [
        &offsets::TP_REPR,
        &offsets::TP_HASH,
        &offsets::TP_CALL,
        &offsets::TP_STR,
        &offsets::TP_GETATTRO,
        &offsets::TP_SETATTRO,
        &offsets::TP_RICHCOMPARE,
        &offsets::TP_ITER,
        &offsets::TP_ITERNEXT,
        &offsets::TP_DESCR_GET,
        &offsets::TP_DESCR_SET,
        &offsets::TP_INIT,
        &offsets::TP_NEW,
    ];
    let in_tables = tables.into_iter().flat_map(|table| {
        let offsets = (0..table.size).step_by(WORD);
        offsets.map(move |offset| Ok(Place::Table(table, offset)))
    });
    let in_type = in_type.map(|listed| offset(listed).map(Place::Type));
    in_type.into_iter().chain(in_tables).collect()
}

/// The slots of `probe` that change while it defines `name`, and what they hold then.
fn changes(probe: &Class<'_>, name: &str, places: &[Place]) -> Result<Vec<(Place, usize)>> {
    let read = || Vec::from_iter(places.iter().map(|&place| (place, probe.read(place))));
    let before = read();
    probe.object().setattr(name, true)?;
    let mut during = read();
    probe.object().delattr(name)?;
    during.retain(|slot| !before.contains(slot));
    Ok(during)
}
