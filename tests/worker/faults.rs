//! Jobs that crash, hang or take too much memory.

use std::thread;
use std::time::Duration;

use crate::setup::*;

#[test]
fn a_crash_gives_its_status_and_line_and_runs_once() {
    let pool = builder().build().unwrap();
    let (first, folder) = (pid(&pool), Folder::new());
    let log = folder.literal("log");
    let code = format!("with open({log}, 'a') as log: log.write('ran')\nsegfault()");
    let parts = [
        "during the job \"run\"",
        "line 5 in segfault",
        "line 2 in <module>",
    ];
    let error = fails(run(&pool, &code), ErrorKind::Crashed, &parts);
    assert_contains(details(&error).traceback().unwrap(), &parts[1..]);
    #[cfg(unix)]
    {
        use std::os::unix::process::ExitStatusExt;
        assert_eq!(
            details(&error).status().unwrap().signal(),
            Some(libc::SIGSEGV)
        );
        assert_contains(&error.to_string(), &["SIGSEGV"]);
    }
    assert!(!is_running(first));

    for status in [0, 7] {
        let error = fails(
            run(&pool, &format!("os._exit({status})")),
            ErrorKind::Crashed,
            &[],
        );
        assert_eq!(details(&error).status().unwrap().code(), Some(status));
        assert_eq!(details(&error).traceback(), None);
    }
    assert_ne!(pid(&pool), first);
    assert_eq!(folder.read("log"), "ran");
}

#[test]
fn a_time_limit_ends_what_no_exception_would() {
    let pool = builder()
        .timeout(Duration::from_millis(50))
        .build()
        .unwrap();
    let patient = pool.with_timeout(Duration::MAX);
    for code in [
        "while True:\n    try: time.sleep(600)\n    except: pass",
        "import itertools; sum(itertools.repeat(0))",
    ] {
        let worker = pid(&patient);
        fails(run(&pool, code), ErrorKind::TimedOut, &["\"run\"", "50ms"]);
        assert!(!is_running(worker));
    }
    run(&patient, "time.sleep(0.1)").unwrap();
}

#[test]
fn other_jobs_go_on() {
    let pool = builder().size(2).build().unwrap();
    let folder = Folder::new();
    let (began, go) = (folder.literal("began"), folder.literal("go"));
    thread::scope(|scope| {
        let other = scope.spawn(|| eval(&pool, &format!("touch({began}), wait_for({go}), 42")));
        wait_until(|| folder.has("began"));
        fails(run(&pool, "os.abort()"), ErrorKind::Crashed, &["line 1"]);
        assert_eq!(eval(&pool, "1 + 1"), "2");
        folder.touch("go");
        assert_eq!(other.join().unwrap(), "(None, None, 42)");
    });
}

#[test]
fn a_jobs_children_do_not_hide_its_death_and_end_with_it() {
    let pool = builder().build().unwrap();
    let child = start_child(&pool);
    fails(run(&pool, "os._exit(1)"), ErrorKind::Crashed, &[]);
    wait_until(|| !is_running(child));
}

#[test]
#[cfg_attr(windows, ignore = "Wine does not apply a job object's memory limit")]
fn memory_is_limited() {
    static FILL: Job<usize, usize> = Job::new("fill", |_, size| {
        Ok(std::hint::black_box(Vec::<u8>::with_capacity(size)).capacity())
    });
    let builder = builder_with(&[&FILL]).memory_limit(200 << 20);
    if support::EMULATOR.is_some() || !cfg!(target_os = "linux") {
        return support::skip("only Linux itself refuses the allocation");
    }
    // Rust prints as it aborts.
    support::in_fresh_process(|| {
        let pool = builder.build().unwrap();
        assert_eq!(eval(&pool, "len(bytes(20 << 20))"), (20 << 20).to_string());
        fails(
            run(&pool, "bytes(300 << 20)"),
            ErrorKind::Exception,
            &["MemoryError"],
        );
        fails(pool.run(&FILL, 300 << 20), ErrorKind::Crashed, &["SIGABRT"]);
        assert_eq!(pool.run(&FILL, 1 << 20).unwrap(), 1 << 20);
    });
}

mod once {
    use super::*;

    #[test]
    fn a_worker_that_died_idle_costs_no_job() {
        let pool = builder().build().unwrap();
        let first = pid(&pool);
        kill(first);
        wait_until(|| !is_running(first));
        assert_ne!(pid(&pool), first);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_worker_that_dies_before_it_reads_a_job_costs_none() {
        let pool = builder().build().unwrap();
        let first = pid(&pool);
        // SAFETY: it touches no memory.
        unsafe { libc::kill(first as i32, libc::SIGSTOP) };
        let state = |path: String| std::fs::read_to_string(path).unwrap();
        let is_stopped = |task: std::io::Result<std::fs::DirEntry>| {
            state(format!("{}/stat", task.unwrap().path().display())).contains(") T ")
        };
        wait_until(|| {
            std::fs::read_dir(format!("/proc/{first}/task"))
                .unwrap()
                .all(is_stopped)
        });
        let queued = pool.run_async(&PID, ());
        // The job is most likely in the channel by now. If not, the outcome is the same.
        thread::sleep(Duration::from_millis(50));
        kill(first);
        assert_ne!(support::block_on(queued).unwrap(), first);
    }

    #[test]
    #[cfg(unix)]
    fn a_host_that_ignores_its_children_still_sees_a_crash() {
        let builder = builder();
        support::in_fresh_process(|| {
            let pool = builder.build().unwrap();
            // SAFETY: this process has no other test.
            unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
            fails(
                run(&pool, "segfault()"),
                ErrorKind::Crashed,
                &["unknown status", "line 5"],
            );
            assert_eq!(eval(&pool, "1 + 1"), "2");
        });
    }
}
