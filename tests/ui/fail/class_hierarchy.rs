use python_capi::{Error, Handle, Traverse, class, methods};

#[derive(Clone)]
struct Closed;

#[class]
impl Closed {}

struct FromClosed;

#[class(extends = Closed)]
impl FromClosed {}

struct Open;

#[class(subclass)]
impl Open {}

struct FromOpen;

#[class(extends = Open)]
impl FromOpen {
    #[python(new)]
    fn new() -> Self { Self }
    fn copy(&self) -> Self { Self }
}

fn raises() -> Error {
    (FromOpen, Open).into()
}

struct Copies {
    one: Closed,
    many: Option<Vec<Closed>>,
}

#[class(get(one, many))]
impl Copies {}

#[methods]
impl Copies {}

#[derive(Traverse)]
struct Shared(std::sync::Arc<Handle>);

#[derive(Traverse)]
struct Misspelt(#[traverse(ignore)] u8);

#[class(extends = Flag)]
enum Negative {
    All = -1,
}

fn main() {}
