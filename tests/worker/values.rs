//! What crosses by serde.

mod once {
    use std::collections::BTreeMap;
    use std::net::IpAddr;

    use serde::{Deserialize, Serialize};
    use serde_json::{Value, json};

    use crate::setup::*;

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Record {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        skipped: Option<u8>,
        numbers: (i128, u64, f32, char),
        keys: BTreeMap<(i8, bool), ()>,
        json: Value,
        cells: Vec<Cell>,
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Cell {
        Address(IpAddr),
        Number(i64),
    }

    #[test]
    fn values_arrive_as_they_were() {
        static RECORD: Job<Record, Record> = Job::new("record", |_, record| Ok(record));
        static FLOATS: Job<Vec<f64>, Vec<f64>> = Job::new("floats", |_, floats| Ok(floats));
        let pool = builder_with(&[&RECORD, &FLOATS]).build().unwrap();
        let record = Record {
            skipped: None,
            numbers: (i128::MIN, u64::MAX, 0.1, '🦀'),
            keys: [((-1, true), ())].into(),
            json: json!({"a": [null, 1, 1.0, "\0"], "b": {}}),
            cells: vec![Cell::Number(-1), Cell::Address([10, 0, 0, 1].into())],
        };
        assert_eq!(pool.run(&RECORD, record.clone()).unwrap(), record);

        // These take many writes, and include NaNs with payloads.
        let mut random = fastrand::Rng::with_seed(33);
        let bits = Vec::from_iter((0..200_000).map(|_| random.u64(..)));
        let floats = bits.iter().copied().map(f64::from_bits).collect();
        assert!(
            (pool
                .run(&FLOATS, floats)
                .unwrap()
                .iter()
                .map(|it| it.to_bits()))
            .eq(bits)
        );
    }

    #[test]
    fn what_would_change_on_the_way_is_refused() {
        type Nested = Vec<Option<Option<u8>>>;
        static WRAP: Job<Nested, Nested> = Job::new("wrap", |_, items| {
            Ok(items.into_iter().map(|it| Some(it.flatten())).collect())
        });
        static JSON: Job<Value, Value> = Job::new("json", |_, value| Ok(value));
        let pool = builder_with(&[&WRAP, &JSON]).build().unwrap();
        assert_eq!(
            pool.run(&WRAP, vec![Some(Some(1))]).unwrap(),
            [Some(Some(1))]
        );
        let why = "would arrive as `None`";
        fails(
            pool.run(&WRAP, vec![Some(None)]),
            ErrorKind::Unsupported,
            &["argument", why],
        );
        fails(
            pool.run(&WRAP, vec![None]),
            ErrorKind::Unsupported,
            &["result", why],
        );

        let nested = |depth| (0..depth).fold(json!(1), |inner, _| json!([inner]));
        assert_eq!(pool.run(&JSON, nested(128)).unwrap(), nested(128));
        fails(
            pool.run(&JSON, nested(129)),
            ErrorKind::Unsupported,
            &["more than 128 deep"],
        );
    }

    #[test]
    fn a_value_too_deep_for_the_stack_is_refused() {
        /// So many lists, one inside the other.
        #[derive(Deserialize)]
        struct Deep(u32);

        impl Serialize for Deep {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.checked_sub(1).map(Self))
            }
        }

        static TAKE: Job<Deep, ()> = Job::new("take", |_, _| Ok(()));
        static GIVE: Job<u32, Deep> = Job::new("give", |_, depth| Ok(Deep(depth)));
        let pool = builder_with(&[&TAKE, &GIVE]).build().unwrap();
        let (kind, why) = (ErrorKind::Unsupported, ["more than 128 deep"]);
        fails(pool.run(&GIVE, 10_000_000), kind, &why);
        fails(pool.run(&TAKE, Deep(10_000_000)), kind, &why);
    }

    #[test]
    fn a_wide_integer_never_arrives_as_another_variant() {
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        #[serde(untagged)]
        enum Wide {
            Signed(i128),
            Unsigned(u128),
            Text(String),
        }

        static ECHO: Job<Wide, Wide> = Job::new("echo", |_, value| Ok(value));
        let pool = builder_with(&[&ECHO]).build().unwrap();
        let text = || Wide::Text("5".to_owned());
        assert_eq!(pool.run(&ECHO, text()).unwrap(), text());
        for value in [Wide::Signed(5), Wide::Signed(-1), Wide::Unsigned(5)] {
            let why = ["argument", "128-bit integer"];
            fails(pool.run(&ECHO, value), ErrorKind::Unsupported, &why);
        }
    }
}
