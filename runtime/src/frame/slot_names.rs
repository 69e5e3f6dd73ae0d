//! The names of a code object's slots.

use super::offsets::FrameOffsets;
use super::reader::field;
use crate::capi::CApi;
use crate::error::{Error, Result};
use crate::object::Object;

/// The names of a code object's slots, as a tuple: arguments, other locals, cells, free variables.
///
/// A name can be there twice; see [`slot_index`].
///
/// # Errors
/// `TypeError` if `code` is not a code object.
pub fn slot_names<'py>(code: &Object<'py>) -> Result<Object<'py>> {
    let py = code.py();
    if !code.is_exactly(CApi::symbols().PyCode_Type()) {
        return Err(Error::expected(
            "a code object, such as a function's __code__",
            code,
        ));
    }
    if let Some(split) = FrameOffsets::get(py).and_then(FrameOffsets::split) {
        // SAFETY: the offset is verified, and a code object never changes this tuple.
        return unsafe { Object::from_borrowed_ptr(py, field(code.as_ptr(), split.slot_names)) };
    }
    let variables = code.getattr("co_varnames")?;
    let mut names: Vec<Object<'py>> = variables.extract()?;
    let mut cells: Vec<Object<'py>> = code.getattr("co_cellvars")?.extract()?;
    if py.library().version() >= (3, 11) {
        // A variable and its cell share a slot. Names are interned, so addresses tell them apart.
        let listed: std::collections::HashSet<_> = names.iter().map(Object::as_ptr).collect();
        cells.retain(|cell| !listed.contains(&cell.as_ptr()));
    }
    names.extend(cells);
    names.extend(code.getattr("co_freevars")?.extract::<Vec<Object<'py>>>()?);
    py.tuple(names)
}

/// The index of the slot called `name`, which holds for every frame of `code`.
///
/// Where two slots have the name this is the last, which is the function's own variable. The
/// earlier one is, up to 3.10, a captured argument, and reads the same. From 3.12 it is the variable
/// of an inlined comprehension that shadows a free variable.
///
/// ```
/// # use python_capi::frame::{slot_index, slot_names};
/// # python_capi::Python::attach(|py| {
/// let code = py.eval("(lambda a, b: a + b).__code__")?;
/// assert_eq!(slot_names(&code)?.to_string(), "('a', 'b')");
/// assert_eq!(slot_index(&code, "b")?, Some(1));
/// # Ok(()) }).unwrap();
/// ```
///
/// # Errors
/// `TypeError` if `code` is not a code object.
pub fn slot_index(code: &Object<'_>, name: &str) -> Result<Option<usize>> {
    let names: Vec<Object<'_>> = slot_names(code)?.extract()?;
    Ok(names
        .iter()
        .rposition(|slot| slot.as_str().is_ok_and(|slot| slot == name)))
}
