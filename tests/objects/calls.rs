use crate::{message, with};

const ECHO: &str = "def echo(*a, **k): return repr((a, k))\nclass C:\n  def echo(self, *a, **k): return echo(*a, **k)";

#[test]
fn every_form_of_arguments() {
    with(ECHO, |s| {
        let (function, object) = (s.eval("echo")?, s.eval("C()")?);
        macro_rules! check {
            ($args:expr, $keywords:expr, $expected:expr) => {
                assert_eq!(function.call_with($args, $keywords)?.as_str()?, $expected);
                assert_eq!(
                    object
                        .call_method_with("echo", $args, $keywords)?
                        .as_str()?,
                    $expected
                );
                // A bound method writes to the slot before the arguments.
                assert_eq!(
                    object
                        .getattr("echo")?
                        .call_with($args, $keywords)?
                        .as_str()?,
                    $expected
                );
            };
        }
        check!((), (), "((), {})");
        check!(((),), (), "((None,), {})");
        check!((1, "b"), [("c", 2.5)], "((1, 'b'), {'c': 2.5})");
        check!((), (("a", 1), ("b", "x")), "((), {'a': 1, 'b': 'x'})");
        check!((), (("b", 1), ("a", "x")), "((), {'b': 1, 'a': 'x'})");
        check!(
            &[1, 2][..],
            vec![("k".to_owned(), true)],
            "((1, 2), {'k': True})"
        );
        check!(vec![1], &s.eval("{'z': 0}")?, "((1,), {'z': 0})");
        check!((), &s.eval("{}")?, "((), {})");
        for count in 13..19 {
            check!(
                Vec::from_iter(0..count),
                [("k", 0)],
                s.eval(&format!("echo(*range({count}), k=0)"))?.as_str()?
            );
        }
        Ok(())
    });
}

#[test]
fn bad_calls_are_errors() {
    with(ECHO, |s| {
        let echo = s.eval("echo")?;
        assert_eq!(
            message(echo.call_with((), [("a", 1), ("a", 2)])),
            "TypeError: the keyword argument 'a' is given twice"
        );
        assert_eq!(
            message(echo.call_with((), &s.eval("{1: 2}")?)),
            "TypeError: expected a str, got int at [key 1]"
        );
        assert_eq!(
            message(echo.call_with((), &s.eval("[]")?)),
            "TypeError: expected a mapping, got list"
        );
        assert_eq!(
            message(s.eval("1")?.call(())),
            "TypeError: 'int' object is not callable"
        );
        assert!(message(echo.call_method("nothing", (1,))).starts_with("AttributeError"));
        Ok(())
    });
}

#[test]
fn a_callee_never_shares_the_callers_keywords() {
    with("import functools\nkeywords = {'base': 2}", |s| {
        let (partial, keywords) = (s.eval("functools.partial")?, s.eval("keywords")?);
        let binary = partial.call_with((s.eval("int")?, "11"), &keywords)?;
        keywords.set_item("base", 16)?;
        assert_eq!(binary.call(())?.extract::<i32>()?, 3);
        s.run("keywords = {'key': lambda x: keywords.clear() or -x}")?;
        let least = s
            .eval("max")?
            .call_with(([2, 1, 3],), &s.eval("keywords")?)?;
        assert_eq!(least.extract::<i32>()?, 1);
        Ok(())
    });
}

#[test]
fn distinct_names_are_not_kept_for_good() {
    crate::support::in_fresh_process(|| {
        with(ECHO, |s| {
            let (echo, mut blocks) = (s.eval("echo")?, [0_i64; 2]);
            let count = s.eval("__import__('sys').getallocatedblocks")?;
            // The first round fills the bounded caches, ours and CPython's.
            for (round, after) in blocks.iter_mut().enumerate() {
                for number in 0..10_000 {
                    let name = format!("name_{round}_{number}");
                    assert!(!echo.hasattr(&name)?);
                    echo.call_with((), [(&*name, 1)])?;
                }
                *after = count.call(())?.extract()?;
            }
            assert!(blocks[1] - blocks[0] < 2_000, "{blocks:?}");
            Ok(())
        });
    });
}
