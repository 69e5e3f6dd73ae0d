//! Working out what each slot of a type and its descendants must hold once one dict entry has changed.

use std::collections::HashMap;

use super::class::{Class, Place};
use super::descendants::Descendant;
use super::forwarder;
use super::slots::{Role, TypeSlot, TypeSlots};
use crate::error::Result;
use crate::ffi::Py_TPFLAGS_BASETYPE;
use crate::object::{Handle, Object};

/// The addresses of a class and of an entry in its dict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Found {
    pub holder: usize,
    pub entry: usize,
}

/// A slot as it was before any of its names was patched.
pub(super) struct Saved {
    pub class: Handle,
    value: usize,
    /// What its names found then. If they find something else by the end, `value` is out of date.
    found: Vec<Option<Found>>,
    /// What it holds while patched.
    patched: usize,
}

/// Keyed by the address of the class's weak reference, and the slot.
pub(super) type SavedSlots = HashMap<(usize, Place), Saved>;

/// What to do with the slot's [`Saved`] value.
pub(super) enum Record {
    Keep,
    Save(Saved),
    Forget,
}

pub(super) struct Write<'a, 'py> {
    pub descendant: &'a Descendant<'py>,
    pub place: Place,
    pub value: usize,
    pub record: Record,
}

/// A change that has not been made yet.
pub(super) struct Change<'a, 'py> {
    pub slots: &'static TypeSlots,
    pub saved: &'a SavedSlots,
    /// Whether an entry under a name will be a live patch.
    pub is_patch: &'a dyn Fn(&str, Found) -> bool,
    pub root: &'a Class<'py>,
    pub name: &'a str,
    pub key: &'a Object<'py>,
    /// What the root's dict will hold.
    pub entry: Option<&'a Object<'py>>,
}

#[derive(Clone, Copy, PartialEq)]
enum When {
    Before,
    After,
}

impl<'py> Change<'_, 'py> {
    /// The writes that the change calls for. `classes` has each class after its bases.
    pub fn plan<'m>(&self, classes: &'m [Descendant<'py>]) -> Result<Vec<Write<'m, 'py>>> {
        let mut writes = Vec::new();
        for slot in self.slots.of(self.name) {
            let mut planned = HashMap::new();
            for descendant in classes {
                if let Some((value, record)) = self.decide(descendant, slot, &planned)? {
                    planned.insert(descendant.class.address(), value);
                    let place = slot.place;
                    writes.push(Write {
                        descendant,
                        place,
                        value,
                        record,
                    });
                }
            }
        }
        Ok(writes)
    }

    /// The new value of one slot of one class, or `None` to leave it. `planned` has those of its bases.
    fn decide(
        &self,
        descendant: &Descendant<'py>,
        slot: &'static TypeSlot,
        planned: &HashMap<usize, usize>,
    ) -> Result<Option<(usize, Record)>> {
        let class = &descendant.class;
        let current = class.read(slot.place);
        let saved = self
            .saved
            .get(&(descendant.weak.as_ptr().addr(), slot.place));
        let found = self.find_all(class, &slot.names, When::After)?;
        let is_empty = saved.map_or(current, |saved| saved.value) == 0;
        let is_patched = self.any_patch(&slot.names, &found)
            || is_empty && found[0].is_some() && {
                let names = self.slots.plain_names(slot);
                self.any_patch(names, &self.find_all(class, names, When::After)?)
            };
        let is_unconstructible = is_empty && slot.place == class.offsets.new;
        Ok(match saved {
            _ if is_patched && (slot.role == Role::Sequence || is_unconstructible) => None,
            Some(saved) if is_patched => Some((saved.patched, Record::Keep)),
            None if is_patched => {
                let found = self.find_all(class, &slot.names, When::Before)?;
                let patched = self.patched_value(class, slot, found[0])?;
                let saved = Saved {
                    class: Handle::new(descendant.weak.clone()),
                    value: current,
                    found,
                    patched,
                };
                Some((patched, Record::Save(saved)))
            }
            Some(saved) if saved.found == found => match saved.value {
                0 if slot.place == class.offsets.next => Some((self.slots.no_next, Record::Forget)),
                value => Some((value, Record::Forget)),
            },
            Some(_) => Some((self.inherit(class, slot, &found, planned)?, Record::Forget)),
            None if self.inherited_a_patch(class, slot)? => {
                Some((self.inherit(class, slot, &found, planned)?, Record::Keep))
            }
            None => None,
        })
    }

    /// What the slot is to hold while patched.
    fn patched_value(
        &self,
        class: &Class<'py>,
        slot: &'static TypeSlot,
        found: Option<Found>,
    ) -> Result<usize> {
        let (c_function, offsets) = (class.read(slot.place), class.offsets);
        if slot.role == Role::Vectorcall || c_function == 0 || c_function == slot.dispatcher() {
            return Ok(slot.dispatcher());
        } else if forwarder::replaced_by(c_function).is_some() {
            return Ok(c_function);
        }
        let needs_forwarder = match slot.place {
            place if place == offsets.new => {
                found.is_some_and(|found| found.holder == class.address())
                    || class.is_immutable() && c_function != self.slots.object_new
            }
            place if place == offsets.setattr => {
                class.is_immutable() && c_function != self.slots.object_setattr
            }
            // These dispatchers recognise their operands by finding themselves in the slot.
            Place::Table(table, _) if table == self.slots.number && slot.names.len() > 1 => false,
            _ => class.is_immutable() && class.has(Py_TPFLAGS_BASETYPE),
        };
        if needs_forwarder {
            forwarder::of(self.slots, offsets, slot, c_function)
        } else {
            Ok(slot.dispatcher())
        }
    }

    /// Whether the slot got its value from a patch, with nothing saved: the class was made, or
    /// lost its own method, while the patch was live.
    fn inherited_a_patch(&self, class: &Class<'py>, slot: &TypeSlot) -> Result<bool> {
        let current = class.read(slot.place);
        let found = self.find(class, self.key, When::Before)?;
        let was_reached = found.is_some_and(|found| found.holder == self.root.address());
        Ok(match slot.role {
            Role::Vectorcall => false,
            Role::Sequence => current == 0 && was_reached,
            Role::Dispatch(dispatcher) if current == dispatcher => {
                was_reached || class.is_immutable()
            }
            Role::Dispatch(_) => forwarder::replaced_by(current).is_some(),
        })
    }

    /// The slot of a base that has the same methods. Failing that the dispatcher, which suits any.
    fn inherit(
        &self,
        class: &Class<'py>,
        slot: &TypeSlot,
        found: &[Option<Found>],
        planned: &HashMap<usize, usize>,
    ) -> Result<usize> {
        let bases = match slot.role {
            Role::Vectorcall => Vec::new(),
            // Only the base whose layout it extends can allocate it.
            _ if slot.place == class.offsets.new => Vec::from_iter(class.base()),
            _ => class.mro()?.split_off(1),
        };
        for base in bases {
            if self.find_all(&base, &slot.names, When::After)? != found {
                continue;
            }
            let value = planned.get(&base.address()).copied();
            match value.unwrap_or_else(|| base.read(slot.place)) {
                0 if slot.place == class.offsets.next => return Ok(self.slots.no_next),
                // In a Python class, a sequence's `+=` needs this slot to stay ahead of `__add__`.
                0 if !self.slots.plain_names(slot).is_empty()
                    && found[0].is_some()
                    && !class.is_immutable() =>
                {
                    break;
                }
                value => return Ok(value),
            }
        }
        Ok(slot.dispatcher())
    }

    fn any_patch(&self, names: &[(&str, Handle)], found: &[Option<Found>]) -> bool {
        let mut pairs = names.iter().zip(found);
        pairs.any(|((name, _), found)| found.is_some_and(|found| (self.is_patch)(name, found)))
    }

    fn find_all(
        &self,
        class: &Class<'py>,
        names: &[(&str, Handle)],
        when: When,
    ) -> Result<Vec<Option<Found>>> {
        let find = |(_, key): &(&str, Handle)| self.find(class, key.bind(class.py()), when);
        names.iter().map(find).collect()
    }

    fn find(&self, class: &Class<'py>, key: &Object<'py>, when: When) -> Result<Option<Found>> {
        for holder in class.mro()? {
            let entry = if when == When::After && holder == *self.root && key.is(self.key) {
                self.entry.cloned()
            } else {
                holder.entry(key)?
            };
            if let Some(entry) = entry {
                return Ok(Some(Found {
                    holder: holder.address(),
                    entry: entry.as_ptr().addr(),
                }));
            }
        }
        Ok(None)
    }
}
