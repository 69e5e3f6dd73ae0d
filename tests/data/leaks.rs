//! On a debug build, repeating a conversion must not move the total count of references.

use std::time::{Duration, SystemTime};

use python_capi::{Array, FromPython, IntoPython, Result};

use crate::{Scope, read, support, with};

const SETUP: &str = "
@dataclasses.dataclass
class Record:
    a: object
Named, Side = collections.namedtuple('Named', 'a'), enum.Enum('Side', 'Buy')
from ipaddress import ip_address, ip_interface
naive = datetime(2024, 1, 1)
aware = naive.replace(tzinfo=Autumn())
def total():
    gc.collect()
    sys._clear_type_cache()
    return sys.gettotalrefcount()
";

type Operation = for<'py> fn(&Scope<'py>) -> Result<()>;

fn both_ways<'py, T: FromPython<'py> + IntoPython<'py>>(
    s: &Scope<'py>,
    good: &str,
    bad: &str,
) -> Result<()> {
    assert!(read::<T>(s, bad).is_err(), "{bad}");
    read::<T>(s, good)?.into_python(s.py).map(drop)
}

const OPERATIONS: &[(&str, Operation)] = &[
    ("arrays", |s| {
        let view = s.py.lend_shaped(vec![1.0; 4], &[2, 2])?;
        assert!(
            view.extract::<Array<u8>>().is_err() && s.py.lend_shaped_mut(vec![1], &[2]).is_err()
        );
        view.extract::<Array<f64>>().map(drop)
    }),
    ("capsules", |s| {
        let capsule = s.py.capsule("x", s.eval("[]")?.unbind())?;
        assert!(capsule.capsule_value::<u8>("x").is_err());
        Ok(())
    }),
    ("Duration", |s| {
        both_ways::<Duration>(s, "timedelta(1)", "timedelta(-1)")
    }),
    ("SystemTime", |s| {
        both_ways::<SystemTime>(s, "aware", "naive")
    }),
    #[cfg(feature = "chrono")]
    ("chrono", |s| {
        use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};
        both_ways::<NaiveDate>(s, "naive.date()", "naive")?;
        both_ways::<NaiveTime>(s, "naive.time()", "aware.timetz()")?;
        both_ways::<NaiveDateTime>(s, "naive", "aware")?;
        both_ways::<(DateTime<Utc>, DateTime<FixedOffset>)>(s, "aware, aware", "aware, naive")?;
        both_ways::<(Utc, FixedOffset)>(s, "utc, timezone.max", "utc, Autumn()")?;
        both_ways::<TimeDelta>(s, "timedelta(-1)", "1")
    }),
    ("derives", |s| {
        #[derive(FromPython, IntoPython)]
        enum Nested {
            Unit,
            Record { a: Box<Self> },
        }
        both_ways::<Nested>(s, "Record({'a': 'Unit'})", "Record({'a': naive})")
    }),
    ("IpAddr", |s| {
        both_ways::<std::net::IpAddr>(s, "ip_address('::1')", "ip_interface('::1')")
    }),
    #[cfg(feature = "jiff")]
    ("jiff", |s| {
        let zoned = "naive.replace(tzinfo=__import__('zoneinfo').ZoneInfo('Europe/Paris'))";
        both_ways::<jiff::ZonedDateTime>(s, zoned, "aware")
    }),
    #[cfg(feature = "num-bigint")]
    ("BigUint", |s| {
        both_ways::<num_bigint::BigUint>(s, "2**200", "-1")
    }),
    #[cfg(feature = "uuid")]
    ("Uuid", |s| {
        both_ways::<uuid::Uuid>(s, "uuid.UUID(int=7)", "7")
    }),
    #[cfg(feature = "rust_decimal")]
    ("Decimal", |s| {
        both_ways::<rust_decimal::Decimal>(s, "Decimal('1.5')", "Decimal('NaN')")
    }),
    #[cfg(feature = "serde")]
    ("records", |s| {
        both_ways::<python_capi::Serde<std::collections::BTreeMap<String, serde_json::Value>>>(
            s,
            "Named(Record(types.SimpleNamespace(a=Side.Buy, b=aware, c=uuid.UUID(int=7))))",
            "Record(object())",
        )
    }),
    #[cfg(feature = "arrow")]
    ("Arrow", |s| {
        use arrow_array::{ArrayRef, Int8Array, RecordBatch, RecordBatchReader};
        let column: ArrayRef = std::sync::Arc::new(Int8Array::from(vec![1]));
        let batch = RecordBatch::try_from_iter([("a", column.clone())]).unwrap();
        s.set("schema", batch.schema())?;
        s.set("batch", batch)?;
        s.set("column", column)?;
        s.run("batch.__arrow_c_stream__(requested_schema=schema.__arrow_c_schema__())")?;
        both_ways::<arrow_schema::Schema>(s, "schema", "column")?;
        both_ways::<Int8Array>(s, "column", "batch")?;
        both_ways::<RecordBatch>(s, "batch", "column")?;
        both_ways::<Box<dyn RecordBatchReader + Send>>(s, "batch", "schema")
    }),
];

#[test]
fn no_conversion_leaks_a_reference() {
    if !support::python().debug {
        return support::skip("it needs a debug build");
    }
    support::in_fresh_process(|| {
        with(SETUP, |s| {
            let total = s.eval("total")?;
            let drift = |operation: Operation| -> Result<i64> {
                let after_rounds = || {
                    (0..10)
                        .try_for_each(|_| operation(s))
                        .and_then(|()| total.call(())?.extract::<i64>())
                };
                let [_, before, after] = [after_rounds()?, after_rounds()?, after_rounds()?];
                Ok(after - before)
            };
            let leak = drift(|s| s.eval("naive").map(|it| _ = it.into_ptr()))?;
            assert_eq!(leak, 10, "the measure sees a leak");
            for (name, operation) in OPERATIONS {
                assert_eq!(drift(*operation)?, 0, "{name}");
            }
            Ok(())
        });
    });
}
