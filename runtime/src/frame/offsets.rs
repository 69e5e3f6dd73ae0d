//! Where frames and code objects keep things, gathered once.

use crate::capi::CApi;
use crate::capi::catalog::{constants, offsets};
use crate::capi::offsets::Offset;
use crate::library::Library;
use crate::object::Python;
use crate::process::OnceCell;

pub(super) struct FrameOffsets {
    // In a frame's data: the frame object itself up to 3.10, and then an interpreter frame.
    pub code: usize,
    pub namespace: usize,
    pub slots: usize,

    pub object_type: usize,
    pub tuple_length: usize,
    pub tuple_items: usize,
    /// Where a cell keeps its value. `None` without the GIL, where reading it takes the cell's lock.
    pub cell_contents: Option<usize>,
    pub representation: Representation,
}

/// How this version represents a frame.
pub(super) enum Representation {
    /// Up to 3.10, a frame object holds all its data.
    Whole(Whole),
    /// From 3.11, a frame object points at its data.
    Split(Split),
}

pub(super) struct Whole {
    /// The byte that says that a frame is running, and its value then. Hooks begin with 3.9.
    pub running_mark: Option<(usize, u8)>,
    pub local_count: usize,
    pub variable_names: usize,
    pub cell_names: usize,
    pub free_names: usize,
}

pub(super) struct Split {
    pub data: usize,
    pub function: usize,
    pub previous: usize,
    pub owner: usize,
    pub top: Top,
    pub closure: usize,
    pub slot_count: usize,
    pub free_count: usize,
    pub slot_names: usize,
    pub slot_kinds: usize,
    pub bytes_contents: usize,
}

/// The field that says how much of a frame is in use.
#[derive(Clone, Copy)]
pub(super) enum Top {
    Count(usize),
    Pointer(usize),
}

static OFFSETS: OnceCell<Option<FrameOffsets>> = OnceCell::new();

/// Makes this process go without a layout, so that tests can reach the fallback on any Python.
/// It must come before any other use of this module.
#[cfg(feature = "__test_switches")]
pub fn forget_frame_layout() {
    OFFSETS.set(None);
}

impl FrameOffsets {
    #[inline]
    pub fn get(py: Python<'_>) -> Option<&'static Self> {
        OFFSETS.get_or_init(|| Self::gather(py.library())).as_ref()
    }

    #[inline]
    pub fn split(&self) -> Option<&Split> {
        match &self.representation {
            Representation::Whole(_) => None,
            Representation::Split(split) => Some(split),
        }
    }

    fn gather(library: &Library) -> Option<Self> {
        let minor = library.version().minor();
        let representation = match minor {
            ..11 => Representation::Whole(Whole::gather(minor)?),
            _ => Representation::Split(Split::gather()?),
        };
        let either = |whole: &Offset, split: &Offset| if minor < 11 { whole } else { split }.get();
        let offsets = Self {
            code: either(&offsets::FRAME_CODE, &offsets::IFRAME_CODE)?,
            namespace: either(&offsets::FRAME_LOCALS, &offsets::IFRAME_LOCALS)?,
            slots: either(&offsets::FRAME_SLOTS, &offsets::IFRAME_SLOTS)?,
            object_type: offsets::OB_TYPE.get()?,
            tuple_length: offsets::OB_SIZE.get()?,
            tuple_items: offsets::TUPLE_ITEMS.get()?,
            cell_contents: offsets::CELL_CONTENTS
                .get()
                .filter(|_| !library.is_free_threaded()),
            representation,
        };
        (minor < 13 || agrees_with_debug_offsets()).then_some(offsets)
    }
}

impl Whole {
    fn gather(minor: u8) -> Option<Self> {
        // 3.9 has a flag there, and 3.10 a state.
        let running = if minor < 10 {
            1
        } else {
            constants::FRAME_EXECUTING
        };
        Some(Self {
            running_mark: offsets::FRAME_STATE.get().map(|offset| (offset, running)),
            local_count: offsets::CODE_LOCAL_COUNT.get()?,
            variable_names: offsets::CODE_VARIABLE_NAMES.get()?,
            cell_names: offsets::CODE_CELL_NAMES.get()?,
            free_names: offsets::CODE_FREE_NAMES.get()?,
        })
    }
}

impl Split {
    fn gather() -> Option<Self> {
        let count = offsets::IFRAME_STACK_TOP.get().map(Top::Count);
        Some(Self {
            data: offsets::FRAME_DATA.get()?,
            function: offsets::IFRAME_FUNCTION.get()?,
            previous: offsets::IFRAME_PREVIOUS.get()?,
            owner: offsets::IFRAME_OWNER.get()?,
            top: count.or(offsets::IFRAME_STACK_POINTER.get().map(Top::Pointer))?,
            closure: offsets::FUNCTION_CLOSURE.get()?,
            slot_count: offsets::CODE_SLOT_COUNT.get()?,
            free_count: offsets::CODE_FREE_COUNT.get()?,
            slot_names: offsets::CODE_SLOT_NAMES.get()?,
            slot_kinds: offsets::CODE_SLOT_KINDS.get()?,
            bytes_contents: offsets::BYTES_CONTENTS.get()?,
        })
    }
}

/// From 3.13 the runtime state starts with a table of offsets for debuggers. A pre-release or a
/// vendor's build that has moved a field shows it there.
fn agrees_with_debug_offsets() -> bool {
    let Some(table) = CApi::symbols()._PyRuntime().find() else {
        return false;
    };
    // SAFETY: the runtime state is static and far longer than the table, which never changes.
    let entry = |position| unsafe { table.cast::<u64>().byte_add(position).read() };
    let checks = [
        (&offsets::DEBUG_OFFSET_OF_IFRAME_CODE, &offsets::IFRAME_CODE),
        (
            &offsets::DEBUG_OFFSET_OF_IFRAME_SLOTS,
            &offsets::IFRAME_SLOTS,
        ),
        (
            &offsets::DEBUG_OFFSET_OF_IFRAME_OWNER,
            &offsets::IFRAME_OWNER,
        ),
        (
            &offsets::DEBUG_OFFSET_OF_CODE_SLOT_NAMES,
            &offsets::CODE_SLOT_NAMES,
        ),
        (
            &offsets::DEBUG_OFFSET_OF_CODE_SLOT_KINDS,
            &offsets::CODE_SLOT_KINDS,
        ),
        (&offsets::DEBUG_OFFSET_OF_TUPLE_ITEMS, &offsets::TUPLE_ITEMS),
    ];
    entry(0).to_ne_bytes() == *b"xdebugpy"
        && checks.iter().all(|(position, expected)| {
            let both = position.get().zip(expected.get());
            both.is_some_and(|(position, expected)| entry(position) == expected as u64)
        })
}
