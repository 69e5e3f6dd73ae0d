//! Moving the offset of a sliced array down to its children.
//!
//! In the C interface a slice of a struct, a sparse union or a list of fixed size has an offset
//! that applies to its children too. Some releases of arrow-rs ignore it for a union, which gives
//! the values of other rows, and count it twice for a struct inside a struct.

use arrow_data::ArrayData;
use arrow_schema::{DataType, UnionMode};

/// The same data, in which no offset applies to a child. No buffer is copied.
pub(super) fn pushed_down(data: ArrayData) -> ArrayData {
    if data.child_data().is_empty() && !data.is_empty() {
        return data;
    }
    slice(&data, 0, data.len())
}

/// # Panics
/// If a child is shorter than its parent needs.
fn slice(data: &ArrayData, skipped: usize, length: usize) -> ArrayData {
    assert!(
        skipped + length <= data.len(),
        "a child array is shorter than its parent"
    );
    // Older releases import an empty slice of these with an offset that points past its bytes.
    let has_offsets = matches!(
        data.data_type(),
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Binary | DataType::LargeBinary
    );
    if has_offsets && length == 0 {
        return ArrayData::new_empty(data.data_type());
    }
    let offset = data.offset() + skipped;
    let children = data.child_data().iter();
    let within = |width: usize| {
        let slices = children
            .clone()
            .map(|child| slice(child, offset * width, length * width));
        slices.collect()
    };
    // Slicing a bitmap counts its nulls again, which takes time in proportion to the rows.
    let nulls = data.nulls().map(|nulls| match nulls.len() == length {
        true => nulls.clone(),
        false => nulls.slice(skipped, length),
    });
    let builder = data.clone().into_builder().len(length).nulls(nulls);
    let builder = match data.data_type() {
        DataType::Struct(_) => builder.offset(0).child_data(within(1)),
        DataType::FixedSizeList(_, width) => builder.offset(0).child_data(within(*width as usize)),
        DataType::Union(_, UnionMode::Sparse) => {
            let type_ids = data.buffers()[0].slice(offset);
            builder
                .offset(0)
                .buffers(vec![type_ids])
                .child_data(within(1))
        }
        _ => {
            let whole = children.clone().map(|child| slice(child, 0, child.len()));
            builder.offset(offset).child_data(whole.collect())
        }
    };
    // SAFETY: these are rows of `data`, which is valid, and each child was checked to hold them.
    unsafe { builder.build_unchecked() }
}
