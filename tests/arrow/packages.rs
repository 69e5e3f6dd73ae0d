//! pyarrow, polars, pandas and DuckDB.

use arrow_array::{Array, ArrayRef, Int64Array, RecordBatch};
use arrow_schema::{ArrowError, Schema};

use crate::{Reader, assert_says, batches, numbers, read, reader, with_package};

#[test]
fn slices_of_every_layout_survive_the_trip() {
    let mut random = fastrand::Rng::with_seed(6);
    with_package("pyarrow", include_str!("columns.py"), |s| {
        for _ in 0..10 {
            let start = random.usize(..=20);
            let rows = format!("[{start}:{}]", random.usize(start..=20));
            for name in read::<Vec<String>>(s, "list(columns)")? {
                let code = format!("columns['{name}']{rows}");
                let array: ArrayRef = read(s, &code)?;
                array.to_data().validate_full().expect(&code);
                s.set("back", array)?;
                assert_eq!(
                    s.repr("pa.array(back).to_pylist()")?,
                    s.repr(&format!("{code}.to_pylist()"))?,
                    "{code}"
                );
            }
            // A struct array has the offset itself, where a batch has it in each column.
            for code in [
                format!("table{rows}"),
                format!("table.to_struct_array(){rows}"),
            ] {
                s.set("back", read::<RecordBatch>(s, &code)?)?;
                assert!(
                    read::<bool>(
                        s,
                        &format!("pa.table(back).to_pylist() == table{rows}.to_pylist()")
                    )?,
                    "{code}"
                );
            }
        }
        s.set("back", read::<RecordBatch>(s, "table")?.schema())?;
        s.run("assert pa.schema(back).equals(table.schema, check_metadata=True)")
    });
}

#[test]
fn nothing_is_copied() {
    with_package("pyarrow", "theirs = pa.array(range(9))", |s| {
        let theirs: Int64Array = read(s, "theirs[2:]")?;
        assert!(
            s.eval("theirs.buffers()[1].address + 16")?
                .eq(theirs.values().as_ptr().addr())?
        );
        let ours = Int64Array::from(vec![1, 2]);
        s.set("ours", &ours)?;
        assert!(
            s.eval("pa.array(ours).buffers()[1].address")?
                .eq(ours.values().as_ptr().addr())?
        );
        Ok(())
    });
}

#[test]
fn a_table_is_read_chunk_by_chunk() {
    with_package(
        "pyarrow",
        "table = pa.table({'n': pa.chunked_array([[1, 2], [3]])})",
        |s| {
            assert_eq!(batches(read(s, "table")?), [numbers([1, 2]), numbers([3])]);
            assert_says(
                read::<RecordBatch>(s, "table"),
                "got pyarrow.lib.Table with several",
            );
            assert_says(read::<ArrayRef>(s, "table['n']"), "in one chunk");
            assert_eq!(
                read::<RecordBatch>(s, "table.combine_chunks()")?,
                numbers(1..=3)
            );
            assert_eq!(
                read::<RecordBatch>(s, "table.schema.empty_table()")?,
                numbers([])
            );
            assert_eq!(read::<Schema>(s, "table.schema")?, *numbers([]).schema());
            Ok(())
        },
    );
}

#[test]
fn a_stream_that_fails_half_way_is_an_error_on_the_other_side() {
    let setup = "
def failing():
    yield pa.record_batch({'n': [1]})
    raise OSError('the disk is gone')
stream = lambda: pa.RecordBatchReader.from_batches(pa.schema({'n': pa.int64()}), failing())
";
    with_package("pyarrow", setup, |s| {
        let mut theirs: Reader = read(s, "stream()")?;
        assert_eq!(theirs.next().unwrap().unwrap(), numbers([1]));
        assert_says(theirs.next().unwrap(), "the disk is gone");
        assert!(theirs.next().is_none());
        assert_says(read::<RecordBatch>(s, "stream()"), "the disk is gone");

        s.set(
            "ours",
            reader([
                Ok(numbers([1])),
                Err(ArrowError::ParseError("bad line".into())),
            ]),
        )?;
        assert_says(s.run("pa.table(ours)"), "bad line");
        Ok(())
    });
}

#[test]
fn a_capsule_that_pyarrow_consumed_is_refused() {
    with_package(
        "pyarrow",
        "from types import SimpleNamespace as Offers",
        |s| {
            s.set("batch", numbers([1]))?;
            s.run("kept = batch.__arrow_c_array__(); same = Offers(__arrow_c_array__=lambda _=None: kept)")?;
            s.run("pa.record_batch(same)")?;
            assert_says(read::<RecordBatch>(s, "same"), "already consumed");
            Ok(())
        },
    );
}

#[test]
fn polars_goes_both_ways() {
    let setup = "
import polars as pl
frame = pl.DataFrame({
    'n': [1, None, 3], 'text': ['a', 'longer than twelve bytes', None], 'list': [[1], None, []],
    'coded': pl.Series(['x', 'y', 'x'], dtype=pl.Categorical), 'nested': [{'a': 1}, None, {'a': 3}],
    'nothing': [None] * 3, 'inner nothing': [[None], [], None],
})
chunked = pl.concat([frame, frame], rechunk=False)
";
    with_package("polars", setup, |s| {
        for code in ["frame", "frame[1:]", "frame[:0]", "chunked"] {
            s.set("back", read::<Reader>(s, code)?)?;
            assert_eq!(
                s.repr("pl.DataFrame(back).rows()")?,
                s.repr(&format!("{code}.rows()"))?
            );
        }
        s.set("back", read::<RecordBatch>(s, "frame")?)?;
        s.run("assert pl.DataFrame(back).rows() == frame.rows()")?;
        let column: Int64Array = read(s, "frame['n'][1:]")?;
        assert_eq!(column, Int64Array::from(vec![None, Some(3)]));
        s.set("back", column)?;
        s.run("assert pl.Series(back).to_list() == [None, 3]")
    });
}

#[test]
fn pandas_goes_both_ways() {
    let setup = "
import pandas as pd
frame = pd.DataFrame({'x': [0.5, None], 'text': ['a', None], 'coded': pd.Categorical(['u', 'v'])})
";
    with_package("pyarrow", setup, |s| {
        let batch: RecordBatch = read(s, "frame")?;
        assert_eq!(batch.column(0).null_count(), 1);
        s.set("back", batch)?;
        s.run("pd.testing.assert_frame_equal(pa.table(back).to_pandas(), frame)")
    });
}

#[test]
fn duckdb_goes_both_ways() {
    with_package(
        "duckdb",
        "import duckdb; database = duckdb.connect()",
        |s| {
            s.set("batch", numbers(1..=3))?;
            s.set("stream", reader((0..100).map(|n| Ok(numbers([n])))))?;
            let sum = |table| {
                s.repr(&format!(
                    "database.sql('select sum(n) from {table}').fetchall()"
                ))
            };
            assert_eq!(
                [sum("batch")?, sum("batch")?, sum("stream")?],
                ["[(6,)]", "[(6,)]", "[(4950,)]"]
            );
            assert_says(sum("stream"), "already read");

            let doubled: RecordBatch = read(s, "database.sql('select 2 * n as n from batch')")?;
            assert_eq!(doubled, numbers([2, 4, 6]));
            let many = batches(read(s, "database.sql('select * from range(2500000)')")?);
            assert_eq!(
                many.iter().map(RecordBatch::num_rows).sum::<usize>(),
                2_500_000
            );
            Ok(())
        },
    );
}
