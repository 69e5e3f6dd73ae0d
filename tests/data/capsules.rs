use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use python_capi::{CApi, Python};

use crate::{assert_says, support, with};

#[test]
fn a_value_comes_back_only_as_what_it_was() {
    with("import datetime as module", |s| {
        let capsule = s.py.capsule("app.count", 7_u32)?;
        assert_eq!(*capsule.capsule_value::<u32>("app.count")?, 7);
        assert_says(
            capsule.capsule_value::<i32>("app.count"),
            "TypeError: expected the capsule \"app.count\" of i32, got one of u32",
        );
        assert_says(
            capsule.capsule_value::<u32>("app"),
            "got one named \"python_capi:app.count\"",
        );
        assert_says(s.eval("7")?.capsule_value::<u32>("app.count"), "got int");
        assert_says(
            s.eval("module.datetime_CAPI")?.capsule_value::<u32>("x"),
            "one named",
        );
        assert_says(s.py.capsule("a\0b", ()), "contains a NUL");
        s.py.capsule("", ())?.capsule_value::<()>("")?;

        let (pointer, name) = (std::ptr::dangling_mut(), c"python_capi:app.count");
        // SAFETY: the name is static, and nothing reads the pointer.
        let foreign = unsafe { CApi::PyCapsule_New(s.py, pointer, Some(name), None) }?;
        assert_says(
            foreign.capsule_value::<u32>("app.count"),
            "another library made",
        );
        Ok(())
    });
}

#[test]
#[cfg(feature = "native")]
fn a_name_cannot_pass_the_value_off_as_a_function() {
    with("", |s| {
        let capsule = s.py.capsule("double (double)", 0_u8)?;
        assert!(
            capsule
                .extract::<python_capi::native::NativeFn<fn(f64) -> f64>>()
                .is_err()
        );
        Ok(())
    });
}

#[test]
fn threads_share_the_value_and_it_is_dropped_with_the_capsule() {
    // Alone, so that no other test's thread takes over a deferred release.
    support::in_fresh_process(|| {
        with("", |s| {
            let count = Arc::new(AtomicUsize::new(0));
            let capsule = s.py.capsule("count", Arc::clone(&count))?.unbind();
            let add = || {
                Python::attach(|py| {
                    let count = capsule
                        .bind(py)
                        .capsule_value::<Arc<AtomicUsize>>("count")?;
                    Ok(count.fetch_add(1, Relaxed))
                })
            };
            s.py.detach(|| {
                std::thread::scope(|threads| (0..4).for_each(|_| _ = threads.spawn(add)));
            });
            assert_eq!((count.load(Relaxed), Arc::strong_count(&count)), (4, 2));
            drop(capsule);
            assert_eq!(Arc::strong_count(&count), 1);
            Ok(())
        });
    });
}

#[test]
fn a_destructor_that_panics_is_reported() {
    struct Panics;
    impl Drop for Panics {
        fn drop(&mut self) {
            panic!("in a capsule");
        }
    }
    let child = support::fresh().run(|| with("", |s| s.py.capsule("x", Panics).map(drop)));
    if let Some(child) = child {
        assert!(
            child
                .success()
                .stderr
                .contains("Rust code panicked: in a capsule")
        );
    }
}
