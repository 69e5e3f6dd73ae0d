//! Jobs that return, raise and panic.

use python_capi::{Exception, Library};

use crate::setup::*;

#[test]
fn a_worker_keeps_its_state_and_runs_the_chosen_python() {
    let pool = builder().env("COLOUR", "grün").build().unwrap();
    assert_ne!(pid(&pool), std::process::id());
    run(&pool, "answer = 6 * 7").unwrap();
    assert_eq!(eval(&pool, "answer, os.environ['COLOUR']"), "(42, 'grün')");
    let python = support::python();
    assert_eq!(eval(&pool, "sys.version_info[1]"), python.minor.to_string());
    if python.free_threaded {
        assert_eq!(eval(&pool, "sys._is_gil_enabled()"), "False");
    }
    assert_eq!(eval(&pool, "'PYTHON_CAPI_WORKER' in os.environ"), "False");
}

#[test]
fn an_exception_comes_back_whole_to_a_host_with_no_python() {
    let builder = builder();
    support::in_fresh_process(|| {
        let pool = builder.build().unwrap();
        let worker = pid(&pool);
        let code = "
class BadRow(ValueError): pass
def check():
    try:
        {}['key']
    except KeyError as error:
        raise BadRow('row 7: no key \\udc80') from error
check()";
        let error = fails(run(&pool, code), ErrorKind::Exception, &[]);
        let failure = details(&error);
        assert_eq!(error.to_string(), "BadRow: row 7: no key \\udc80");
        assert_eq!(failure.class_name(), Some("BadRow"));
        assert_eq!(failure.message(), Some("row 7: no key \\udc80"));
        assert_eq!(failure.status(), None);
        let parts = ["KeyError: 'key'", "direct cause", "line 7, in check"];
        assert_contains(failure.traceback().unwrap(), &parts);
        assert_contains(&format!("{error:?}"), &parts);

        let exit = fails(run(&pool, "sys.exit()"), ErrorKind::Exception, &[]);
        assert_eq!(details(&exit).class_name(), Some("SystemExit"));
        assert_eq!(details(&exit).message(), Some(""));
        let long = run(&pool, "raise ValueError('é' * 2_000_000)");
        fails(
            long,
            ErrorKind::Exception,
            &["ValueError: éé", "more bytes"],
        );
        assert_eq!(pid(&pool), worker);

        // It could not choose now, had it loaded one.
        let other = python_capi::Finder::new().python("absent").find();
        fails(other, ErrorKind::NotFound, &[]);
        Library::find().unwrap();
    });
}

#[test]
fn a_hosts_python_catches_it_by_its_nearest_builtin_class() {
    let pool = builder().build().unwrap();
    Python::attach(|py| {
        for (code, class, text) in [
            (
                "int('x')",
                "ValueError",
                "invalid literal for int() with base 10: 'x'",
            ),
            (
                "class Odd(IndexError): pass\nraise Odd(1)",
                "IndexError",
                "Odd: 1",
            ),
            (
                "raise UnicodeDecodeError('a', b'', 0, 0, 'r')",
                "UnicodeError",
                "UnicodeDecodeError",
            ),
            ("sys.exit(3)", "RuntimeError", "SystemExit: 3"),
            (
                "class exec(BaseException): __module__ = 'builtins'\nraise exec('1/0')",
                "RuntimeError",
                "exec",
            ),
        ] {
            let error = run(&pool, code).unwrap_err();
            assert_eq!(error.traceback(py), details(&error).traceback().unwrap());
            let value = Error::other(error).value(py)?;
            assert_eq!(value.get_type()?.getattr("__name__")?.to_string(), class);
            assert!(value.to_string().starts_with(text), "{value}");
            assert_contains(&value.getattr("__cause__")?.to_string(), &["Traceback"]);
        }
        let pool = pool.with_timeout(std::time::Duration::from_millis(1));
        let late = run(&pool, "time.sleep(600)").unwrap_err();
        assert!(late.is(py, Exception::TimeoutError));
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_panic_and_a_rust_error_cost_no_worker() {
    static FAIL: Job<bool, ()> = Job::new("fail", |_, panics| match panics {
        // This skips the hook, which would print.
        true => std::panic::resume_unwind(Box::new("no such row")),
        false => Err(Error::other("bad table").with_cause(Error::other("bad page"))),
    });
    let pool = builder_with(&[&FAIL]).build().unwrap();
    let worker = pid(&pool);
    fails(
        pool.run(&FAIL, true),
        ErrorKind::Other,
        &["panicked: no such row"],
    );
    let error = fails(
        pool.run(&FAIL, false),
        ErrorKind::Other,
        &["bad table", "bad page"],
    );
    assert_eq!(details(&error).class_name(), None);
    assert_eq!(pid(&pool), worker);
}

#[test]
fn a_thread_of_a_job_runs_on_between_jobs() {
    let pool = builder().build().unwrap();
    let folder = Folder::new();
    let (go, done) = (folder.literal("go"), folder.literal("done"));
    let thread = format!("threading.Thread(target=lambda: (wait_for({go}), touch({done})))");
    run(&pool, &format!("import threading; {thread}.start()")).unwrap();
    folder.touch("go");
    wait_until(|| folder.has("done"));
}

#[test]
fn the_hosts_python_runs_while_an_attached_thread_waits() {
    let pool = builder().build().unwrap();
    let folder = Folder::new();
    let (asked, answered) = (folder.literal("asked"), folder.literal("answered"));
    Python::attach(|py| {
        let module = py.load_source("waiting", PRELUDE)?;
        let answer = format!("lambda: (wait_for({asked}), touch({answered}))");
        let builtins = py.import("builtins")?;
        let answer = builtins.call_method("eval", (answer, module.getattr("__dict__")?))?;
        let thread = py
            .import("threading")?
            .call_method("Thread", ((), answer))?;
        thread.call_method("start", ())?;
        run(&pool, &format!("touch({asked}); wait_for({answered})"))
    })
    .unwrap();
}
