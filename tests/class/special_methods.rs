//! Operators, containers, iteration, context managers and pickling.

use python_capi::{CApi, Error, Object, Python, Ref, RefMut, Result};

use crate::counter::Counter;
use crate::enums::Side;
use crate::{exports, run};

#[derive(Clone, Copy)]
pub struct Number(i64);

#[python_capi::class(module = "numbers_in_rust", subclass)]
impl Number {
    #[python(new)]
    fn new(value: i64) -> Self {
        Self(value)
    }
    fn __repr__(&self) -> String {
        format!("Number({})", self.0)
    }
    fn __str__(&self) -> String {
        self.0.to_string()
    }
    fn __hash__(&self) -> u64 {
        self.0 as u64
    }
    fn __bool__(&self) -> bool {
        self.0 != 0
    }
    fn __index__(&self) -> i64 {
        self.0
    }
    fn __eq__(&self, other: i64) -> bool {
        self.0 == other
    }
    fn __lt__(&self, other: &Self) -> bool {
        self.0 < other.0
    }
    fn __neg__(&self) -> Self {
        Self(-self.0)
    }
    fn __add__(&self, other: &Self) -> Self {
        Self(self.0 + other.0)
    }
    fn __rsub__(&self, other: i64) -> Self {
        Self(other - self.0)
    }
    fn __imul__(&mut self, other: i64) {
        self.0 *= other;
    }
    fn __iadd__(&mut self, other: Ref<'_, Self>) -> Result<()> {
        self.0 += other.0;
        Ok(())
    }
    fn __pow__(&self, power: u32, #[python(default = None)] modulus: Option<i64>) -> i64 {
        self.0.pow(power) % modulus.unwrap_or(i64::MAX)
    }
    fn __call__(&self, x: i64, #[python(default = 0)] plus: i64) -> i64 {
        self.0 * x + plus
    }
    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, (i64,))> {
        Ok((py.class::<Self>()?, (self.0,)))
    }
}

#[test]
fn operators_follow_pythons_rules() {
    run(
        exports!(Number),
        r#"
one, two = Number(1), Number(2)
same((repr(one + two), str(-two), str(10 - two), two ** 5, pow(two, 5, 7)), ('Number(3)', '-2', '8', 32, 4))
same((bool(one), bool(Number(0)), 'abc'[two], two(3, plus=1)), (True, False, 'c', 7))
same((hash(two), hash(Number(-1))), (2, hash(2 ** 64 - 1)))
same((one == 1, 1 == one, one != 1, one != 2, one < two, two > one), (True, True, False, True, True, True))
same((one == 'x', one == 1 << 70, one != None), (False, False, True))
assert one.__add__(1) is NotImplemented and one.__lt__(1) is NotImplemented
raises(TypeError, 'unsupported operand', lambda: one + 1)
raises(TypeError, 'unsupported operand', lambda: 1 + one)
raises(TypeError, 'unsupported operand', lambda: one - 1)
raises(TypeError, 'not supported between', lambda: one <= two)
raises(OverflowError, "Number.__rsub__() argument 'other'", lambda: (1 << 70) - one)
raises(TypeError, 'missing required', one.__add__)
assert not hasattr(one, '__radd__') and not hasattr(one, '__next__') and not hasattr(one, '__len__')
same(signature(Number.__add__), '(self, other, /)')

class Other:
    def __radd__(self, other): return 'reflected'
class Derived(Number):
    def __radd__(self, other): return 'first'
same((one + Other(), one + Derived(1)), ('reflected', 'first'))

alias = two
two *= 3
two += one
assert two is alias and two == 7
raises(RuntimeError, 'borrowed', exec, 'two += two', globals())
raises(TypeError, 'unsupported operand', exec, 'two *= None', globals())
"#,
    );
}

#[test]
fn pickling_and_copying_need_reduce() {
    run(
        exports!(Number, Counter),
        "
sys.modules['numbers_in_rust'] = module
for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
    same(repr(pickle.loads(pickle.dumps(Number(5), protocol))), 'Number(5)')
    raises(TypeError, \"cannot pickle or copy 'sample.Counter'\", pickle.dumps, Counter(), protocol)
for duplicate in (copy.copy, copy.deepcopy):
    same(repr(duplicate(Number(5))), 'Number(5)')
    raises(TypeError, '__reduce__', duplicate, Counter())
",
    );
}

pub struct Row(Vec<i64>);

fn out_of_range(py: Python<'_>) -> Error {
    CApi::PyExc_IndexError(py)
        .map_or_else(|error| error, |class| Error::new(&class, "no such cell"))
}

#[python_capi::class]
impl Row {
    #[python(new)]
    fn new(#[python(args)] cells: Vec<i64>) -> Result<Self> {
        match cells.len() {
            0..10 => Ok(Self(cells)),
            _ => Err(Error::value_error("too long")),
        }
    }
    fn __len__(&self) -> usize {
        self.0.len()
    }
    fn __eq__(&self, other: &Row) -> bool {
        self.0 == other.0
    }
    fn __contains__(&self, cell: i64) -> bool {
        self.0.contains(&cell)
    }
    fn __getitem__(&self, py: Python<'_>, index: usize) -> Result<&i64> {
        self.0.get(index).ok_or_else(|| out_of_range(py))
    }
    fn __setitem__(&mut self, index: usize, cell: i64) {
        self.0[index] = cell;
    }
    fn __delitem__(&mut self, index: usize) {
        self.0.remove(index);
    }
    fn __iter__(&self) -> Cells {
        Cells(self.0.clone().into_iter())
    }
    fn __getattr__(&self, py: Python<'_>, name: &str) -> Result<Option<&i64>> {
        match name {
            "first" => Ok(self.0.first()),
            _ => Err(Error::new(&CApi::PyExc_AttributeError(py)?, name)),
        }
    }
    fn __enter__(mut this: RefMut<'_, Self>) -> RefMut<'_, Self> {
        this.0.push(0);
        this
    }
    fn __exit__(&mut self, kind: Option<Object<'_>>, _: Object<'_>, _: Object<'_>) -> bool {
        self.0.pop();
        kind.is_some()
    }
}

struct Cells(std::vec::IntoIter<i64>);

#[python_capi::class]
impl Cells {
    fn __next__(&mut self) -> Option<i64> {
        self.0.next()
    }
}

#[test]
fn a_container_has_items_an_iterator_and_a_context() {
    run(exports!(Row), "
row = Row(1, 2, 3)
row[0] = 5
del row[1]
same((len(row), row[1], 5 in row, 2 in row, list(row), list(reversed(row))), (2, 3, True, False, [5, 3], [3, 5]))
same((bool(Row()), row == Row(5, 3), row.first, hasattr(row, 'second')), (False, True, 5, False))
raises(IndexError, 'no such cell', lambda: row[2])
raises(TypeError, 'unhashable', hash, row)
raises(ValueError, 'too long', Row, *range(10))
cells = iter(row)
assert iter(cells) is cells and hash(cells) == hash(cells)
same((next(cells), list(cells), next(cells, 'end')), (5, [3], 'end'))
with row as inner:
    assert inner is row
    length = len(row)
    1 / 0
same((length, len(row)), (3, 2))
");
}

macro_rules! operands {
    ($($class:ident: $ty:ty,)*) => {
        $(struct $class;

        #[python_capi::class]
        impl $class {
            #[python(new)]
            fn new() -> Self {
                Self
            }
            fn __add__(&self, _other: $ty) {}
            fn take(&self, _other: $ty) {}
        })*

        #[test]
        fn an_operator_declines_what_a_method_refuses_and_makes_no_message() {
            run(exports!(Number, Side, $($class),*), "
import collections, fractions
class Loud(type):
    def __getattribute__(cls, name):
        asked.append(name)
        return super().__getattribute__(name)
class Index:
    def __index__(self): return 1
class Real:
    def __float__(self): return 1.5
asked, stranger = [], Loud('Stranger', (), {})()
values = [None, True, 1, 1.5, 1j, 'a', b'a', bytearray(1), (1, 2), [1, 2], range(2), {'a': 1}, {1}, frozenset([1]),
    collections.UserDict(a=1), collections.deque([1]), fractions.Fraction(1), Index(), Real(), Number(1), Side.Left, stranger]
try: import numpy
except ImportError: pass
else: values += [numpy.array(each) for each in (None, True, 1, 1.5, 'a', [1, 2])] + [numpy.bool_(1), numpy.float32(1)]
for cls in [value for name, value in list(vars().items()) if name.startswith('Takes')]:
    for value in values:
        try: expected = cls().take(value)
        except TypeError: expected = NotImplemented
        assert cls().__add__(value) is expected, (cls, value)
    # A message would name the operand's class.
    asked.clear()
    assert cls().__add__(stranger) is NotImplemented and '__qualname__' not in asked, cls
");
        }
    };
}

operands! {
    TakesInteger: i64,
    TakesFloat: f64,
    TakesBool: bool,
    TakesString: String,
    TakesText: Option<&str>,
    TakesBytes: &[u8],
    TakesOption: Option<u8>,
    TakesVec: Vec<u8>,
    TakesTuple: (u8, u8),
    TakesMap: std::collections::HashMap<String, u8>,
    TakesSet: std::collections::BTreeSet<u8>,
    TakesDict: python_capi::types::Dict<'_>,
    TakesReference: &Number,
    TakesValue: Number,
    TakesInstance: python_capi::Instance<Number>,
    TakesEnum: Side,
}

struct Countdown(u8);

#[python_capi::class]
impl Countdown {
    #[python(new)]
    fn new(#[python(kwargs)] _options: Object<'_>) -> Self {
        Self(2)
    }

    #[cfg(any())]
    fn __iter__(&self) {}

    #[cfg(any())]
    fn __next__(&self) {}

    #[cfg(test)]
    fn __next__(&mut self) -> Option<u8> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }

    fn __call__(&self, #[python(kwargs)] _options: Object<'_>) {}
}

#[test]
fn a_member_that_is_configured_out_has_no_effect() {
    run(exports!(Countdown), "same(list(Countdown()), [1, 0])");
}

#[test]
fn a_keyword_that_is_no_string_is_refused() {
    run(
        exports!(Countdown),
        "
class Twin:
    def __call__(self, **options): pass
for call in (Twin(), Countdown(), Countdown):
    raises(TypeError, 'keywords must be strings', lambda: call(**{1: 2}))
raises(TypeError, 'keywords must be strings', lambda: Countdown.__new__(Countdown, **{1: 2}))
",
    );
}
