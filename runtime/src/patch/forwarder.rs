//! Slot functions that choose between CPython's dispatcher and the C function that was replaced.
//!
//! A C subtype reaches its base's method by calling the base's slot, as `defaultdict`'s `repr` does.
//! A dispatcher there would look the name up on the subtype, and recurse without end. A forwarder
//! dispatches only for a type whose own slot it is, and sends other calls to the function that it
//! replaced.
//!
//! CPython also refuses `object.__new__(T)` and `object.__setattr__(t, …)` when `T` has its own C
//! function, but looks through a dispatcher. A forwarder keeps those checks working.

use super::class::{Place, TypeOffsets, load};
use super::slots::{TypeSlot, TypeSlots};
use super::{direct, method};
use crate::error::{Error, Result};
use crate::object::Handle;
use crate::process::OnceCell;
use crate::symbol::guard::guarded;

/// Every slot takes at most three words and returns at most one. On the targets that have layouts,
/// those all travel in registers, so one signature forwards any of them.
type Forward = unsafe extern "C-unwind" fn(usize, usize, usize) -> usize;

struct Forwarder {
    offsets: &'static TypeOffsets,
    place: Place,
    dispatcher: usize,
    c_function: usize,
    /// The name `__getitem__`, if this is the slot of `x[key]`, which has a quicker way to a closure.
    indexer: Option<&'static Handle>,
}

const SIDE: usize = 16;

macro_rules! entries {
    ($($row:literal)*) => { [$(entries!(@row $row: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)),*] };
    (@row $row:literal: $($column:literal)*) => { [$(entry::<{ $row * SIDE + $column }>),*] };
}

/// A slot has no room for data, so each forwarder is a function of its own.
static ENTRIES: [[Forward; SIDE]; 2 * SIDE] = entries!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
);
static FORWARDERS: [OnceCell<Forwarder>; 2 * SIDE * SIDE] =
    [const { OnceCell::new() }; 2 * SIDE * SIDE];

unsafe extern "C-unwind" fn entry<const INDEX: usize>(a: usize, b: usize, c: usize) -> usize {
    // SAFETY: this is in a slot only once its forwarder is set, and gets that slot's arguments.
    unsafe { forward(a, b, c, INDEX) }
}

/// # Safety
/// The forwarder at `index` is set, and the arguments are those of its slot.
unsafe fn forward(receiver: usize, b: usize, c: usize, index: usize) -> usize {
    // SAFETY: the caller has set the forwarder. The first argument is an instance, or for `tp_new`
    // a type, and both targets have the slot's signature.
    unsafe {
        let forwarder = FORWARDERS[index].get().unwrap_unchecked();
        let class = if forwarder.place == forwarder.offsets.new {
            receiver
        } else {
            load(receiver + forwarder.offsets.object_type)
        };
        let is_own = forwarder.offsets.read(class, forwarder.place) == address(index);
        if let Some(name) = forwarder.indexer.filter(|_| is_own)
            && let Some(result) = method::call_closure(class, name, [receiver, b])
        {
            return result;
        }
        let target = if is_own {
            forwarder.dispatcher
        } else {
            forwarder.c_function
        };
        let target = direct::function::<Forward>(target);
        guarded(|| target(receiver, b, c))
    }
}

fn address(index: usize) -> usize {
    (ENTRIES[index / SIDE][index % SIDE] as *const ()).expose_provenance()
}

/// The forwarder for `c_function`, a function in `slot`. It is shared by all types, and lasts for good.
pub(super) fn of(
    slots: &TypeSlots,
    offsets: &'static TypeOffsets,
    slot: &'static TypeSlot,
    c_function: usize,
) -> Result<usize> {
    let indexer = match (slot.place, &slot.names[..]) {
        (Place::Table(table, _), [("__getitem__", key)]) if table == slots.mapping => Some(key),
        _ => None,
    };
    let is_free_or_same = |cell: &OnceCell<Forwarder>| {
        let forwarder = cell.get_or_init(|| Forwarder {
            offsets,
            place: slot.place,
            dispatcher: slot.dispatcher(),
            c_function,
            indexer,
        });
        forwarder.place == slot.place && forwarder.c_function == c_function
    };
    let index = FORWARDERS.iter().position(is_free_or_same);
    index.map(address).ok_or_else(|| {
        let message = format!(
            "cannot patch another special method: one process can replace at most {} different C functions",
            FORWARDERS.len()
        );
        Error::unsupported(message)
    })
}

/// The C function that the slot value `value` replaced, if `value` is a forwarder.
pub(super) fn replaced_by(value: usize) -> Option<usize> {
    let mut forwarders = FORWARDERS.iter().map_while(OnceCell::get).enumerate();
    forwarders
        .find(|&(index, _)| address(index) == value)
        .map(|(_, forwarder)| forwarder.c_function)
}
