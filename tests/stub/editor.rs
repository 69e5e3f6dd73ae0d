//! `examples/editor`, driven through its standard input.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::support;

fn shipped_plugins() -> PathBuf {
    support::root()
        .join("examples")
        .join("editor")
        .join("plugins")
}

struct Editor {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Editor {
    fn start(folder: &Path, seconds: &str) -> Self {
        let mut command = Command::new(support::example("editor"));
        command
            .arg(folder)
            .arg(seconds)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        Self { process, output }
    }

    /// What the commands print. The reply to an unknown command marks the end.
    fn ask(&mut self, commands: &str) -> String {
        writeln!(self.process.stdin.as_ref().unwrap(), "{commands}\nEND").unwrap();
        let lines = (&mut self.output).lines().map(Result::unwrap);
        let reply = lines.take_while(|line| !line.starts_with("error: \"END\" is unknown"));
        reply.map(|line| line + "\n").collect()
    }

    fn finish(mut self) {
        assert!(self.process.wait().unwrap().success());
    }
}

/// A failed test must not leave a plugin spinning.
impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.process.kill();
    }
}

/// Repeats `attempt` with a longer time limit until it says that its plugins had the time to begin.
fn with_growing_limits(folder: &Path, attempt: impl Fn(&mut Editor) -> bool) {
    let has_sufficed = ["0.02", "0.1", "0.5", "2", "8"].into_iter().any(|seconds| {
        let mut editor = Editor::start(folder, seconds);
        let had_time = attempt(&mut editor);
        editor.finish();
        had_time
    });
    assert!(has_sufficed);
}

#[test]
fn the_shipped_plugins_edit_and_a_failure_changes_nothing() {
    let mut editor = Editor::start(&shipped_plugins(), "600");
    let reply = editor.ask("append 4\r\nappend 21\nrun sort\nrun double\nshow");
    assert_eq!(
        reply,
        "[sort] sorted 2 lines\nsort: done\ndouble: done\n1 42\n2 8\n"
    );
    let reply = editor.ask("append fig\nrun double\nshow");
    assert!(
        reply.contains("document[index] = str(2 * int(line))"),
        "{reply}"
    );
    assert!(
        reply.ends_with("'fig'\ndouble: failed\n1 42\n2 8\n3 fig\n"),
        "{reply}"
    );
    let reply = editor.ask("run ../sort");
    assert!(
        reply.starts_with("error: \"../sort\" is not among the plugins ["),
        "{reply}"
    );
    editor.finish();
}

#[test]
fn a_plugin_is_reloaded_when_its_text_changes() {
    let folder = tempfile::tempdir().unwrap();
    let save = |source: &str| fs::write(folder.path().join("json.py"), source).unwrap();
    let counting = "import itertools, json, sys\nruns = itertools.count(1)\n\
        def run(document): print(json.dumps(next(runs)), '\\udc80', file=sys.stderr)\n";
    let mut editor = Editor::start(folder.path(), "600");
    assert_eq!(editor.ask("plugins"), "\n");
    save(counting);
    assert_eq!(
        editor.ask("plugins\nrun json\nrun json"),
        "json\n[json] 1 \\udc80\njson: done\n[json] 2 \\udc80\njson: done\n"
    );
    save("def run(:");
    assert!(editor.ask("run json").contains("SyntaxError"));
    save(&format!(
        "\u{feff}{}",
        counting.replace("(1)", "(7)").replace('\n', "\r\n")
    ));
    assert_eq!(editor.ask("run json"), "[json] 7 \\udc80\njson: done\n");
    save("import sys\ndef run(document): sys.exit(3)");
    assert!(
        editor
            .ask("run json")
            .ends_with("SystemExit: 3\njson: failed\n")
    );
    save(
        "def hold(d):\n with d.transaction(): d.append('x'); yield\n\
        def run(document): global held; held = hold(document); next(held)",
    );
    assert_eq!(
        editor.ask("run json\nshow"),
        "json: done\njson: its open transaction was rolled back\n"
    );
    editor.finish();
}

/// Wherever the timeout strikes, even during loading, both lines of a pair are there or neither is.
#[test]
fn a_timeout_never_leaves_half_a_transaction() {
    let folder = tempfile::tempdir().unwrap();
    let source = "
def run(document):
    while True:
        with document.transaction():
            document.lines = ['first']
            with document.transaction():
                sum(n for n in range(20))
            document.append('second')
";
    fs::write(folder.path().join("spin.py"), source).unwrap();
    with_growing_limits(folder.path(), |editor| {
        let mut pairs = 0;
        for round in 0..20 {
            // An import that is interrupted may print a warning first.
            let reply = editor.ask("run spin");
            assert!(reply.contains("spin: stopped after "), "{reply}");
            match editor.ask("show").as_str() {
                "" if round >= 5 && pairs == 0 => return false,
                "" => assert_eq!(pairs, 0),
                "1 first\n2 second\n" => pairs += 1,
                half => panic!("{half}"),
            }
        }
        true
    });
}

#[test]
fn an_async_plugin_is_awaited() {
    let mut editor = Editor::start(&shipped_plugins(), "600");
    let reply = editor.ask("append fig\nappend pear\nrun shout\nshow");
    assert_eq!(reply, "shout: done\n1 FIG\n2 PEAR\n");
    editor.finish();
}

#[test]
fn an_async_plugin_that_waits_or_spins_is_stopped_and_rolled_back() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, body: &str| {
        let source = format!(
            "async def run(document):
    import asyncio
    with document.transaction():
        document.append('{name}')
        print('begun')
        {body}"
        );
        fs::write(folder.path().join(format!("{name}.py")), source).unwrap();
    };
    save("waits", "await asyncio.sleep(3600)");
    save("spins", "while True: pass");
    save("ends", "await asyncio.sleep(0)");
    with_growing_limits(folder.path(), |editor| {
        let is_stopped_inside = |name| {
            let reply = editor.ask(&format!("run {name}"));
            assert!(
                reply.contains(&format!("{name}: stopped after ")),
                "{reply}"
            );
            assert_eq!(editor.ask("show"), "");
            reply.contains(&format!("[{name}] begun\n"))
        };
        // The first run also has to start the event loop.
        let [_, waits, spins] = ["waits", "waits", "spins"].map(is_stopped_inside);
        waits && spins && editor.ask("run ends\nshow") == "[ends] begun\nends: done\n1 ends\n"
    });
}

#[test]
fn the_shipped_stub_is_current() {
    let output = support::run(Command::new(support::example("editor")).arg("--stub")).success();
    assert_eq!(
        output.stdout,
        fs::read_to_string(shipped_plugins().join("editor.pyi")).unwrap()
    );
}
