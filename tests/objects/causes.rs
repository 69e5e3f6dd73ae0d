//! An error's causes cross in both directions.

use std::error::Error as _;
use std::{io, thread};

use anyhow::Context;
use python_capi::{Error, Object, Python, Result};

use crate::{Scope, support, with};

const ROWS: &str = "\
def inner(): return {}['k']
def outer():
    try: inner()
    except KeyError as error: raise ValueError('bad row') from error
";

const STORY: [&str; 4] = [
    "ValueError: bad row",
    "at <story>, line 4, in outer",
    "KeyError: 'k'",
    "at <story>, line 1, in inner, reached from <story>, line 3, in outer",
];

fn fail(py: Python<'_>) -> Result<()> {
    let module = py.load_source("story", ROWS)?;
    module.call_method("outer", ()).map(drop)
}

fn chain(error: &(dyn std::error::Error + 'static)) -> Vec<String> {
    Vec::from_iter(anyhow::Chain::new(error).map(ToString::to_string))
}

#[test]
fn anyhow_shows_the_causes_and_their_places_on_any_thread() {
    // With no other test's thread to keep the GIL.
    support::in_fresh_process(|| {
        let run = || -> anyhow::Result<()> { Ok(Python::attach(fail)?) };
        let error = run().unwrap_err();
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(format!("{error:#}"), STORY.join(": ")));
            }
        });
        with("", |s| {
            assert_eq!(chain(&fail(s.py).unwrap_err()), STORY);
            let wrapped = Error::from(io::Error::other(fail(s.py).unwrap_err()));
            assert_eq!(chain(&wrapped), STORY);
            // This thread keeps the GIL, so the other one gives up. That is not remembered.
            let error = fail(s.py).unwrap_err();
            let shown = thread::scope(|scope| scope.spawn(|| chain(&error)).join().unwrap());
            assert_eq!(shown[0], STORY[0]);
            assert_eq!(chain(&error), STORY);
            Ok(())
        });
    });
}

#[test]
fn the_causes_are_those_that_python_prints() {
    let setup = "
def chained(*errors, by='__cause__'):
    for error, cause in zip(errors, errors[1:]): setattr(error, by, cause)
    return errors[0]
handling = chained(ValueError(1), KeyError(2), by='__context__')
hidden = chained(ValueError(1), KeyError(2), by='__context__')
hidden.__cause__ = None
first = ValueError(1)
circular = chained(first, KeyError(2), first)
long = chained(*map(ValueError, range(1000)))
";
    with(setup, |s| {
        let chain_of = |name| s.eval(name).map(|it| chain(&Error::from_value(it)));
        assert_eq!(chain_of("handling")?[1..], ["while handling KeyError: 2"]);
        assert_eq!(chain_of("hidden")?, ["ValueError: 1"]);
        assert_eq!(chain_of("circular")?, ["ValueError: 1", "KeyError: 2"]);
        let long = chain_of("long")?;
        assert!(long.len() < 200 && long.last().unwrap().contains("further causes"));
        Ok(())
    });
}

#[test]
fn the_causes_are_freed_with_their_error() {
    with("import weakref\nclass Own(Exception): pass", |s| {
        s.run("error = Own(); error.__cause__ = Own(); cause = weakref.ref(error.__cause__)")?;
        let error = Error::from_value(s.eval("globals().pop('error')")?);
        assert_eq!(error.source().unwrap().to_string(), "Own");
        drop(error);
        assert!(s.eval("cause()")?.is_none());
        assert!(Error::from_value(s.eval("Own()")?).source().is_none());
        Ok(())
    });
}

const CATCH: &str = "
original = KeyError('k')
def fail(): raise original
def causes(function):
    try: function(fail)
    except Exception as caught: error = caught
    found = []
    while error:
        found.append('original' if error is original else type(error).__name__ + ': ' + str(error)[:9])
        error = error.__cause__
    return found
";

/// What Python finds in `__cause__` when a Rust function fails with `wrap` of an exception.
fn causes(s: &Scope<'_>, wrap: fn(Error) -> anyhow::Error) -> Result<Vec<String>> {
    let relay =
        s.py.function("relay")
            .build(move |_, (f,): (Object<'_>,)| {
                f.call(()).map_err(|error| Error::other(wrap(error)))
            })?;
    s.eval("causes")?.call((relay,))?.extract()
}

#[test]
fn a_rust_errors_sources_become_its_causes() {
    with(CATCH, |s| {
        let missing = causes(s, |_| {
            let read = std::fs::read("no such file").context("no config");
            read.context("no start").unwrap_err()
        })?;
        assert_eq!(
            missing[..2],
            ["RuntimeError: no start", "RuntimeError: no config"]
        );
        assert!(missing.len() == 3 && missing[2].starts_with("FileNotFoundError"));

        let wraps: [fn(Error) -> anyhow::Error; 3] = [
            |error| anyhow::Error::new(error).context("in row 3"),
            |error| anyhow::Error::new(io::Error::other(error)).context("in row 3"),
            anyhow::Error::new,
        ];
        for wrap in wraps {
            assert_eq!(causes(s, wrap)?[1..], ["original"]);
        }

        let error = Error::other("x".parse::<u8>().context("no count").unwrap_err());
        let cause = "invalid digit found in string";
        assert!(error.cause(s.py).unwrap().to_string().ends_with(cause));
        assert!(error.traceback(s.py).contains(cause));
        assert_eq!(
            format!("{error:?}"),
            format!("no count\nCaused by: {cause}")
        );
        Ok(())
    });
}

#[test]
fn an_error_that_is_its_own_source_is_still_raised() {
    #[derive(Debug)]
    struct Endless;
    impl std::fmt::Display for Endless {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("again")
        }
    }
    impl std::error::Error for Endless {
        fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(self)
        }
    }
    with(CATCH, |s| {
        assert!((2..200).contains(&causes(s, |_| Endless.into())?.len()));
        assert!(format!("{:?}", Error::other(Endless)).starts_with("again\nCaused by: again"));
        Ok(())
    });
}
