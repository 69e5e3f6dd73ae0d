//! Constructors, methods, properties and constants, and what Python can learn about them.

use python_capi::{IntoPython, Ref};

use crate::counter::Counter;
use crate::{exports, run, with};

#[test]
fn members_are_called_from_python_and_from_rust() {
    assert_eq!(Counter::new(1).add(2).unwrap(), 3);
    run(
        exports!(Counter),
        "
c = Counter(start=2)
same((c.add(3), c.add(by=1), Counter.add(c, 1)), (5, 6, 7))
same((Counter().total, Counter(4).total, Counter.__new__(Counter, start=5).total), (0, 4, 5))
other = c.copy()
other.total = 1
assert c.drain(other) is c and other.is_empty
Counter.swap(c, second=other)
same((c.total, other.total), (0, 8))
same(Counter.parse('abc').total, 3)
same(c.notify(), None)
c.listen(lambda counter: counter)
assert c.notify() is c
assert other.larger(c) is other
raises(RuntimeError, 'other than `self`', c.larger, other)
same((Counter.LIMIT, type(c.ZERO)), (100, Counter))
assert not hasattr(c, 'absent') and not hasattr(c, 'new') and not hasattr(c, 'set_total')
",
    );
}

#[test]
fn bad_arguments_are_named() {
    run(
        exports!(Counter),
        r#"
c = Counter()
raises(TypeError, "got str at Counter.add() argument 'by'", c.add, 'x')
raises(OverflowError, "at Counter() argument 'start'", Counter, 1 << 70)
raises(TypeError, "expected Counter, got int at Counter.merge() argument 'other'", c.merge, 1)
raises(TypeError, "Counter.add() missing required argument 'by'", c.add)
raises(TypeError, "Counter.add() takes at most 1 positional argument (2 given)", c.add, 1, 2)
raises(TypeError, "Counter.copy() got an unexpected keyword argument 'deep'", c.copy, deep=1)
raises(TypeError, "Counter() got multiple values for argument 'start'", Counter, 1, start=1)
raises(TypeError, "got str at Counter.total", setattr, c, 'total', 'x')
raises(AttributeError, "Counter.total cannot be deleted", delattr, c, 'total')
raises(AttributeError, "is_empty", setattr, c, 'is_empty', True)
raises(AttributeError, "other", setattr, c, 'other', 1)
"#,
    );
}

#[test]
fn introspection_is_right() {
    run(
        exports!(Counter),
        r#"
import pydoc
same((Counter.__module__, Counter.__qualname__, Counter.__doc__), ('sample', 'Counter', 'Counts things.\n\n    Indented.'))
same((Counter.add.__qualname__, Counter.add.__doc__), ('Counter.add', 'Adds, and gives the new total.'))
same((Counter.swap.__qualname__, Counter.parse.__qualname__), ('Counter.swap', 'Counter.parse'))
same((Counter.total.__doc__, Counter.copy.__doc__), ('The sum so far.', None))
same(signature(Counter), '(start=0)')
same((signature(Counter.add), signature(Counter().add)), ('(self, /, by)', '(by)'))
same((signature(Counter.swap), signature(Counter.parse)), ('(first, second)', '(text)'))
same(signature(Counter().notify), '()')
text = pydoc.plain(pydoc.render_doc(Counter))
for part in ('Counter(start=0)', 'add(self, /, by)', 'The sum so far.', 'LIMIT = 100'):
    assert part in text, text
"#,
    );
}

struct Token(&'static str);

#[python_capi::class(name = "Word", frozen)]
impl Token {
    #[python(get)]
    fn text(&self) -> &str {
        self.0
    }
}

#[test]
fn a_host_hands_over_a_value_and_reads_it_afterwards() {
    with(
        |_| Ok(()),
        |scope| {
            scope.set("c", Counter::new(1))?;
            scope.run("c.add(4)")?;
            assert_eq!(scope.eval("c")?.extract::<Ref<Counter>>()?.total, 5);
            assert!(scope.eval("type(c)")?.is(&scope.py.class::<Counter>()?));
            Ok(())
        },
    );
}

#[test]
fn a_class_with_no_constructor_is_made_only_by_rust_and_named_by_its_first_module() {
    with(
        |_| Ok(()),
        |scope| {
            let error = scope
                .eval("1")?
                .extract::<Ref<Token>>()
                .map(drop)
                .unwrap_err();
            assert_eq!(error.to_string(), "TypeError: expected Word, got int");
            scope.set("word", Token("a").into_python(scope.py)?)?;
            scope.run("same(word.__module__, 'builtins')")?;
            scope.eval("module")?.add::<Token>()?;
            scope.eval("type(module)('second')")?.add::<Token>()?;
            scope.run(
                "
same((type(word), word.text, word.__module__, Word.__module__), (Word, 'a', 'sample', 'sample'))
raises(TypeError, \"cannot create 'sample.Word' instances\", Word)
raises(TypeError, 'not an acceptable base type', type, 'Sub', (Word,), {})
",
            )
        },
    );
}

struct Left;
struct Right;

#[python_capi::class]
impl Left {
    const OTHER: Right = Right;
}

#[python_capi::class]
impl Right {
    const OTHER: Left = Left;
}

#[test]
fn threads_race_to_make_classes_with_constants_of_each_other() {
    std::thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| run(exports!(Left, Right), "same(type(Left.OTHER), Right)"));
            threads.spawn(|| run(exports!(Right, Left), "same(type(Right.OTHER), Left)"));
        }
    });
}
