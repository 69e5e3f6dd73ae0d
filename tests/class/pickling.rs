//! Pickling and copying by Python's own protocol.

use std::collections::BTreeMap;

use python_capi::{Exception, Object, Python, Result, class};

use crate::{exports, run_alone};

const COPIES: &str = "
sys.modules['sample'] = module
def copies(value):
    pickled = [pickle.loads(pickle.dumps(value, protocol)) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
    return [*pickled, copy.copy(value), copy.deepcopy(value)]
";

pub struct Stateful(Vec<i64>);
struct Keyed(i64);
struct HalfDone(i64);

#[class(subclass, module = "sample")]
impl Stateful {
    #[python(new)]
    fn new(#[python(args)] items: Vec<i64>) -> Self {
        Self(items)
    }
    fn __getstate__(&self) -> &[i64] {
        &self.0
    }
    fn __setstate__(&mut self, state: Vec<i64>) {
        self.0 = state;
    }
}

#[class(subclass, dict, module = "sample")]
impl Keyed {
    #[python(new)]
    fn new(#[python(keyword_only)] key: i64) -> Self {
        Self(key)
    }
    fn __int__(&self) -> i64 {
        self.0
    }
    fn __getnewargs_ex__(&self) -> ((), BTreeMap<&'static str, i64>) {
        ((), BTreeMap::from([("key", self.0)]))
    }
}

#[class(subclass, module = "sample")]
impl HalfDone {
    #[python(new)]
    fn new(number: i64) -> Self {
        Self(number)
    }
    fn __getstate__(&self) -> i64 {
        self.0
    }
    fn __setstate__(&mut self, state: i64) {
        self.0 = state;
    }
}

#[test]
fn pythons_own_protocol_pickles_and_copies() {
    run_alone(
        exports!(Stateful, Keyed, HalfDone),
        &[COPIES, "
for value in (Stateful(), Stateful(1, 2)):
    for other in copies(value): same((type(other), other.__getstate__()), (Stateful, value.__getstate__()))

class Slotted(Keyed): __slots__ = ('slot', 'unset')
value = Slotted(key=3)
value.slot, value.own = 4, value
for other in copies(value):
    same((type(other), int(other), other.slot, hasattr(other, 'unset'), other.own.own is other.own), (Slotted, 3, 4, False, True))

# What could not be loaded is refused as it is stored.
raises(TypeError, 'its constructor takes arguments, so the class needs __getnewargs__ too', pickle.dumps, HalfDone(1))
class Mixin:
    def __getnewargs__(self): return (0,)
class Done(HalfDone, Mixin): pass
for other in copies(Done(6)): same(other.__getstate__(), 6)
"].concat(),
    );
}

struct Rectangle(u32, u32);
struct Square;
struct Tile;

#[class(subclass, module = "sample")]
impl Rectangle {
    #[python(new)]
    fn new(width: u32, #[python(default = 1)] height: u32) -> Self {
        Self(width, height)
    }
    fn __getnewargs__(&self) -> (u32, u32) {
        (self.0, self.1)
    }
}

#[class(extends = Rectangle, module = "sample")]
impl Square {
    #[python(new)]
    fn new(side: u32) -> (Self, Rectangle) {
        (Self, Rectangle(side, side))
    }
}

#[class(extends = Rectangle, module = "sample")]
impl Tile {
    #[python(new)]
    fn new(width: u32, height: u32) -> (Self, Rectangle) {
        (Self, Rectangle(width, height))
    }
}

#[test]
fn a_bases_arguments_go_only_to_the_constructor_that_they_are_for() {
    let script = "
class Named(Rectangle):
    def __new__(cls, name, width=0): return super().__new__(cls, width)
    def __init__(self, name, width=0): self.name = name
for other in copies(Named('door', 5)):
    same((type(other), other.name, other.__getnewargs__()), (Named, 'door', (5, 1)))
class Doubled(Keyed):
    def __new__(cls, half): return super().__new__(cls, key=2 * half)
for other in copies(Doubled(4)): same((type(other), int(other)), (Doubled, 8))
class Titled(Stateful):
    def __new__(cls, title): return super().__new__(cls, 7)
for other in copies(Titled('a')): same((type(other), other.__getstate__()), (Titled, [7]))

# Arguments of its own go to its own `__new__`, as in Python.
class Own(Named):
    made = 0
    def __new__(cls, name, width=0):
        Own.made += 1
        return super().__new__(cls, name, width)
    def __getnewargs__(self): return self.name, super().__getnewargs__()[0]
same((copy.copy(Own('door', 5)).__getnewargs__(), Own.made), (('door', 5), 2))

for other in copies(Tile(2, 3)): same((type(other), other.__getnewargs__()), (Tile, (2, 3)))
raises(TypeError, 'the class needs __getnewargs__', pickle.dumps, Square(2))
";
    run_alone(
        exports!(Rectangle, Square, Tile, Keyed, Stateful),
        &[COPIES, script].concat(),
    );
}

struct Token;
struct Word(String);

#[class(subclass, module = "sample")]
impl Token {
    #[python(new)]
    fn new() -> Self {
        Self
    }
    fn __reduce_ex__<'py>(
        &self,
        py: Python<'py>,
        _protocol: u8,
    ) -> Result<(Object<'py>, Object<'py>)> {
        Ok((py.class::<Self>()?, py.tuple::<()>([])?))
    }
    fn __copy__(&self) -> Self {
        Self
    }
    fn __deepcopy__(&self, _memo: Object<'_>) -> Self {
        Self
    }
}

#[class(extends = Token, module = "sample")]
impl Word {
    #[python(new)]
    fn new(text: String) -> (Self, Token) {
        (Self(text), Token)
    }
    fn __getnewargs__(&self) -> (&str,) {
        (&self.0,)
    }
}

#[test]
fn no_way_of_copying_is_inherited_that_would_lose_a_value() {
    let script = "for other in copies(Word('a')): same((type(other), other.__getnewargs__()), (Word, ('a',)))";
    run_alone(exports!(Token, Word), &[COPIES, script].concat());
}

struct CommandFailed {
    args: Vec<String>,
}

#[class(extends = Exception::RuntimeError, subclass, module = "sample", get(args))]
impl CommandFailed {
    #[python(new)]
    fn new(args: Vec<String>) -> Self {
        Self { args }
    }
    fn __getnewargs__(&self) -> (&[String],) {
        (&self.args,)
    }
}

#[test]
fn an_exception_pickles_with_a_field_named_args_and_behind_a_built_in_base() {
    let script = "
class Both(KeyError, CommandFailed): pass
for cls in (CommandFailed, Both):
    for other in copies(cls(['ls'])): same((type(other), other.args), (cls, ['ls']))
";
    run_alone(exports!(CommandFailed), &[COPIES, script].concat());
}
