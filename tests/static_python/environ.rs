//! Python sees the process's variables as they are, whoever has changed them, and whenever.

use std::env;

use python_capi::Library;

use crate::support::{attached, in_fresh_process, python, skip};

/// Sets enough variables that the C library moves its array, and then `name`.
fn set(name: &str, value: &str) {
    // SAFETY: each test has a process of its own, whose other thread only waits for it.
    unsafe {
        (0..100).for_each(|index| env::set_var(format!("{name}_{index}"), "padding"));
        env::set_var(name, value);
    }
}

#[test]
fn a_variable_set_between_finding_and_starting_is_seen() {
    in_fresh_process(|| {
        set("EARLY", "1");
        Library::find().unwrap();
        set("LATE", "2");
        attached::run("import os; assert (os.environ['EARLY'], os.environ['LATE']) == ('1', '2')");
    });
}

#[test]
fn a_child_inherits_what_was_set_after_the_start() {
    in_fresh_process(|| {
        attached::run("import os, subprocess, sys; os.environ['BY_PYTHON'] = '1'");
        set("BY_RUST", "2");
        attached::run(
            r#"
check = ['/bin/sh', '-c', 'test "$BY_PYTHON$BY_RUST" = 12']
subprocess.run(check, check=True)
if sys.version_info >= (3, 13):
    subprocess.run(check, check=True, close_fds=False)
    for spawn in os.posix_spawn, os.posix_spawnp:
        assert os.waitpid(spawn(check[0], check, None), 0)[1] == 0
        assert os.waitpid(spawn(check[0], check, {}), 0)[1] != 0"#,
        );
    });
}

#[test]
fn reload_environ_sees_the_hosts_changes() {
    if python().minor < 14 {
        return skip("it needs os.reload_environ");
    }
    in_fresh_process(|| {
        set("REMOVED", "1");
        attached::run("import os; os.putenv(b'RAW', b'\\xff=')");
        set("ADDED", "2");
        // SAFETY: as in `set`.
        unsafe { env::remove_var("REMOVED") };
        attached::run(
            r"
assert 'REMOVED' in os.environ and 'ADDED' not in os.environ
os.reload_environ()
assert 'REMOVED' not in os.environ and os.environ['ADDED'] == '2'
assert os.environb[b'RAW'] == b'\xff='",
        );
    });
}
