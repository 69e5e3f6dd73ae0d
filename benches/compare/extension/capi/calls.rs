//! Functions, methods and special methods.

use python_capi::types::{Dict, Tuple};
use python_capi::{Exception, Object, Python, Result};

pub fn add_to(module: &Object<'_>) -> Result<()> {
    module.add::<nothing>()?;
    module.add::<add>()?;
    module.add::<scale>()?;
    module.add::<measure>()?;
    module.add::<count_args>()?;
    module.add::<count_kwargs>()?;
    module.add::<with_options>()?;
    module.add::<look_up>()?;
    module.add::<apply>()?;
    module.add::<record>()?;
    module.add::<Point>()?;
    module.add::<Stack>()?;
    let closure = module.py().function("closure");
    closure.add_to(module, |_py, (a, b): (i64, i64)| Ok(a + b))
}

#[python_capi::function]
fn nothing() {}

#[python_capi::function]
fn add(a: i64, b: i64) -> i64 {
    a + b
}

#[python_capi::function]
fn scale(x: i64, #[python(default = 1)] by: i64, #[python(default = 0)] plus: i64) -> i64 {
    x * by + plus
}

#[python_capi::function]
fn measure(text: &str, factor: f64) -> f64 {
    text.len() as f64 * factor
}

#[python_capi::function]
fn count_args(#[python(args)] args: Tuple<'_>) -> Result<usize> {
    args.len()
}

#[python_capi::function]
fn count_kwargs(#[python(kwargs)] kwargs: Dict<'_>) -> Result<usize> {
    kwargs.len()
}

#[python_capi::function]
fn with_options(x: i64, #[python(kwargs)] _options: Dict<'_>) -> i64 {
    x
}

#[python_capi::function]
fn look_up(key: &str) -> Result<i64> {
    Err(Exception::KeyError.error(key.to_owned()))
}

#[python_capi::function]
fn apply(function: &Object<'_>, x: i64) -> Result<i64> {
    function.call((x,))?.extract()
}

#[python_capi::function]
fn record(py: Python<'_>, id: i64) -> Result<Dict<'_>> {
    let dict = Dict::new(py)?;
    dict.set("id", id)?;
    dict.set("score", 0.5)?;
    dict.set("active", true)?;
    Ok(dict)
}

#[derive(PartialEq, PartialOrd)]
struct Point {
    x: i64,
    y: i64,
}

#[python_capi::class(frozen)]
impl Point {
    #[python(new)]
    fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    fn area(width: i64, height: i64) -> i64 {
        width * height
    }

    fn dot(&self, other: &Self) -> i64 {
        self.x * other.x + self.y * other.y
    }

    #[python(get)]
    fn x(&self) -> i64 {
        self.x
    }

    fn __eq__(&self, other: &Self) -> bool {
        self == other
    }

    fn __lt__(&self, other: &Self) -> bool {
        self < other
    }

    fn __hash__(&self) -> i64 {
        self.x * 31 + self.y
    }

    fn __add__(&self, other: &Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }

    fn __call__(&self, t: i64) -> i64 {
        self.x * t + self.y
    }

    fn __repr__(&self) -> String {
        format!("Point({}, {})", self.x, self.y)
    }
}

struct Stack {
    items: Vec<i64>,
    limit: i64,
}

#[python_capi::class]
impl Stack {
    #[python(new)]
    fn new(items: Vec<i64>) -> Self {
        Self { items, limit: 0 }
    }

    fn raise_limit(&mut self, to: i64) -> i64 {
        self.limit = self.limit.max(to);
        self.limit
    }

    #[python(get)]
    fn limit(&self) -> i64 {
        self.limit
    }

    #[python(set)]
    fn set_limit(&mut self, limit: i64) {
        self.limit = limit;
    }

    fn __len__(&self) -> usize {
        self.items.len()
    }

    fn __bool__(&self) -> bool {
        !self.items.is_empty()
    }

    fn __getitem__(&self, index: usize) -> Result<i64> {
        let item = self.items.get(index).copied();
        item.ok_or_else(|| Exception::IndexError.error("no such item"))
    }

    fn __setitem__(&mut self, index: usize, value: i64) -> Result<()> {
        let item = self.items.get_mut(index);
        *item.ok_or_else(|| Exception::IndexError.error("no such item"))? = value;
        Ok(())
    }

    fn __contains__(&self, value: i64) -> bool {
        self.items.contains(&value)
    }

    fn __iter__(&self) -> Items {
        Items(self.items.clone().into_iter())
    }
}

struct Items(std::vec::IntoIter<i64>);

#[python_capi::class]
impl Items {
    fn __next__(&mut self) -> Option<i64> {
        self.0.next()
    }
}
