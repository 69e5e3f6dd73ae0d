//! A module with one of everything that a stub declares.

use std::collections::HashMap;
use std::path::PathBuf;

use python_capi::{Exception, Flags, Handle, Instance, Object, Python, Ref, Result};

/// How to round.
#[python_capi::class]
#[derive(Clone, Copy)]
enum Rounding {
    /// Towards zero.
    Down,
    Up = 5,
}

#[python_capi::methods]
impl Rounding {
    fn is_up(self) -> bool {
        matches!(self, Self::Up)
    }
}

#[python_capi::class(extends = Flag)]
enum Style {
    Bold = 1,
    Italic = 2,
}

#[python_capi::class(extends = IntEnum)]
enum Level {
    Low = 1,
}

#[python_capi::class(extends = StrEnum)]
enum Role {
    Admin,
}

#[derive(PartialEq, PartialOrd)]
struct Shape(u8);

#[python_capi::class(subclass, eq, ord)]
impl Shape {}

#[derive(PartialEq, PartialOrd, Hash)]
struct Circle(u8);

#[python_capi::class(extends = Shape, eq, ord, hash)]
impl Circle {}

struct Counter(i64);

#[derive(Clone, PartialEq, PartialOrd, Hash)]
struct Limit {
    most: i64,
}

#[python_capi::class(frozen, get(most), eq, ord, hash)]
impl Limit {
    #[python(new)]
    fn new(#[python(positional_only)] most: i64) -> Self {
        Self { most }
    }
}

struct Capped {
    limit: Limit,
    style: Flags<Style>,
    spare: Option<Instance<Counter>>,
}

#[python_capi::class(extends = Counter, get(limit, style, spare), set(limit))]
impl Capped {
    #[python(new)]
    fn new(limit: Limit, #[python(default = None)] start: Option<&Counter>) -> (Self, Counter) {
        let (style, spare) = (Style::Bold.into(), None);
        (
            Self {
                limit,
                style,
                spare,
            },
            Counter(start.map_or(0, |it| it.0)),
        )
    }
}

struct TooLarge {
    by: i64,
}

#[python_capi::class(extends = Exception::OverflowError, get(by))]
impl TooLarge {
    #[python(new)]
    fn new(by: i64) -> Self {
        Self { by }
    }
}

struct Digits;

#[python_capi::class(sequence)]
impl Digits {
    #[python(new)]
    fn new() -> Self {
        Self
    }

    fn __len__(&self) -> usize {
        10
    }

    fn __getitem__(&self, index: usize) -> Result<usize> {
        (index < 10)
            .then_some(index)
            .ok_or_else(|| Exception::IndexError.error(index))
    }
}

struct Lengths;

#[python_capi::class(mapping)]
impl Lengths {
    fn __len__(&self) -> usize {
        0
    }

    fn __getitem__(&self, number: i64) -> String {
        number.to_string()
    }

    fn __iter__(&self) -> Steps {
        Steps(0..0)
    }

    fn __contains__(&self, _number: i64) -> bool {
        true
    }
}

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
#[allow(non_upper_case_globals)]
impl Guard {
    const __hash__: () = ();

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
    module.add::<Style>()?;
    module.add::<Level>()?;
    module.add::<Role>()?;
    module.add::<Shape>()?;
    module.add::<Circle>()?;
    module.add::<Limit>()?;
    module.add::<Capped>()?;
    module.add::<TooLarge>()?;
    module.add::<Digits>()?;
    module.add::<Lengths>()?;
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
