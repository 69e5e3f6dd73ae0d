#![allow(non_upper_case_globals)]

use python_capi::{Ref, class, methods};

struct Set;

#[class(mapping, ord, frozen, get(a), set(a, b))]
impl Set {
    const __slots__: () = ();
    const __doc__: &'static str = "";

    fn union(slf: Ref<'_, Self>, _other: Ref<'_, Self>) { drop(slf) }
    fn __getbuffer__(&self) {}
    fn __concat__(&self) {}
    fn __set__(&self) {}
    fn late(#[python(keyword_only)] _a: u8, #[python(positional_only)] _b: u8) {}
}

struct Group;

#[class(extends = python_capi::Exception::ExceptionGroup, mapping, sequence)]
impl Group {}

#[class(extends = Flag)]
enum Access {
    Read,
    Write = 2,
}

#[class(extends = StrEnum)]
enum Colour {
    Red,
    #[python(value = "red")]
    Rose,
}

#[class(extends = IntFlag)]
enum Unknown {
    One,
}

#[methods]
impl Unknown {
    #[python(new)]
    fn new() -> Self { Self::One }
    fn change(&mut self) {}
}

fn main() {}
