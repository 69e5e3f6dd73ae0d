//! Fields, the options that stand for traits, `dict`, parameters that take a class, and `cfg_attr`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use python_capi::{
    FromPython, Handle, Instance, IntoPython, Object, Python, Ref, Result, class, function,
};

use crate::{exports, run, run_alone};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub struct Point {
    x: i64,
    y: i64,
}

#[class(frozen, get(x, y), eq, ord, hash, str)]
impl Point {
    #[python(new)]
    fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

#[derive(Clone, PartialEq)]
pub struct Inner {
    n: i64,
}

#[class(get(n), set(n), eq)]
impl Inner {
    #[python(new)]
    fn new(n: i64) -> Self {
        Self { n }
    }
}

#[derive(Clone, FromPython, IntoPython)]
struct Settings {
    level: u8,
}

pub struct Outer {
    inner: Instance<Inner>,
    origin: Point,
    path: Vec<Point>,
    r#type: String,
    settings: Settings,
    extras: Vec<Handle>,
}

#[class(
    dict,
    get(inner, origin, path, r#type, settings, extras),
    set(inner, origin, path, r#type, settings, extras),
    traverse(inner, extras)
)]
impl Outer {
    #[python(new)]
    fn new(py: Python<'_>) -> Result<Self> {
        Ok(Self {
            inner: Instance::new(py, Inner::new(1))?,
            origin: Point::new(0, 0),
            path: Vec::new(),
            r#type: "plain".to_owned(),
            settings: Settings { level: 1 },
            extras: Vec::new(),
        })
    }

    fn n(&self, py: Python<'_>) -> Result<i64> {
        self.inner.with_borrow(py, |inner| inner.n)
    }
}

#[test]
fn fields_are_properties_and_an_instance_is_shared() {
    run(
        exports!(Outer, Inner, Point),
        "
outer = Outer()
outer.inner.n += 5
assert outer.n() == 6 and outer.inner is outer.inner
inner = outer.inner = Inner(2)
inner.n = 3
outer.origin, outer.path, outer.type, outer.settings = Point(1, 2), [Point(3, 4)], 'x', {'level': 2}
same((outer.n(), outer.origin.y, outer.path[0].x, outer.type, outer.settings), (3, 2, 3, 'x', {'level': 2}))
raises(TypeError, 'expected Inner, got int at Outer.inner', setattr, outer, 'inner', 1)
raises(TypeError, 'expected Point, got int at Outer.path[0]', setattr, outer, 'path', [1])
raises(AttributeError, 'not writable', setattr, outer.origin, 'x', 1)

# The old value goes once the borrow has ended.
seen = []
class Watcher:
    def __del__(self): seen.append(outer.type)
outer.extras = [Watcher()]
outer.extras = [inner]
same((seen, outer.extras), (['x'], [inner]))
",
    );
}

#[test]
fn an_instance_has_a_dict_on_request() {
    run_alone(
        exports!(Outer, Inner),
        "
outer = Outer()
same(vars(outer), {})
outer.note = 1
outer.__dict__ = {'own': outer, **outer.__dict__}
del outer.note
same((list(vars(outer)), 'own' in dir(outer)), (['own'], True))
raises(AttributeError, 'note', setattr, Inner(1), 'note', 1)
reference = weakref.ref(outer)
del outer
gc.collect()
assert reference() is None
last = Outer()
reference = weakref.ref(last)
gc.disable()
for _ in range(30_000):
    outer = Outer()
    outer.next, last = last, outer
del outer, last
assert reference() is None
",
    );
}

#[test]
fn traits_give_the_special_methods() {
    run(
        exports!(Point, Inner),
        "
import operator
pairs = [(x, y) for x in range(3) for y in range(2)]
for compare in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):
    same([compare(Point(*a), Point(*b)) for a in pairs for b in pairs], [compare(a, b) for a in pairs for b in pairs])
same((len({Point(*pair) for pair in pairs * 2}), str(Point(1, 2)), Point(1, 2) == (1, 2)), (6, '(1, 2)', False))
raises(TypeError, 'not supported between', lambda: Point(1, 2) < 1)
assert Inner(1) == Inner(1) != Inner(2)
raises(TypeError, 'unhashable', hash, Inner(1))
",
    );
}

#[function]
pub fn total(first: Inner, rest: Vec<Inner>, named: HashMap<String, Option<Inner>>) -> i64 {
    let others = rest.into_iter().chain(named.into_values().flatten());
    others.fold(first.n, |sum, it| sum + it.n)
}

#[function]
pub fn bump(
    target: Option<&mut Inner>,
    #[python(default = None)] by: Option<&Inner>,
    #[python(default = None)] twice: Option<Ref<'_, Inner>>,
) -> Option<i64> {
    let target = target?;
    target.n += by.map_or(1, |by| by.n) + twice.map_or(0, |it| 2 * it.n);
    Some(target.n)
}

#[derive(Clone)]
struct Celsius(f64);

#[class]
impl Celsius {}

impl FromPython<'_> for Celsius {
    fn from_python(object: &Object<'_>) -> Result<Self> {
        object.extract().map(Self)
    }
}

#[function]
fn degrees(temperature: Celsius) -> f64 {
    temperature.0
}

#[test]
fn a_class_is_taken_by_value_or_by_an_optional_reference() {
    run(
        exports!(Inner, total, bump, degrees),
        "
one = Inner(1)
same(total(one, [one, Inner(2)], {'a': None, 'b': one}), 5)
raises(TypeError, \"expected Inner, got int at total() argument 'first'\", total, 1, [], {})
same((bump(None), bump(one), bump(one, None), bump(one, Inner(4), twice=Inner(1))), (None, 2, 3, 9))
raises(RuntimeError, \"argument 'by'\", bump, one, one)
raises(TypeError, 'expected Inner', bump, 1)
# A conversion that the class has itself comes first.
same(degrees(3), 3.0)
",
    );
}

#[function]
pub fn place(
    a: i64,
    #[python(positional_only, default = 2)] b: i64,
    #[python(default = 3)] c: i64,
    #[python(kwargs)] rest: Option<HashMap<String, i64>>,
) -> (i64, i64, i64, Option<HashMap<String, i64>>) {
    (a, b, c, rest)
}

#[function]
fn only(#[python(positional_only)] a: i64) -> i64 {
    a
}

#[test]
fn parameters_can_be_positional_only() {
    run(
        exports!(place, only),
        "
same((signature(place), signature(only)), ('(a, b=2, /, c=3, **rest)', '(a, /)'))
same((place(1), place(1, 5, c=6, a=7)), ((1, 2, 3, None), (1, 5, 6, {'a': 7})))
raises(TypeError, \"missing required argument 'a'\", place, a=1)
raises(TypeError, \"only() got a keyword for the positional-only argument 'a'\", only, a=1)
",
    );
}

struct Generic;
struct Terse;

#[class(subclass)]
impl Generic {
    fn __class_getitem__(class: Object<'_>, item: Handle) -> (Object<'_>, Handle) {
        (class, item)
    }

    fn __init_subclass__(class: &Object<'_>, #[python(default = 0)] level: u8) -> Result<()> {
        class.setattr("level", level)
    }
}

#[class(subclass)]
impl Terse {
    fn __init_subclass__(level: u8) -> Result<()> {
        u8::checked_sub(level, 1)
            .map(drop)
            .ok_or_else(|| python_capi::Error::value_error("no level"))
    }

    fn __class_getitem__(item: Object<'_>) -> Object<'_> {
        item
    }
}

#[test]
fn two_class_methods_need_no_mark() {
    run(
        exports!(Generic, Terse),
        "
class Sub(Generic, level=4): pass
class Short(Terse, level=1): pass
raises(ValueError, 'no level', type, 'Short', (Terse,), {}, level=0)
same((Generic[int], Sub[1, 2], Sub.level, Terse[str]), ((Generic, int), (Sub, (1, 2)), 4, str))
",
    );
}

struct Gated(i64);

#[cfg_attr(test, class)]
impl Gated {
    #[cfg_attr(test, python(new))]
    fn new(#[cfg_attr(test, python(default = 4))] start: i64) -> Self {
        Self(start)
    }

    #[cfg_attr(all(test, any()), python(name = "never"))]
    #[cfg_attr(
        test,
        inline,
        cfg_attr(not(any()), python(get), doc = "Twice the start.")
    )]
    fn double(&self) -> i64 {
        2 * self.0
    }

    /// The lifetime of its result is hidden.
    #[allow(unknown_lints, mismatched_lifetime_syntaxes)]
    fn label(&self) -> Cow<str> {
        Cow::Borrowed("gated")
    }
}

#[cfg_attr(test, function)]
fn gated(#[cfg_attr(test, python(keyword_only))] x: i64) -> i64 {
    x
}

#[cfg_attr(test, class)]
enum Gate {
    #[cfg_attr(test, python(name = "OPEN"))]
    Open,
}

#[test]
fn bindings_can_stay_behind_a_condition() {
    run(
        exports!(Gated, Gate, gated),
        "
same((Gated().double, Gated.double.__doc__, Gated().label()), (8, 'Twice the start.', 'gated'))
same((signature(gated), Gate.OPEN.value), ('(*, x)', 0))
",
    );
}

#[derive(Clone, IntoPython)]
enum Slot {
    Filled(Inner),
    Nested(Vec<Slot>),
}

#[derive(Clone, IntoPython)]
enum Tree {
    Leaf(Point),
    Branch(Vec<Tree>),
}

struct Socket {
    slot: Slot,
}

struct Forest {
    tree: Tree,
}

#[class(get(slot))]
impl Socket {}

#[class(get(tree))]
impl Forest {}

#[test]
fn get_copies_no_mutable_class_inside_a_derived_type() {
    crate::with(exports!(Point), |scope| {
        let slot = Slot::Nested(vec![Slot::Filled(Inner::new(1))]);
        let error = scope
            .set("socket", Socket { slot })
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("`get(slot)` of Socket would copy"),
            "{error}"
        );
        let tree = Tree::Branch(vec![Tree::Leaf(Point::new(1, 2))]);
        scope.set("forest", Forest { tree })?;
        scope.run("same(forest.tree[0].y, 2)")
    });
}
