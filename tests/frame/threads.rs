//! Frames that belong to other threads.

use python_capi::ErrorKind;
use python_capi::frame::Locals;

use crate::{shown, support, with_scope};

const WAITER: &str = "
import threading
inside, leave = threading.Event(), threading.Event()
def wait():
    inside.set()
    leave.wait()
";

#[test]
fn a_running_call_is_followed_to_its_return_or_refused() {
    with_scope(|_, scope| {
        scope.run(WAITER)?;
        scope.run(
            "
def work(stage):
    global frame
    frame = here()
    wait()
    stage = 'done'
thread = threading.Thread(target=work, args=['waiting'])
thread.start()
inside.wait()
",
        )?;
        let frame = scope.eval("frame")?;
        let early = Locals::of(&frame);
        let while_running = early.as_ref().ok().map(|locals| shown(locals, "stage"));
        scope.run("leave.set(); thread.join()")?;
        let locals = if support::python().free_threaded {
            assert_eq!(early.unwrap_err().kind(), ErrorKind::Unsupported);
            Locals::of(&frame)?
        } else {
            assert_eq!(while_running.unwrap()?.unwrap(), "'waiting'");
            early?
        };
        assert_eq!(shown(&locals, "stage")?.unwrap(), "'done'");
        Ok(())
    });
}

#[test]
fn a_generator_that_is_resumed_elsewhere() {
    with_scope(|_, scope| {
        scope.run(WAITER)?;
        scope.run("def generate(stage):\n    stage = 1\n    wait()\n    stage = 2\n    yield\ngenerator = generate(0)")?;
        let locals = Locals::of(&scope.eval("generator.gi_frame")?)?;
        scope.run("thread = threading.Thread(target=next, args=[generator]); thread.start(); inside.wait()")?;
        let while_running = shown(&locals, "stage");
        scope.run("leave.set(); thread.join()")?;
        if support::python().free_threaded {
            assert!(
                while_running
                    .unwrap_err()
                    .to_string()
                    .contains("another thread may be running")
            );
        } else {
            assert_eq!(while_running?.unwrap(), "1");
        }
        assert_eq!(shown(&locals, "stage")?.unwrap(), "2");
        Ok(())
    });
}

#[test]
fn reading_races_with_resuming_finishing_and_clearing() {
    support::in_fresh_process(|| {
        crate::run(
            "
import threading, time
sys.setswitchinterval(1e-5)
def generate():
    for n in range(20):
        plain, captured = [n] * 3, [n] * 3
        lambda: captured
        yield
def churn():
    global frame
    # On a busy machine the reader seldom meets a generator that is suspended.
    deadline = time.monotonic() + 2
    while reads < (500 if time.monotonic() < deadline else 1):
        generator = generate()
        own = frame = generator.gi_frame
        for _ in generator:
            time.sleep(0)
        own.clear()
reads, frame = 0, generate().gi_frame
thread = threading.Thread(target=churn, daemon=True)
thread.start()
while thread.is_alive():
    try:
        found = [toolbox.frame_locals(frame), by_index(frame)]
    except RuntimeError as error:
        assert 'another thread' in str(error)
        continue
    for value in [one[name] for one in found for name in ('plain', 'captured') if name in one]:
        assert value == [value[0]] * 3
        reads += 1
assert reads
",
        );
    });
}

#[test]
fn a_suspended_frame_is_read_straight_after_the_heap_is_frozen() {
    support::in_fresh_process(|| {
        with_scope(|py, scope| {
            scope.run("def generate(stage): yield\ngenerator = generate(1)")?;
            let frame = scope.eval("generator.gi_frame")?;
            let freeze = py.import("gc")?.getattr("freeze")?;
            freeze.call(())?;
            let locals = Locals::of(&frame)?;
            freeze.call(())?;
            assert_eq!(locals.get(0)?.value().unwrap().extract::<i64>()?, 1);
            Ok(())
        });
    });
}
