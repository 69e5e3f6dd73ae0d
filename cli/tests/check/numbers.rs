//! `check` and `add`, for fields and constants.

use crate::{Project, expect, support};

#[test]
fn right_offsets_and_values_are_proven() {
    let project = Project::new(include_str!("../../../tests/macro/numbers.toml"));
    expect(
        &support::run(project.checker().arg("--strict")),
        0,
        &["14 proven, 0 unproven, 0 wrong, 3 for other builds"],
    );
}

mod once {
    use super::*;

    #[test]
    fn a_wrong_offset_type_or_value_fails() {
        let project = Project::new(
            "[fields]
ml_flags = { struct = 'PyMethodDef', type = 'c_int', offset = 3 }
ml_doc = { struct = 'PyMethodDef', type = 'c_int', offset = 24 }
ml_nothing = { struct = 'PyMethodDef', type = 'c_int', offset = 0 }
ml_name = { struct = 'PyNothing', type = 'c_int', offset = 0 }
[constants]
CO_GENERATOR = { type = 'c_int', value = 0x21 }
low_half = { c = 'PY_LLONG_MAX', type = 'u32', value = 0xffffffff }
unsigned = { c = 'PY_ULLONG_MAX', type = 'i64', value = -1 }
Py_MATH_E = { type = 'f64', value = 2.7 }
truncated = { c = 'Py_MATH_E', type = 'c_int', value = 2 }
PY_VERSION = { type = 'c_int', value = 3 }",
        );
        let phrases = [
            "the offset is 3 here, but 16 in C",
            "the type is `c_int` here, but `const char *` in C",
            "`offsetof(PyMethodDef, ml_nothing)` has no value",
            "`offsetof(PyNothing, ml_name)` has no value",
            "the value is 33 here, but 32 in C",
            "but 9223372036854775807 in C",
            "but 18446744073709551615 in C",
            "the value is 2.7 here, but another in C",
            "0 proven, 0 unproven, 10 wrong",
        ];
        expect(&project.check(), 1, &phrases);
    }

    #[test]
    fn add_drafts_offsets_and_values_for_the_builds_that_it_saw() {
        let (project, pythons) = (Project::new(""), ["3.7", "3.8", "3.10", "3.12", "3.14t"]);
        let line = "add PyCodeObject.co_argcount PyLongObject.long_value.lv_tag PyMemberDef.type \
                    CO_GENERATOR CO_FUTURE_DIVISION PY_SSIZE_T_MAX CO_FAST_CELL";
        let Some(output) = project.run_on(line, &pythons) else {
            return;
        };
        expect(
            &output,
            0,
            &[
                "to decide: `is`, and `safe` or `unsafe`",
                "its value varies",
            ],
        );
        let text = project.text();
        for part in [
            "[fields.co_argcount]\nstruct = \"PyCodeObject\"\ntype = \"c_int\"\n\
             offset = { \"3.7-3.8\" = 16, \"3.10\" = 16, \"3.12\" = 52, \"3.14t\" = 68 }\n",
            "member = \"long_value.lv_tag\"\ntype = \"usize\"\noffset = { \"3.12\" = 16, \"3.14t\" = 32 }\n",
            "[fields.PyMemberDef_type]\n",
            "[constants.CO_GENERATOR]\ntype = \"c_int\"\nvalue = 32\n\n",
            "value = { \"3.7\" = 8192, \"3.8\" = 131072, ",
            "type = \"i64\"\nvalue = 9223372036854775807\n",
            "value = 64\nsince = \"3.12\"\n",
        ] {
            assert!(text.contains(part), "no {part:?} in {text}");
        }
        expect(
            &project.add("PyMemberDef.type CO_GENERATOR"),
            0,
            &["PyMemberDef.type: already there"],
        );
        expect(
            &project.add("PyCodeObject.co_nothing"),
            1,
            &["cannot add `PyCodeObject.co_nothing`"],
        );
        assert_eq!(project.text(), text);
    }
}
