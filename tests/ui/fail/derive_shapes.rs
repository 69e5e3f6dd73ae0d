use python_capi::{FromPython, IntoPython};

#[derive(FromPython)]
union Bits {
    number: u8,
}

#[derive(IntoPython)]
struct Unit;

#[derive(FromPython)]
struct Empty {}

#[derive(FromPython)]
enum Never {}

#[derive(IntoPython)]
struct Long(u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u16);

#[derive(FromPython)]
struct Clash<'a> {
    a: &'a str,
    #[python(name = "a")]
    b: u8,
}

#[derive(FromPython)]
enum Variants {
    On,
    #[python(name = "On")]
    Off,
    Brackets(),
    Name(String),
    Title(String),
}

fn main() {}
