use python_capi::FromPython;

#[derive(FromPython)]
struct Id(u8);

#[derive(FromPython)]
struct Defaults {
    #[python(default)]
    has_none: Id,
    #[python(default = "ten")]
    wrong_type: u8,
}

struct Opaque;

#[derive(FromPython)]
struct Read {
    field: Opaque,
}

#[derive(python_capi::IntoPython)]
enum Made {
    Variant(Opaque),
}

fn main() {}
