//! Each value is dropped once, however its instance ends.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use python_capi::{Handle, Object, Python, Result};

use crate::counter::Counter;
use crate::{exports, run, support};

/// The tests that read this run in processes of their own.
static ALIVE: AtomicIsize = AtomicIsize::new(0);

#[python_capi::function]
fn alive() -> isize {
    ALIVE.load(Relaxed)
}

pub struct Node {
    next: Option<Handle>,
    named: HashMap<String, Vec<(u8, Handle)>>,
    on_drop: Option<Handle>,
    panics: bool,
}

#[python_capi::class(traverse(next, named, on_drop), subclass)]
impl Node {
    #[python(new)]
    fn new(
        #[python(default = None)] next: Option<Handle>,
        #[python(default = None)] on_drop: Option<Handle>,
        #[python(default = false)] panics: bool,
    ) -> Self {
        ALIVE.fetch_add(1, Relaxed);
        Self {
            next,
            on_drop,
            panics,
            named: HashMap::new(),
        }
    }

    fn keep(&mut self, name: String, object: Handle) {
        self.named.entry(name).or_default().push((0, object));
    }

    fn count(&self) -> usize {
        self.named.len()
    }

    fn hold(&mut self, callback: Object<'_>) -> Result<()> {
        callback.call(()).map(drop)
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        ALIVE.fetch_sub(1, Relaxed);
        if let Some(callback) = &self.on_drop {
            Python::attach(|py| callback.bind(py).call(()).map(drop)).unwrap();
        }
        assert!(!self.panics, "in drop");
    }
}

fn run_with_nodes(script: &str) {
    crate::run_alone(exports!(Node, alive, Shared), script);
}

struct Shared(Mutex<Handle>);

#[python_capi::class(frozen, traverse(0))]
impl Shared {
    #[python(new)]
    fn new(object: Handle) -> Self {
        Self(Mutex::new(object))
    }
    fn put(&self, object: Handle) {
        *self.0.lock().unwrap() = object;
    }
}

#[test]
fn cycles_are_collected() {
    run_with_nodes(
        "
class Sub(Node): pass
def cycles():
    for cls in (Node, Sub):
        a = cls()
        a.keep('self', a)
        b = cls()
        b.keep('other', cls(next=[b]))
    shared = Shared(None)
    shared.put((shared, Node()))
gc.disable()
cycles()
same(alive(), 7)
gc.collect()
same(alive(), 0)

# While a method has the value, other cycles go, and what the value holds stays.
held = Node()
held.keep('cycle', [held, Node()])
held.hold(lambda: (cycles(), gc.collect(), same(alive(), 2)))
del held
gc.collect()
same(alive(), 0)

class Rescuer:
    def __del__(self): rescued.append(self.node)
rescued, rescuer = [], Rescuer()
rescuer.node = Node()
rescuer.node.keep('rescuer', rescuer)
del rescuer
gc.collect()
raises(RuntimeError, 'this Node was dropped', rescued[0].count)
rescued.clear()
gc.collect()
same(alive(), 0)
",
    );
}

#[test]
fn drop_calls_a_handle_before_the_collector_dismantles_it() {
    run_with_nodes(
        "
calls = []
class Sub(Node):
    def __del__(self): pass
for cls in (Node, Sub):
    cls(on_drop=lambda: calls.append('plain'))
    # The function is older, so the collector would clear it first.
    def callback(): calls.append('in a cycle')
    callback.node = cls(on_drop=callback)
    del callback
    gc.collect()
same((calls, alive()), (['plain', 'in a cycle'] * 2, 0))
",
    );
}

#[test]
fn a_long_chain_is_freed_on_a_small_stack() {
    run_with_nodes(
        "
class Sub(Node): pass
def chains():
    for length, link in ((200_000, Node), (10_000, Sub), (10_000, lambda node: Node([node]))):
        node = None
        for _ in range(length):
            node = link(node)
        del node
    first = node = Node()
    for _ in range(10_000):
        node = Node(node)
    first.keep('last', node)
gc.disable()
threading.stack_size(1 << 20)
in_threads(1, lambda: (chains(), gc.collect()))
same(alive(), 0)
",
    );
}

#[test]
fn threads_make_pass_on_and_collect_instances() {
    run_with_nodes(
        "
passed = [None]
def work():
    for index in range(300):
        node = Node(passed[0] if index % 7 else None)
        node.keep('self', node if index % 2 else None)
        passed[0] = node
        weakref.ref(node)()
        if index % 100 == 0: gc.collect()
in_threads(4, work)
passed.clear()
gc.collect()
same(alive(), 0)
",
    );
}

#[test]
fn a_panic_in_drop_is_reported_and_keeps_the_pending_exception() {
    let script = "
def fail():
    [Node(panics=True), 1 / 0]
raises(ZeroDivisionError, '', fail)
same(alive(), 0)
";
    let Some(child) = support::fresh().run(|| run(exports!(Node, alive), script)) else {
        return;
    };
    assert!(
        child
            .success()
            .stderr
            .contains("RuntimeError: Rust code panicked: in drop")
    );
}

#[repr(align(256))]
struct Aligned([u8; 300]);

#[python_capi::class(subclass)]
impl Aligned {
    #[python(new)]
    fn new() -> Self {
        Self([7; 300])
    }
    fn is_intact(&self) -> bool {
        std::hint::black_box(&raw const *self).is_aligned() && self.0 == [7; 300]
    }
}

#[test]
fn a_value_with_a_large_alignment_gets_it() {
    run(
        exports!(Aligned),
        "
class Sub(Aligned): __slots__ = ('after',)
values = [cls() for _ in range(50) for cls in (Aligned, Sub)]
for value in values[1::2]: value.after = value
assert all(value.is_intact() for value in values)
",
    );
}

#[test]
fn instances_take_weak_references() {
    run(
        exports!(Counter, Aligned),
        "
for cls in (Counter, Aligned, type('Sub', (Aligned,), {})):
    ended, value = [], cls()
    reference = weakref.ref(value, ended.append)
    assert reference() is value
    del value
    same((reference(), ended), (None, [reference]))
",
    );
}
