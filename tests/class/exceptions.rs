//! Classes that extend a built-in exception.

use python_capi::{Error, Exception, Handle, Ref, Result, class, function};

use crate::{exports, run, run_alone, with};

pub struct BadRow {
    line: u32,
    detail: Option<Handle>,
}

#[class(extends = Exception::ValueError, subclass, module = "sample", get(line, detail), set(line, detail), traverse(detail))]
impl BadRow {
    #[python(new)]
    fn new(line: u32) -> Self {
        Self { line, detail: None }
    }

    fn __str__(&self) -> String {
        format!("bad row {}", self.line)
    }

    fn __getnewargs__(&self) -> (u32,) {
        (self.line,)
    }
}

pub struct BadCell {
    column: String,
}

#[class(extends = BadRow, frozen, module = "sample", get(column))]
impl BadCell {
    #[python(new)]
    fn new(line: u32, column: String) -> (Self, BadRow) {
        (Self { column }, BadRow::new(line))
    }

    fn __getnewargs__(&self, #[python(this)] row: &BadRow) -> (u32, &str) {
        (row.line, &self.column)
    }
}

#[function]
pub fn read(line: u32, #[python(default = None)] column: Option<String>) -> Result<()> {
    match column {
        Some(column) => Err(BadCell::new(line, column).into()),
        None => Err(BadRow::new(line).into()),
    }
}

#[function]
fn read_typed() -> Result<(), BadRow> {
    Err(BadRow::new(9))
}

const CAUGHT: &str = "
def caught(function, *args):
    try: function(*args)
    except BaseException as error: return error
";

#[test]
fn an_exception_with_fields_is_raised_and_caught_as_its_twin_is() {
    let script = "
class Twin(ValueError):
    def __init__(self, line): self.line = line
    def __str__(self): return f'bad row {self.line}'
def facts(base):
    class Plain(base): pass
    class Worded(base):
        def __init__(self, line): super().__init__('a message') if base is BadRow else ValueError.__init__(self, 'a message')
    def chained():
        try: 1 / 0
        except ZeroDivisionError as cause: raise base(3) from cause
    error = caught(chained)
    error.extra = 1
    return (error.args, str(error), error.line, type(error.__cause__), error.__traceback__.tb_lineno, error.extra,
        base(line=4).args, Plain(line=5).line, Plain(5).args, Worded(6).args, weakref.ref(error)() is error)
same(facts(BadRow), facts(Twin))

error = caught(read, 7)
same((type(error), error.line, error.args, repr(error)), (BadRow, 7, (7,), 'BadRow(7)'))
error = caught(read, 7, 'name')
same((type(error).__mro__[:3], error.column, str(error), error.args), ((BadCell, BadRow, ValueError), 'name', 'bad row 7', (7, 'name')))
same(caught(read_typed).line, 9)
try: 1 / 0
except ZeroDivisionError: same(type(caught(read, 1).__context__), ZeroDivisionError)
raises(TypeError, 'not safe', ValueError.__new__, BadRow)
raises(TypeError, 'missing required', BadRow)
";
    run(
        exports!(BadRow, BadCell, read, read_typed),
        &[CAUGHT, script].concat(),
    );
}

#[test]
fn rust_reads_the_fields_back_from_an_error() {
    // It is made with no token, on any thread.
    let made = std::thread::spawn(|| Error::from(BadRow::new(2)))
        .join()
        .unwrap();
    with(exports!(BadCell), |scope| {
        let py = scope.py;
        let raised = scope.run("raise BadCell(5, 'x')").unwrap_err();
        for (error, line) in [(&made, 2), (&raised, 5)] {
            assert_eq!(error.value(py)?.extract::<Ref<BadRow>>()?.line, line);
            assert!(
                error.is(py, Exception::ValueError) && error.is_instance(&py.class::<BadRow>()?)
            );
        }
        assert!(made.value(py)?.extract::<Ref<BadCell>>().is_err());
        Ok(())
    });
    assert_eq!(made.to_string(), "BadRow: bad row 2");
}

#[test]
fn an_exception_pickles_with_its_fields_attributes_and_arguments() {
    let script = "
sys.modules['sample'] = module
for error in (caught(read, 7), caught(read, 7, 'name'), BadRow(line=1)):
    error.line, error.extra = 8, [1]
    copies = [pickle.loads(pickle.dumps(error, protocol)) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
    for other in (*copies, copy.copy(error), copy.deepcopy(error)):
        same((type(other), other.line, other.args, vars(other)), (type(error), 8, error.args, {'extra': [1]}))
raises(TypeError, '__getnewargs__', pickle.dumps, OnOSError(1))
";
    run_alone(
        exports!(BadRow, BadCell, OnOSError, read),
        &[CAUGHT, script].concat(),
    );
}

#[test]
fn cycles_and_long_chains_of_exceptions_are_freed() {
    let script = "
def by_field(error): error.detail = error
def by_attribute(error): error.extra = error
def by_arguments(error): error.args = (error,)
def by_traceback(error):
    try: raise error
    except BadRow: pass
class Sub(BadRow): pass
for make in (lambda: BadRow(1), lambda: BadCell(1, 'a'), lambda: Sub(1)):
    for tie in (by_field, by_attribute, by_arguments, by_traceback):
        error = make()
        tie(error)
        reference = weakref.ref(error)
        del error
        gc.collect()
        assert reference() is None, tie
last = BadRow(0)
reference = weakref.ref(last)
gc.disable()
for _ in range(30_000):
    error = BadRow(0)
    error.__context__, last = last, error
del error, last
assert reference() is None
";
    run_alone(exports!(BadRow, BadCell), script);
}

macro_rules! exceptions {
    ($($name:ident: $base:ident,)*) => {
        $(struct $name(String);

        #[class(extends = Exception::$base, frozen, subclass)]
        impl $name {
            #[python(new)]
            fn new(#[python(args)] rest: Vec<python_capi::Object<'_>>) -> Self {
                Self(format!("{rest:?}"))
            }

            fn given(&self) -> &str {
                &self.0
            }
        })*

        /// These have fields of their own, or ways of their own to make and free an instance.
        #[test]
        fn each_kind_of_built_in_exception_can_be_extended() {
            let script = "
for cls in [value for name, value in list(vars().items()) if name.startswith('On')]:
    for cls in (cls, type('Sub', (cls,), {})):
        for given in [(), (3,), (2, 'gone'), ('a', 1, 2)]:
            def fail(): raise cls(*given)
            error = caught(fail)
            same((type(error), error.args, error.given()), (cls, given, repr(list(given))))
            str(error), repr(error)
            error.own = error
    gc.collect()
same((OnSystemExit(3).code, OnStopIteration(3).value), (3, 3))
";
            run_alone(exports!($($name),*), &[CAUGHT, script].concat());
        }
    };
}

exceptions! {
    OnBaseException: BaseException,
    OnOSError: FileNotFoundError,
    OnKeyError: KeyError,
    OnSyntaxError: SyntaxError,
    OnImportError: ImportError,
    OnAttributeError: AttributeError,
    OnSystemExit: SystemExit,
    OnStopIteration: StopIteration,
    OnUnicodeError: UnicodeDecodeError,
}

#[test]
fn a_built_in_base_reads_only_the_arguments_that_are_surely_its_own() {
    let script = "
import traceback
def fields(error, *names): return [getattr(error, name) for name in names], error.args, str(error)

class Twin(FileNotFoundError): pass
class Later(OnOSError):
    def __init__(self, *given): super().__init__(2, 'gone', 'f')
names = 'errno', 'strerror', 'filename', 'filename2'
same(fields(OnOSError(2, 'gone'), *names), fields(Twin(2, 'gone'), *names))
same(fields(OnOSError(2, 'gone', 'f'), *names)[::2], fields(Twin(2, 'gone', 'f'), *names)[::2])
same(fields(Later(), *names), fields(Twin(2, 'gone', 'f'), *names))
class Worded(OnOSError):
    def __init__(self, status, reason): super().__init__(f'status {status}')
same(fields(Worded(404, 'absent'), *names), fields(Twin('status 404'), *names))
same(fields(OnOSError('path', 7), *names), ([None] * 4, ('path', 7), repr(('path', 7))))
same(OnOSError(2, 'gone', 3).filename, None)

names, place = ('msg', 'filename', 'lineno'), ('f', 1, 2, 'text')
same(fields(OnSyntaxError('bad', place), *names), fields(SyntaxError('bad', place), *names))
for source in ('a +b', 'x = = 10'):
    error = OnSyntaxError('bad', source)
    same(fields(error, *names), (['bad', None, None], ('bad', source), 'bad'))
    traceback.format_exception(type(error), error, None)
";
    run(exports!(OnOSError, OnSyntaxError), script);
}

#[test]
fn threads_raise_share_and_collect_exceptions() {
    let script = "
shared = [caught(read, 0)]
def work():
    for line in range(300):
        other, shared[0] = shared[0], caught(read, line, 'a')
        other.detail = other
        other.line += 1
        if line % 50 == 0: gc.collect()
in_threads(4, work)
";
    run(exports!(read), &[CAUGHT, script].concat());
}
