struct Point;

#[python_capi::class]
impl Point {}

#[python_capi::class]
impl Point {}

fn main() {}
