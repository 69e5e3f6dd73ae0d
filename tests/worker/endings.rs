//! How workers end: with their pool, at their limit of jobs, and with their host.

use std::time::Duration;

use crate::setup::*;

/// Leaves a file open with its text in the buffer, and a callback that adds more.
fn leave_open(pool: &Pool, path: &str) {
    let code = format!(
        "import atexit; log = open({path}, 'a'); log.write('job,'); atexit.register(log.write, 'exit;')"
    );
    run(pool, &code).unwrap();
}

#[test]
fn a_dropped_pool_lets_its_workers_exit_as_python_would() {
    let pool = builder().grace_period(Duration::MAX).build().unwrap();
    let (worker, child, folder) = (pid(&pool), start_child(&pool), Folder::new());
    leave_open(&pool, &folder.literal("log"));
    let clone = pool.clone();
    drop(pool);
    assert_eq!(pid(&clone), worker);
    drop(clone);
    assert_eq!(folder.read("log"), "job,exit;");
    assert!(!is_running(worker));
    wait_until(|| !is_running(child));
}

#[test]
fn a_worker_exits_at_its_limit_of_jobs() {
    let builder = builder().max_jobs(2).grace_period(Duration::MAX);
    let (pool, folder) = (builder.build().unwrap(), Folder::new());
    let first = pid(&pool);
    leave_open(&pool, &folder.literal("log"));
    assert_eq!(folder.read("log"), "job,exit;");
    assert!(!is_running(first));
    let second = pid(&pool);
    assert_eq!(pid(&pool), second);
    assert!(!is_running(second));
}

#[test]
fn no_worker_outlives_a_host_that_is_killed() {
    let builder = builder().grace_period(Duration::MAX);
    let folder = Folder::new();
    let host = support::fresh().env("FOLDER", folder.0.path()).run(|| {
        let folder = std::path::PathBuf::from(std::env::var_os("FOLDER").unwrap());
        let [idle, busy] = [(); 2].map(|()| builder.clone().build().unwrap());
        let pids = [
            pid(&idle),
            start_child(&idle),
            pid(&busy),
            start_child(&busy),
        ];
        println!("{}", pids.map(|pid| pid.to_string()).join(" "));
        leave_open(&idle, &literal(&folder.join("log")));
        let began = folder.join("began");
        let code = format!(
            "import itertools; touch({}); sum(itertools.repeat(0))",
            literal(&began)
        );
        let _job = busy.run_async(&RUN, code);
        wait_until(|| began.exists());
        kill(std::process::id());
    });
    let Some(host) = host else { return };
    let pids = Vec::from_iter(host.stdout.split_whitespace().flat_map(str::parse));
    assert_eq!(pids.len(), 4, "{host}");
    wait_until(|| !pids.iter().copied().any(is_running));
    if cfg!(unix) {
        assert_eq!(folder.read("log"), "job,exit;");
    }
}

mod once {
    use super::*;

    #[test]
    fn what_has_not_ended_after_the_grace_period_is_killed() {
        let builder = builder().grace_period(Duration::from_millis(50));
        let [stuck, busy] = [(); 2].map(|()| builder.clone().build().unwrap());
        let (pids, folder) = ([pid(&stuck), pid(&busy)], Folder::new());
        run(&stuck, "import atexit; atexit.register(time.sleep, 600)").unwrap();
        let running = busy.run_async(&RUN, format!("hang({})", folder.literal("began")));
        let queued = busy.run_async(&PID, ());
        wait_until(|| folder.has("began"));
        drop((stuck, busy));
        assert!(!pids.into_iter().any(is_running));
        fails(
            support::block_on(running),
            ErrorKind::Other,
            &["pool was dropped"],
        );
        fails(
            support::block_on(queued),
            ErrorKind::Other,
            &["pool was dropped"],
        );
    }

    #[test]
    #[cfg(unix)]
    fn an_idle_worker_of_a_killed_host_has_the_grace_period() {
        let builder = builder();
        let folder = Folder::new();
        let host = support::fresh().env("FOLDER", folder.0.path()).run(|| {
            let folder = std::path::PathBuf::from(std::env::var_os("FOLDER").unwrap());
            let slow_exit = |grace_period, seconds| {
                let pool = builder.clone().grace_period(grace_period).build().unwrap();
                leave_open(&pool, &literal(&folder.join(format!("log{seconds}"))));
                run(&pool, &format!("atexit.register(time.sleep, {seconds})")).unwrap();
                println!("{}", pid(&pool));
                pool
            };
            let _pools = [slow_exit(Duration::MAX, 2), slow_exit(Duration::ZERO, 600)];
            kill(std::process::id());
        });
        let Some(host) = host else { return };
        let pids = Vec::from_iter(host.stdout.split_whitespace().flat_map(str::parse));
        assert_eq!(pids.len(), 2, "{host}");
        wait_until(|| !pids.iter().copied().any(is_running));
        assert_eq!(folder.read("log2"), "job,exit;");
    }

    #[test]
    fn a_job_may_end_within_the_grace_period() {
        let pool = builder().grace_period(Duration::MAX).build().unwrap();
        let folder = Folder::new();
        let (began, go) = (folder.literal("began"), folder.literal("go"));
        leave_open(&pool, &folder.literal("log"));
        let running = pool.run_async(&RUN, format!("touch({began}); wait_for({go})"));
        let queued = pool.run_async(&PID, ());
        wait_until(|| folder.has("began"));
        let dropping = std::thread::spawn(|| drop(pool));
        // This fails once the drop has begun.
        support::block_on(queued).unwrap_err();
        folder.touch("go");
        dropping.join().unwrap();
        support::block_on(running).unwrap();
        assert_eq!(folder.read("log"), "job,exit;");
    }

    #[test]
    #[cfg(unix)]
    fn a_fork_of_the_host_cannot_use_or_end_its_workers() {
        let builder = builder();
        support::in_process_that_forks(|| {
            let pool = builder.clone().build().unwrap();
            let worker = pid(&pool);
            // SAFETY: no other thread is at work, and the child ends below.
            let child = unsafe { libc::fork() };
            if child == 0 {
                let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                    fails(
                        pool.run(&PID, ()),
                        ErrorKind::Unsupported,
                        &["parent of a fork"],
                    );
                    drop(pool);
                    assert_ne!(pid(&builder.build().unwrap()), worker);
                }));
                support::exit_from_fork(checked.is_err().into());
            }
            support::wait_for_fork(child).unwrap();
            assert_eq!(pid(&pool), worker);
        });
    }

    #[test]
    #[cfg(unix)]
    fn a_fork_of_a_killed_host_keeps_no_worker_alive() {
        let builder = builder();
        if support::EMULATOR.is_some() {
            return support::skip("qemu 7.2 aborts in the child of a program with threads");
        }
        let host = support::fresh().run(|| {
            let pool = builder.build().unwrap();
            let worker = pid(&pool);
            // SAFETY: the child only closes its output, and sleeps until the test kills it.
            unsafe {
                let child = libc::fork();
                if child == 0 {
                    libc::close(1);
                    libc::close(2);
                    libc::sleep(100);
                    libc::_exit(0);
                }
                println!("{worker} {child}");
            }
            kill(std::process::id());
        });
        let Some(host) = host else { return };
        let pids = Vec::from_iter(host.stdout.split_whitespace().flat_map(str::parse));
        wait_until(|| !is_running(pids[0]));
        assert!(is_running(pids[1]));
        kill(pids[1]);
    }
}
