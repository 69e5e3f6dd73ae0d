use python_capi::frame::{self, Locals, Slot};
use python_capi::{CApi, Exception, Object, Python, Result};

pub fn add_to(module: &Object<'_>) -> Result<()> {
    let py = module.py();
    py.function("local_names")
        .doc("The names of a code object's slots, in order.")
        .param("code")
        .add_to(module, |_, (code,): (Object<'_>,)| frame::slot_names(&code))?;
    py.function("frame_local")
        .doc("The value in one slot of a frame.")
        .param("frame")
        .param("index")
        .add_to(module, frame_local)?;
    py.function("frame_locals")
        .doc("A new dict of a frame's bound variables.")
        .param("frame")
        .add_to(module, |_, (frame,): (Object<'_>,)| {
            Locals::of(&frame)?.to_dict().cloned()
        })
}

fn frame_local<'py>(
    py: Python<'py>,
    (frame, index): (Object<'py>, Object<'py>),
) -> Result<Object<'py>> {
    let locals = Locals::of(&frame)?;
    // A negative index is out of range like any other, and so is one that had to be clamped.
    let position =
        usize::try_from(CApi::PyNumber_AsSsize_t(py, &index, None)?).unwrap_or(usize::MAX);
    match locals.get(position)? {
        Slot::Value(value) => Ok(value),
        Slot::Unbound => {
            let name = frame::slot_names(locals.code())?.get_item(position)?;
            Err(Exception::NameError.error(format!("variable {name:?} is unbound")))
        }
        Slot::OutOfRange => {
            let message = format!("no slot {index}: the frame has {}", locals.slot_count());
            Err(Exception::IndexError.error(message))
        }
    }
}
