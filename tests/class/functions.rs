//! `#[function]`, and the parameters that methods share with it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use python_capi::{Handle, IntoPython, Object, Python, Result, function};

use crate::{exports, run};

const WIDTH: u32 = 80;

/// Halves.
#[function]
pub fn halve(_py: Python<'_>, x: f64) -> Result<f64> {
    Ok(x / 2.0)
}

#[function(name = "describe")]
pub fn borrowing<'a>(
    text: &'a str,
    #[python(default = b"ab")] data: &[u8],
    #[python(default = None)] r#type: Option<&'a str>,
) -> (&'a str, usize, Option<&'a str>) {
    (text, data.len(), r#type)
}

#[function]
fn defaults(
    #[python(default = "it's")] mark: String,
    #[python(default = WIDTH)] width: u32,
    #[python(keyword_only, name = "from_")] from: i8,
    #[python(default = Some(-1.5))] scale: Option<f64>,
    #[python(default = None)] then: Option<Handle>,
) -> String {
    format!("{mark} {width} {from} {scale:?} {}", then.is_some())
}

#[function]
fn fresh(#[python(default = vec![1])] mut items: Vec<i32>) -> impl for<'py> IntoPython<'py> {
    items.push(2);
    items
}

#[function]
pub fn gather(
    first: i32,
    #[python(args)] rest: Vec<i32>,
    #[python(default = false)] flag: bool,
    #[python(kwargs)] options: BTreeMap<String, i32>,
) -> String {
    format!("{first} {rest:?} {flag} {options:?}")
}

#[function]
fn forward<'py>(#[python(args)] args: Object<'py>) -> Object<'py> {
    args
}

#[function]
fn read(path: PathBuf) -> std::io::Result<String> {
    std::fs::read_to_string(path)
}

#[test]
fn a_function_has_its_name_module_and_docstring() {
    assert_eq!(borrowing("a", b"", None), ("a", 0, None));
    run(
        exports!(halve, read),
        r#"
same((halve(3), halve(x=1.0)), (1.5, 0.5))
same((halve.__name__, halve.__qualname__, halve.__module__, halve.__doc__), ('halve', 'halve', 'sample', 'Halves.'))
same((signature(halve), repr(halve), halve.__reduce__()), ('(x)', '<built-in function halve>', 'halve'))
raises(TypeError, "at halve() argument 'x'", halve, 'a')
raises(FileNotFoundError, '', read, 'no such file')
"#,
    );
}

#[test]
fn parameters_borrow() {
    run(
        exports!(borrowing),
        r#"
same(describe('é'), ('é', 2, None))
same(describe('a', b'xyz', type='t'), ('a', 3, 't'))
same(signature(describe), "(text, data=b'ab', type=None)")
raises(TypeError, "expected bytes, got bytearray at describe() argument 'data'", describe, '', bytearray())
"#,
    );
}

#[test]
fn defaults_are_converted_for_each_call_and_shown() {
    run(
        exports!(defaults, fresh),
        r#"
same(defaults(from_=1), "it's 80 1 Some(-1.5) false")
same(defaults('a', 2, then=len, scale=None, from_=3), 'a 2 3 None true')
same(signature(defaults), '''(mark="it's", width=80, *, from_, scale=-1.5, then=None)''')
raises(TypeError, "missing required argument 'from_'", defaults)
raises(TypeError, 'at most 2 positional', defaults, 'a', 2, 3)
same((fresh(), fresh()), ([1, 2], [1, 2]))
if sys.version_info >= (3, 8):
    same(signature(fresh), '(items=Ellipsis)')
"#,
    );
}

#[test]
fn args_and_kwargs_take_what_is_left() {
    run(
        exports!(gather, forward),
        r#"
same(gather(1), '1 [] false {}')
same(gather(1, 2, 3, flag=True, rest=4, options=5), '1 [2, 3] true {"options": 5, "rest": 4}')
same(gather(first=1, a=2), '1 [] false {"a": 2}')
same(signature(gather), '(first, *rest, flag=False, **options)')
raises(TypeError, "gather() argument 'rest'[1]", gather, 1, 2, 'x')
raises(TypeError, "multiple values for argument 'first'", gather, 1, first=1)
same((forward(), forward(1, 2)), ((), (1, 2)))
raises(TypeError, "unexpected keyword argument 'args'", forward, args=1)
"#,
    );
}

fn ticket() -> i32 {
    static ISSUED: AtomicI32 = AtomicI32::new(0);
    ISSUED.fetch_add(1, Relaxed) + 1
}

fn new_list() -> Handle {
    Python::attach(|py| Ok(py.eval("[]")?.unbind())).unwrap()
}

#[function]
fn numbered(
    #[python(default = vec![ticket()])] number: Vec<i32>,
    #[python(default = new_list())] list: Handle,
) -> (Vec<i32>, Handle) {
    (number, list)
}

#[test]
fn a_default_is_evaluated_by_each_call_that_needs_it() {
    run(
        exports!(numbered),
        r#"
numbered()[1].append('not kept')
same((numbered(), numbered([0]), numbered()), (([2], []), ([0], []), ([3], [])))
"#,
    );
}

type Gathered = ([i32; 3], Vec<i32>, Vec<(String, i32)>);

#[function]
fn fixed_function(
    a: i32,
    b: i32,
    #[python(default = 3)] c: i32,
    #[python(keyword_only)] d: i32,
    #[python(default = 2 + 3)] e: i32,
) -> [i32; 5] {
    [a, b, c, d, e]
}

struct Twin([i32; 5]);

#[python_capi::class]
impl Twin {
    #[python(new)]
    fn new(
        a: i32,
        b: i32,
        #[python(default = 3)] c: i32,
        #[python(keyword_only)] d: i32,
        #[python(default = 5)] e: i32,
    ) -> Self {
        Self([a, b, c, d, e])
    }

    fn __eq__(&self, other: [i32; 5]) -> bool {
        self.0 == other
    }

    fn method(
        &self,
        a: i32,
        b: i32,
        #[python(default = 3)] c: i32,
        #[python(keyword_only)] d: i32,
        #[python(default = 5)] e: i32,
    ) -> [i32; 5] {
        [a, b, c, d, e]
    }

    fn gathering(
        a: i32,
        #[python(default = 2)] b: i32,
        #[python(args)] rest: Vec<i32>,
        d: i32,
        #[python(kwargs)] more: BTreeMap<String, i32>,
    ) -> Gathered {
        ([a, b, d], rest, Vec::from_iter(more))
    }
}

#[test]
fn every_callable_binds_as_its_twin_in_python_does() {
    let fill = |module: &Object<'_>| {
        let closure = module.py().function("closure").param("a").param("b");
        let closure = closure.optional("c", 3).keyword_only().param("d");
        let closure = closure.optional("e", 5);
        closure.add_to(module, |_, all: (i32, i32, i32, i32, i32)| {
            Ok(<[_; 5]>::from(all))
        })?;
        module.add::<fixed_function>()?;
        module.add::<Twin>()
    };
    let calls = "
for function in closure, fixed_function, Twin, Twin(0, 0, d=0).method:
    compare(function, fixed)
compare(Twin.gathering, open_ended)
";
    run(fill, &[include_str!("binding.py"), calls].concat());
}

/// Generated code needs no name of the user's scope, and survives `macro_rules!`.
#[no_implicit_prelude]
mod hygiene {
    use ::python_capi as renamed;

    macro_rules! class {
        ($name:ident, $ty:ty) => {
            pub struct $name(pub $ty);

            #[renamed::class(crate = renamed)]
            impl $name {
                #[doc = ::core::stringify!($name)]
                fn same(&self, other: &Self, #[python(default = 0)] slack: $ty) -> bool {
                    self.0 + slack == other.0
                }
            }
        };
    }
    class!(Made, u8);

    /// Here the names and the types are the caller's tokens.
    macro_rules! from_tokens {
        ($field:ident, $handle:ident, $result:ident, $method:ident, $option:ident, $rule:item) => {
            #[derive(renamed::Traverse)]
            #[traverse(crate = renamed)]
            $rule

            pub struct Passed {
                pub $field: u8,
                pub $handle: Rule,
            }

            #[renamed::class(crate = renamed, get($field), set($field), traverse($handle), $option)]
            impl Passed {
                fn twice(&self) -> $result {
                    2 * self.$field
                }

                fn $method(&self) {}
            }
        };
    }
    from_tokens!(
        count,
        rule,
        u8,
        nothing,
        str,
        pub struct Rule(pub ::core::option::Option<renamed::Handle>);
    );

    impl ::core::fmt::Display for Passed {
        fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            ::core::write!(f, "{} passed", self.count)
        }
    }
}

#[test]
fn a_class_can_come_from_a_macro() {
    crate::with(
        |_| Ok(()),
        |scope| {
            scope.set("made", hygiene::Made(1))?;
            let rule = hygiene::Rule(None);
            scope.set("passed", hygiene::Passed { count: 2, rule })?;
            scope.run("same((passed.count, passed.twice(), passed.nothing(), str(passed)), (2, 4, None, '2 passed'))")?;
            scope.run(
            "same((made.same(made), made.same(made, 1), made.same.__doc__), (True, False, 'Made'))",
        )
        },
    );
}

#[test]
fn a_users_type_may_have_the_name_of_one_of_ours() {
    #[derive(python_capi::FromPython)]
    struct Ref(String);
    #[derive(python_capi::FromPython)]
    struct Instance<T>(T);

    #[python_capi::function]
    fn check_out(target: Ref, number: Instance<u8>) -> String {
        format!("{}~{}", target.0, number.0)
    }
    run(
        crate::exports!(check_out),
        "same(check_out('main', 2), 'main~2')",
    );
}
