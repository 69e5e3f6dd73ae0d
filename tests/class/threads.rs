//! Threads that share instances get no borrow error that one thread would not get.

use python_capi::{Instance, IntoPython, Object, Python, Ref, RefMut, Result, class, function};

use crate::{exports, run_alone};

/// Converting it runs Python code, which lets other threads run.
#[derive(Clone)]
struct Slow(u64);

impl<'py> IntoPython<'py> for Slow {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        py.import("time")?.call_method("sleep", (0,))?;
        self.0.into_python(py)
    }
}

/// Converting it uses the instance that it may have borrowed from.
struct Probe<'a>(&'a u64, python_capi::Handle);

impl<'py> IntoPython<'py> for Probe<'_> {
    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        (self.1.bind(py).call(())?, self.0).into_python(py)
    }
}

#[derive(Clone)]
struct Purse {
    coins: u64,
    last: Slow,
}

#[class(subclass, get(coins, last))]
impl Purse {
    #[python(new)]
    fn new(coins: u64) -> Self {
        let last = Slow(0);
        Self { coins, last }
    }

    fn next_id(&mut self) -> Slow {
        self.last.0 += 1;
        self.last.clone()
    }

    fn next_pair<'py>(&mut self, py: Python<'py>) -> Result<(Slow, Object<'py>)> {
        Ok((self.next_id(), py.none()?))
    }

    #[allow(unknown_lints, mismatched_lifetime_syntaxes)]
    fn hidden(&self, callback: python_capi::Handle) -> Probe {
        Probe(&self.coins, callback)
    }

    fn named<'py>(&'py self, _py: Python<'py>, callback: python_capi::Handle) -> Probe<'py> {
        Probe(&self.coins, callback)
    }

    /// It takes a while, so that threads meet in it.
    fn give(&mut self, other: &mut Self) {
        let coin = self.coins.min(1);
        self.coins -= coin;
        (0..50).for_each(|_| std::hint::spin_loop());
        other.coins += coin;
    }

    fn take(mut other: RefMut<'_, Self>, #[python(this)] mut this: RefMut<'_, Self>) {
        other.give(&mut this);
    }

    fn merge(#[python(this)] this: Object<'_>, other: Object<'_>) -> Result<()> {
        let mut own: RefMut<Self> = this.extract()?;
        other.extract::<RefMut<Self>>()?.give(&mut own);
        Ok(())
    }

    fn absorb(&mut self, py: Python<'_>, other: Instance<Self>) -> Result<()> {
        other.with_borrow_mut(py, |other| other.give(self))
    }

    fn drain(&mut self, other: &Object<'_>) -> Result<()> {
        other.extract::<RefMut<Self>>()?.give(self);
        Ok(())
    }

    fn wait(&self, callback: Object<'_>) -> Result<()> {
        callback.call(()).map(drop)
    }

    fn __len__(&self) -> usize {
        self.coins as usize
    }

    fn __lt__(&self, other: Ref<'_, Self>) -> bool {
        self.coins < other.coins
    }
}

#[function]
fn count(first: Purse, second: Option<&Purse>) -> u64 {
    first.coins + second.map_or(0, |it| it.coins)
}

#[function]
fn peek(py: Python<'_>, purse: Option<Instance<Purse>>) -> Result<Option<u64>> {
    purse
        .map(|it| Ok(it.bind(py).extract::<Ref<Purse>>()?.coins))
        .transpose()
}

/// Its own value is frozen, and that of its base is not.
struct Sealed;

#[class(extends = Purse, frozen)]
impl Sealed {
    #[python(new)]
    fn new(coins: u64) -> (Self, Purse) {
        (Self, Purse::new(coins))
    }

    fn spend(#[python(this)] this: Object<'_>) -> Result<()> {
        this.extract::<RefMut<Purse>>()?.give(&mut Purse::new(0));
        Ok(())
    }
}

struct Pocket {
    purse: Instance<Purse>,
}

#[class(frozen, get(purse))]
impl Pocket {
    #[python(new)]
    fn new(purse: Instance<Purse>) -> Self {
        Self { purse }
    }

    fn spend(&self, py: Python<'_>) -> Result<()> {
        (self.purse).with_borrow_mut(py, |purse| purse.give(&mut Purse::new(0)))
    }
}

#[test]
fn threads_take_turns_at_a_field_and_at_the_base_of_a_frozen_class() {
    run_alone(
        exports!(Sealed, Pocket),
        "
pocket = Pocket(Sealed(20_000))
in_threads(4, lambda: [(pocket.spend(), len(pocket.purse), pocket.purse.spend()) for _ in range(2000)])
same(len(pocket.purse), 4000)
",
    );
}

#[test]
fn a_borrow_ends_before_a_result_that_borrows_nothing_is_converted() {
    run_alone(
        exports!(Purse),
        "
purse = Purse(0)
ids = in_threads(4, lambda: [(purse.next_id(), purse.next_pair()[0], purse.last)[:2] for _ in range(100)])
same(sorted(id for pairs in ids for pair in pairs for id in pair), list(range(1, 801)))
for method in (purse.hidden, purse.named):
    same(method(int), (0, 0))
    raises(RuntimeError, 'while it is borrowed', method, purse.next_id)
",
    );
}

#[test]
fn threads_take_turns_at_two_instances_in_either_order() {
    run_alone(
        exports!(Purse, count, peek),
        "
import itertools
class Sub(Purse): pass
purses, numbers = [Purse(100), Sub(100), Purse(100)], itertools.count()
def work():
    orders = list(itertools.permutations(purses, 2))
    for a, b in orders[::(1, -1)[next(numbers) % 2]] * 300:
        a.give(b), a.take(b), b.merge(a), a.absorb(b), b.drain(a), peek(a), len(a), a < b, a < a, a.coins, count(a, b)
sys.setswitchinterval(1e-6)
in_threads(4, work)
same(sum(map(len, purses)), 300)
",
    );
}

#[test]
fn a_method_that_waits_keeps_no_thread_out() {
    run_alone(
        exports!(Purse),
        "
purse, barrier = Purse(1), threading.Barrier(3)
in_threads(3, lambda: purse.wait(barrier.wait))
raises(RuntimeError, 'while it is borrowed', purse.wait, purse.next_id)
",
    );
}
