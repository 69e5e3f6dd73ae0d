//! Classes in a crate with the strictest settings.

#![forbid(unsafe_code, missing_docs)]
#![deny(warnings, elided_lifetimes_in_paths, trivial_casts, trivial_numeric_casts, unused_lifetimes)]

extern crate python_capi as renamed;
// The usual path now leads nowhere useful.
extern crate std as python_capi;

#[derive(PartialEq, Hash)]
struct Base {
    size: u8,
}

#[renamed::class(crate = renamed, subclass, eq, hash, get(size), set(size))]
impl Base {
    #[cfg_attr(all(), python(new))]
    fn new(size: u8) -> Self {
        Self { size }
    }

    async fn larger(&mut self, other: Option<&Self>) -> bool {
        other.is_some_and(|other| other.size < self.size)
    }
}

#[derive(renamed::Traverse)]
#[traverse(crate = renamed)]
struct Links(Vec<renamed::Handle>);

struct Derived(Links);

#[renamed::class(crate = renamed, extends = Base, traverse(0))]
impl Derived {
    #[python(new)]
    fn new() -> (Self, Base) {
        (Self(Links(Vec::new())), Base::new(0))
    }
}

fn main() {}
