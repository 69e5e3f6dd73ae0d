//! The parser's tests, which need no interpreter.

use std::ffi::{c_char, c_int, c_long, c_longlong, c_uint, c_ulong, c_ushort};

use fastrand::Rng;

use super::{MAX_LENGTH, parse};
use crate::api::Complex;
use crate::native::prototype::{Prototype, Type};
use crate::native::value::Output;

type Spelling = (&'static str, fn() -> Type);

const SPELLINGS: &[Spelling] = &[
    ("double", f64::describe),
    ("float", f32::describe),
    ("_Bool", bool::describe),
    ("char", c_char::describe),
    ("signed char", i8::describe),
    ("unsigned char", u8::describe),
    ("short unsigned int", c_ushort::describe),
    ("int", c_int::describe),
    ("unsigned", c_uint::describe),
    ("long", c_long::describe),
    ("long unsigned int", c_ulong::describe),
    ("long long", c_longlong::describe),
    ("uint16_t", u16::describe),
    ("intmax_t", i64::describe),
    ("uint_fast64_t", u64::describe),
    ("size_t", usize::describe),
    ("Py_ssize_t", isize::describe),
    ("npy_intp", isize::describe),
    ("double _Complex", Complex::describe),
    ("__pyx_t_5numpy_float32_t", f32::describe),
    ("__pyx_t_5scipy_6linalg_11cython_blas_d", f64::describe),
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn random_type(rng: &mut Rng, names: &[&str]) -> (String, Type) {
    let (spelling, describe) = SPELLINGS[rng.usize(..SPELLINGS.len())];
    let mut ty = describe();
    let mut text = pick(rng, &["", " ", "const "]).to_owned();
    text += &spelling.replace(' ', pick(rng, &[" ", "  ", "\t"]));
    for _ in 0..rng.usize(..3) {
        text += pick(rng, &["*", " *", " const *", "* restrict "]);
        ty = ty.pointer();
    }
    (text + pick(rng, names), ty)
}

#[test]
fn a_declaration_reads_as_the_types_it_was_written_from() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..5000 {
        let (result_text, result) = random_type(&mut rng, &["", " "]);
        let (texts, parameters): (Vec<_>, Vec<_>) = (0..rng.usize(..6))
            .map(|_| random_type(&mut rng, &["", " ", " x", " __pyx_v_n", " longer"]))
            .unzip();
        let text = format!("{result_text}({})", texts.join(","));
        assert_eq!(
            parse(&text).unwrap(),
            Prototype { parameters, result }.into(),
            "{text}"
        );
    }
}

#[test]
fn noise_is_refused_unless_its_brackets_make_a_function() {
    let pieces = [
        "(", "(", ")", ")", ",", "*", " ", "int", "long ", "[", "é", "\0", "void", "...",
    ];
    let (mut rng, mut accepted) = (Rng::with_seed(8), 0);
    for _ in 0..50_000 {
        let text: String = (0..rng.usize(..10))
            .map(|_| pick(&mut rng, &pieces))
            .collect();
        if let Ok(declaration) = parse(&text) {
            accepted += 1;
            assert_eq!(
                text.matches('(').count(),
                text.matches(')').count(),
                "{text}"
            );
            assert!(text.trim_end().ends_with(')'), "{text}");
            assert!(declaration.prototype.parameters.len() <= text.matches(',').count() + 1);
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn a_type_that_only_starts_like_a_number_is_not_one() {
    for spelling in [
        "long double",
        "unsigned __int128",
        "long long long",
        "signed unsigned",
        "double &",
        "double x[3]",
        "struct double_pair",
        "PyObject *",
        "__pyx_t_5numpy_float_t",
        "...",
    ] {
        let parameters = parse(&format!("void ({spelling})"))
            .unwrap()
            .prototype
            .parameters;
        assert_eq!(parameters, [Type::other(spelling)]);
    }
}

#[test]
fn special_parameters() {
    let shown = |text| parse(text).unwrap().prototype.to_string();
    assert_eq!(shown("void (void)"), "fn()");
    assert_eq!(
        shown("void *(int (*)(int, int), struct s *p)"),
        "fn(*mut fn, *mut struct s) -> *mut c_void"
    );
    assert!(
        parse("double (double, int __pyx_skip_dispatch)")
            .unwrap()
            .skips_dispatch
    );
    assert!(!parse("double (double, int)").unwrap().skips_dispatch);
}

#[test]
fn what_is_no_function_is_refused() {
    for text in [
        "",
        "double",
        "(int)",
        "double (*)(double)",
        "int (int,)",
        "int (int) x",
        ")int (int)",
        "a.b",
    ] {
        let error = parse(text).unwrap_err().to_string();
        assert!(
            error.contains("expected the declaration of a C function"),
            "{text}: {error}"
        );
    }
}

#[test]
fn length_is_limited() {
    let stars = |length: usize| format!("void (int{})", "*".repeat(length - "void (int)".len()));
    assert_eq!(
        parse(&stars(MAX_LENGTH)).unwrap().prototype.parameters[0].pointers,
        MAX_LENGTH - 10
    );
    assert_eq!(
        parse(&stars(MAX_LENGTH + 1)).unwrap_err().to_string(),
        "ValueError: a C declaration may have 4096 bytes, and this one has 4097"
    );
}
