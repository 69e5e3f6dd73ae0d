//! `check` and `add`, for the tables of modules written in Cython.

use crate::{Project, expect, support};

const SPECIAL: &str = "[tables.special]\ncython = 'scipy.special.cython_special'\n";

#[track_caller]
fn expect_in(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

#[test]
fn scipy_is_drafted_and_proven() {
    if !support::python().has("scipy") {
        return support::skip("it needs scipy");
    }
    let project = Project::new(format!(
        "{SPECIAL}[tables.blas]\ncython = 'scipy.linalg.cython_blas'\n"
    ));
    expect(&project.add("--table special cbrt"), 0, &[]);
    expect(&project.add("--table blas dasum"), 0, &[]);
    let parts = [
        "[functions.cbrt]\nsignature = \"fn(arg1: c_double, skip_dispatch: c_int) -> c_double\"\n\
         table = \"special\"\ndeclared = \"double (double, int __pyx_skip_dispatch)\"\n",
        "fn(arg1: *mut c_int, arg2: *mut c_double, arg3: *mut c_int) -> c_double",
    ];
    expect_in(&project.text(), &parts);
    expect(
        &support::run(project.checker().arg("--strict")),
        0,
        &["2 proven"],
    );
}

#[test]
fn pandas_has_variables_and_numpys_types() {
    if !support::python().has("pandas") {
        return support::skip("it needs pandas");
    }
    let project = Project::new("[tables.nat]\ncython = 'pandas._libs.tslibs.nattype'\n");
    expect(
        &project.add("--table nat NPY_NAT c_NaT checknull_with_nat"),
        0,
        &[],
    );
    let parts = [
        "[data.NPY_NAT]\ntype = \"i64\"\n",
        "[data.c_NaT]\ntype = \"*mut PyObject\"\n",
        "fn(arg1: *mut PyObject) -> c_int",
    ];
    expect_in(&project.text(), &parts);
}

mod once {
    use super::*;

    const SPAM: &str = "[tables.spam]\ncython = ['no_such_module', 'spam']\n";

    /// The commands read only the capsules' names, so Python can stand in for Cython.
    const MODULE: &str = r#"
import ctypes, sys
TYPES = {
    "fry": b"__pyx_t_4spam_heat (__pyx_t_4spam_flag, bool, unsigned PY_LONG_LONG)",
    "serve": b"void (enum __pyx_t_4spam_Dish, struct __pyx_obj_4spam_Tin *, plate *)",
    "hook": b"int (*)(char const *)",
    "counts": b"int [6]",
    "weigh": b"grams (grams *)",
    "wrap": b"PyObject *(std::shared_ptr<Tin>  const &)",
    "__pyx_fuse_0slice": b"float (float)",
    "changed": b"int (int)" if sys.version_info < (3, 9) else b"int (int, int)",
    "renamed": b"void (old *)" if sys.version_info < (3, 9) else b"void (new *)",
}
new = ctypes.pythonapi.PyCapsule_New
new.restype, new.argtypes = ctypes.py_object, [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p]
__pyx_capi__ = {key: new(1, name, None) for key, name in TYPES.items()}
"#;

    fn run(project: &Project, line: &str, pythons: &[support::Interpreter]) -> support::Output {
        project.write("spam.py", MODULE);
        project.write(
            "spam.pxd",
            "ctypedef double real\nctypedef real heat  # in kelvins\nctypedef bint flag\n",
        );
        let mut words = line.split(' ');
        let mut command = project.command(words.next().unwrap());
        command.args(words).env("PYTHONPATH", project.path());
        for python in pythons {
            command.arg("--python").arg(&python.executable);
        }
        support::run(&mut command)
    }

    fn run_here(project: &Project, line: &str) -> support::Output {
        run(project, line, std::slice::from_ref(support::python()))
    }

    #[test]
    fn each_kind_of_type_is_drafted_or_refused() {
        let project = Project::new(SPAM);
        expect(
            &run_here(&project, "add --table spam fry serve hook counts"),
            0,
            &[],
        );
        let parts = [
            "fn(arg1: c_int, arg2: bool, arg3: c_ulonglong) -> c_double",
            "fn(arg1: c_int, arg2: *mut PyObject, arg3: *mut c_void)\"",
            "[data.hook]\ntype = 'Option<unsafe extern \"C\" fn(*const c_char) -> c_int>'",
            "[data.counts]\ntype = \"[c_int; 0]\"",
        ];
        expect_in(&project.text(), &parts);
        let phrases = [
            "a manifest has no name for `grams`",
            "it has `declared = \"grams (grams *)\"`",
            "cannot add `wrap`: its type is not one of C",
            "it has fused types, so name one of `__pyx_fuse_0slice`, a `float (float)`",
            "`spam` has no `weight` in its `__pyx_capi__`; did you mean `weigh`?",
        ];
        expect(
            &run_here(&project, "add --table spam weigh wrap slice weight"),
            1,
            &phrases,
        );
    }

    #[test]
    fn an_entry_is_held_to_its_capsule() {
        let project = Project::new(format!(
            "{SPAM}[functions]
right = {{ table = 'spam', symbol = '__pyx_fuse_0slice', declared = 'float (float)', signature = 'fn(f32) -> f32' }}
wide = {{ table = 'spam', symbol = '__pyx_fuse_0slice', declared = 'float (float)', signature = 'fn(f64) -> f32' }}
fry = {{ table = 'spam', declared = 'int (int)', signature = 'fn(c_int) -> c_int', optional = true }}
weigh = {{ table = 'spam', declared = 'grams (grams *)', signature = 'fn(*mut f64) -> f64' }}
wrap = {{ table = 'spam', declared = 'PyObject *(std::shared_ptr<Tin>  const &)', signature = 'fn(*const c_void) -> *mut PyObject' }}
boil = {{ table = 'spam', declared = 'void (void)', signature = 'fn()' }}"
        ));
        let phrases = [
            "parameter 1 is `f64` here, but `float` in C",
            "float (float)  (spam.__pyx_capi__)",
            "`spam` declares `fry` otherwise than `declared` does",
            "it has \"__pyx_t_4spam_heat (",
            "unproven, as no header or `.pxd` file defines `grams`: weigh",
            "unproven, as its type is not one of C: wrap",
            "`spam` has no `boil`",
            "1 proven, 2 unproven, 3 wrong",
        ];
        expect(&run_here(&project, "check"), 1, &phrases);
        expect(
            &run(&project, "show right", &[]),
            0,
            &["Declared   float (float)"],
        );
        expect(
            &run(&project, "show spam", &[]),
            0,
            &["Cython     no_such_module, else spam"],
        );
    }

    #[test]
    fn releases_that_differ_get_a_list_or_an_entry_each() {
        let (Some(old), Some(new)) = (support::python_named("3.8"), support::python_named("3.14t"))
        else {
            return;
        };
        let project = Project::new(SPAM);
        expect(
            &run(&project, "add --table spam changed renamed", &[old, new]),
            0,
            &[],
        );
        let parts = [
            "declared = \"int (int, int)\"\noptional = true\n\n[functions.changed_2]\n",
            "symbol = \"changed\"\ntable = \"spam\"\ndeclared = \"int (int)\"\noptional = true\n",
            "declared = [\"void (new *)\", \"void (old *)\"]\n",
        ];
        expect_in(&project.text(), &parts);
    }

    #[test]
    fn a_module_that_cannot_be_read_is_no_pass() {
        let entry = "[functions.f]\ntable = 't'\ndeclared = 'void (void)'\nsignature = 'fn()'\n";
        for (module, keys, status, phrase) in [
            ("no_such_module", "", 2, "install it for this Python"),
            ("json", "", 2, "`json` has no `__pyx_capi__`"),
            (
                "no_such_module",
                "optional = true",
                0,
                "warning: on Python 3.",
            ),
        ] {
            let project = Project::new(format!("tables.t.cython = '{module}'\n{entry}{keys}"));
            expect(&project.check(), status, &[phrase]);
        }
    }
}
