//! Many threads, and many inputs.

mod once {
    use std::cell::Cell;
    use std::collections::BTreeSet;
    use std::thread;
    use std::time::Duration;

    use crate::setup::*;

    #[test]
    fn each_of_many_threads_gets_its_own_answers() {
        static ECHO: Job<u32, (u32, u32)> = Job::new("echo", |_, n| Ok((n, std::process::id())));
        let pool = &builder_with(&[&ECHO]).size(3).build().unwrap();
        let call = move |n| {
            let (echo, worker) = pool.run(&ECHO, n).unwrap();
            assert_eq!(echo, n);
            worker
        };
        let workers = thread::scope(|scope| {
            let calls = |first| scope.spawn(move || Vec::from_iter((first..first + 200).map(call)));
            let threads = Vec::from_iter((0..12).map(|index| calls(index * 200)));
            BTreeSet::from_iter(threads.into_iter().flat_map(|it| it.join().unwrap()))
        });
        assert!(workers.len() <= 3);
    }

    #[test]
    fn the_default_size_is_the_number_of_cores() {
        builder().size(0).build().unwrap_err();
        builder().max_jobs(0).build().unwrap_err();
        let cores = thread::available_parallelism().unwrap().get();
        assert_eq!(Pool::builder().build().unwrap().size(), cores);
    }

    #[test]
    fn results_keep_the_order_of_inputs_that_end_in_another() {
        let pool = builder().size(2).build().unwrap();
        let folder = Folder::new();
        let last = folder.literal("last");
        let inputs = [
            format!("wait_for({last}) or 'first'"),
            "1 / 0".to_owned(),
            "os._exit(1)".to_owned(),
            format!("touch({last}) or 'last'"),
        ];
        let results = pool
            .map(&EVAL, inputs)
            .map(|it| it.map_err(|error| error.kind()));
        let expected = [
            Ok("first"),
            Err(ErrorKind::Exception),
            Err(ErrorKind::Crashed),
            Ok("last"),
        ];
        assert_eq!(
            Vec::from_iter(results),
            expected.map(|it| it.map(str::to_owned))
        );
    }

    #[test]
    fn an_endless_input_is_taken_as_results_are() {
        let pool = builder().size(2).build().unwrap();
        let taken = Cell::new(0);
        let inputs = (0..).inspect(|_| taken.set(taken.get() + 1));
        let results = pool.map(&EVAL, inputs.map(|n| format!("{n} * 2")));
        for (n, result) in results.take(300).enumerate() {
            assert_eq!(result.unwrap(), (n * 2).to_string());
            assert_eq!(taken.get(), n + 4);
        }
    }

    #[test]
    fn dropping_the_iterator_stops_its_jobs() {
        let pool = builder().build().unwrap();
        let (worker, folder) = (pid(&pool), Folder::new());
        let inputs = [
            "pass".to_owned(),
            format!("hang({})", folder.literal("began")),
        ];
        let mut results = pool.map(&RUN, inputs);
        results.next().unwrap().unwrap();
        wait_until(|| folder.has("began"));
        drop(results);
        assert_ne!(pid(&pool), worker);
    }

    #[test]
    fn an_iterator_that_has_the_last_clone_stops_its_jobs_too() {
        let pool = builder().grace_period(Duration::MAX).build().unwrap();
        let folder = Folder::new();
        let (began, ended) = (folder.literal("began"), folder.literal("ended"));
        let slow = format!("touch({began}); time.sleep(30); touch({ended})");
        let mut results = pool.map(&RUN, ["pass".to_owned(), slow]);
        drop(pool);
        results.next().unwrap().unwrap();
        wait_until(|| folder.has("began"));
        drop(results);
        assert!(!folder.has("ended"));
    }

    #[test]
    fn calls_are_served_in_order_and_waiting_is_not_timed() {
        let pool = builder().build().unwrap();
        // The wait is as long as the limit, so only a slow machine is helped by a longer one.
        let order = [1, 4, 16].into_iter().find_map(|seconds| {
            let _slow = pool.run_async(&RUN, format!("order = []; time.sleep({seconds})"));
            let hasty = pool.with_timeout(Duration::from_secs(seconds));
            let queued = [1, 2, 3].map(|n| hasty.run_async(&RUN, format!("order.append({n})")));
            let order = hasty.run(&EVAL, "order".to_owned()).ok();
            order.filter(|_| queued.map(support::block_on).iter().all(Result::is_ok))
        });
        assert_eq!(order.as_deref(), Some("[1, 2, 3]"));
    }

    #[test]
    fn the_types_cross_threads() {
        fn is_shared<T: Send + Sync + 'static>() {}
        is_shared::<(Pool, PoolBuilder, Failure, Job<String, String>)>();
    }
}
