//! Workers that cannot start, helpers, and programs that are replaced.

mod once {
    use std::env::consts::EXE_SUFFIX;
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::time::Duration;
    use std::{env, fs, thread};

    use python_capi::Finder;

    use crate::setup::*;

    /// Two jobs of the example `udf`, which serves as a helper. Their functions are the helper's.
    static LOAD: Job<Vec<OsString>, ()> = Job::new("load", |_, _| unreachable!());
    static IS_NATIVE: Job<(), bool> = Job::new("is_native", |_, ()| unreachable!());

    /// A folder from which a built program can be linked.
    fn beside(program: &Path) -> tempfile::TempDir {
        tempfile::tempdir_in(program.parent().unwrap()).unwrap()
    }

    #[test]
    fn the_reason_comes_at_once() {
        let absent = builder().size(2).python("absent-python").build();
        fails(
            absent,
            ErrorKind::NotFound,
            &["a worker could not start", "absent-python"],
        );
        let finder = Python::builder().finder(Finder::new().min_version(3, 99));
        fails(
            builder().python_builder(finder).build(),
            ErrorKind::NotFound,
            &["3.99"],
        );
        let absent = builder().executable("absent-helper").build();
        fails(absent, ErrorKind::Start, &["cannot run", "absent-helper"]);

        let with_setup = |code: &str| builder().setup(&RUN, code.to_owned());
        let parts = ["its set-up, the job \"run\", failed: ModuleNotFoundError"];
        let error = fails(
            with_setup("import absent").build(),
            ErrorKind::Start,
            &parts,
        );
        assert_eq!(details(&error).class_name(), Some("ModuleNotFoundError"));
        assert_contains(details(&error).traceback().unwrap(), &["line 1"]);
        let error = fails(
            with_setup("import os; os._exit(9)").build(),
            ErrorKind::Start,
            &[],
        );
        assert_eq!(details(&error).status().unwrap().code(), Some(9));
        let stuck = with_setup("while True: pass").start_timeout(Duration::from_millis(300));
        fails(stuck.build(), ErrorKind::Start, &["300ms", "start_timeout"]);
    }

    /// A pool whose workers log each start, and fail it while the file `broken` exists.
    fn breakable(size: usize) -> (Pool, Folder) {
        let (builder, folder) = (builder().size(size), Folder::new());
        let (log, broken) = (folder.literal("log"), folder.literal("broken"));
        let setup = format!(
            "{PRELUDE}\nwith open({log}, 'a') as log: log.write('.')\nassert not os.path.exists({broken})"
        );
        let pool = builder.setup(&RUN, setup).build().unwrap();
        fs::write(folder.0.path().join("log"), "").unwrap();
        folder.touch("broken");
        (pool, folder)
    }

    #[test]
    fn a_worker_that_cannot_start_is_not_restarted_in_a_loop() {
        let (pool, folder) = breakable(1);
        fails(run(&pool, "os._exit(1)"), ErrorKind::Crashed, &[]);
        let start = std::time::Instant::now();
        for outcome in pool.map(&PID, [(); 200]) {
            fails(outcome, ErrorKind::Start, &["AssertionError"]);
        }
        let starts = folder.read("log").len() as u64;
        assert!(
            (3..=3 + start.elapsed().as_secs()).contains(&starts),
            "{starts}"
        );
        fs::remove_file(folder.0.path().join("broken")).unwrap();
        wait_until(|| pool.run(&PID, ()).is_ok());
    }

    #[test]
    fn the_workers_that_are_left_take_the_jobs() {
        let (pool, folder) = breakable(2);
        fails(run(&pool, "os._exit(1)"), ErrorKind::Crashed, &[]);
        let start = std::time::Instant::now();
        for outcome in pool.map(&RUN, vec!["time.sleep(0.005)".to_owned(); 100]) {
            outcome.unwrap();
        }
        let starts = folder.read("log").len() as u64;
        assert!(
            (1..=3 + start.elapsed().as_secs()).contains(&starts),
            "{starts}"
        );
    }

    #[test]
    fn a_job_that_waits_gets_a_worker_once_one_can_start() {
        let (pool, folder) = breakable(2);
        fails(run(&pool, "os._exit(1)"), ErrorKind::Crashed, &[]);
        let first = pool.run_async(&RUN, format!("wait_for({})", folder.literal("go")));
        let second = pool.run_async(&RUN, format!("touch({})", folder.literal("go")));
        wait_until(|| folder.read("log").len() > 3);
        fs::remove_file(folder.0.path().join("broken")).unwrap();
        support::block_on(second).unwrap();
        support::block_on(first).unwrap();
    }

    #[test]
    fn no_job_fails_while_the_first_worker_of_a_mended_pool_starts() {
        let (pool, folder) = breakable(2);
        while folder.read("log").len() < 3 {
            run(&pool, "os._exit(1)").unwrap_err();
        }
        fs::remove_file(folder.0.path().join("broken")).unwrap();
        // The pause began before the last failure was reported.
        thread::sleep(Duration::from_millis(1100));
        for outcome in pool.map(&PID, [(); 20]) {
            outcome.unwrap();
        }
    }

    #[test]
    fn forgetting_serve_starts_no_process() {
        support::in_fresh_process(|| {
            fails(
                Pool::builder().build(),
                ErrorKind::Unsupported,
                &["not called `worker::serve`"],
            );
        });
    }

    #[test]
    fn a_helper_that_forgets_serve_is_named() {
        let helper = Pool::builder()
            .size(1)
            .executable(&support::python().executable);
        fails(
            helper.build(),
            ErrorKind::Start,
            &["ended with", "before it called `worker::serve`"],
        );
    }

    #[test]
    fn a_worker_builds_no_pool() {
        static NEST: Job<(), ()> = Job::new("nest", |_, ()| Pool::builder().build().map(drop));
        // A worker gets here before `serve`, and so stands for a helper that lacks it.
        if env::var_os("PYTHON_CAPI_WORKER").is_some() {
            let early = Pool::builder().executable(env::current_exe().unwrap());
            fails(early.build(), ErrorKind::Unsupported, &["pool of its own"]);
        }
        let pool = builder_with(&[&NEST]).build().unwrap();
        fails(
            pool.run(&NEST, ()),
            ErrorKind::Unsupported,
            &["pool of its own"],
        );
    }

    #[test]
    fn only_listed_jobs_run() {
        static NAMESAKE: Job<(), u32> = Job::new("pid", |_, ()| Ok(0));
        let pool = builder().build().unwrap();
        let parts = ["is not in the list that `worker::serve` was given"];
        fails(pool.run(&IS_NATIVE, ()), ErrorKind::Unsupported, &parts);
        fails(pool.run(&NAMESAKE, ()), ErrorKind::Unsupported, &parts);
        fails(
            builder().setup(&IS_NATIVE, ()).build(),
            ErrorKind::Start,
            &parts,
        );
    }

    #[test]
    fn two_jobs_with_one_name_are_refused() {
        static NAMESAKE: Job<(), u32> = Job::new("pid", |_, ()| Ok(0));
        fails(
            builder_with(&[&NAMESAKE]).build(),
            ErrorKind::Start,
            &["two jobs called \"pid\""],
        );
    }

    #[test]
    fn a_pool_can_be_built_on_another_thread() {
        support::in_fresh_process(|| {
            let builder = builder();
            let pool = thread::spawn(|| builder.build().unwrap()).join().unwrap();
            assert_eq!(eval(&pool, "1 + 1"), "2");
        });
    }

    #[test]
    fn a_program_that_no_pool_started_says_so() {
        let mut command = Command::new(support::example("udf"));
        let output = support::run(command.env("PYTHON_CAPI_WORKER", "1"));
        assert_eq!(output.status.code(), Some(1));
        assert_contains(&output.stderr, &["PYTHON_CAPI_WORKER", "unset it"]);
    }

    #[test]
    fn a_helper_serves_until_it_is_replaced() {
        let udf = support::example("udf");
        let folder = beside(&udf);
        let helper = folder.path().join(format!("helper{EXE_SUFFIX}"));
        fs::hard_link(&udf, &helper).unwrap();
        let builder = Pool::builder().size(1).executable(&helper).max_jobs(1);
        let pool = builder.setup(&LOAD, Vec::new()).build().unwrap();
        for _ in 0..2 {
            assert!(!pool.run(&IS_NATIVE, ()).unwrap());
        }
        fs::rename(&helper, helper.with_extension("old")).unwrap();
        // `fs::copy` would keep the time of the build, on Windows.
        let mut copy = fs::File::create(&helper).unwrap();
        std::io::copy(&mut fs::File::open(&udf).unwrap(), &mut copy).unwrap();
        copy.set_permissions(udf.metadata().unwrap().permissions())
            .unwrap();
        drop(copy);
        // Another thread's fork may hold the copy open for writing, for a moment.
        wait_until(|| {
            let error = fails(pool.run(&IS_NATIVE, ()), ErrorKind::Start, &[]);
            error.to_string().contains("was replaced on disk")
        });
    }

    #[test]
    fn a_replaced_program_never_runs_its_successor() {
        let builder = builder().max_jobs(1);
        if support::EMULATOR == Some("qemu") {
            return support::skip("under qemu, /proc/self/exe starts the emulator");
        }
        let Some(own) = env::var_os("LINK").map(PathBuf::from) else {
            let program = env::current_exe().unwrap();
            let folder = beside(&program);
            let link = folder.path().join(format!("program{EXE_SUFFIX}"));
            fs::hard_link(program, &link).unwrap();
            let mut command = Command::new(&link);
            // With one thread, too, the harness must name the test's thread.
            command.args([
                "--exact",
                "--test-threads=1",
                thread::current().name().unwrap(),
            ]);
            let output = support::run(command.env("LINK", &link)).success();
            return assert_contains(&output.stdout, &["1 passed"]);
        };
        let pool = builder.build().unwrap();
        pid(&pool);
        fs::rename(&own, own.with_extension("old")).unwrap();
        fs::write(&own, "another version").unwrap();
        match cfg!(target_os = "linux") {
            true => assert_eq!(eval(&pool, "1 + 1"), "2"),
            false => drop(fails(
                pool.run(&PID, ()),
                ErrorKind::Start,
                &["replaced on disk"],
            )),
        }
    }
}
