//! The catalog and its private numbers hold on every interpreter.

use python_capi::__private::CATALOG;
use python_capi_manifest::Manifest;

use crate::{Project, expect, support};

/// 3.14.0 lacks these, and later patch releases have them.
const ADDED_IN_A_PATCH: &str = "StackProtection";

fn unproven(stdout: &str) -> Vec<&str> {
    let lists = stdout
        .lines()
        .filter_map(|line| line.strip_prefix("unproven, as ")?.split_once(": "));
    let names = lists.flat_map(|(_, names)| names.split(", "));
    names.filter_map(|name| name.split(' ').next()).collect()
}

#[test]
fn passes() {
    let output = support::run(Project::new("").checker().arg("--catalog")).success();
    let summary = output.stdout.lines().last().unwrap();
    let (_, counts) = summary.split_once(": ").unwrap();
    let counts = Vec::from_iter(
        counts
            .split(' ')
            .filter_map(|word| word.parse::<usize>().ok()),
    );
    let [proven, without_prototype, 0, elsewhere] = counts[..] else {
        panic!("{output}")
    };

    let catalog = Manifest::parse_catalog(CATALOG).unwrap();
    assert_eq!(
        proven + without_prototype + elsewhere,
        catalog.entries.len() + catalog.private.len()
    );
    assert!(
        proven > 1100 && without_prototype * 20 < proven,
        "{summary}"
    );
    assert_eq!(unproven(&output.stdout).len(), without_prototype);
    // Windows dropped these a version before Unix did, which one entry cannot say.
    let is_windows_3_7 = cfg!(windows) && support::python().minor == 7;
    for line in output.stdout.lines() {
        let is_excused =
            line.contains(ADDED_IN_A_PATCH) || (is_windows_3_7 && line.contains("_Fini"));
        assert!(!line.starts_with("warning") || is_excused, "{line}");
        assert!(
            !line.starts_with("unproven") || line.contains("do not declare it"),
            "{line}"
        );
    }
}

mod once {
    use super::*;

    #[test]
    fn a_comment_does_not_decide_what_is_a_catalog() {
        let (comment, rest) = CATALOG.split_once('\n').unwrap();
        for text in [rest, &format!("{comment}\n[functions.PyList_New]\n")] {
            let project = Project::new(text);
            let output = support::run(project.command("show").arg("PyList_New"));
            expect(&output, 0, &["Makes a list of empty slots."]);
        }
    }

    #[test]
    fn an_edited_copy_is_checked_as_it_stands() {
        let right = "[functions.PyLong_FromLong]\nsignature = \"fn(value: c_long)";
        let edited = CATALOG.replacen(right, &right.replace("c_long", "c_short"), 1);
        assert_ne!(edited, CATALOG);
        expect(
            &Project::new(edited).check(),
            1,
            &["`PyLong_FromLong` does not match", " 1 wrong"],
        );
    }
}
