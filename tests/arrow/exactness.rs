//! Data keeps its values and its type, or is refused.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, BooleanArray, DictionaryArray, Float64Array, Int8Array, Int64Array, RecordBatch,
    RecordBatchIterator, StringArray, UInt64Array,
};
use arrow_schema::{DataType, Field, Schema};
use python_capi::{FromPython, IntoPython, Result};

use crate::support::Scope;
use crate::{Reader, assert_says, batches, numbers, read, reader, with, with_package};

#[test]
fn a_rust_readers_batches_must_have_its_columns() {
    let field = |name, is_nullable| Field::new(name, DataType::Int64, is_nullable);
    let period = HashMap::from([("ARROW:extension:name".to_owned(), "period".to_owned())]);
    let comment = HashMap::from([("comment".to_owned(), "each".to_owned())]);
    let (price, qty) = (field("price", false), field("qty", true));
    let promised = Arc::new(Schema::new(vec![price.clone(), qty.clone()]));
    let loose = field("price", true);
    with("", |s| {
        for (fields, cell, fault) in [
            (
                vec![qty.clone(), price.clone()],
                Some(1),
                Some("the reader's schema"),
            ),
            (vec![price.clone()], Some(1), Some("the reader's schema")),
            (
                vec![loose.clone(), qty.clone()],
                None,
                Some("nulls in the column \"price\""),
            ),
            (
                vec![price.clone().with_metadata(period), qty.clone()],
                Some(1),
                Some("the reader's schema"),
            ),
            (vec![loose.with_metadata(comment), qty], Some(1), None),
        ] {
            let columns = vec![Arc::new(Int64Array::from(vec![cell])) as ArrayRef; fields.len()];
            let batch = RecordBatch::try_new(Arc::new(Schema::new(fields)), columns);
            s.set(
                "ours",
                RecordBatchIterator::new([batch], Arc::clone(&promised)),
            )?;
            // Only the stream itself may refuse: a table is checked again as it is read back.
            let outcome = read::<ArrayRef>(s, "ours");
            match fault {
                Some(fault) => assert_says(outcome, fault),
                None => assert_eq!(outcome?.len(), 1),
            }
        }
        Ok(())
    });
}

#[test]
fn a_pyarrow_readers_batches_must_have_its_columns() {
    let setup = "
import io, pandas as pd
def from_csv(text):
    chunks = pd.read_csv(io.StringIO(text), chunksize=2, skip_blank_lines=False)
    batches = (pa.RecordBatch.from_pandas(chunk, preserve_index=False) for chunk in chunks)
    return pa.RecordBatchReader.from_batches(pa.schema({'n': pa.int64()}), batches)
def ending_with(**columns):
    first = pa.record_batch({'n': [1, 2]})
    return pa.RecordBatchReader.from_batches(first.schema, [first, pa.record_batch(columns)])
";
    with_package("pyarrow", setup, |s| {
        for code in [
            r"from_csv('n\n1\n2\n\n4\n')",
            "ending_with(m=[3])",
            "ending_with(n=pa.array([3], pa.int8()))",
        ] {
            assert_says(s.run(&format!("{code}.read_all()")), "was different");
            let mut theirs: Reader = read(s, code)?;
            assert_eq!(theirs.next().unwrap().unwrap(), numbers([1, 2]));
            assert_says(theirs.next().unwrap(), "the reader's schema");
            assert!(theirs.next().is_none());
            assert_says(read::<RecordBatch>(s, code), "the reader's schema");
        }
        assert_eq!(
            batches(read(s, r"from_csv('n\n1\n2\n3\n')")?),
            [numbers([1, 2]), numbers([3])]
        );
        Ok(())
    });
}

#[test]
fn a_type_that_only_a_field_can_hold_is_kept_or_refused() {
    let setup = "
import pandas as pd
frame = pd.DataFrame({
    'month': pd.period_range('2020-01', periods=2, freq='M'),
    'size': pd.Categorical(['S', 'L'], ['S', 'L'], ordered=True),
})
table = pa.record_batch(frame)
table = table.append_column('sizes', pa.ListArray.from_arrays([0, 0, 2], table['size']))
coded = pa.DictionaryArray.from_arrays([1, 0], table['month'])
";
    with_package("pyarrow", setup, |s| {
        assert_says(read::<Int64Array>(s, "frame['month']"), "pandas.period");
        assert_says(read::<ArrayRef>(s, "table['month']"), "pandas.period");
        assert_says(
            read::<RecordBatch>(s, "pd.Series(pd.interval_range(0, 2))"),
            "pandas.interval",
        );
        assert_says(read::<DataType>(s, "table['month'].type"), "pandas.period");
        assert_says(
            read::<DictionaryArray<Int8Type>>(s, "frame['size']"),
            "ordered",
        );
        assert_eq!(
            read::<Int64Array>(s, "table['month'].storage")?.values(),
            &[600, 601]
        );

        s.set("back", read::<RecordBatch>(s, "table")?)?;
        s.run("assert pa.record_batch(back).equals(table), pa.schema(back)")?;
        s.set("back", read::<Field>(s, "table.field('size')")?)?;
        s.run("assert pa.field(back) == table.field('size')")?;

        for column in ["coded", "pa.ListArray.from_arrays([0, 2], coded)"] {
            let code = format!("pa.record_batch({{'when': {column}}})");
            assert_says(read::<RecordBatch>(s, &code), "column \"when");
            assert_says(read::<Reader>(s, &code), "pandas.period");
            assert_says(read::<ArrayRef>(s, column), "pandas.period");
        }
        Ok(())
    });
}

#[test]
fn a_requested_schema_is_given_or_refused() {
    with_package("pyarrow", "narrow = pa.schema({'n': pa.int8()})", |s| {
        s.set("array", Int64Array::from(vec![1, 2]))?;
        s.set("wide", Int64Array::from(vec![300]))?;
        s.set("batch", numbers([1, 2]))?;
        s.set("stream", reader([Ok(numbers([1, 2]))]))?;
        assert_says(s.run("pa.array(wide, type=pa.int8())"), "300 not in range");
        assert_says(
            s.run("pa.RecordBatchReader.from_stream(stream, pa.schema({'m': pa.int64()}))"),
            "the requested schema",
        );
        s.run(
            "
expected = pa.array([1, 2], pa.int8())
assert pa.array(array, type=pa.int8()) == expected
assert pa.record_batch(batch, schema=narrow)['n'] == expected
for each in batch, stream:
    assert pa.RecordBatchReader.from_stream(each, narrow).read_next_batch()['n'] == expected
",
        )
    });
}

#[test]
fn errors_say_where_the_fault_is_and_their_advice_works() {
    let setup = r"
import pandas as pd, re
field = pa.field('id', pa.int8(), metadata={'digest': b'\xff'})
frame = pd.concat([pd.DataFrame({'text': ['a']})] * 2, ignore_index=True)
";
    with_package("pyarrow", setup, |s| {
        for (code, expected) in [
            (
                "pa.schema([field])",
                r#"the metadata "digest" of the column "id" is not UTF-8"#,
            ),
            (
                "pa.schema({'user': pa.struct([field])})",
                r#"of the column "user.id""#,
            ),
            (
                r"pa.schema([], {b'\xfe': ''})",
                r#"the metadata "\xfe" of the schema"#,
            ),
            (
                r"pa.schema([(b'\xfe', pa.int8())])",
                r#"the name of the column "\xfe""#,
            ),
        ] {
            assert_says(read::<Schema>(s, code), expected);
        }
        for (code, index) in [("frame", 0), ("frame['text']", 1)] {
            s.set("x", s.eval(code)?)?;
            s.set("message", read::<ArrayRef>(s, "x").unwrap_err().to_string())?;
            s.run(r"advice = re.findall(r'`(pyarrow\..*?)`', message)")?;
            let joined = format!("eval(advice[{index}], {{'pyarrow': pa, 'x': x}})");
            assert_eq!(read::<ArrayRef>(s, &joined)?.len(), 2);
        }
        Ok(())
    });
}

const TYPES: [&str; 6] = ["int8", "int64", "uint64", "float64", "bool", "string"];

/// Sends columns of `T` both ways, as `own` and as other types, beside the same cells in a list.
fn check<'py, A, T>(
    s: &Scope<'py>,
    own: &str,
    generate: fn(&mut fastrand::Rng) -> T,
    cells_of: fn(&A) -> Vec<Option<T>>,
) -> Result<()>
where
    A: FromIterator<Option<T>> + FromPython<'py> + IntoPython<'py>,
    T: Clone + Debug + PartialEq + FromPython<'py> + IntoPython<'py>,
{
    let mut random = fastrand::Rng::with_seed(27);
    for _ in 0..40 {
        let count = random.usize(..12);
        let cells =
            Vec::from_iter((0..count).map(|_| random.bool().then(|| generate(&mut random))));
        s.set("cells", cells.clone())?;
        s.set("ours", A::from_iter(cells.clone()))?;
        s.run(&format!("theirs = pa.array(cells, '{own}')"))?;
        s.run("assert pa.array(ours) == theirs and pa.array(ours).to_pylist() == cells")?;
        let start = random.usize(..=count);
        assert_eq!(
            cells_of(&read(s, &format!("theirs[{start}:]"))?),
            cells[start..]
        );

        let other = random.choice(TYPES).unwrap();
        s.run(&format!("other = pa.type_for_alias('{other}')"))?;
        let twin = s.repr("theirs.cast(other).to_pylist()").ok();
        assert_eq!(s.repr("pa.array(ours, other).to_pylist()").ok(), twin);
        if twin.is_some() {
            assert_eq!(read::<A>(s, "theirs.cast(other)").is_ok(), other == own);
            s.run(
                "first, second = (pa.record_batch({'n': n}) for n in [theirs, theirs.cast(other)])",
            )?;
            let mut mixed: Reader = read(
                s,
                "pa.RecordBatchReader.from_batches(first.schema, [second])",
            )?;
            let expected = (other == own).then(|| read::<RecordBatch>(s, "first").unwrap());
            assert_eq!(mixed.next().unwrap().ok(), expected);
        }
    }
    Ok(())
}

#[test]
fn generated_columns_agree_with_the_direct_conversions() {
    with_package("pyarrow", "", |s| {
        check(
            s,
            "int8",
            |it| it.i8(..),
            |it: &Int8Array| it.iter().collect(),
        )?;
        check(
            s,
            "int64",
            |it| it.i64(..) >> it.u8(..64),
            |it: &Int64Array| it.iter().collect(),
        )?;
        check(
            s,
            "uint64",
            |it| it.u64(..) >> it.u8(..64),
            |it: &UInt64Array| it.iter().collect(),
        )?;
        check(
            s,
            "float64",
            |it| f64::from(it.i16(..)) / 2.0,
            |it: &Float64Array| it.iter().collect(),
        )?;
        check(
            s,
            "bool",
            |it| it.bool(),
            |it: &BooleanArray| it.iter().collect(),
        )?;
        check(
            s,
            "string",
            |it| String::from_iter((0..it.u8(..20)).map(|_| it.char(..))),
            |it: &StringArray| it.iter().map(|cell| cell.map(str::to_owned)).collect(),
        )
    });
}
