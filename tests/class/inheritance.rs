//! Rust classes that extend one another.

use std::sync::Mutex;

use python_capi::patch::Patch;
use python_capi::{Handle, Instance, Object, Python, Ref, Result, class, function};

use crate::{exports, run, run_alone, with};

pub struct Shape {
    name: String,
}

/// Anything with a name.
#[class(subclass, module = "sample", get(name), set(name))]
impl Shape {
    const SIDES: u32 = 0;

    #[python(new)]
    fn new(name: String) -> Self {
        Self { name }
    }

    fn area(&self) -> f64 {
        0.0
    }

    fn describe(&self, #[python(this)] this: Object<'_>) -> Result<String> {
        Ok(format!(
            "{} of {}",
            self.name,
            this.call_method("area", ())?
        ))
    }

    fn __getnewargs__(&self) -> (&str,) {
        (&self.name,)
    }

    #[python(classmethod)]
    fn unnamed(class: &Object<'_>) -> Result<Instance<Self>> {
        Instance::of_class(class, Self::new("unnamed".to_owned()))
    }

    fn __init_subclass__(class: &Object<'_>) -> Result<()> {
        let names = class.py().import("builtins")?.getattr("__dict__")?;
        let seen =
            names.call_method("setdefault", ("subclasses_of_shape", Vec::<String>::new()))?;
        seen.call_method("append", (class.getattr("__name__")?,))
            .map(drop)
    }
}

pub struct Circle {
    radius: f64,
}

#[class(extends = Shape, subclass, module = "sample", get(radius), set(radius))]
impl Circle {
    #[python(new)]
    fn new(radius: f64) -> (Self, Shape) {
        (Self { radius }, Shape::new("circle".to_owned()))
    }

    fn unit() -> (Self, Shape) {
        Self::new(1.0)
    }

    fn area(&self) -> f64 {
        3.0 * self.radius * self.radius
    }

    fn grow(&mut self, #[python(this)] shape: &mut Shape, callback: Object<'_>) -> Result<()> {
        self.radius *= 2.0;
        shape.name.insert_str(0, "big ");
        callback.call(()).map(drop)
    }

    fn __getnewargs__(&self) -> (f64,) {
        (self.radius,)
    }
}

#[repr(align(64))]
pub struct Ring(f64);

#[class(extends = Circle, frozen, dict, module = "sample")]
impl Ring {
    #[python(new)]
    fn new(radius: f64, hole: f64) -> Result<(Self, (Circle, Shape))> {
        Ok((Self(hole), Circle::new(radius)))
    }

    fn area(&self, #[python(this)] circle: &Circle) -> f64 {
        assert!(std::ptr::from_ref(self).is_aligned());
        circle.area() - self.0
    }
}

pub struct Square;

#[class(extends = Shape, subclass, module = "sample")]
impl Square {}

#[function]
pub fn name_of(shape: &Shape) -> &str {
    &shape.name
}

#[test]
fn a_hierarchy_has_one_value_for_each_class() {
    run_alone(
        exports!(Ring, Circle, Shape, Square, name_of),
        "
same(Ring.__mro__, (Ring, Circle, Shape, object))
ring = Ring(2, hole=1)
same((ring.name, ring.radius, ring.SIDES, name_of(ring)), ('circle', 2.0, 0, 'circle'))
same((ring.area(), Circle.area(ring), Shape.area(ring), ring.describe()), (11.0, 12.0, 0.0, 'circle of 11.0'))
ring.grow(int)
ring.note = ring
same((ring.radius, ring.name, list(vars(ring))), (4.0, 'big circle', ['note']))
same((type(Ring.unit()), Circle.unit().radius, signature(Ring), Circle.__doc__), (Circle, 1.0, '(radius, hole)', None))
raises(RuntimeError, 'Shape is already mutably borrowed', ring.grow, lambda: ring.name)
raises(RuntimeError, 'Circle is already mutably borrowed', ring.grow, ring.area)
raises(AttributeError, 'note', setattr, Circle(1), 'note', 1)
raises(TypeError, '', Circle.area, Shape('a'))
reference = weakref.ref(ring)
del ring
gc.collect()
assert reference() is None

class Wheel(Circle):
    def area(self): return super().area() + 1
same((Wheel(1).describe(), subclasses_of_shape), ('circle of 4.0', ['Circle', 'Ring', 'Square', 'Wheel']))
",
    );
}

#[test]
fn no_instance_lacks_the_value_of_one_of_its_classes() {
    run(
        exports!(Circle, Shape, Square),
        "
class Wheel(Circle): pass
class Tile(Square): pass
class Blob(Shape): pass
raises(TypeError, 'no constructor', Square, 'a')
for cls in (Circle, Wheel, Square, Tile):
    raises(TypeError, '', Shape.__new__, cls, 'a')
    raises(TypeError, 'more Rust values', cls.unnamed)
raises(TypeError, '', setattr, Wheel(1), '__class__', Tile)
raises(TypeError, '', setattr, Blob('a'), '__class__', Tile)
raises(TypeError, '', setattr, Blob, '__bases__', (Square,))
raises(TypeError, '', type, 'Both', (Circle, Square), {})
same((type(Blob.unnamed()), type(Shape.unnamed()), Blob.unnamed().name), (Blob, Shape, 'unnamed'))
",
    );
}

#[test]
fn rust_makes_and_borrows_an_instance_of_a_hierarchy() {
    with(exports!(), |scope| {
        let (py, (circle, shape)) = (scope.py, Circle::new(2.0));
        let ring = Instance::new(py, (Ring(1.0), circle, shape))?;
        let shape: Instance<Shape> = ring.bind(py).extract()?;
        shape.with_borrow_mut(py, |shape| shape.name.push('!'))?;
        assert_eq!(ring.bind(py).extract::<Ref<Circle>>()?.radius, 2.0);
        assert_eq!(
            ring.bind(py).call_method("describe", ())?.as_str()?,
            "circle! of 11.0"
        );
        let error = Instance::of_class(&scope.eval("int")?, Shape::new(String::new())).unwrap_err();
        assert_eq!(
            error.to_string(),
            "TypeError: <class 'int'> is no subclass of Shape"
        );
        Ok(())
    });
}

#[test]
fn a_class_is_not_pickled_by_a_base_that_would_lose_its_value() {
    run_alone(
        exports!(Ring, Circle),
        "
sys.modules['sample'] = module
circle = pickle.loads(pickle.dumps(Circle(2)))
same((type(circle), circle.radius), (Circle, 2.0))
raises(TypeError, \"cannot pickle or copy 'sample.Ring'\", pickle.dumps, Ring(2, 1))
",
    );
}

static DROPPED: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[function]
fn dropped() -> Vec<String> {
    std::mem::take(&mut DROPPED.lock().unwrap())
}

struct Root;
struct Trunk(Handle);
struct Branch(Vec<Handle>);
struct Twig;

#[class(subclass, frozen)]
impl Root {}

#[class(extends = Root, subclass, traverse(0))]
impl Trunk {}

#[class(extends = Trunk, subclass, traverse(0))]
impl Branch {
    fn link(&mut self, other: Handle) {
        self.0.push(other);
    }
}

#[class(extends = Branch, subclass, frozen)]
impl Twig {
    #[python(new)]
    fn new(callback: Handle) -> (Self, Branch, Trunk, Root) {
        (Self, Branch(Vec::new()), Trunk(callback), Root)
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        DROPPED.lock().unwrap().push("root".to_owned());
    }
}

impl Drop for Trunk {
    fn drop(&mut self) {
        let word = Python::attach(|py| self.0.bind(py).call(())?.extract());
        DROPPED.lock().unwrap().push(word.unwrap());
    }
}

impl Drop for Twig {
    fn drop(&mut self) {
        DROPPED.lock().unwrap().push("twig".to_owned());
    }
}

#[test]
fn values_are_dropped_from_the_last_class_to_the_first_and_cycles_through_any_are_collected() {
    run_alone(
        exports!(Twig, dropped),
        "
class Sub(Twig):
    def __del__(self): self.link(None)
def through_trunk(cls):
    twig = cls(lambda: twig and 'trunk')
def through_branch(cls):
    twig = cls(lambda: 'trunk')
    twig.link(twig)
for cls in (Twig, Sub):
    for make in (lambda cls: cls(lambda: 'trunk'), through_trunk, through_branch):
        make(cls)
        gc.collect()
        same(dropped(), ['twig', 'trunk', 'root'])
",
    );
}

struct Row(usize);
struct LongRow;

#[class(subclass)]
impl Row {
    fn __len__(&self) -> usize {
        self.0
    }
}

#[class(extends = Row)]
impl LongRow {
    #[python(new)]
    fn new() -> (Self, Row) {
        (Self, Row(2))
    }
}

#[test]
fn a_patch_of_a_base_reaches_the_slots_of_the_classes_that_extend_it() {
    crate::support::in_fresh_process(|| {
        with(exports!(LongRow), |scope| {
            let patch = Patch::builder(&scope.py.class::<Row>()?, "__len__");
            let patch = patch.replace(scope.eval("lambda row: 5")?)?;
            scope.run("same(len(LongRow()), 5)")?;
            patch.revert(scope.py)?;
            scope.run("same(len(LongRow()), 2)")
        });
    });
}

struct Reader(u32);
struct Doubling;

#[class(subclass)]
impl Reader {
    fn __iter__(&mut self) -> &mut Self {
        self.0 = 0;
        self
    }
}

#[class(extends = Reader)]
impl Doubling {
    #[python(new)]
    fn new() -> (Self, Reader) {
        (Self, Reader(0))
    }

    fn __next__(&self, #[python(this)] reader: &mut Reader) -> Option<u32> {
        reader.0 += 1;
        (reader.0 < 3).then_some(2 * reader.0)
    }
}

#[test]
fn a_supplied_iter_hides_none_of_a_base() {
    let script = "rows = Doubling(); same([*rows, *rows, *rows.__iter__()], [2, 4] * 3)";
    run(exports!(Doubling), script);
}

#[test]
fn an_abstract_subclass_has_no_instances() {
    run(
        exports!(Shape),
        "
import abc
class Abstract(Shape, abc.ABC):
    @abc.abstractmethod
    def draw(self): pass
class Concrete(Abstract):
    def draw(self): pass
raises(TypeError, 'abstract class', Abstract, 'a')
raises(TypeError, 'draw', Abstract.unnamed)
same((Concrete('a').name, Concrete.unnamed().name), ('a', 'unnamed'))
",
    );
}
