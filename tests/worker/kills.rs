//! Workers are killed at seeded moments, while several threads run jobs in all three ways.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use crate::setup::*;

const SIZE: usize = 3;
const THREADS: u64 = 6;
const ROUNDS: u64 = 4;
const KILLS_IN_A_ROUND: u32 = 8;

/// Logs that job `id` has begun, and gives a text that only it would.
static WORK: Job<(PathBuf, u64), String> = Job::new("work", |py, (log, id)| {
    let mut log = fs::File::options().append(true).open(log)?;
    log.write_all(format!("{id}\n").as_bytes())?;
    py.eval(&format!("'{id},' * {}", repeats(id)))?.extract()
});

/// Some answers take several writes, so that a kill can cut one.
fn repeats(id: u64) -> usize {
    [1, 10, 100, 100_000][(id % 4) as usize]
}

/// This process's children, zombies included.
fn children() -> Vec<u32> {
    let own = std::process::id().to_string();
    let pids = fs::read_dir("/proc").unwrap().flatten();
    let pids = pids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_child = |pid: &u32| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        (stat.rsplit_once(") ")).is_some_and(|(_, rest)| rest.split(' ').nth(1) == Some(&own))
    };
    pids.filter(is_child).collect()
}

fn count(folder: &str) -> usize {
    fs::read_dir(folder).unwrap().count()
}

/// The bytes that `malloc` has handed out, which unlike resident pages fall again.
fn allocated() -> usize {
    #[cfg(target_env = "gnu")]
    // SAFETY: it only reads the allocator's counters.
    return unsafe { libc::mallinfo2().uordblks + libc::mallinfo2().hblkhd };
    #[cfg(not(target_env = "gnu"))]
    0
}

/// Gives how many jobs failed. Each of the others had the right result, and none ran twice.
fn round(pool: &Pool, seed: u64) -> usize {
    let log = tempfile::NamedTempFile::new().unwrap();
    let (next, is_over) = (AtomicU64::new(0), AtomicBool::new(false));
    let succeeded = Mutex::new(BTreeSet::new());
    let input = |id| (log.path().to_owned(), id);
    let check = |id: u64, outcome: Result<String>| match outcome {
        Ok(text) => {
            assert!(text == format!("{id},").repeat(repeats(id)), "job {id}");
            succeeded.lock().unwrap().insert(id);
        }
        Err(error) => {
            assert!(
                matches!(error.kind(), ErrorKind::Crashed | ErrorKind::Start),
                "{error:?}"
            );
            assert_contains(&error.to_string(), &["SIGKILL"]);
        }
    };
    let load = |way: u64| {
        while !is_over.load(SeqCst) {
            let first = next.fetch_add(4, SeqCst);
            let ids = first..first + 4;
            let outcomes: Vec<_> = match way % 3 {
                0 => ids.clone().map(|id| pool.run(&WORK, input(id))).collect(),
                1 => pool.map(&WORK, ids.clone().map(input)).collect(),
                _ => {
                    let futures =
                        Vec::from_iter(ids.clone().map(|id| pool.run_async(&WORK, input(id))));
                    futures.into_iter().map(support::block_on).collect()
                }
            };
            ids.zip(outcomes)
                .for_each(|(id, outcome)| check(id, outcome));
        }
    };
    let most_children = thread::scope(|scope| {
        (0..THREADS).for_each(|way| drop(scope.spawn(move || load(way))));
        let (mut random, mut most_children) = (fastrand::Rng::with_seed(seed), 0);
        for _ in 0..KILLS_IN_A_ROUND {
            thread::sleep(Duration::from_micros(random.u64(..60_000)));
            // A worker that was replaced during the first listing is not in the second.
            let (before, after) = (children(), children());
            let workers = Vec::from_iter(before.into_iter().filter(|pid| after.contains(pid)));
            most_children = most_children.max(workers.len());
            random.choice(workers).into_iter().for_each(kill);
        }
        is_over.store(true, SeqCst);
        most_children
    });
    assert!(most_children <= SIZE, "{most_children} processes");

    let log = fs::read_to_string(log.path()).unwrap();
    let begun = BTreeSet::from_iter(log.lines().map(|id| id.parse().unwrap()));
    assert_eq!(begun.len(), log.lines().count(), "a job ran twice");
    let succeeded = succeeded.into_inner().unwrap();
    assert!(succeeded.is_subset(&begun));
    assert!(begun.len() - succeeded.len() <= KILLS_IN_A_ROUND as usize + SIZE);
    next.into_inner() as usize - succeeded.len()
}

#[test]
fn every_job_gives_its_result_or_one_error_and_nothing_piles_up() {
    let builder = builder_with(&[&WORK]).size(SIZE);
    if support::EMULATOR.is_some() {
        return support::skip("under qemu, a worker starts too slowly to be killed at work");
    }
    support::in_fresh_process(|| {
        let temporary = || fs::read_dir(std::env::temp_dir()).unwrap().flatten();
        let own = format!("python-capi-{}-", std::process::id());
        let (descriptors, threads) = (count("/proc/self/fd"), count("/proc/self/task"));
        let pool = builder.build().unwrap();
        let (mut failed, mut memory) = (0, Vec::new());
        for seed in 0..ROUNDS {
            failed += round(&pool, seed);
            wait_until(|| count("/proc/self/task") == threads);
            assert!(children().len() <= SIZE);
            assert!(count("/proc/self/fd") <= descriptors + 2 * SIZE);
            memory.push(allocated());
        }
        assert!(failed > 0, "no kill hit a job");
        assert!(
            memory[memory.len() - 1] < memory[0] + (128 << 10),
            "{memory:?}"
        );
        wait_until(|| pool.run(&PID, ()).is_ok());

        drop(pool);
        assert_eq!((children(), count("/proc/self/fd")), (vec![], descriptors));
        assert!(!temporary().any(|it| it.file_name().to_string_lossy().starts_with(&own)));
    });
}
