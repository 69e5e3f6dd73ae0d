use python_capi::{class, function};

#[class]
struct OnStruct;

#[function]
struct NoFunction;

struct Generic<T>(T);

#[class]
impl<T> Generic<T> {}

#[class]
impl Default for OnStruct {
    fn default() -> Self {
        Self
    }
}

#[class(weakref)]
impl OnStruct {}

#[class(frozen = true)]
impl OnStruct {}

#[class(frozen, frozen)]
impl OnStruct {}

#[class(name = "two words", module = "a..b")]
impl OnStruct {}

#[class]
enum Shape {
    Circle(f64),
    None,
    _Hidden,
    Square,
    #[python(name = "Square")]
    Rectangle,
}

#[class]
enum Never {}

#[python_capi::class]
#[repr(u128)]
enum Wide {
    Top = 1 << 127,
}

fn main() {}
