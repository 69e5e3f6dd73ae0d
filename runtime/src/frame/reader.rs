//! Reading slots out of a frame's memory.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use super::offsets::{FrameOffsets, Representation, Split, Top, Whole};
use crate::capi::CApi;
use crate::capi::catalog::constants::{
    CO_FAST_CELL, CO_FAST_FREE, CO_FAST_HIDDEN, FRAME_OWNED_BY_GENERATOR, STACK_REFERENCE_EMPTY,
    STACK_REFERENCE_TAGS,
};
use crate::capi::wrapper::borrowed;
use crate::error::Result;
use crate::ffi::PyObject;
use crate::object::{Object, Python};

/// # Safety
/// `base` is alive, has a `T` at `offset`, and no other thread is writing it.
#[inline]
pub(super) unsafe fn field<T>(base: *mut impl Sized, offset: usize) -> T {
    // SAFETY: the caller keeps `base` alive, with a `T` there that nothing is writing.
    unsafe { base.byte_add(offset).cast::<T>().read() }
}

/// A reference without the tag that it has from 3.14.
///
/// # Safety
/// As for [`field`].
#[inline]
unsafe fn reference(base: *mut c_void, offset: usize) -> *mut PyObject {
    // SAFETY: the caller keeps `base` alive, with a pointer there that nothing is writing.
    unsafe { field::<*mut PyObject>(base, offset) }
        .map_addr(|address| address & !STACK_REFERENCE_TAGS)
}

/// The memory of one frame. Whoever holds this keeps the frame and its code alive.
///
/// Its methods run no Python code and take no lock. All that are `unsafe` ask the same: no other
/// thread runs or changes the frame during the call.
pub(super) struct Reader {
    offsets: &'static FrameOffsets,
    frame: *mut c_void,
    /// Where `frame` points at the data, if it is not the data itself. The data moves into the
    /// frame object when its call ends, so that pointer is never kept.
    indirection: Option<usize>,
    /// The cells are not made yet, and the free variables are still in the function alone.
    before_prologue: bool,
    pub code: *mut PyObject,
    pub len: usize,
    kinds: Kinds,
}

enum Kinds {
    /// Up to 3.10, the first slot that may belong to a captured variable.
    CapturedFrom(usize),
    Listed(*const u8),
}

/// What a slot holds.
pub(super) enum Content<'py> {
    Empty,
    Value(Object<'py>),
    /// A cell, to be read with `PyCell_Get` because other threads may be writing it.
    Cell(Object<'py>),
}

impl<'py> Content<'py> {
    #[inline]
    pub fn value(self) -> Result<Option<Object<'py>>> {
        match self {
            Self::Empty => Ok(None),
            Self::Value(value) => Ok(Some(value)),
            Self::Cell(cell) => CApi::PyCell_Get(cell.py(), &cell),
        }
    }
}

impl Reader {
    /// # Safety
    /// `frame` is a frame object, and see [`Reader`].
    #[inline]
    pub unsafe fn of_object(offsets: &'static FrameOffsets, frame: *mut PyObject) -> Self {
        // SAFETY: the caller gives a frame object, which no other thread changes.
        unsafe {
            Self::new(
                offsets,
                frame.cast(),
                offsets.split().map(|split| split.data),
            )
        }
    }

    /// # Safety
    /// `frame` was given to an evaluation hook, and does not start while this is used.
    #[inline]
    pub unsafe fn of_hooked(offsets: &'static FrameOffsets, frame: *mut c_void) -> Self {
        // SAFETY: the caller gives a frame that has not started. A generator has run its prologue
        // before it owns the frame.
        unsafe {
            let is_new =
                |split: &Split| field::<u8>(frame, split.owner) != FRAME_OWNED_BY_GENERATOR;
            Self {
                before_prologue: offsets.split().is_some_and(is_new),
                ..Self::new(offsets, frame, None)
            }
        }
    }

    #[inline]
    unsafe fn new(
        offsets: &'static FrameOffsets,
        frame: *mut c_void,
        indirection: Option<usize>,
    ) -> Self {
        // SAFETY: the offsets are verified, and a frame has its code until it is freed.
        unsafe {
            let data = indirection.map_or(frame, |offset| field(frame, offset));
            let code = reference(data, offsets.code);
            let (len, kinds) = match &offsets.representation {
                Representation::Whole(whole) => {
                    let locals = field::<c_int>(code, whole.local_count) as usize;
                    let count = |names| items(offsets, field(code, names)).len();
                    let (cells, free) = (count(whole.cell_names), count(whole.free_names));
                    // Any of the cells may be an argument's.
                    let first = if cells == 0 { locals } else { 0 };
                    (locals + cells + free, Kinds::CapturedFrom(first))
                }
                Representation::Split(split) => (
                    field::<c_int>(code, split.slot_count) as usize,
                    Kinds::Listed(
                        field::<*const u8>(code, split.slot_kinds).add(split.bytes_contents),
                    ),
                ),
            };
            Self {
                offsets,
                frame,
                indirection,
                before_prologue: false,
                code,
                len,
                kinds,
            }
        }
    }

    #[inline]
    pub unsafe fn data(&self) -> *mut c_void {
        // SAFETY: the offset is verified, and the frame is alive.
        self.indirection
            .map_or(self.frame, |offset| unsafe { field(self.frame, offset) })
    }

    pub fn split(&self) -> Option<&'static Split> {
        self.offsets.split()
    }

    #[inline]
    fn kind(&self, index: usize) -> u8 {
        match self.kinds {
            Kinds::CapturedFrom(first) if index >= first => CO_FAST_CELL,
            // SAFETY: the code has a kind for each slot, and never changes them.
            Kinds::Listed(kinds) if index < self.len => unsafe { kinds.add(index).read() },
            _ => 0,
        }
    }

    /// Whether the slot is that of a comprehension inlined in a module or class body.
    pub fn is_hidden(&self, index: usize) -> bool {
        self.kind(index) & CO_FAST_HIDDEN != 0
    }

    /// Whether the frame was cleared, which may leave its slots pointing at freed objects.
    #[inline]
    pub unsafe fn is_cleared(&self) -> bool {
        // SAFETY: the offsets are verified, and the frame is alive.
        unsafe {
            let data = self.data();
            self.offsets.split().is_some_and(|split| match split.top {
                Top::Count(top) => field::<c_int>(data, top) == 0,
                Top::Pointer(top) => {
                    field::<*mut c_void>(data, top) == data.byte_add(self.offsets.slots)
                }
            })
        }
    }

    /// Makes a cleared frame fit to be unwound: every slot unbound, and an empty stack.
    pub unsafe fn reset(&self) {
        // SAFETY: the offsets are verified, and a cleared frame's slots own nothing.
        unsafe {
            let data = self.data();
            let slots = data.byte_add(self.offsets.slots).cast::<usize>();
            let all = std::slice::from_raw_parts_mut(slots, self.len);
            match self.offsets.split().map(|split| split.top) {
                Some(Top::Count(top)) => {
                    all.fill(0);
                    data.byte_add(top).cast::<c_int>().write(self.len as c_int);
                }
                Some(Top::Pointer(top)) => {
                    all.fill(STACK_REFERENCE_EMPTY);
                    data.byte_add(top)
                        .cast::<*mut usize>()
                        .write(slots.add(self.len));
                }
                None => {}
            }
        }
    }

    /// The mapping in which a module or class body keeps its names.
    pub unsafe fn namespace<'py>(&self, py: Python<'py>) -> Option<Object<'py>> {
        // SAFETY: the offset is verified, and the frame owns the mapping if it has one.
        unsafe { borrowed(py, field(self.data(), self.offsets.namespace)) }
    }

    /// Reads one slot. `index` must be below `len`.
    #[inline]
    pub unsafe fn read<'py>(&self, py: Python<'py>, index: usize) -> Content<'py> {
        // SAFETY: the slot exists, and in a frame that is not cleared it is empty or alive.
        unsafe {
            if self.is_cleared() {
                return Content::Empty;
            }
            let held = self.slot(index);
            match borrowed(py, held) {
                Some(value) if self.kind(index) & (CO_FAST_CELL | CO_FAST_FREE) == 0 => {
                    Content::Value(value)
                }
                held => self.read_captured(py, index, held),
            }
        }
    }

    #[inline]
    unsafe fn slot(&self, index: usize) -> *mut PyObject {
        // SAFETY: the caller gives the index of a slot.
        unsafe { reference(self.data(), self.offsets.slots + index * size_of::<usize>()) }
    }

    /// Reads a slot that is empty, or that may belong to a captured variable.
    unsafe fn read_captured<'py>(
        &self,
        py: Python<'py>,
        index: usize,
        held: Option<Object<'py>>,
    ) -> Content<'py> {
        // SAFETY: as in `read`. A cell's contents are read only under the GIL.
        unsafe {
            let cell = match (&self.offsets.representation, held) {
                (Representation::Split(split), _)
                    if self.before_prologue && self.kind(index) & CO_FAST_FREE != 0 =>
                {
                    borrowed(py, self.closure_cell(split, index))
                }
                // An argument that is not boxed yet may itself be a cell.
                (_, Some(argument)) if self.before_prologue => return Content::Value(argument),
                (Representation::Whole(whole), held) => match self.cell_slot(whole, index) {
                    Some(cell) => borrowed(py, self.slot(cell)),
                    None => return held.map_or(Content::Empty, Content::Value),
                },
                (_, held) => held,
            };
            let Some(cell) = cell else {
                return Content::Empty;
            };
            // An inlined comprehension can put a plain value in a cell's slot.
            if CApi::symbols().PyCell_Type().find()
                != Some(field(cell.as_ptr(), self.offsets.object_type))
            {
                return Content::Value(cell);
            }
            match self.offsets.cell_contents {
                Some(contents) => borrowed(py, field(cell.as_ptr(), contents))
                    .map_or(Content::Empty, Content::Value),
                None => Content::Cell(cell),
            }
        }
    }

    /// The free variables are the last slots, in the order of the function's closure.
    unsafe fn closure_cell(&self, split: &Split, index: usize) -> *mut PyObject {
        // SAFETY: a frame that has not started owns its function, whose closure is null or a tuple.
        unsafe {
            let closure: *mut PyObject =
                field(reference(self.data(), split.function), split.closure);
            if closure.is_null() {
                return null_mut();
            }
            let first = self.len - field::<c_int>(self.code, split.free_count) as usize;
            let cell = items(self.offsets, closure).get(index.wrapping_sub(first));
            cell.copied().unwrap_or(null_mut())
        }
    }

    /// Up to 3.10, the slot of the variable's cell, if it is captured.
    ///
    /// A captured argument moves to a cell of the same name. Its own slot is then empty, or holds
    /// a stale copy that a tracer wrote back from `f_locals`.
    unsafe fn cell_slot(&self, whole: &Whole, index: usize) -> Option<usize> {
        // SAFETY: the code owns these tuples of interned names.
        unsafe {
            let first = field::<c_int>(self.code, whole.local_count) as usize;
            if index >= first {
                return Some(index);
            }
            let name = items(self.offsets, field(self.code, whole.variable_names)).get(index)?;
            let cells = items(self.offsets, field(self.code, whole.cell_names));
            Some(first + cells.iter().position(|cell| cell == name)?)
        }
    }
}

/// # Safety
/// `tuple` is a tuple that lives for `'a`.
#[inline]
unsafe fn items<'a>(offsets: &FrameOffsets, tuple: *mut PyObject) -> &'a [*mut PyObject] {
    // SAFETY: the caller keeps the tuple alive, and a tuple never changes.
    unsafe {
        std::slice::from_raw_parts(
            tuple.byte_add(offsets.tuple_items).cast(),
            field(tuple, offsets.tuple_length),
        )
    }
}
