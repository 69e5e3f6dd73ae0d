use python_capi::{RefMut, class, function};

struct Plain;

#[function]
fn takes(_value: Plain) {}

#[function]
fn gives() -> Plain { Plain }

#[function]
fn defaults(#[python(default = 1.5)] _count: u32) {}

struct Point;

#[class(frozen)]
impl Point {
    #[python(new)]
    fn new() -> i32 { 0 }
    fn __len__(&self) -> i32 { 0 }
    fn __next__(&self) -> i32 { 0 }
}

#[function]
fn changes(_point: RefMut<'_, Point>) {}

fn main() {
    _ = python_capi::Python::attach(|py| py.new_module("m")?.add::<Plain>());
}
