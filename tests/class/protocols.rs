//! Buffers, mappings and sequences.

use std::collections::BTreeMap;
use std::sync::Arc;

use python_capi::{Exception, Object, Python, Result, class};

use crate::{exports, run, support};

pub struct Image {
    pixels: Arc<[u8]>,
    views: i64,
}

#[class(subclass, get(views))]
impl Image {
    #[python(new)]
    fn new(pixels: Vec<u8>) -> Self {
        let pixels = pixels.into();
        Self { pixels, views: 0 }
    }

    fn __buffer__<'py>(&mut self, py: Python<'py>, flags: i32) -> Result<Object<'py>> {
        self.views += i64::from(flags & python_capi::ffi::PyBUF_WRITABLE == 0);
        py.lend(Arc::clone(&self.pixels))
    }

    fn __release_buffer__(&mut self, view: Object<'_>) -> Result<()> {
        self.views -= 1;
        view.call_method("release", ()).map(drop)
    }
}

pub struct Photo;

#[class(extends = Image)]
impl Photo {
    #[python(new)]
    fn new() -> (Self, Image) {
        (Self, Image::new(b"abc".to_vec()))
    }
}

#[test]
fn a_class_lends_memory_on_every_version() {
    run(
        exports!(Image, Photo),
        "
import io, struct
class Sub(Image): pass
for image in (Image(b'abc'), Sub(b'abc'), Photo()):
    with memoryview(image) as view:
        same((view.tolist(), view.readonly, bytes(image), image.views), ([97, 98, 99], True, b'abc', 1))
    same((image.views, struct.unpack('3s', image)), (0, (b'abc',)))
    raises(TypeError, '', io.BytesIO(b'xyz').readinto, image)
view = memoryview(Image(b'kept'))
gc.collect()
same(bytes(view), b'kept')

class Other(Image):
    def __buffer__(self, flags): return self.lent
other = Other(b'')
other.lent = memoryview(b'own')
same(bytes(other), b'own')
other.lent = b'no view'
raises(TypeError, 'memoryview', memoryview, other)
",
    );
}

pub struct Table(BTreeMap<String, i64>);

#[class(mapping, subclass)]
impl Table {
    #[python(new)]
    fn new(#[python(kwargs)] entries: BTreeMap<String, i64>) -> Self {
        Self(entries)
    }
    fn __len__(&self) -> usize {
        self.0.len()
    }
    fn __getitem__(&self, key: String) -> Result<i64> {
        (self.0.get(&key).copied()).ok_or_else(|| Exception::KeyError.error(key))
    }
    fn __iter__(&self) -> Keys {
        Keys(Vec::from_iter(self.0.keys().cloned()).into_iter())
    }
    /// A comparison of its own must not hide the `==` that it gains.
    fn __lt__(&self, other: &Self) -> bool {
        self.0 < other.0
    }
}

struct Keys(std::vec::IntoIter<String>);

#[class]
impl Keys {
    fn __next__(&mut self) -> Option<String> {
        self.0.next()
    }
}

pub struct Pair([i64; 2]);

#[class(sequence, frozen, subclass)]
impl Pair {
    #[allow(non_upper_case_globals)]
    const __match_args__: (&'static str,) = ("first",);

    #[python(new)]
    fn new(first: i64, second: i64) -> Self {
        Self([first, second])
    }
    #[python(get)]
    fn first(&self) -> i64 {
        self.0[0]
    }
    fn __len__(&self) -> usize {
        2
    }
    fn __getitem__(&self, index: usize) -> Result<i64> {
        (self.0.get(index).copied()).ok_or_else(|| Exception::IndexError.error("past the end"))
    }
}

#[test]
fn a_mapping_and_a_sequence_do_what_their_twins_do() {
    run(
        exports!(Table, Pair),
        r#"
from collections.abc import Mapping, Sequence
class TwinTable(Mapping):
    def __init__(self, **entries): self.entries = entries
    def __len__(self): return len(self.entries)
    def __getitem__(self, key): return self.entries[key]
    def __iter__(self): return iter(self.entries)
class TwinPair(Sequence):
    __match_args__ = ('first',)
    def __init__(self, *cells): self.cells, self.first = cells, cells[0]
    def __len__(self): return 2
    def __getitem__(self, index): return self.cells[index]

matched = lambda value, cls: None
if sys.version_info >= (3, 10):
    exec('''
def matched(value, cls):
    match value:
        case {"b": b, **rest}: return "mapping", b, rest
        case [_, *rest] if isinstance(value, cls):
            match value:
                case cls(first): return "sequence", first, rest
''')
def of_table(cls):
    table = cls(a=1, b=2)
    raises(TypeError, 'not reversible', reversed, table)
    raises(TypeError, 'unhashable', hash, table)
    equal = [(table == it, it == table, table != it) for it in (cls(a=1, b=2), {'a': 1, 'b': 2}, cls(), 3)]
    return (equal, isinstance(table, Mapping), isinstance(table, Sequence), matched(table, cls), dict(table), {**table},
        table.get('c', 0), list(table.items()), list(table.values()), 'a' in table, 'c' in table)
def of_pair(cls):
    pair = cls(4, 5)
    return (isinstance(pair, Mapping), isinstance(pair, Sequence), matched(pair, cls), list(pair), list(reversed(pair)),
        pair.index(5), pair.count(4), 5 in pair, pair == cls(4, 5),
        list(pair.__iter__()), list(pair.__reversed__()), pair.__contains__(6))
for facts, cls, twin in [(of_table, Table, TwinTable), (of_pair, Pair, TwinPair)]:
    same(facts(cls), facts(twin))
    same(facts(type('Sub', (cls,), {})), facts(twin))
assert sys.version_info < (3, 10) or matched(Pair(4, 5), Pair) == ('sequence', 4, [5])
"#,
    );
}

#[test]
fn numpy_reads_a_buffer_and_a_sequence_and_takes_a_mapping_for_one_object() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    run(
        exports!(Image, Pair, Table),
        "
import numpy
image = Image(b'abc')
pixels = numpy.asarray(image)
same((pixels.tolist(), pixels.flags.writeable, image.views), ([97, 98, 99], False, 1))
del pixels
same((image.views, numpy.array(Pair(4, 5)).tolist(), numpy.array(Table(a=1)).shape), (0, [4, 5], ()))
",
    );
}
