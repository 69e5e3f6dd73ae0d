//! What `add` and `check` advise when a name or a header is not what the user took it for.

use std::fs;

use crate::{Project, expect, support};

impl Project {
    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path().join(name), text).unwrap();
    }
}

#[track_caller]
fn expect_without(output: &support::Output, status: i32, phrases: &[&str], wrong: &str) {
    expect(output, status, phrases);
    assert!(!output.to_string().contains(wrong), "{wrong:?} in {output}");
}

#[test]
fn a_macro_and_a_bit_field_are_called_what_they_are() {
    let phrases = [
        "it is a macro with arguments, which has no symbol",
        "the nearest in the catalog is `PyTuple_GetItem`",
        "it is a bit-field, which has no offset",
    ];
    let output = Project::new("").add("PyTuple_GET_ITEM PyASCIIObject.state.kind");
    expect_without(&output, 1, &phrases, "nor in Python");
}

mod once {
    use super::*;

    const SPAM: &str = "[tables.spam]\ncapsule = 'spam._C_API'\nheader = 'spam.h'\n";

    #[test]
    fn so_is_every_other_name_that_gives_no_entry() {
        let project = Project::new("");
        project.write(
            "spam.h",
            "static inline int inlined(void) { return 1; }
int unexported(void);
#define RENAMED unexported
#define TEXT \"spam\"
typedef struct { int count; unsigned flag : 1; } Open;
typedef struct closed Closed;
",
        );
        let line = "--include . --header spam.h inlined unexported RENAMED TEXT Open Open.cuont Closed.count";
        let phrases = [
            "it is an inline function",
            "the library does not export it",
            "it is a macro for `unexported`; use that name",
            "it is a macro for `\"spam\"`, which is no integer",
            "it is a type, which needs no entry",
            "`Open` has no such member; did you mean `count`?",
            "the headers do not show the members of `Closed`",
        ];
        expect_without(&project.add(line), 1, &phrases, "nor in Python");

        project.write(
            "symbols.toml",
            "fields.flag = { struct = 'Open', type = 'c_uint', offset = 4, header = 'spam.h', targets = 'any' }
constants.TEXT = { type = 'c_int', value = 1, header = 'spam.h' }",
        );
        let output = support::run(project.checker().args(["--include", "."]));
        expect_without(
            &output,
            1,
            &["it is a bit-field", "which is no integer"],
            "do not declare",
        );
    }

    #[test]
    fn a_header_that_needs_another_is_not_blamed_on_the_c_library() {
        let project = Project::new(SPAM);
        project.write("eggs.h", "typedef int Egg;\n");
        project.write(
            "spam.h",
            "typedef struct { Egg (*lay)(void); } Spam;\n#define SPAM 3\n",
        );
        let phrases = ["spam.h:1", "if a header needs another before it, give both"];
        for line in [
            "--include . --table spam lay",
            "--include . --header spam.h SPAM",
        ] {
            expect_without(&project.add(line), 2, &phrases, "C library");
        }
        expect(
            &project.add("--include . --header eggs.h --header spam.h SPAM"),
            0,
            &[],
        );
    }

    #[test]
    fn a_header_of_the_system_needs_no_folder() {
        let project = Project::new("");
        expect(&project.add("--header float.h DBL_MANT_DIG"), 0, &[]);
        assert!(
            project.text().ends_with("value = 53\n"),
            "{}",
            project.text()
        );
    }

    #[test]
    fn with_a_table_given_the_advice_is_about_that_table() {
        let two = "typedef struct { int (*fry)(void); } Pan;\ntypedef struct { int (*slice)(void); } Knife;\n";
        for (keys, header, name, phrase) in [
            (
                "",
                two,
                "slice",
                "give the table a `struct`, one of `Pan`, `Knife`",
            ),
            (
                "struct = 'Fork'",
                two,
                "slice",
                "spam.h defines no struct `Fork`",
            ),
            (
                "struct = 'Knife'",
                two,
                "slise",
                "has no such entry; did you mean `slice`?",
            ),
            (
                "",
                "int spam;",
                "slice",
                "has neither macros that index an array nor a struct",
            ),
        ] {
            let project = Project::new(format!("{SPAM}{keys}"));
            project.write("spam.h", header);
            let output = project.add(&format!("--include . --table spam {name}"));
            expect_without(&output, 1, &[phrase], "`--table`");
        }
    }

    #[test]
    fn the_version_is_drafted_so_that_it_holds_on_every_patch_release() {
        let (project, python) = (Project::new(""), support::python());
        expect(
            &project.add("PY_VERSION_HEX PY_MINOR_VERSION"),
            0,
            &["by minor version"],
        );
        let (minor, flavour) = (
            u32::from(python.minor),
            if python.free_threaded { "t" } else { "" },
        );
        let text = project.text();
        for value in [3 << 24 | minor << 16, minor] {
            let line = format!("value = {{ \"3.{minor}{flavour}\" = {value} }}\n");
            assert!(text.contains(&line), "no {line:?} in {text}");
        }
        expect(
            &project.add("PY_MICRO_VERSION"),
            1,
            &["it changes with each patch release"],
        );
    }
}
