struct Point;

macro_rules! nothing {
    () => {};
}

#[python_capi::class(frozen)]
impl Point {
    nothing!();

    #[python(new)]
    fn new() -> Self { Self }
    #[python(new)]
    fn origin() -> Self { Self }
    #[python(getter)]
    fn x(&self) {}
    #[python(get, set)]
    fn y(&self) {}
    #[python(get)]
    fn z(&self, scale: f64) -> f64 { scale }
    #[python(get)]
    fn w() {}
    #[python(set)]
    fn set_v(&self, _v: f64) {}
    #[python(classmethod)]
    fn parse() {}
    #[python(name = "x")]
    fn other_x(&self) {}
    fn shift(&mut self) {}
    fn consume(self) {}
    unsafe fn trust(&self) {}
    fn from(&self) {}
    fn __init__(&self) {}
    fn __del__(&self) {}
    fn __len__() -> usize { 0 }
    fn __add__(&self) {}
    fn __exit__(&self) {}
}

fn main() {}
