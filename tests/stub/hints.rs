//! The Python type of each Rust type.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use python_capi::types::{Bytes, Dict, List, Set, Str, Tuple, Type};
use python_capi::{Buffer, FromPython, Handle, IntoPython, Object, Python, Result, TypeHint};

use crate::stub_of;

/// The stub of a function from `A` to `R`, which is never called.
fn stub_from<A, R>() -> Result<String>
where
    A: for<'py> FromPython<'py>,
    R: for<'py> IntoPython<'py>,
{
    stub_of("hints", |module| {
        let f = module.py().function("f").param("x");
        f.add_to(module, |_, (_,): (A,)| -> Result<R> { unreachable!() })
    })
}

macro_rules! assert_hints {
    ($($ty:ty: $accepted:literal => $made:literal,)*) => {$(
        let stub = stub_from::<$ty, $ty>()?;
        assert_eq!(stub.lines().last(), Some(concat!("def f(x: ", $accepted, ") -> ", $made, ": ...")));
    )*};
}

#[test]
fn a_parameter_has_what_is_accepted_and_a_result_what_is_made() -> Result<()> {
    assert_hints! {
        (): "None" => "None",
        (u128, f32, bool, char): "tuple[int, float, bool, str]" => "tuple[int, float, bool, str]",
        PathBuf: "str | bytes | PathLike[str] | PathLike[bytes]" => "str",
        Vec<u8>: "Sequence[int]" => "bytes",
        Vec<Option<u8>>: "Sequence[int | None]" => "list[int | None]",
        [Vec<i8>; 2]: "Sequence[Sequence[int]]" => "list[list[int]]",
        Option<Option<String>>: "str | None" => "str | None",
        HashMap<String, f64>: "Mapping[str, float]" => "dict[str, float]",
        BTreeMap<i32, BTreeSet<u8>>: "Mapping[int, Set[int]]" => "dict[int, set[int]]",
        Handle: "Any" => "Any",
    }
    assert_eq!(
        stub_from::<Buffer<f64>, &'static [u8]>()?,
        "from typing_extensions import Buffer\n\ndef f(x: Buffer) -> bytes: ...\n"
    );
    Ok(())
}

#[test]
fn a_typed_object_has_its_type() -> Result<()> {
    type Views<'py> = (
        List<'py>,
        Tuple<'py>,
        Set<'py>,
        Str<'py>,
        Bytes<'py>,
        Type<'py>,
    );
    let stub = stub_of("typed_hints", |module| {
        let f = module.py().function("f").param("x").param("y");
        f.add_to(module, |_, (_, y): (Option<&Dict<'_>>, Views<'_>)| Ok(y))
    })?;
    let views = "tuple[list[Any], tuple[Any, ...], set[Any], str, bytes, type[Any]]";
    let line = format!("def f(x: dict[Any, Any] | None, y: {views}) -> {views}: ...");
    assert_eq!(stub, format!("from typing import Any\n\n{line}\n"));
    Ok(())
}

macro_rules! users_type {
    ($name:ident $(= $hint:expr)?) => {
        struct $name;

        impl<'py> IntoPython<'py> for $name {
            $(const TYPE_HINT: TypeHint = $hint;)?

            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                py.none()
            }
        }
    };
}

#[test]
fn a_users_hint_brings_its_imports() -> Result<()> {
    users_type!(Silent);
    users_type!(Byte = <u8 as IntoPython>::TYPE_HINT);
    users_type!(Money = TypeHint::new("dict[typing.Literal['a.b', \"int\"], decimal.Decimal]"));
    users_type!(Other = TypeHint::new("other.package.Decimal"));
    assert_eq!(
        stub_from::<(), (Silent, Vec<Byte>, Money, Other)>()?,
        "from decimal import Decimal\n\
         from other.package import Decimal as _Decimal\n\
         from typing import Any, Literal\n\n\
         def f(x: None) -> tuple[Any, list[int], dict[Literal['a.b', \"int\"], Decimal], _Decimal]: ...\n"
    );
    Ok(())
}

#[test]
fn a_hint_that_is_no_expression_is_refused() {
    users_type!(Open = TypeHint::new("list[int"));
    users_type!(Comment = TypeHint::new("int # a count"));
    for (stub, hint) in [
        (stub_from::<(), Open>(), "list[int"),
        (stub_from::<(), Comment>(), "int # a count"),
    ] {
        assert_eq!(
            stub.unwrap_err().to_string(),
            format!("ValueError: the TypeHint '{hint}' is not a type in Python's syntax")
        );
    }
}
