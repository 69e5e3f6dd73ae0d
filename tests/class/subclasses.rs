//! Subclasses in Python, and the ways to an instance that has no value, or another's.

use crate::counter::Counter;
use crate::{exports, run, run_alone};

#[test]
fn python_extends_a_class_that_allows_it() {
    // `gc.collect` does nothing while another test's thread is collecting.
    run_alone(
        exports!(Counter),
        "
class Mixin:
    def double(self): return self.add(self.total)
class Named(Mixin, Counter):
    def __new__(cls, name, start=0): return super().__new__(cls, start)
    def __init__(self, name, start=0): self.name = name
class Lazy(Counter):
    __slots__ = ('extra',)
    def __init__(self, start): pass

named = Named('a', start=2)
same((named.name, named.double(), Lazy(3).total, type(Lazy.parse('ab'))), ('a', 4, 3, Lazy))
c = Counter()
c.merge(named)
same(c.total, 4)

named.own = named
Named.instance = named
references = weakref.ref(named), weakref.ref(Named)
del named, Named
for _ in range(3): gc.collect()
same([reference() for reference in references], [None, None])
",
    );
}

struct Empty;
struct AlsoEmpty;
struct Open(String);

#[python_capi::class(frozen)]
impl Empty {
    #[python(new)]
    fn new() -> Self {
        Self
    }
}

#[python_capi::class(frozen)]
impl AlsoEmpty {}

#[python_capi::class(frozen, subclass)]
impl Open {
    #[python(new)]
    fn new() -> Self {
        Self("text".to_owned())
    }
    fn __str__(&self) -> &str {
        &self.0
    }
}

#[test]
fn no_instance_lacks_its_value() {
    run(
        exports!(Counter, Empty, AlsoEmpty, Open),
        "
class Plain: pass
class Slots: __slots__ = ('__weakref__',)
class Sub(Counter): pass
class OtherSub(Open): pass
for cls in (Counter, Empty, AlsoEmpty, Sub):
    raises(TypeError, '', object.__new__, cls)
    for other in (Plain, Slots, Open, OtherSub):
        raises(TypeError, '', setattr, other(), '__class__', cls)
raises(TypeError, '', setattr, Empty(), '__class__', AlsoEmpty)
raises(TypeError, '', setattr, Sub, '__bases__', (Open,))
raises(TypeError, '', type, 'Both', (Counter, Open), {})
raises(TypeError, '', Counter.__new__, Open)
raises(TypeError, '', Counter.add, Open(), 1)
raises(TypeError, '', Counter.total.__get__, Open())
raises(TypeError, '', str, type('Thief', (), {'__str__': Open.__str__})())

class Skips(Counter):
    def __new__(cls): return object.__new__(cls)
raises(TypeError, '', Skips)
",
    );
}

struct Replaced(String);

#[python_capi::class(subclass, frozen)]
impl Replaced {
    #[python(new)]
    fn new() -> Self {
        Self("text".to_owned())
    }
    fn text(&self) -> &str {
        &self.0
    }
}

#[test]
fn assigning_new_gives_no_value_to_use() {
    run(
        exports!(Replaced),
        "
replace = lambda: setattr(Replaced, '__new__', lambda cls: object.__new__(cls))
if sys.version_info >= (3, 10):
    raises(TypeError, 'immutable', replace)
else:
    replace()
    raises(TypeError, 'only its own constructor', Replaced)
    raises(TypeError, 'has no value', type('Sub', (Replaced,), {})().text)
",
    );
}
