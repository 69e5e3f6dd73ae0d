//! What the schema offers an editor. `scripts/checks/schema.py` gives it to a validator.

use serde_json::Value;

fn schema() -> Value {
    serde_json::from_str(&python_capi_manifest::schema(&crate::catalog())).unwrap()
}

/// The name and the schema of every key, at any depth.
fn keys(schema: &Value) -> Vec<(&String, &Value)> {
    let own = schema["properties"].as_object().into_iter().flatten();
    let inner = match schema {
        Value::Object(members) => Vec::from_iter(members.values()),
        Value::Array(items) => Vec::from_iter(items),
        _ => Vec::new(),
    };
    own.chain(inner.into_iter().flat_map(keys)).collect()
}

#[test]
fn every_key_has_its_values_and_a_sentence_of_help() {
    let schema = schema();
    let keys = keys(&schema);
    for deep in ["python", "fallback", "omit_none", "accepts"] {
        assert!(keys.iter().any(|(name, _)| *name == deep), "{deep}");
    }
    for (name, key) in keys {
        let has_values = ["type", "enum", "anyOf", "allOf"]
            .iter()
            .any(|it| key.get(it).is_some());
        let has_help = key["description"]
            .as_str()
            .is_some_and(|help| help.ends_with('.'));
        assert!(
            has_values && has_help,
            "`{name}` is not described in schema.rs"
        );
    }
}

#[test]
fn each_section_completes_the_catalogs_public_names() {
    let schema = schema();
    let names = |section: &str| {
        let names = schema["properties"][section]["properties"].as_object();
        Vec::from_iter(names.unwrap().keys().map(String::as_str))
    };
    assert!(names("functions").contains(&"PyLong_FromLong"));
    assert_eq!(
        names("data"),
        ["PyExc_ValueError", "PyList_Type", "Py_UTF8Mode"]
    );
    assert_eq!(names("constants"), ["Py_LT"]);
    assert_eq!(names("fields"), [""; 0]);
}
