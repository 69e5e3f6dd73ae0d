//! On a debug build, repeating an operation must not move the total count of references.

use crate::counter::Counter;
use crate::enums::{Side, flip};
use crate::functions::{borrowing, gather, halve};
use crate::lifetimes::Node;
use crate::special_methods::{Number, Row};
use crate::{exports, support, with};

const SCRIPT: &str = r#"
class Sub(Counter): pass
class SubNumber(Number): pass
c = Counter()

def total():
    gc.collect()
    sys._clear_type_cache()
    return sys.gettotalrefcount()

for statement in '''
Counter(1000), Counter(start=1000), Sub(start=1000), SubNumber(1), Counter.parse('a'), c.copy()
c.add(by=1000), c.merge(Counter()), c.drain(Counter()), c.total, setattr(c, 'total', 1000)
raises(TypeError, '', c.add, 'x'), raises(TypeError, '', Counter, other=1), raises(RuntimeError, '', c.merge, c)
raises(ValueError, '', Row, *range(10)), raises(TypeError, '', copy.copy, c)
d = Sub(); d.listen(d); d.notify; weakref.ref(d, id)
n = Node(on_drop=int); n.keep('self', n); Node(Node(), on_drop=int)
n = Number(2); n *= 2; n + n, 1 - n, n == 'x', n(1, plus=2), hash(n), copy.copy(n)
with Row(1, 2) as row: list(row), row.first, hasattr(row, 'x'), 1 in row
halve(x=1), describe('a', type='b'), gather(1, 2, flag=True, a=3), flip(Side.Left)
raises(TypeError, '', gather, 1, 'x', a=3), raises(TypeError, '', flip, 1)
add_again()
'''.strip().splitlines():
    code = compile(statement, 'leaks', 'exec')
    counts = []
    for _ in range(2):
        for _ in range(100): exec(code)
        counts.append(total())
    assert abs(counts[1] - counts[0]) < 20, (statement, counts)
"#;

#[test]
fn nothing_leaks_a_reference() {
    let has_total = python_capi::Python::attach(|py| py.import("sys")?.hasattr("gettotalrefcount"));
    if !has_total.unwrap() {
        return support::skip("it needs a debug build");
    }
    support::in_fresh_process(|| {
        let fill: fn(&python_capi::Object<'_>) -> _ = exports!(
            Counter, Node, Number, Row, Side, flip, halve, borrowing, gather
        );
        with(fill, |scope| {
            let add_again = scope.py.function("add_again").build(move |py, ()| {
                fill(&py.import("types")?.call_method("ModuleType", ("sample",))?)
            });
            scope.set("add_again", add_again?)?;
            scope.run(SCRIPT)
        });
    });
}
