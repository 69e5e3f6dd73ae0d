//! Writing slots without touching a table that other types may share.

use std::collections::HashMap;

use super::class::{Class, Place, SlotTable, load, store};
use crate::export::heap_type::WORD;

/// A type's private copy of a table. It is never freed, since another thread may still be reading
/// it, and serves the type's later patches too.
struct Private {
    address: usize,
    /// The table that it stands in for, or zero.
    shared: usize,
}

#[derive(Default)]
pub(super) struct PrivateTables(HashMap<(usize, SlotTable), Private>);

impl PrivateTables {
    /// # Safety
    /// `value` suits the slot at `place`, for every instance of `class`.
    pub unsafe fn write(&mut self, class: &Class<'_>, place: Place, value: usize) {
        if class.read(place) == value {
            return;
        }
        // SAFETY: the caller's value suits the slot, and each place is inside the type or its table.
        unsafe {
            match place {
                Place::Type(offset) => store(class.address() + offset, value),
                Place::Flag(flag) => class.set_flag(flag, value != 0),
                Place::Table(table, offset) => self.write_in_table(class, table, offset, value),
            }
        }
    }

    /// # Safety
    /// As for [`write`](Self::write).
    unsafe fn write_in_table(
        &mut self,
        class: &Class<'_>,
        table: SlotTable,
        at: usize,
        value: usize,
    ) {
        let current = class.read(Place::Type(table.pointer));
        if class.contains(current) {
            // SAFETY: the caller's value suits the slot, and the table is this type's alone.
            return unsafe { store(current + at, value) };
        }
        let private = self.0.entry((class.address(), table)).or_insert_with(|| {
            let words = vec![0_usize; table.size / WORD].leak();
            Private {
                address: words.as_mut_ptr().expose_provenance(),
                shared: 0,
            }
        });
        let mut offsets = (0..table.size).step_by(WORD);
        // SAFETY: the caller's value suits the slot. Both tables have `table.size` bytes and
        // outlive the type.
        unsafe {
            let word = |start, offset| if start == 0 { 0 } else { load(start + offset) };
            if current != private.address {
                private.shared = current;
                for offset in offsets.clone() {
                    store(private.address + offset, word(current, offset));
                }
            }
            store(private.address + at, value);
            // Even an empty table is not the same as none: with one, `number *= sequence` fails.
            let is_restored =
                offsets.all(|offset| word(private.address, offset) == word(private.shared, offset));
            let table_to_use = if is_restored {
                private.shared
            } else {
                private.address
            };
            store(class.address() + table.pointer, table_to_use);
        }
    }
}
