//! The structs and callbacks of `ffi`, held to every interpreter's headers.

use std::mem::offset_of;

use python_capi::ffi::*;
use python_capi_manifest::{Class, TYPE_NAMES};

/// A condition in C, which must hold wherever the headers have `name`.
struct Claim {
    name: String,
    condition: String,
}

fn size_of_field<S, F>(_: fn(&S) -> &F) -> usize {
    size_of::<F>()
}

macro_rules! structs {
    ($($name:ident: $($field:ident)*;)*) => {
        fn structs() -> Vec<Claim> {
            vec![$(structure(stringify!($name), size_of::<$name>(), &[$(
                (stringify!($field), offset_of!($name, $field), size_of_field(|it: &$name| &it.$field))
            ),*])),*]
        }
    };
}

structs! {
    PyMethodDef: ml_name ml_meth ml_flags ml_doc;
    PyMemberDef: name r#type offset flags doc;
    PyGetSetDef: name get set doc closure;
    PyType_Slot: slot pfunc;
    PyType_Spec: name basicsize itemsize flags slots;
    PyModuleDef_Slot: slot value;
    PyStructSequence_Field: name doc;
    PyStructSequence_Desc: name doc fields n_in_sequence;
    _inittab: name initfunc;
    PyABIInfo: abiinfo_major_version abiinfo_minor_version flags build_version abi_version;
    Py_buffer: buf obj len itemsize readonly ndim format shape strides suboffsets internal;
    Py_complex: real imag;
    PyLongLayout: bits_per_digit digit_size digits_order digit_endianness;
    PyLongExport: value negative ndigits digits _reserved;
    PyCompilerFlags: cf_flags cf_feature_version;
    PyStatus: _type func err_msg exitcode;
    PyWideStringList: length items;
    PyInterpreterConfig: use_main_obmalloc allow_fork allow_exec allow_threads
        allow_daemon_threads check_multi_interp_extensions gil;
    PyMemAllocatorEx: ctx malloc calloc realloc free;
    PyObjectArenaAllocator: ctx alloc free;
    PyMonitoringState: active opaque;
    PyMutex: _bits;
    PyCriticalSection: _cs_prev _cs_mutex;
    PyCriticalSection2: _cs_base _cs_mutex2;
}

fn structure(name: &str, size: usize, fields: &[(&str, usize, usize)]) -> Claim {
    let c_name = if name.starts_with('_') {
        format!("struct {name}")
    } else {
        name.to_owned()
    };
    let mut condition = format!("sizeof({c_name}) == {size}");
    for (field, offset, size) in fields {
        let field = field.trim_start_matches("r#");
        condition += &format!(
            " && offsetof({c_name}, {field}) == {offset} && sizeof((({c_name} *)0)->{field}) == {size}"
        );
    }
    Claim {
        name: name.to_owned(),
        condition,
    }
}

fn c_type(rust: &str) -> String {
    match rust.split_once(' ') {
        Some(("*mut", rest)) => format!("{} *", c_type(rest)),
        Some(("*const", rest)) => format!("{} const *", c_type(rest)),
        _ if rust.starts_with('_') => format!("struct {rust}"),
        _ => rust.trim_start_matches("c_").replace("usize", "size_t"),
    }
}

fn callbacks() -> Vec<Claim> {
    let lines = include_str!("../../runtime/src/ffi/callbacks.rs").lines();
    let claim = |(name, rest): (&str, &str)| {
        let (parameters, output) = rest.split_once(')').unwrap();
        let output = output
            .strip_prefix(" -> ")
            .map_or("void".to_owned(), c_type);
        let parameters = Vec::from_iter(parameters.split(", ").map(|parameter| match parameter {
            // These are enums, which the compiler takes for unsigned.
            "event: c_int" if name != "Py_tracefunc" => "unsigned".to_owned(),
            _ => c_type(parameter.split_once(": ").unwrap().1),
        }));
        let condition = format!(
            "__builtin_types_compatible_p({name}, {output} (*)({}))",
            parameters.join(", ")
        );
        Claim {
            name: name.to_owned(),
            condition,
        }
    };
    let declarations = lines
        .filter(|line| !line.contains('$'))
        .filter_map(|line| line.trim().strip_suffix(';')?.split_once(" = fn("));
    declarations.map(claim).collect()
}

/// The differences that the items' documentation states. GIL builds may hide critical sections.
fn is_excused(name: &str, minor: u8, free_threaded: bool) -> bool {
    match name {
        "PyCompilerFlags" => minor == 7,
        "_PyFrameEvalFunction" => minor < 11,
        "PyCriticalSection" | "PyCriticalSection2" => !free_threaded,
        _ => false,
    }
}

mod once {
    use std::collections::HashSet;
    use std::fs;

    use super::*;
    use crate::support;

    const INCLUDES: &str =
        "#include <Python.h>\n#include <frameobject.h>\n#include <structmember.h>\n";

    #[test]
    fn every_struct_and_callback_has_a_claim() {
        let claimed = Vec::from_iter(
            structs()
                .into_iter()
                .chain(callbacks())
                .map(|claim| claim.name),
        );
        for (name, class) in TYPE_NAMES {
            let is_plain_pointer = ["PyThread_type_lock", "va_list"].contains(name);
            if matches!(class, Class::Struct { .. } | Class::Callback) && !is_plain_pointer {
                assert!(claimed.iter().any(|claimed| claimed == name), "{name}");
            }
        }
    }

    #[test]
    fn the_headers_agree() {
        let claims = Vec::from_iter([structs(), callbacks()].into_iter().flatten());
        let mut unseen: HashSet<_> = claims.iter().map(|claim| claim.name.as_str()).collect();
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("claims.c");
        let pythons = support::pythons();
        for python in &pythons {
            let compile = |source: &str, flags: &[&str]| {
                fs::write(&file, format!("{INCLUDES}{source}")).unwrap();
                let output = support::run(python.compiler().args(flags).arg(&file));
                assert!(
                    output.status.success(),
                    "{}: {}",
                    python.name,
                    output.stderr
                );
                output.stdout
            };
            let headers = compile("", &["-E", "-P"]) + &compile("", &["-E", "-dM"]);
            let words: HashSet<_> = headers
                .split(|c: char| c != '_' && !c.is_alphanumeric())
                .collect();
            let mut source = String::new();
            for Claim { name, condition } in &claims {
                if words.contains(name.as_str())
                    && !is_excused(name, python.minor, python.free_threaded)
                {
                    source += &format!("_Static_assert({condition}, \"{name}\");\n");
                    unseen.remove(name.as_str());
                }
            }
            assert!(source.lines().count() > claims.len() / 3, "{source}");
            compile(&source, &["-fsyntax-only"]);
        }
        if support::EMULATOR.is_none()
            && support::python_named("3.15")
                .and(support::python_named("3.14t"))
                .is_some()
        {
            assert!(unseen.is_empty(), "no interpreter has {unseen:?}");
        }
    }
}
