//! Arrow batches.

use std::sync::Arc;

use arrow_array::builder::{MapBuilder, StringBuilder, UInt8Builder, UnionBuilder};
use arrow_array::types::{Float64Type, Int8Type, Int32Type};
use arrow_array::*;
use arrow_schema::Schema;
use python_capi::worker::Batch;

use crate::setup::*;

const ROWS: usize = 40;

/// A column of each layout, most of them with nulls.
fn sample() -> RecordBatch {
    let numbers = || (0..ROWS as i32).map(|n| (n % 3 > 0).then_some(n));
    let texts = Vec::from_iter(numbers().map(|n| Some("é".repeat(n? as usize))));
    let texts = || texts.iter().map(Option::as_deref);
    let lists = || numbers().map(|n| Some([n, None, n.map(|n| -n)]).filter(|_| n != Some(4)));
    let (mut map, mut union) = (
        MapBuilder::new(None, StringBuilder::new(), UInt8Builder::new()),
        UnionBuilder::new_dense(),
    );
    for row in 0..ROWS as u8 {
        map.keys().append_value(format!("key {row}"));
        map.values().append_value(row);
        map.append(true).unwrap();
        match row % 2 {
            0 => union.append::<Int32Type>("whole", row.into()).unwrap(),
            _ => union.append::<Float64Type>("real", row.into()).unwrap(),
        }
    }
    let mut columns: Vec<ArrayRef> = vec![
        Arc::new(Int32Array::from_iter(numbers())),
        Arc::new(BooleanArray::from_iter(
            numbers().map(|n| Some(n? % 2 == 0)),
        )),
        Arc::new(Decimal128Array::from_iter(
            numbers().map(|n| n.map(i128::from)),
        )),
        Arc::new(StringArray::from_iter(texts())),
        Arc::new(LargeBinaryArray::from_iter(texts())),
        Arc::new(StringViewArray::from_iter(texts())),
        Arc::new(DictionaryArray::<Int8Type>::from_iter(texts())),
        Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists())),
        Arc::new(LargeListArray::from_iter_primitive::<Int32Type, _, _>(
            lists(),
        )),
        Arc::new(FixedSizeListArray::from_iter_primitive::<Int32Type, _, _>(
            lists(),
            3,
        )),
        Arc::new(NullArray::new(ROWS)),
        Arc::new(map.finish()),
        Arc::new(union.build().unwrap()),
        Arc::new(RunArray::<Int32Type>::from_iter(
            (0..ROWS).map(|row| ["a", "b"][row / 25]),
        )),
    ];
    let named = |columns: &[ArrayRef]| {
        let names = (0..).map(|index| format!("column {index}"));
        RecordBatch::try_from_iter(names.zip(columns.iter().cloned())).unwrap()
    };
    columns.push(Arc::new(StructArray::from(named(&columns[..8]))));
    let batch = named(&columns);
    let metadata = std::collections::HashMap::from([("origin".to_owned(), "test".to_owned())]);
    let schema = Schema::clone(&batch.schema()).with_metadata(metadata);
    batch.with_schema(schema.into()).unwrap()
}

#[test]
fn a_batch_reaches_pyarrow_in_a_worker_and_comes_back() {
    static APPLY: Job<(String, Batch), Batch> = Job::new("apply", |py, (code, Batch(batch))| {
        py.eval(&code)?.call((batch,))?.extract().map(Batch)
    });
    let builder = builder_with(&[&APPLY]);
    if !support::python().has("pyarrow") {
        return support::skip("it needs pyarrow");
    }
    let batch = sample()
        .project(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 14])
        .unwrap();
    let code = "lambda batch: __import__('pyarrow').record_batch(batch).slice(3, 20)";
    let result = (builder.build().unwrap()).run(&APPLY, (code.to_owned(), Batch(batch.clone())));
    assert_eq!(result.unwrap().0, batch.slice(3, 20));
}

mod once {
    use super::*;

    static ECHO: Job<Batch, Batch> = Job::new("echo", |_, batch| Ok(batch));

    #[test]
    fn every_layout_and_slice_arrives_as_it_was() {
        let pool = builder_with(&[&ECHO]).build().unwrap();
        let whole = sample();
        let slices = [(0, ROWS), (0, 0), (1, 1), (3, 30), (8, 9), (ROWS, 0)];
        let slices = slices.map(|(start, length)| whole.slice(start, length));
        for batch in slices.into_iter().chain([whole.project(&[]).unwrap()]) {
            let Batch(echo) = pool.run(&ECHO, Batch(batch.clone())).unwrap();
            assert_eq!(
                (echo.schema(), echo.num_rows()),
                (batch.schema(), batch.num_rows())
            );
            for (echo, column) in echo.columns().iter().zip(batch.columns()) {
                assert_eq!(echo, column);
            }
        }
    }

    #[test]
    fn a_slice_does_not_carry_the_rest_of_its_batch() {
        let pool = builder_with(&[&ECHO]).message_limit(2000).build().unwrap();
        let rows = || 0..50_000;
        let columns: [ArrayRef; 4] = [
            Arc::new(Int32Array::from_iter_values(rows())),
            Arc::new(BooleanArray::from_iter(
                rows().map(|n| (n > 0).then_some(true)),
            )),
            Arc::new(StringArray::from_iter_values(rows().map(|n| n.to_string()))),
            Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(
                rows().map(|n| Some([Some(n)])),
            )),
        ];
        let batch = RecordBatch::try_from_iter(["a", "b", "c", "d"].into_iter().zip(columns));
        let slice = Batch(batch.unwrap().slice(30_001, 10));
        assert_eq!(pool.run(&ECHO, slice.clone()).unwrap(), slice);
    }

    #[test]
    fn a_damaged_batch_is_refused_or_valid() {
        let (whole, mut random, mut refused) = (sample(), fastrand::Rng::with_seed(33), 0);
        for index in 0..whole.num_columns() {
            let bytes = rmp_serde::to_vec(&Batch(whole.project(&[index]).unwrap())).unwrap();
            for _ in 0..200 {
                let mut damaged = bytes.clone();
                damaged[random.usize(..bytes.len())] = random.u8(..);
                match rmp_serde::from_slice(&damaged) {
                    Err(_) => refused += 1,
                    // Showing a column reads its cells.
                    Ok(Batch(batch)) => {
                        batch.column(0).to_data().validate_full().unwrap();
                        std::hint::black_box(format!("{batch:?}"));
                    }
                }
            }
        }
        assert!(refused > 500, "{refused}");
    }
}
