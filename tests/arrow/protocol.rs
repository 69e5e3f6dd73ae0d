//! What needs no package: Rust's objects are the producers.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    Array, ArrayRef, BooleanArray, DictionaryArray, Int64Array, RecordBatch, RecordBatchOptions,
    StringArray, StructArray,
};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use python_capi::IntoPython;

use crate::{Reader, assert_says, batches, numbers, read, reader, with};

#[test]
fn sliced_batches_survive_the_trip() {
    let mut random = fastrand::Rng::with_seed(5);
    with("", |s| {
        for _ in 0..100 {
            let rows = random.usize(..40);
            let cells = Vec::from_iter((0..rows).map(|_| random.bool().then(|| random.usize(..3))));
            let words = || {
                cells
                    .iter()
                    .map(|cell| cell.map(|at| ["", "é", "word"][at]))
            };
            let flags = BooleanArray::from_iter(cells.iter().map(|cell| cell.map(|at| at == 1)));
            let inner =
                RecordBatch::try_from_iter([("flag", Arc::new(flags) as ArrayRef)]).unwrap();
            let columns: [(_, ArrayRef); 4] = [
                (
                    "number",
                    Arc::new(Int64Array::from_iter(
                        cells.iter().map(|cell| cell.map(|at| at as i64)),
                    )),
                ),
                ("word", Arc::new(StringArray::from_iter(words()))),
                (
                    "coded",
                    Arc::new(DictionaryArray::<Int8Type>::from_iter(words())),
                ),
                ("nested", Arc::new(StructArray::from(inner))),
            ];
            let start = random.usize(..=rows);
            let batch = RecordBatch::try_from_iter(columns)
                .unwrap()
                .slice(start, random.usize(..=rows - start));
            let object = (&batch).into_python(s.py)?;
            assert_eq!(object.len()?, batch.num_rows());
            assert_eq!(object.extract::<RecordBatch>()?, batch);
            assert_eq!(batches(object.extract()?), [batch]);
        }
        Ok(())
    });
}

#[test]
fn schemas_and_arrays_keep_what_they_are() {
    with("", |s| {
        let field = Field::new("é", DataType::Utf8, false);
        let mut schema = Schema::new(vec![field.clone()]);
        schema.metadata.insert("unit".to_owned(), "m".to_owned());
        assert_eq!((&field).into_python(s.py)?.extract::<Field>()?, field);
        assert_eq!((&schema).into_python(s.py)?.extract::<Schema>()?, schema);
        assert_eq!(
            DataType::Date32.into_python(s.py)?.extract::<DataType>()?,
            DataType::Date32
        );

        let array = Int64Array::from(vec![1, 2]);
        s.set("array", &array)?;
        assert_eq!(
            read::<Int64Array>(s, "array")?.values().as_ptr(),
            array.values().as_ptr()
        );
        assert_says(
            read::<Vec<BooleanArray>>(s, "[array]"),
            "TypeError: expected an Arrow BooleanArray, got an array of Int64; cast it first, or read an `ArrayRef` at [0]",
        );
        assert_says(
            read::<RecordBatch>(s, "array"),
            "expected an Arrow table, got a column of Int64",
        );
        assert_says(
            read::<RecordBatch>(s, "[1]"),
            "TypeError: expected Arrow data",
        );
        assert_says(
            read::<Schema>(s, "{}"),
            "TypeError: expected an Arrow schema",
        );
        assert_says(
            read::<ArrayRef>(s, "object.__new__(type(array))"),
            "TypeError",
        );
        s.set("bad", Field::new("a\0b", DataType::Null, true))?;
        assert_says(read::<Field>(s, "bad"), "ValueError");
        Ok(())
    });
}

#[test]
fn no_row_is_dropped_in_silence() {
    with("", |s| {
        let rows = RecordBatchOptions::new().with_row_count(Some(3));
        s.set(
            "no_columns",
            RecordBatch::try_new_with_options(Arc::new(Schema::empty()), vec![], &rows).unwrap(),
        )?;
        assert_eq!(read::<RecordBatch>(s, "no_columns")?.num_rows(), 3);
        assert_eq!(batches(read(s, "no_columns")?)[0].num_rows(), 3);

        s.set(
            "nulls",
            StructArray::new_null(numbers([]).schema().fields().clone(), 2),
        )?;
        assert_says(
            read::<RecordBatch>(s, "nulls"),
            "a struct array with 2 null row(s)",
        );
        assert_eq!(read::<StructArray>(s, "nulls")?.null_count(), 2);

        let as_batch = |chunks: &[&[i64]]| {
            let chunks = Vec::from_iter(chunks.iter().map(|chunk| Ok(numbers(chunk.to_vec()))));
            reader(chunks).into_python(s.py)?.extract::<RecordBatch>()
        };
        assert_eq!(as_batch(&[])?, numbers([]));
        assert_eq!(as_batch(&[&[], &[1], &[]])?, numbers([1]));
        assert_says(
            as_batch(&[&[1], &[], &[2]]),
            "expected Arrow data in one chunk",
        );
        Ok(())
    });
}

#[test]
fn a_stream_is_read_once() {
    with("", |s| {
        s.set("stream", reader([Ok(numbers([1]))]))?;
        let (first, mut second): (Reader, Reader) = read(s, "stream, stream")?;
        assert_eq!(batches(first), [numbers([1])]);
        assert_says(second.next().unwrap(), "already read");
        assert_says(read::<Reader>(s, "stream"), "already read");
        Ok(())
    });
}

#[test]
fn a_capsule_is_consumed_once() {
    with("from types import SimpleNamespace as Offers", |s| {
        s.set("batch", numbers([1]))?;
        for method in ["__arrow_c_array__", "__arrow_c_stream__"] {
            s.run(&format!(
                "kept = batch.{method}(None); same = Offers({method}=lambda: kept)"
            ))?;
            assert_eq!(read::<RecordBatch>(s, "same")?, numbers([1]));
            assert_says(read::<RecordBatch>(s, "same"), "already consumed");
        }
        s.set("other", s.py.capsule("arrow_array_stream", 0_u8)?)?;
        for wrong in ["other", "batch.__arrow_c_schema__()", "None"] {
            let code = format!("Offers(__arrow_c_stream__=lambda: {wrong})");
            assert_says(
                read::<Reader>(s, &code),
                "expected a capsule named \"arrow_array_stream\"",
            );
        }
        s.set("empty", Schema::empty())?;
        assert_says(
            s.run("batch.__arrow_c_array__(empty.__arrow_c_schema__())"),
            r#"has the columns [], and the data has the columns ["n"]"#,
        );
        Ok(())
    });
}

#[test]
fn a_rust_reader_that_goes_wrong_is_an_error() {
    type Step = fn() -> Result<RecordBatch, ArrowError>;
    let faults: [(Step, _); 3] = [
        (
            || Err(ArrowError::ParseError("nul\0byte".into())),
            "nul\\0byte",
        ),
        (|| panic!("half-way"), "Rust code panicked: half-way"),
        (
            || {
                RecordBatch::try_from_iter([(
                    "n",
                    Arc::new(StringArray::from(vec!["a"])) as ArrayRef,
                )])
            },
            "the reader's schema",
        ),
    ];
    with("", |s| {
        for (fault, expected) in faults {
            let steps: [Step; 3] = [|| Ok(numbers([1])), fault, || Ok(numbers([2]))];
            let mut back: Reader = reader(steps.into_iter().map(|step| step()))
                .into_python(s.py)?
                .extract()?;
            assert_eq!(back.next().unwrap().unwrap(), numbers([1]));
            assert_says(back.next().unwrap(), expected);
            assert!(back.next().is_none());
        }
        Ok(())
    });
}

#[test]
#[allow(deprecated, reason = "its new name is not in every release")]
fn arrows_own_stream_reader_converts() {
    with("", |s| {
        let own: arrow_array::ffi_stream::ArrowArrayStreamReader =
            numbers([1]).into_python(s.py)?.extract()?;
        assert_eq!(
            own.into_python(s.py)?.extract::<RecordBatch>()?,
            numbers([1])
        );
        Ok(())
    });
}
