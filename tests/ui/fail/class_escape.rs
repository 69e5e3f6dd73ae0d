use python_capi::{Object, Python, function};

#[function]
fn keeps_text(_text: &'static str) {}

#[function]
fn keeps_object(_object: Object<'static>) {}

#[function]
fn keeps_token(_py: Python<'static>) {}

// The macro cannot see through this, and rustc must.
type Kept = Object<'static>;

#[function]
fn keeps_by_alias(_object: Kept) {}

struct Point;

#[python_capi::class]
impl Point {
    fn keeps_self(&'static self) {}
}

fn main() {}
