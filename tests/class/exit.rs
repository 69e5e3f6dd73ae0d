//! A reference that the collector cannot see loses nothing when Python is really finalised.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use python_capi::{Handle, IntoPython, Object, Python, Result};

use crate::support;

const OPEN_FILES: &str = "
import csv, gzip, shelve, tempfile
def function(line): return line
text = open('text', 'w'); text.write('row')
table = csv.writer(open('table', 'w', newline='')); table.writerow(['row'])
packed = gzip.open('packed', 'wt'); packed.write('row')
shelf = shelve.open('shelf', writeback=True); shelf['rows'] = []; shelf['rows'].append('row')
temporary = tempfile.NamedTemporaryFile(prefix='temporary', dir='.')
class Notes:
    def __del__(self): print('finalised', function('with globals'), flush=True)
notes = Notes()
";

/// Reads what [`OPEN_FILES`] left. `zlib` takes a stream that lacks its end.
const READ_FILES: &str = "
import shelve, zlib
stream = zlib.decompressobj(31)
packed = stream.decompress(open('packed', 'rb').read()).decode()
print(open('text').read(), open('table').read().strip(), packed, shelve.open('shelf')['rows'], stream.eof)
";
const WHOLE: &str = "row row row ['row'] True\n";

/// Runs `script` with `toolbox` in the interpreter's own executable, and gives its output.
fn python(folder: &Path, script: &str) -> String {
    let mut python = support::python().command();
    // Under that allocator, the child of a fork crashes plain 3.8 as it is finalised.
    let allocator = (support::python().minor != 8).then_some(("PYTHONMALLOC", "debug"));
    python.envs(allocator).current_dir(folder);
    let output = support::run(python.args(["-Wignore::ResourceWarning", "-c", script])).success();
    assert!(output.stderr.is_empty(), "{script}\n{output}");
    output.stdout
}

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    support::install_extension(folder.path(), "toolbox");
    folder
}

fn has_temporary(folder: &Path) -> bool {
    let mut names = fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().file_name());
    names.any(|name| name.to_string_lossy().starts_with("temporary"))
}

#[test]
fn an_extension_that_keeps_a_function_loses_none_of_its_globals() {
    for keep in [
        "toolbox.set_format(function)",
        "toolbox.patch(type('Patched', (), {}), 'method', function)",
        "toolbox.set_format(function); import gc; gc.freeze()",
    ] {
        let folder = folder();
        let output = python(folder.path(), &format!("import toolbox{OPEN_FILES}{keep}"));
        assert_eq!(output, "finalised with globals\n", "{keep}");
        assert_eq!(python(folder.path(), READ_FILES), WHOLE, "{keep}");
        assert!(!has_temporary(folder.path()));
    }
}

#[test]
fn an_extension_that_keeps_the_files_themselves_loses_none() {
    let folder = folder();
    let keep = "toolbox.set_format([text, table, packed, shelf, temporary])";
    python(folder.path(), &format!("import toolbox{OPEN_FILES}{keep}"));
    assert_eq!(python(folder.path(), READ_FILES), WHOLE);
    assert!(!has_temporary(folder.path()));
}

#[test]
fn a_value_is_dropped_before_the_file_that_it_writes_to_is_closed() {
    let folder = folder();
    let script = "
import toolbox
toolbox.set_format(lambda line: line.upper())
out = open('text', 'w')
journal = toolbox.Journal(out)
journal.note('row')
";
    python(folder.path(), script);
    let text = fs::read_to_string(folder.path().join("text")).unwrap();
    assert_eq!(text.trim_end(), "ROW");
}

const IDLE_THREADS: [&str; 2] = [
    "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()",
    "toolbox.in_background(int)",
];

#[test]
fn no_row_is_lost_beside_idle_threads() {
    for thread in IDLE_THREADS {
        for (kept, expected) in [
            ("function", WHOLE),
            ("[text, table, packed, shelf]", "row row row ['row']"),
        ] {
            let folder = folder();
            let script = format!(
                "import atexit; atexit.register(lambda: text.write('w'))\nimport toolbox{}{thread}\ntoolbox.set_format({kept})",
                OPEN_FILES.replace("text.write('row')", "text.write('ro')")
            );
            let output = python(folder.path(), &script);
            assert_eq!(output, "finalised with globals\n", "{thread} {kept}");
            let left = python(folder.path(), READ_FILES);
            assert!(left.starts_with(expected), "{thread} {kept}: {left}");
        }
    }
}

/// The collector finalises by age, or without the GIL by address. Of this many stacks of files, it
/// would close some from the inside, or before the last row is written.
#[test]
fn beside_idle_threads_files_are_closed_after_destructors_and_outermost_first() {
    let write = "
import gzip, io, toolbox
def function(line): return line
class Notes:
    def __del__(self):
        for file in outer: file.write('w')
inner = [open(f'packed{number}', 'wb') for number in range(40)]
outer = [io.TextIOWrapper(gzip.GzipFile(fileobj=file, mode='wb')) for file in inner]
for file in outer: file.write('ro')
notes = Notes()
class Unrelated(io.StringIO): pass
log = Unrelated()
toolbox.set_format(function)
";
    let read = "import gzip; print({gzip.open(f'packed{it}').read() for it in range(40)})";
    for thread in IDLE_THREADS {
        let folder = folder();
        python(folder.path(), &[write, thread].concat());
        assert_eq!(python(folder.path(), read), "{b'row'}\n", "{thread}");
    }
}

#[test]
fn a_file_that_is_closed_by_other_modules_finds_them_whole() {
    let store = "import os\ndef save(name, data):\n    os.write(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, 'O_BINARY', 0)), data)";
    let upload = "
import io, store
class Upload(io.BytesIO):
    def close(self): store.save('text', self.getvalue()), super().close()
";
    let sink = "
from store import save
class Sink:
    def write(self, data): save('packed', data)
    def flush(self): pass
";
    let write = "
import gzip, io, sink, toolbox, upload
def function(line): return line
text, packed = upload.Upload(), io.TextIOWrapper(gzip.GzipFile(fileobj=sink.Sink(), mode='wb'))
text.write(b'row'), packed.write('row')
toolbox.set_format(function)
";
    let read = "import gzip; print(open('text').read(), gzip.open('packed').read())";
    for thread in ["", IDLE_THREADS[0], IDLE_THREADS[1]] {
        let folder = folder();
        for (name, source) in [("store", store), ("upload", upload), ("sink", sink)] {
            fs::write(folder.path().join(format!("{name}.py")), source).unwrap();
        }
        python(folder.path(), &[write, thread].concat());
        assert_eq!(python(folder.path(), read), "row b'row'\n", "{thread}");
    }
}

/// A thread that calls `write` never gives up the lock of `busy`. Flushing that would hang or
/// abort, and so would the `__del__`.
const STUCK_FILE: &str = "
import _thread, io, threading
locked = threading.Event()
class Stuck(io.RawIOBase):
    def writable(self): return True
    def write(self, data): locked.set(), threading.Event().wait()
class Writes:
    def __del__(self): busy and busy.flush()
busy, writes = io.BufferedWriter(Stuck()), Writes()
def write(): busy.write(bytes(1 << 20))
";

#[test]
fn what_a_daemon_thread_has_locked_is_left_alone_as_in_plain_python() {
    let script = "threading.Thread(target=write, daemon=True).start(); locked.wait()";
    let folder = folder();
    for start in ["", "import toolbox"] {
        let output = python(folder.path(), &[start, STUCK_FILE, script].concat());
        assert_eq!(output, "");
    }
}

#[test]
fn a_rust_thread_that_is_stopped_while_it_writes_aborts_nothing() {
    let script = "
import toolbox
text = open('text', 'w'); text.write('row')
_thread.start_new_thread(toolbox.in_background, (write,))
locked.wait()
";
    let folder = folder();
    python(folder.path(), &[STUCK_FILE, script].concat());
    assert_eq!(fs::read(folder.path().join("text")).unwrap(), b"row");
}

#[cfg(unix)]
#[test]
fn the_child_of_a_fork_loses_nothing() {
    let folder = folder();
    let fork = "import os, toolbox\nif os.fork(): os._exit(os.wait()[1] and 1)";
    let keep = "toolbox.set_format([function, packed])";
    python(folder.path(), &format!("{fork}{OPEN_FILES}{keep}"));
    assert_eq!(python(folder.path(), READ_FILES), WHOLE);
}

struct Untraversed(#[allow(dead_code, reason = "it is only held")] Handle);

#[python_capi::class]
impl Untraversed {}

#[test]
fn no_holder_loses_a_file_when_a_program_finalises_python() {
    type Hold = for<'py> fn(Python<'py>, Handle) -> Result<Object<'py>>;
    let holders: [Hold; 4] = [
        |py, function| Untraversed(function).into_python(py),
        |py, function| py.capsule("function", function),
        |py, function| (py.function("f")).build(move |py, ()| Ok(function.clone_ref(py))),
        |py, function| {
            static KEPT: OnceLock<Handle> = OnceLock::new();
            KEPT.set(function).unwrap();
            py.none()
        },
    ];
    for index in 0..holders.len() {
        let folder = folder();
        let child = support::fresh().current_dir(folder.path());
        let Some(child) = child.env("HOLDER", index.to_string()).run(|| {
            let hold = holders[std::env::var("HOLDER").unwrap().parse::<usize>().unwrap()];
            Python::attach(|py| {
                py.run(OPEN_FILES)?;
                let holder = hold(py, py.eval("function")?.unbind())?;
                py.import("__main__")?.setattr("holder", holder)
            })
            .unwrap();
            // SAFETY: no thread is attached, and Python is not used again.
            #[allow(unsafe_code)]
            unsafe { Python::finalize() }.unwrap();
        }) else {
            return;
        };
        assert!(child.success().stdout.contains("finalised with globals"));
        assert_eq!(python(folder.path(), READ_FILES), WHOLE, "{index}");
    }
}
