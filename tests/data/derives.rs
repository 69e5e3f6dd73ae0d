//! `#[derive(FromPython, IntoPython)]`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use python_capi::types::List;
use python_capi::{Exception, FromPython, Handle, IntoPython, Object, Result};

use crate::{assert_says, is_spelled, read, support, with};

#[derive(FromPython, IntoPython)]
struct Row<'py> {
    name: String,
    #[python(default)]
    count: u32,
    extra: Object<'py>,
}

#[derive(Clone, Debug, FromPython, IntoPython, PartialEq)]
struct Options {
    #[python(name = "max-size", default = 10)]
    max_size: u8,
    #[python(default)]
    r#type: Option<Id>,
}

#[derive(Clone, Debug, FromPython, IntoPython, PartialEq)]
struct Id(u32);

#[derive(Clone, Debug, FromPython, IntoPython, PartialEq)]
struct Span<T>(T, T);

#[derive(Clone, Debug, FromPython, IntoPython, PartialEq)]
enum Input {
    #[python(name = "it's all")]
    All,
    Text(String),
    Range(u32, u32),
    Ids(Vec<u32>),
    Near {
        x: f64,
    },
}

#[derive(Clone, Debug, FromPython, IntoPython, PartialEq)]
enum Json {
    Null(()),
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    Map(BTreeMap<String, Json>),
    List(Vec<Self>),
}

#[derive(FromPython, IntoPython)]
struct Link {
    next: Option<Box<Link>>,
}

#[test]
fn a_struct_is_read_from_a_mapping_or_attributes_and_becomes_a_dict() {
    let setup = "
extra = object()
fields = {'name': 'lamp', 'extra': extra, 'unknown': 1}
Record = dataclasses.make_dataclass('Record', fields)
lenient = collections.defaultdict(lambda: 5, fields)
";
    with(setup, |s| {
        for source in [
            "fields",
            "lenient",
            "types.MappingProxyType(fields)",
            "Record(**fields)",
            "types.SimpleNamespace(**fields)",
        ] {
            let row: Row<'_> = read(s, source)?;
            assert!(row.extra.is(&s.eval("extra")?));
            s.set("made", row)?;
            s.run("assert [*made.items()] == [('name', 'lamp'), ('count', 0), ('extra', extra)]")?;
        }
        s.run("assert lenient == fields")?;
        let named = read::<Row<'_>>(
            s,
            "collections.namedtuple('N', 'extra count name')(0, 3, '')",
        )?;
        assert_eq!(named.count, 3);
        Ok(())
    });
}

#[test]
fn each_shape_survives_the_trip() {
    with("", |s| {
        let options = Options {
            max_size: 3,
            r#type: Some(Id(4)),
        };
        is_spelled(s, options, "{'max-size': 3, 'type': 4}")?;
        let defaults = Options {
            max_size: 10,
            r#type: None,
        };
        assert_eq!(read::<Options>(s, "{}")?, defaults);
        assert_eq!(
            read::<Options>(s, "types.SimpleNamespace(type=None)")?,
            defaults
        );
        is_spelled(s, Span(Id(1), Id(2)), "1, 2")?;
        is_spelled(s, Input::All, "\"it's all\"")?;
        is_spelled(s, Input::Text("All".to_owned()), "'All'")?;
        is_spelled(s, Input::Range(1, 2), "1, 2")?;
        is_spelled(s, Input::Ids(vec![1, 2, 3]), "[1, 2, 3]")?;
        is_spelled(s, Input::Near { x: 0.5 }, "{'x': 0.5}")
    });
}

fn json(random: &mut fastrand::Rng, depth: u8) -> Json {
    let length = random.usize(..4);
    match random.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => Json::Null(()),
        1 => Json::Bool(random.bool()),
        2 => Json::Integer(random.i64(..)),
        3 => Json::Float(random.i8(..).into()),
        4 => Json::Text(random.char(..).into()),
        5 | 6 => Json::List((0..length).map(|_| json(random, depth - 1)).collect()),
        _ => Json::Map(
            (0..length)
                .map(|key| (key.to_string(), json(random, depth - 1)))
                .collect(),
        ),
    }
}

#[test]
fn a_recursive_enum_survives_the_trip_on_several_threads() {
    std::thread::scope(|scope| {
        for seed in 0..4 {
            scope.spawn(move || {
                let mut random = fastrand::Rng::with_seed(seed);
                with("import json", |s| {
                    for value in (0..50).map(|_| json(&mut random, 4)) {
                        s.set("value", value.clone())?;
                        assert_eq!(read::<Json>(s, "json.loads(json.dumps(value))")?, value);
                    }
                    Ok(())
                });
            });
        }
    });
}

#[test]
fn an_error_names_the_field_or_why_each_variant_did_not_fit() {
    #[derive(IntoPython)]
    struct Job {
        limits: Span<Duration>,
    }
    with("", |s| {
        let rows = |source| read::<Vec<Row<'_>>>(s, source);
        assert_says(
            rows("[{'name': 1}]"),
            "TypeError: expected a str, got int at [0]['name']",
        );
        assert_says(
            rows("[types.SimpleNamespace(name='', count=-1)]"),
            "got -1 at [0].count",
        );
        assert_says(
            rows("[{'name': '', 'count': None}]"),
            "got NoneType at [0]['count']",
        );
        assert_says(
            rows("[{'name': ''}]"),
            "expected the key 'extra' of Row, got dict without it at [0]",
        );
        assert_says(
            rows("[5]"),
            "expected the attribute 'name' of Row, got int without it",
        );
        assert_says(
            read::<Options>(s, "5"),
            "expected a mapping or an object with a field of Options, got int",
        );
        assert_says(read::<Span<u8>>(s, "1, 2, 3"), "a tuple of 2 items, got 3");
        assert_eq!(
            read::<Vec<Input>>(s, "[[1, -2]]").unwrap_err().to_string(),
            "TypeError: expected a variant of Input, got list (\
             as All, TypeError: expected a str, got list; \
             as Text, TypeError: expected a str, got list; \
             as Range, OverflowError: expected an integer that fits in u32, got -2 at [1]; \
             as Ids, OverflowError: expected an integer that fits in u32, got -2 at [1]; \
             as Near, TypeError: expected the attribute 'x' of Input::Near, got list without it) at [0]"
        );
        let job = Job {
            limits: Span(Duration::ZERO, Duration::MAX),
        };
        assert_says(job.into_python(s.py), "at ['limits'][1]");
        Ok(())
    });
}

#[test]
fn an_exception_that_is_no_refusal_ends_the_search() {
    #[derive(FromPython)]
    #[expect(dead_code, reason = "only the variant matters")]
    enum Either {
        Point {
            #[python(default)]
            x: u8,
        },
        Other(Handle),
    }
    let setup = "
class Failing:
    def __init__(self, error): self.error = error
    @property
    def x(self): raise self.error
";
    with(setup, |s| {
        for refusal in ["TypeError", "KeyError", "AttributeError"] {
            assert!(matches!(
                read(s, &format!("Failing({refusal})"))?,
                Either::Other(_)
            ));
        }
        for fault in ["KeyboardInterrupt", "MemoryError", "ZeroDivisionError"] {
            assert_says(read::<Either>(s, &format!("Failing({fault})")), fault);
        }
        Ok(())
    });
}

#[test]
fn a_value_that_contains_itself_is_refused() {
    let setup = "
ring, loop, chain = {}, [], None
ring['next'] = ring
loop.append(loop)
for _ in range(200): chain = {'next': chain}
";
    with(setup, |s| {
        for error in [read::<Link>(s, "ring").err(), read::<Json>(s, "loop").err()] {
            let error = error.unwrap();
            assert!(error.is(s.py, Exception::RecursionError));
            assert!(error.to_string().ends_with("or contains itself"), "{error}");
        }
        assert!(
            read::<Link>(s, "chain")?
                .into_python(s.py)?
                .eq(s.eval("chain")?)?
        );
        let long = (0..1100).fold(None, |next, _| Some(Box::new(Link { next })));
        assert_says(long.into_python(s.py), "RecursionError");
        Ok(())
    });
    // The size of threads' stacks is a setting of the whole process.
    support::in_fresh_process(|| {
        with(setup, |s| {
            let function = s.py.function("f").build(|_, (_,): (Json,)| Ok(()))?;
            s.set("f", function)?;
            s.run("import concurrent.futures, threading\nthreading.stack_size(256 << 10)")?;
            let error =
                s.repr("concurrent.futures.ThreadPoolExecutor().submit(f, loop).exception()")?;
            assert!(error.starts_with("RecursionError"), "{error}");
            Ok(())
        });
    });
}

#[test]
fn lifetimes_and_parameters_keep_their_meaning() {
    #[derive(FromPython, IntoPython)]
    struct Live<'a, 'b, T, const N: usize>
    where
        T: Copy,
    {
        text: Cow<'a, str>,
        list: List<'b>,
        #[python(default)]
        item: T,
        items: [T; N],
    }
    #[derive(IntoPython)]
    struct Borrowed<'a> {
        text: &'a str,
    }
    with("", |s| {
        let live: Live<'static, '_, u16, 1> = read(s, "{'text': 'a', 'list': [], 'items': [2]}")?;
        live.list.append(1)?;
        let made = live.into_python(s.py)?;
        assert_eq!(
            made.repr()?,
            "{'text': 'a', 'list': [1], 'item': 0, 'items': [2]}"
        );
        let outlives_the_text = Borrowed {
            text: &String::from("b"),
        }
        .into_python(s.py)?;
        assert_eq!(outlives_the_text.repr()?, "{'text': 'b'}");
        Ok(())
    });
}

fn stub(py: python_capi::Python<'_>) -> Result<String> {
    let module = py
        .import("types")?
        .call_method("ModuleType", ("derived",))?;
    py.function("row")
        .add_to(&module, |_, (it,): (Row<'_>,)| Ok(it))?;
    py.function("rows")
        .add_to(&module, |_, (it,): (Vec<Row<'_>>,)| Ok(it))?;
    py.function("options")
        .add_to(&module, |_, (it,): (Options,)| Ok(it))?;
    py.function("choose")
        .add_to(&module, |_, (it,): (Input,)| Ok(it))?;
    py.function("span")
        .add_to(&module, |_, (it,): (Span<Id>,)| Ok(it))?;
    py.function("json")
        .add_to(&module, |_, (it,): (Json,)| Ok(it))?;
    py.function("link")
        .add_to(&module, |_, (it,): (Link,)| Ok(it))?;
    python_capi::stub(&module)
}

#[test]
fn a_stub_has_the_fields_and_the_variants() {
    let stub = support::attached::attach(stub);
    assert_eq!(stub, include_str!("derived.pyi"), "\n{stub}");
}

mod once {
    use std::process::Command;

    use crate::support;

    const SCRIPT: &str = "\
import dataclasses
import derived

@dataclasses.dataclass
class Record:
    name: str
    extra: int

derived.row(Record('a', 1))['name'].upper()
derived.row({'name': 'a', 'extra': 1})['count'].bit_length()
derived.options({})['max-size'].bit_length()
derived.row(5)
derived.row({})['unknown']
derived.choose(0.5)
";

    #[test]
    fn mypy_checks_calls_against_the_stub() {
        let Some(mypy) = support::tool("mypy") else {
            return;
        };
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(
            folder.path().join("derived.pyi"),
            include_str!("derived.pyi"),
        )
        .unwrap();
        std::fs::write(folder.path().join("script.py"), SCRIPT).unwrap();
        let mut command = Command::new(mypy);
        command.args(["--strict", "--config-file=", "derived.pyi", "script.py"]);
        let output = support::run(command.current_dir(folder.path()));
        let places = output
            .stdout
            .lines()
            .filter_map(|line| Some(line.split_once(": error: ")?.0));
        assert_eq!(
            Vec::from_iter(places),
            ["script.py:12", "script.py:13", "script.py:14"],
            "{output}"
        );
    }
}
