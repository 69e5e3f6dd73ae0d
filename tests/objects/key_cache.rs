//! A `&str` key that keeps coming is made once, and no other is kept.

use std::thread;

use python_capi::types::Dict;
use python_capi::{Object, Python, Result};

use crate::support::in_fresh_process;
use crate::with;

/// The `str` that a dict is given for `text`.
fn stored<'py>(py: Python<'py>, text: &str) -> Result<Object<'py>> {
    py.dict([(text, ())])?.iter()?.next().unwrap()
}

#[test]
fn a_key_is_shared_once_it_has_come_often() {
    in_fresh_process(|| {
        with("", |s| {
            let is_shared =
                |text: &str| stored(s.py, text).unwrap().is(&stored(s.py, text).unwrap());
            let long = "long".repeat(100);
            for (text, ends_shared) in [
                ("a key", true),
                ("größe", true),
                ("a\0b", true),
                (&*long, false),
            ] {
                let shared = Vec::from_iter((0..10).map(|_| is_shared(text)));
                assert_eq!((shared[0], shared[9]), (false, ends_shared), "{text}");
            }
            Ok(())
        });
    });
}

#[test]
fn keys_that_never_repeat_are_not_kept_and_the_others_are_bounded() {
    in_fresh_process(|| {
        with("from sys import getallocatedblocks", |s| {
            let (dict, count) = (Dict::new(s.py)?, s.eval("getallocatedblocks")?);
            for (repeats, most_kept) in [(1, 20), (10, 2_100)] {
                let before: i64 = count.call(())?.extract()?;
                for number in 0..6_000 {
                    let key = format!("key {repeats} {number}");
                    (0..repeats).try_for_each(|_| dict.get(&*key).map(drop))?;
                }
                let kept = count.call(())?.extract::<i64>()? - before;
                assert!(kept < most_kept, "{kept} were kept");
            }
            // Names have a cache of their own, which is not full now.
            let instance = s.eval("type('Echo', (), {'__getattr__': lambda _, name: name})()")?;
            assert!(instance.getattr("a name")?.is(&instance.getattr("a name")?));
            Ok(())
        });
    });
}

/// The hash covers only the ends of a text, so many of these keys compete for the same slots.
#[test]
fn threads_that_fill_the_cache_each_get_their_own_keys() {
    let work = |seed| {
        Python::attach(|py| {
            let (mut random, mut key) = (fastrand::Rng::with_seed(seed), String::new());
            let (ours, twin) = (Dict::new(py)?, Dict::new(py)?);
            for step in 0..4_000 {
                // The same memory holds another text each time.
                key.clear();
                let end = &"the same end"[..random.usize(..3) * 6];
                key.extend([end, &random.u8(..20).to_string(), end]);
                let object = py.eval("str")?.call((&key,))?;
                assert_eq!(ours.contains(&*key)?, twin.contains(&object)?);
                match twin.get(&object)? {
                    Some(value) if random.bool() => {
                        assert!(ours.get_item(&*key)?.eq(value)?);
                        ours.del_item(&*key).and(twin.del_item(&object))?;
                    }
                    _ => ours.set(&*key, step).and(twin.set(&object, step))?,
                }
            }
            Ok((ours.repr()?, twin.repr()?))
        })
    };
    in_fresh_process(|| {
        with("", |s| {
            let workers = [1, 2, 3].map(|seed| thread::spawn(move || work(seed)));
            for outcome in s.py.detach(|| workers.map(|it| it.join().unwrap())) {
                let (ours, twin) = outcome?;
                assert_eq!(ours, twin);
            }
            Ok(())
        });
    });
}
