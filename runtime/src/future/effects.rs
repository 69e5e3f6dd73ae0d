//! What Rust code does to tasks and coroutines while an event loop calls it.
//!
//! Wakers and destructors run no Python code, so they notify through the relay, which takes an
//! unknown number of the loop's turns. Between Python's own tasks it takes none, and code relies on
//! that. So what is noted here is delivered as soon as the Rust code returns; the relay's copy then
//! finds nothing to do.

use std::cell::RefCell;
use std::sync::Arc;

use super::bridge;
use super::relay::Key;
use crate::error::Result;
use crate::object::Python;

thread_local! {
    /// Those of the innermost [`record`].
    static CURRENT: RefCell<Option<Effects>> = const { RefCell::new(None) };
}

/// Stands for a coroutine. Each `Task` that it has started holds a clone, until it is spent.
pub(super) type Starter = Arc<()>;

#[derive(Default)]
pub(super) struct Effects {
    starter: Option<Starter>,
    pub notified: Vec<Key>,
    /// Whether a `Task` or an `AsyncIter` was polled, and was not ready.
    pub awaits_python: bool,
    /// Such a `Task`, if the coroutine started it.
    pub awaited: Option<Key>,
}

/// Runs `f`, which may be a poll of the coroutine `starter`, and then delivers what it notified on
/// the running loop.
pub(super) fn record<T>(
    py: Python<'_>,
    starter: Option<&Starter>,
    f: impl FnOnce() -> Result<T>,
) -> Result<(T, Effects)> {
    /// Puts the outer effects back, after a panic too.
    struct Outer(Option<Effects>);
    impl Drop for Outer {
        fn drop(&mut self) {
            replace(self.0.take());
        }
    }
    let outer = Outer(replace(Some(Effects {
        starter: starter.cloned(),
        ..Effects::default()
    })));
    let outcome = f();
    let mut effects = replace(None).unwrap_or_default();
    effects.starter = None;
    drop(outer);
    if !effects.notified.is_empty() {
        let notify_here = bridge::get(py)?.notify_here.bind(py);
        notify_here.call((&effects.notified[..],))?;
    }
    Ok((outcome?, effects))
}

/// A thread that is ending has no effects, and leaves everything to the relay.
fn replace(effects: Option<Effects>) -> Option<Effects> {
    CURRENT.try_with(|it| it.replace(effects)).ok()?
}

fn with<T>(f: impl FnOnce(&mut Effects) -> T) -> Option<T> {
    CURRENT
        .try_with(|it| it.borrow_mut().as_mut().map(f))
        .ok()?
}

/// The coroutine that is being polled.
pub(super) fn starter() -> Option<Starter> {
    with(|effects| effects.starter.clone())?
}

pub(super) fn note_notified(key: Key) {
    with(|effects| effects.notified.push(key));
}

/// With a `starter`, cancelling that coroutine may be left to this task.
pub(super) fn note_awaited(key: Key, starter: Option<&Starter>) {
    with(|effects| {
        effects.awaits_python = true;
        if (starter.zip(effects.starter.as_ref())).is_some_and(|(a, b)| Arc::ptr_eq(a, b)) {
            effects.awaited = Some(key);
        }
    });
}
