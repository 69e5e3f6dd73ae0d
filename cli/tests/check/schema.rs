//! `python-capi schema`, and the file that `add` writes beside a new manifest.

mod once {
    use std::fs;

    use crate::{Project, expect, support};

    #[test]
    fn a_new_manifest_names_a_schema_that_is_beside_it() {
        let project = Project::new("");
        let printed = support::run(&mut project.command("schema"))
            .success()
            .stdout;
        let schema: serde_json::Value = serde_json::from_str(&printed).unwrap();
        assert!(
            schema["properties"]["functions"].is_object() && printed.contains("\"PyList_New\"")
        );

        let folder = project.path().join("app");
        fs::create_dir(&folder).unwrap();
        let add = |line: &str| project.run_on(line, &[]).unwrap();
        expect(
            &add("add --manifest app/new.toml PyList_New Nothing.at_all --header none.h"),
            2,
            &["nothing was added"],
        );
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

        expect(
            &add("add --manifest app/new.toml PyList_New"),
            0,
            &["written for your editor"],
        );
        let text = fs::read_to_string(folder.join("new.toml")).unwrap();
        let named = text
            .lines()
            .next()
            .unwrap()
            .strip_prefix("#:schema ")
            .unwrap();
        assert_eq!(fs::read_to_string(folder.join(named)).unwrap(), printed);

        fs::write(folder.join(named), "mine").unwrap();
        expect(&add("add --manifest app/other.toml PyList_New"), 0, &[]);
        assert_eq!(fs::read_to_string(folder.join(named)).unwrap(), "mine");
    }

    #[test]
    fn a_manifest_that_exists_gets_none() {
        let project = Project::new("");
        expect(&project.run_on("add PyList_New", &[]).unwrap(), 0, &[]);
        assert_eq!(project.text(), "[functions.PyList_New]\n");
        assert_eq!(fs::read_dir(project.path()).unwrap().count(), 1);
    }
}
