//! A module with one of everything that a stub declares.

use std::collections::HashMap;
use std::path::PathBuf;

use python_capi::{Handle, Object, Python, Ref, Result};

/// How to round.
#[python_capi::class]
#[derive(Clone, Copy)]
enum Rounding {
    /// Towards zero.
    Down,
    Up = 5,
}

struct Counter(i64);

/// Counts "things".
///
/// A second paragraph, with a \ in it.
#[python_capi::class(subclass)]
impl Counter {
    const LIMIT: i64 = 100;

    #[python(new)]
    fn new(#[python(default = 0)] start: i64) -> Self {
        Self(start)
    }

    /// Adds, and gives the new total.
    fn add(&mut self, by: i64, #[python(keyword_only, default = 1)] times: i64) -> Result<i64> {
        self.0 += by * times;
        Ok(self.0)
    }

    fn merge(&mut self, other: Ref<'_, Counter>) {
        self.0 += other.0;
    }

    #[python(set)]
    fn set_total(&mut self, total: Option<i64>) {
        self.0 = total.unwrap_or(0);
    }

    /// The sum so far.
    #[python(get)]
    fn total(&self) -> i64 {
        self.0
    }

    /// Its name hides the type that it returns.
    #[python(get)]
    fn list(&self) -> Vec<i64> {
        vec![self.0]
    }

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }

    #[python(classmethod)]
    fn kind(class: Object<'_>) -> Result<String> {
        class.getattr("__name__")?.extract()
    }

    fn __eq__(&self, other: Ref<'_, Self>) -> bool {
        self.0 == other.0
    }

    fn __add__(&self, by: i64) -> Self {
        Self(self.0 + by)
    }

    fn __iadd__(&mut self, by: i64) {
        self.0 += by;
    }

    fn __len__(&self) -> usize {
        self.0 as usize
    }

    fn __call__(&self, scale: f64) -> f64 {
        self.0 as f64 * scale
    }

    fn __iter__(&self) -> Steps {
        Steps(0..self.0)
    }
}

/// It is in no module.
struct Steps(std::ops::Range<i64>);

#[python_capi::class]
impl Steps {
    fn __next__(&mut self) -> Option<i64> {
        self.0.next()
    }
}

struct Guard;

#[python_capi::class]
impl Guard {
    fn __enter__(&mut self) -> &mut Self {
        self
    }

    fn __exit__(&self, _kind: Handle, _value: Handle, _traceback: Handle) {}
}

#[python_capi::function]
fn guard() -> Guard {
    Guard
}

/// Halves a number.
#[python_capi::function]
fn halve(x: u32, #[python(default = Rounding::Down)] rounding: Rounding) -> u32 {
    match rounding {
        Rounding::Down => x / 2,
        Rounding::Up => x.div_ceil(2),
    }
}

#[python_capi::function]
fn weigh(
    data: &[u8],
    #[python(args)] sizes: Vec<usize>,
    #[python(kwargs)] labels: HashMap<String, bool>,
) -> usize {
    data.len() + sizes.len() + labels.len()
}

pub fn module(py: Python<'_>) -> Result<Object<'_>> {
    let module = py.new_module("sample")?;
    module.setattr("__doc__", "One of everything.")?;
    module.setattr("__version__", "1.0")?;
    module.add::<Rounding>()?;
    module.add::<Counter>()?;
    module.add::<Guard>()?;
    module.add::<guard>()?;
    module.add::<halve>()?;
    module.add::<weigh>()?;

    let base = py.new_exception(
        "sample.Missing",
        "No such key.",
        Some(&py.eval("KeyError")?),
    )?;
    module.setattr("Missing", &base)?;
    module.setattr("Gone", py.new_exception("sample.Gone", "", Some(&base))?)?;
    module.setattr("Absent", base)?;
    module.setattr("Fraction", py.import("fractions")?.getattr("Fraction")?)?;
    module.setattr("math", py.import("math")?)?;
    module.setattr("ZERO", Counter(0))?;
    module.setattr("PRIMES", (2, 3, 5))?;

    let join = py
        .function("join")
        .doc("Joins a name to a folder.")
        .param("folder");
    let join = join.keyword_only().optional("name", "é.txt");
    join.add_to(&module, |_, (folder, name): (PathBuf, String)| {
        Ok(folder.join(name))
    })?;
    py.function("negate")
        .add_to(&module, |_, (x,): (f64,)| Ok(-x))?;
    let count = py
        .function("count")
        .build_variadic(|_, arguments, _| Ok(arguments.len()))?;
    module.setattr("count", count)?;
    Ok(module)
}
