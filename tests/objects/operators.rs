//! Each operator and built-in function of `Object`, beside the same expression in Python.

use python_capi::{IntoPython, Object, Result};

use crate::with;

const SETUP: &str = "
import collections, fractions, types
class Odd:
    def __matmul__(self, other): return 'matmul'
    def __radd__(self, other): return 'radd'
    def __hash__(self): return -1
    def __str__(self): raise LookupError('no str')
    def __repr__(self): return 'Odd()'
    def __getattr__(self, name): raise LookupError(name)
class Name(str): pass
samples = [0, 7, -3, 2.5, 'real', Name('imag'), b'%d', [1], (2,), {1}, {}, None, Odd(), range(2)]
samples += [fractions.Fraction(1, 3), collections.deque(), types.MappingProxyType({})]
from collections.abc import Mapping, Sequence
";

type Operation = for<'py> fn(&Object<'py>, &Object<'py>) -> Result<Object<'py>>;

const OPERATIONS: [(&str, Operation); 24] = [
    ("a + b", |a, b| a.plus(b)),
    ("a - b", |a, b| a.sub(b)),
    ("a * b", |a, b| a.mul(b)),
    ("a @ b", |a, b| a.matmul(b)),
    ("a / b", |a, b| a.truediv(b)),
    ("a // b", |a, b| a.floordiv(b)),
    ("a % b", |a, b| a.modulo(b)),
    ("a ** b", |a, b| a.pow(b)),
    ("a << b", |a, b| a.lshift(b)),
    ("a >> b", |a, b| a.rshift(b)),
    ("a & b", |a, b| a.bitand(b)),
    ("a | b", |a, b| a.bitor(b)),
    ("a ^ b", |a, b| a.bitxor(b)),
    ("-a", |a, _| a.neg()),
    ("+a", |a, _| a.pos()),
    ("~a", |a, _| a.invert()),
    ("abs(a)", |a, _| a.abs()),
    ("hash(a)", |a, _| a.hash()?.into_python(a.py())),
    ("repr(a)", |a, _| a.repr()?.into_python(a.py())),
    ("str(a)", |a, _| a.str()?.into_python(a.py())),
    ("getattr(a, b)", |a, b| a.getattr_by(b)),
    ("hasattr(a, b)", |a, b| a.hasattr_by(b)?.into_python(a.py())),
    ("isinstance(a, Mapping)", |a, _| {
        a.is_mapping()?.into_python(a.py())
    }),
    ("isinstance(a, Sequence)", |a, _| {
        a.is_sequence()?.into_python(a.py())
    }),
];

#[test]
fn each_gives_what_its_expression_gives() {
    with(SETUP, |s| {
        let samples: Vec<Object<'_>> = s.eval("samples")?.extract()?;
        // Only the class of an exception is compared, since `getattr` words its own.
        let show = |outcome: Result<Object<'_>>| match outcome {
            Ok(value) => value.repr(),
            Err(error) => error.value(s.py)?.get_type()?.repr(),
        };
        for (expression, operation) in OPERATIONS {
            let twin = s.eval(&format!("lambda a, b: {expression}"))?;
            for (a, b) in (samples.iter()).flat_map(|a| samples.iter().map(move |b| (a, b))) {
                let (found, expected) = (show(operation(a, b))?, show(twin.call((a, b)))?);
                assert_eq!(found, expected, "{expression} for {a:?} and {b:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn an_attribute_may_have_a_name_that_rust_cannot_spell() {
    with("class Plain: pass\nit = Plain()", |s| {
        let (it, name) = (s.eval("it")?, s.eval(r"'\ud800'")?);
        it.setattr_by(&name, 1)?;
        assert_eq!(s.repr("vars(it)")?, r"{'\ud800': 1}");
        it.delattr_by(&name)?;
        assert!(!it.hasattr_by(&name)? && it.delattr_by(&name).is_err());
        assert!(name.str().is_err() && name.repr()? == r"'\ud800'");
        assert!(s.py.not_implemented()?.is(&s.eval("NotImplemented")?));
        Ok(())
    });
}
