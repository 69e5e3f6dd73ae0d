//! Cycles through types that have `#[derive(Traverse)]`.

use std::collections::HashMap;
use std::time::Instant;

use python_capi::{Handle, Instance, Python, Traverse, class};

use crate::{exports, run_alone};

#[derive(Traverse)]
struct Named<T, U> {
    name: String,
    item: T,
    #[traverse(skip)]
    _since: U,
}

#[derive(Traverse)]
enum Rule {
    Nothing,
    Call(Handle),
    Use { schema: Instance<Schema> },
    Fields(HashMap<String, Named<Rule, Instant>>),
    Not(Box<Rule>),
}

pub struct Schema(Rule);

#[class(traverse(0))]
impl Schema {
    #[python(new)]
    fn new() -> Self {
        Self(Rule::Nothing)
    }

    fn call(&mut self, function: Handle) {
        self.0 = Rule::Call(function);
    }

    fn refer(&mut self, schema: Instance<Self>) {
        self.0 = Rule::Use { schema };
    }

    fn nest(&mut self, depth: usize) {
        let (name, item) = (
            "a".to_owned(),
            std::mem::replace(&mut self.0, Rule::Nothing),
        );
        let _since = Instant::now();
        let named = Named {
            name: name.clone(),
            item,
            _since,
        };
        let rule = Rule::Fields(HashMap::from([(name, named)]));
        self.0 = (0..depth).fold(rule, |rule, _| Rule::Not(Box::new(rule)));
    }

    /// Rust's own drop of so deep a value would overflow the stack.
    fn flatten(&mut self) {
        while let Rule::Not(inner) = &mut self.0 {
            self.0 = std::mem::replace(inner, Rule::Nothing);
        }
    }
}

#[test]
fn a_cycle_through_derived_types_is_collected() {
    run_alone(
        exports!(Schema),
        "
for depth in (0, 1, 100):
    for tie in (lambda a, b: (a.refer(b), b.refer(a)), lambda a, b: (a.call(lambda: b), b.call(a))):
        a, b = Schema(), Schema()
        tie(a, b)
        a.nest(depth)
        references = weakref.ref(a), weakref.ref(b)
        # With no `Drop`, the class keeps no weak reference of its own.
        same(weakref.getweakrefcount(Schema()), 0)
        del a
        gc.collect()
        assert references[0]() is not None
        del b
        gc.collect()
        same([reference() for reference in references], [None, None])

deep = Schema()
deep.call(print)
deep.nest(500_000)
same([each for each in gc.get_referents(deep) if each is not Schema], [print])
deep.flatten()
",
    );
}

#[derive(Traverse)]
struct Farewell {
    callback: Handle,
    others: Vec<Farewell>,
}

impl Drop for Farewell {
    fn drop(&mut self) {
        Python::attach(|py| self.callback.bind(py).call(()).map(drop)).unwrap();
    }
}

#[derive(Traverse)]
struct Hall(Option<Box<Hall>>, Vec<(u8, Farewell)>);

pub struct Party(Hall);

#[class(traverse(0))]
impl Party {
    #[python(new)]
    fn new(callback: Handle) -> Self {
        let others = Vec::new();
        Self(Hall(None, vec![(0, Farewell { callback, others })]))
    }
}

#[test]
fn the_drop_of_a_derived_type_finds_its_handles_whole() {
    run_alone(
        exports!(Party),
        "
calls = []
def tie():
    def callback(): calls.append(type(party))
    party = Party(callback)
for _ in range(20): tie()
gc.collect()
same(calls, [Party] * 20)
",
    );
}
