//! On a debug build, repeating an operation must not move the total count of references.

use crate::counter::Counter;
use crate::derived_traverse::{Party, Schema};
use crate::enums::{Access, Colour, Side, flip, permit};
use crate::exceptions::{BadCell, BadRow, read};
use crate::functions::{borrowing, gather, halve};
use crate::inheritance::{Circle, Ring, Shape};
use crate::lifetimes::Node;
use crate::options::{Inner, Outer, Point, bump, place, total};
use crate::pickling::Stateful;
use crate::protocols::{Image, Pair, Table};
use crate::special_methods::{Number, Row};
use crate::{exports, support, with};

const SCRIPT: &str = r#"
class Sub(Counter): pass
class SubNumber(Number): pass
class SubRow(BadRow): pass
class Wheel(Circle): pass
c = Counter()

def references():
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
r = Ring(2, 1); r.own = r; r.describe(), r.grow(int), Wheel(1).describe(), Shape.unnamed(), copy.copy(Circle.unit())
raises(BadRow, '', read, 1), raises(BadCell, '', read, 1, 'a'), SubRow(line=1000), copy.copy(BadCell(1000, 'a'))
e = BadRow(1000); e.detail = e.own = e; BadRow(1).__context__ = BadRow(2); raises(TypeError, '', BadRow, 'x')
o = Outer(); o.inner.n += 1000; o.path = [Point(1, 2)]; o.extras = [o]; o.origin, o.path, o.type, o.extras
p = Point(1000, 2); p == p, p != p, p < p, p == 1, p != 1, hash(p), str(p), total(Inner(1), [Inner(2)], {})
bump(Inner(1), twice=Inner(2)), bump(None), place(1, a=1000), raises(TypeError, '', place, a=1)
bytes(Image(b'abc')), dict(Table(a=1000)), list(Pair(1000, 2)), 'b' in Table(), copy.deepcopy(Stateful(1000))
s = Schema(); s.refer(s); s.nest(40); Party(int)
-Side.Left, Side.Left.is_none, Side.Left < Side.Right, permit(Access(3), Access.Run), str(Colour.BLUE)
row = Row(1, 2); row[0] = 1000; del row[1]; len(row), bool(Number(1)), list(reversed(row)), raises(IndexError, '', row.__getitem__, 5)
add_again()
'''.strip().splitlines():
    code = compile(statement, 'leaks', 'exec')
    counts = []
    for _ in range(2):
        for _ in range(100): exec(code)
        counts.append(references())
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
            Counter, Node, Number, Row, Side, flip, halve, borrowing, gather, Shape, Circle, Ring,
            BadRow, BadCell, read, Outer, Inner, Point, total, bump, place, Image, Table, Pair,
            Stateful, Schema, Party, Access, Colour, permit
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
