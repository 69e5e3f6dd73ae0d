//! Typed objects and conversions, against the thread with which the catalog's race sweep changes containers.

use std::collections::{HashMap, HashSet};

use python_capi::types::{Dict, List, Set};
use python_capi::{Exception, Object, Result};

use crate::support;

/// How often the other thread runs during each race.
const ROUNDS: u32 = 100;

/// Checks a text that the other thread has made. One that was freed is garbage under this allocator.
fn check(text: &str) {
    assert!(text.starts_with("text") || text == "real" || text.starts_with("__"));
}

fn read(text: &Object<'_>) -> Result<()> {
    text.as_str().map(check)
}

fn use_dict(dict: &Object<'_>) -> Result<()> {
    for (key, value) in dict.extract::<HashMap<String, Object<'_>>>()? {
        check(&key);
        value.repr()?;
    }
    let dict: &Dict<'_> = dict.extract()?;
    dict.set("text", [1])?;
    dict.get("real")?.map(|value| value.len()).transpose()?;
    dict.items()?.try_for_each(|entry| {
        let (key, value) = entry?;
        read(&key).and(value.repr()).map(drop)
    })
}

fn use_list(list: &Object<'_>) -> Result<()> {
    list.extract::<Vec<String>>()?
        .iter()
        .for_each(|it| check(it));
    list.extract::<Vec<Object<'_>>>()?
        .iter()
        .try_for_each(read)?;
    let list: &List<'_> = list.extract()?;
    list.iter()?.try_for_each(|item| read(&item?))?;
    list.append("text")?;
    let last = list.len()?.saturating_sub(1);
    list.get(last)?.iter().try_for_each(read)?;
    list.set(last, "text")
}

fn use_pairs(list: &Object<'_>) -> Result<()> {
    for (text, ones) in list.extract::<Vec<(String, Vec<i64>)>>()? {
        check(&text);
        assert_eq!(ones, [1]);
    }
    Ok(())
}

fn use_set(set: &Object<'_>) -> Result<()> {
    set.extract::<HashSet<String>>()?
        .iter()
        .for_each(|it| check(it));
    let set: &Set<'_> = set.extract()?;
    set.add("text")?;
    set.iter()?.try_for_each(|member| read(&member?))
}

#[test]
fn no_typed_object_crashes_while_another_thread_changes_it() {
    type Use = fn(&Object<'_>) -> Result<()>;
    let races: [(&str, Use); 6] = [
        ("shared dict", use_dict),
        ("shared OrderedDict", use_dict),
        ("shared list of str", use_list),
        ("shared list of appended str", use_list),
        ("shared list of pairs", use_pairs),
        ("shared set", use_set),
    ];
    if support::EMULATOR.is_some() {
        return support::skip("it is too slow under an emulator to meet a race");
    }
    let race = || {
        support::attached::attach(|py| {
            let load = |name| {
                py.load_file(
                    name,
                    support::root().join(format!("tests/catalog/{name}.py")),
                )
            };
            let (_, module, twins) = (load("values")?, load("races")?, load("twins")?);
            let racer = module.call_method("Racer", ())?;
            for (label, operation) in races {
                if twins.call_method("is_cpythons", ("", label))?.is_truthy()? {
                    continue;
                }
                let target = module.getattr("VALUES")?.get_item(label)?.call(())?;
                // `read` knows only the texts that are added from here on.
                target.call_method("clear", ())?;
                racer.call_method("follow", (label, &target))?;
                while racer.call_method("progress", ())?.lt(ROUNDS)? {
                    for error in (0..16).filter_map(|_| operation(&target).err()) {
                        let is = |class| error.is(py, class);
                        assert!(
                            is(Exception::RuntimeError) || is(Exception::LookupError),
                            "{error}"
                        );
                    }
                }
            }
            racer.call_method("rest", ()).map(drop)
        });
    };
    if let Some(output) = support::fresh().env("PYTHONMALLOC", "debug").run(race) {
        output.success();
    }
}
