//! A value with `traverse` and `Drop` is dropped when Python would call a `__del__`.

use python_capi::{Handle, Object, Python, Result};

use crate::{exports, support};

/// `graphs.py` has its twin.
struct Writer {
    name: u32,
    sink: Handle,
    links: Vec<Handle>,
}

#[python_capi::class(traverse(sink, links), subclass)]
impl Writer {
    #[python(new)]
    fn new(name: u32, sink: Handle) -> Self {
        let links = Vec::new();
        Self { name, sink, links }
    }

    fn link(&mut self, other: Handle) {
        self.links.push(other);
    }

    #[python(name = "use")]
    fn borrow(&self, #[python(default = None)] meanwhile: Option<Object<'_>>) -> Result<()> {
        meanwhile.map_or(Ok(()), |function| function.call(()).map(drop))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let whole = (self.name, self.links.len());
        Python::attach(|py| self.sink.bind(py).call(whole).map(drop)).unwrap();
    }
}

/// Runs `script` in a process of its own, where no destructor may fail.
fn run(script: &str) {
    let child = support::fresh().env("PYTHONMALLOC", "debug").run(|| {
        crate::with(exports!(Writer), |scope| {
            let graphs = scope.py.load_source("graphs", include_str!("graphs.py"))?;
            scope.set("graphs", graphs)?;
            scope.run("dropped = []\ndef sink(): return lambda *whole: dropped.append(whole)")?;
            scope.run(script)
        });
    });
    if let Some(child) = child {
        assert_eq!(child.success().stderr, "");
    }
}

#[test]
fn generated_graphs_end_as_their_twins_do() {
    run("graphs.compare(Writer, range(300))");
}

#[test]
fn a_del_that_is_mixed_in_assigned_or_deleted_comes_before_the_drop() {
    run("
def note(self): dropped.append(graphs.is_usable(self))
class Mixin: __del__ = note
class Mixed(Writer, Mixin): pass
class Assigned(Writer): pass
class Deleted(Writer): __del__ = note
class Other(Writer): __del__ = note
for cls, change, expected in [
    (Mixed, lambda _: None, [True]),
    (Assigned, lambda _: setattr(Assigned, '__del__', note), [True]),
    (Deleted, lambda _: delattr(Deleted, '__del__'), []),
    (Deleted, lambda writer: setattr(writer, '__class__', Other), [True]),
]:
    writer = cls(1, sink())
    writer.link(writer)
    change(writer)
    del writer
    gc.collect()
    same(dropped, [*expected, (1, 1)])
    dropped.clear()
");
}

#[test]
fn a_value_that_another_thread_borrows_just_then_is_dropped_by_a_later_collection() {
    run("
borrowed, finish, threads = threading.Event(), threading.Event(), []
class Lent(Writer):
    def __del__(self):
        threads.append(threading.Thread(target=self.use, args=[lambda: (borrowed.set(), finish.wait())]))
        threads[0].start()
        borrowed.wait()
gc.disable()
writer = Lent(1, sink())
writer.link(writer)
del writer
for _ in range(3): gc.collect()
early = dropped[:]
finish.set()
threads.pop().join()
gc.collect()
same((early, dropped), ([], [(1, 1)]))
");
}

#[test]
fn a_del_that_is_assigned_during_the_collection_leaves_drop_nothing_dismantled() {
    crate::run_alone(
        exports!(crate::lifetimes::Node),
        "
calls = []
class Sub(Node): pass
class Assigns:
    def __del__(self): Sub.__del__ = lambda self: None
gc.disable()
def callback(): calls.append('whole')
callback.first = Assigns()
callback.node = Sub(on_drop=callback)
del callback
gc.collect()
# Without the GIL, the node may be finalised first.
assert calls == [] or not getattr(sys, '_is_gil_enabled', lambda: True)()
",
    );
}

#[test]
fn threads_make_rescue_use_and_collect_cycles() {
    run("
import itertools
class Rescued(Writer):
    def __del__(self): rescued.append(self)
rescued, numbers = [], itertools.count()
def work():
    first = next(numbers) * 200
    for name in range(first, first + 200):
        writer = (Writer, Rescued)[name % 2](name, sink())
        writer.link(writer)
        try: graphs.is_usable(rescued.pop())
        except IndexError: pass
        if name % 20 == 0: gc.collect()
sys.setswitchinterval(1e-6)
gc.freeze()
in_threads(4, work)
for _ in range(3): gc.collect()
same(sorted(dropped), [(name, 1) for name in range(800)])
");
}

#[test]
fn a_global_writes_at_an_extensions_exit() {
    const TWIN: &str = "
class Journal:
    def __init__(self, file): self.file, self.text = file, ''
    def note(self, line): self.text += line + '\\n'
    def __del__(self): self.file.write(self.text)
";
    const SINK: &str = "
import sys
class Sink:
    def write(self, text): sys.__stdout__.write(text)
";
    let folder = tempfile::tempdir().unwrap();
    support::install_extension(folder.path(), "toolbox");
    for script in [
        "journal = Journal(Sink()); journal.note('row')",
        "journal = Journal(Sink()); journal.note('row'); journal = [journal]; journal += [journal]",
        "sink = Sink(); sink.journal = Journal(sink); sink.journal.note('row'); del sink",
    ] {
        for class in [TWIN, "from toolbox import Journal"] {
            let mut python = support::python().command();
            python.args(["-X", "dev", "-c", &[class, SINK, script].join("\n")]);
            let output = support::run(python.current_dir(folder.path())).success();
            assert_eq!(
                (&*output.stdout, &*output.stderr),
                ("row\n", ""),
                "{script}"
            );
        }
    }
}
