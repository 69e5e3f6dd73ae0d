//! The extension file, in the interpreter's own executable.

use crate::support;

fn run(script: &str) {
    run_after("", script);
}

/// Runs `setup` before the import, and gives what was written to standard error.
fn run_after(setup: &str, script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    support::install_extension(folder.path(), "toolbox");
    let script = format!("{setup}\nimport math, sys, toolbox\n{script}");
    support::run(
        support::python()
            .command()
            .current_dir(&folder)
            .args(["-c", &script]),
    )
    .success()
    .stderr
}

#[test]
fn integrates_what_it_can_bind_and_refuses_the_rest() {
    run("
square = toolbox.native_square()
assert toolbox.integrate(square, 0, 2, 2) == 0.5 ** 2 + 1.5 ** 2
assert math.isclose(toolbox.integrate(square, 0, 3, n=200_000), 9)
assert not {'numba', 'ctypes'} & set(sys.modules)

from ctypes import CFUNCTYPE, c_double, c_int
Unary = CFUNCTYPE(c_double, c_double)
assert toolbox.integrate(Unary(lambda x: 2 * x), 1, 0, 4) == -1
for f, n, expected in [
    (math.sin, 1, TypeError),
    (CFUNCTYPE(c_int, c_int)(abs), 1, TypeError),
    (Unary(), 1, ValueError),
    (square, 0, ValueError),
    (Unary(lambda x: x / 0), 1, ZeroDivisionError),
]:
    try:
        toolbox.integrate(f, 0, 1, n)
    except expected:
        continue
    sys.exit(f'accepted {f} with n={n}')
");
}

#[test]
fn works_with_numba_both_ways() {
    if !support::python().has("numba") {
        return support::skip("it needs numba");
    }
    run("
square = toolbox.native_square()
from numba import njit
assert njit(lambda f, x: f(x) + 1)(square, 3.0) == 10
assert toolbox.integrate(njit(lambda x: 2 * x), 0, 1, 4) == 1
");
}

/// The thread's next call is refused. Printing that error as Python finalises could abort it.
#[test]
fn python_exits_while_a_thread_is_inside_a_callback() {
    let linger_after_the_last_callback = "
import atexit, time
class Lingers:
    def __del__(self): time.sleep(0.2)
atexit.register(lambda: atexit.register(id, Lingers()))";
    let script = "
import ctypes, threading
started = threading.Event()
callback = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(lambda x: started.set() or 0.0)
threading.Thread(target=toolbox.integrate, args=(callback, 0, 1, 10 ** 15), daemon=True).start()
started.wait()";
    for setup in ["", linger_after_the_last_callback] {
        assert_eq!(run_after(setup, script), "");
    }
}
