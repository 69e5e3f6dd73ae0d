//! Running the `arrow` function on record batches.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch};

use crate::runner::{Outcome, Runner};
use crate::table::Table;

const ROWS_IN_A_BATCH: usize = 65_536;

/// Gives a value for each row, which is NaN where there is none.
pub fn run(
    runner: &mut dyn Runner,
    names: &[String],
    table: &Table,
    show_addresses: bool,
) -> Outcome<Vec<f64>> {
    let columns = table.columns(names);
    let mut values = Vec::with_capacity(table.len());
    for start in (0..table.len()).step_by(ROWS_IN_A_BATCH) {
        let rows = start..table.len().min(start + ROWS_IN_A_BATCH);
        let arrays = columns.iter().zip(names).map(|(column, name)| {
            let cells = column[rows.clone()].iter();
            let array =
                Float64Array::from_iter(cells.map(|&cell| (!cell.is_nan()).then_some(cell)));
            if show_addresses {
                eprintln!("arrow: sent {name} at {:p}", array.values().as_ptr());
            }
            (name, Arc::new(array) as ArrayRef)
        });
        let batch = RecordBatch::try_from_iter(arrays).map_err(|error| format!("{error}\n"))?;

        let result = runner.arrow(batch)?;
        if show_addresses {
            eprintln!("arrow: got the result at {:p}", result.values().as_ptr());
        }
        if result.len() != rows.len() {
            return Err(format!(
                "`arrow` returned {} number(s) for a batch of {} row(s)\n",
                result.len(),
                rows.len()
            ));
        }
        values.extend(result.iter().map(|value| value.unwrap_or(f64::NAN)));
    }
    Ok(values)
}
