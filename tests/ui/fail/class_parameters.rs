#![allow(unused_variables)]

use python_capi::{Object, function};

#[function]
fn generic<T>(value: T, other: impl Copy) {}

#[function]
fn names((x, y): (f64, f64), lambda: i32, größe: i32, a: i32, #[python(name = "a")] b: i32) {}

#[function]
fn order(#[python(default = 1)] a: i32, b: i32) {}

#[function]
fn after_kwargs(#[python(kwargs)] options: Object<'_>, last: i32) {}

#[function]
fn late_args(#[python(keyword_only)] a: i32, #[python(args)] rest: Object<'_>) {}

#[function]
fn default_args(#[python(args, default = Vec::new())] rest: Vec<i32>) {}

#[function]
fn no_instance(#[python(this)] this: Object<'_>) {}

#[function]
fn conditional(#[cfg(all())] a: i32) {}

fn main() {}
