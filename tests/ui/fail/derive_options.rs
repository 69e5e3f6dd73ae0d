use python_capi::{FromPython, IntoPython};

#[derive(FromPython)]
#[python(name = "Other")]
struct Unknown {
    #[python(rename = "b")]
    a: u8,
    #[python(crate = python_capi)]
    b: u8,
}

#[derive(FromPython, IntoPython)]
struct Malformed {
    #[python(default, default = 1)]
    twice: u8,
    #[python(name = b)]
    unquoted: u8,
    #[python]
    bare: u8,
}

#[derive(IntoPython)]
enum Misplaced {
    #[python(default)]
    Unit,
    #[python(name = "text")]
    Text(#[python(default)] String),
}

fn main() {}
