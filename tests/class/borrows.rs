//! No two borrows of a value alias, unless both are shared.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use python_capi::{Object, Ref, RefMut, Result};

use crate::counter::Counter;
use crate::{exports, run, with};

#[test]
fn a_conflict_is_a_runtime_error_and_leaves_the_object_usable() {
    run(
        exports!(Counter),
        "
c = Counter(1)
raises(RuntimeError, 'Counter cannot be changed while it is borrowed', c.merge, c)
raises(RuntimeError, 'already mutably borrowed', c.drain, c)
raises(RuntimeError, \"argument 'second'\", Counter.swap, c, c)
raises(RuntimeError, 'borrowed', c.visit, lambda: c.add(1))
raises(RuntimeError, 'borrowed', c.change, lambda: c.total)
raises(RuntimeError, 'panicked: on purpose', c.lambda_)
c.visit(lambda: c.visit(lambda: c.total))

class Index:
    def __index__(self): return c.add(1)
same(c.add(Index()), 4)
",
    );
}

#[test]
fn a_borrow_by_the_host_holds_until_it_is_dropped() {
    with(exports!(Counter), |scope| {
        scope.run("c = Counter(1)")?;
        let shared: Ref<Counter> = scope.eval("c")?.extract()?;
        scope.run("raises(RuntimeError, 'borrowed', c.add, 1); same(c.total, 1)")?;
        drop(shared);
        let mut exclusive: RefMut<Counter> = scope.eval("c")?.extract()?;
        scope.run(
            "raises(RuntimeError, 'borrowed', c.copy); weak = weakref.ref(c); del c; gc.collect()",
        )?;
        exclusive.total += 1;
        assert!(RefMut::as_object(&exclusive).is(&scope.eval("weak()")?));
        drop(exclusive);
        scope.run("gc.collect(); assert weak() is None")
    });
}

#[test]
fn threads_get_their_turn_or_an_error() {
    run(
        exports!(Counter),
        "
c = Counter()
def work():
    done = 0
    for _ in range(200):
        try:
            c.visit(int)
            c.change(int)
            done += 1
        except RuntimeError as error:
            assert 'borrowed' in str(error)
    return done
done = sum(in_threads(4, work))
assert c.total == done > 0
",
    );
}

struct Tally(AtomicU64);

#[python_capi::class(frozen)]
impl Tally {
    #[python(new)]
    fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    fn add(&self, callback: Object<'_>) -> Result<u64> {
        callback.call(())?;
        Ok(self.0.fetch_add(1, Relaxed))
    }
}

struct Flagged(#[expect(dead_code, reason = "only its size is used")] u64);

#[python_capi::class]
impl Flagged {}

#[test]
fn a_frozen_class_has_no_flag_and_no_conflicts() {
    run(
        exports!(Tally, Flagged),
        "
assert Tally.__basicsize__ < Flagged.__basicsize__
tally = Tally()
in_threads(4, lambda: [tally.add(lambda: tally.add(int)) for _ in range(200)])
same(tally.add(int), 1600)
",
    );
}
