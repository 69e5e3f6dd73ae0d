//! The types that both Rust contestants convert. Each has a class that holds one value.

/// Invokes `$define!` with the name of each class and the type that it holds.
macro_rules! with_holders {
    ($define:ident) => {
        $define! {
            Text: String,
            Floats: Vec<f64>,
            Texts: Vec<String>,
            Triple: (i64, f64, String),
            Pairs: Vec<(i64, i64)>,
            Table: Vec<Vec<i64>>,
            FloatsByText: HashMap<String, f64>,
            IntsByInt: HashMap<i64, i64>,
            IntSet: HashSet<i64>,
            TextSet: HashSet<String>,
        }
    };
}

pub(crate) use with_holders;
